"""The manual's queries, tables, examples and links hold."""

import re

import pytest

import fanstyle
from fanstyle.models.baselines.distortion import distorter
from fanstyle.models.word_lists import brown_words
from tests.manual.pages import PAGES, blocks, example, headings, page


@pytest.fixture(scope="module")
def benchmarked(tmp_path_factory):
    """Made by the manual's Python example, plus an author of crossovers, so that something is dropped."""
    folder = tmp_path_factory.mktemp("manual")
    fanstyle.crawl(data=folder / "data", practice=True, authors=22)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        exec(example("workspace.md", "Python"), {})
    return folder / "data"


def test_a_dozen_queries_give_rows(benchmarked):
    queries = blocks("workspace.md", "sql")
    assert len(queries) >= 12
    for query in queries:
        assert fanstyle.sql(query, data=benchmarked).num_rows, query


def test_the_tables_have_the_columns_that_are_listed(benchmarked):
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", page("workspace.md", "Tables"), re.MULTILINE))
    assert sorted(listed) == fanstyle.sql("SHOW TABLES", data=benchmarked)["name"].to_pylist()
    for table, columns in listed.items():
        assert fanstyle.sql(f"FROM {table} LIMIT 0", data=benchmarked).column_names == columns.split(", ")


def test_every_public_name_is_documented():
    assert [name for name in fanstyle.__all__ if f"{name}`" not in page("workspace.md", "Python")] == []


def test_the_distorted_examples():
    examples = re.findall(r"^\| `(\w\w)`, .*\| `(.*)` \|$", page("systems.md"), re.MULTILINE)
    assert len(examples) == 4
    for view, expected in examples:
        assert distorter(view, brown_words()[:300])("She sailed for Zanzibar in 1871.") == expected


def test_links_lead_somewhere():
    for source in PAGES.values():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text("utf-8")):
            text = (source.parent / target if target else source).read_text("utf-8")
            anchors = [re.sub(r"[^\w -]", "", one[2].lower()).replace(" ", "-") for one in headings(text)]
            assert not anchor or anchor in anchors, (source.name, target, anchor)

"""The manual's queries, tables, examples and links hold."""

import re

import pytest
from typer.main import get_command

import fanstyle
from fanstyle.cli import app
from fanstyle.core.experiments import EXPERIMENTS
from fanstyle.models.baselines.distortion import distorter
from fanstyle.models.registry import SYSTEMS
from fanstyle.models.word_lists import brown_words
from tests.corpora import rows
from tests.manual.conftest import WRITE_REPORT
from tests.manual.pages import PAGES, ROOT, blocks, example, headings, page


@pytest.fixture(scope="module")
def benchmarked(tmp_path_factory):
    """Made by the manual's Python example."""
    folder = tmp_path_factory.mktemp("manual")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(WRITE_REPORT, lambda *_: None)
        exec(example("workspace.md", "Python"), {})
    return folder / "data"


def test_a_dozen_queries_give_rows(benchmarked):
    queries = blocks("workspace.md", "sql")
    assert len(queries) >= 12
    for query in queries:
        assert fanstyle.sql(query, data=benchmarked).num_rows, query


def test_the_tables_have_the_columns_that_are_listed(benchmarked):
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", page("workspace.md", "Tables"), re.MULTILINE))
    query = """SELECT table_name, string_agg(column_name, ', ' ORDER BY ordinal_position)
        FROM information_schema.columns WHERE table_schema = 'main' GROUP BY ALL"""
    assert dict(rows(query, benchmarked)) == listed


def test_every_public_name_is_documented():
    assert [name for name in fanstyle.__all__ if f"{name}`" not in page("workspace.md", "Python")] == []


def test_every_command_system_and_experiment_is_documented():
    manual = "".join(page(name) for name in PAGES if name != "CHANGELOG.md")
    for name, command in get_command(app).commands.items():
        assert f"| `{name}`" in page("workspace.md", "Python")
        for flag in (flag for one in command.params for flag in one.opts if flag.startswith("--")):
            assert re.search(rf"{flag}(?![\w-])", manual), (name, flag)
    assert [name for name in SYSTEMS if f"`{name}`" not in page("systems.md")] == []
    assert [name for name in EXPERIMENTS if f"`{name}`" not in page("experiments.md")] == []


def test_the_architecture_names_real_files():
    def names(text):
        return re.findall("`([^`]+)`", text)

    text = page("architecture.md")
    paths = []
    for first, second in re.findall(
        r"^\| (`.*?) \| (.*) \|$", page("architecture.md", "Where things are"), re.MULTILINE
    ):
        if first.endswith("/`"):
            paths += [first.strip("`") + name for name in names(second)]
        else:
            paths += [f"src/fanstyle/{part}/{name}" for name in names(first) for part in ("api", "cli")]
    prose = re.sub(r"^```.*?^```|^\| `[^`]*/` [^\n]*", "", text, flags=re.MULTILINE | re.DOTALL)
    paths += [name for name in names(prose) if "/" in name]
    assert len(paths) > 200
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / f"{path}.py").exists())] == []


def test_the_distorted_examples():
    examples = re.findall(r"^\| `(\w\w)`, .*\| `(.*)` \|$", page("systems.md"), re.MULTILINE)
    assert len(examples) == 4
    for view, expected in examples:
        assert distorter(view, brown_words()[:300])("She sailed for Zanzibar in 1871.") == expected


def test_links_lead_somewhere():
    for source in PAGES.values():
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub("`+[^`]*`+", "", source.read_text("utf-8"))
        ):
            text = (source.parent / target if target else source).read_text("utf-8")
            anchors = [re.sub(r"[^\w -]", "", one[2].lower()).replace(" ", "-") for one in headings(text)]
            assert not anchor or anchor in anchors, (source.name, target, anchor)

import gzip

import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.crawler.importers.corpora import pan_pairs
from fanstyle.crawler.importers.run import import_paths
from tests.crawler.importers.corpora.invented import json_lines
from tests.crawler.importers.invented import zipped

PAIRS = json_lines(
    {"id": "p1", "fandoms": ["Ash,\xa0Sun", "Moon"], "pair": ["It blew.", "It rained, Zoë."]},
    {"id": "p2", "fandoms": ["Moon", "Moon"], "pair": ["It rained, Zoë.", "It snowed."]},
)
TRUTH = json_lines(
    {"id": "p2", "same": False, "authors": ["11", 12]}, {"id": "p1", "same": True, "authors": ["11", "11"]}
)
FILES = {"set.jsonl": PAIRS, "set-truth.jsonl": TRUTH}
EXPECTED = {
    "It blew.": ("11", "11", "Ash, Sun", False),
    "It rained, Zoë.": ("11", "11", "Moon", False),
    "It snowed.": ("12", "12", "Moon", False),
}


def labels(importing):
    stories = importing.stories().values()
    return {s.chapters[0].text: (s.author_id, s.author_name, s.fandom, s.is_crossover) for s in stories}


@pytest.mark.parametrize(
    "files",
    [
        FILES,
        {"a.zip": zipped(FILES)},
        {"a.zip": zipped({"texts/a": PAIRS, "answers/b": TRUTH})},
        {f"{name}.gz": gzip.compress(text.encode()) for name, text in FILES.items()},
        {name.upper(): text.replace("\n", "\r\n\r\n").encode("utf-16") for name, text in FILES.items()},
    ],
    ids=["folder", "zip", "zip with folders", "gzip", "Windows"],
)
def test_pairs_join_their_truth_and_each_text_is_stored_once(importing, files):
    assert importing.all(files).skipped == ()
    assert labels(importing) == EXPECTED


@pytest.mark.parametrize(
    ("truth", "named"),
    [("a/t", ["a/p"]), ("a/t", ["a/t", "a/p"]), ("b/t", ["a/p", "b/t"]), ("b/t", ["b/t", "a/p"])],
)
def test_the_files_may_be_named_themselves(importing, truth, named):
    importing.write({"a/p": PAIRS, truth: TRUTH})
    assert import_paths([importing.folder / name for name in named], importing.workspace, {}).skipped == ()
    assert labels(importing) == EXPECTED


def test_two_sets_in_a_folder_keep_their_own_truth(importing):
    other = {
        "test.jsonl": json_lines({"id": "p1", "pair": ["One.", "Two."]}),
        "test-truth.jsonl": json_lines({"id": "p1", "authors": ["13", "14"]}),
    }
    assert importing.all(FILES | other).skipped == ()
    assert labels(importing) == EXPECTED | {
        "One.": ("13", "13", None, False),
        "Two.": ("14", "14", None, False),
    }


def test_bad_lines_and_pairs_without_authors_are_named(importing):
    bad = json_lines({"id": "p3", "pair": ["A.", "B."]}, {"id": "p1", "pair": ["A."]}) + '{"id": "p\n'
    result = importing.all({"set.jsonl": bad + PAIRS, "truth.jsonl": TRUTH + '{"id": "p3", "same": true}'})
    assert [one.place.rpartition(", ")[2] for one in result.skipped] == ["line 1", "line 2", "line 3"]
    assert labels(importing) == EXPECTED


def test_one_file_without_the_other_says_what_is_lacking(importing):
    with pytest.raises(FanstyleError, match="no truth file beside it"):
        importing.one("set.jsonl", PAIRS)
    with pytest.raises(FanstyleError, match="name the file of pairs too"):
        importing.one("truth.jsonl", TRUTH)


def test_a_table_with_a_column_of_pairings_is_a_table(importing):
    importing.one(
        "t.jsonl", json_lines({"id": "x", "pair": ["A", "B"], "author": "a", "fandom": "f", "text": "t"})
    )
    assert importing.texts() == {"x": ["t"]}


def test_past_a_limit_skipped_lines_are_only_counted(importing, monkeypatch):
    monkeypatch.setattr(pan_pairs, "_MOST_NAMED", 2)
    strays = json_lines(*({"id": f"x{number}", "pair": ["A.", "B."]} for number in range(7)))
    *named, rest = importing.all(FILES | {"set.jsonl": strays + PAIRS}).skipped
    assert (len(named), "5 of its lines" in rest.cause, labels(importing)) == (2, True, EXPECTED)

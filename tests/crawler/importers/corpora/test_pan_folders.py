import json
import pickle
from unittest.mock import patch

import chardet
import pytest

from fanstyle.crawler.importers.formats import parsed
from fanstyle.crawler.importers.paths.opening import NamedPaths
from fanstyle.crawler.importers.run import import_paths
from tests.crawler.importers.corpora.invented import problem, under
from tests.crawler.importers.invented import txt_download, zipped

LANGUAGES = {"problem00001": "en", "problem00002": "en", "problem00003": "sp"}
COLLECTION = {
    "collection-info.json": json.dumps([{"problem-name": k, "language": v} for k, v in LANGUAGES.items()]),
    **problem(
        [{"Ash\none.": "f1"}, {"Birch one.": "f1"}],
        {"Ash two.": 1, "Birch two.": 2, "A stranger.": "<UNK>", "Nobody's.": 0, "Untold.": None},
        at="problem00001",
    ),
    **problem([{"Cedar one.": "f1"}, {"Ash two.": "f2"}], {"Cedar two.": 1}, at="problem00002"),
    **problem([{"Dora uno.": "f1"}, {"Eva uno.": "f1"}], at="problem00003"),
}
EXPECTED = {
    "Ash\none.": ("set/problem00001/candidate00001", "en-f1", "en"),
    "Ash two.": ("set/problem00001/candidate00001", "en-f2", "en"),
    "Birch one.": ("set/problem00001/candidate00002", "en-f1", "en"),
    "Birch two.": ("set/problem00001/candidate00002", "en-f2", "en"),
    "Cedar one.": ("set/problem00002/candidate00001", "en-f1", "en"),
    "Cedar two.": ("set/problem00002/candidate00001", "en-problem00002", "en"),
    "Dora uno.": ("set/problem00003/candidate00001", "es-f1", "es"),
    "Eva uno.": ("set/problem00003/candidate00002", "es-f1", "es"),
}


def labels(importing):
    stories = importing.stories().values()
    return {one.chapters[0].text: (one.author_name, one.fandom, one.site_language) for one in stories}


def authors(importing):
    return {story.author_id for story in importing.stories().values()}


@pytest.mark.parametrize(
    "files",
    [under("set", COLLECTION), {"x.zip": zipped(under("set", COLLECTION))}, {"set.zip": zipped(COLLECTION)}],
    ids=["folder", "zip", "bare zip"],
)
def test_a_collection_is_one_corpus(importing, files):
    result = importing.all(files)
    assert (result.stories, result.left_out, result.skipped) == (8, 3, ())
    assert labels(importing) == EXPECTED
    assert len(authors(importing)) == 5
    assert {(key[:4], story.source) for key, story in importing.stories().items()} == {("pan:", "pan")}
    assert importing.all().changed == 0


def test_it_is_the_same_however_it_was_saved(importing):
    importing.all(under("set", COLLECTION))
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in COLLECTION.items()}
    result = importing.all(under("set", saved))
    assert (result.stories, result.changed, result.skipped) == (8, 0, ())


def test_a_lone_problem_keeps_its_labels(importing):
    importing.all(problem([{"A1.": "f1", "A2.": "f2"}, {"B1.": "f1", "B2.": "f2"}], {"Whose?": None}))
    assert {text: one[1] for text, one in labels(importing).items()} == {
        "A1.": "f1",
        "A2.": "f2",
        "B1.": "f1",
        "B2.": "f2",
    }
    assert len(authors(importing)) == 2


def test_collections_of_one_name_keep_their_authors_apart_and_2018_has_no_fandoms(importing):
    for year in "ab":
        known = [{f"One of {year}.": ""}, {f"Two of {year}.": ""}]
        importing.write(problem(known, {f"Three of {year}.": 1}, at=f"{year}/set/p1", has_fandoms=False))
    assert importing.all().stories == 6
    assert len(authors(importing)) == 4
    assert {fandom for _, fandom, _ in labels(importing).values()} == {None}


def test_problems_that_are_named_together_share_their_authors(importing):
    importing.write(COLLECTION)
    result = import_paths(sorted(importing.folder.glob("problem*")), importing.workspace, {})
    assert (result.stories, len(authors(importing)), result.skipped) == (8, 5, ())


def test_a_later_collection_finds_its_authors_in_the_workspace(importing):
    older = problem([{"Ash one.": "", "Ash two.": ""}, {"Birch one.": ""}], has_fandoms=False)
    newer = problem([{"Cedar one.": "f1"}, {"Ash three.": "f1", "Ash two.": "f2"}])
    importing.one("older.zip", zipped(older))
    result = importing.one("newer.zip", zipped(newer))
    assert (result.skipped, result.renumbered, len(authors(importing))) == ((), (), 3)
    assert labels(importing)["Ash two."] == ("older/candidate00001", "f2", None)
    assert labels(importing)["Ash three."] == ("older/candidate00001", "f1", None)
    assert importing.one("older.zip", zipped(older)).changed == 0


def test_a_header_beats_the_json_and_the_json_beats_the_look_of_a_table(importing):
    importing.all(problem([{txt_download(): "f1"}, {"author,fandom,text\na,f,t": "f1"}]))
    assert sorted(story.source for story in importing.stories().values()) == ["pan", "txt"]


@pytest.mark.parametrize(
    ("name", "content", "stories"),
    [
        ("problem00003/problem-info.json", "{", 6),
        ("problem00003/problem-info.json", "[]", 6),
        ("problem00003/fandom-info.json", "[3]", 8),
        ("problem00002/ground-truth.json", "", 7),
        ("problem00003/candidate00001/known00001.txt", " ", 7),
        ("problem00003/spare/known00001.txt", "Extra.", 8),
        ("collection-info.json", "{}", 8),
    ],
)
def test_a_damaged_file_is_named_and_the_rest_goes_in(importing, name, content, stories):
    result = importing.all(COLLECTION | {name: content})
    assert (result.stories, [one.place for one in result.skipped]) == (
        stories,
        [str(importing.folder / name)],
    )


def test_labelled_texts_can_be_sent_to_a_cluster(importing):
    importing.write(COLLECTION)
    named = NamedPaths([importing.folder], {})
    sent = pickle.loads(pickle.dumps(list(named.finds(postpone=True))))
    assert list(parsed(sent)) == list(named.finds())


def test_a_text_has_its_encoding_detected_once(importing):
    texts = {f"Zoë counted {number} gulls.": "f1" for number in range(20)}
    with patch("chardet.detect", wraps=chardet.detect) as detect:
        assert importing.all(problem([texts])).stories == 20
    assert detect.call_count <= 21  # the JSON files share one

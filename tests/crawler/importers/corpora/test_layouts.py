import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.crawler.importers.run import import_paths
from tests.crawler.importers.corpora.invented import under
from tests.crawler.importers.invented import txt_download, zipped


def labels(importing):
    return {key: (story.author_name, story.fandom) for key, story in importing.stories().items()}


@pytest.mark.parametrize("packing", ["folder", "zip", "zipped folder"])
@pytest.mark.parametrize(
    ("name", "layout", "expected"),
    [
        ("ash/sea/gale.txt", None, {"ash/sea/gale": ("ash", "sea")}),
        ("Ash_The_Gale.TXT", None, {"Ash/The_Gale": ("Ash", None)}),
        ("jo_ash_-_the_gale.txt", None, {"jo_ash/the_gale": ("jo_ash", None)}),
        ("sea/ash/gale.txt", "domain/author/work", {"ash/sea/gale": ("ash", "sea")}),
        ("ash/the_gale.txt", "author/work", {"ash/the_gale": ("ash", None)}),
        ("set/Ash_Gale.txt", "author_title", {"Ash/Gale": ("Ash", None)}),
    ],
)
def test_a_path_gives_author_and_domain(importing, name, layout, expected, packing):
    files = under("books" if packing == "zipped folder" else "", {name: "It blew."})
    importing.write(files if packing == "folder" else {"a.zip": zipped(files)})
    result = import_paths([importing.folder], importing.workspace, {}, layout=layout)
    assert labels(importing) == expected
    assert [result.layout_example[1:]] == list(expected.values())


@pytest.mark.parametrize(
    ("names", "flag"),
    [
        (["ash/gale.txt"], "--layout author/work"),
        (["ash/the_gale.txt"], "--layout author/work"),
        (["Ash_Gale.txt", "notes.txt"], "--layout author_title"),
    ],
)
def test_an_ambiguous_layout_names_the_flag_that_settles_it(importing, names, flag):
    with pytest.raises(FanstyleError, match=flag):
        importing.all(dict.fromkeys(names, "It blew."))


def test_a_loose_note_has_no_author(importing):
    with pytest.raises(FanstyleError, match="--layout author_title"):
        importing.one("my_notes.txt", "Buy milk.")
    assert len(importing.all({"ash/sea/gale.txt": "It blew."}).skipped) == 1
    assert list(labels(importing)) == ["ash/sea/gale"]


def test_a_note_beside_downloads_has_no_author(importing):
    result = importing.all({"read_me.txt": "Buy milk.", "Tides-ffnet_7.txt": txt_download()})
    assert (list(labels(importing)), len(result.skipped)) == (["7"], 1)


def test_a_header_beats_the_layout_and_does_not_hide_it(importing):
    importing.write({"Ash_Gale.txt": "It blew.", "Elm_Rain.txt": "It rained."})
    importing.all({"project/good/Tides.txt": txt_download(Category="Moon")})
    assert {key: fandom for key, (_, fandom) in labels(importing).items()} == {
        "Ash/Gale": None,
        "Elm/Rain": None,
        "7": "Moon",
    }


def test_an_unknown_layout_is_refused(importing):
    with pytest.raises(FanstyleError, match="The layouts are author/domain/work, "):
        import_paths([importing.folder], importing.workspace, {}, layout="work/author")


def test_three_levels_in_a_zip_are_author_domain_and_work_and_the_summary_shows_it(importing):
    """The top folder could as well be the one that was zipped, but nothing in the zip says so."""
    result = importing.one("books.zip", zipped({"books/ash/gale.txt": "It blew."}))
    assert labels(importing) == {"books/ash/gale": ("books", "ash")}
    assert result.layout_example[1:] == ("books", "ash")

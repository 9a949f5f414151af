import pytest

import fanstyle
from fanstyle.api.text_files import read_disputed, read_known
from tests.crawler.importers.corpora.invented import problem, word_document
from tests.crawler.importers.importing import Importing
from tests.crawler.importers.invented import (
    epub_download,
    listing_page,
    listing_row,
    story_page,
    txt_download,
    zipped,
)


@pytest.fixture
def folder(tmp_path):
    def write(files):
        Importing(tmp_path, None).write(files)
        return tmp_path

    return write


def texts_by_author(path, **options):
    works, skipped = read_known(path, **options)
    assert skipped == []
    return sorted((work.author, *work.passages) for work in works)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"Ash_Gale.txt": "One.", "Birch_Rain.txt": "Two."}, {}),
        ({"Ash_-_the_gale.txt": "One.", "Birch_-_the_rain.txt": "Two."}, {}),
        ({"Ash/gale.docx": word_document("One."), "Birch/a/b/rain.txt": "Two."}, {}),
        ({"sea/Ash/gale.txt": "One.", "sea/Birch/rain.txt": "Two."}, {"layout": "domain/author/work"}),
        ({"k.zip": zipped({"known/Ash/gale.txt": "One.", "known/Birch/rain.txt": "Two."})}, {}),
        ({"t.csv": "author,fandom,essay\nAsh,f,One.\nBirch,f,Two.\n"}, {"columns": {"text": "essay"}}),
    ],
    ids=["stylo", "faststylometry", "docx", "layout", "zip", "table"],
)
def test_known_texts_come_as_people_hold_them(folder, files, options):
    assert texts_by_author(folder(files), **options) == [("Ash", "One."), ("Birch", "Two.")]


def test_the_unknown_texts_of_a_pan_problem_are_never_learnt(folder):
    path = folder(problem([{"One.": "f"}, {"Two.": "f"}], {"Whose?": 2}))
    assert texts_by_author(path) == [("candidate00001", "One."), ("candidate00002", "Two.")]
    for named in path, path / "unknown":
        works, skipped = read_disputed([named])
        assert ([work.passages for work in works], skipped) == ([["Whose?"]], [])


def test_pages_of_a_story_are_one_work_and_namesakes_are_two_candidates(folder):
    parts = {
        1: "She walked down to the harbour, where the boats lay on their sides in the mud.",
        2: "He shut the door behind him, and stood for a while in the dark of the hall.",
    }
    files = {f"{n}.html": story_page(text, chapter=n, chapters=2) for n, text in parts.items()}
    files |= {f"x/{n}.txt": txt_download([f"Tale {n}."], story_id=n, author_id=n) for n in (8, 9)}
    found = {text: author for author, text in texts_by_author(folder(files))}
    assert (found.pop("Tale 8."), found.pop("Tale 9.")) == ("quill (8)", "quill (9)")
    assert list(found) == ["\n".join(parts.values())]


def test_orphaned_works_make_no_candidate(folder):
    works, (skipped,) = read_known(
        folder({"t.csv": "author,fandom,text\nA,f,One\nB,f,Two\norphan_account,f,Six"})
    )
    assert ([work.author for work in works], "orphaned" in skipped.cause) == (["A", "B"], True)


def test_a_disputed_text_is_the_same_in_every_format(folder):
    text = "It rained."
    files = {"a": text, "b.md": text, "c.docx": word_document(text), "d.html": story_page(text)}
    files |= {
        "e.epub": epub_download([text]),
        "f.txt": txt_download([text]),
        "g.html": listing_page(listing_row(1)),
    }
    works, skipped = read_disputed([folder(files)])
    assert [work.passages for work in works] == [[text]] * 6
    assert [one.cause for one in skipped] == ["it is a listing, not a story"]


@pytest.mark.parametrize(
    ("known", "disputed", "answer"),
    [
        ("stylo_corpus", "disputed.txt", "Bellmarsh"),
        ("faststylometry_train", "disputed.txt", "bellmarsh"),
        ("pan_problem", "pan_problem/unknown", "candidate00002"),
        ("known", "disputed.docx", "Bellmarsh"),
        ("known", "disputed_page.html", "Bellmarsh"),
    ],
)
def test_the_samples_are_attributed(shared_data, known, disputed, answer):
    small = shared_data / "downloads" / "small"
    done = fanstyle.attribute(small / disputed, known=small / known)
    assert ([(one.author, len(one.scores)) for one in done.files], done.skipped) == ([(answer, 2)], ())


def test_garbled_text_is_repaired_as_in_cleaning(tmp_path):
    (tmp_path / "a.txt").write_text("<p>The cafÃ© isnâ€™t open &amp; never was.</p>", "utf-8")
    (work,), _ = read_disputed([tmp_path / "a.txt"])
    assert work.passages == ["The café isn’t open & never was."]

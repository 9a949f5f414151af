import quopri
from datetime import datetime

import pytest

from tests.crawler.importers.downloads.invented import (
    ao3_chapter,
    ao3_html,
    ao3_page,
    ao3_preface,
    book,
    note,
    notes,
    pseud,
    texts,
)
from tests.crawler.importers.importing import read, refusal_of, story_in


def test_a_download_gives_its_fields():
    story = story_in(ao3_html(fandoms=("Moon Ship", "Ash")))
    assert (story.story_id, story.author_id, story.author_name) == ("ao3:7", "ao3:quill", "quill")
    assert (story.fandoms, story.is_crossover) == (("Moon Ship", "Ash"), True)
    assert (story.rating, story.site_rating, story.site_language) == ("M", "Explicit", "Español")
    assert (story.updated, story.site_words, story.is_complete) == (datetime(2014, 5, 20), 1200, False)
    assert [(one.title, one.text) for one in story.chapters] == [("Gale", "One."), (None, "Two…")]


def test_marked_notes_are_kept_apart_and_the_authors_own_markup_is_text():
    own = f"One.</p><h2>Chapter 9</h2><p class='byline'>{pseud('hero')}</p>{note('A letter.')}<p>"
    above = f"<p>Chapter Summary</p>{note('Rain.')}<p>Chapter Notes</p>{note('Hi.')}"
    story = story_in(
        ao3_html(ao3_chapter("Chapter 1", own), ao3_chapter("Chapter 2", "Two.", above, note("End.")))
    )
    assert (story.author_name, texts(story)) == ("quill", {1: "One.\nChapter 9\nhero\nA letter.", 2: "Two."})
    assert notes(story) == [
        (1, "summary", "A trip."),
        (2, "summary", "Rain."),
        (2, "before", "Hi."),
        (2, "after", "End."),
        (2, "after", "Bye."),
    ]


@pytest.mark.parametrize(
    ("byline", "name"),
    [
        ("Anonymous", "Anonymous"),
        (f"Ann Lee [archived by {pseud('keeper')}]", "Anonymous"),
        (pseud("orphan_account", "Wren"), "orphan_account"),
        (f"{pseud('quill')}, {pseud('quill', 'Wren')}", "quill"),
        (f"{pseud('quill')}, {pseud('ash')}", "quill,ash"),
    ],
)
def test_who_the_author_is(byline, name):
    assert story_in(ao3_html(byline=byline)).author_name == name


def test_a_chapters_byline_adds_a_writer():
    guest = ao3_chapter("Chapter 1", "One.", f"<p class='byline'>Chapter by {pseud('ash')}</p>")
    assert story_in(ao3_html(guest)).author_id == "ao3:quill,ash"


def test_an_older_download_has_no_numbers():
    story = story_in(ao3_html(ao3_chapter("Prologue", "One."), ao3_chapter("Chapter 1", "Two.")))
    assert [(one.chapter, one.title) for one in story.chapters] == [(1, "Prologue"), (2, "Chapter 1")]
    one_shot = story_in(ao3_html(ao3_chapter("Tides", "One."), stats=""))
    assert (one_shot.site_chapters, one_shot.is_complete) == (1, True)


def test_an_epubs_text_without_a_heading_continues_the_chapter():
    parts = [
        ao3_chapter("Chapter 1", "One."),
        '<div class="userstuff"><p>More.</p></div>',
        ao3_chapter("Chapter 2", "Two."),
    ]
    pages = [
        f'<div id="chapters" class="userstuff1">{one.replace("userstuff", "userstuff2")}</div>'
        for one in parts
    ]
    assert texts(story_in(book([ao3_preface(), *pages]), "a.epub")) == {1: "One.\nMore.", 2: "Two."}


def test_pages_of_one_work_join(importing):
    importing.all({"a.html": ao3_page(2, "Two."), "b.html": ao3_page(1, "One.")})
    story = importing.stories()["ao3:7"]
    assert (texts(story), story.rating, story.is_complete) == ({1: "One.", 2: "Two."}, None, True)
    assert notes(story) == [(1, "before", "Hello."), (2, "before", "Hello.")]


def test_a_page_saved_as_one_file():
    page = ao3_page(2, "Déjà vu…")
    mhtml = (
        b'From: <Saved>\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
        b"Content-Transfer-Encoding: quoted-printable\n\n" + quopri.encodestring(page.encode()) + b"\n--b--\n"
    )
    assert story_in(mhtml) == story_in(b"\xef\xbb\xbf" + mhtml) == story_in(page)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            "<html><head><title>Log In | Archive of Our Own</title></head><body></body></html>",
            "without a work",
        ),
        (ao3_page(1, "<img src='a.png'>"), "pictures"),
        (ao3_page(1, "One and more").partition(" and more")[0], "cut off"),
        (ao3_html().partition("ne.")[0], "cut off"),
    ],
)
def test_a_page_without_a_whole_text_is_named(content, cause):
    assert cause in refusal_of(content)


def test_a_download_that_is_cut_off_keeps_its_whole_chapters():
    (story,), (message,) = read(ao3_html().partition("wo…")[0])
    assert (story.missing_chapters, "cut off after chapter 1" in message) == ([2], True)

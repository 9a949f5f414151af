import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.crawler.importers.downloads import epub_container
from tests.crawler.importers.downloads.invented import (
    AO3_WORK,
    SITE_AUTHOR,
    SITE_STORY,
    book,
    chapter,
    note,
    notes,
    pseud,
    texts,
    title_page,
)
from tests.crawler.importers.importing import read, refusal_of, story_in


def story_of(pages):
    return story_in(book(pages), "a.epub")


def indented(markup):
    return re.sub(r"\s*(<[^>]+>)\s*", r"\n   \1\n   ", markup)


def marked(name, text):
    return f"<b>{name}</b><blockquote><p>{text}</p></blockquote>"


def test_an_ao3_work_has_tags_and_an_account():
    page = title_page(AO3_WORK, pseud("quill", "Wren"), Category="Ash, Sun", Genre="Angst", Rating="Mature")
    story = story_of([indented(page), chapter()])
    assert (story.story_id, story.author_id, story.author_name) == ("ao3:7", "ao3:quill", "quill")
    assert (story.fandoms, story.is_crossover, story.genres, story.rating) == (("Ash", "Sun"), True, (), "M")


def test_co_writers_are_all_named():
    story = story_of([title_page(AO3_WORK, f"{pseud('quill', 'Wren')}, {pseud('ash')}"), chapter()])
    assert story.author_id == "ao3:quill,ash"


@pytest.mark.parametrize("layout", [str, indented])
@pytest.mark.parametrize("box", ["<div>{}</div>", "{}"])
def test_ao3s_notes_are_taken_out(layout, box):
    above = "<b>Author's Note:</b><ul><li>For Bo.</li></ul><blockquote>Hi.</blockquote>"
    above += marked("Summary for the Chapter:", "Rain.")
    below = (
        marked("Notes for the Chapter:", "Bye.")
        + "<div><b>Works inspired by this one:</b><ul><li>Ebb</li></ul></div>"
    )
    own = "<div><p>One.</p>" + marked("Author's Note:", "Mine.") + "<p class='endnote-link'>See</p></div>"
    text = (
        box.format(above)
        + own
        + box.format(below)
        + "<div id='endnotes'><p>End</p><blockquote>Last.</blockquote></div>"
    )
    story = story_of([title_page(AO3_WORK, pseud("quill"), Summary="<p>A trip.</p>"), layout(chapter(text))])
    assert texts(story) == {1: "One.\nAuthor's Note:\nMine."}
    assert [one[1:] for one in notes(story)] == [
        ("summary", "A trip."),
        ("before", "Hi."),
        ("summary", "Rain."),
        ("after", "Bye."),
        ("after", "Last."),
    ]


def test_a_label_without_a_quotation_is_the_authors():
    story = story_of([title_page(AO3_WORK, pseud("quill")), chapter("<b>Author's Note:</b> Hi.<br/>One.")])
    assert texts(story) == {1: "Author's Note: Hi.\nOne."}


def test_on_fanfiction_net_such_words_are_the_authors():
    story = story_of([title_page(Summary="A trip."), chapter(marked("Author's Note:", "Hi."))])
    assert (texts(story), story.notes) == ({1: "Author's Note:\nHi."}, ())


@pytest.mark.parametrize(
    "line",
    [
        "Yes, <em>you</em>, and (<b>he</b>) too.",
        '"<em>No</em>," she said. "<em>Never</em>" is "<i>long</i>"',
        '<i>He said</i> "<b>go</b>" <i>twice</i>',
        "“<em>Ann</em>’s,” and <em>Bo</em>'s—<em>so</em>—then <em>so</em> — on",
        'She said <em>this</em> "loudly" and "softly," <em>too</em>!',
    ],
)
def test_indentation_adds_no_space_at_punctuation(line):
    assert texts(story_of([title_page(), indented(chapter(f"<p>{line}</p>"))])) == {
        1: re.sub("<[^>]+>", "", line)
    }


@given(st.lists(st.sampled_from(["<em>", "</em>", "<br/>", '"', "'s", "é", "7", " ", "\n", "(", ".", "—"])))
def test_indentation_changes_no_visible_character(pieces):
    line = "a" + "".join(pieces)
    text = texts(story_of([title_page(), indented(chapter(f"<p>{line}</p>"))]))[1]
    assert "".join(text.split()) == re.sub(r"<[^>]+>|\s", "", line)


def test_bare_text_is_parted_at_blank_lines():
    assert texts(story_of([title_page(), chapter("One\nline.\n\nTwo.")])) == {1: "One line.\nTwo."}


def test_covers_contents_and_logs_are_no_chapters_but_pictures_keep_their_number():
    story = story_of(
        [
            "<img src='cover.jpg'/>",
            title_page(Chapters=3),
            chapter("<a href='p3.xhtml'>Gale</a>", "Table of Contents"),
            chapter(f"<a href='{SITE_STORY}'>One.</a>", "Table of Contents"),
            chapter("<img src='a.png'/>"),
            "<h3>Ebb</h3><h3>Mine</h3><p>Three.</p>",
            "<h3>Update Log</h3><p><b>Packaged:</b> 2015</p>",
        ]
    )
    assert texts(story) == {1: "One.", 3: "Mine\nThree."}


def test_calibres_parts_continue_a_chapter():
    pages = {
        "t.xhtml": title_page(),
        "a_split_000.xhtml": chapter("One."),
        "a_split_001.xhtml": "<h2>Mine</h2>",
    }
    assert texts(story_of(pages | {"b.xhtml": chapter("Two.")})) == {1: "One.\nMine", 2: "Two."}


@pytest.mark.parametrize(
    ("title", "count", "headings", "numbers"),
    [
        ("Tides (Ch 3-4)", 4, ["Gale", "Ebb"], [3, 4]),
        ("Tides", 4, ["3. Gale", "4. Ebb"], [3, 4]),
        ("Tides", 2, ["3. Gale", "9. Ebb"], [1, 2]),
        ("Tides", 3, ["Chapter 1", "Chapter 3"], [1, 3]),
        ("Tides", 2, ["Chapter 2", "Chapter 3"], [1, 2]),
    ],
)
def test_chapters_keep_the_sites_numbers(title, count, headings, numbers):
    story = story_of([title_page(title=title, Chapters=count), *(chapter(heading=one) for one in headings)])
    assert (story.title, list(texts(story))) == ("Tides", numbers)


def test_each_story_of_an_anthology_stands_or_falls_alone():
    pages = [
        title_page(),
        chapter(),
        title_page(),
        chapter("<img/>"),
        title_page(AO3_WORK, pseud("ash"), Category=None),
        chapter(),
    ]
    stories, (message,) = read(book(pages), "a.epub")
    assert [(one.story_id, one.author_name, one.fandom) for one in stories] == [
        ("7", "quill", "Moon Ship"),
        ("ao3:7", "ash", None),
    ]
    assert "story 2" in message


def test_fichub():
    introduction = (
        "<h1>Tides</h1><p><b>By: quill</b></p><p>Status: a lie</p><p>Status: complete</p><p>Chapters: 3</p>"
        "<p>Rated: Fiction T - Language: French - Genre: Drama/Humor - Characters: [Ann, Bo] Cy</p>"
        f"<p>Original source:\n<a href='{SITE_STORY}'>link</a></p>"
    )
    story = story_of(
        {
            "introduction.xhtml": introduction,
            "chap_1.xhtml": chapter("One."),
            "chap_3.xhtml": chapter("Three."),
        }
    )
    assert (story.story_id, story.author_id, story.fandom, story.site_language) == (
        "7",
        "name:quill",
        None,
        "French",
    )
    assert (story.genres, story.characters, story.is_complete) == (
        ("Drama", "Humor"),
        ("Ann", "Bo", "Cy"),
        True,
    )
    assert texts(story) == {1: "One.", 3: "Three."}


@pytest.mark.parametrize(
    ("labels", "fandom"), [("<span class='bold'>Fandom:</span> Ash<br/>", "Ash"), ("", None)]
)
def test_ff2ebook(labels, fandom):
    title = (
        f"<div class='fic-title'><a href='{SITE_STORY}'>Tides</a></div>"
        f"<div class='fic-author'>By: <a href='{SITE_AUTHOR}'>quill</a></div>{labels}"
    )
    story = story_of([title, "<div class='chap-title'>1. Gale</div><div class='chap-text'><p>One.</p></div>"])
    assert (story.author_id, story.author_name, story.fandom, texts(story)) == (
        "42",
        "quill",
        fandom,
        {1: "One."},
    )


def with_password(data):
    return re.sub(rb"(?s)(PK\x01\x02.{4})\0", lambda found: found[1] + b"\x01", data)


def locking(name):
    return {"META-INF/encryption.xml": f"<encryption><CipherReference URI='EPUB/{name}'/></encryption>"}


WHOLE = [title_page(), chapter()]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (book(["<h1>A Novel</h1>", chapter()]), "without a title page"),
        (book(WHOLE, locking("p1.xhtml")), "DRM"),
        (with_password(book(WHOLE)), "password"),
        (book(WHOLE)[:-60], "damaged"),
        (book(WHOLE, method=zipfile.ZIP_STORED).replace(b"rained", b"poured"), "damaged"),
        (book(WHOLE, {"EPUB/content.opf": "<package"}), "damaged"),
    ],
    ids=["foreign", "drm", "password", "cut", "changed", "index"],
)
def test_a_book_that_cannot_be_read_is_named(data, cause):
    assert cause in refusal_of(data, "a.epub")


def test_locked_fonts_do_no_harm():
    assert story_in(book(WHOLE, locking("font.otf")), "A.EPUB") == story_of(WHOLE)


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "_MAX_BOOK_BYTES"])
def test_an_oversized_book_is_named(monkeypatch, limit):
    monkeypatch.setattr(epub_container, limit, 2000)
    assert "the limit" in refusal_of(book([title_page(), chapter("Rain. " * 400)]), "a.epub")


def test_notes_that_share_a_div_with_the_paragraphs_are_still_notes():
    before, after = f"<b>Notes for the Chapter:</b>{note('Hi.')}", f"<b>Author's Note:</b>{note('Bye.')}"
    story = story_of(
        [title_page(AO3_WORK, pseud("quill")), chapter(f"<div>{before}<p>One.</p>{after}</div>")]
    )
    assert (texts(story), notes(story)) == ({1: "One."}, [(1, "before", "Hi."), (1, "after", "Bye.")])

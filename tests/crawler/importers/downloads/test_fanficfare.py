import textwrap
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.crawler.importers.downloads.fanficfare.markdown import chapter_text
from fanstyle.crawler.pages import read_page
from tests.crawler.importers.importing import read, refusal_of, story_in
from tests.crawler.importers.invented import epub_download, html_download, txt_download

WRITERS = [txt_download, html_download, epub_download]


def wrapped(text, width=78):
    return "\r\n".join(textwrap.fill(line, width) for line in text.split("\n"))


@pytest.mark.parametrize("write", WRITERS)
def test_the_fields_are_those_of_a_page(write):
    story = story_in(write(["One.", "Two."], Category="Cat &amp; Mouse", Characters="Ann L., Bo"))
    assert (story.story_id, story.author_id, story.author_name, story.title) == ("7", "42", "quill", "Tides")
    assert (story.fandom, story.rating, story.site_language) == ("Cat & Mouse", "T", "English")
    assert (story.genres, story.characters) == (("Drama", "Hurt/Comfort"), ("Ann L.", "Bo"))
    assert (story.published, story.updated, story.is_complete) == (datetime(2011, 3, 13), None, False)
    assert [(one.chapter, one.title, one.text) for one in story.chapters] == [
        (1, "Part 1", "One."),
        (2, "Part 2", "Two."),
    ]


@pytest.mark.parametrize("write", WRITERS)
def test_an_error_chapter_is_a_missing_chapter(write):
    story = story_in(
        write(["One.", "Error\n\nFanFicFare failed to download this chapter. Because", "Three."])
    )
    assert (story.missing_chapters, [one.text for one in story.chapters]) == ([2], ["One.", "Three."])


@pytest.mark.parametrize("write", [txt_download, html_download])
def test_a_chapter_that_is_cut_off_is_left_out(write):
    whole = write(["One.", "Two and more."], Words="900")
    (story,), (message,) = read(whole[: whole.index("and more")])
    assert story.missing_chapters == [2]
    assert "cut off in chapter 2" in message


@pytest.mark.parametrize("title", ["", "7. Heaven", "Two\nlines", "Rating: M", "by the sea"])
@pytest.mark.parametrize("layout", [str, wrapped])
def test_any_title_of_a_single_chapter(title, layout):
    story = story_in(layout(txt_download(title=title).replace("\tTwo\n", "\tTwo ")))
    assert (story.title, story.author_name) == (title.replace("\n", " ") or None, "quill")
    assert [(one.chapter, one.text) for one in story.chapters] == [(1, "It rained.")]


def test_wrapped_fields_and_headings_are_joined():
    fandom = "The Very Long Voyage of the Moon Ship and of All Who Sailed Aboard Her: Second Tide"
    text = txt_download(["One.", "Two."], Category=fandom).replace("Part 2", "Part" + " two" * 30)
    assert story_in(wrapped(text)) == story_in(text)
    assert story_in(text).fandom == fandom


def test_a_summary_and_a_text_may_look_like_structure():
    chapters = [
        "One.\n\n\tIndented.\n\n\t5. Five\n\nEnd file.\n\nStory URL: x",
        "Two.<br>Three.\n\n> Four.",
    ]
    story = story_in(txt_download(chapters, Genre=None, Summary="A\nGenre: Horror\n\nRating: M"))
    assert (story.genres, story.rating) == ((), "T")
    assert [one.text for one in story.chapters] == [
        "One.\nIndented.\n5. Five\nEnd file.\nStory URL: x",
        "Two.\nThree.\nFour.",
    ]


def test_most_fields_may_be_absent():
    absent = dict.fromkeys(
        ["Genre", "Language", "Status", "Published", "Rating", "Chapters", "Words", "Author URL"]
    )
    story = story_in(txt_download(["One.", "Two."], **absent))
    assert (story.author_id, story.site_chapters, story.is_complete) == ("name:quill", 2, None)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"Words": "900", "chapters": ["Error\n\nFanFicFare didn't try to download this chapter"]},
            "no whole",
        ),
        ({"chapters": [""]}, "no whole chapter"),
    ],
)
def test_a_download_without_what_is_needed_is_named(changes, cause):
    assert cause in refusal_of(txt_download(**changes), "ash/sea/gale.txt")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("_Yes_ , he **said** ; _Ann_ 's **_own_**.", "Yes, he said; Ann's own."),
        ('"_No_ ," and " _no_ " and “ _no_ ”', '"No," and "no" and “no”'),
        ('She said _this_ "loudly" _and_ — well', 'She said this "loudly" and — well'),
        ("_*sighs*_ and ***grins*** and *nods*", "*sighs* and *grins* and *nods*"),
        ("**A/N:****hello** _there_(you)", "A/N: hello there (you)"),
        ("_Old _style, _un_usual", "Old style, unusual"),
        ("_One  \ntwo_", "One\ntwo"),
        ("1\\. a \\- b \\\\* c &amp; d", "1. a - b \\* c & d"),
        ("— _Pues_ no", "—Pues no"),
    ],
)
def test_marks_go_with_the_spaces_that_they_brought(markdown, text):
    assert chapter_text(markdown, is_wrapped=False) == (text, ())


@pytest.mark.parametrize(
    "text",
    [
        "^_^ and -_- and O_o and >_<",
        "snake_case_name",
        "f**k, s**t",
        "Dear ____, *****",
        "~~~~ 2 ** 3 ** 4",
        "www.a.b/_c_/d",
    ],
)
def test_the_authors_own_signs_stay(text):
    assert chapter_text(text, is_wrapped=False) == (text, ())


def test_a_file_without_addresses_goes_by_author_title_and_date():
    absent = dict.fromkeys(["Story URL", "Author URL", "Category"])
    story, again, other = (
        story_in(txt_download([text], title=title, **absent))
        for title, text in [("Tides", "One."), ("Tides", "Mended."), ("Ebb", "One.")]
    )
    assert (story.author_id, story.fandom) == ("name:quill", None)
    assert story.story_id == again.story_id != other.story_id


def test_the_tags_of_2015_go_and_faces_stay():
    text = "One <em>two<em>,  \n>three <3<p>\n\n><p><span class=a><strong>four<strong>\n\n>_<"
    assert story_in(txt_download([text])).chapters[0].text == "One two,\nthree <3\nfour\n>_<"


def test_a_txt_from_ao3_has_its_notes_apart():
    text = (
        "**Author's Note:**\n\n  * For Bo.\n\n> Hi.\n>\n> _Again._\n\nOne.\n\n> A letter.\n\n"
        "**Notes for the Chapter:**\n\n> Bye.\n\n**Works inspired by this one:**\n\n  * Ebb by Bo"
    )
    addresses = {"Story URL": "https://archiveofourown.org/works/7", "Author URL": None}
    story = story_in(txt_download([text], **addresses))
    assert (story.story_id, story.author_id, story.chapters[0].text) == (
        "ao3:7",
        "ao3:quill",
        "One.\nA letter.",
    )
    assert [(one.kind, one.text) for one in story.notes] == [
        ("summary", "A summary."),
        ("before", "Hi.\nAgain."),
        ("after", "Bye."),
    ]


@pytest.mark.parametrize("above", [0, 2000])
def test_a_stray_nul_of_the_dump_is_dropped(above):
    story = story_in(txt_download(["It rained.\n\n" * above + "It pou\0red."]))
    assert story.chapters[0].text.endswith("It poured.")


def test_rules_are_no_text():
    assert chapter_text("One.\n\n* * *\n\nTwo.\n\n***", is_wrapped=True) == ("One.\nTwo.\n***", (1,))


WORDS = st.sampled_from(
    ["the", "well-known", "tide--gone", "_slowly_", "**no**", "Ann's", "a-b", "sea,", "-"]
)


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=30).map(" ".join), min_size=1, max_size=4),
    st.integers(20, 78),
)
def test_wrapping_changes_no_word(paragraphs, width):
    markdown = "\n\n".join(paragraphs)
    assert chapter_text(wrapped(markdown, width).replace("\r", ""), is_wrapped=True) == chapter_text(
        markdown, is_wrapped=False
    )


def test_real_downloads_have_the_text_of_their_pages(shared_data):
    compared = 0
    for file in (shared_data / "site" / "files").iterdir():
        if not file.name.startswith("generated"):
            assert "no whole chapter" in refusal_of(file.read_bytes())
            continue
        story = story_in(file.read_bytes())
        saved = sorted((shared_data / "site" / "pages").glob(f"story_*_{story.story_id}_*"))
        for chapter, page in zip(story.chapters, (read_page(one.read_bytes()) for one in saved), strict=True):
            theirs = page.chapters[0]
            assert (chapter.title, chapter.text, chapter.rules) == (theirs.title, theirs.text, theirs.rules)
            for field in "author_id", "title", "rating", "site_chapters", "site_words", "published":
                assert getattr(story, field) == getattr(page, field), (file.name, field)
            compared += 1
    assert compared == 20

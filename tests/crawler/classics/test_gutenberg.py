import pytest

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.classics.gutenberg import Stripped, strip_book
from tests.crawler.classics.invented import (
    FIRST,
    LAST,
    MIDDLE,
    PREFACE,
    STORY,
    WHOLE_BOOK,
    as_stored,
    entry,
    gutenberg_file,
)

UNKNOWN = entry(paragraphs=("Another edition began so.", "And so it ended."))


def between_the_edges(*blocks):
    return strip_book(gutenberg_file(FIRST, *blocks, LAST), entry()).text.split("\n\n")[1:-1]


def test_a_known_edition_is_cut_at_its_fingerprints():
    data = gutenberg_file(PREFACE, *STORY, "Ask your bookseller for the sequel, which has more geese.")
    assert strip_book(data, entry()) == Stripped(as_stored(*STORY), ())


def test_the_word_count_chooses_among_repeated_paragraphs():
    story = (FIRST, "She nodded.", MIDDLE, "She nodded.")
    data = gutenberg_file(FIRST, PREFACE, *story, PREFACE, "She nodded.")
    assert strip_book(data, entry(paragraphs=story)).text == as_stored(*story)


@pytest.mark.parametrize(
    "front",
    [
        ("Produced by a volunteer.",),
        ("THE FERRY", "PREFACE", PREFACE, "CHAPTER I", "THE GEESE"),
        ("CONTENTS", "CHAPTER I", "CHAPTER II", "PREFACE", PREFACE, "\nChapter 1: The geese."),
        ("FOREWORD", PREFACE, "THE GEESE"),
    ],
)
@pytest.mark.parametrize("back", [(), ("THE END", PREFACE), ("APPENDIX A", PREFACE)])
def test_an_unknown_edition_is_cut_at_its_headings(front, back):
    story = (FIRST, *[MIDDLE] * 30, LAST)
    assert strip_book(gutenberg_file(*front, *story, *back), UNKNOWN).text == as_stored(*story)


def test_differences_from_the_catalogue_are_named():
    assert strip_book(WHOLE_BOOK, UNKNOWN).differences == (
        "its first paragraph was not recognised",
        "its last paragraph was not recognised",
        f"it has {entry().words} words instead of 8",
    )


@pytest.mark.parametrize(
    "block",
    [
        "CHAPTER TWENTY SIX.",
        "Chapter IV. Of the Goose that came from the North",
        "\nII.  On the uses of geese",
        "The Second Crossing",
        "Sec. 2.",
        "*   *   *   *   *",
        "[Illustration: The ferry [detail].\n\n_Drawn by my aunt._]",
        "[Footnote 1: It was a spinet.]",
        "    [2] It was a spinet.",
        "    * It was a spinet.",
    ],
)
def test_headings_ornaments_captions_and_footnotes_go(block):
    assert between_the_edges(MIDDLE, block, MIDDLE) == [MIDDLE, MIDDLE]


@pytest.mark.parametrize(
    "block",
    [
        '"GEESE OVERBOARD!"',
        "I nodded.",
        "Yours ever,",
        "Part one of the plan had failed already.",
        "2. Never lend a goose.",
        "She called it a gander [a male goose].",
    ],
)
def test_prose_that_looks_like_them_stays(block):
    assert between_the_edges(block) == [block]


@pytest.mark.parametrize(
    ("printed", "plain"),
    [
        ("“It’s _very_ far—or ‘so’ they say…”", "\"It's very far--or 'so' they say...\""),
        ("A café[1] stood there {2}.", "A café stood there."),
        ("It sank\n[Footnote: Slowly.]\nat noon.", "It sank at noon."),
        ("    Row, row,\n      and row.", "Row, row, and row."),
    ],
)
def test_a_paragraph_is_one_plain_line(printed, plain):
    assert between_the_edges(printed) == [plain]


def test_a_caption_that_is_never_closed_ends_with_its_paragraph():
    assert between_the_edges("[Illustration: The ferry", MIDDLE) == [MIDDLE]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Not found", "no START line"),
        (WHOLE_BOOK[:400], "cut short"),
        (gutenberg_file("THE FERRY"), "no text"),
    ],
)
def test_what_is_no_whole_book_is_refused(data, cause):
    with pytest.raises(BadInputError, match=cause):
        strip_book(data, entry())

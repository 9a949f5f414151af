"""Notes that read like story or like other prose, and story that looks like them."""

import pytest

from fanstyle.cleaning.notes.markers import is_disclaimer
from tests.cleaning.samples import BODY, cleaned, in_middle, kept, story

FRONT = {
    "summary": ["Summary: Odo had lost the mill to his cousin, and he rode to the city to win it back."],
    "prompt": ["Prompt: The two of them were snowed in at an inn, and there was only one candle left."],
    "bare label": [
        "Summary:",
        "Odo had lost the mill to his cousin, and he rode to the city to win it back.",
    ],
    "fields": ["Rating: K+", "Pairing: none", "Warnings: a storm", "Word count: 812"],
    "replies": [
        "Review replies:",
        "reedling4: He had the map in his boot all along.",
        "Guest: She was only pretending to sleep.",
    ],
    "skit": ["Me: Say the disclaimer, Idris.", "Idris: No.", "Me: *pouts* Fine. I own nothing!"],
}
BACK = {
    "sources": ["Sources:", "Wend, Horses of the North, 1961", "A Field Guide to Hedges", "The Old Roads"],
    "glossary": ["Glossary", "Girth - the strap that held a saddle on", "Byre - a shed for cows"],
    "history": [
        "Historical note:",
        "The tower was pulled down in 1802, and its stones went into the bridge.",
    ],
    "preview": ["Next chapter: they go inside, and Idris regrets it. See you on Friday!"],
    "bare marker": ["Authors Note:", "The mare was my aunt's, and she really did hate snow."],
}


@pytest.mark.parametrize("kind", FRONT)
def test_front_matter_goes(kind):
    assert kept([*FRONT[kind], "* * *", *BODY]) == BODY


@pytest.mark.parametrize("kind", BACK)
def test_back_matter_goes(kind):
    assert kept([*BODY, "* * *", *BACK[kind]]) == BODY


@pytest.mark.parametrize("kind", ["summary", "prompt"])
def test_a_label_takes_only_its_own_paragraph(kind):
    assert kept([*FRONT[kind], *BODY]) == BODY


@pytest.mark.parametrize("title", ["The Challenge", "Warning", "The Notes"])
def test_a_title_announces_no_note(title):
    assert kept([title, *BODY])[-len(BODY) :] == BODY


@pytest.mark.parametrize("line", ["The mare belongs to Idris Vane.", "Mara belongs to Idris."])
def test_a_characters_claim_is_no_disclaimer(line):
    assert not is_disclaimer(line)


def test_a_first_scene_below_a_note_stays():
    assert kept(["A/N: Enjoy!", *in_middle("* * *")]) == BODY


@pytest.mark.parametrize(
    "line",
    [
        "Book two lay open on the desk.",
        "Book five sat unread by the window.",
        "October 4th, 1977",
    ],
)
def test_a_first_line_of_story_stays(line):
    assert kept([line, *BODY]) == [line, *BODY]


@pytest.mark.parametrize(
    "line",
    [
        "Sherlock belongs to the BBC.",
        "Salt Road belongs to Ada Quill.",
        "Mara and Idris belong to Quill, not me.",
        "I do not own Towers, and some lines were taken from the book.",
    ],
)
def test_a_disclaimer_need_not_name_the_fandom(line):
    assert kept([line, *BODY]) == BODY


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Hello everyone! I have lost touch with my beta, so there is nothing new to post this week.",
            "If you would like to take over, PM me. Thanks for your reviews!",
        ],
        [
            "I just wanted to thank everyone who has been leaving comments on this story.",
            "It has been a hard year, and you have all kept me writing.",
        ],
    ],
)
def test_a_chapter_that_only_speaks_of_the_story_goes(lines):
    assert kept(lines) == []
    assert cleaned(story(BODY, lines))[1].text == ""

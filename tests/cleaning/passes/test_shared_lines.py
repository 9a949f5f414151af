"""A note takes only itself away."""

import pytest

from tests.cleaning.samples import BODY, in_middle, kept

STORIES = [
    " ".join(BODY),
    "The mill stood idle all winter, and nobody asked why. When the thaw came, Odo found the key.",
    "I ran down to the quay before anyone was awake. The boat had gone. I sat on a bollard and cried.",
    '"Wait for me!" she called. He did not turn round, and the gate swung shut behind him.',
    "Rain falls on the empty square. A boy kicks a tin along the gutter, and his dog trots after it.",
]
OPENINGS = [
    "A/N: Thanks for the reviews!",
    "Disclaimer: I do not own this.",
    "Author's note: Sorry for the long wait. Exams are over now, so I should update more often. Enjoy!",
    "AN: my first fic, be nice :)",
    "Disclaimer: The characters belong to A. B. Quill, not to me.",
    "Thanks for all the reviews, guys! Here is the next chapter.",
    "I don't own any of the characters.",
    "A/N: Short one today. * * *",
]
CLOSINGS = ["A/N: That's all for now. Please review!", "Thanks for reading, please review!"]


@pytest.mark.parametrize("text", STORIES, ids=range(len(STORIES)))
@pytest.mark.parametrize("note", OPENINGS)
def test_a_story_on_one_line_loses_its_opening_note(note, text):
    assert kept([f"{note} {text}"], source="table") == [text]


@pytest.mark.parametrize("text", STORIES, ids=range(len(STORIES)))
@pytest.mark.parametrize("note", CLOSINGS)
def test_a_story_on_one_line_loses_the_notes_at_both_ends(note, text):
    assert kept([f"{text} {note}"]) == [text]
    assert kept([f"{OPENINGS[0]} {text} {note}"]) == [text]


@pytest.mark.parametrize(
    ("note", "text"),
    [
        (
            "N/A: ¡Gracias por sus comentarios!",
            "El tren llegó tarde y nadie la esperaba. Ana dejó la maleta.",
        ),
        (
            "NDA : Merci pour vos reviews !",
            "Le train était en retard. Anne posa sa valise et regarda le quai.",
        ),
        (
            "A/N: Danke für eure Kommentare!",
            "Der Zug hatte Verspätung. Anna stellte den Koffer ab und wartete.",
        ),
        (
            "От автора: спасибо за отзывы!",
            "Поезд опоздал, и на перроне никого не было. Она поставила чемодан.",
        ),
        ("作者的话：谢谢大家的评论！", "火车晚点了，她放下箱子，看着空空的站台。"),
    ],
)
def test_in_other_languages(note, text):
    assert kept([f"{note} {text}"]) == kept([text]) != []


def test_the_story_resumes_after_a_note_in_the_middle_of_its_line():
    assert kept([f"{STORIES[0]} A/N: Thanks for the reviews! {STORIES[1]}"]) == [" ".join(STORIES[:2])]


def test_a_note_may_share_one_paragraph_of_many():
    assert kept([f"A/N: Thanks for the reviews! {BODY[0]}", *BODY[1:]]) == BODY
    assert kept([*BODY[:-1], f"{BODY[-1]} Thanks for reading, please review!"]) == BODY
    assert kept(in_middle(f"A/N: Sorry for the typos! {STORIES[1]}")) == in_middle(STORIES[1])


def test_a_note_of_many_sentences_goes_whole():
    note = (
        "A/N: Sorry this is late. My laptop died and I lost the file. I had to write the whole chapter again."
    )
    assert kept([note, *BODY]) == BODY
    assert kept([note]) == []

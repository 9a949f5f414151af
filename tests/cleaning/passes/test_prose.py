"""Text that has no note comes through whole, and the text alone decides that."""

import json

import pytest

from fanstyle.cleaning.notes.model import SHIPPED_MODEL, load_model
from tests.cleaning.samples import BODY, cleaned, in_middle, kept, story

SOURCES = ["site", "table", "folder", "pan"]
REVIEW = [
    "The second series opens with a funeral, and it is the best episode that the show has made.",
    "Its writers have cut the plot to the bone. The characters, once a crowd, are now a family of four.",
    "Readers of the novel will miss the chapter on the flood, which the budget presumably could not meet.",
    "The broadcaster said on Tuesday that a third series had been commissioned and would air next year.",
    "I am not sure that we need it. If you have an evening to spare, though, this one is worth your time.",
]
REPORT = [
    "The council has voted to close two of the city's five libraries, despite a large petition.",
    "Officials say the move will save £1.2m a year. Campaigners argue that it will hit the poor.",
    "The funding breaks down as follows:",
    "1) Buildings, 40%",
    "2) Staff, 60%",
    "A spokesperson declined to comment. An update is expected after the review in March.",
]
POEMS = [
    [
        "Walking home without you",
        "Is the hardest thing I do",
        "I want to say I'm sorry",
        "I hope you know it's true",
        "I kept your coat beside the door",
        "I don't know what I keep it for",
    ],
    ["I am the salt,", "you are the sea,", "and all I have lost", "comes back to me."],
    ["Te busco en cada puerto", "y no te puedo hallar", "mi voz se queda sola", "a la orilla del mar"],
    ["Je t'attends sur le quai", "Je compte les bateaux", "Tu ne reviens jamais", "Et je regarde l'eau"],
    [
        "I miss you every morning.",
        "I miss you every night.",
        "I leave the curtains open.",
        "I never dim the light.",
    ],
]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("lines", [REVIEW, REPORT, BODY, POEMS[0]], ids=["review", "report", "story", "poem"])
def test_prose_comes_through_whole(lines, source):
    assert kept(lines, source=source, fandom=None) == lines


@pytest.mark.parametrize("source", SOURCES)
def test_notes_go_from_any_source(source):
    assert (
        kept(["Wrote this on the bus, so be gentle.", *BODY, "Next part on Friday!"], source=source) == BODY
    )


@pytest.mark.parametrize("lines", [REVIEW, REPORT], ids=["review", "report"])
def test_a_note_on_prose_takes_only_itself(lines):
    assert kept(["A/N: Thanks for the reviews, guys!", *lines]) == lines


@pytest.mark.parametrize("poem", POEMS, ids=lambda poem: poem[0])
@pytest.mark.parametrize(
    "note", [["A/N: A little poem from Mara's POV."], ["My first poem, please review!", "Enjoy!"]]
)
def test_a_poem_after_a_note_stays(note, poem):
    assert kept([*note, *poem]) == poem
    assert kept([*note, *poem, "Thanks for reading!"]) == poem


@pytest.mark.parametrize(
    "line",
    [
        "That was his point of view.",
        "His point of view changed.",
        "Last time on the train he had been sick.",
        "Last time on the Orient Express.",
        "Last time?",
        "Previously in London he had been a clerk.",
        "Chapter three, she decided, was the worst of them.",
        "Chapter two--the long one--lay open on the desk.",
        "Part one (the easy part) was over.",
        "Prologue, he thought, was too grand a word.",
        "Capítulo tres, pensó ella, era el peor.",
        "Chapitre deux, se dit-elle, et elle tourna la page.",
    ],
)
def test_a_sentence_of_the_story_is_no_heading(line):
    assert kept(in_middle(line)) == in_middle(line)


@pytest.mark.parametrize(
    "line",
    [
        "Mara's point of view.",
        "Last time on Salt and Slate...",
        "Chapter 3: In which she falls.",
        "Previously:",
    ],
)
def test_a_heading_may_have_a_stop(line):
    assert kept(in_middle(line)) == BODY


@pytest.mark.parametrize(
    "line",
    [
        "I hold no rights to the Towers books or films.",
        "I have no claim on the Towers franchise.",
        "Towers is not mine.",
        "Towers belongs to Northlight and Ada Quill.",
        "All characters remain the property of Ada Quill.",
        "I lay no claim to Mara or Idris.",
        "No infringement is intended, and no money changes hands.",
        "NINGUNO DE LOS PERSONAJES ME PERTENECE.",
        "Les personnages ne sont pas à moi.",
        "Keine der Figuren gehört mir.",
        "Questi personaggi non mi appartengono.",
        "Персонажи мне не принадлежат.",
    ],
)
@pytest.mark.parametrize("separator", [[], ["* * *"]])
def test_a_plain_disclaimer_in_the_first_line_goes(line, separator):
    assert kept([line, *separator, *BODY], source="table") == BODY


@pytest.mark.parametrize(
    "line", ['"I don\'t own the Towers," said Idris.', "The Towers had once belonged to my aunt."]
)
def test_a_character_may_disown_things(line):
    assert kept([line, *BODY]) == [line, *BODY]


def test_the_story_begins_right_below_a_disclaimer():
    lines = [
        "El tren salió antes de que amaneciera, y Ana contó los postes del camino hasta quedarse dormida.",
        "Al mediodía el valle se había estrechado, y nadie en el vagón supo decirle cuánto faltaba.",
        "Bajó en la última estación con la maleta en la mano.",
    ]
    assert kept(["ESTOS PERSONAJES NO SON MÍOS.", *lines]) == lines


def test_what_stands_above_a_disclaimer_is_front_matter():
    assert kept(["The family goes on a picnic.", "Towers is not mine.", *BODY]) == BODY


def test_a_report_keeps_its_links_and_loses_its_writers_address():
    cited = "The figures are published at statistics.example.org every month."
    lines = kept([*REPORT[:2], cited, "The reporter is at ann@example.org today.", *REPORT[:2]])
    assert lines[2:4] == [cited, "The reporter is at today."]


def test_notes_can_be_kept():
    lines = ["A/N: Thanks for the reviews!", *in_middle("He ran (A/N: fast) home."), "Please review!"]
    (chapter,) = cleaned(story([*lines, "* * *", "~PenName42"]), keep_notes=True)
    assert chapter.text.splitlines() == lines


def test_a_model_file_without_a_filter_takes_the_shipped_one(tmp_path):
    content = json.loads(SHIPPED_MODEL.read_bytes())
    del content["screen"]
    (tmp_path / "released.json").write_text(json.dumps(content))
    assert load_model(tmp_path / "released.json").prose_filter.weights == load_model().prose_filter.weights


@pytest.mark.parametrize(
    "lines",
    [
        [
            "I adored this novel and read it in a night. The characters are great and the plot twist got me.",
            "The second half is slow, and the hero is dull.",
            "Roll on the sequel. Hope you enjoy it too!",
        ],
        [
            "Hi everyone, sorry for the long post, I am new here.",
            "My tomatoes keep splitting. I water them every evening and feed them once a week.",
            "Let me know what you think. Thanks for reading!",
        ],
    ],
    ids=["review", "forum"],
)
def test_a_short_text_that_addresses_readers_does_not_vanish(lines):
    assert lines[1] in kept(lines, source="table")


@pytest.mark.parametrize(
    "note", ["Disclaimer: I don't own Towers.", "A/N: Just a tiny thing, please review!"]
)
@pytest.mark.parametrize(
    "text",
    [
        ["Frost on the window", "one crow in the empty field", "the kettle goes cold"],
        ["I miss you. I know that I should not say so, but I do, and I am sorry."],
    ],
    ids=["haiku", "drabble"],
)
def test_a_short_text_under_a_note_stays(note, text):
    assert kept([note, *text]) == text


def test_an_announcement_still_vanishes():
    lines = ["Sorry guys, this is not an update.", "This story is on hiatus. Thanks for all the reviews!"]
    assert kept(lines) == []


@pytest.mark.parametrize(
    "line",
    [
        "Thanks a lot, he thought.",
        "Chapter and verse, she knew the lot.",
        "Day two was worse.",
        "I don't own a bicycle, so I took the tram.",
        "The orchard belongs to my uncle, and I own none of it.",
    ],
)
def test_a_first_sentence_that_resembles_a_note_stays(line):
    assert kept([line, *BODY]) == [line, *BODY]


@pytest.mark.parametrize(
    "note",
    [
        "A/N: sorry this is so late lol",
        "I do not own Salt Road, Ada Quill does.",
        "Note: this is set after season 2. Thanks to my beta.",
    ],
)
def test_a_note_on_the_only_line_takes_no_story(note):
    story_line = " ".join([BODY[6], *BODY[:6]])
    assert kept([f"{note} {story_line}"]) == [story_line]

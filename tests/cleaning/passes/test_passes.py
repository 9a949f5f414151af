import pytest

from fanstyle.crawler.practice.catalogue import RULE, make_catalogue
from tests.cleaning.samples import BODY, cleaned, in_middle, kept, prose, story


def reasons(lines, **fields):
    (chapter,) = cleaned(story(lines, **fields))
    return {chapter.raw.text[span.start : span.stop]: span.reason for span in chapter.removals}


@pytest.mark.parametrize(
    "line",
    [
        "* * *",
        "-----",
        "oOoOoOo",
        "XxXxX",
        "~SaS~SaS~SaS~",
        "~SaS~SaS~",
        "HPHPHPHP",
        "0o0o0",
        "-line break-",
        "~~HP~~",
        ".",
    ],
)
def test_separators_go(line):
    assert reasons(in_middle(line)) == {line: "separator"}


@pytest.mark.parametrize(
    "line",
    [
        "Chapter 3", "CHAPTER XII.", "Chapter Twenty-One: The Tower", "Capítulo 2", "第三章 雪", "Part Two",
        "Mara's POV", "~The End~", "To be continued...", "*Flashback*", "Prologue",
    ],
)  # fmt: skip
def test_headings_go(line):
    assert reasons(in_middle(line)) == {line: "heading"}


@pytest.mark.parametrize(
    "line",
    [
        "...",
        '"..."',
        "?!",
        "Hahaha",
        "BANG BANG BANG",
        "No. No. No.",
        "Zzzzz",
        "London, 1887",
        "Me: running late",
        "Part of her wanted to run.",
        "Chapter and verse, he thought.",
        '"The end."',
        "Part one of the plan had failed.",
        "Chapter 3 of the manual was missing, and she swore.",
        "Act one, she thought, and smiled.",
        "He ducked (not for the first time) and swore.",
        '"I don\'t own a boat," he said.',
        "AUTHOR: THE ARCHIVIST",
        "Disclaimers meant nothing to him.",
        "An owl called.",
        "AN OWL CALLED.",
        "Spouse: N/A",
        "She reviewed the treaty. Come morning, he would too.",
        "Eggs @ 3 pence.",
        "He dropped it. Net and all.",
    ],
)
def test_story_that_looks_like_something_else_stays(line):
    assert kept(in_middle(line)) == in_middle(line)


def test_the_title_goes_at_the_top_only():
    assert kept(["The Tower", *BODY * 2, "The Tower", *BODY], title="The tower") == [
        *BODY * 2,
        "The Tower",
        *BODY,
    ]


def test_notes_without_a_marker_go_from_both_ends():
    top = ["Wrote this on the bus, so be gentle.", "The dragons aren't mine. I only feed them."]
    end = ["Good? Awful? The box is right there.", "Next part on Friday, probably.", "~Pen"]
    assert kept([*top, "xXx", *BODY, "xXx", *end]) == BODY


@pytest.mark.parametrize(
    "note",
    [
        "Hola chicos, perdón por tardar tanto. Ojalá les guste el capítulo.",
        "Salut ! Merci pour vos reviews, voici la suite.",
        "Maaf update-nya lama, semoga kalian suka chapter ini!",
        "作者的话：这一章写得很慢，谢谢大家。",
    ],
)
def test_notes_in_other_languages_go(note):
    assert kept([note, "* * *", *BODY]) == BODY


def test_a_horizontal_rule_counts_as_a_typed_separator():
    note = "Mara is nine here and the war never happened."
    for threshold in (0.05, 0.2, 0.5, 0.8, 0.95):
        typed, ruled = story([note, "-----", *BODY]), story([note, *BODY], rules=(1,))
        assert cleaned(typed, threshold=threshold)[0].text == cleaned(ruled, threshold=threshold)[0].text


def test_a_lower_threshold_removes_more():
    one = story(["Set after the war.", *BODY, "So that was that."])
    assert len(cleaned(one, threshold=0.001)[0].text) < len(cleaned(one, threshold=0.999)[0].text)


def test_a_long_list_of_replies_goes():
    replies = [f"reader{number}: Thanks for the review! Glad you liked it." for number in range(70)]
    assert kept([*BODY * 8, "* * *", *replies]) == BODY * 8


def test_a_chapter_that_is_only_a_note_goes():
    assert kept(["Sorry, this is not an update.", "I am putting the story on hold until my exams end."]) == []


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("He drew it (A/N: a short sword (sort of)), and ran.", "He drew it, and ran."),
        ("He drew it [AN: cool, huh?] and ran.", "He drew it and ran."),
        ("He drew it (lol, I had to) and ran.", "He drew it and ran."),
        ("He drew it and ran. (A/N: never closed", "He drew it and ran."),
        ("He drew it and ran. A/N: so there", "He drew it and ran."),
        ("(A/N: cue the music) He drew it and ran.", "He drew it and ran."),
        ("She typed https://example.org/a?b=1, and waited.", "She typed, and waited."),
        ("She typed pen . example . com and waited.", "She typed and waited."),
        ("She wrote to pen.name@example.co.uk and @pen_name.", "She wrote to and."),
        ("She wrote to pen (at) example (dot) com at once.", "She wrote to at once."),
        ("She waved at penname42 and ran.", "She waved at and ran."),
    ],
)
def test_leaks_inside_a_paragraph_go(line, left):
    assert kept(in_middle(line)) == in_middle(left)


def test_a_note_in_the_middle_takes_its_continuation_along():
    notes = ["A/N: Quick break.", "", "Thanks for all the reviews, guys! Hope you enjoy the rest."]
    assert kept([*BODY * 3, *notes, *BODY * 3]) == BODY * 6


def test_notes_between_the_chapters_of_one_file_go():
    notes = ["Please review! The next chapter is up soon.", "Chapter 2", "I don't own any of the characters."]
    assert kept([*BODY * 3, *notes, *BODY * 3], source="folder") == BODY * 6


def test_lines_that_recur_at_the_edges_go_and_salutations_stay():
    motto = "The lamp was lit and the kettle was on."
    chapters = [[motto, "Dear Tom,", *prose(n), "<<the tower turns>>", *prose(-n)] for n in (1, 2, 3)]
    assert [one.text.splitlines() for one in cleaned(story(*chapters))] == [
        ["Dear Tom,", *prose(n), *prose(-n)] for n in (1, 2, 3)
    ]


@pytest.mark.parametrize("line", ["~Pen", "- PN42", "by PenName42", "Love, Pen Name", "penname42"])
def test_signatures_go(line):
    assert kept([*BODY, line]) == BODY


@pytest.mark.parametrize("author", ["Mara", "Idris", "snow", "The Tower", "MaraIdris", "a", "", "(*"])
def test_a_pen_name_that_is_a_word_or_a_character_leaves_the_story_alone(author):
    lines = in_middle("Meet me at the gate.", "- Mara")
    assert kept(lines, author=author) == lines


def test_a_coined_pen_name_stays_if_it_is_a_character():
    lines = in_middle(*["Then SnowQueen spoke."] * 3)
    assert kept(lines, author="SnowQueen") == lines
    assert kept(lines[:6] + BODY, author="SnowQueen", characters=("Snow Queen",)) == lines[:6] + BODY


@pytest.mark.parametrize("source", ["table", "folder"])
@pytest.mark.parametrize(
    "text", ["Thanks, I hope you enjoy the wedding! See you next week.", "ok", "I loved it!"]
)
def test_short_texts_of_other_corpora_stay(source, text):
    assert kept([text], source=source) == [text]


def test_the_practice_sites_notes_all_go():
    lost = total = 0
    for entry in make_catalogue(prolific=2, occasional=100):
        posted = entry.paragraphs(1)
        rules = tuple(at - posted[:at].count(RULE) for at, line in enumerate(posted) if line == RULE)
        one = story([line for line in posted if line != RULE], author=entry.author, rules=rules)
        left, written = cleaned(one, keep_typography=True)[0].text.splitlines(), entry.story_paragraphs(1)
        assert set(left) <= set(written)
        lost, total = lost + len(written) - len(left), total + len(written)
    assert lost / total < 0.002

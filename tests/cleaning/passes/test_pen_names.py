import pytest

from tests.cleaning.samples import BODY, cleaned, kept, story

HALF = BODY * 2


def around(*lines):
    """Too far from either end for the model of the edges."""
    return [*HALF, *lines, *HALF]


@pytest.mark.parametrize("author", ["Amber Otter", "AmberOtter", "amber_otter", "amberotter99"])
@pytest.mark.parametrize(
    "line",
    [
        "Hey, it's Amber Otter again!",
        "Amber Otter here, sorry for the interruption.",
        "This is Amber Otter, signing off.",
        "hi guys its amber otter again",
        "Amber Otter does not own any of this.",
        "Thanks for reading! Love, Amber Otter",
        "¡Hola, soy Amber Otter otra vez!",
        "Coucou, c'est encore Amber Otter !",
        "Hallo, hier ist Amber Otter.",
    ],
)
def test_a_note_that_names_the_author_goes(author, line):
    assert kept(around(line), author=author, fandom=None) == around()


@pytest.mark.parametrize(
    "line",
    [
        "You can find more under Amber Otter on the other site.",
        "Amber Otter would like to apologise for that pun.",
        "All hail Amber Otter, queen of cliffhangers.",
        "Amber Otter: Say goodbye, Mara.",
        "That was Amber Otter's first battle scene, so be kind.",
        "Brought to you by Amber Otter.",
        "- Amber Otter",
    ],
)
def test_the_name_goes_wherever_it_names_the_author(line):
    assert "Otter" not in "".join(kept(around(line), author="Amber Otter"))


@pytest.mark.parametrize(
    ("author", "line"),
    [
        ("Quillfeather", "Hey, it's Quillfeather again!"),
        ("Quillfeather", "Quillfeather here!"),
        ("Hope", "Hi everyone, Hope here!"),
        ("Mara", "Hey guys, it's Mara again, thanks for the reviews!"),
        ("नीली चिड़िया", "Hi guys, it's नीली चिड़िया again!"),
        ("Серая Цапля", "Привет, это снова Серая Цапля!"),
    ],
)
def test_so_does_a_single_word_and_another_script(author, line):
    assert kept(around(line), author=author) == around()


@pytest.mark.parametrize(
    "line",
    ["{} Hey, it's Amber Otter again! {}", "{} (Amber Otter here, hi!) {}"],
    ids=["sentence", "brackets"],
)
def test_the_story_on_the_same_line_stays(line):
    assert kept(around(line.format(BODY[0], BODY[2])), author="Amber Otter") == around(f"{BODY[0]} {BODY[2]}")


@pytest.mark.parametrize(
    ("author", "line"),
    [
        ("Amber Otter", "An amber otter slid off the bank."),
        ("Amber Otter", "They took a room at the Amber Otter."),
        ("Amber Otter", "Amber Otter drew her sword and waited."),
        ("Amber Otter", '"Hey, it\'s Amber Otter again!" he shouted.'),
        ("Hope", "Hope was all that she had left."),
        ("Snow", "It's snow again."),
        ("Mara", "It's Mara again."),
        ("Mara", "—Hola, soy Mara —dijo ella."),
    ],
)
def test_a_character_or_a_word_that_is_spelt_alike_stays(author, line):
    assert kept(around(line), author=author) == kept(around(line), author="Nobody")
    assert len(kept(around(line), author=author)) == len(around(line))


def test_a_character_stays_while_the_author_of_that_name_goes():
    told = ["Amber Otter drew her sword.", BODY[0], "Nobody had ever beaten Amber Otter."]
    assert kept(around(*told, "Hey, it's Amber Otter again!"), author="Amber Otter") == around(*told)


def test_any_fandom_tag_can_name_a_character():
    lines = around("It's Amber Otter.")
    assert kept(lines, author="Amber Otter", fandoms=("Towers", "Amber Otter (TV)")) == lines


def test_kept_notes_lose_the_name_alone():
    (chapter,) = cleaned(story(around("Hi, Amber Otter here!"), author="Amber Otter"), keep_notes=True)
    assert chapter.text.splitlines() == around("Hi, here!")


@pytest.mark.parametrize(
    ("author", "line"),
    [
        ("Fern", "It's me, Fern, your author!"),
        ("Linnet", "Find me on tumblr, I'm Linnet there as well."),
        ("xX_Pale.Moth_Xx", "Hey, it's Pale Moth again!"),
        ("Renée Lark", "Hey, it's Renee Lark again!"),
        ("Tea & Thorns", "Hey, it's Tea and Thorns again!"),
        ("Tea & Thorns", "Hey, it's Tea & Thorns again!"),
        ("The Idle Crow", "Idle Crow says: go to bed."),
        ("青い鳥", "こんにちは、青い鳥です！"),
    ],
)
def test_the_name_goes_as_its_author_varies_it(author, line):
    left = "".join(kept(around(line), author=author))
    assert not any(word in left for word in ("Fern", "Linnet", "Moth", "Lark", "Thorns", "Crow", "青い鳥"))


@pytest.mark.parametrize(
    ("author", "line"),
    [
        ("Ivy", "Where is Ivy?"),
        ("Autumn", "It's Autumn again, and the lanes are flooded."),
        ("Robin Hood", "My name is Robin Hood."),
        ("Hope", "I'm Hope, and I am twelve years old."),
        ("San Remo", "San Remo, at last."),
    ],
)
def test_a_name_of_ordinary_words_stays_if_nothing_points_to_the_author(author, line):
    assert kept(around(line), author=author) == around(line)

import textwrap

import pytest

from tests.crawler.importers.importing import refusal_of, story_in

PARAGRAPHS = [
    "The tide came in over the flats while the boats lay at anchor, and nobody on the quay said a word. " * 3
    + "No.",
    '"Well?"',
    "She counted the lamps along the wall and found one more than there had been the night before. " * 2
    + "Odd.",
]


def text_of(content):
    return story_in(content, "ash/sea/gale.txt").chapters[0].text


@pytest.mark.parametrize("width", [60, 72, 90])
@pytest.mark.parametrize(("gap", "indent"), [("\n\n", ""), ("\n", "    ")])
def test_hard_wrapped_text_is_unwrapped(width, gap, indent):
    wrapped = gap.join(textwrap.fill(one, width, initial_indent=indent) for one in PARAGRAPHS)
    assert text_of(wrapped) == "\n".join(PARAGRAPHS)


@pytest.mark.parametrize(
    "lines",
    [
        PARAGRAPHS,
        ["And every lamp along the wall was burning low"] * 14,
        ["She said that it was late, and that the boats would not be back."] * 14,
        ["<i>Once</i> there was a ship.", "[Later]", "author, text and fandom"],
    ],
)
def test_other_text_keeps_its_lines(lines):
    assert text_of("\n".join(lines)) == "\n".join(lines)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("sea/gale.txt", "It blew.", "must lie at author/domain/work.txt"),
        ("all/ash/sea/gale.txt", "It blew.", "must lie at author/domain/work.txt"),
        ("Moon Ship/Completed/x.txt", "It blew.", "has no header"),
        ("ash/sea/gale.txt", " \n", "it is empty"),
        ("ash/sea/gale.txt", bytes(range(256)), "binary data"),
    ],
)
def test_a_text_that_is_no_work_is_named(name, content, cause):
    assert cause in refusal_of(content, name)


def test_a_text_over_the_limit_is_refused():
    assert "larger than 32 MiB" in refusal_of(b"word " * 7_000_000, "ash/sea/gale.txt")

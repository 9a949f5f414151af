import inspect

import pytest

from fanstyle.models.attribution import texts
from fanstyle.models.attribution.prose import why_not_prose
from tests.corpora import make_story

STORY = make_story(101, 0, 0, 1200).chapters[0].text


def in_lines(words, ending=""):
    split = STORY.replace(".", "").replace('"', "").split()
    return "\n".join(" ".join(split[at : at + words]) + ending for at in range(0, len(split), words))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (in_lines(7, ","), "verse and lists"),
        (in_lines(2), "verse and lists"),
        (inspect.getsource(texts), "as "),
        ("".join(f"Row {n}: {n * 37} bolts at {n * 11}.\n" for n in range(200)), "code and tables"),
        (", ".join(word for word in STORY.split() if len(word) > 7), "small words"),
        ("It was the same as it had been, and it was not to change. " * 90, "repeats itself"),
    ],
    ids=["verse", "list", "code", "table", "keywords", "repetition"],
)
def test_what_is_not_prose(text, cause):
    assert cause in why_not_prose(texts.passages_of(text))


def test_a_song_in_a_story_leaves_it_prose():
    assert why_not_prose([*texts.passages_of(STORY), in_lines(7)[:2000]]) is None

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.repair import Repaired
from fanstyle.cleaning.story import story_rows
from fanstyle.cleaning.typography import normalise
from fanstyle.core.text.tokens import TOKEN, count_words
from tests.cleaning.hostile import HOSTILE
from tests.cleaning.samples import BODY, cleaned, story

PIECES = st.sampled_from(
    [
        *BODY[:3],
        *HOSTILE,
        "A/N: thanks!",
        ")",
        "* * *",
        "Chapter 1",
        "~Pen",
        "PenName42",
        "a@b.com",
        "\r",
        "\u200b",
        "İ",
    ]
)
LINES = st.lists(st.lists(PIECES | st.text(max_size=8), max_size=5).map("".join), max_size=8)
STORIES = st.builds(
    lambda chapters, **fields: story(*chapters, **fields),
    st.lists(LINES, max_size=4),
    author=st.just("PenName42") | st.text(max_size=8),
    title=st.none() | st.text(max_size=4),
    source=st.sampled_from(["site", "table"]),
    rules=st.lists(st.integers(0, 12), max_size=2).map(tuple),
)


@given(STORIES, st.booleans())
def test_raw_text_less_its_spans_and_normalised_is_the_clean_text(one, keep_typography):
    for chapter in cleaned(one, keep_typography=keep_typography):
        raw = chapter.raw.text
        gone = [at for span in chapter.removals for at in range(span.start, span.stop)]
        assert gone == sorted(set(gone) & set(range(len(raw))))
        assert all(span.start < span.stop for span in chapter.removals)
        left = "".join(character for at, character in enumerate(raw) if at not in gone)
        if Repaired(raw, may_be_html=True).text == raw:
            assert chapter.text == normalise(left, keep_typography=keep_typography)


@given(STORIES)
def test_any_story_is_either_kept_and_counted_or_dropped(one):
    rows = story_rows(one, CleanOptions(), load_model(), b"key")
    assert ("stories" in rows) != ("dropped" in rows)
    for summary in rows.get("stories", []):
        text = "\n".join(row["text"] for row in rows["chapters"])
        assert (summary["tokens"], summary["words"]) == (len(TOKEN.findall(text)), count_words(text))


@given(st.text())
def test_normalised_text_has_ascii_punctuation_and_no_blank_lines(text):
    normal = normalise(text)
    assert all(sign.isascii() for sign in normal if unicodedata.category(sign).startswith("P"))
    assert not normal or all(line and line == line.strip() for line in normal.split("\n"))


@pytest.mark.parametrize("unit", HOSTILE, ids=ascii)
def test_a_huge_hostile_paragraph_is_cleaned(unit):
    """Quadratic time would take hours here. The speed script goes to 5 MB."""
    one = story([*BODY * 4, "He " + unit * (300_000 // len(unit)), unit * 20_000, *BODY * 4])
    rows = story_rows(one, CleanOptions(), load_model(), b"key")
    assert rows["chapters"][0]["text"].startswith(BODY[0])

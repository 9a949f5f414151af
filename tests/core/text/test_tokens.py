import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core.text.tokens import TOKEN, chunks, count_tokens, count_words, fold_quotes, is_chunk

FILLER = "It's 12 o'clock, rock'n'roll! " * 40  # long enough to be counted with arrays
TRICKY = st.text(
    st.sampled_from("ab'’ 12_.\n\x1cé²٣中の\u00a0\u0301कि\u200c\u3099\ufe0f") | st.characters(), max_size=30
)


@pytest.mark.parametrize(
    ("text", "tokens", "words"),
    [("", 0, 0), ("Don't go, 42nd!", 6, 3), ("'tis the dogs' day", 6, 4), ("她笑了 ok", 4, 4)],
)
def test_counts(text, tokens, words):
    assert (count_tokens(text), count_words(text)) == (tokens, words)


@pytest.mark.parametrize(
    "word",
    ["किताबें", "புத்தகம்", "বইগুলো", "كِتَابٌ", "סֵפֶר", "re\u0301sume\u0301's", "می\u200cروم", "か\u3099", "𑄌𑄋𑄴𑄟"],
)
def test_a_word_keeps_its_marks(word):
    text = f"{word} {word}."
    assert TOKEN.findall(text) == [word, word, "."]
    assert count_words(f"{word} {word}") == 2
    assert count_tokens(FILLER + text) == count_tokens(FILLER) + 3
    assert fold_quotes(f"{word}'s") == f"{word}'s"


def test_emoji_are_no_part_of_a_word():
    assert TOKEN.findall("so\ufe0f ❤\ufe0f a\u200db") == ["so", "\ufe0f", "❤", "\ufe0f", "a", "\u200d", "b"]


def test_a_chunk_that_was_cut_in_format_1_still_has_its_size():
    assert [size for size in range(12) if is_chunk("नई किताब", size)] == [2, 6]


@given(TRICKY, TRICKY)
def test_a_long_text_has_as_many_tokens_as_the_pattern_finds(start, end):
    text = start + FILLER + end
    assert count_tokens(text) == len(TOKEN.findall(text))


@given(st.text(st.characters(max_codepoint=127)), st.text(" \t\n\x1fa."))
def test_a_long_text_has_as_many_words_as_splitting_finds(start, end):
    text = start + FILLER + end
    assert count_words(text) == len(text.split())


def test_chunks_keep_their_spacing_and_drop_the_remainder():
    assert list(chunks("One,  two\nthree four five six", 3)) == ["One,  two", "three four five"]


@given(TRICKY, st.sampled_from(["", FILLER]), TRICKY, st.integers(1, 9))
def test_chunks_are_the_spans_of_the_patterns_tokens(start, middle, end, size):
    text = start + middle + end
    tokens = list(TOKEN.finditer(text))
    spans = zip(tokens[::size], tokens[size - 1 :: size], strict=False)
    assert list(chunks(text, size)) == [text[first.start() : last.end()] for first, last in spans]

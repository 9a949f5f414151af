"""Each quick way gives the answer of the plain one."""

import random
import re

import numpy as np

from fanstyle.cleaning import typography
from fanstyle.cleaning.draft import Draft
from fanstyle.cleaning.notes import markers
from fanstyle.cleaning.notes.blocks import Blocks, runs_of
from fanstyle.cleaning.notes.edges import view_of
from fanstyle.cleaning.notes.features import Wording
from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.phrases import Phrases
from fanstyle.core.delimited import shipped_rows
from fanstyle.core.records.stories import Chapter, Story


def texts_of(pieces, count=500, longest=8):
    rng = random.Random(0)
    return ["".join(rng.choices(pieces, k=rng.randint(1, longest))) for _ in range(count)]


def test_phrases_are_found_where_a_word_begins():
    phrases, plain = Phrases(r"own\b|chap", unspaced="章"), re.compile(r"\b(?:own\b|chap)|章")
    for text in texts_of(["own", "chap", "t", "é", "_", " ", "\n", "'", "章"]):
        assert phrases.occur_in(text) == bool(plain.search(text)), text


def test_tidying_gives_what_the_plain_patterns_give():
    for text in texts_of([*"aé1 .,-'\n\t\u2003", " .", "--"], 2000, 12):
        plain = "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
        plain = re.sub("---+", "--", plain).replace("''", '"')
        plain = re.sub(r"\.(?: \.){2,}", lambda dots: dots[0].replace(" ", ""), plain)
        assert typography.normalise(text) == re.sub(r" (?=[,.](?![.\w]))", "", plain), text


def test_punctuation_is_made_plain_alike_by_bytes_and_by_characters():
    for text in texts_of([*"a é’“—…«\xa0\xad\x81\x82ﬁ\u0301\u212b\x00"], 1000, 4):
        assert typography.plain_punctuation(text) == typography._by_characters(text), text


def test_no_marker_opens_with_what_is_passed_over():
    plain = re.compile(markers.MARKER, re.IGNORECASE | re.VERBOSE)
    words = re.findall(r"(?<!\\)[^\W\d]{2,}", markers.MARKER)
    for word in map(str.capitalize, words):
        for text in (f"{word}: hi", f"{word} note: hi", f"{word} notu", f"{word} autora"):
            assert markers.opens_with_marker(text) or not plain.match(text), text


def test_every_cue_is_found():
    rows = shipped_rows("fanstyle.cleaning.notes", "cues.tsv")
    kinds = {phrase: name for name, phrases in rows for phrase in phrases.split("|")}
    cues = Wording([*kinds, "hedges"]).cues
    assert all(cues[name][index] for index, name in enumerate(kinds.values()))
    assert not any(counts[-1] for counts in cues.values())


def test_blocks_end_with_their_chapter():
    chapters = tuple(Chapter(size, "\n".join(["It snowed."] * size), "site") for size in (1, 2, 5, 9))
    draft = Draft(story := Story("1", "site", "a", "a", "Towers", chapters), load_model())
    view, rng = view_of([(one, story) for one in draft.chapters], 16), np.random.default_rng(0)
    for share in np.linspace(0, 1, 30):
        chosen, values = rng.random(17) < share, rng.integers(9, size=17).astype(float)
        blocks = Blocks(view, chosen)
        runs = [
            slice(part.start + run.start, part.start + run.stop)
            for part in view.parts
            for run in runs_of(chosen[part])
        ]
        assert blocks.slices() == runs
        assert blocks.sum(values).tolist() == [values[run].sum() for run in runs]
        assert blocks.max(values).tolist() == [values[run].max() for run in runs]

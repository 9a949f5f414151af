"""The sentences of a line, for notes that share their line with the story."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, starmap

import numpy as np

from fanstyle.cleaning.notes.features import READER_CUES, Wording, WordingOfText, readable
from fanstyle.cleaning.notes.model import NoteModel

_END = re.compile(
    r"""(?=[.!?…。！？]|\s[:;<*~=_-])(?:[.!?…](?<!\b[A-Z]\.)(?<!\b[MD]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<![.!?…]{2})[.!?…]*+["”'’»)\]]*+
        (?:\s++(?:(?:[:;=]-?[)(DP3]|<3|\^_?\^|[xX]D)\s++)?(?:[*~=_-](?>(?:\s?[*~=_-]){2,})\s*+)?
            |(?<=[a-z][.!?])(?=[A-Z][a-z]))
    |[。！？][」』”）]*+\s*+
    |\s(?:[:;]-?[)D]|<3|[*~=_-](?>(?:\s?[*~=_-]){2,}))\s++)""",
    re.VERBOSE,
)
_QUOTE = re.compile('["“”«»「」]')
_LONGEST_SPEECH = 600  # characters; a quotation mark that is never closed must not join all that follows
_LEADING_SENTENCES = 5
_LEAST_STORY_WORDS = 6


def sentence_starts(line: str) -> list[int]:
    """A speech in quotation marks is not divided."""
    starts, position, quotes = [0], 0, 0
    for end in _END.finditer(line):
        quotes += len(_QUOTE.findall(line, position, end.end()))
        position = end.end()
        if position < len(line) and (quotes % 2 == 0 or position - starts[-1] > _LONGEST_SPEECH):
            starts.append(position)
            quotes = 0
    return starts


class Sentences:
    """What the model makes of each sentence of a line. `bounds` are their starts, and the line's end."""

    @classmethod
    def of(cls, lines: Sequence[tuple[str, Iterable[int]]], model: NoteModel) -> list[Sentences]:
        """Of each line, with the further places at which a sentence begins in it."""
        bounds = [sorted({*sentence_starts(line), *breaks, len(line)}) for line, breaks in lines]
        texts = [
            line[slice(*span)].strip()
            for (line, _), its in zip(lines, bounds, strict=True)
            for span in pairwise(its)
        ]
        wording = Wording(readable(texts))
        parts = starmap(slice, pairwise([0, *accumulate(len(its) - 1 for its in bounds)]))
        return [
            cls(its, texts[part], WordingOfText(wording, part), model)
            for its, part in zip(bounds, parts, strict=True)
        ]

    def __init__(self, bounds: list[int], texts: list[str], wording: Wording, model: NoteModel) -> None:
        self.bounds, self.texts, self.wording = bounds, texts, wording
        self.odds = model.odds(wording)
        self.fiction_cues = wording.fiction_cues
        self.cues = self.fiction_cues + sum(wording.cues[name] for name in READER_CUES)
        # Above zero for a sentence of a note.
        self.leaning = self.odds + np.minimum(self.cues, 2) - 0.5

    def note_length(self, indices: range) -> int:
        """How many of these sentences belong to the note that the first one is part of."""
        return 1 + int(np.cumsum(self.leaning[indices]).argmax())

    def is_story(self, indices: range, most_odds: float) -> bool:
        """Whether these sentences read as story. Those nearest to the note, which come first, decide."""
        leading = indices[:_LEADING_SENTENCES]
        words = self.wording.words[leading]
        return bool(
            words.sum() >= _LEAST_STORY_WORDS
            and self.leaning[leading] @ words / words.sum() < most_odds
            and self.fiction_cues[indices].sum() * 50 <= self.wording.words[indices].sum()
        )

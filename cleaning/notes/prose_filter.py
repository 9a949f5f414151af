"""Tells a text that has notes from one that has none.

The boundaries are learned on fan fiction, where whatever does not read like a story is a note. An essay or a
news report does not read like a story either. So each block that they propose must also pass this filter,
which has learned from prose without notes what a false block looks like.
"""

from dataclasses import dataclass

import numpy as np

from fanstyle.cleaning.notes.edges import Edges
from fanstyle.cleaning.notes.features import FICTION_CUES, READER_CUES, NgramWeights, Wording, WordingOfText
from fanstyle.cleaning.word_hashes import Floats, Mask

_CUES = (*FICTION_CUES, *READER_CUES, "chat")
_SHAPES = ("marker", "byline", "pen_name", "field", "fandom")
_SUREST = 6.0  # log-odds
_PLAINLY_PROSE, _PLAINLY_FICTION = 0.5, -1.0


@dataclass(frozen=True, eq=False)
class ProseFilter:
    address: NgramWeights  # that a paragraph is a note, and neither story nor other prose
    genre: NgramWeights  # that it comes from prose without notes, and not from fan fiction
    weights: dict[str, float]  # of the features of a block

    def odds(self, features: dict[str, float]) -> float:
        """The log-odds that a block is a note."""
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items())

    def is_prose(self, wording: Wording, among: Mask | bool = True) -> bool:
        """Whether these paragraphs plainly come from something other than fan fiction."""
        return self._genre(wording, among) > _PLAINLY_PROSE

    def is_fan_fiction(self, wording: WordingOfText, among: Mask) -> bool:
        """Whether they plainly are what the boundaries were trained on: fan fiction in English."""
        return (
            bool(among.any()) and not wording.foreignness and self._genre(wording, among) < _PLAINLY_FICTION
        )

    def _genre(self, wording: Wording, among: Mask | bool) -> float:
        return _mean(wording.odds(self.genre).clip(-_SUREST, _SUREST), wording.words * among + 1)

    def blocks(
        self, edges: Edges, odds: Floats, probabilities: Floats, threshold: float
    ) -> list[tuple[slice, dict[str, float]]]:
        """Each run of paragraphs that the boundaries take for a note, with its features."""
        outside = probabilities > threshold
        if not outside.any():
            return []
        address, genre = (
            edges.wording.odds(one).clip(-_SUREST, _SUREST) for one in (self.address, self.genre)
        )
        odds, words = odds.clip(-_SUREST, _SUREST), edges.wording.words + 1
        body = outside if outside.all() else ~outside
        cues = np.array([edges.wording.cues[name] for name in _CUES])
        shapes = np.array([edges.paragraphs[name] for name in _SHAPES])
        of_text = {
            "block": 1.0,
            "whole": float(outside.all()),
            "body_genre": _mean(genre[body], words[body]),
            "body_wording": _mean(odds[body], words[body]),
            "highest_address_in_text": address[outside].max(),
        }
        found = []
        for block in runs_of(outside):
            size, surest = words[block], min(probabilities[block].max(), 0.999)
            features = of_text | {
                "boundaries": np.log(surest / (1 - surest)),
                "words": np.log(size.sum()),
                "highest_address": address[block].max(),
                "address": _mean(address[block], size),
                "highest_wording": odds[block].max(),
                "genre": _mean(genre[block], size),
                "at_mark": 2.0 * edges.is_set_apart(block),
                **dict(zip(_CUES, np.sqrt(cues[:, block].sum(1) / (size.sum() + 4)) * 6, strict=True)),
                **dict(zip(_SHAPES, 2 * shapes[:, block].max(1), strict=True)),
            }
            found.append((block, features))
        return found


def runs_of(mask: Mask) -> list[slice]:
    padded = np.concatenate([[False], mask, [False]])
    changes = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(map(slice, changes[::2], changes[1::2]))


def _mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / weights.sum())

"""Tells a text that has notes from one that has none.

The boundaries are learned on fan fiction, where whatever does not read like a story is a note. An essay or a
news report does not read like a story either. So each block that they propose must also pass this filter,
which has learned from prose without notes what a false block looks like.
"""

from dataclasses import dataclass

import numpy as np

from fanstyle.cleaning.notes.blocks import Blocks
from fanstyle.cleaning.notes.edges import Edges, View
from fanstyle.cleaning.notes.features import FICTION_CUES, READER_CUES, NgramWeights, Wording
from fanstyle.cleaning.word_hashes import Floats, Mask

_CUES = (*FICTION_CUES, *READER_CUES, "chat")
_SHAPES = ("marker", "label", "byline", "pen_name", "field", "fandom")
_SUREST = 6.0  # log-odds
_PLAINLY_PROSE, _PLAINLY_FICTION = 0.5, -1.0


@dataclass(frozen=True, eq=False)
class ProseFilter:
    address: NgramWeights  # that a paragraph is a note, and neither story nor other prose
    genre: NgramWeights  # that it comes from prose without notes, and not from fan fiction
    weights: dict[str, float]  # of the features of a block

    def odds(self, blocks: Blocks, odds: Floats, probabilities: Floats) -> Floats:
        """The log-odds that each block is a note."""
        features = self._features(blocks, odds, probabilities)
        weights = np.array([self.weights.get(name, 0.0) for name in features])
        found: Floats = np.einsum("f,fb->b", weights, np.array(list(features.values())))
        return found

    def is_prose(self, wording: Wording) -> bool:
        """Whether these paragraphs plainly come from something other than fan fiction."""
        return bool(np.average(_clipped(wording, self.genre), weights=wording.words + 1) > _PLAINLY_PROSE)

    def are_prose(self, view: View, among: Mask) -> Mask:
        """The same for some paragraphs of each chapter."""
        return self._genres(view, among) > _PLAINLY_PROSE

    def are_fan_fiction(self, view: View, among: Mask) -> Mask:
        """Whether they plainly are what the boundaries were trained on: fan fiction in English."""
        is_english: Mask = view.foreignness == 0
        return (view.sum(among) > 0) & is_english & (self._genres(view, among) < _PLAINLY_FICTION)

    def blocks(
        self, edges: Edges, odds: Floats, probabilities: Floats, threshold: float
    ) -> list[tuple[slice, dict[str, float]]]:
        """For training, each run of paragraphs that the boundaries take for a note, with its features."""
        if not (outside := probabilities > threshold).any():
            return []
        blocks = Blocks(View([edges], edges.wording, edges.paragraphs), outside)
        features = self._features(blocks, odds, probabilities)
        return [
            (block, {name: values[index] for name, values in features.items()})
            for index, block in enumerate(blocks.slices())
        ]

    def _genres(self, view: View, among: Mask) -> Floats:
        weights = view.wording.words * among + 1
        return view.sum(_clipped(view.wording, self.genre) * weights) / view.sum(weights)

    def _features(self, blocks: Blocks, odds: Floats, probabilities: Floats) -> dict[str, Floats]:
        view, outside, wording = blocks.view, blocks.chosen, blocks.view.wording
        address, genre = _clipped(wording, self.address), _clipped(wording, self.genre)
        odds, words = odds.clip(-_SUREST, _SUREST), wording.words + 1
        is_whole = view.sum(~outside) == 0
        body = words * (~outside | is_whole[view.owners])
        of_chapter = {
            "block": np.ones(len(is_whole)),
            "whole": 1.0 * is_whole,
            "body_genre": view.sum(genre * body) / view.sum(body),
            "body_wording": view.sum(odds * body) / view.sum(body),
            "highest_address_in_text": np.maximum.reduceat(np.where(outside, address, -_SUREST), view.firsts),
        }
        size, surest = blocks.sum(words), np.minimum(blocks.max(probabilities), 0.999)
        cues = blocks.sum(np.array([wording.cues[name] for name in _CUES]))
        shapes = blocks.max(np.array([view.paragraphs[name] for name in _SHAPES]))
        return {
            **{name: values[blocks.owners] for name, values in of_chapter.items()},
            "boundaries": np.log(surest / (1 - surest)),
            "words": np.log(size),
            "highest_address": blocks.max(address),
            "address": blocks.sum(address * words) / size,
            "highest_wording": blocks.max(odds),
            "genre": blocks.sum(genre * words) / size,
            "at_mark": 2.0 * blocks.is_set_apart,
            **dict(zip(_CUES, np.sqrt(cues / (size + 4)) * 6, strict=True)),
            **dict(zip(_SHAPES, 2 * shapes, strict=True)),
        }


def _clipped(wording: Wording, weights: NgramWeights) -> Floats:
    return wording.odds(weights).clip(-_SUREST, _SUREST)

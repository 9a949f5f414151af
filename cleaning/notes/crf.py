"""A conditional random field over the two cuts of a chapter: where its story starts, and where it ends.

A reading of the chapter is a front block, at least one paragraph of story and a back block; or one long
note. Its score is linear in the features of the paragraphs in the blocks and of the two cuts.
"""

from collections.abc import Sequence

import numpy as np

from fanstyle.cleaning.notes.edges import Edges
from fanstyle.cleaning.word_hashes import Floats

_IMPOSSIBLE = -1e9
_SIGNS = ("marker", "label", "pen_name", "byline", "signed", "craft", "feedback", "posting", "ownership")
_SIDES = ("front", "back")


class Readings:
    """Those of several chapters. Arrays run over the two sides, the chapters and the lengths of a block."""

    def __init__(self, chapters: Sequence[Edges], odds: Sequence[Floats]) -> None:
        self._counts = counts = np.array([len(one.numbers) for one in chapters])
        self._is_whole = np.array([one.is_whole for one in chapters])
        self._longest = np.array([one.reach for one in chapters]) - self._is_whole
        self._firsts = firsts = counts.cumsum() - counts
        foreignness = np.array([one.wording.foreignness for one in chapters])
        shapes = dict(zip(chapters[0].names, np.hstack([one.features for one in chapters]), strict=True))
        foreign, scores = foreignness.repeat(counts), np.concatenate(odds).clip(-8, 8) / 2
        features = shapes | {
            "paragraph": np.ones(len(scores)),
            "wording": scores,
            "announced_wording": np.maximum(shapes["label"], shapes["announced"]) * scores.clip(None, 0),
            "enclosed_wording": shapes["enclosed"] * scores.clip(None, 0),
            # In a language that the model barely knows, the whole story scores as high as some English notes.
            "foreign": foreign,
            "foreign_wording": foreign * scores,
            "foreign_length": foreign * shapes["length"],
            "foreign_topics": foreign * shapes["topics"],
            "foreign_narration": foreign * (shapes["third_person"] + shapes["past"]),
            "foreign_speech": foreign * (shapes["opens_dash"] + shapes["opens_speech"]),
        }
        self._paragraphs = np.array(list(features.values()))
        self._lengths = lengths = np.arange(self._longest.max() + 1)
        # From each end inwards. Steps past a chapter's longest block stay on its last paragraph.
        steps = np.minimum(lengths, counts[:, None] - 1)
        self._inwards = firsts[:, None] + np.array([steps, counts[:, None] - 1 - steps])
        gap_of = self._inwards + np.arange(len(counts))[:, None] + np.arange(2)[:, None, None]
        gaps = np.concatenate([one.gaps for one in chapters])
        signs = np.sum([shapes[name] for name in _SIGNS], 0)[self._inwards]
        cuts = _cuts(gaps[gap_of, 0], gaps[gap_of, 1], np.tanh(scores)[self._inwards], signs)
        for name in ("cut", "no_sign", "no_sign_or_mark"):
            cuts[f"foreign_{name}"] = cuts[name] * foreignness[:, None]
        # An excerpt begins or ends in mid-sentence, and no note lies beyond that.
        is_torn = np.array([shapes["uncapitalised"][firsts], shapes["unstopped"][firsts + counts - 1]])
        cuts["torn"] = cuts["no_sign_or_mark"] * is_torn[..., None]
        self._cuts = np.array(list(cuts.values()))
        # The two ends share a weight for each feature of a cut, and each has a correction of its own.
        self.names = [*features, *cuts, *(f"{side}_{cut}" for side in _SIDES for cut in cuts), "whole"]

    def probabilities(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Of each length of block on each side, and of one long note; and the log-norms."""
        of_paragraph, of_cut = np.split(weights[:-1], [len(self._paragraphs)])
        shared, *own = of_cut.reshape(3, -1)
        scores = np.einsum("f,fp->p", of_paragraph, self._paragraphs)
        inwards = scores[self._inwards]
        blocks = (
            inwards.cumsum(-1) - inwards + np.einsum("sf,fscl->scl", shared + np.array(own) / 2, self._cuts)
        )
        blocks[:, self._lengths > self._longest[:, None]] = _IMPOSSIBLE
        whole = np.where(self._is_whole, np.add.reduceat(scores, self._firsts) + 2 * weights[-1], _IMPOSSIBLE)
        # The longest other block that leaves a paragraph of story. Running sums keep this linear.
        room = (self._longest[:, None] - self._lengths * self._is_whole[:, None]).clip(0)
        with_other = blocks + np.take_along_axis(np.logaddexp.accumulate(blocks[::-1], -1), room[None], -1)
        norms = np.logaddexp(np.logaddexp.reduce(with_other[0], -1), whole)
        return np.exp(with_other - norms[:, None]), np.exp(whole - norms), norms

    def note_probabilities(self, weights: Floats) -> list[Floats]:
        """For each paragraph of each chapter, that it lies outside the story."""
        return np.split(self._outside(*self.probabilities(weights)[:2]), self._firsts[1:])

    def features(self, blocks: Floats, whole: Floats) -> Floats:
        """Their sum over readings that are weighted in the shape of `probabilities`."""
        front, back = np.einsum("scl,fscl->sf", blocks, self._cuts)
        paragraphs = self._paragraphs @ self._outside(blocks, whole)
        return np.concatenate([paragraphs, front + back, front / 2, back / 2, [2 * whole.sum()]])

    def _outside(self, blocks: Floats, whole: Floats) -> Floats:
        longer = blocks[..., :0:-1].cumsum(-1)[..., ::-1]
        in_blocks = np.bincount(self._inwards[..., :-1].ravel(), longer.ravel(), self._counts.sum())
        return in_blocks + whole.repeat(self._counts)


def _cuts(separator: Floats, heading: Floats, wording: Floats, signs: Floats) -> dict[str, Floats]:
    """The features of the cut after a block of each length."""
    lengths = np.broadcast_to(np.arange(wording.shape[-1]), wording.shape)
    cut = (lengths > 0).astype(float)
    marked = np.maximum(separator, heading) * cut
    crossed = marked.cumsum(-1) - marked
    no_sign = cut * (signs.cumsum(-1) == signs)
    return {
        "cut": cut,
        "block_length": np.log1p(lengths),
        "at_separator": separator * cut,
        "at_heading": heading * cut,
        "at_mark": marked,
        "at_first_mark": marked * (crossed == 0),
        "marks_crossed": np.minimum(crossed, 3),
        "past_mark_into_text": (crossed > 0) * (1 - marked),
        "below_heading": cut * heading[..., :1],
        "below_separator": cut * separator[..., :1],
        "outer_wording": cut * wording[..., :1],
        "inner_wording": cut * np.roll(wording, 1, -1),
        "highest_wording": cut * np.roll(np.maximum.accumulate(wording, -1), 1, -1),
        "no_sign": no_sign,
        "no_sign_or_mark": no_sign * (1 - marked),
    }

"""A conditional random field over the two cuts of a chapter: where its story starts, and where it ends.

A reading of the chapter is a front block, at least one paragraph of story and a back block; or one long
note. Its score is linear in the features of the paragraphs in the blocks and of the two cuts.
"""

from dataclasses import dataclass

import numpy as np

from fanstyle.cleaning.notes.features import Edges
from fanstyle.cleaning.word_hashes import Floats

_IMPOSSIBLE = -1e9


@dataclass(frozen=True)
class Readings:
    """Row n of `front` holds the features of a front block of n paragraphs, and so for `back`."""

    names: list[str]
    front: Floats
    back: Floats
    whole: Floats | None  # the features of one long note, if the whole chapter is in view
    paragraphs: int

    def probabilities(self, weights: Floats) -> tuple[Floats, Floats, float, float]:
        """Of each length of front block, of each of back block, and of one long note; and the log-norm."""
        front, back = self.front @ weights, self.back @ weights
        whole = _IMPOSSIBLE if self.whole is None else float(self.whole @ weights)
        # The longest other block that leaves a paragraph of story. Running sums keep this linear.
        room = np.minimum(self.paragraphs - 1 - np.arange(len(front)), len(front) - 1)
        if self.whole is None:
            room[:] = len(front) - 1
        by_front = front + np.logaddexp.accumulate(back)[room]
        by_back = back + np.logaddexp.accumulate(front)[room]
        norm = np.logaddexp(np.logaddexp.reduce(by_front), whole)
        return np.exp(by_front - norm), np.exp(by_back - norm), float(np.exp(whole - norm)), float(norm)

    def note_probabilities(self, weights: Floats) -> Floats:
        """For each paragraph, that it lies outside the story."""
        front, back, whole, _ = self.probabilities(weights)
        outside = np.full(self.paragraphs, whole)
        outside[: len(front) - 1] += front[:0:-1].cumsum()[::-1]
        outside[self.paragraphs - len(back) + 1 :] += back[:0:-1].cumsum()
        return outside


def readings(edges: Edges, wording_scores: Floats) -> Readings:
    foreign = np.full(len(wording_scores), edges.wording.foreignness)
    scores = np.clip(wording_scores, -8, 8) / 2
    features = edges.paragraphs | {
        "paragraph": np.ones(len(wording_scores)),
        "wording": scores,
        # In a language that the model barely knows, the whole story scores as high as some English notes.
        "foreign": foreign,
        "foreign_wording": foreign * scores,
        "foreign_length": foreign * edges.paragraphs["length"],
        "foreign_topics": foreign * edges.paragraphs["topics"],
    }
    paragraphs = np.array(list(features.values())).T
    wording = np.tanh(features["wording"])
    longest = edges.reach - edges.is_whole
    front_sums, front_cuts = _blocks(paragraphs, edges.gaps, wording, longest)
    back_sums, back_cuts = _blocks(paragraphs[::-1], edges.gaps[::-1], wording[::-1], longest)
    for side in (front_cuts, back_cuts):
        side["foreign_cut"] = side["cut"] * edges.wording.foreignness
    cuts = list(front_cuts)
    front_own, back_own = np.array(list(front_cuts.values())).T, np.array(list(back_cuts.values())).T
    nothing, not_whole = np.zeros_like(front_own), np.zeros((longest + 1, 1))
    # The two ends share a weight for each feature of a cut, and each has a correction of its own.
    names = [*features, *cuts, *(f"{side}_{cut}" for side in ("front", "back") for cut in cuts), "whole"]
    return Readings(
        names,
        np.hstack([front_sums, front_own, front_own / 2, nothing, not_whole]),
        np.hstack([back_sums, back_own, nothing, back_own / 2, not_whole]),
        np.concatenate([paragraphs.sum(0), np.zeros(3 * len(cuts)), [2]]) if edges.is_whole else None,
        len(paragraphs),
    )


def _blocks(
    paragraphs: Floats, gaps: Floats, wording: Floats, longest: int
) -> tuple[Floats, dict[str, Floats]]:
    """For each length of a block at the start of `paragraphs`: their summed features, and the cut's."""
    sums = np.zeros((longest + 1, paragraphs.shape[1]))
    np.cumsum(paragraphs[:longest], 0, out=sums[1:])
    lengths = np.arange(longest + 1)
    cut = (lengths > 0).astype(float)
    separator, heading = gaps[: longest + 1].T
    marked = np.maximum(separator, heading) * cut
    crossed = marked.cumsum() - marked
    return sums, {
        "cut": cut,
        "block_length": np.log1p(lengths),
        "at_separator": separator * cut,
        "at_heading": heading * cut,
        "at_mark": marked,
        "at_first_mark": marked * (crossed == 0),
        "marks_crossed": np.minimum(crossed, 3),
        "past_mark_into_text": (crossed > 0) * (1 - marked),
        "below_heading": cut * heading[0],
        "below_separator": cut * separator[0],
        "outer_wording": cut * wording[0],
        "inner_wording": cut * wording[lengths - 1],
    }

"""How an instance's scores change when one author's test texts are left out, from the predictions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np

from fanstyle.benchmarks.scoring.verification import weighted_scores
from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.core.storage.files import Row

Shifts = dict[str, dict[str, float]]  # by metric, then by who is left out

_MOST_BLOCKS = 50


def candidate_shifts(predictions: Sequence[Row]) -> Shifts:
    """Each metric is a mean over the tested authors, so leaving one out drops their term."""
    by_author, said = defaultdict(list), Counter(row["predicted"] for row in predictions)
    for row in predictions:
        if row["author"] != UNKNOWN_AUTHOR:
            by_author[row["author"]].append(row)
    terms: dict[str, dict[str, float]] = defaultdict(dict)
    for author, rows in by_author.items():
        hits = sum(row["predicted"] == author for row in rows)
        terms["macro_accuracy"][author] = hits / len(rows)
        terms["macro_f1"][author] = 2 * hits / (len(rows) + said[author])
        if ranks := [row["rank"] for row in rows if row.get("rank")]:
            terms["top5"][author] = fmean(rank <= 5 for rank in ranks)
            terms["mrr"][author] = fmean(1 / rank for rank in ranks)
    means = {metric: fmean(own.values()) for metric, own in terms.items()}
    return {
        metric: {author: (means[metric] - term) / (len(own) - 1) for author, term in own.items()}
        for metric, own in terms.items()
        if len(own) > 1
    }


def blocks_of(authors: Iterable[str]) -> dict[str, int]:
    """Pairs are scored anew for each block that is left out, so many authors share one.

    They are dealt out as they appear, since the order of their pseudonyms differs in every workspace.
    """
    return {author: number % _MOST_BLOCKS for number, author in enumerate(dict.fromkeys(authors))}


def pair_shifts(predictions: Sequence[Row], blocks: Mapping[str, int]) -> Shifts:
    """A block is left out with every pair in which one of its authors wrote either text."""
    first, second = (
        np.array([blocks[row[side]] for row in predictions]) for side in ("author", "other_author")
    )
    present = np.union1d(first, second)
    kept = (first != present[:, None]) & (second != present[:, None])
    scores = weighted_scores(
        [row["author"] == row["other_author"] for row in predictions],
        [row["value"] for row in predictions],
        np.vstack([np.ones(len(predictions), bool), kept]),
    )
    # With one kind of pair left there is no AUC, and the other scores mean little.
    usable = np.flatnonzero(np.isfinite(scores["auc"][1:]))
    return {
        metric: {str(present[place]): float(values[1 + place] - values[0]) for place in usable}
        for metric, values in scores.items()
    }

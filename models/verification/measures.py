"""PAN's measures of verification, from counts. They serve the scorer, and the training of PAN's baseline."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NO_ANSWER = 0.5


@dataclass(frozen=True)
class Tally:
    """Each field has an entry for each set of answers. A positive is a pair by one author."""

    positives: Floats
    negatives: Floats
    true_positives: Floats
    false_positives: Floats
    true_negatives: Floats
    false_negatives: Floats
    concordant: Floats  # how often a positive has a higher answer than a negative; a tie counts half
    squared_error: Floats

    def measures(self) -> dict[str, Floats]:
        """As in PAN's evaluator of 2021. The area is NaN where all pairs are of one kind."""
        pairs, hits = self.positives + self.negatives, self.true_positives
        correct, wrong = hits + self.true_negatives, self.false_positives + self.false_negatives
        unanswered = pairs - correct - wrong
        missed = self.false_negatives + unanswered
        scores = {
            "auc": share(self.concordant, self.positives * self.negatives, np.nan),
            "c_at_1": share(correct + unanswered * share(correct, pairs), pairs),
            "f05u": share(1.25 * hits, 1.25 * hits + 0.25 * missed + self.false_positives),
            "f1": share(2 * hits, 2 * hits + wrong),
            "brier": 1 - share(self.squared_error, pairs),
        }
        return scores | {"overall": np.mean(list(scores.values()), axis=0)}


def share(part: Floats, whole: Floats, of_nothing: float = 0.0) -> Floats:
    shares: Floats = np.divide(part, whole, np.full(np.shape(part), of_nothing), where=whole > 0)
    return shares

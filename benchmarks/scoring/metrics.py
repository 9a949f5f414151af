"""Scores that weigh every class alike, however many chunks it has, and the answers for PAN's evaluator."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.core.records.instances import Instance
from fanstyle.core.storage.files import Row

_TOP = 5
_KEPT_SCORES = 100  # for each text; thousands of candidates would take gigabytes


@dataclass(frozen=True)
class CandidateScores:
    candidates: Sequence[str]
    matrix: NDArray[np.float64]  # texts x candidates; higher is likelier, and minus infinity is no score


def macro_scores(
    truth: Sequence[str], predicted: Sequence[str], ignored: str | None = None
) -> dict[str, float]:
    """The mean recall and the mean F1 over the classes that occur in `truth`, but for the `ignored` one."""
    true, said = Counter(truth), Counter(predicted)
    hits = Counter(label for label, guess in zip(truth, predicted, strict=True) if label == guess)
    classes = [label for label in true if label != ignored]
    return {
        "macro_accuracy": fmean(hits[label] / true[label] for label in classes),
        "macro_f1": fmean(2 * hits[label] / (true[label] + said[label]) for label in classes),
    }


def pan_scores(truth: Sequence[str], predicted: Sequence[str]) -> dict[str, float]:
    """Means over the true authors. `<UNK>` is no class, but naming an author for it costs precision."""
    return macro_scores(truth, predicted, ignored=UNKNOWN_AUTHOR)


def score_texts(
    instance: Instance, rows: list[Row], column: str, guesses: Sequence[str], scores: CandidateScores | None
) -> tuple[Row, list[Row]]:
    """A test's measures, and a prediction for each of its rows. `column` holds the truth."""
    truth = [row[column] for row in rows]
    measures = (macro_scores if instance.design.is_from_corpus else pan_scores)(truth, guesses)
    predictions: list[Row] = [row | {"predicted": guess} for row, guess in zip(rows, guesses, strict=True)]
    if scores is None:
        return measures, predictions
    names, places = np.array(scores.candidates, object), {one: at for at, one in enumerate(scores.candidates)}
    ranks: dict[str, list[float]] = defaultdict(list)
    for prediction, true, own in zip(predictions, truth, scores.matrix, strict=True):
        best = np.argsort(-own, kind="stable")[: min(_KEPT_SCORES, np.count_nonzero(own > -np.inf))]
        prediction["scores"] = list(zip(names[best], own[best].tolist(), strict=True))
        if true in places:
            score = own[places[true]]
            prediction["rank"] = float(np.sum(own > score) + (np.sum(own == score) + 1) / 2)
            ranks[true].append(prediction["rank"])
    if len(names) > _TOP and ranks:
        measures["top5"] = fmean(fmean(rank <= _TOP for rank in own) for own in ranks.values())
        measures["mrr"] = fmean(fmean(1 / rank for rank in own) for own in ranks.values())
    return measures, predictions


def write_answers(folder: Path, instance: Instance, prediction_rows: Sequence[Row]) -> None:
    """The file that PAN's evaluator reads."""
    answers = [
        {
            "unknown-text": row["story"],
            "predicted-author": row["predicted"]
            if row["predicted"] in instance.manifest.authors
            else UNKNOWN_AUTHOR,
        }
        for row in prediction_rows
    ]
    # A manifest may have been edited, and its problem's name must not lead out of the folder.
    path = folder / Path(f"answers-{instance.manifest.problem}.json").name
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(answers, indent=2) + "\n", encoding="utf-8")

"""Scores that weigh every class alike, however many chunks it has, and the answers for PAN's evaluator."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.core.records.instances import Instance
from fanstyle.core.storage.files import Row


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

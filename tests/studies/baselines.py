"""The paper's seven systems, each with four values of the setting that matters most to it."""

import numpy as np

from fanstyle.models.baselines.trigrams import TrigramCounter
from fanstyle.models.registry import make_system
from tests.studies.problems import TESTS

_WORDS = [{"k": k} for k in (300, 100, 200, 1000)]
GRIDS = {  # the default first
    "svm-sa": _WORDS,
    "svm-ma": _WORDS,
    "svm": [{"c": c} for c in (1.0, 0.1, 10.0, 100.0)],
    "svm-l2": _WORDS,
    "svm-ex": _WORDS,
    "nb": [{"alpha": alpha} for alpha in (1.0, 0.1, 3.0, 10.0)],
    "rf": [{"min_chunks": chunks} for chunks in (5, 25, 100, 200)],
}


def run_baseline(table, name, grid):
    """Rows of scores, as `benchmark` gives them. The settings in `grid` must see the same text."""
    systems = [make_system(name, settings) for settings in grid]
    counts = TrigramCounter(min(one.min_chunks for one in systems)).fit_transform(
        systems[0].prepare(table.columns["text"].tolist())
    )
    for instance, rows in table.rows.items():
        train = counts[rows["train"]]
        spread = np.bincount(train.indices, minlength=train.shape[1])
        for settings, system in zip(grid, systems, strict=True):
            kept = np.flatnonzero(spread >= min(system.min_chunks, train.shape[0] // 2))
            fitted = system.classifier().fit(train[:, kept], table.column("author", rows["train"]))
            scores = {
                test: table.accuracy(rows[split], fitted.predict(counts[rows[split]][:, kept]))
                for test, split in TESTS.items()
            }
            yield {"system": name, "settings": settings, "instance": instance, **scores}

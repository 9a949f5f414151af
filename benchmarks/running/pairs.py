"""Trains a verifier on an instance's training pairs, and scores its answers."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from fanstyle.benchmarks.running.evaluation import Evaluation, Problem, Resources
from fanstyle.benchmarks.scoring.verification import score_pairs
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row
from fanstyle.models.system import (
    VERIFIER_FIT_ARGUMENTS,
    NotApplicableError,
    Pair,
    Verifier,
    may_be_classifier,
    named_by_fit,
    verifier_of,
)
from fanstyle.models.verification.measures import Floats


def evaluate_verifier(new_system: Callable[[], Any], problem: Problem, resources: Resources) -> Evaluation:
    started = time.perf_counter()
    verifier = verifier_of(new_system())
    _fit(verifier, problem, resources)
    training_seconds = time.perf_counter() - started
    done = Evaluation(system=verifier)
    for test, rows in problem.tests.items():
        started = time.perf_counter()
        values = _values(verifier, _paired(problem.texts(rows)))
        seconds = training_seconds + time.perf_counter() - started
        # Only now is it known, since a verifier may drop a background that holds a test text.
        done.used_background |= bool(getattr(verifier, "used_background", False))
        scored: Row = {"train_chunks": len(problem.train), "target": "author", "test": test, "reading": ()}
        done.add(scored, *score_pairs(rows, values), seconds)
    return done


def _fit(verifier: Verifier, problem: Problem, resources: Resources) -> None:
    train = problem.train
    offered: dict[str, Callable[[], object]] = {
        "authors": lambda: _paired(problem.authors.of(train)),
        "domains": lambda: _paired([row["fandom"] for row in train]),
        "works": lambda: _paired([row["story"] for row in train]),
        "language": lambda: problem.instance.language,
        "device": lambda: resources.device,
        "cache": lambda: resources.cache,
    }
    same = [one == other for one, other in _paired([row["author"] for row in train])]
    extras = named_by_fit(verifier, offered, VERIFIER_FIT_ARGUMENTS)
    try:
        verifier.fit(_paired(problem.texts(train)), same, **extras)
    except (AttributeError, TypeError) as error:
        if not may_be_classifier(verifier):
            raise
        # A scikit-learn pipeline has the same methods whether it reads texts or pairs.
        raise NotApplicableError(f"Its fit takes no pairs of texts ({error}).") from error


def _paired(column: list[str]) -> list[Pair]:
    return list(zip(column[::2], column[1::2], strict=True))


def _values(verifier: Verifier, pairs: list[Pair]) -> Floats:
    values = np.asarray(verifier.predict_proba(pairs), np.float64)
    if values.ndim == 2 and values.shape[1] <= 2:  # scikit-learn's way: a column each for False and True
        values = values[:, -1]
    if values.shape != (len(pairs),):
        raise FanstyleError(f"predict_proba gave answers of the shape {values.shape} for {len(pairs)} pairs.")
    if len(strange := values[~((values >= 0) & (values <= 1))]):
        raise FanstyleError(f"predict_proba answered {strange[0]}, and an answer must lie between 0 and 1.")
    return values

"""Trains a system on an instance and scores it. It sees plain texts, and labels that give nothing away."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fanstyle.benchmarks.scoring.metrics import CandidateScores, score_texts
from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.core.records.background import background_rows
from fanstyle.core.records.instances import TEST_SPLITS, Instance
from fanstyle.core.storage.files import Row
from fanstyle.core.text.tokens import fold_quotes
from fanstyle.models.system import Reading, System, checked_answers, named_by_fit
from fanstyle.models.word_lists import WordList, Written, word_list_for

_folded = lru_cache(2**15)(fold_quotes)  # for the background, which most jobs share


class Labels:
    """Classifiers break ties by the labels' order, so they get numbers, which no pseudonym key changes."""

    def __init__(self, instance: Instance, target: str) -> None:
        self.target, self.column = target, "fandom" if target == "domain" else "author"
        classes = instance.manifest.fandoms if target == "domain" else instance.manifest.authors
        self.names = {f"{self.column} {number}": name for number, name in enumerate(classes)}
        self._labels = {name: label for label, name in self.names.items()}

    def of(self, rows: list[Row]) -> list[str]:
        """In an open set, a name that is no candidate's stays as it is."""
        names: list[str] = [row[self.column] for row in rows]
        return [self._labels.get(name, name) for name in names]


class Problem:
    """An instance as systems see it."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.authors, self.domains = Labels(instance, "author"), Labels(instance, "domain")
        self._word_lists: dict[tuple[tuple[str, int], ...], WordList] = {}

    @cached_property
    def train(self) -> list[Row]:
        return self.instance.rows("train")

    @cached_property
    def validation(self) -> list[Row]:
        return self.instance.rows("validation") if self.instance.has("validation") else []

    @cached_property
    def tests(self) -> dict[str, list[Row]]:
        return {
            test: self.instance.rows(split) for test, split in TEST_SPLITS.items() if self.instance.has(split)
        }

    @property
    def training_sets(self) -> list[list[Row]]:
        """One, or for a learning curve the first so many chunks of each cell."""
        taken: Counter[tuple[str, str]] = Counter()
        ranks = []
        for row in self.train:
            taken[row["author"], row["fandom"]] += 1
            ranks.append(taken[row["author"], row["fandom"]])
        steps = self.instance.manifest.train_steps or [len(ranks)]
        return [[row for row, rank in zip(self.train, ranks, strict=True) if rank <= step] for step in steps]

    def word_list(self, train: list[Row]) -> WordList:
        """Counted once for all the systems that learn from these rows."""
        key = tuple((row["story"], row["chunk"]) for row in train)
        if key not in self._word_lists:
            self._word_lists[key] = word_list_for(
                self.instance.language,
                self._written(train),
                lambda: self._written(background_rows(self.instance)),
            )
        return self._word_lists[key]

    def _written(self, rows: list[Row]) -> Written:
        return self.texts(rows), [row["author"] for row in rows]

    def texts(self, rows: list[Row]) -> list[str]:
        """PAN's are left as they are, so that scores compare with the published ones."""
        if not self.instance.design.is_from_corpus:
            return [row["text"] for row in rows]
        return [fold_quotes(row["text"]) for row in rows]


@dataclass(frozen=True)
class Resources:
    device: str = "cpu"
    cache: Path | None = None  # shared by the jobs of a workspace
    checkpoint: Path | None = None  # a job's own


def extras_for(
    system: System, problem: Problem, labels: Labels, train: list[Row], resources: Resources
) -> dict[str, Any]:
    manifest, held = problem.instance.manifest, problem.validation
    offered: dict[str, Callable[[], object]] = {
        "domains": lambda: _column(train, "fandom"),
        "works": lambda: _column(train, "story"),
        "validation": lambda: (problem.texts(held), labels.of(held), _column(held, "fandom")),
        "background": lambda: _background(problem),
        "unlabelled": lambda: [text for rows in problem.tests.values() for text in problem.texts(rows)],
        "test_domains": lambda: sorted({row["fandom"] for rows in problem.tests.values() for row in rows}),
        "open_set": lambda: bool(manifest.open_set),
        "language": lambda: problem.instance.language,
        "word_list": lambda: problem.word_list(train),
        "experiment": lambda: problem.instance.experiment,
        "device": lambda: resources.device,
        "cache": lambda: resources.cache,
        "checkpoint": lambda: resources.checkpoint and resources.checkpoint / f"{labels.target}-{len(train)}",
    }
    return named_by_fit(system, offered)


def _column(rows: list[Row], name: str) -> list[str]:
    return [row[name] for row in rows]


def _background(problem: Problem) -> tuple[list[str], ...] | None:
    rows = background_rows(problem.instance)
    columns = (_column(rows, name) for name in ("author", "fandom", "story"))
    return ([_folded(row["text"]) for row in rows], *columns) if rows else None


@dataclass
class Evaluation:
    """Rows have a `reading` in place of the columns that name the job."""

    results: list[Row] = field(default_factory=list)
    predictions: list[Row] = field(default_factory=list)
    transductive: set[Reading] = field(default_factory=set)  # the readings that used unlabelled test texts
    system: Any = None  # as it was last trained
    used_background: bool = False

    def add(self, scored: Row, measures: Row, predictions: list[Row], seconds: float | None) -> None:
        """`scored` names the test."""
        self.results.append(scored | measures | {"seconds": seconds})
        self.predictions += [scored | row for row in predictions]


@dataclass(frozen=True)
class Task:
    labels: Labels
    train: list[Row]
    tests: dict[str, list[Row]]


def evaluate(
    new_system: Callable[[], System],
    problem: Problem,
    resources: Resources | None = None,
    *,
    names_the_best: bool = False,
) -> Evaluation:
    """A system that `names_the_best` of its scores is spared reading each text a second time."""
    done = Evaluation()
    for task in _tasks(problem):
        started = time.perf_counter()
        done.system = system = new_system()
        extras = extras_for(system, problem, task.labels, task.train, resources or Resources())
        system.fit(problem.texts(task.train), task.labels.of(task.train), **extras)
        training_seconds = time.perf_counter() - started
        for test, rows in task.tests.items():
            started = time.perf_counter()
            texts = problem.texts(rows)
            scores = _scores(system, texts, task.labels)
            readings = _readings(system, texts, task.labels, scores if names_the_best else None)
            seconds = training_seconds + time.perf_counter() - started
            done.used_background |= bool(getattr(system, "used_background", extras.get("background")))
            done.used_background |= "word_list" in extras and extras["word_list"].is_from_background
            for reading, guesses in readings.items():
                scored: Row = {"train_chunks": len(task.train), "target": task.labels.target, "test": test}
                own = None if reading else scores
                outcome = score_texts(problem.instance, rows, task.labels.column, guesses, own)
                done.add(scored | {"reading": reading}, *outcome, seconds)
                used = getattr(system, "used_unlabelled", "unlabelled" in extras)
                if ("normalise", "U") in reading if "normalise" in dict(reading) else used:
                    done.transductive.add(reading)
    return done


def _tasks(problem: Problem) -> Iterator[Task]:
    if problem.instance.manifest.target == "author":
        yield from (Task(problem.authors, train, problem.tests) for train in problem.training_sets)
        return
    yield Task(problem.domains, problem.train, problem.tests)
    # The control: an empty vector hides the domain too. Learn the authors in one fandom, test in the other.
    rows, first = problem.train + problem.tests["normal"], problem.instance.manifest.fandoms[0]
    train, test = ([row for row in rows if (row["fandom"] == first) == side] for side in (True, False))
    yield Task(problem.authors, train, {"normal": test})


def _scores(system: Any, texts: list[str], labels: Labels) -> CandidateScores | None:
    """As scikit-learn gives them. None if the system has none, or does not say whose they are."""
    score = getattr(system, "decision_function", None) or getattr(system, "predict_proba", None)
    classes = list(map(str, getattr(system, "classes_", ())))
    if score is None or not classes or not set(classes) <= labels.names.keys():
        return None
    matrix = np.asarray(score(texts), np.float64)
    if matrix.ndim == 1:  # of the second of two classes
        matrix = np.column_stack([-matrix, matrix])
    if matrix.shape != (len(texts), len(classes)) or np.isnan(matrix).any():
        return None
    return CandidateScores([labels.names[label] for label in classes], matrix)


def _readings(
    system: System, texts: list[str], labels: Labels, deciding: CandidateScores | None
) -> dict[Reading, list[str]]:
    """One training may be read in several ways, each named by the settings that it changes."""
    if deciding and not hasattr(system, "readings"):
        return {(): [deciding.candidates[best] for best in deciding.matrix.argmax(axis=1)]}
    readings = system.readings(texts) if hasattr(system, "readings") else {(): system.predict(texts)}
    names = labels.names | {UNKNOWN_AUTHOR: UNKNOWN_AUTHOR}
    return {
        reading: [names[guess] for guess in checked_answers(guesses, len(texts), names)]
        for reading, guesses in readings.items()
    }

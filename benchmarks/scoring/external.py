"""Matches predictions that were made elsewhere with the rows of the splits, or with a file of PAN's truth."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fanstyle.benchmarks.scoring.answer_files import Answer, is_empty, read_answers
from fanstyle.benchmarks.scoring.metrics import CandidateScores, score_texts
from fanstyle.benchmarks.scoring.verification import score_pairs, verification_scores
from fanstyle.core.delimited import plain_name
from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.core.records.instances import TEST_SPLITS, Instance
from fanstyle.core.storage.files import Row
from fanstyle.models.verification.measures import NO_ANSWER

_TESTS = {name: test for test, split in TEST_SPLITS.items() for name in (test, split)}
_FLAGS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_SCORE_PREFIXES = ("score:", "score_")
_NAMED = 3

log = logging.getLogger(__name__)


def score_against_truth(answers: Path, truth: Path) -> dict[str, float]:
    """As at PAN, a pair that the answers leave out counts as unanswered."""
    same = {}
    for name, row in _by_id(truth).items():
        if (flag := row.text("same").lower()) not in _FLAGS:
            raise row.refusal(f"its same is {flag[:40]!r}, and must be true or false.")
        same[name] = _FLAGS[flag]
    if len(set(same.values())) < 2:
        raise FanstyleError(f"All pairs of {truth} are of one kind, so they have no ROC area.")
    given = _by_id(answers)
    if extra := [name for name in given if name not in same]:
        raise given[extra[0]].refusal(f"{truth} has no pair {some(extra, quoted=True)}.")
    if missing := [name for name in same if name not in given]:
        log.warning("As at PAN, a pair that %s lacks is unanswered: %s.", answers, some(missing, quoted=True))
    values = [given[name].value if name in given else NO_ANSWER for name in same]
    return verification_scores(list(same.values()), values)


def _by_id(path: Path) -> dict[str, Answer]:
    rows: dict[str, Answer] = {}
    for row in read_answers(path):
        if (first := rows.setdefault(row.text("id"), row)) is not row:
            raise row.refusal(f"the pair {row.text('id')!r} is repeated from {first.place}.")
    return rows


def some(names: Sequence[str], *, quoted: bool = False) -> str:
    more = f"; and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return "; ".join(map(repr if quoted else str, names[:_NAMED])) + more


@dataclass(frozen=True)
class ScoredTest:
    test: str
    train_chunks: int
    measures: Row
    predictions: list[Row]


class AnsweredInstance:
    """Gathers an instance's answers, and refuses any that is extra, repeated or missing."""

    def __init__(self, instance: Instance) -> None:
        self.instance, manifest = instance, instance.manifest
        self._column = "fandom" if manifest.target == "domain" else "author"
        self._candidates = manifest.fandoms if manifest.target == "domain" else manifest.authors
        self._places = {plain_name(name): place for place, name in enumerate(self._candidates)}
        self._rows = {
            test: [row | {"text": None} for row in instance.rows(split)]
            for test, split in TEST_SPLITS.items()
            if instance.has(split)
        }
        self._keys = {test: self._keys_of(rows) for test, rows in self._rows.items()}
        train = manifest.splits["train"]
        steps = manifest.train_steps or [train.chunks]
        self._sizes = [sum(min(step, cell["chunks"]) for cell in train.cells) for step in steps]
        self._given: dict[int, dict[tuple[str, str], Answer]] = defaultdict(dict)  # by size; test and key

    def _keys_of(self, rows: list[Row]) -> dict[str, None]:
        if self.instance.design.is_verification:
            return dict.fromkeys(f"pair {number}" for number in range(len(rows) // 2))
        return dict.fromkeys(f"story {plain_name(row['story'])}, chunk {row['chunk']}" for row in rows)

    def add(self, answer: Answer) -> None:
        place = self.instance.place
        if self.instance.design.is_verification:
            key = f"pair {answer.whole('pair')}"
        else:
            key = f"story {answer.text('story')}, chunk {answer.whole('chunk')}"
        named = answer.text("test") if "test" in answer.cells else None
        tests = [
            test
            for test, keys in self._keys.items()
            if key in keys and (not named or _TESTS.get(named) == test)
        ]
        if not tests:
            where = f"the test {named!r}" if named else "the tests"
            raise answer.refusal(f"{key} is extra: it is not in {where} of {place}.")
        if len(tests) > 1:
            raise answer.refusal(f"both tests of {place} have {key}. Add a column test: normal or swapped.")
        size = answer.whole("train_chunks") if "train_chunks" in answer.cells else self._sizes[-1]
        if size not in self._sizes:
            raise answer.refusal(f"its train_chunks is {size}, and {place} trains on {self._sizes}.")
        if (first := self._given[size].setdefault((tests[0], key), answer)) is not answer:
            raise answer.refusal(f"{key} of {place} is repeated from {first.place}.")

    def scored(self, path: Path) -> Iterator[ScoredTest]:
        for size, given in sorted(self._given.items()):
            for test, keys in self._keys.items():
                if missing := [key for key in keys if (test, key) not in given]:
                    where = f"the {test} test of {self.instance.place}"
                    raise FanstyleError(f"{path} is missing rows of {where}: {some(missing)}.")
                yield ScoredTest(
                    test, size, *self._score(self._rows[test], [given[test, key] for key in keys])
                )

    def _score(self, rows: list[Row], answers: list[Answer]) -> tuple[Row, list[Row]]:
        if self.instance.design.is_verification:
            return score_pairs(rows, np.array([answer.value for answer in answers]))
        matrix = np.full((len(rows), len(self._candidates)), -np.inf)
        has_scores = [self._fill(own, answer) for own, answer in zip(matrix, answers, strict=True)]
        if any(has_scores) and not all(has_scores):
            raise answers[has_scores.index(False)].refusal("it has no scores, and other rows of its test do.")
        guesses = [
            self._candidates[own.argmax()]
            if has_scores[0] and "predicted" not in one.cells
            else self._guess(one)
            for own, one in zip(matrix, answers, strict=True)
        ]
        scores = CandidateScores(self._candidates, matrix) if has_scores[0] else None
        return score_texts(self.instance, rows, self._column, guesses, scores)

    def _guess(self, answer: Answer) -> str:
        name = answer.text("predicted")
        return name if name == UNKNOWN_AUTHOR else self._candidates[self._place(answer, name)]

    def _place(self, answer: Answer, name: str) -> int:
        if name not in self._places:
            known = some(self._candidates)
            raise answer.refusal(
                f"{name[:80]!r} is no candidate of {self.instance.place}, which has {known}."
            )
        return self._places[name]

    def _fill(self, scores: np.ndarray, answer: Answer) -> bool:
        """From an object `scores`, or from a column for each candidate. Says whether there were any."""
        try:
            cell = answer.cells.get("scores", {})
            named = dict(json.loads(cell) if isinstance(cell, str) else cell)
        except (TypeError, ValueError, RecursionError):
            raise answer.refusal('its scores must be a JSON object, such as {"CANDIDATE": 0.7}.') from None
        for column, cell in answer.cells.items():
            if column in self._places or column.startswith(_SCORE_PREFIXES):
                named[column if column in self._places else column[len("score:") :]] = cell
        named = {name: cell for name, cell in named.items() if not is_empty(cell)}
        for name, cell in named.items():
            scores[self._place(answer, plain_name(str(name)))] = answer.number(f"score of {name}", cell)
        return bool(named)


def answered_instances(path: Path, instances: Sequence[Instance]) -> list[AnsweredInstance]:
    """Those that the file names. Only the columns that tell them apart are needed."""
    found: dict[tuple[str, ...], AnsweredInstance] = {}
    answered: dict[str, AnsweredInstance] = {}
    for answer in map(_with_id_read, read_answers(path)):
        names = tuple(answer.text(one) if one in answer.cells else "" for one in ("experiment", "instance"))
        if names not in found:
            instance = _named_instance(answer, instances, *names)
            found[names] = answered.get(instance.place) or AnsweredInstance(instance)
            answered[instance.place] = found[names]
        found[names].add(answer)
    return list(answered.values())


def _with_id_read(answer: Answer) -> Answer:
    """An export in PAN's format names a pair EXPERIMENT/INSTANCE/TEST/NUMBER."""
    if "id" not in answer.cells or answer.cells.keys() & {"pair", "story"}:
        return answer
    if len(parts := answer.text("id").split("/")) != 4:
        raise answer.refusal(
            f"{answer.text('id')[:80]!r} is not the id of an exported pair. For PAN's own files, add --truth."
        )
    columns = dict(zip(("experiment", "instance", "test", "pair"), parts, strict=True))
    return replace(answer, cells=answer.cells | columns)


def _named_instance(answer: Answer, instances: Sequence[Instance], experiment: str, name: str) -> Instance:
    fitting = [
        one for one in instances if experiment in ("", one.experiment) and name in ("", one.name, one.place)
    ]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        places = some([one.place for one in fitting])
        raise answer.refusal(f"it may belong to {places}. Name one in the columns experiment and instance.")
    asked, places = "/".join(filter(None, (experiment, name))), some([one.place for one in instances])
    raise answer.refusal(f"there are no splits of {asked!r} here, but of {places}.")

"""The scores of the systems on one experiment and sampling, and what they were scored on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from fanstyle.benchmarks.scoring.intervals import Estimate, Measured
from fanstyle.core.experiments import Experiment, experiment_named
from fanstyle.core.storage.files import Row

# By column of `results`. All are shown in percent, except Cllr.
METRICS = {
    "macro_accuracy": "macro accuracy",
    "macro_f1": "macro-F1",
    "top5": "top-5 accuracy",
    "mrr": "mean reciprocal rank",
    "auc": "AUC",
    "c_at_1": "c@1",
    "f05u": "F0.5u",
    "f1": "F1",
    "brier": "Brier",
    "cllr": "Cllr",
}
TRANSDUCTIVE_MARK, BACKGROUND_MARK, ELSEWHERE_MARK = "†", "‡", "§"


@dataclass(frozen=True)
class ScoredInstance:
    candidates: tuple[str, ...]
    authors: tuple[str, ...]  # the candidates, or of pairs the test authors as they appear
    training: int  # chunks, or pairs
    tests: dict[tuple[str, str], int]  # the same, by target and test


@dataclass(frozen=True)
class Extent:
    """How much lies behind a score."""

    instances: int
    authors: int
    chunks: int  # or pairs, over all tests

    @classmethod
    def of(cls, instances: Iterable[ScoredInstance], target: str) -> "Extent":
        listed = list(instances)
        chunks = sum(n for one in listed for (scored, _), n in one.tests.items() if scored == target)
        return cls(len(listed), len({author for one in listed for author in one.authors}), chunks)


@dataclass(frozen=True)
class SystemScores:
    """In percent: macro accuracy, or macro-F1 on PAN's problems, or AUC on pairs."""

    system: str
    variant: str
    train_chunks: int | None  # in a learning curve
    target: str
    preset: str | None
    changed: dict[str, str] = field(hash=False)  # the settings that differ from the preset
    is_transductive: bool
    used_background: bool  # on any instance
    is_from_elsewhere: bool  # its predictions came through `score`
    extent: Extent
    # By measure: `normal`, and where they apply `swapped`, `delta`, and `own domains`, which is how well a
    # fresh head reads the training domains from an encoder's vectors.
    measured: dict[str, Measured] = field(repr=False)
    further: dict[str, dict[str, Measured]] = field(repr=False)  # the other metrics: by test, then by metric

    @property
    def name(self) -> str:
        return name_of(self.system, self.variant) + f" {TRANSDUCTIVE_MARK}" * self.is_transductive

    @property
    def label(self) -> str:
        return self.name + self._step

    @property
    def marked_name(self) -> str:
        """With a mark for each thing that it was given."""
        marks = f" {BACKGROUND_MARK}" * self.used_background + f" {ELSEWHERE_MARK}" * self.is_from_elsewhere
        return self.name + marks

    @property
    def marked_label(self) -> str:
        return self.marked_name + self._step

    @property
    def _step(self) -> str:
        return f", {self.train_chunks} chunks" if self.train_chunks else ""

    @property
    def by_instance(self) -> dict[str, dict[str, float]]:
        """By measure, then by instance."""
        return {measure: one.values for measure, one in self.measured.items()}

    @property
    def instances(self) -> int:
        return self.extent.instances

    @property
    def normal(self) -> float:
        return self.measured["normal"].mean

    @property
    def swapped(self) -> float | None:
        return self.measured["swapped"].mean if "swapped" in self.measured else None

    @property
    def delta(self) -> float | None:
        """Swapped minus normal. The more negative, the more the system leaned on the fandom."""
        return None if self.swapped is None else self.swapped - self.normal

    def interval(self, measure: str) -> Estimate:
        """The `mean` of `normal`, `swapped` or `delta`, with its 95% interval from `low` to `high`."""
        return self.measured[measure].estimate

    def is_called(self, name: str) -> bool:
        return name in (self.system, name_of(self.system, self.variant))


@dataclass(frozen=True)
class ScoreTable:
    experiment: str
    sampling: str  # in words
    sampling_key: str
    languages: tuple[str, ...]  # several if it is pooled; none for PAN's own problems
    is_synthetic: bool
    is_chunked: bool  # or whole documents are scored
    classes: int | None  # None if the instances differ
    resampled: str  # `sets of authors`, `instances` or `test authors`
    is_by_author: bool  # intervals leave out an author's texts, and not the instances that hold them
    rows: tuple[SystemScores, ...]
    not_applicable: dict[str, tuple[int, str]]  # by system: on how many instances, and why
    remarks: tuple[str, ...]
    scored: Mapping[str, ScoredInstance] = field(repr=False)
    inspections: dict[tuple[str, str], dict[str, Row]] = field(repr=False)  # by system and variant; instance

    @property
    def design(self) -> Experiment:
        return experiment_named(self.experiment)

    @property
    def is_pooled(self) -> bool:
        return len(self.languages) > 1

    @property
    def has_swap(self) -> bool:
        return any("swapped" in row.measured for row in self.rows)

    @property
    def tests(self) -> tuple[str, ...]:
        """The hardest comes last."""
        return ("normal", "swapped") if self.has_swap else ("normal",)

    @property
    def measures(self) -> tuple[str, ...]:
        return (*self.tests, "delta") if self.has_swap else self.tests

    @property
    def metric(self) -> str:
        return METRICS[self.design.metric]

    @property
    def chance(self) -> float | None:
        return 100 / self.classes if self.classes and self.design.metric != "macro_f1" else None


def name_of(system: str, variant: str) -> str:
    return system if variant == "default" else f"{system} ({variant})"

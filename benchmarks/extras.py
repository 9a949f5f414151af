"""The further arguments that a system's `fit` may name (docs/own-systems.md)."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fanstyle.benchmarks.problem import Labels, Problem, language_of
from fanstyle.core.background import background_rows
from fanstyle.core.files import Row
from fanstyle.models.system import System, named_by_fit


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
        "open_set": lambda: bool(manifest.get("open_set")),
        "language": lambda: language_of(problem.instance),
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
    return (problem.texts(rows), *columns) if rows else None

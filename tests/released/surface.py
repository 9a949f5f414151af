"""The public surface, a line for each promise. `python -m tests.released.surface` pins the new ones."""

import dataclasses
import inspect
import re
from functools import cache
from importlib import import_module
from pathlib import Path

from typer.main import get_command

import fanstyle
from fanstyle.cli import app
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.models.registry import SYSTEMS, default_settings

PINNED = Path(__file__).with_name("surface.txt")
MAKEFILE = Path(__file__).parents[2] / "Makefile"
_HOMES_OF_RESULTS = (
    *("crawler.classics.download", "crawler.importers.run", "crawler.spiders.run"),
    *("cleaning.audit", "cleaning.training.evaluation", "cleaning.run"),
    *(
        "dataset.counting.counts",
        "dataset.splits.erasing",
        "dataset.counting.planning",
        "dataset.splits.writer",
        "dataset.corpus.statistics",
    ),
    *("dataset.splits.integrity", "dataset.exports.rebuilding", "benchmarks.scoring.summary"),
    *("models.attribution.cross_validation", "models.attribution.ranking"),
    *(
        "api.attributing",
        "api.attributing",
        "api.collecting",
        "api.benchmarking",
        "api.forgetting",
        "api.sharing",
    ),
)


def surface():
    return {
        *_functions(),
        *_commands(),
        *_systems(),
        *_targets(),
        *(f"split: {name}" for name in SPLIT.names),
    }


def pinned():
    return set(PINNED.read_text("utf-8").splitlines())


def _functions():
    for name in fanstyle.__all__:
        public = getattr(fanstyle, name)
        yield f"fanstyle.{name}"
        if inspect.isfunction(public):
            signature = inspect.signature(public)
            for place, one in enumerate(signature.parameters.values()):
                where = "" if one.kind == one.KEYWORD_ONLY else f", at {place}"
                yield f"fanstyle.{name}({one.replace(annotation=one.empty)}){where}"
            yield from (f"fanstyle.{name} gives {path}" for path in _fields(signature.return_annotation))


def _fields(annotation, prefix=""):
    for kind in filter(None, map(_returned().get, re.findall(r"\w+", str(annotation)))):
        for field in dataclasses.fields(kind):
            if field.repr:
                yield prefix + field.name
                yield from _fields(field.type, f"{prefix}{field.name}.")
        for name, _ in inspect.getmembers(kind, lambda member: isinstance(member, property)):
            yield prefix + name


@cache
def _returned():
    """By name, since annotations name classes that are imported for the type checker alone."""
    homes = (import_module(f"fanstyle.{name}") for name in _HOMES_OF_RESULTS)
    return {name: one for home in homes for name, one in vars(home).items() if dataclasses.is_dataclass(one)}


def _commands():
    for name, command in get_command(app).commands.items():
        for one in command.params:
            for flag in (*one.opts, *one.secondary_opts):
                yield f"fanstyle {name} {flag}" + ("" if one.default is None else f" = {one.default}")


def _systems():
    for name in SYSTEMS:
        yield f"--system {name}"
        yield from (f"--set {name}.{setting}" for setting in default_settings(name))


def _targets():
    return (f"make {name}" for name in re.findall(r"^([a-z-]+):.*## ", MAKEFILE.read_text(), re.MULTILINE))


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())), "utf-8")

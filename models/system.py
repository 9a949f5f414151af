"""The interfaces of an attribution system and of a verifier (docs/benchmarks.md)."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Protocol

from fanstyle.core.errors import FanstyleError
from fanstyle.models.devices import resolve_device

# What `fit` may name besides the texts and their authors. Each function makes the value for a caller that
# has none to offer.
FIT_ARGUMENTS: dict[str, Callable[[], object]] = {
    **dict.fromkeys(("domains", "works", "background", "word_list"), lambda: None),
    **dict.fromkeys(("language", "experiment", "cache", "checkpoint"), lambda: None),
    "validation": lambda: ([], [], []),
    "unlabelled": list,
    "test_domains": list,
    "open_set": lambda: False,
    "device": lambda: resolve_device("auto"),
}

# The same for a verifier. Its authors, domains and works are two labels for each pair.
VERIFIER_FIT_ARGUMENTS: dict[str, Callable[[], object]] = {
    **dict.fromkeys(("authors", "domains", "works", "language", "cache"), lambda: None),
    "device": FIT_ARGUMENTS["device"],
}

Pair = tuple[str, str]
Reading = tuple[tuple[str, object], ...]  # the settings under which one training is read again


class System(Protocol):
    """Anything with these two methods; a scikit-learn pipeline over texts is one.

    `fit` gets further arguments only if it names them: see `FIT_ARGUMENTS`.
    """

    def fit(self, texts: Sequence[str], authors: Sequence[str]) -> object: ...

    def predict(self, texts: Sequence[str]) -> Sequence[str]: ...


class Verifier(Protocol):
    """Answers from 0 to 1 whether two texts have one author. Exactly 0.5 is no answer.

    A system that also attributes returns its verifier from the method `verifier()`.
    """

    def fit(self, pairs: Sequence[Pair], same: Sequence[bool]) -> object: ...

    def predict_proba(self, pairs: Sequence[Pair]) -> Any: ...


class NotApplicableError(FanstyleError):
    """The method has no meaning on such data. The report shows the message in place of a score."""


def may_be_classifier(system: Any) -> bool:
    return callable(getattr(system, "predict", None)) and _first_argument(system) != "pairs"


def may_verify(system: Any) -> bool:
    has_answers = callable(getattr(system, "predict_proba", None)) and _first_argument(system) != "texts"
    return has_answers or hasattr(system, "verifier")


def _first_argument(system: Any) -> str | None:
    """scikit-learn's classifiers have `predict_proba` too, so only this name tells texts from pairs."""
    return next(iter(inspect.signature(system.fit).parameters), None)


def verifier_of(system: Any) -> Verifier:
    verifier: Verifier = system.verifier() if hasattr(system, "verifier") else system
    return verifier


def named_by_fit(
    system: System | Verifier,
    offered: Mapping[str, Callable[[], object]],
    arguments: Mapping[str, Callable[[], object]] = FIT_ARGUMENTS,
) -> dict[str, Any]:
    """Those of the `arguments` that its `fit` names. The others are never made."""
    named = inspect.signature(system.fit).parameters
    return {name: offered.get(name, make)() for name, make in arguments.items() if name in named}


def checked_answers(answers: Sequence[object], texts: int, labels: Collection[str]) -> list[str]:
    """Anything else would score 0, which reads as a finding."""
    if len(answers) != texts:
        raise FanstyleError(f"predict gave {len(answers)} answers for {texts} texts.")
    names = list(map(str, answers))
    if strange := set(names).difference(labels):
        raise FanstyleError(f"predict answered {min(strange)!r}, which is none of the labels that fit got.")
    return names

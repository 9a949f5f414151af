"""A system with its settings, from `--system`, `--preset` and `--set`."""

import inspect
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fanstyle.core.digests import file_digest
from fanstyle.core.errors import FanstyleError
from fanstyle.models.registry import (
    PRESETS,
    SYSTEMS,
    default_settings,
    entry_of,
    make_system,
    presets_of,
    version_of,
)
from fanstyle.models.system import Reading, may_be_classifier, may_verify, verifier_of

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Variant:
    system: str
    preset: str | None  # for a system that has presets
    settings: dict[str, Any]  # all of them
    changed: dict[str, Any]  # those that differ from the preset
    version: int | str  # of its code
    files: tuple[str, ...]  # the hashes of those that it reads
    takes: frozenset[str]  # the arguments that its `fit` names
    attributes: bool
    verifier_takes: frozenset[str] | None  # the same for its verifier, if it has one

    @property
    def name(self) -> str:
        return self.name_with(())

    def name_with(self, reading: Reading) -> str:
        changed = self.changed | dict(reading)
        parts = [self.preset, *(f"{name}={value}" for name, value in sorted(changed.items()))]
        return ", ".join(filter(None, parts)) or "default"


def variants_of(
    systems: Sequence[str], changes: Mapping[str, object], preset: str = "quick"
) -> list[Variant]:
    """`changes` has keys such as `svm-ma.k`. Several values of a setting give a variant each."""
    if preset not in PRESETS:
        raise FanstyleError(f"There is no preset {preset!r}. Choose {' or '.join(PRESETS)}.")
    defaults = {system: default_settings(system, preset) for system in systems}
    swept: dict[str, dict[str, list[Any]]] = {system: {} for system in defaults}
    for key, given in changes.items():
        system, _, name = key.rpartition(".")
        if system not in defaults:
            raise FanstyleError(
                f"--set {key}={given} names no system of this run. Write it as SYSTEM.SETTING=VALUE, "
                f"with one of {', '.join(defaults)}."
            )
        if name not in defaults[system]:
            known = ", ".join(defaults[system]) or "none"
            raise FanstyleError(f"{system} has no setting {name!r}. It has {known}.")
        swept[system][name] = _values(key, given, defaults[system][name])
    return [
        _variant(system, preset, defaults[system], dict(zip(choices, values, strict=True)))
        for system, choices in swept.items()
        for values in itertools.product(*choices.values())
    ]


def _values(key: str, given: object, default: object) -> list[Any]:
    """Commas part numbers and flags, but not text, which may be a path."""
    kind: Any = type(default)
    if not isinstance(given, list | tuple | range):
        given = [given] if kind is str else str(given).split(",")
    try:
        values = [_FLAGS[str(one).strip().lower()] if kind is bool else kind(str(one)) for one in given]
    except (ValueError, KeyError):
        shown = ",".join(map(str, given))
        raise FanstyleError(f"--set {key} takes a value like {default}, not {shown!r}.") from None
    return list(dict.fromkeys(values))


def _variant(system: str, preset: str, defaults: dict[str, Any], given: dict[str, Any]) -> Variant:
    try:
        made = make_system(system, defaults | given)
    except FanstyleError:
        raise
    except Exception as error:
        flags = " ".join(f"--set {system}.{name}={value}" for name, value in given.items())
        raise FanstyleError(f"{flags or f'The system {system} cannot be made'}: {error}.") from error
    if not callable(getattr(made, "fit", None)):
        raise FanstyleError(f"{system} is no system: it has no method fit.")
    if not (may_be_classifier(made) or may_verify(made)):
        raise FanstyleError(
            f"{system} is no system: it has no method predict for texts, and no predict_proba for pairs."
        )
    if system in SYSTEMS and hasattr(made, "check"):
        made.check()
    inputs = made.inputs() if system in SYSTEMS and hasattr(made, "inputs") else ()
    return Variant(
        system=system,
        preset=preset if presets_of(system) else None,
        settings=defaults | given,
        changed={name: value for name, value in given.items() if value != defaults[name]},
        version=version_of(system),
        files=tuple(file_digest(path, length=64) for path in inputs),
        takes=_takes(made) - ({"background"} if entry_of(system).shuns_background else set()),
        attributes=may_be_classifier(made),
        verifier_takes=_takes(verifier_of(made)) if may_verify(made) else None,
    )


def _takes(system: Any) -> frozenset[str]:
    return frozenset(inspect.signature(system.fit).parameters)

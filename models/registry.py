"""The systems by name: built-in ones, and a user's own as `package.module:Class`."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from fanstyle.core.errors import FanstyleError
from fanstyle.models.system import System

# Like an entry's `version`, for a change that leaves English alone.
OTHER_LANGUAGES_VERSION = 2

PRESETS = ("quick", "paper")
_SETTING_TYPES = bool, int, float, str


@dataclass(frozen=True)
class Entry:
    """A class is imported only when it is used, since most runs need neither torch nor transformers."""

    target: str  # module:Class, below fanstyle.models
    arguments: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 1  # on one core, for a megabyte of splits; for the estimate only
    is_default: bool = False
    counts_trigrams: bool = False
    is_encoder: bool = False
    is_baseline: bool = False  # the report compares the other systems with the best of these
    ablation_of: str | None = None  # the system that this one is, but for its adversary
    version: int = 1  # raise it when a change alters the predictions, so that stored results are made again

    @property
    def has_word_list(self) -> bool:
        return self.is_encoder or "view" in self.arguments


def _trigrams(target: str, **arguments: str) -> Entry:
    return Entry(target, arguments, is_default=True, counts_trigrams=True, is_baseline=True)


def _encoder(*, is_default: bool = False, ablation_of: str | None = None, **arguments: float) -> Entry:
    return Entry(
        "encoder.system:Encoder", arguments, 10, is_default, is_encoder=True, ablation_of=ablation_of
    )


# In the order of the report, which is that of the paper's Table 1.
SYSTEMS = {
    "svm": _trigrams("baselines.trigrams:Svm"),
    "nb": _trigrams("baselines.trigrams:NaiveBayes"),
    "rf": _trigrams("baselines.trigrams:RandomForest"),
    "svm-ma": _trigrams("baselines.distortion:DistortedSvm", view="ma"),
    "svm-sa": _trigrams("baselines.distortion:DistortedSvm", view="sa"),
    "svm-ex": _trigrams("baselines.distortion:DistortedSvm", view="ex"),
    "svm-l2": _trigrams("baselines.distortion:DistortedSvm", view="l2"),
    "encoder1-plain": _encoder(ablation_of="encoder1", beta_max=0.0),
    "encoder2-plain": _encoder(ablation_of="encoder2", beta_max=0.0, prefixes=10),
    "encoder1": _encoder(is_default=True),
    "encoder2": _encoder(is_default=True, prefixes=10),
    "pan-svm": Entry("baselines.pan_svm:PanSvm", is_baseline=True),
    "ppm5": Entry("baselines.ppm:Ppm", seconds=3, is_baseline=True),
    "mhc-rnn": Entry("mhc.character_rnn:CharacterRnn", seconds=600),
    "mhc-bert": Entry("mhc.pretrained:Bert", seconds=2000),
    "mhc-gpt2": Entry("mhc.pretrained:Gpt2", seconds=2000),
    "mhc-elmo": Entry("mhc.pretrained:Elmo", seconds=3000),
    "mhc-ulmfit": Entry("mhc.pretrained:Ulmfit", seconds=700),
    "invariant": Entry("invariant.system:Invariant", seconds=3, is_default=True),
}
DEFAULT_SYSTEMS = tuple(name for name, entry in SYSTEMS.items() if entry.is_default)


def entry_of(name: str) -> Entry:
    """A user's system has the defaults."""
    return SYSTEMS.get(name) or Entry(name)


def factory_of(name: str) -> Callable[..., Any]:
    """The class, or for a user's system any function that makes one."""
    if name in SYSTEMS:
        module, _, attribute = SYSTEMS[name].target.partition(":")
        built_in: type = getattr(importlib.import_module(f"fanstyle.models.{module}"), attribute)
        return built_in
    module, colon, attribute = name.partition(":")
    if not (colon and attribute.isidentifier() and all(map(str.isidentifier, module.split(".")))):
        raise FanstyleError(
            f"There is no system {name!r}. Choose from {', '.join(SYSTEMS)}, or name your own as "
            "package.module:Class."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        factory: Callable[..., Any] = getattr(importlib.import_module(module), attribute)
    except Exception as error:
        raise FanstyleError(
            f"The system {name} cannot be loaded ({type(error).__name__}: {error}). Its module must be "
            "installed, or lie in the current folder."
        ) from error
    if not callable(factory):
        raise FanstyleError(f"{name} is an object. Name a class, or a function that makes a new system.")
    return factory


def presets_of(name: str) -> Mapping[str, Mapping[str, Any]]:
    """What each preset changes. The defaults are the quick one."""
    return getattr(factory_of(name), "PRESETS", {})


def default_settings(name: str, preset: str = "quick") -> dict[str, Any]:
    """A user's system has as settings those of its arguments whose defaults are numbers, text or flags."""
    if name in SYSTEMS:
        defaults = asdict(factory_of(name)(**SYSTEMS[name].arguments))
    else:
        try:
            arguments = list(inspect.signature(factory_of(name)).parameters.values())
        except ValueError:  # compiled code may not tell
            arguments = []
        defaults = {one.name: one.default for one in arguments if type(one.default) in _SETTING_TYPES}
    return defaults | dict(presets_of(name).get(preset, {}))


def make_system(name: str, settings: Mapping[str, Any]) -> System:
    fixed = SYSTEMS[name].arguments if name in SYSTEMS else {}
    system: System = factory_of(name)(**{**fixed, **settings})
    return system


def version_of(name: str) -> int | str:
    """A user's results are made again when the file that defines the system has changed."""
    if name in SYSTEMS:
        return SYSTEMS[name].version
    factory_of(name)
    source = getattr(sys.modules[name.partition(":")[0]], "__file__", None)
    return hashlib.sha256(Path(source).read_bytes() if source else b"").hexdigest()[:16]

"""The systems by name: built-in ones, and a user's own as `package.module:Class`."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from fanstyle.core.errors import FanstyleError
from fanstyle.models.system import System

# Like an entry's `version`, for a change that leaves English alone.
OTHER_LANGUAGES_VERSION = 2

_INVARIANT_VERSION = 4  # of both its entries

MANY_CANDIDATES = 100

PRESETS = ("quick", "paper")
_SETTING_TYPES = bool, int, float, str


@dataclass(frozen=True)
class Entry:
    """A class is imported only when it is used, since most runs need neither torch nor transformers."""

    target: str  # module:Class, below fanstyle.models
    description: str = ""  # one sentence, for the report
    arguments: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 1  # on one core, for a megabyte of splits; a guess that stands until a job is timed
    is_default: bool = False  # for attribution
    is_default_verifier: bool = False
    takes_many_candidates: bool = True  # or it is no default with more than MANY_CANDIDATES
    counts_trigrams: bool = False
    is_encoder: bool = False
    is_baseline: bool = False  # the report compares the other systems with the best of these
    ablation_of: str | None = None  # the system that this one is, but for its adversary or its background
    opt_in: tuple[str, ...] = ()  # flags that count in a key only when set, so that stored results stand
    version: int = 1  # raise it when a change alters the predictions, so that stored results are made again

    @property
    def has_word_list(self) -> bool:
        return self.is_encoder or "view" in self.arguments

    @property
    def shuns_background(self) -> bool:
        return self.arguments.get("background") == "none"


_trigrams = partial(Entry, is_default=True, counts_trigrams=True, is_baseline=True)
_encoder = partial(
    Entry,
    "encoder.system:Encoder",
    seconds=10,
    is_encoder=True,
    takes_many_candidates=False,
    opt_in=("erase", "restart"),
)


def _distorted(view: str, masking: str) -> Entry:
    description = f"The trigram SVM on text in which each word but the commonest {masking}."
    return _trigrams(
        "baselines.distortion:DistortedSvm", description, {"view": view}, takes_many_candidates=view == "ma"
    )


def _heads(target: str, model: str, seconds: float) -> Entry:
    description = f"A classifier with a head for each author on {model}; the best predictor of a text wins."
    return Entry(f"mhc.{target}", description, seconds=seconds, version=2)


# In the order of the report, which is that of the paper's Table 1.
SYSTEMS = {
    "svm": _trigrams("baselines.trigrams:Svm", "A linear support vector machine on character trigrams."),
    "nb": _trigrams("baselines.trigrams:NaiveBayes", "Multinomial naive Bayes on character trigrams."),
    "rf": _trigrams(
        "baselines.trigrams:RandomForest",
        "A random forest on character trigrams.",
        takes_many_candidates=False,
    ),
    "svm-ma": _distorted("ma", "has an asterisk for each letter"),
    "svm-sa": _distorted("sa", "is one asterisk"),
    "svm-ex": _distorted("ex", "keeps only its first and last letter"),
    "svm-l2": _distorted("l2", "keeps only its last two letters"),
    "encoder1-plain": _encoder(
        "The network of encoder1, trained without its adversary.", {"beta_max": 0.0}, ablation_of="encoder1"
    ),
    "encoder2-plain": _encoder(
        "The network of encoder2, trained without its adversary.",
        {"beta_max": 0.0, "prefixes": 10},
        ablation_of="encoder2",
    ),
    "encoder1": _encoder(
        "An LSTM over common words and punctuation, trained against an adversary that reads the fandom.",
        is_default=True,
    ),
    "encoder2": _encoder(
        "The adversarial LSTM of encoder1, which also learns the author from ten prefixes of each chunk.",
        {"prefixes": 10},
        is_default=True,
    ),
    "pan-svm": Entry(
        "baselines.pan_svm:PanSvm",
        "PAN's attribution baseline: an SVM on scaled frequencies of character trigrams.",
        is_baseline=True,
    ),
    "ppm5": Entry(
        "baselines.ppm:Ppm",
        "A compression model of characters for each author; the one that needs the fewest bits wins.",
        seconds=3,
        is_baseline=True,
    ),
    "ngram-cosine": Entry(
        "baselines.ngram_cosine:NgramCosine",
        "PAN's verification baseline: the cosine of character 4-grams, with no answer where it is unsure.",
        is_default_verifier=True,
        is_baseline=True,
    ),
    "delta": Entry(
        "baselines.delta:Delta",
        "Cosine Delta, or Burrows's where set: a distance between z-scores of the commonest words.",
        is_default_verifier=True,
        is_baseline=True,
    ),
    "mhc-rnn": _heads("character_rnn:CharacterRnn", "a recurrent network over characters", 600),
    "mhc-bert": _heads("pretrained:Bert", "a frozen BERT", 2000),
    "mhc-gpt2": _heads("pretrained:Gpt2", "a frozen GPT-2", 2000),
    "mhc-elmo": _heads("pretrained:Elmo", "a frozen ELMo", 3000),
    "mhc-ulmfit": _heads("pretrained:Ulmfit", "a frozen ULMFiT", 700),
    "embedding": Entry(
        "language_models.embedding:Embedding",
        "A pretrained sentence or style model, whose vectors of the texts are compared.",
        seconds=100,
    ),
    "invariant-plain": Entry(
        "invariant.system:Invariant",
        "The system invariant with no background: it learns from the training texts alone.",
        {"background": "none"},
        seconds=3,
        ablation_of="invariant",
        version=_INVARIANT_VERSION,
    ),
    "invariant": Entry(
        "invariant.system:Invariant",
        "A linear model of style markers that discounts what changes between one author's works.",
        seconds=3,
        is_default=True,
        is_default_verifier=True,
        version=_INVARIANT_VERSION,
    ),
}
DEFAULT_SYSTEMS = tuple(name for name, entry in SYSTEMS.items() if entry.is_default)
DEFAULT_VERIFIERS = tuple(name for name, entry in SYSTEMS.items() if entry.is_default_verifier)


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
        if SYSTEMS[name].shuns_background:
            del defaults["background"]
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

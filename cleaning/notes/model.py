"""The note model as plain data: numbers only, so that it is safe to load and holds no text."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from fanstyle.cleaning.notes.features import BUCKET_BITS, NgramWeights, Wording
from fanstyle.cleaning.notes.prose_filter import ProseFilter
from fanstyle.cleaning.word_hashes import Floats
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import replacing

SHIPPED_MODEL = Path(__file__).with_name("model.json")
FEATURES_VERSION = 1  # raise it when a feature changes its meaning, and train the shipped model again
WORDING_UNIT = 0.01  # n-gram weights are stored as whole multiples of this
_OPENING = b'{"features_version":'


@dataclass(frozen=True, eq=False)
class NoteModel:
    wording: NgramWeights  # that a paragraph of fan fiction is a note
    weights: dict[str, float]  # of the features in crf.py
    threshold: float
    prose_filter: ProseFilter

    def odds(self, wording: Wording) -> Floats:
        """For each paragraph, the log-odds that it is a note, from its words alone."""
        return wording.odds(self.wording)

    def save(self, path: Path) -> None:
        content = {
            "features_version": FEATURES_VERSION,
            "threshold": self.threshold,
            "weights": self.weights,
            **_stored("wording", self.wording),
            "screen": {
                "weights": self.prose_filter.weights,
                **_stored("address", self.prose_filter.address),
                **_stored("genre", self.prose_filter.genre),
            },
        }
        with replacing(path) as draft:
            draft.write_text(json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8")


def load_model(path: Path | None = None) -> NoteModel:
    path = path or SHIPPED_MODEL
    try:
        return _parse(path.read_bytes())
    except (OSError, msgspec.DecodeError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise FanstyleError(
            f"{path} is no note model that this fanstyle can read ({cause}). "
            "Make one with `fanstyle clean --train FILE --model OUT`."
        ) from error


def is_model_file(path: Path) -> bool:
    """Whether `save` wrote it, in this release or another."""
    try:
        with path.open("rb") as file:
            return file.read(len(_OPENING)) == _OPENING
    except OSError:
        return False


@lru_cache(maxsize=2)
def _parse(data: bytes) -> NoteModel:
    content = msgspec.json.decode(data)  # several times as fast as `json`
    if content["features_version"] != FEATURES_VERSION:
        raise ValueError(f"its features have version {content['features_version']}, not {FEATURES_VERSION}")
    # A file without a prose filter takes the shipped one, which fits any boundaries.
    stored = content.get("screen") or msgspec.json.decode(SHIPPED_MODEL.read_bytes())["screen"]
    model = NoteModel(
        _ngram_weights("wording", content),
        _weights(content),
        float(content["threshold"]),
        ProseFilter(_ngram_weights("address", stored), _ngram_weights("genre", stored), _weights(stored)),
    )
    if not 0 < model.threshold < 1:
        raise ValueError("its threshold does not lie between 0 and 1")
    return model


def _stored(name: str, weights: NgramWeights) -> dict[str, Any]:
    return {f"{name}_bias": weights.bias, name: np.rint(weights.buckets / WORDING_UNIT).astype(int).tolist()}


def _ngram_weights(name: str, content: dict[str, Any]) -> NgramWeights:
    weights = NgramWeights(np.array(content[name], float) * WORDING_UNIT, float(content[f"{name}_bias"]))
    if weights.buckets.shape != (1 << BUCKET_BITS,) or not np.isfinite(weights.buckets.sum() + weights.bias):
        raise ValueError("its weights are damaged")
    return weights


def _weights(content: dict[str, Any]) -> dict[str, float]:
    weights = {name: float(weight) for name, weight in content["weights"].items()}
    if not np.isfinite(sum(weights.values())):
        raise ValueError("its weights are damaged")
    return weights

"""What is learnt from other authors, and the file that holds it: numbers and runs of up to three symbols."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import replacing
from fanstyle.models.invariant.features import Matrix, Reader, Views, Vocabulary
from fanstyle.models.invariant.fingerprints import Fingerprints
from fanstyle.models.invariant.function_words import function_words
from fanstyle.models.invariant.passages import Numbers, Passages, numbered
from fanstyle.models.invariant.scatter import Population, Scatter

# Raise this when the views or the file change, and fit the shipped background again.
BACKGROUND_FORMAT = 2
SHIPPED = Path(__file__).with_name("pool.npz")

_SCATTER = ("variance", "drift", "distinction")
_POPULATION = ("centre", "spread", "reliability")
_ARRAYS = {1: _SCATTER, 2: _SCATTER + _POPULATION}  # by format
_PASSAGES_FOR_FEATURES = 10_000
_FIT_AGAIN = "`fanstyle fit-background` makes one."


class SeenByBackgroundError(FanstyleError):
    """A score would be too good: the background was fitted on the same works. It takes the setting."""

    def __str__(self) -> str:
        return (
            f"The background ({self.args[0]}) was fitted on some of these texts, so it may not score them. "
            "Use another, or --set invariant.background=none."
        )


@dataclass(frozen=True)
class StyleBackground:
    language: str | None
    reader: Reader
    scatter: Scatter
    fingerprints: Fingerprints = field(default_factory=lambda: np.zeros(0, np.uint32))

    @classmethod
    def fit(
        cls, texts: Sequence[str], authors: Sequence[str], works: Sequence[str], language: str | None
    ) -> "StyleBackground":
        passages = Passages.of(texts)
        writers = numbered(authors)[passages.texts]
        stories = numbered(list(zip(authors, works, strict=True)))[passages.texts]
        reader = chosen_reader(passages, writers, language)
        scatter = Scatter.of(reader.vectors(passages), writers, stories, cells=stories)
        return cls(language, reader, scatter).rounded()

    @property
    def features(self) -> list[str]:
        return self.reader.vocabulary.features

    def rounded(self) -> "StyleBackground":
        """As in the file, so that a stored background gives the same answers as a new one."""
        arrays = {name: array.astype(np.float32) for name, array in self._arrays().items()}
        return replace(self, scatter=_scatter(arrays, self.scatter.degrees, self._authors()))

    def _authors(self) -> int:
        return self.scatter.population.authors if self.scatter.population else 0

    def _arrays(self) -> dict[str, Any]:
        arrays = {name: getattr(self.scatter, name) for name in _SCATTER}
        arrays |= {name: getattr(self.scatter.population, name) for name in _POPULATION}
        return {name: array.astype(np.float16) for name, array in arrays.items()}

    def save(self, path: Path) -> None:
        header = {
            "format_version": BACKGROUND_FORMAT,
            "language": self.language,
            "function_words": self.reader.function_words,
            "features": self.features,
            "degrees": self.scatter.degrees,
            "authors": self._authors(),
        }
        encoded = np.frombuffer(json.dumps(header).encode(), np.uint8)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, header=encoded, fingerprints=self.fingerprints, **self._arrays())

    @classmethod
    def load(cls, path: Path) -> "StyleBackground":
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                header = json.loads(stored["header"].tobytes())
                if header["format_version"] not in _ARRAYS:
                    raise FanstyleError(f"{path} was fitted by another version of fanstyle. {_FIT_AGAIN}")
                arrays = {name: stored[name].astype(np.float32) for name in _ARRAYS[header["format_version"]]}
                for name, array in arrays.items():
                    if array.shape[-1:] != (len(header["features"]),) or not np.isfinite(array).all():
                        raise ValueError(f"its {name} is damaged")
                scatter = _scatter(arrays, header["degrees"], header.get("authors", 0))
                reader = Reader(header["function_words"], Vocabulary(header["features"]))
                return cls(header["language"], reader, scatter, stored["fingerprints"])
        except OSError as error:
            raise FanstyleError(f"The background {path} cannot be read: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise FanstyleError(f"{path} is not a background ({error}). {_FIT_AGAIN}") from error


def chosen_reader(passages: Passages, authors: Numbers, language: str | None) -> Reader:
    """With the features that are common in the passages. `authors` is that of each."""
    some = np.arange(len(passages)) % -(-len(passages) // _PASSAGES_FOR_FEATURES) == 0
    passages, authors = passages.taken(some), authors[some]
    words = function_words(language, passages, authors)
    # A word that few authors use is a name, or the subject of a book.
    least_authors = min(max(2, len(np.unique(authors)) // 2), 10)
    features = Views(passages, words).common_features(authors, least_authors, least_count=3)
    return Reader(words, Vocabulary(features))


def _scatter(arrays: dict[str, Matrix], degrees: int, authors: int) -> Scatter:
    population = Population(authors, *map(arrays.__getitem__, _POPULATION)) if "centre" in arrays else None
    return Scatter(arrays["variance"], arrays["drift"], arrays["distinction"], degrees, population)


def stored_background(path: Path) -> StyleBackground:
    """A file is read once for all the trainings that use it, and again if it has changed."""
    with suppress(OSError):  # `load` words the message
        status = path.stat()
        return _loaded(path, status.st_ino, status.st_size, status.st_mtime_ns)
    return StyleBackground.load(path)


@lru_cache(2)
def _loaded(path: Path, *stamp: int) -> StyleBackground:
    return StyleBackground.load(path)


def is_background_file(path: Path) -> bool:
    """Of any version."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {"header.npy", "fingerprints.npy"} <= set(archive.namelist())
    return False

"""What is learnt from other authors, and the file that holds it: numbers and runs of up to three symbols."""

import json
import os
import zipfile
import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import replacing
from fanstyle.core.text.tokens import TOKENS_VERSION
from fanstyle.models.invariant.discriminant import Scatter
from fanstyle.models.invariant.features import Views, Vocabulary
from fanstyle.models.invariant.fingerprints import Fingerprints
from fanstyle.models.invariant.function_words import FunctionWords, function_words
from fanstyle.models.invariant.passages import Passages, numbered

# Raise this when the views or the file change, and fit the shipped background again.
BACKGROUND_FORMAT = 1
SHIPPED = Path(__file__).with_name("classics.npz")

_ARRAYS = ("variance", "drift", "distinction")
_FIT_AGAIN = "`fanstyle fit-background` makes one."

Labelled = tuple[Sequence[str], Sequence[str], Sequence[str], Sequence[str]]  # texts, authors, domains, works


class SeenByBackgroundError(FanstyleError):
    """A score would be too good: the background was fitted on the same works."""


@dataclass(frozen=True)
class StyleBackground:
    language: str | None
    function_words: FunctionWords
    features: list[str]
    scatter: Scatter
    fingerprints: Fingerprints = field(default_factory=lambda: np.zeros(0, np.uint32))

    @classmethod
    def fit(
        cls, texts: Sequence[str], authors: Sequence[str], works: Sequence[str], language: str | None
    ) -> "StyleBackground":
        passages = Passages.of(texts)
        writers = numbered(authors)[passages.texts]
        words = function_words(language, passages, writers)
        views = Views(passages, words)
        # A word that few authors use is a name, or the subject of a book.
        features = views.common_features(writers, min(max(2, len(set(authors)) // 2), 10), least_count=3)
        stories = numbered(list(zip(authors, works, strict=True)))[passages.texts]
        scatter = Scatter.of(views.vectors(Vocabulary(features)), writers, stories)
        # As in the file, so that a stored background gives the same answers as a new one.
        rounded = {name: getattr(scatter, name).astype(np.float16).astype(np.float32) for name in _ARRAYS}
        return cls(language, words, features, Scatter(**rounded, degrees=scatter.degrees))

    def save(self, path: Path) -> None:
        header = {
            "format_version": BACKGROUND_FORMAT,
            "language": self.language,
            "function_words": self.function_words,
            "features": self.features,
            "degrees": self.scatter.degrees,
        }
        arrays = {name: getattr(self.scatter, name).astype(np.float16) for name in _ARRAYS}
        encoded = np.frombuffer(json.dumps(header).encode(), np.uint8)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, header=encoded, fingerprints=self.fingerprints, **arrays)

    @classmethod
    def load(cls, path: Path) -> "StyleBackground":
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                header = json.loads(stored["header"].tobytes())
                if header["format_version"] != BACKGROUND_FORMAT:
                    raise FanstyleError(f"{path} was fitted by another version of fanstyle. {_FIT_AGAIN}")
                arrays = {name: stored[name].astype(np.float32) for name in _ARRAYS}
                for name, array in arrays.items():
                    if array.shape[-1:] != (len(header["features"]),) or not np.isfinite(array).all():
                        raise ValueError(f"its {name} is damaged")
                scatter = Scatter(**arrays, degrees=header["degrees"])
                words, features = header["function_words"], header["features"]
                return cls(header["language"], words, features, scatter, stored["fingerprints"])
        except OSError as error:
            raise FanstyleError(f"The background {path} cannot be read: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise FanstyleError(f"{path} is not a background ({error}). {_FIT_AGAIN}") from error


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


def fit_given(
    given: Labelled, barred_domains: Collection[str], language: str | None, cache: Path | None
) -> StyleBackground | None:
    """None if no author is left with two works, since only those show what moves with the subject."""
    rows = [
        (text, author, work)
        for text, author, domain, work in zip(*given, strict=True)
        if domain not in barred_domains
    ]
    if len({(author, work) for _, author, work in rows}) == len({author for _, author, _ in rows}):
        return None
    texts, authors, works = zip(*rows, strict=True)
    if cache is None:
        return StyleBackground.fit(texts, authors, works, language)
    path = cache / "invariant" / f"{digest(rows, language, BACKGROUND_FORMAT, TOKENS_VERSION)}.npz"
    with suppress(FanstyleError):
        return StyleBackground.load(path)
    fitted = StyleBackground.fit(texts, authors, works, language)
    own = path.with_suffix(f".{os.getpid()}.npz")  # another job may be writing the same background
    fitted.save(own)
    own.replace(path)
    return fitted

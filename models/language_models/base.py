"""What systems need from a frozen language model."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from fanstyle.core.digests import file_digest
from fanstyle.core.errors import FanstyleError


@dataclass(frozen=True)
class Encoded:
    """One text as a language model has read it."""

    tokens: Tensor  # (T,) int64; equal numbers are equal tokens
    vectors: Tensor  # (T, N) float16; a sentence model gives one row, and no tokens

    @classmethod
    def of(cls, tokens: Iterable[int], vectors: Tensor) -> "Encoded":
        return cls(torch.tensor(list(tokens), dtype=torch.int64), rounded(vectors))


def rounded(vectors: Tensor) -> Tensor:
    """As a cache keeps them. They are rounded without one too, so that a cache never changes an answer."""
    largest = torch.finfo(torch.float16).max
    return vectors.clamp(-largest, largest).to("cpu", torch.float16).contiguous()


class LanguageModel(Protocol):
    def files(self) -> list[Path]:
        """Those whose content tells one version of the model from another."""

    @property
    def identity(self) -> object:
        """JSON-like; it changes whenever the vectors would. It loads no weights."""

    def encode(self, texts: Sequence[str]) -> list[Encoded]: ...


def contents(files: Iterable[Path]) -> list[str]:
    """Their hashes. A process reads a file again only when it has been written to."""
    stamped = ((file.resolve(), file.stat()) for file in files)
    return [_content(file, now.st_size, now.st_mtime_ns, now.st_ctime_ns) for file, now in stamped]


@cache
def _content(file: Path, *_stamp: int) -> str:
    return file_digest(file, length=32)


def require(package: str) -> None:
    if find_spec(package) is None:
        raise FanstyleError(
            f"This language model needs {package}, which comes with the lm extra: "
            "pip install 'fanstyle[lm]' (in a checkout, make setup)."
        )


def first_line(error: Exception) -> str:
    """Libraries answer a bad weight file with a page of advice that does not apply here."""
    return str(error).strip().partition("\n")[0].rstrip(". ") or type(error).__name__


def find_file(folder: str, pattern: str, advice: str) -> Path:
    """The one file that matches. `advice` says where to get it."""
    if not folder:
        raise FanstyleError(f"The setting `model` names no folder of weights. {advice}")
    place = Path(folder).expanduser()
    if not place.is_dir():
        raise FanstyleError(f"{folder} is not a folder. {advice}")
    files = sorted(file for file in place.glob(pattern) if not file.name.startswith("."))
    if not files:
        raise FanstyleError(f"{folder} has no file {pattern}. {advice}")
    if len(files) > 1:
        raise FanstyleError(
            f"{folder} has both {files[0].name} and {files[1].name}. Keep one model to a folder."
        )
    return files[0]


@contextmanager
def reading(file: Path, advice: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged pickle alone can raise anything
        cause = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise FanstyleError(f"{file} cannot be read ({cause}). {advice}") from error

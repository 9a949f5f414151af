"""What the heads need from a frozen language model."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from fanstyle.core.errors import FanstyleError


@dataclass(frozen=True)
class Encoded:
    """One text as a language model has read it."""

    tokens: Tensor  # (T,) int64; equal numbers are equal tokens
    vectors: Tensor  # (T, N) float16

    @classmethod
    def of(cls, tokens: Iterable[int], vectors: Tensor) -> "Encoded":
        # Rounded with or without a cache, so that a cache never changes an answer.
        largest = torch.finfo(torch.float16).max
        rounded = vectors.clamp(-largest, largest).to("cpu", torch.float16).contiguous()
        return cls(torch.tensor(list(tokens), dtype=torch.int64), rounded)


class LanguageModel(Protocol):
    def identity(self) -> object:
        """JSON-like; it changes whenever the vectors would. Cheap: it loads no weights."""

    def encode(self, text: str) -> Encoded: ...


def stamps(files: Iterable[Path]) -> list[tuple[str, int, int]]:
    """Tells one version of some weight files from another without reading them."""
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files)]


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

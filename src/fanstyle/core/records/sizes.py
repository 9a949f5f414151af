"""How much text an author must have in a fandom."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from fractions import Fraction

from fanstyle.core.errors import FanstyleError

Needs = tuple[int, int, int]


@dataclass(frozen=True)
class Sizes:
    """Tokens per cell and per chunk. The defaults are the paper's."""

    train_words: int = 100_000
    val_words: int = 50_000
    test_words: int = 50_000
    chunk_words: int = 500

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            least = 0 if name == "val_words" else 1
            if not (least <= value <= 10**12 and value == int(value)):
                raise FanstyleError(
                    f"{_flag(name)} must be a whole number from {least} to 10^12, not {value}."
                )
            object.__setattr__(self, name, int(value))  # 1e5 and 100000 are one sampling

    @property
    def needs(self) -> Needs:
        """Chunks for training, validation and test, rounded up."""
        train, val, test = (
            -(-words // self.chunk_words) for words in (self.train_words, self.val_words, self.test_words)
        )
        return train, val, test

    def scaled(self, factor: Fraction) -> Sizes:
        """The same proportions, rounded up to whole chunks."""
        train, val, test = (math.ceil(need * factor) * self.chunk_words for need in self.needs)
        return Sizes(train, val, test, self.chunk_words)

    def as_flags(self) -> str:
        return " ".join(f"{_flag(name)} {value}" for name, value in asdict(self).items())

    def __str__(self) -> str:
        return (
            f"{self.train_words:,} training, {self.val_words:,} validation and {self.test_words:,} test "
            f"words per cell, in chunks of {self.chunk_words:,}"
        )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")

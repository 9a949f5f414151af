"""The encoder's input: windows of tokens, each token as the place of the 1 in a vector of 2013."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from fanstyle.models.word_lists import WordList, plain_tokens

_WORDS = 2001
_MARKS = ".,;:!?'\"-()"
_MOST_OWN_MARKS = 20
OTHER = 0
SIZE = 1 + _WORDS + len(_MARKS)
BLANK = SIZE  # the vector of zeros: padding, and a token that dropout took


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        if len(words) > _WORDS:
            raise ValueError(f"there are places for {_WORDS} words, not {len(words)}")
        self.words = list(words)
        self._places = {word: place for place, word in enumerate(words, start=1)}
        self._places |= {mark: place for place, mark in enumerate(_MARKS, start=1 + _WORDS)}

    @classmethod
    def of(cls, word_list: WordList) -> "Vocabulary":
        """A language's own punctuation, such as ¿ or 。, takes the places of its rarest words."""
        own_marks = [mark for mark in word_list.punctuation if mark not in _MARKS][:_MOST_OWN_MARKS]
        return cls([*own_marks, *word_list.words][:_WORDS])

    def ids(self, text: str) -> list[int]:
        return [self._places.get(token.lower(), OTHER) for token in plain_tokens(text)]


def windows(texts: Sequence[list[int]], length: int) -> tuple[Tensor, Tensor]:
    """Rows of `length` ids, and the number of the text that each is from. A chunk is one row.

    The last row of a longer text overlaps the one before. A shorter text is padded in front, since the
    encoder reads its last state.
    """
    rows, owners = [], []
    for number, ids in enumerate(texts):
        padded = [BLANK] * (length - len(ids)) + ids
        for start in (*range(0, len(padded) - length, length), len(padded) - length):
            rows.append(padded[start : start + length])
            owners.append(number)
    return torch.tensor(rows, dtype=torch.long).view(-1, length), torch.tensor(owners, dtype=torch.long)


@dataclass(frozen=True)
class Examples:
    tokens: Tensor  # [chunks, time]
    authors: Tensor
    domains: Tensor

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, chosen: Tensor) -> Self:
        return type(self)(self.tokens[chosen], self.authors[chosen], self.domains[chosen])

    def counts(self, authors: int, domains: int) -> Tensor:
        """Chunks per [author, domain]."""
        cells = self.authors * domains + self.domains
        return cells.bincount(minlength=authors * domains).view(authors, domains).float()

    def spliced(self, domains: int) -> Self:
        """As many new chunks: each is the end of one chunk and the start of another of the same cell."""
        size, length, device = *self.tokens.shape, self.tokens.device
        cells = self.authors * domains + self.domains
        one, other = (self[(cells + torch.rand(size, device=device) / 2).argsort()] for _ in range(2))
        places = torch.randint(length, (size, 1), device=device) + torch.arange(length, device=device)
        return type(self)(
            torch.cat([one.tokens, other.tokens], 1).gather(1, places), one.authors, one.domains
        )

"""The trigram SVM on a distorted view of the text."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from typing import Self

from fanstyle.models.distortion import distorter
from fanstyle.models.svm import Svm
from fanstyle.models.word_lists import LONGEST_LIST, WordList, english_word_list


@dataclass(kw_only=True)
class DistortedSvm(Svm):
    """Sees the `k` commonest words of the language, which is English unless `fit` gets a list."""

    view: InitVar[str]
    k: int = 300

    def __post_init__(self, view: str) -> None:
        if not 0 <= self.k <= LONGEST_LIST:
            raise ValueError(f"k must lie between 0 and {LONGEST_LIST}")
        self._view, self._word_list = view, english_word_list()

    def fit(self, texts: Sequence[str], authors: Sequence[str], word_list: WordList | None = None) -> Self:
        self._word_list = word_list or english_word_list()
        self.remark = self._word_list.remark
        return super().fit(texts, authors)

    def prepare(self, texts: Sequence[str]) -> list[str]:
        return list(map(distorter(self._view, self._word_list.words[: self.k]), texts))

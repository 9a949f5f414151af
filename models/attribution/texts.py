"""Works as samples of passages, so that a shelf of novels takes seconds; their copies, and their authors."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise

from fanstyle.core.records.stories import named_author
from fanstyle.core.text.tokens import count_tokens

PASSAGE_TOKENS = 500
_MOST_PASSAGES = 400  # of one text
_IN_ALL, _LEAST_SHARE, _GREATEST_SHARE = 800, 40, 200  # known passages, and those of one author
_SAMPLE_CHARACTERS = 20_000
_SPACE = re.compile(r"\s")
_LETTERS = re.compile(r"[^\W\d_]+")
_RUN_WORDS, _MOST_SHARED_RUNS = 6, 0.05
_LONGEST_WORD = 50
_LEAST_SENTENCE = 40  # characters; two texts may share a shorter one by chance


@dataclass(frozen=True)
class Work:
    place: str
    passages: list[str]
    author: str = ""  # of a known work
    domain: str = ""

    @classmethod
    def of(cls, place: str, text: str) -> "Work":
        return cls(place, passages_of(unicodedata.normalize("NFC", text))).thinned(_MOST_PASSAGES)

    @property
    def tokens(self) -> int:
        return sum(map(count_tokens, self.passages))

    @cached_property
    def sentence_hashes(self) -> set[int]:
        text = " ".join(" ".join(self.passages).split())
        parts = text.replace("。", ".").split(".")
        return {hash(part) for part in parts if len(part) >= _LEAST_SENTENCE} or {hash(text)}

    def thinned(self, most: int) -> "Work":
        """With passages from all along it."""
        count = min(most, len(self.passages))
        taken = [self.passages[(2 * step + 1) * len(self.passages) // (2 * count)] for step in range(count)]
        return replace(self, passages=taken)


def passages_of(text: str) -> list[str]:
    """Equal parts of about 500 tokens, of which none is dropped. Only a sample is tokenised."""
    sample = text[max(0, len(text) - _SAMPLE_CHARACTERS) // 2 :][:_SAMPLE_CHARACTERS]
    parts = max(1, round(count_tokens(sample) * len(text) / max(1, len(sample)) / PASSAGE_TOKENS))
    cuts = [0]
    for part in range(1, parts):
        middle = len(text) * part // parts
        space = _SPACE.search(text, middle, middle + _LONGEST_WORD)
        cuts.append(space.start() if space else middle)
    return [passage for start, stop in pairwise([*cuts, len(text)]) if (passage := text[start:stop].strip())]


def training_sample(known: Sequence[Work]) -> list[Work]:
    """An equal share for each author who has the text for it, divided evenly among their works."""
    authors = sorted({work.author for work in known})
    share = min(_GREATEST_SHARE, max(_LEAST_SHARE, _IN_ALL // len(authors)))
    sample = []
    for author in authors:
        own = [work for work in known if work.author == author]
        if len(own) > share:
            own = [own[step * len(own) // share] for step in range(share)]
        turns = (at for turn in range(share) for at, work in enumerate(own) if turn < len(work.passages))
        sample += [own[at].thinned(quota) for at, quota in Counter(islice(turns, share)).items()]
    return sample


def candidate_names(names: Mapping[str, str]) -> dict[str, str]:
    """A name for each author's id. Two accounts of one name stay two, and a bare name joins the only one."""
    accounts = defaultdict(list)
    for author_id, name in names.items():
        if author_id != named_author(name):
            accounts[name].append(author_id)
    return {key: f"{name} ({key})" if len(accounts[name]) > 1 else name for key, name in names.items()}


def share_text(first: Work, second: Work) -> bool:
    """By runs of words, so that a copy with other names or punctuation is found too."""
    runs = []
    for work in first, second:
        words = _LETTERS.findall(" ".join(work.passages).lower())
        runs.append(set(zip(*(words[start:] for start in range(_RUN_WORDS)), strict=False)))
    return len(runs[0] & runs[1]) > _MOST_SHARED_RUNS * min(map(len, runs))


class Originals:
    """A copy shares more than half of the shorter text's sentences."""

    def __init__(self) -> None:
        self._homes: dict[int, str] = {}
        self._sizes: dict[str, int] = {}

    def add(self, work: Work) -> None:
        sentences = work.sentence_hashes
        self._homes |= dict.fromkeys(sentences, work.place)
        self._sizes[work.place] = len(sentences)

    def of(self, work: Work) -> str | None:
        """The place of the work that this is a copy of."""
        sentences = work.sentence_hashes
        shared = Counter(self._homes[one] for one in sentences if one in self._homes)
        copied = (place for place in shared if 2 * shared[place] > min(len(sentences), self._sizes[place]))
        return min(copied, default=None)

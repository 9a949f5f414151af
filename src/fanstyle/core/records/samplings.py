"""All that decides which instances are drawn, for each sampler."""

from dataclasses import asdict, dataclass, field

import msgspec

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError, require_at_least
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.files import Row

_MOST_PAIRED_WORDS = 25_000_000


@dataclass(frozen=True)
class Sampling:
    """Of an experiment with a layout."""

    sizes: Sizes
    seed: int = 0
    language: str = "en"
    authors: int = 2
    merged_fandoms: dict[str, str] = field(default_factory=dict)
    max_test_words: int | None = None  # per cell

    def __post_init__(self) -> None:
        require_at_least("--max-test-words", self.max_test_words, self.sizes.needs[2] * self.chunk_words)

    @property
    def chunk_words(self) -> int:
        return self.sizes.chunk_words

    @property
    def max_test_chunks(self) -> int | None:
        return self.max_test_words and self.max_test_words // self.chunk_words

    def __str__(self) -> str:
        sizes = self.sizes
        return _caption(
            f"{sizes.train_words:,} training, {sizes.val_words:,} validation and at least "
            f"{sizes.test_words:,} test words per cell, in chunks of {sizes.chunk_words:,}",
            self,
        )


@dataclass(frozen=True)
class FoldSampling:
    """Of leave-one-out folds."""

    seed: int = 0
    language: str = "en"
    authors: int | None = None  # all
    merged_fandoms: dict[str, str] = field(default_factory=dict)
    passages: int | None = None  # whole documents
    chunk_words: int | None = None  # of a passage
    max_test_words: int | None = None  # per author

    def __post_init__(self) -> None:
        require_at_least("--passages", self.passages, 1)
        require_at_least("--authors", self.authors, 2)
        require_at_least("--max-test-words", self.max_test_words, self.chunk_words or 1)

    def __str__(self) -> str:
        if not self.passages:
            return _caption("whole documents", self)
        passages = f"{self.passages} passage{'s' * (self.passages > 1)}"
        return _caption(f"{passages} of {self.chunk_words:,} words a work", self)


@dataclass(frozen=True)
class PairSampling:
    """Of verification."""

    pairs: int = 2000  # at most, in training and in each test
    chunk_words: int = Sizes.chunk_words
    seed: int = 0
    language: str = "en"
    merged_fandoms: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_at_least("--pairs", self.pairs, 4)
        if self.pairs * self.chunk_words > _MOST_PAIRED_WORDS:
            raise FanstyleError(
                f"--pairs times --chunk-words may be {_MOST_PAIRED_WORDS:,} at most, since a split is held "
                f"in memory. They are {self.pairs:,} and {self.chunk_words:,}."
            )

    def __str__(self) -> str:
        pairs = (
            f"up to {self.pairs:,} pairs in training and in each test, of {self.chunk_words:,} words a text"
        )
        return f"{pairs}; {_origin(self)}"


@dataclass(frozen=True)
class PanSampling:
    description: str
    collection: str  # a hash of its name and its problems

    def __str__(self) -> str:
        return self.description


CorpusSampling = Sampling | FoldSampling | PairSampling


def name_of(sampling: CorpusSampling) -> str:
    """The names of its instances begin with this."""
    return digest(_fields(sampling), length=8)


def stored_sampling(sampling: CorpusSampling | PanSampling) -> Row:
    return _fields(sampling) | ({"description": str(sampling)} if isinstance(sampling, FoldSampling) else {})


def read_sampling(stored: Row) -> CorpusSampling | PanSampling:
    """A stored sampling does not name its kind, so its keys must tell."""
    if "collection" in stored:
        return msgspec.convert(stored, PanSampling)
    if "pairs" in stored:
        return msgspec.convert(stored, PairSampling)
    return msgspec.convert(stored, Sampling) if "sizes" in stored else msgspec.convert(stored, FoldSampling)


def _fields(sampling: CorpusSampling | PanSampling) -> Row:
    """A cap that is not set is left out, so that it has no part in names and keys."""
    return {name: value for name, value in asdict(sampling).items() if value or name != "max_test_words"}


def _caption(texts: str, sampling: Sampling | FoldSampling) -> str:
    cap = f"; at most {sampling.max_test_words:,} test words per cell" if sampling.max_test_words else ""
    return f"{texts}{cap}; {sampling.authors or 'all'} authors; {_origin(sampling)}"


def _origin(sampling: CorpusSampling) -> str:
    merged = "; fandoms merged" * bool(sampling.merged_fandoms)
    return f"language {sampling.language}; seed {sampling.seed}{merged}"

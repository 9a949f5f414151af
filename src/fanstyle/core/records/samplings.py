"""All that decides which instances are drawn, for each sampler."""

from dataclasses import asdict, dataclass, field

import msgspec

from fanstyle.core.digests import digest
from fanstyle.core.errors import require_at_least
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.files import Row


@dataclass(frozen=True)
class Sampling:
    """Of an experiment with a layout."""

    sizes: Sizes
    seed: int = 0
    language: str = "en"
    authors: int = 2
    merged_fandoms: dict[str, str] = field(default_factory=dict)

    @property
    def chunk_words(self) -> int:
        return self.sizes.chunk_words

    def __str__(self) -> str:
        return _caption(str(self.sizes), self)


@dataclass(frozen=True)
class FoldSampling:
    """Of leave-one-out folds."""

    seed: int = 0
    language: str = "en"
    authors: int | None = None  # all
    merged_fandoms: dict[str, str] = field(default_factory=dict)
    passages: int | None = None  # whole documents
    chunk_words: int | None = None  # of a passage

    def __post_init__(self) -> None:
        require_at_least("--passages", self.passages, 1)
        require_at_least("--authors", self.authors, 2)

    def __str__(self) -> str:
        if not self.passages:
            return _caption("whole documents", self)
        passages = f"{self.passages} passage{'s' * (self.passages > 1)}"
        return _caption(f"{passages} of {self.chunk_words:,} words a work", self)


@dataclass(frozen=True)
class PanSampling:
    description: str
    collection: str  # a hash of its name and its problems

    def __str__(self) -> str:
        return self.description


CorpusSampling = Sampling | FoldSampling


def name_of(sampling: CorpusSampling) -> str:
    """The names of its instances begin with this."""
    return digest(asdict(sampling), length=8)


def stored_sampling(sampling: CorpusSampling | PanSampling) -> Row:
    return asdict(sampling) | ({"description": str(sampling)} if isinstance(sampling, FoldSampling) else {})


def read_sampling(stored: Row) -> CorpusSampling | PanSampling:
    """A stored sampling does not name its kind, so its keys must tell."""
    if "collection" in stored:
        return msgspec.convert(stored, PanSampling)
    return msgspec.convert(stored, Sampling) if "sizes" in stored else msgspec.convert(stored, FoldSampling)


def _caption(texts: str, sampling: CorpusSampling) -> str:
    caption = (
        f"{texts}; {sampling.authors or 'all'} authors; language {sampling.language}; seed {sampling.seed}"
    )
    return caption + "; fandoms merged" * bool(sampling.merged_fandoms)

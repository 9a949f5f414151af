"""What an instance's manifest.json and a job's job.json hold."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from fanstyle.core.records.samplings import CorpusSampling, PanSampling, read_sampling
from fanstyle.core.storage.files import Row


class Cleaning(Struct, frozen=True):
    options: Row
    rules_version: str


class StoryEntry(Struct, frozen=True):
    sha256: str
    tokens: int
    genre: str | UnsetType | None = UNSET  # in a fold


class SplitEntry(Struct, frozen=True):
    sha256: str
    chunks: int
    cells: list[Row]  # the chunks of each author in each fandom


class _OfInstance(Struct, frozen=True, kw_only=True):
    """A job repeats these, so that its results can be read without the splits."""

    experiment: str
    instance: str
    synthetic: bool
    stored_sampling: Row = field(name="sampling")  # as it was written, since keys are made from it
    target: Literal["author", "domain"]
    authors: list[str]
    fandoms: list[str]

    def __post_init__(self) -> None:
        read_sampling(self.stored_sampling)

    @property
    def sampling(self) -> CorpusSampling | PanSampling:
        return read_sampling(self.stored_sampling)

    @property
    def corpus_sampling(self) -> CorpusSampling:
        if isinstance(sampling := self.sampling, PanSampling):
            raise TypeError(f"{self.place} was not sampled from a corpus")
        return sampling

    @property
    def rebuilt_from(self) -> str | None:
        """The hash of the shared manifest, if `rebuild` made the instance."""
        return self.stored_sampling.get("rebuilt_from")

    @property
    def place(self) -> str:
        return f"{self.experiment}/{self.instance}"


class Description(_OfInstance, frozen=True, kw_only=True, omit_defaults=True):
    """A manifest as far as it is known without the text."""

    cleaning: Cleaning | None
    train_steps: list[int]
    encoder_instances: list[str] | None = None  # of a probe
    held_out: dict[str, str] | None = None  # of a fold, like the next
    within: dict[str, str | None] | None = None
    problem: str | None = None  # of PAN, like the next two
    language: str | None = None
    open_set: bool | None = None


class Manifest(Description, frozen=True, kw_only=True):
    key: str | None  # of all that it was made from; None if it was rebuilt
    stories: dict[str, StoryEntry]
    format_version: int
    splits: dict[str, SplitEntry]
    data: str  # the hash of the splits


class JobRecord(_OfInstance, frozen=True, kw_only=True):
    """How a job's results were made."""

    system: str
    variant: str
    format_version: int
    key: str
    preset: str | None
    settings: dict[str, Any]
    seed: Any
    device: str
    code: int | str | None = None  # the system's version
    remark: str | None = None
    versions: dict[str, str]
    data: str
    background: str | None = None  # its key
    probed: str | None = None  # the instance that trained a probe's encoder
    transductive: list[str]  # the variants that used unlabelled test texts
    stories: list[str]  # for `forget`, should the splits be deleted
    not_applicable: str | None  # the reason
    stored_used_background: bool | None = field(default=None, name="used_background")
    scored_file: str | None = None  # the name of the file, if the predictions were made elsewhere

    @property
    def used_background(self) -> bool:
        """Whether the system learnt from other authors' text. Format 1 did not record it."""
        if self.stored_used_background is not None:
            return self.stored_used_background
        if self.system == "invariant":
            return self.settings.get("background") != "none" and self.remark != "had no background"
        return self.background is not None

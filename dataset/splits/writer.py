"""Exports instances: a Parquet file for each split, and the manifest that vouches for them."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict, replace

from fanstyle.core.digests import digest
from fanstyle.core.errors import Skipped
from fanstyle.core.experiments import experiment_named
from fanstyle.core.records.instances import (
    MANIFEST,
    Instance,
    cleaning_of,
    discard_instance,
    readable_instance,
    summarise,
)
from fanstyle.core.records.manifests import Description, Manifest, StoryEntry
from fanstyle.core.records.samplings import CorpusSampling, name_of, stored_sampling
from fanstyle.core.storage.files import Row, replacing, write_json
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.core.storage.set_aside import set_instance_aside
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sampled:
    """The instances of one experiment."""

    experiment: str
    folders: tuple[Path, ...]
    exported: int  # the others stood already
    fandom_sets: int | None  # distinct ones; PAN does not tell
    authors: int | None  # the same
    skipped: tuple[Skipped, ...] = ()  # PAN problems that cannot be used

    @classmethod
    def of(cls, experiment: str, folders: Sequence[Path], exported: int) -> "Sampled":
        manifests = [Instance.read(folder).manifest for folder in folders]
        fandom_sets = {frozenset(manifest.fandoms) for manifest in manifests}
        authors = {author for manifest in manifests for author in manifest.authors}
        return cls(experiment, tuple(folders), exported, len(fandom_sets), len(authors))


@dataclass(frozen=True)
class Planned:
    """An instance that a sampler has chosen, and that may stand already."""

    folder: Path
    description: Description
    key: str

    @classmethod
    def of(
        cls, workspace: Workspace, description: Description, inputs: object, version: int, **more: object
    ) -> "Planned":
        """Its key changes with the description, `more` of the manifest, the `inputs` and the `version`."""
        key = digest(to_builtins(description) | to_builtins(more), inputs, version)
        return cls(workspace.splits / description.experiment / description.instance, description, key)

    @property
    def stands(self) -> bool:
        instance = readable_instance(self.folder)
        return instance is not None and instance.manifest.key == self.key and instance.is_intact

    def write(self, stories: dict[str, StoryEntry], splits: dict[str, list[Row]], **settled: Any) -> None:
        """`settled` are the fields of the description that only the text could decide."""
        manifest = Manifest(
            **asdict(self.description) | settled,
            key=self.key,
            stories=stories,
            format_version=FORMAT_VERSION,
            splits={},
            data="",
        )
        write_instance(self.folder, manifest, splits)


def describe(
    workspace: Workspace, experiment: str, sampling: CorpusSampling, number: int, **fields: Any
) -> Description:
    """Of an instance from the corpus. `fields` are its authors, its fandoms and what else it has."""
    return Description(
        experiment=experiment,
        instance=instance_name(sampling, number),
        synthetic=workspace.is_synthetic,
        stored_sampling=stored_sampling(sampling),
        cleaning=cleaning_of(workspace),
        target="domain" if experiment_named(experiment).is_probe else "author",
        **fields,
    )


def instance_name(sampling: CorpusSampling, number: int) -> str:
    return f"{name_of(sampling)}-{number:02}"


def earlier_folders(workspace: Workspace, experiment: str, sampling: CorpusSampling) -> set[Path]:
    folders = (workspace.splits / experiment).glob(f"{name_of(sampling)}-*")
    return {folder for folder in folders if re.fullmatch("[0-9a-f]+-[0-9]+", folder.name)}


def last_number(folders: Iterable[Path]) -> int:
    """Of one sampling's instances. Those that were left out make gaps."""
    return max((int(folder.name.partition("-")[2]) for folder in folders), default=0)


def due_folders(
    workspace: Workspace, earlier: set[Path], planned: Iterable[Planned], asked: Iterable[Planned]
) -> set[Path]:
    """Those of the `asked` that do not stand. The `earlier` that neither stand nor are asked are set aside.

    A sampling's instances are averaged together, so they must all come from one corpus.
    """
    standing, wanted = {one.folder for one in planned if one.stands}, {one.folder for one in asked}
    for folder in sorted(earlier - standing - wanted):
        log.warning("%s was sampled from an earlier corpus, and is set aside with its results.", folder)
        discard_instance(workspace, folder)
    return wanted - standing


def distinct_labels(names: dict[str, str]) -> dict[str, str]:
    """Under --keep-names two accounts may have had the same name."""
    uses = Counter(names.values())
    return {author: name if uses[name] == 1 else f"{name} ({author})" for author, name in names.items()}


def write_instance(folder: Path, manifest: Manifest, splits: dict[str, list[Row]]) -> None:
    """The manifest's hashes are made anew from the `splits`."""
    summaries = {split: summarise(rows) for split, rows in splits.items()}
    manifest = replace(
        manifest, format_version=FORMAT_VERSION, splits=summaries, data=digest(to_builtins(summaries))
    )
    workspace = Workspace(folder.parents[2])
    if (workspace.results / folder.parent.name / folder.name).exists() and not _has_chunks(folder, manifest):
        set_instance_aside(workspace, folder)  # its text tells `forget` what those results were made from
    with replacing(folder) as draft:
        for split, rows in splits.items():
            write_parquet(draft / f"{split}.parquet", rows, SPLIT)
        write_json(draft / MANIFEST, to_builtins(manifest))


def _has_chunks(folder: Path, manifest: Manifest) -> bool:
    instance = readable_instance(folder)
    return instance is not None and instance.manifest.data == manifest.data

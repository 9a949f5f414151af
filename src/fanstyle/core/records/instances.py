"""Exported instances and their results on disk, as the dataset and the benchmark stages both see them."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import Experiment, experiment_named
from fanstyle.core.records.manifests import Cleaning, JobRecord, Manifest, SplitEntry
from fanstyle.core.records.samplings import PanSampling
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.set_aside import set_instance_aside, set_job_aside
from fanstyle.core.storage.shards import require_clean
from fanstyle.core.storage.versions import read_record
from fanstyle.core.storage.workspace import Folder, Workspace

MANIFEST = "manifest.json"
JOB_RECORD = "job.json"
SPLITS = ("train", "validation", "test", "test_swapped")
TEST_SPLITS = {"normal": "test", "swapped": "test_swapped"}

_SAMPLE_AGAIN = "The command that made it, `fanstyle sample` or `rebuild`, makes it again."


@dataclass(frozen=True)
class Instance:
    """One problem: a folder with a manifest and a Parquet file for each split."""

    folder: Path
    manifest: Manifest

    @classmethod
    def read(cls, folder: Path) -> Instance:
        return cls(folder, read_record(folder / MANIFEST, Manifest, _SAMPLE_AGAIN))

    @property
    def experiment(self) -> str:
        return self.folder.parent.name

    @property
    def design(self) -> Experiment:
        return experiment_named(self.experiment)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def place(self) -> str:
        return f"{self.experiment}/{self.name}"

    @property
    def chunk_words(self) -> int | None:
        """None where a row is a whole document."""
        sampling = self.manifest.sampling
        return None if isinstance(sampling, PanSampling) else sampling.chunk_words

    @property
    def language(self) -> str:
        return self.manifest.language or self.manifest.corpus_sampling.language

    def has(self, split: str) -> bool:
        return split in self.manifest.splits

    def path(self, split: str) -> Path:
        return self.folder / f"{split}.parquet"

    def rows(self, split: str) -> list[Row]:
        """Only as they were exported, so that no score is stored under the hash of other chunks."""
        rows = read_rows(self.path(split))
        if summarise(rows) != self.manifest.splits[split]:
            raise FanstyleError(
                f"{self.path(split)} does not match its hash in the manifest. {_SAMPLE_AGAIN}"
            )
        return rows

    def all_rows(self) -> list[Row]:
        return [row for split in self.manifest.splits for row in self.rows(split)]

    @property
    def is_intact(self) -> bool:
        try:
            return all(self.rows(split) for split in self.manifest.splits)
        except FanstyleError:
            return False

    def was_cleaned_otherwise(self, workspace: Workspace) -> bool:
        """Whether the workspace has since been cleaned with other options or rules."""
        is_foreign = not self.design.is_from_corpus or self.manifest.rebuilt_from
        return not is_foreign and cleaning_of(workspace) not in (None, self.manifest.cleaning)


def cleaning_of(workspace: Workspace) -> Cleaning | None:
    last = workspace.state().get("clean")
    return Cleaning(last["options"], last["rules_version"]) if last else None


def pairs_of(rows: list[Row]) -> list[tuple[Row, Row]]:
    """The pairs in a split of a verification instance."""
    return list(zip(rows[::2], rows[1::2], strict=False))


def rows_hash(rows: list[Row]) -> str:
    """Of the rows, since a file's bytes vary with pyarrow. It is their `digest`, made a row at a time."""
    sha256 = hashlib.sha256(b"[[")
    for number, row in enumerate(rows):
        sha256.update(f"{', ' * bool(number)}{json.dumps(list(row.values()), default=str)}".encode())
    sha256.update(b"]]")
    return sha256.hexdigest()


def summarise(rows: list[Row]) -> SplitEntry:
    cells = Counter((row.get("author"), row.get("fandom")) for row in rows)
    listed = [{"author": author, "fandom": fandom, "chunks": n} for (author, fandom), n in cells.items()]
    return SplitEntry(rows_hash(rows), len(rows), listed)


def readable_instance(folder: Path) -> Instance | None:
    try:
        return Instance.read(folder)
    except (FanstyleError, OSError):
        return None


def exported_instances(workspace: Workspace) -> list[Instance]:
    return [Instance.read(path.parent) for path in sorted(workspace.splits.glob(f"*/[!.]*/{MANIFEST}"))]


def instance_folders(workspace: Workspace) -> list[Path]:
    """Also those that have lost their manifest."""
    names = MANIFEST, *(f"{split}.parquet" for split in SPLITS)
    return sorted({path.parent for name in names for path in workspace.splits.glob(f"*/[!.]*/{name}")})


def open_splits(data: Folder) -> Workspace:
    """A workspace, or a folder to which only the splits were copied, which then becomes one."""
    workspace = Workspace(data)
    if not workspace.state_file.exists() and (instances := exported_instances(workspace)):
        workspace.create(synthetic=all(instance.manifest.synthetic for instance in instances))
    return Workspace.open(data)


def require_instances(workspace: Workspace, experiments: Sequence[str] = ()) -> list[Instance]:
    """Those of the `experiments`, or all."""
    instances = exported_instances(workspace)
    if not instances:
        require_clean(workspace)
        raise FanstyleError(f"{workspace.root} holds no splits yet. Run {workspace.command('sample')} first.")
    sampled = sorted({instance.experiment for instance in instances})
    for experiment in experiments:
        if experiment not in sampled:
            raise FanstyleError(
                f"{workspace.root} holds splits of {', '.join(sampled)}, and none of {experiment!r}. "
                f"Name one of those, or run {workspace.command('sample --experiment NAME')} first."
            )
    return [instance for instance in instances if not experiments or instance.experiment in experiments]


def discard_instance(workspace: Workspace, folder: Path) -> None:
    """Set it aside. Its results go first, so that none is left without it."""
    for record in sorted((workspace.results / folder.parent.name / folder.name).glob(f"[!.]*/{JOB_RECORD}")):
        set_job_aside(workspace, record.parent)
    set_instance_aside(workspace, folder)


def finished_jobs(workspace: Workspace) -> list[Path]:
    """A folder of results for each system that has run on each instance."""
    return [path.parent for path in sorted(workspace.results.glob(f"*/*/[!.]*/{JOB_RECORD}"))]


def job_stamps(workspace: Workspace) -> list[tuple[str, int]]:
    """They change whenever a result is added, replaced or deleted."""
    stamps = []
    for job in finished_jobs(workspace):
        with suppress(FileNotFoundError):
            stamps.append((job.relative_to(workspace.results).as_posix(), job.stat().st_mtime_ns))
    return stamps


def read_job(folder: Path) -> JobRecord:
    return read_record(folder / JOB_RECORD, JobRecord, "Restore it from a copy, or delete its folder.")

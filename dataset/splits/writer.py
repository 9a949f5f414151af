"""Exports instances: a Parquet file for each split, and the manifest that vouches for them."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.execution import run_units
from fanstyle.core.experiments import Layout
from fanstyle.core.records.instances import MANIFEST, Instance, discard_instance, summarise
from fanstyle.core.storage.files import Row, replacing, write_json
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.core.storage.set_aside import set_instance_aside
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.texts import read_texts, text_hash
from fanstyle.dataset.sampling.chunks import CellStories, draw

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


@dataclass(frozen=True)
class PlannedInstance:
    folder: Path
    layout: Layout
    cells: list[CellStories]
    description: Row  # its manifest, as far as it is known without the text


def stands(folder: Path, key: str) -> bool:
    try:
        instance = Instance.read(folder)
    except (OSError, FanstyleError):
        return False
    return bool(instance.manifest["key"] == key and instance.is_intact)


def discard_stale(workspace: Workspace, folders: set[Path]) -> None:
    """A sampling's instances are averaged together, so they must all come from one corpus."""
    for folder in sorted(folders):
        log.warning("%s was sampled from an earlier corpus, and is set aside with its results.", folder)
        discard_instance(workspace, folder)


def distinct_labels(names: dict[str, str]) -> dict[str, str]:
    """Under --keep-names two accounts may have had the same name."""
    uses = Counter(names.values())
    return {author: name if uses[name] == 1 else f"{name} ({author})" for author, name in names.items()}


def export_instances(planned: list[PlannedInstance], workers: int | None) -> None:
    repeats = run_units(_export, planned, label="Exporting splits", workers=workers)
    for one, repeated in zip(planned, repeats, strict=True):
        if repeated:
            log.warning(
                "%s keeps %d chunks that repeat another split, for want of others.", one.folder, repeated
            )


def _export(planned: PlannedInstance) -> int:
    """Write the instance, and say how many near-duplicate chunks it had to keep."""
    sampling = planned.description["sampling"]
    stored = [story for cell in planned.cells for story in cell.stories]
    texts = {story.story_id: text for story, text in read_texts(stored)}
    seed = sampling["seed"], planned.layout.experiment
    drawn = draw(planned.layout, planned.cells, texts, sampling["sizes"]["chunk_words"], seed)
    used = {row["story"] for rows in drawn.splits.values() for row in rows}
    stories = {
        story.story: {"sha256": text_hash(texts[story.story_id]), "tokens": story.tokens}
        for story in stored
        if story.story in used
    }
    write_instance(planned.folder, planned.description | {"stories": stories}, drawn.splits)
    return drawn.near_duplicates


def write_instance(folder: Path, description: Row, splits: dict[str, list[Row]]) -> None:
    summaries = {split: summarise(rows) for split, rows in splits.items()}
    manifest = description | {
        "format_version": FORMAT_VERSION,
        "splits": summaries,
        "data": digest(summaries),
    }
    workspace = Workspace(folder.parents[2])
    if (workspace.results / folder.parent.name / folder.name).exists() and not _has_chunks(folder, manifest):
        set_instance_aside(workspace, folder)  # its text tells `forget` what those results were made from
    with replacing(folder) as draft:
        for split, rows in splits.items():
            write_parquet(draft / f"{split}.parquet", rows, SPLIT)
        write_json(draft / MANIFEST, manifest)


def _has_chunks(folder: Path, manifest: Row) -> bool:
    try:
        return bool(Instance.read(folder).manifest["data"] == manifest["data"])
    except (OSError, FanstyleError):
        return False

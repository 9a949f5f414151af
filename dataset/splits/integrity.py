"""Checks exported splits against their manifests and their layouts. The corpus need not be present."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import to_builtins

from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.execution import run_units
from fanstyle.core.experiments import layout_of
from fanstyle.core.records.background import Background, background_manifests
from fanstyle.core.records.instances import (
    MANIFEST,
    SPLITS,
    Instance,
    instance_folders,
    require_instances,
    summarise,
)
from fanstyle.core.records.manifests import Manifest
from fanstyle.core.records.samplings import Sampling
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.core.storage.staleness import Staleness
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import is_chunk
from fanstyle.dataset.sampling.search import Choice
from fanstyle.dataset.splits.leakage import SeenText

Splits = dict[str, list[Row]]


@dataclass(frozen=True)
class Verified:
    instances: int
    faults: tuple[Skipped, ...]  # none, if all is well
    backgrounds: int = 0


def verify_instances(workspace: Workspace, experiments: Sequence[str], workers: int | None) -> Verified:
    folders = [
        one for one in instance_folders(workspace) if not experiments or one.parent.name in experiments
    ]
    if not folders or set(experiments) - {folder.parent.name for folder in folders}:
        require_instances(workspace, experiments)
    instances, faults = [], []
    for folder in folders:
        try:
            instances.append(Instance.read(folder))
        except FileNotFoundError:
            faults.append(Skipped(str(folder), f"it has lost its {MANIFEST}. Sample it again, or delete it"))
        except FanstyleError as error:
            faults.append(Skipped(str(folder), str(error)))
    faults += (
        fault
        for found in run_units(_faults, instances, label="Verifying", workers=workers)
        for fault in found
    )
    paths = background_manifests(workspace.splits)
    faults += (Skipped(str(path), cause) for path in paths for cause in _background_faults(path, instances))
    for chunks in sorted(workspace.splits.glob("background*.parquet")):
        if chunks.with_suffix(".json") not in paths:
            faults.append(Skipped(str(chunks), "it has lost its manifest. `fanstyle sample` makes it again"))
    staleness = Staleness(workspace)
    stale = [
        *(one.folder for one in filter(staleness.of_instance, instances)),
        *filter(staleness.of_background, paths),
    ]
    faults += (Skipped(str(place), staleness.cause("it")) for place in stale)
    return Verified(len(folders), tuple(faults), len(paths))


def _background_faults(path: Path, instances: Sequence[Instance]) -> Iterator[str]:
    try:
        background = Background.read(path)
        rows = background.rows()
    except FanstyleError as error:
        yield str(error)
        return
    yield from _wrong_chunks(background.manifest.chunk_words, {background.path.name: rows})
    authors = {row["story"]: row["author"] for row in rows}
    for instance in instances:
        if (excluded := background.excluded(instance)) is not None:
            own = {author for story, author in authors.items() if story in instance.manifest.stories}
            own |= set(authors.values()).intersection(instance.manifest.authors)
            for author in sorted(own.difference(excluded)):
                yield f"it does not exclude {author}, who is an author of {instance.place}"


def _faults(instance: Instance) -> list[Skipped]:
    try:
        splits = {
            split: read_rows(instance.path(split), SPLIT.names)
            for split in SPLITS
            if instance.has(split) or instance.path(split).exists()
        }
        causes = [*_changed_splits(instance, splits), *_shared_stories(splits)]
        if instance.design.is_from_corpus:
            sampling = instance.manifest.sampling
            causes += [
                *(
                    _wrong_sizes(instance.manifest, sampling.sizes, splits)
                    if isinstance(sampling, Sampling)
                    else _wrong_fold(instance, splits)
                ),
                *_wrong_chunks(instance.chunk_words, splits),
                *_repeated_chunks(splits),
            ]
    except FanstyleError as error:
        causes = [str(error)]
    except (LookupError, TypeError) as error:
        causes = [f"its manifest is damaged ({type(error).__name__}: {error})"]
    return [Skipped(str(instance.folder), cause) for cause in causes]


def _changed_splits(instance: Instance, splits: Splits) -> Iterator[str]:
    for split, rows in splits.items():
        if summarise(rows) != instance.manifest.splits.get(split):
            yield f"{split}.parquet does not match its hash in the manifest"


def _wrong_sizes(manifest: Manifest, sizes: Sizes, splits: Splits) -> Iterator[str]:
    """Against the layout, made anew: a manifest could be as wrong as the splits."""
    layout = layout_of(manifest.experiment, sizes, len(manifest.authors))
    choice = Choice(tuple(manifest.authors), tuple(manifest.fandoms))
    expected = {
        (split, author, fandom): need
        for author, fandom, role in choice.cells(layout)
        for split, need in zip(("train", "validation", role.test), role.takes, strict=True)
    }
    found = Counter((split, row["author"], row["fandom"]) for split, rows in splits.items() for row in rows)
    for cell in sorted(expected.keys() | found.keys()):
        split, author, fandom = cell
        need, is_least = expected.get(cell, 0), bool(expected.get(cell)) and split.startswith("test")
        if found[cell] < need or (found[cell] > need and not is_least):
            should = f"at least {need}" if is_least else need or "none"
            yield f"{split} has {found[cell]} chunks of {author} in {fandom}, and should have {should}"
    if layout.equal_tests and len({chunks for cell, chunks in found.items() if cell[0] == "test"}) > 1:
        yield "the cells of the test differ in size"


def _wrong_fold(instance: Instance, splits: Splits) -> Iterator[str]:
    manifest = instance.manifest
    varying, fixed = instance.design.fold_labels
    held_out, within = (manifest.held_out or {})[varying], (manifest.within or {})[fixed]
    for split, rows in splits.items():
        labelled = [to_builtins(manifest.stories.get(row["story"], {})) | row for row in rows]
        if wrong := sum((row.get(varying) == held_out) != (split == "test") for row in labelled):
            yield f"{split} has {wrong} texts of the wrong {varying}, with {held_out} held out"
        if wrong := sum(row.get(fixed) != within for row in labelled):
            yield f"{split} has {wrong} texts of another {fixed} than the fold's"
    trained = {row["author"] for row in splits.get("train", [])}
    for author in sorted({row["author"] for row in splits.get("test", [])} - trained):
        yield f"{author} is tested, and has no training text"


def _wrong_chunks(size: int | None, splits: Splits) -> Iterator[str]:
    for split, rows in splits.items():
        if size and (wrong := sum(not is_chunk(row["text"], size) for row in rows)):
            yield f"{split} has {wrong} chunks that are not {size} tokens long"
        if twice := len(rows) - len({(row["story"], row["chunk"]) for row in rows}):
            yield f"{split} has {twice} chunks twice"


def _shared_stories(splits: Splits) -> Iterator[str]:
    places = defaultdict(list)
    for split, rows in splits.items():
        for story in sorted({row["story"] for row in rows}):
            places[story].append(split)
    for story, holders in places.items():
        if len(holders) > 1:
            yield f"the story {story} is in {' and '.join(holders)}"


def _repeated_chunks(splits: Splits) -> Iterator[str]:
    seen = SeenText()
    for split, rows in splits.items():
        if repeated := [row for row in rows if seen.is_near_duplicate(row["text"])]:
            yield (
                f"{split} has {len(repeated)} near-duplicates of an earlier split's chunks, "
                f"first chunk {repeated[0]['chunk']} of {repeated[0]['story']}"
            )
        seen.add(row["text"] for row in rows)

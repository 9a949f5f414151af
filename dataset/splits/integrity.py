"""Checks exported splits against their manifests and their layouts. The corpus need not be present."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import to_builtins

from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.execution import run_units
from fanstyle.core.experiments import layout_of
from fanstyle.core.records.background import Background, background_files, background_manifests
from fanstyle.core.records.instances import (
    MANIFEST,
    SPLITS,
    TEST_SPLITS,
    Instance,
    instance_folders,
    require_instances,
    summarise,
)
from fanstyle.core.records.samplings import PairSampling, Sampling
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.core.storage.staleness import Staleness
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import is_chunk
from fanstyle.dataset.splits.leakage import CopyFinder, repeated_rows
from fanstyle.dataset.splits.pair_checks import wrong_pairs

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
    for chunks in background_files(workspace.splits, ".parquet"):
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
    yield from _chunks_twice({background.path.name: rows})
    authors = {row["story"]: row["author"] for row in rows}
    finder = CopyFinder(rows)
    for instance in instances:
        if (excluded := background.excluded(instance)) is not None:
            own = {author for story, author in authors.items() if story in instance.manifest.stories}
            own |= set(authors.values()).intersection(instance.manifest.authors)
            for author in sorted(own.difference(excluded)):
                yield f"it does not exclude {author}, who is an author of {instance.place}"
            with suppress(FanstyleError):  # a damaged split is the instance's fault
                tests = {split: instance.rows(split) for split in TEST_SPLITS.values() if instance.has(split)}
                for story in sorted(
                    finder.stories(tests, {*excluded, *own}) - {*background.copies(instance)}
                ):
                    yield f"its story {story} repeats test text of {instance.place}. Sample that again"


def _faults(instance: Instance) -> list[Skipped]:
    try:
        splits = {
            split: read_rows(instance.path(split), SPLIT.names)
            for split in SPLITS
            if instance.has(split) or instance.path(split).exists()
        }
        apart = _kept_apart(instance, splits)
        causes = [*_changed_splits(instance, splits), *_shared_stories(apart)]
        if instance.design.is_from_corpus:
            causes += [
                *_wrong_design(instance, splits),
                *_wrong_chunks(instance.chunk_words, splits),
                *_repeated_chunks(apart),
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


def _kept_apart(instance: Instance, splits: Splits) -> Splits:
    """The sets of rows that must share no text. The two tests of verification have the same authors."""
    if not instance.design.is_verification:
        return splits
    tested = [row for split in TEST_SPLITS.values() for row in splits.get(split, [])]
    return {"train": splits.get("train", []), "a test": tested}


def _wrong_design(instance: Instance, splits: Splits) -> Iterator[str]:
    sampling = instance.manifest.sampling
    if isinstance(sampling, PairSampling):
        yield from wrong_pairs(sampling.pairs, splits)
        return
    if isinstance(sampling, Sampling):
        yield from _wrong_sizes(instance, sampling, splits)
    else:
        yield from _wrong_fold(instance, splits)
    yield from _chunks_twice(splits)


def _wrong_sizes(instance: Instance, sampling: Sampling, splits: Splits) -> Iterator[str]:
    """Against the layout, made anew: a manifest could be as wrong as the splits."""
    authors, fandoms = instance.manifest.authors, instance.manifest.fandoms
    layout = layout_of(instance.manifest.experiment, sampling.sizes, len(authors))
    if len(set(fandoms)) < len(fandoms):
        yield "its manifest names a fandom twice"
    if instance.design.arrangement == "unseen":  # authors may have to share a training fandom
        trained = {row["author"]: row["fandom"] for row in splits.get("train", [])}
        if fandoms[0] in trained.values():
            yield f"train has chunks in {fandoms[0]}, the fandom of the test"
        fandoms = [fandoms[0], *(trained.get(author, "any fandom") for author in authors)]
    expected = {
        (split, author, fandom): need
        for author, fandom, role in layout.cells(authors, fandoms)
        for split, need in zip(("train", "validation", role.test), role.takes, strict=True)
        if need
    }
    found = Counter((split, row["author"], row["fandom"]) for split, rows in splits.items() for row in rows)
    for cell in sorted(expected.keys() | found.keys()):
        split, author, fandom = cell
        need, is_least = expected.get(cell, 0), cell in expected and split.startswith("test")
        has = f"{split} has {found[cell]} chunks of {author} in {fandom}, and should have"
        if found[cell] < need or (found[cell] > need and not is_least):
            yield f"{has} {f'at least {need}' if is_least else need or 'none'}"
        elif is_least and found[cell] > (sampling.max_test_chunks or found[cell]):
            yield f"{has} at most {sampling.max_test_chunks}"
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


def _chunks_twice(splits: Splits) -> Iterator[str]:
    for split, rows in splits.items():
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
    for split, repeated in repeated_rows(splits):
        yield (
            f"{split} has {len(repeated)} near-duplicates of an earlier split's chunks, "
            f"first chunk {repeated[0]['chunk']} of {repeated[0]['story']}"
        )

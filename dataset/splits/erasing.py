"""Deletes forgotten stories from the splits and the background, and the results that came from them.

All of it is listed before anything goes, so that an interrupted erasure ends as a whole one does.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import KNOWN_EXPERIMENTS
from fanstyle.core.records.background import Background, background_files, background_key
from fanstyle.core.records.doomed import Doomed
from fanstyle.core.records.instances import (
    Instance,
    finished_jobs,
    instance_folders,
    read_job,
    readable_instance,
)
from fanstyle.core.storage.files import Row, discard
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.pseudonyms import load_key, story_pseudonym
from fanstyle.core.storage.set_aside import aside
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.splits.leakage import SeenText

_JOB = re.compile(r".+-[0-9a-f]{8}(-[0-9a-f]{16})?")


def find_doomed(workspace: Workspace, story_ids: set[str], texts: Iterable[str]) -> Doomed:
    """`texts` are the stories' raw texts. What is damaged might hold them, and goes too."""
    if not story_ids:
        return Doomed({}, {}, {})
    key = load_key(workspace)
    names = story_ids | {story_pseudonym(key, story_id) for story_id in story_ids}
    # Splits rebuilt from a manifest, or made under another key, call the stories by other names.
    forgotten = SeenText()
    forgotten.add(texts)
    backgrounds = dict(_touched_backgrounds(workspace, names, forgotten))
    instances, chunks, sound_backgrounds = {}, set(), set()
    for folder in (*split_folders(workspace), *split_folders(aside(workspace))):
        instance = readable_instance(folder)
        if instance is None or _holds(instance, names, forgotten):
            instances[folder] = f"{folder.parent.name}/{folder.name}"
            chunks.add(instance and instance.manifest.data)
        elif folder.is_relative_to(workspace.splits):
            sound_backgrounds.add(_untouched_background(instance, backgrounds))
    results = {}
    for job in (*job_folders(workspace), *job_folders(aside(workspace))):
        try:
            record = read_job(job)
            name = f"{record.place}: {record.system} ({record.variant})"
            # An earlier background is gone, and with it the proof that it did not hold the stories.
            may_have_learnt = record.background and record.background not in sound_backgrounds
            if record.data in chunks or names.intersection(record.stories) or may_have_learnt:
                results[job] = name
        except (FanstyleError, OSError):
            results[job] = f"{job.parent.parent.name}/{job.parent.name}: {job.name}"

    def stored(path: Path) -> str:
        return path.relative_to(workspace.root).as_posix()

    def marked(folders: dict[Path, str]) -> dict[str, str]:
        root = aside(workspace).root
        return {stored(one): name + ", set aside" * one.is_relative_to(root) for one, name in folders.items()}

    return Doomed(
        marked(instances), marked(results), {stored(path): gone for path, gone in backgrounds.items()}
    )


def erase_doomed(workspace: Workspace, doomed: Doomed) -> None:
    if doomed.results:
        workspace.discard_report()
    for path in (*doomed.results, *doomed.instances):
        discard(workspace.root / path)
    for path, stories in doomed.backgrounds.items():
        _erase_from_background(workspace.root / path, stories, set(doomed.instances.values()))


def _holds(instance: Instance, names: set[str], forgotten: SeenText) -> bool:
    if not names.isdisjoint(instance.manifest.stories):
        return True
    try:
        splits = list(map(instance.rows, instance.manifest.splits))
    except FanstyleError:
        return True
    return not all(splits) or any(forgotten.is_near_duplicate(row["text"]) for rows in splits for row in rows)


def split_folders(workspace: Workspace) -> list[Path]:
    """Also those that have lost their manifest, if they lie where fanstyle puts them."""
    return [
        folder
        for folder in instance_folders(workspace)
        if folder.parent.name in KNOWN_EXPERIMENTS or readable_instance(folder)
    ]


def job_folders(workspace: Workspace) -> list[Path]:
    """Also those that have lost their record, if they are named as fanstyle names them."""
    unrecorded = (path.parent for path in workspace.results.glob("*/*/[!.]*/predictions.parquet"))
    return sorted({*finished_jobs(workspace), *(job for job in unrecorded if _JOB.fullmatch(job.name))})


def _touched_backgrounds(
    workspace: Workspace, names: set[str], forgotten: SeenText
) -> Iterator[tuple[Path, list[str] | None]]:
    files = (file for suffix in (".json", ".parquet") for file in background_files(workspace.splits, suffix))
    for path in sorted({file.with_suffix(".json") for file in files}):
        try:
            rows = Background.read(path).rows()
        except (FanstyleError, OSError):
            yield path, None
            continue
        gone = {
            row["story"] for row in rows if row["story"] in names or forgotten.is_near_duplicate(row["text"])
        }
        if gone:
            yield path, None if all(row["story"] in gone for row in rows) else sorted(gone)


def _untouched_background(instance: Instance, touched: Iterable[Path]) -> str | None:
    """The key of the instance's background, unless that is among the `touched`."""
    try:
        is_touched = any(Background.read(path).excluded(instance) is not None for path in touched)
        return None if is_touched else background_key(instance)
    except (FanstyleError, OSError):
        return None


def _erase_from_background(path: Path, gone: list[str] | None, erased: set[str]) -> None:
    """The instances that remain keep their background. Without a key, the next `sample` draws it anew."""
    from fanstyle.dataset.splits.background import discard_background, write_background

    if gone is None:
        discard_background(path)
        return
    background, stories = Background.read(path), set(gone)
    # Not checked against the manifest, which an interrupted erasure may not have reached.
    rows: list[Row] = [row for row in read_rows(background.path) if row["story"] not in stories]
    authors = {row["author"] for row in rows}
    served = {
        place: replace(
            entry,
            excludes=[author for author in entry.excludes if author in authors],
            copies=entry.copies and [story for story in entry.copies if story not in stories],
        )
        for place, entry in background.manifest.instances.items()
        if place not in erased
    }
    write_background(background.path, replace(background.manifest, key="", instances=served), rows)

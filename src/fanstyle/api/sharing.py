"""Checking splits, and handing them to others."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.writing import (
    changing,
    reading,
    refresh_database,
    set_outdated_results_aside,
    settle_results,
)
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.background import Background
from fanstyle.core.records.instances import Instance, open_splits, require_instances
from fanstyle.core.storage.export_log import record_export
from fanstyle.core.storage.files import replacing, sole_writer
from fanstyle.core.storage.shards import require_clean
from fanstyle.core.storage.staleness import Holdings, Staleness
from fanstyle.core.storage.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.dataset.exports.rebuilding import Rebuilt
    from fanstyle.dataset.splits.integrity import Verified

log = logging.getLogger(__name__)


def verify(
    *, data: Folder = None, experiments: str | Iterable[str] = (), workers: int | None = None
) -> Verified:
    """Check sizes and hashes, that nothing is in two splits, and that the corpus still holds the text."""
    from fanstyle.dataset.splits.integrity import verify_instances

    live, named = open_splits(data), listed(experiments)
    while True:
        with reading(live) as workspace:
            verified = verify_instances(workspace, named, workers)
            # Splits that a `forget` deleted meanwhile are not damaged, and must not be restored.
            if not verified.faults or workspace.state() == live.state():
                return verified


@dataclass(frozen=True)
class Exported:
    path: Path
    instances: int


def export(
    out: PathLike, *, data: Folder = None, format: str = "parquet", experiments: str | Iterable[str] = ()
) -> Exported:
    """Write the splits to `out`: a new folder for `parquet` and `pan`, a new file for `manifest`.

    `parquet` also holds the background and the systems' settings, so `benchmark` runs on it.
    `database` is a new DuckDB file with the corpus's counts and the results, and no text, name or site id.
    """
    if format not in ("parquet", "pan", "manifest", "database"):
        raise FanstyleError(f"--format must be parquet, pan, manifest or database, and is {format!r}.")
    path, live = path_of(out).resolve(), Workspace.open(data)
    is_locked = os.access(live.root, os.W_OK) or format == "database"
    with changing(live) if is_locked else reading(live) as workspace:
        instances = [] if format == "database" else _exportable(workspace, listed(experiments))
        is_empty_folder = path.is_dir() and not any(path.iterdir()) and path != Path.cwd()
        if path.exists() and not (is_empty_folder and format in ("parquet", "pan")):
            raise FanstyleError(f"{path} exists already, and an export overwrites nothing. Name a new place.")
        if format != "pan":
            require_clean(workspace)
        with sole_writer(path), replacing(path) as draft:
            if format == "database":
                _export_database(workspace, listed(experiments), draft)
            else:
                _export_splits(workspace, instances, format, draft, path, is_logged=is_locked)
            if not is_locked and workspace.state() != live.state():
                raise FanstyleError(f"Another command changed {workspace.root} meanwhile. Export again.")
    return Exported(path, len(instances))


def _export_database(workspace: Workspace, experiments: Sequence[str], draft: Path) -> None:
    from fanstyle.dataset.exports.database import export_database

    if experiments:
        require_instances(workspace, experiments)
    set_outdated_results_aside(workspace, Staleness(workspace))
    refresh_database(workspace)
    export_database(workspace, experiments, draft)


def _export_splits(
    workspace: Workspace, instances: list[Instance], format: str, draft: Path, path: Path, *, is_logged: bool
) -> None:
    from fanstyle.dataset.exports.hugging_face import export_parquet
    from fanstyle.dataset.exports.manifest import export_manifest
    from fanstyle.dataset.exports.pan import export_pan, rows_in_pan

    if format != "pan" and any(
        one.manifest.cleaning and one.manifest.cleaning.options["keep_names"] for one in instances
    ):
        log.warning("The corpus was cleaned with --keep-names, so %s has authors' names and story ids.", path)
    if format == "manifest":
        export_manifest(workspace, instances, draft)
        return
    backgrounds = _exportable_backgrounds(workspace, instances) if format == "parquet" else []
    if not is_logged:
        log.warning("%s is read-only, so a later `forget` there cannot name this export.", workspace.root)
    elif workspace.key_file.exists():  # or only the splits are here, and there is nothing to forget
        holdings, rows_of = Holdings(workspace), rows_in_pan if format == "pan" else Instance.all_rows
        held = chain(
            (holdings.find(rows_of(one), one.manifest.stories) for one in instances),
            (holdings.find(one.rows(), {}) for one in backgrounds),
        )
        record_export(workspace, path, {story.story_id for stories in held for story in stories.values()})
    if format == "pan":
        export_pan(instances, draft)
    else:
        export_parquet(workspace, instances, backgrounds, draft)


def _exportable_backgrounds(workspace: Workspace, instances: list[Instance]) -> list[Background]:
    from fanstyle.dataset.exports.recipe import backgrounds_of

    backgrounds, staleness = list(backgrounds_of(workspace, instances)), Staleness(workspace)
    for background in backgrounds:
        if staleness.of_background(background.path.with_suffix(".json")):
            raise FanstyleError(staleness.cause(str(background.path)))
    return backgrounds


def _exportable(workspace: Workspace, experiments: Sequence[str]) -> list[Instance]:
    instances = _without_pan(require_instances(workspace, experiments))
    if outdated := [one for one in instances if one.was_cleaned_otherwise(workspace)]:
        raise FanstyleError(
            f"{outdated[0].folder} was sampled before the corpus was cleaned with other options, and may "
            "hold what is now removed. Sample it again, or delete its folder."
        )
    staleness = Staleness(workspace)
    if stale := next(filter(staleness.of_instance, instances), None):
        raise FanstyleError(staleness.cause(str(stale.folder)))
    return instances


def _without_pan(instances: list[Instance]) -> list[Instance]:
    own = [instance for instance in instances if instance.design.is_from_corpus]
    reason = "PAN's problems are not exported: share their folders, which `sample --from` reads."
    if not own:
        raise FanstyleError(reason)
    if len(own) < len(instances):
        log.warning(reason)
    return own


def rebuild(manifest: PathLike, *, data: Folder = None) -> Rebuilt:
    """Make the splits of an exported manifest from this workspace's own copies of the stories."""
    from fanstyle.dataset.exports.rebuilding import rebuild_instances
    from fanstyle.dataset.splits.background import settle_backgrounds

    with changing(Workspace.open(data)) as workspace:
        require_clean(workspace)
        rebuilt = rebuild_instances(workspace, path_of(manifest))
        settle_backgrounds(workspace, rebuilt.whole + rebuilt.partial, workers=None)
        settle_results(workspace)
    return rebuilt

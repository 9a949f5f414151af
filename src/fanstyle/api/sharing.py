"""Checking splits, and handing them to others."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.writing import changing, settle_results
from fanstyle.core.errors import FanstyleError
from fanstyle.core.files import replacing, sole_writer
from fanstyle.core.instances import Instance, open_splits, require_instances
from fanstyle.core.pan import PAN
from fanstyle.core.shards import require_clean
from fanstyle.core.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.dataset.exports.rebuilding import Rebuilt
    from fanstyle.dataset.verifying import Verified

log = logging.getLogger(__name__)


def verify(
    *, data: Folder = None, experiments: str | Iterable[str] = (), workers: int | None = None
) -> Verified:
    """Check that sizes hold, hashes match, and no story or near-duplicate chunk is in two splits."""
    from fanstyle.dataset.verifying import verify_instances

    return verify_instances(require_instances(open_splits(data), listed(experiments)), workers)


@dataclass(frozen=True)
class Exported:
    path: Path
    instances: int


def export(
    out: PathLike, *, data: Folder = None, format: str = "parquet", experiments: str | Iterable[str] = ()
) -> Exported:
    """Write the splits to `out`: a new folder for `parquet` and `pan`, a new file for `manifest`."""
    from fanstyle.dataset.exports.hugging_face import export_parquet
    from fanstyle.dataset.exports.manifest import export_manifest
    from fanstyle.dataset.exports.pan import export_pan

    if format not in ("parquet", "pan", "manifest"):
        raise FanstyleError(f"--format must be parquet, pan or manifest, and is {format!r}.")
    workspace, path = Workspace.open(data), path_of(out).resolve()
    instances = _without_pan(require_instances(workspace, listed(experiments)))
    if outdated := [one for one in instances if one.was_cleaned_otherwise(workspace)]:
        raise FanstyleError(
            f"{outdated[0].folder} was sampled before the corpus was cleaned with other options, and may "
            "hold what is now removed. Sample it again, or delete its folder."
        )
    is_empty_folder = path.is_dir() and not any(path.iterdir()) and path != Path.cwd()
    if path.exists() and not (is_empty_folder and format != "manifest"):
        raise FanstyleError(f"{path} exists already, and an export overwrites nothing. Name a new place.")
    with sole_writer(path), replacing(path) as draft:
        if format == "pan":
            export_pan(instances, draft)
        else:
            require_clean(workspace)
            (export_parquet if format == "parquet" else export_manifest)(workspace, instances, draft)
    return Exported(path, len(instances))


def _without_pan(instances: list[Instance]) -> list[Instance]:
    own = [instance for instance in instances if instance.experiment != PAN]
    reason = "PAN's problems are not exported: share their folders, which `sample --from` reads."
    if not own:
        raise FanstyleError(reason)
    if len(own) < len(instances):
        log.warning(reason)
    return own


def rebuild(manifest: PathLike, *, data: Folder = None) -> Rebuilt:
    """Make the splits of an exported manifest from this workspace's own copies of the stories."""
    from fanstyle.dataset.background import settle_backgrounds
    from fanstyle.dataset.exports.rebuilding import rebuild_instances

    with changing(Workspace.open(data)) as workspace:
        require_clean(workspace)
        rebuilt = rebuild_instances(workspace, path_of(manifest))
        settle_backgrounds(workspace, rebuilt.whole + rebuilt.partial, workers=None)
        settle_results(workspace)
    return rebuilt

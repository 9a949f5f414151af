"""Where instances and results go that no longer fit the corpus. Only `forget` deletes them."""

from pathlib import Path

from fanstyle.core.digests import digest, file_digest
from fanstyle.core.storage.files import discard
from fanstyle.core.storage.workspace import Workspace


def aside(workspace: Workspace) -> Workspace:
    """It has `splits/` and `results/` like a workspace. Each name in them ends in a hash of the content."""
    return Workspace(workspace.set_aside)


def set_instance_aside(workspace: Workspace, folder: Path) -> None:
    if folder.exists():
        _move(folder, aside(workspace).splits / folder.relative_to(workspace.splits))


def set_job_aside(workspace: Workspace, folder: Path) -> None:
    workspace.discard_report()
    _move(folder, aside(workspace).results / folder.relative_to(workspace.results))


def place_of_job(workspace: Workspace, folder: Path) -> Path:
    """Where a job lay before it was set aside."""
    place = workspace.results / folder.relative_to(aside(workspace).results)
    return place.with_name(place.name.rpartition("-")[0])


def _move(folder: Path, place: Path) -> None:
    content = digest([file_digest(file) for file in sorted(folder.rglob("*")) if file.is_file()])
    target = place.with_name(f"{place.name}-{content}")
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        discard(folder)
    else:
        folder.rename(target)

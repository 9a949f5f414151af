"""Which stories' text a workspace has exported, and where to, so that `forget` can name those places."""

from collections.abc import Iterable, Set
from pathlib import Path
from typing import TypedDict

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import write_json
from fanstyle.core.storage.pseudonyms import load_key
from fanstyle.core.storage.versions import FORMAT_VERSION, read_record
from fanstyle.core.storage.workspace import Workspace


class _Export(TypedDict):
    path: str
    stories: list[str]


class _Log(TypedDict):
    exports: list[_Export]


def record_export(workspace: Workspace, path: Path, stories: Iterable[str]) -> None:
    """`stories` go by their ids, which are stored as keyed hashes. An earlier export may have been moved."""
    entry = _Export(path=str(path), stories=sorted(_hashes(workspace, stories)))
    exports = [*(one for one in _exports(workspace) if one != entry), entry]
    write_json(workspace.exports, {"format_version": FORMAT_VERSION, "exports": exports}, private=True)


def exports_holding(workspace: Workspace, stories: Set[str]) -> list[str]:
    hashes = _hashes(workspace, stories)
    return sorted({one["path"] for one in _exports(workspace) if hashes.intersection(one["stories"])})


def _exports(workspace: Workspace) -> list[_Export]:
    if not workspace.exports.exists():
        return []
    try:
        return read_record(workspace.exports, _Log)["exports"]
    except FanstyleError as error:
        raise FanstyleError(f"{error} If you delete it, `forget` cannot name the earlier exports.") from error


def _hashes(workspace: Workspace, stories: Iterable[str]) -> set[str]:
    key = load_key(workspace).hex()
    return {digest(key, "exported", story) for story in stories}

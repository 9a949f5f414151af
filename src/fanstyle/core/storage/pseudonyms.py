"""Keyed pseudonyms. A plain hash of a public account number could be undone by trying every number."""

import hmac
import re
import secrets

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import replacing
from fanstyle.core.storage.workspace import Workspace

_KEY_BYTES = 32
_DIGITS = 20  # 80 bits: among ten million names, two are alike in one corpus of 10^10
PSEUDONYM = re.compile(rf"[as]_[0-9a-f]{{{_DIGITS}}}")


def load_key(workspace: Workspace) -> bytes:
    """The workspace's secret. It is made on first use, for which the workspace must be locked."""
    if not (workspace.key_file.exists() or has_lost_key(workspace)):
        make_key(workspace)
    if (key := stored_key(workspace)) is None:
        cause = "damaged" if workspace.key_file.exists() else "missing"
        raise FanstyleError(
            f"{workspace.key_file} is {cause}. Restore it from a copy of this workspace. If there is none, "
            f"run {workspace.command('repair')}, which gives every author and story a new pseudonym."
        )
    return key


def has_lost_key(workspace: Workspace) -> bool:
    state = workspace.state() if workspace.state_file.exists() else {}
    has_had_one = workspace.key_file.exists() or "key" in state or "clean" in state
    return has_had_one and stored_key(workspace) is None


def stored_key(workspace: Workspace) -> bytes | None:
    """None unless the file holds the very key that the workspace was made with."""
    try:
        key = bytes.fromhex(workspace.key_file.read_text(encoding="ascii"))
    except (ValueError, FileNotFoundError):
        return None
    recorded = workspace.state().get("key") if workspace.state_file.exists() else None
    return key if len(key) == _KEY_BYTES and recorded in (None, digest(key.hex())) else None


def make_key(workspace: Workspace) -> None:
    key = secrets.token_hex(_KEY_BYTES)
    with replacing(workspace.key_file) as draft:
        draft.touch(mode=0o600)
        draft.write_text(key + "\n", encoding="ascii")
    if workspace.state_file.exists():
        workspace.record(key=digest(key))


def record_key(workspace: Workspace) -> None:
    if key := stored_key(workspace):
        workspace.record(key=digest(key.hex()))


def author_pseudonym(key: bytes, author_id: str) -> str:
    return _pseudonym(key, "a", author_id)


def story_pseudonym(key: bytes, story_id: str) -> str:
    return _pseudonym(key, "s", story_id)


def _pseudonym(key: bytes, kind: str, identifier: str) -> str:
    # The kind is signed too, since an author and a story may have the same number.
    return f"{kind}_{hmac.digest(key, f'{kind}:{identifier}'.encode(), 'sha256').hex()[:_DIGITS]}"

"""Brings a workspace of an earlier format up to date. Readers need none of this; the first writer does it."""

import logging
from collections.abc import Callable

from fanstyle.core.storage.inventory import record_shards
from fanstyle.core.storage.pseudonyms import record_key
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace

# The steps that lead to each format. After a kill all of them run again, so each must bear repeating.
STEPS: dict[int, tuple[Callable[[Workspace], None], ...]] = {
    2: (Workspace.make_private, record_shards, record_key),
}

log = logging.getLogger(__name__)


def migrate(workspace: Workspace) -> None:
    """For a locked workspace. A version is recorded only once all of its steps are done."""
    for version in range(workspace.state()["format_version"] + 1, FORMAT_VERSION + 1):
        log.info("Upgrading %s to format %d, which earlier releases cannot open.", workspace.root, version)
        for step in STEPS[version]:
            step(workspace)
        workspace.record(format_version=version)

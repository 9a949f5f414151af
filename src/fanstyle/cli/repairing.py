"""repair."""

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import say
from fanstyle.core.storage.workspace import Workspace


def repair(data: flags.Data = None) -> None:
    """Go on without raw shards or a key that are lost for good."""
    repaired = fanstyle.repair(data=data)
    if repaired.restored:
        say(
            "\n  ".join(
                ["These shards are whole again, from the restored ones:", *map(str, repaired.restored)]
            )
        )
    if repaired.shards:
        say(
            "\n  ".join(
                ["These shards were missing or damaged, and are given up:", *map(str, repaired.shards)]
            )
        )
        say("Import or crawl their stories again. Until then, one that they corrected has its earlier text.")
    if repaired.has_new_key:
        say("The key was lost, and there is a new one. Every author and story gets a new pseudonym.")
    if repaired.restored or repaired.shards or repaired.has_new_key:
        say(f"Next: {Workspace(data).command('clean')}")
    else:
        say("The raw shards and the key are sound, so nothing was changed.")

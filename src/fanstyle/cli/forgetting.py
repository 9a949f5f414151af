"""forget."""

from typing import Annotated

from typer import Option

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import counted, say


def forget(
    data: flags.Data = None,
    author: Annotated[
        list[str] | None, Option(metavar="ID", help="An id, name or pseudonym. Repeatable.")
    ] = None,
    story: Annotated[list[str] | None, Option(metavar="ID", help="An id or pseudonym. Repeatable.")] = None,
) -> None:
    """Erase an author or a story from the workspace, for good."""
    erased = fanstyle.forget(data=data, authors=author or (), stories=story or ())
    say(f"Erased {counted(erased.stories, 'story', 'stories')}. Later imports and crawls leave them out.")
    for kind, names in (("splits", erased.instances), ("results", erased.results)):
        if names:
            say("\n  ".join([f"These {kind} were stale, and are deleted:", *names]))
    if erased.instances:
        say("Sample and benchmark again to replace them. Exports and copies elsewhere are not reached.")

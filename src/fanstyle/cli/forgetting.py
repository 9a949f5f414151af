"""forget."""

from typing import Annotated

from typer import Option

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import say


def forget(
    data: flags.Data = None,
    author: Annotated[
        list[str] | None, Option(metavar="ID", help="An id, name or pseudonym. Repeatable.")
    ] = None,
    story: Annotated[list[str] | None, Option(metavar="ID", help="An id or pseudonym. Repeatable.")] = None,
    stale: Annotated[
        bool, Option("--stale", help="Delete the splits and results that no longer fit the corpus.")
    ] = False,
) -> None:
    """Erase an author or a story from the workspace, for good."""
    say(str(fanstyle.forget(data=data, authors=author or (), stories=story or (), stale=stale)))

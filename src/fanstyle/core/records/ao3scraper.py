"""How the tables of AO3Scraper write a work's authors and tags."""

import ast

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.accounts import account_in, ao3_author

MISSING = "null"

_LONGEST_BYLINES = 20_000


def listed_author(cell: str) -> tuple[str, str]:
    """The id and the name for a Python list of bylines, or for the one byline that older versions write."""
    if not cell.startswith("["):
        return ao3_author([account_in(cell)])
    try:
        bylines = ast.literal_eval(cell) if len(cell) <= _LONGEST_BYLINES else None
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        bylines = None
    if not isinstance(bylines, list) or not all(isinstance(byline, str) for byline in bylines):
        raise BadInputError(f"its author {cell[:40]!r} is no list of names such as ['name']")
    return ao3_author(map(account_in, bylines))


def listed_tags(cell: str) -> tuple[str, ...]:
    """The site allows no comma within a tag."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, cell.split(",")))))

"""What the site's addresses say. Links may be relative, absolute, or rewritten by an archive."""

import re
from urllib.parse import unquote

SECTIONS = ("anime", "book", "cartoon", "comic", "game", "misc", "movie", "play", "tv")

STORY = re.compile(r"(?:^|/)s/([0-9]{1,12})(?:/([0-9]{1,5})(?![^/?#])|(?![^/?#]))")
AUTHOR = re.compile(r"(?:^|/)u/([0-9]{1,12})(?![^/?#])")
FANDOM = re.compile(rf"/(?:{'|'.join(SECTIONS)}|fiction|poetry)/[^/?#]+/?$")
CROSSOVER = re.compile(r"[_-]Crossovers/([0-9]+)/([0-9]+)/?$")


def fandom_address(link: str) -> str | None:
    """The same however a link spells it. A crossover goes by the numbers of its fandoms."""
    if pair := CROSSOVER.search(link):
        return f"crossovers/{pair[1]}/{pair[2]}"
    found = FANDOM.search(link)
    return unquote(found[0]).strip("/").lower().replace("_", "-") if found else None

"""Where a copy of a story can come from, and what follows from that."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    rank: int  # the lower, the further from the site's own markup, and the more its text was converted
    is_own: bool = False  # the user's own texts and labels, of which a site's conventions say nothing
    is_unsure: bool = False  # it writes a crossover as `A, B`, like a fandom with a comma in its name
    joins_fandoms: bool = False  # it writes `A, B` too, but may settle elsewhere what that means


# Among copies of equal rank, the source that is named later wins.
SOURCES = {
    "table": Source(0, is_own=True),
    "folder": Source(0, is_own=True),
    "pan": Source(0, is_own=True),
    "ao3scraper": Source(0),
    "ffdownloader": Source(1),
    "txt": Source(1, is_unsure=True),
    "fichub": Source(2),
    "ff2ebook": Source(2),
    "html": Source(2, is_unsure=True),
    "epub": Source(2, joins_fandoms=True),
    "ao3_epub": Source(3),
    "ao3_html": Source(3),
    "ao3_page": Source(3),
    "page": Source(3),
    "warc": Source(3),
    "wayback": Source(3),
    "crawl": Source(3),
}

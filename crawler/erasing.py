"""Takes forgotten stories out of the raw data. It is the one case in which a shard is rewritten."""

import re
from collections.abc import Callable

from fanstyle.core.files import Row
from fanstyle.core.forgotten import Forgotten
from fanstyle.core.parquet import read_rows
from fanstyle.core.shards import UNRECOGNISED_PAGES, raw_shards, shard_number
from fanstyle.core.storage.inventory import replace_raw_shard
from fanstyle.core.workspace import Workspace
from fanstyle.crawler.identifying import identities

_LINK = re.compile(rb"/([su])/([0-9]{1,12})")


def _is_covered(row: Row, forgotten: Forgotten) -> bool:
    return forgotten.covers(row["story_id"], row["author_id"], row.get("author_name"), row.get("source"))


def erase_raw(workspace: Workspace, numbers: set[int], forgotten: Forgotten) -> None:
    """From the story shards of these `numbers`, from the listings, and from the pages that a crawl kept."""
    shards = {shard for shard in raw_shards(workspace) if shard_number(shard) in numbers}
    for shard in sorted(shards | {shard for shard, row in identities(workspace) if forgotten.covers(**row)}):
        replace_raw_shard(
            workspace, shard, [row for row in read_rows(shard) if not _is_covered(row, forgotten)]
        )
    is_forgotten: dict[bytes, Callable[[str], bool]] = {
        b"s": forgotten.has_site_story,
        b"u": forgotten.has_author,
    }
    for page in (workspace.raw / UNRECOGNISED_PAGES).glob("*.html"):
        if any(is_forgotten[kind](number.decode()) for kind, number in _LINK.findall(page.read_bytes())):
            page.unlink()
    workspace.record(unfinished_crawls={})  # they name the profiles that they have read

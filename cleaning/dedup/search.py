"""Finds the copies among all stories, from their fingerprints alone."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from fanstyle.cleaning.shard import FINGERPRINT_TABLE

_QUERY = Path(__file__).with_suffix(".sql")


class _Copy(NamedTuple):
    rank: int  # by age
    shingles: int
    author_id: str
    story_id: str
    file: str


_Pair = tuple[_Copy, _Copy, str]


def find_duplicates(folders: list[Path]) -> dict[str, dict[str, str]]:
    """By the name of a folder: its stories that are to be dropped, each with the reason."""
    from fanstyle.core.storage.connections import connect, literal_path

    files = [literal_path(folder.resolve() / f"{FINGERPRINT_TABLE}.parquet") for folder in folders]
    with connect(memory_limit="600MB", threads="2") as database:
        found = database.execute(_QUERY.read_text(encoding="utf-8"), {"files": files}).fetchall()
    duplicates: dict[str, dict[str, str]] = defaultdict(dict)
    for copy, reason in _dropped([(_Copy(*one), _Copy(*other), how) for one, other, how in found]).items():
        duplicates[Path(copy.file).parent.name][copy.story_id] = reason
    return duplicates


def _dropped(pairs: list[_Pair]) -> dict[_Copy, str]:
    """Within an account the fuller copy stays, and between accounts the earlier.

    A story is as old as its account's first copy, or a repost could oust the finished one.
    """
    earlier: dict[_Copy, _Copy] = {}

    def first(copy: _Copy) -> _Copy:
        while copy in earlier:
            earlier[copy] = earlier.get(earlier[copy], earlier[copy])  # shortens the next search
            copy = earlier[copy]
        return copy

    def claim(copy: _Copy) -> tuple[int, int, int]:
        return first(copy).rank, -copy.shingles, copy.rank

    for one, other, _ in pairs:
        if one.author_id == other.author_id and len(firsts := {first(one), first(other)}) > 1:
            earlier[max(firsts)] = min(firsts)
    reasons: dict[_Copy, set[str]] = defaultdict(set)
    for one, other, how in pairs:
        reasons[max(one, other, key=claim)].add(how if one.author_id == other.author_id else "repost")
    return {copy: min(found) for copy, found in reasons.items()}

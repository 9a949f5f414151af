"""Finds the copies among all stories, from their fingerprints alone."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_QUERY = Path(__file__).with_suffix(".sql")


class Duplicate(NamedTuple):
    reason: str
    original: str  # the id of the story that it matched, which is a kept one if it matched any


class _Copy(NamedTuple):
    rank: int  # by age
    shingles: int
    author_id: str
    story_id: str
    file: str


_Pair = tuple[_Copy, _Copy, str]


def find_duplicates(
    index: Path, files: Mapping[str, Path], workers: int | None
) -> dict[str, dict[str, Duplicate]]:
    """The stories that are to be dropped, by id, among those whose fingerprints are in the files."""
    from fanstyle.core.storage.connections import connect, literal_path

    if not files:
        return {}
    paths = [literal_path(file.resolve()) for file in files.values()]
    with connect(memory_limit="600MB", threads="2") as database:
        found = database.execute(_QUERY.read_text(encoding="utf-8"), {"files": paths}).fetchall()
    pairs = [(_Copy(*one), _Copy(*other), how) for one, other, how in found]
    keys = {file.parent.name: key for key, file in files.items()}
    key_of = {copy.story_id: keys[Path(copy.file).parent.name] for pair in pairs for copy in pair[:2]}
    duplicates: dict[str, dict[str, Duplicate]] = defaultdict(dict)
    for story_id, duplicate in _dropped(pairs).items():
        duplicates[key_of[story_id]][story_id] = duplicate
    return duplicates


def _dropped(pairs: list[_Pair]) -> dict[str, Duplicate]:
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
    matches: dict[_Copy, list[tuple[str, _Copy]]] = defaultdict(list)
    for one, other, how in pairs:
        better, worse = sorted((one, other), key=claim)
        matches[worse].append((how if one.author_id == other.author_id else "repost", better))
    return {
        copy.story_id: Duplicate(min(found)[0], min((better for _, better in found), key=claim).story_id)
        for copy, found in matches.items()
    }

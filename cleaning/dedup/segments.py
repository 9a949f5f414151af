"""The files that hold the entries, a few thousand each, so that a story is erased by writing one again."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from fanstyle.cleaning.dedup.archive import Archive, write_archive
from fanstyle.cleaning.dedup.arrays import Array, among, distinct
from fanstyle.cleaning.dedup.entries import BANDS, PROBES, STORY, Entries, filter_bytes

GROUPS = 8  # of bands, which are stored band by band
GROUP_BANDS = BANDS // GROUPS
_BLOCK_ROWS = 256  # of probes and filters, which are stored by author

_COLUMNS = STORY.names or ()


class Segment:
    def __init__(self, path: Path, size: int) -> None:
        self.path, self.size = path, size
        self._archive = Archive(path)

    def column(self, name: str) -> Array:
        return np.frombuffer(self._archive.read(name), STORY[name])

    def band_group(self, group: int) -> Array:
        """A row for each band."""
        return np.frombuffer(self._archive.read(f"bands {group}"), "<u4").reshape(GROUP_BANDS, self.size)

    def stories(self, rows: Array) -> Array:
        stories = np.empty(len(rows), STORY)
        for name in _COLUMNS:
            stories[name] = self.column(name)[rows]
        return stories

    def ids(self, rows: Array) -> Array:
        return np.array(json.loads(self._archive.read("ids")), object)[rows]

    def bands(self, rows: Array) -> Array:
        return np.concatenate([self.band_group(group).take(rows, 1) for group in range(GROUPS)]).T.copy()

    def probes(self, rows: Array) -> Array:
        probes, _, places = self._blocks("probes", rows)
        return np.frombuffer(probes, "<u4").reshape(-1, PROBES)[places]

    def filters(self, rows: Array) -> Array:
        filters, read, places = self._blocks("filters", rows)
        cuts = np.append(0, np.cumsum(filter_bytes(self.column("sampled")[read]), dtype=int))
        return np.array([filters[cuts[place] : cuts[place + 1]] for place in places.tolist()], object)

    def entries(self, rows: Array) -> Entries:
        readers = self.stories, self.ids, self.bands, self.probes, self.filters
        return Entries._make(read(rows) for read in readers)

    def _blocks(self, name: str, rows: Array) -> tuple[bytes, Array, Array]:
        """The blocks that hold these rows, all of their rows, and the places of these among them."""
        blocks = distinct(rows // _BLOCK_ROWS)
        read = (blocks[:, None] * _BLOCK_ROWS + np.arange(_BLOCK_ROWS)).ravel()
        pieces = b"".join(self._archive.read(f"{name} {block}") for block in blocks)
        return pieces, read[read < self.size], np.searchsorted(read, rows)


def write_segment(folder: Path, entries: Entries) -> Segment:
    """It is named after its content, so it never takes the place of one that is still needed."""
    stories, ids, bands, probes, filters = entries.take(np.argsort(entries.stories["author"]))
    pieces = {name: stories[name].tobytes() for name in _COLUMNS} | {"ids": json.dumps(ids.tolist()).encode()}
    for group, columns in enumerate(np.split(bands, GROUPS, axis=1)):
        pieces[f"bands {group}"] = columns.T.tobytes()
    for block, start in enumerate(range(0, len(stories), _BLOCK_ROWS)):
        pieces[f"probes {block}"] = probes[start : start + _BLOCK_ROWS].tobytes()
        pieces[f"filters {block}"] = b"".join(filters[start : start + _BLOCK_ROWS])
    path = folder / f"{hashlib.sha256(pieces['key']).hexdigest()[:24]}.segment"
    write_archive(path, pieces)
    return Segment(path, len(stories))


class Change:
    """The stories from before a change, and then the new ones. A story's position is its row among them."""

    def __init__(self, old: Sequence[Segment], new: Sequence[Segment], gone_keys: Array) -> None:
        self.segments = [*old, *new]
        self.starts = np.cumsum([0, *(segment.size for segment in self.segments)])
        self.first_new, self.size = int(self.starts[len(old)]), int(self.starts[-1])
        self.gone = np.empty(0, np.intp)
        if len(gone_keys):
            self.gone = np.flatnonzero(among(self.whole_column("key"), gone_keys))

    def changed(self) -> Array:
        return np.append(self.gone, np.arange(self.first_new, self.size))

    def was_there(self, positions: Array) -> Array:
        return positions < self.first_new

    def is_there(self, positions: Array) -> Array:
        there = np.ones(self.size, bool)
        there[self.gone] = False
        return there[positions]

    def whole_column(self, name: str) -> Array:
        return np.concatenate([segment.column(name) for segment in self.segments])

    def column(self, name: str, positions: Array) -> Array:
        return self.read(lambda segment, rows: segment.column(name)[rows], positions)

    def read(self, reader: Callable[[Segment, Array], Array], positions: Array) -> Array:
        """The positions must ascend. Only the segments that hold them are opened."""
        parts = [reader(segment, rows) for segment, rows in self.by_segment(positions)]
        return np.concatenate(parts) if parts else reader(self.segments[-1], positions)

    def by_segment(self, positions: Array) -> Iterator[tuple[Segment, Array]]:
        cuts = np.searchsorted(positions, self.starts)
        for one in np.flatnonzero(np.diff(cuts)):
            yield self.segments[one], positions[cuts[one] : cuts[one + 1]] - self.starts[one]

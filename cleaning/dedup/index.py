"""The state of the index. It is one file, so a change takes effect whole or not at all."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fanstyle.cleaning.dedup.archive import Archive, DamagedIndexError, write_archive
from fanstyle.cleaning.dedup.arrays import Array
from fanstyle.cleaning.dedup.buckets import LINKED
from fanstyle.cleaning.dedup.entries import STORY
from fanstyle.cleaning.dedup.minhash import FINGERPRINT_VERSION
from fanstyle.cleaning.dedup.segments import Segment
from fanstyle.core.storage.files import remove

INDEX_VERSION = 1  # raise it when the files or the rules for pairs change, and the index is made again

_STATE = "state"


class Matches(NamedTuple):
    stories: Array = np.empty(0, STORY)  # those in a pair or of the same words as another, the oldest first
    ids: Array = np.empty(0, object)
    linked: Array = np.empty(0, LINKED)
    contained: Array = np.empty((0, 2), "<u8")  # the keys of a fragment and its whole


class Index(NamedTuple):
    shards: dict[str, Array]  # the keys of each one's stories, row by row
    segments: list[Segment]
    matches: Matches


EMPTY = Index({}, [], Matches())


def load_index(folder: Path) -> Index:
    read = Archive(folder / _STATE).read
    if read("version") != _version():
        raise DamagedIndexError(f"{folder} is of another version.")
    shards, segments, ids = json.loads(read("names"))
    keys = np.split(np.frombuffer(read("keys"), "<u8"), np.cumsum(list(shards.values()), dtype=int))
    matches = Matches(
        np.frombuffer(read("stories"), STORY),
        np.array(ids, object),
        np.frombuffer(read("linked"), LINKED),
        np.frombuffer(read("contained"), "<u8").reshape(-1, 2),
    )
    return Index(
        dict(zip(shards, keys, strict=False)),
        [Segment(folder / name, size) for name, size in segments],
        matches,
    )


def save_index(folder: Path, index: Index) -> None:
    stories, ids, linked, contained = index.matches
    shards = {name: len(keys) for name, keys in index.shards.items()}
    segments = [(segment.path.name, segment.size) for segment in index.segments]
    pieces = {
        "version": _version(),
        "names": json.dumps([shards, segments, ids.tolist()]).encode(),
        "keys": b"".join(keys.tobytes() for keys in index.shards.values()),
        "stories": stories.tobytes(),
        "linked": linked.tobytes(),
        "contained": contained.tobytes(),
    }
    write_archive(folder / _STATE, pieces)


def remove_all_but(folder: Path, index: Index) -> None:
    """Drafts, scratch files and outdated segments go, and with them every trace of a story that is gone."""
    needed = {segment.path.name for segment in index.segments} | ({_STATE} if index.shards else set())
    for path in list(folder.iterdir()):
        if path.name not in needed:
            remove(path)


def _version() -> bytes:
    return f"{INDEX_VERSION} {FINGERPRINT_VERSION}".encode()

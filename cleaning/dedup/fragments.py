"""Finds stories that lie within a longer one of the same account, which signatures cannot show.

A story's probes are sought in the whole samples of the others.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fanstyle.cleaning.dedup.arrays import Array, Sieve, among, distinct, join, packed, places_of, unpacked
from fanstyle.cleaning.dedup.catalogue import Catalogue, Selection, lists, read_selection
from fanstyle.cleaning.dedup.entries import PROBES
from fanstyle.core.storage.files import naming_full_disk

OUTLINE = np.dtype([("key", "<u8"), ("author", "<u8"), ("shingles", "<u4"), ("sampled", "<u4")])

_LEAST_PROBES = 5
_LEADS = 6  # at most five probes may miss, so one of any six is a hit
_SEARCH_SHINGLES = 200_000_000
_COUNTED_AT_ONCE = 50_000


class Search(NamedTuple):
    selection: Selection
    wholes: Array  # in the selection's order
    surveyed_in: Array  # the number of each one's scratch folder
    scratches: list[Path]


def needed_probes(stories: Array) -> Array:
    """Four fifths of them, and one more."""
    needed: Array = (4 * stories["sampled"].clip(_LEAST_PROBES, PROBES) + 9) // 5
    return needed


def is_fragment(stories: Array, wholes: Array, found_probes: Array) -> Array:
    enough: Array = np.count_nonzero(found_probes, axis=1) >= needed_probes(stories)
    return enough & (stories["shingles"] < wholes["shingles"])


def save_probes(scratch: Path, stories: Array, probes: Array) -> None:
    """The stories come by author. What every search reads lies apart from what few do."""
    leads = probes[:, :_LEADS] ^ _salts(stories)[:, None]
    arrays = {"authors": stories["author"], "leads": leads, "stories": stories, "probes": probes}
    with naming_full_disk(scratch):
        scratch.mkdir(exist_ok=True)
        for name, array in arrays.items():
            (scratch / name).write_bytes(array.tobytes())


def searches(wholes_by_scratch: dict[Path, Array], catalogue: Catalogue) -> list[Search]:
    """Each reads neighbouring rows, whose samples fit in memory together."""
    scratches, parts = list(wholes_by_scratch), list(wholes_by_scratch.values())
    wholes, surveyed_in = np.concatenate(parts), np.repeat(np.arange(len(parts)), list(map(len, parts)))
    places = places_of(wholes["key"], catalogue.keys)
    order = np.argsort(places)
    loads = np.cumsum(wholes["shingles"][order]) // _SEARCH_SHINGLES
    return [
        Search(catalogue.select(places[rows]), wholes[rows], surveyed_in[rows], scratches)
        for rows in np.split(order, np.flatnonzero(np.diff(loads)) + 1)
        if len(rows)
    ]


def find_fragments(search: Search) -> Array:
    """All the fragments of the search's stories, as pairs of a fragment's key and its whole's."""
    batches = read_selection(search.selection, ["sample"])
    samples = [sample.copy() for batch, rows in batches for sample in lists(batch["sample"], rows)]
    found = []
    for number in distinct(search.surveyed_in):
        rows = np.flatnonzero(search.surveyed_in == number)
        found.append(
            _contained(search.scratches[number], search.wholes[rows], [samples[row] for row in rows])
        )
    return np.concatenate(found)


def _contained(scratch: Path, wholes: Array, samples: list[Array]) -> Array:
    whole, row = _candidates(scratch, wholes, samples)
    stories, probes = _mapped(scratch / "stories", OUTLINE)[row], _mapped(scratch / "probes", ("<u4", PROBES))
    holds = (stories["author"] == wholes["author"][whole]) & (stories["key"] != wholes["key"][whole])
    candidates = np.flatnonzero(holds)
    for start in range(0, len(candidates), _COUNTED_AT_ONCE):
        part = candidates[start : start + _COUNTED_AT_ONCE]
        sought = probes[row[part]]
        holds[part] = is_fragment(
            stories[part], wholes[whole[part]], sought * _occur(sought, whole[part], samples)
        )
    return np.stack([stories["key"][holds], wholes["key"][whole[holds]]], axis=1)


def _candidates(scratch: Path, wholes: Array, samples: list[Array]) -> tuple[Array, Array]:
    """Pairs of a whole and the row of a story that has a leading probe in its sample."""
    _, rows = join(distinct(wholes["author"]), _mapped(scratch / "authors", "<u8"))
    leads = _mapped(scratch / "leads", ("<u4", _LEADS)).take(rows, axis=0).ravel()
    sieve = Sieve(leads)
    passed = [sieve.sift(sample ^ salt) for sample, salt in zip(samples, _salts(wholes), strict=True)]
    holders = np.repeat(np.arange(len(passed)), list(map(len, passed)))
    shingles, holders = unpacked(np.sort(packed(np.concatenate(passed), holders)))
    met = np.flatnonzero(Sieve(shingles.astype(np.uint32)).passes(leads))
    met = met[np.argsort(leads[met])]
    lead, hit = join(leads[met], shingles)
    return unpacked(distinct(packed(holders[hit], rows[met[lead] // _LEADS])))


def _occur(probes: Array, wholes: Array, samples: list[Array]) -> Array:
    """Whether each probe is in the sample that is named for its row."""
    sieve = Sieve(probes.ravel())
    held = [packed(sieve.sift(samples[whole]), whole) for whole in distinct(wholes)]
    return among(packed(probes, wholes[:, None]), np.concatenate(held))


def _salts(stories: Array) -> Array:
    """They keep the shingles of different accounts apart."""
    return stories["author"].astype(np.uint32)


def _mapped(path: Path, dtype: DTypeLike) -> Array:
    return np.asarray(np.memmap(path, dtype, "r"))

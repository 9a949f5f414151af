"""What `verify` asks of an instance of verification that was sampled from a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from fanstyle.core.records.instances import pairs_of
from fanstyle.core.storage.files import Row
from fanstyle.dataset.sampling.pairs.kinds import KINDS, Kind
from fanstyle.dataset.splits.leakage import are_near_duplicates


def wrong_pairs(most: int, splits: dict[str, list[Row]]) -> Iterator[str]:
    trained = {row["author"] for row in splits.get("train", [])}
    for split, kinds in KINDS.items():
        rows = splits.get(split, [])
        if len(rows) % 2 or not 0 < len(rows) <= 2 * most:
            yield f"{split} has {len(rows)} chunks, and should have two for each of 1 to {most} pairs"
        if split != "train" and (shared := trained.intersection(row["author"] for row in rows)):
            yield f"{split} has {len(shared)} authors of train, first {min(shared)}"
        yield from (f"{split} has {fault}" for fault in _faults(pairs_of(rows), kinds))


def _faults(pairs: list[tuple[Row, Row]], kinds: tuple[Kind, ...]) -> Iterator[str]:
    if wrong := sum(one["story"] == other["story"] for one, other in pairs):
        yield f"{wrong} pairs within one story"
    if wrong := sum(are_near_duplicates(one["text"], other["text"]) for one, other in pairs):
        yield f"{wrong} pairs whose texts repeat each other"
    if twice := len(pairs) - len({frozenset((row["story"], row["chunk"]) for row in pair) for pair in pairs}):
        yield f"{twice} pairs twice"
    authors = defaultdict(list)
    for one, other in pairs:
        kind = Kind(one["author"] == other["author"], one["fandom"] == other["fandom"])
        authors[kind].append({one["author"], other["author"]})
    for kind in KINDS["train"]:
        found, expected = len(authors[kind]), len(pairs) / len(kinds) * (kind in kinds)
        if found != expected:
            yield f"{found} pairs {kind}, and should have {expected:g}"
        elif uses := Counter(author for own in authors[kind] for author in own):
            ((busiest, supplied),) = uses.most_common(1)
            if supplied > (allowed := kind.most_of_author(found, len(uses))):
                yield f"{busiest} in {supplied} of its {found} pairs {kind}, and allows {allowed}"

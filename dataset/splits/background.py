"""Draws the background from the corpus, and records whom it excludes for each instance.

It depends on neither the sampling's seed nor its sizes, so one more sampling changes no stored result.
Where the corpus holds more than the cap, each instance takes the best authors who are not its own until the
cap is reached. The file holds all that any instance takes, so its own authors keep nobody out.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import accumulate, groupby, islice
from operator import itemgetter
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from fanstyle.core.digests import digest, seeded
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.background import Background, BackgroundManifest, Served, background_manifests
from fanstyle.core.records.instances import TEST_SPLITS, Instance, exported_instances, rows_hash
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.files import Row, discard, write_json
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection, fetch_rows, fetch_value
from fanstyle.dataset.corpus.selection import counted_works
from fanstyle.dataset.corpus.texts import StoredStory, read_passages, read_texts, stored_stories, text_hash
from fanstyle.dataset.sampling.chunks import in_turn
from fanstyle.dataset.splits.leakage import CopyFinder
from fanstyle.dataset.splits.writer import distinct_labels

# Raise this when the same corpus would give another background.
BACKGROUND_VERSION = 1

# In chunks. Authors share the total, but none gets less than the least share while they have text for it.
MOST_IN_ALL, MOST_OF_AUTHOR, MOST_OF_WORK = 10_000, 1_000, 100
_LEAST_SHARE = 100
_ENOUGH_OF_WORK = 8  # for its mean; beyond that, one more work tells more than one more chunk
_MOST_AUTHORS = 2_000

_Shares = dict[str, list[Row]]  # by author's id, the best first: stories, each with its `quota` of chunks


@dataclass(frozen=True)
class _Kind:
    """What a background must have in common with the instances that it serves."""

    language: str
    chunk_words: int
    merged_fandoms: dict[str, str]

    @classmethod
    def of(cls, instance: Instance) -> "_Kind":
        sampling = instance.manifest.corpus_sampling
        return cls(sampling.language, sampling.chunk_words or Sizes.chunk_words, sampling.merged_fandoms)

    def is_that_of(self, background: Background) -> bool:
        return all(getattr(background.manifest, name) == value for name, value in asdict(self).items())


def settle_backgrounds(workspace: Workspace, folders: Iterable[Path], workers: int | None) -> None:
    """Bring up to date the backgrounds of the instances in `folders`, which are of the current corpus."""
    kinds = [_Kind.of(Instance.read(folder)) for folder in folders]
    instances = [one for one in exported_instances(workspace) if one.design.is_from_corpus]
    backgrounds = list(_still_of_use(workspace, instances))
    for kind in {digest(asdict(kind)): kind for kind in kinds}.values():
        earlier = next(filter(kind.is_that_of, backgrounds), None)
        _settle(workspace, kind, earlier, [one for one in instances if _Kind.of(one) == kind], workers)


def draw_background(
    workspace: Workspace, language: str, workers: int | None
) -> tuple[list[Row], list[StoredStory]]:
    """The rows that `sample` would export with chunks of the usual size, and the stories they are from."""
    with counted_works(workspace, language, {}) as (connection, _):
        shares, labels = _shares(connection, Sizes.chunk_words, _MOST_AUTHORS)
    stories = [story for author in _within_cap(shares) for story in shares[author]]
    return _rows(stories, labels, Sizes.chunk_words, workers), list(map(StoredStory.from_row, stories))


def write_background(path: Path, manifest: BackgroundManifest, rows: list[Row]) -> None:
    """The manifest goes last, so what a kill leaves fails its hash and is made again."""
    write_parquet(path, rows, SPLIT)
    authors = list(dict.fromkeys(row["author"] for row in rows))
    manifest = replace(manifest, sha256=rows_hash(rows), chunks=len(rows), authors=authors)
    write_json(path.with_suffix(".json"), to_builtins(manifest))


def discard_background(path: Path) -> None:
    discard(path.with_suffix(".json"))
    discard(path.with_suffix(".parquet"))


def _still_of_use(workspace: Workspace, instances: list[Instance]) -> Iterator[Background]:
    """Delete the others: those that are damaged, and those whose kind no instance has any more."""
    for path in background_manifests(workspace.splits):
        try:
            background = Background.read(path)
        except FanstyleError:
            discard_background(path)
            continue
        if any(_Kind.of(instance).is_that_of(background) for instance in instances):
            yield background
        else:
            discard_background(path)


def _settle(
    workspace: Workspace,
    kind: _Kind,
    earlier: Background | None,
    instances: list[Instance],
    workers: int | None,
) -> None:
    with counted_works(workspace, kind.language, kind.merged_fandoms) as (connection, _):
        names = {name for instance in instances for name in instance.manifest.stories}
        named = {story.story: story.author_id for story in stored_stories(connection, "story", names)}
        own = {
            instance.place: author_ids
            for instance in instances
            if (author_ids := _author_ids(connection, instance, named)) is not None
        }
        spare = max(map(len, own.values()), default=0)
        shares, labels = _shares(connection, kind.chunk_words, _MOST_AUTHORS + spare)
    best = _within_cap(shares)
    taken = {place: _within_cap(shares, author_ids) for place, author_ids in own.items()}
    path = earlier.path if earlier else _free_path(workspace, kind)
    if not any(taken.values()):
        discard_background(path)  # there are no other authors
        return
    stored = set(best).union(*taken.values())
    labels = {author: label for author, label in labels.items() if author in stored}
    stories = [story for author in labels for story in shares[author]]
    inputs = [(story["story"], story["inputs"], story["quota"]) for story in stories]
    key = digest(asdict(kind), inputs, labels, BACKGROUND_VERSION)
    standing = earlier if earlier and earlier.manifest.key == key and _is_intact(earlier) else None
    rows = standing.rows() if standing else _rows(stories, labels, kind.chunk_words, workers)
    excluded = {place: sorted(labels[author] for author in ids & stored) for place, ids in own.items()}
    served = dict(_served(instances, excluded, rows, standing.manifest.instances if standing else {}))
    if len(best) < len(shares):
        served = dict(_capped(served, taken, labels, rows))
    if not standing:
        manifest = BackgroundManifest(
            FORMAT_VERSION, **asdict(kind), key=key, instances=served, sha256="", chunks=0, authors=[]
        )
        write_background(path, manifest, rows)
    elif served != standing.manifest.instances:
        write_json(path.with_suffix(".json"), to_builtins(replace(standing.manifest, instances=served)))


def _served(
    instances: list[Instance], excluded: dict[str, list[str]], rows: list[Row], earlier: dict[str, Served]
) -> Iterator[tuple[str, Served]]:
    """Copies are sought only where they were not before. A damaged instance is not served."""
    finder = None
    for instance in (one for one in instances if one.place in excluded):
        entry, known = Served(instance.manifest.data, excluded[instance.place]), earlier.get(instance.place)
        if (
            known
            and known.copies is not None
            and (known.data, known.excludes) == (entry.data, entry.excludes)
        ):
            yield instance.place, replace(entry, copies=known.copies)
            continue
        finder = finder or CopyFinder(rows)
        with suppress(FanstyleError):
            tests = {split: instance.rows(split) for split in TEST_SPLITS.values() if instance.has(split)}
            yield instance.place, replace(entry, copies=sorted(finder.stories(tests, entry.excludes)))


def _capped(
    served: dict[str, Served], taken: dict[str, list[str]], labels: dict[str, str], rows: list[Row]
) -> Iterator[tuple[str, Served]]:
    """With the chunks that each takes, and a hash of them that the rest of the file cannot change."""
    by_label = {label: list(own) for label, own in groupby(rows, itemgetter("author"))}
    hashes = {label: rows_hash(own) for label, own in by_label.items()}
    authors = {row["story"]: row["author"] for row in rows}
    for place, entry in served.items():
        others = {labels[author]: hashes[labels[author]] for author in taken[place]}
        copies = [story for story in entry.copies or () if authors[story] in others]
        chunks = sum(len(by_label[label]) for label in others)
        yield place, replace(entry, chunks=chunks, key=digest(others, copies))


def _is_intact(background: Background) -> bool:
    with suppress(FanstyleError):
        return bool(background.rows())
    return False


def _free_path(workspace: Workspace, kind: _Kind) -> Path:
    is_first = not (workspace.splits / "background.json").exists()
    return workspace.splits / f"background{'' if is_first else '-' + digest(asdict(kind), length=8)}.parquet"


def _author_ids(connection: Connection, instance: Instance, named: dict[str, str]) -> set[str] | None:
    """Who wrote the instance's stories; None if the corpus does not show it for each of its authors."""
    stories = instance.manifest.stories
    if not instance.manifest.rebuilt_from and stories.keys() <= named.keys():
        return {named[story] for story in stories}
    # Rebuilt, or sampled under another key: only the text tells.
    hashes = {story.sha256 for story in stories.values()}
    alike = stored_stories(connection, "tokens", [story.tokens for story in stories.values()])
    found = {story.author_id for story, text in read_texts(alike) if text_hash(text) in hashes}
    return found if len(found) >= len(instance.manifest.authors) else None


def _shares(connection: Connection, chunk_words: int, authors: int) -> tuple[_Shares, dict[str, str]]:
    """What each of so many of the best authors would give, and their names by id."""
    found = fetch_rows(connection, "background_stories", chunk_words=chunk_words, authors=authors)
    # All count, or an instance's author who wrote one longer story would shrink the others' shares.
    sharers = fetch_value(connection, "SELECT count(DISTINCT author) FROM all_works")
    share = min(MOST_OF_AUTHOR, max(_LEAST_SHARE, MOST_IN_ALL // max(1, sharers)))
    shares = {
        author: _divide_share(_across_fandoms(list(own), seeded("background", author)), chunk_words, share)
        for author, own in groupby(found, itemgetter("author_id"))
    }
    names = {author: own[-1]["author"] for author, own in shares.items()}
    return shares, distinct_labels(names)


def _within_cap(shares: _Shares, without: Collection[str] = ()) -> list[str]:
    """The first authors whose shares fit."""
    others = [author for author in shares if author not in without][:_MOST_AUTHORS]
    totals = accumulate(sum(story["quota"] for story in shares[author]) for author in others)
    return [author for author, total in zip(others, totals, strict=True) if total <= MOST_IN_ALL]


def _across_fandoms(stories: list[Row], rng: random.Random) -> list[Row]:
    """A random story of each fandom in turn."""
    by_fandom = defaultdict(list)
    for story in rng.sample(stories, len(stories)):
        by_fandom[story["fandom"]].append(story)
    return in_turn(by_fandom.values())


def _divide_share(stories: list[Row], chunk_words: int, share: int) -> list[Row]:
    """Evenly, among the first stories that make up the share with enough chunks each."""
    supplies: list[int] = []
    covered = 0
    for story in stories:
        if covered < share:
            supplies.append(min(story["tokens"] // chunk_words, MOST_OF_WORK))
            covered += min(supplies[-1], _ENOUGH_OF_WORK)
    turns = (number for turn in range(MOST_OF_WORK) for number, has in enumerate(supplies) if turn < has)
    return [stories[number] | {"quota": quota} for number, quota in Counter(islice(turns, share)).items()]


def _rows(stories: list[Row], labels: dict[str, str], chunk_words: int, workers: int | None) -> list[Row]:
    quotas = {StoredStory.from_row(story): story["quota"] for story in stories}
    passages = read_passages(quotas, chunk_words, "background", workers)
    named = (story | {"author": labels[story["author_id"]]} for story in stories)
    return [row for story in named for row in passages[story["story_id"]].rows(story)]

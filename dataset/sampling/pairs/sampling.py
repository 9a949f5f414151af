"""Samples instances of verification from the corpus, and exports those that do not stand already."""

import json
import logging
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from fanstyle.core.digests import seeded
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import discard_instance
from fanstyle.core.records.manifests import StoryEntry
from fanstyle.core.records.samplings import PairSampling
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection, fetch_rows, fetch_value
from fanstyle.dataset.corpus.fandom_groups import read_namesakes
from fanstyle.dataset.corpus.selection import counted_works
from fanstyle.dataset.corpus.texts import StoredStory, read_chunks
from fanstyle.dataset.counting.advice import (
    LEAST_USABLE_SHARE,
    NO_FANDOMS,
    chunk_lengths,
    fitting_chunk,
    namesakes_hint,
    usable_share,
)
from fanstyle.dataset.sampling.pairs.drawing import (
    STORY,
    Pairs,
    Stories,
    balanced,
    draw_pairs,
    fandom_pairs,
    lacking_kind,
)
from fanstyle.dataset.sampling.pairs.kinds import Numbers
from fanstyle.dataset.splits.leakage import SeenText, are_near_duplicates
from fanstyle.dataset.splits.writer import (
    Planned,
    Sampled,
    describe,
    distinct_labels,
    due_folders,
    earlier_folders,
    last_number,
)

log = logging.getLogger(__name__)

# Raise this when the same stories would give other pairs.
PAIRS_VERSION = 1


@dataclass(frozen=True)
class _PlannedPairs(Planned):
    drawn: dict[str, Pairs]
    labels: dict[int, Row]  # of the drawn stories, by their places


def read_stories(connection: Connection, chunk_words: int) -> tuple[Stories, pa.Table]:
    """From the view `works`, with its rows in the same order."""
    query = f"SELECT author, fandom, * EXCLUDE (author, fandom) FROM works WHERE tokens >= {chunk_words:d}"
    table = connection.sql(f"{query} ORDER BY ALL").to_arrow_table()
    authors = table["author"].combine_chunks().dictionary_encode()
    fandoms = table["fandom"].cast(pa.string()).combine_chunks().dictionary_encode()
    numbers = {name: number for number, name in enumerate(fandoms.dictionary.to_pylist())}
    namesakes = [
        [numbers[one] for one in pair] for pair in read_namesakes(connection) if {*pair} <= numbers.keys()
    ]
    stories = Stories(
        authors.indices.to_numpy().astype(np.int64),
        fandoms.indices.to_numpy().astype(np.int64),
        table["tokens"].to_numpy().astype(np.int64) // chunk_words,
        fandom_pairs(*np.array(namesakes, np.int64).reshape(-1, 2).T),
    )
    return stories, table


def sample_pairs(
    workspace: Workspace,
    sampling: PairSampling,
    experiment: str,
    instances: int,
    workers: int | None,
    *,
    may_shorten: bool,
) -> Sampled:
    """Each instance divides the authors anew. With `may_shorten`, chunks are as short as the corpus needs."""
    with counted_works(workspace, sampling.language, sampling.merged_fandoms) as (connection, _):
        sampling, stories, table, first = _first_draw(connection, sampling, experiment, may_shorten)
        earlier = earlier_folders(workspace, experiment, sampling)
        planned = []
        for number in range(1, max(instances, last_number(earlier)) + 1):
            if drawn := first if number == 1 else _draw(stories, sampling, number):
                labels = _labels(connection, table, drawn)
                planned.append(_plan(workspace, sampling, experiment, number, drawn, labels))
    asked = planned[:instances]
    due = due_folders(workspace, earlier, planned, asked)
    for one in asked:
        if one.folder in due:
            _export(workspace, one, stories, sampling, workers)
    if not (made := [one.folder for one in asked if one.folder.exists()]):
        raise FanstyleError(f"There is no {experiment} instance: too many of the texts repeat each other.")
    return Sampled.of(experiment, made, exported=len(due.intersection(made)))


def _draw(stories: Stories, sampling: PairSampling, number: int) -> dict[str, Pairs] | None:
    return draw_pairs(stories, sampling.pairs, seeded("pairs", sampling.seed, number).getrandbits(64))


def _first_draw(
    connection: Connection, sampling: PairSampling, experiment: str, may_shorten: bool
) -> tuple[PairSampling, Stories, pa.Table, dict[str, Pairs]]:
    """With the longest chunks that give an instance."""
    refusal = f"There is no {experiment} instance"
    if not fetch_value(connection, "SELECT count(*) FROM (FROM works LIMIT 1)"):
        raise FanstyleError(f"{refusal}: {NO_FANDOMS}")
    asked = longest = sampling.chunk_words
    if may_shorten and usable_share(connection, asked) < LEAST_USABLE_SHARE:
        longest = fitting_chunk(connection, asked)
    causes = []
    for length in chunk_lengths(longest):
        shortened = replace(sampling, chunk_words=length)
        stories, table = read_stories(connection, length)
        if kind := lacking_kind(stories):
            causes.append(f"fewer than four authors can supply a pair of different stories {kind}")
        elif not (drawn := _draw(stories, shortened, 1)):
            causes.append(
                "the authors cannot be divided so that training and test both have every kind of pair"
            )
        elif length == asked or may_shorten:
            if length != asked:
                log.warning("The stories are short, so %s takes chunks of %d words.", experiment, length)
            return shortened, stories, table, drawn
        else:
            raise FanstyleError(
                f"{refusal} with chunks of {asked:,} words: {causes[0]}.\n"
                f"The nearest size that works is --chunk-words {length}"
            )
    raise FanstyleError(
        f"{refusal}: {causes[-1]}{namesakes_hint(read_namesakes(connection))}. Add stories: it takes four "
        "authors who share fandoms (topics), each with two stories in one fandom and a third in another. "
        "`sample --experiment cross-topic` needs only two authors."
    )


def _labels(connection: Connection, table: pa.Table, drawn: dict[str, Pairs]) -> dict[int, Row]:
    places = np.unique(
        np.concatenate([own[:, :, STORY] for kinds in drawn.values() for own in kinds.values()])
    )
    ids = table["story_id"].take(places).to_pylist()
    rows = {row["story_id"]: row for row in fetch_rows(connection, "paired_stories", ids=json.dumps(ids))}
    names = distinct_labels({row["author_id"]: row["author"] for row in rows.values()})
    return {
        place: rows[story_id] | {"author": names[rows[story_id]["author_id"]]}
        for place, story_id in zip(places.tolist(), ids, strict=True)
    }


def _plan(
    workspace: Workspace,
    sampling: PairSampling,
    experiment: str,
    number: int,
    drawn: dict[str, Pairs],
    labels: dict[int, Row],
) -> _PlannedPairs:
    """Its authors and fandoms are known only once the text has been read."""
    description = describe(workspace, experiment, sampling, number, authors=[], fandoms=[], train_steps=[])
    inputs = [
        [(row["story"], row["author"], row["fandom"], row["inputs"]) for row in labels.values()],
        [pairs.tolist() for kinds in drawn.values() for pairs in kinds.values()],
    ]
    one = Planned.of(workspace, description, inputs, PAIRS_VERSION)
    return _PlannedPairs(one.folder, description, one.key, drawn, labels)


def _export(
    workspace: Workspace,
    planned: _PlannedPairs,
    stories: Stories,
    sampling: PairSampling,
    workers: int | None,
) -> None:
    stored = {place: StoredStory.from_row(row) for place, row in planned.labels.items()}
    wanted = defaultdict(set)
    for kinds in planned.drawn.values():
        for place, chunk in np.concatenate(list(kinds.values())).reshape(-1, 2).tolist():
            wanted[stored[place]].add(chunk)
    passages = read_chunks(wanted, sampling.chunk_words, workers)
    rows = {
        (place, row["chunk"]): row
        for place, labels in planned.labels.items()
        for row in passages[labels["story_id"]].rows(labels)
    }
    splits, trained = {}, SeenText()
    for split, kinds in planned.drawn.items():
        fresh = {kind: _without_copies(pairs, rows, trained) for kind, pairs in kinds.items()}
        pairs = balanced(stories, fresh, sampling.pairs).tolist()
        if not pairs:
            log.warning("%s is left out: too many of its texts repeat each other.", planned.folder)
            discard_instance(workspace, planned.folder)
            return
        # Neither a pair's number nor the order of its texts may tell its kind.
        rng = seeded("order", sampling.seed, split)
        splits[split] = [
            rows[place, chunk]
            for pair in rng.sample(pairs, len(pairs))
            for place, chunk in rng.sample(pair, 2)
        ]
        if split == "train":
            trained.add({row["text"] for row in splits[split]})
    numbers = [len(own) // 2 for own in splits.values()]
    if min(numbers) < sampling.pairs // 4 * 4:
        log.warning(
            "The corpus gives %d training, %d normal and %d swapped pairs, not %d of each: no pair is taken "
            "twice, and no author may supply more than their share.",
            *(*numbers, sampling.pairs),
        )
    used = [row for own in splits.values() for row in own]
    names = {row["story"] for row in used}
    entries = {
        story.story: StoryEntry(passages[story.story_id].sha256, story.tokens)
        for story in stored.values()
        if story.story in names
    }
    authors, fandoms = (sorted({row[label] for row in used}) for label in ("author", "fandom"))
    planned.write(entries, splits, authors=authors, fandoms=fandoms)


def _without_copies(pairs: Numbers, rows: dict[tuple[int, int], Row], trained: SeenText) -> Numbers:
    """Neither text may repeat the other, or the training text."""
    texts = ([rows[place, chunk]["text"] for place, chunk in pair] for pair in pairs.tolist())
    is_copy = [are_near_duplicates(*pair) or any(map(trained.is_near_duplicate, pair)) for pair in texts]
    return np.delete(pairs, np.flatnonzero(is_copy), axis=0)

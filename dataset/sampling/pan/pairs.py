"""Makes an instance of verification pairs in PAN's format. Its texts stay whole and uncleaned."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from fanstyle.core.decoding import decode_name
from fanstyle.core.digests import digest, seeded
from fanstyle.core.errors import FanstyleError, Skipped, require_at_least
from fanstyle.core.records.manifests import Description, StoryEntry
from fanstyle.core.records.samplings import PanSampling, stored_sampling
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import count_tokens
from fanstyle.dataset.corpus.texts import text_hash
from fanstyle.dataset.sampling.pan.pair_files import Pair, PairSet, find_pair_sets
from fanstyle.dataset.splits.writer import Planned, Sampled

log = logging.getLogger(__name__)

# Raise this when the same files would give another instance.
PAN_PAIRS_VERSION = 1
_MOST_BYTES = 10**9  # of a split's text, which is held in memory


@dataclass(frozen=True)
class PublishedPairs:
    sampling: PanSampling
    language: str
    splits: dict[str, list[Row]]
    skipped: tuple[Skipped, ...]


def read_pairs(folder: Path, language: str, most: int | None, seed: int) -> PublishedPairs:
    """A training set and a test set, or one that is divided. Each gives `most` pairs at random, or all."""
    require_at_least("--pairs", most, 4)
    sets = _roles(folder, find_pair_sets(folder))
    is_divided = len(sets) == 1
    for one in sets.values():
        if not most and one.pairs.stat().st_size > _MOST_BYTES * (1 + is_divided):
            raise _too_large(one)
    skipped: list[Skipped] = []
    chosen = {split: one.index(skipped) for split, one in sets.items()}
    if is_divided:
        chosen, sets = _divide(chosen["test"], seed), dict.fromkeys(("train", "test"), sets["test"])
    chosen["train"] = _apart_from_tests(chosen)
    splits = {}
    for split, pairs in chosen.items():
        if most and most < len(pairs):
            pairs = sorted(seeded("pairs", seed, split).sample(pairs, most))
        if len({pair.is_same for pair in pairs}) < 2:
            first = f" {skipped[0]}." if skipped else ""
            raise FanstyleError(
                f"{sets[split].pairs} gives {len(pairs):,} pairs for {split}, and there must be some by one "
                f"author and some by two.{first}"
            )
        if sum(pair.length for pair in pairs) > _MOST_BYTES:
            raise _too_large(sets[split])
        splits[split] = sets[split].rows(pairs)
    name = decode_name(os.fsencode(folder.resolve().name))
    caption = f"whole texts of {name}" + ", divided by author" * is_divided
    caption += f"; up to {most:,} pairs in training and in each test" if most else ""
    caption += f"; seed {seed}" * bool(most or is_divided)
    stories = [row["story"] for rows in splits.values() for row in rows]
    key = digest(caption, language, stories, length=8)
    return PublishedPairs(PanSampling(caption, key), language, splits, tuple(skipped))


def sample_pan_pairs(workspace: Workspace, experiment: str, published: PublishedPairs) -> Sampled:
    rows = [row for rows in published.splits.values() for row in rows]
    description = Description(
        experiment=experiment,
        instance=f"{published.sampling.collection}-01",
        language=published.language,
        synthetic=False,
        stored_sampling=stored_sampling(published.sampling),
        cleaning=None,
        target="author",
        train_steps=[],
        authors=sorted({row["author"] for row in rows}),
        fandoms=sorted({row["fandom"] for row in rows}),
    )
    labels = [(row["author"], row["fandom"], row["story"]) for row in rows]
    planned = Planned.of(workspace, description, labels, PAN_PAIRS_VERSION)
    if is_due := not planned.stands:
        texts = {row["story"]: row["text"] for row in rows}
        stories = {name: StoryEntry(text_hash(text), count_tokens(text)) for name, text in texts.items()}
        planned.write(stories, published.splits)
    return Sampled(
        experiment, (planned.folder,), int(is_due), None, len(description.authors), published.skipped
    )


def _too_large(one: PairSet) -> FanstyleError:
    return FanstyleError(
        f"{one.pairs} gives a split more than {_MOST_BYTES / 1e9:g} GB of text, which is too much to hold in "
        "memory. Take fewer pairs with --pairs N; of PAN 2020's, 20000 fit."
    )


def _roles(folder: Path, sets: list[PairSet]) -> dict[str, PairSet]:
    """By their names. A lone set stands as the test."""
    if len(sets) == 1:
        return {"test": sets[0]}
    names = [one.pairs.relative_to(folder).as_posix() for one in sets]
    roles = [
        "train" if "train" in name else "test_swapped" if "swapped" in name else "test"
        for name in map(str.lower, names)
    ]
    if len(set(roles)) < len(roles) or not {"train", "test"} <= set(roles):
        raise FanstyleError(
            f"{folder} holds these sets of pairs: {', '.join(names) or 'none with a truth file'}. --from "
            "takes a folder with one set, or with a test set and one that has 'train' in its name."
        )
    return dict(sorted(zip(roles, sets, strict=True), key=lambda role: (role[0] != "train", role[0])))


def _divide(pairs: list[Pair], seed: int) -> dict[str, list[Pair]]:
    """In halves that share no author. A pair follows an author who has been placed, so few are lost."""
    halves: dict[str, list[Pair]] = {"train": [], "test": []}
    places: dict[str, str] = {}
    for pair in seeded("division", seed).sample(pairs, len(pairs)):
        bound = {places[author] for author in pair.authors if author in places}
        if len(bound) < 2:
            split = bound.pop() if bound else min(halves, key=lambda name: len(halves[name]))
            halves[split].append(pair)
            places |= dict.fromkeys(pair.authors, split)
    if lost := len(pairs) - sum(map(len, halves.values())):
        log.warning(
            "%d of %d pairs are left out: they join a training author to a test author.", lost, len(pairs)
        )
    return {split: sorted(own) for split, own in halves.items()}


def _apart_from_tests(chosen: dict[str, list[Pair]]) -> list[Pair]:
    """The training pairs that hold no test text. The tests stay as they were published."""
    tested = [pair for split, pairs in chosen.items() if split != "train" for pair in pairs]
    stories = {story for pair in tested for story in pair.stories}
    kept = [pair for pair in chosen["train"] if stories.isdisjoint(pair.stories)]
    if lost := len(chosen["train"]) - len(kept):
        log.warning("%d training pairs are left out, since they hold a text of the test.", lost)
    known = {author for pair in kept for author in pair.authors}
    if shared := known.intersection(author for pair in tested for author in pair.authors):
        log.warning("In these sets, %d of the test's authors are in training too.", len(shared))
    return kept

"""Leave-one-out folds over topics or genres (Barlas and Stamatatos 2020, section 4), from labels alone."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass

from fanstyle.core.digests import digest, seeded
from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import experiment_named
from fanstyle.core.progress import progress
from fanstyle.core.records.instances import discard_instance
from fanstyle.core.records.manifests import StoryEntry
from fanstyle.core.records.samplings import FoldSampling
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import count_tokens
from fanstyle.dataset.corpus.database import fetch_rows, fetch_value
from fanstyle.dataset.corpus.fandom_groups import read_namesakes
from fanstyle.dataset.corpus.selection import counted_works
from fanstyle.dataset.corpus.texts import Passages, StoredStory, read_passages, read_texts, text_hash
from fanstyle.dataset.counting.advice import NO_FANDOMS, namesakes_hint
from fanstyle.dataset.splits.leakage import SeenText
from fanstyle.dataset.splits.writer import (
    Planned,
    Sampled,
    describe,
    distinct_labels,
    due_folders,
    earlier_folders,
)

log = logging.getLogger(__name__)

# Raise this when the same stories would give other folds or passages.
FOLDS_VERSION = 1
# A fold is held in memory, and each holds nearly all of the chosen text.
_MOST_TOKENS, _MOST_STORIES = 50_000_000, 20_000
# A fold's score counts as much as any other's. It is tiny with fewer works than both of these.
_ENOUGH_TEST_WORKS, _ENOUGH_OF_LARGEST = 20, 1 / 5


@dataclass(frozen=True)
class Fold:
    held_out: str
    within: str | None  # None for the stories without a genre
    train: list[Row]
    test: list[Row]


def folds_of(
    experiment: str, stories: list[Row], namesakes: frozenset[tuple[str, str]] = frozenset()
) -> list[Fold]:
    """Those with two candidates and a test. All who have training text are candidates, tested or not."""
    varying, fixed = experiment_named(experiment).fold_labels
    groups: dict[str | None, list[Row]] = defaultdict(list)
    for story in stories:
        if story[varying] is not None:
            groups[story[fixed]].append(story)
    folds = []
    for within in sorted(groups, key=lambda name: name or ""):
        labels = _labels_by_author(groups[within], varying)
        sizes = Counter(story["fandom"] for story in groups[within])
        for held_out in sorted(set().union(*(own for own in labels.values() if len(own) > 1))):
            barred = _barred(held_out, sizes, namesakes) if varying == "fandom" else set()
            train = [
                story
                for story in groups[within]
                if story[varying] != held_out and story["fandom"] not in barred
            ]
            candidates = {story["author_id"] for story in train}
            test = [
                story
                for story in groups[within]
                if story[varying] == held_out and story["author_id"] in candidates
            ]
            if test and len(candidates) > 1:
                folds.append(Fold(held_out, within, train, test))
    return folds


def _barred(held_out: str, sizes: Counter[str], namesakes: frozenset[tuple[str, str]]) -> set[str]:
    """Of fandoms that share a title, a fold takes the one that it holds out, or else the largest."""
    rivals = {fandom for fandom, _ in namesakes if fandom in sizes}
    taken: set[str] = set()
    for fandom in sorted(rivals, key=lambda name: (name != held_out, -sizes[name], name)):
        if not any((fandom, other) in namesakes for other in taken):
            taken.add(fandom)
    return rivals - taken


def of_widest_authors(experiment: str, stories: list[Row], authors: int, seed: int) -> list[Row]:
    """The stories of so many authors: those with the most topics, or genres."""
    labels = _labels_by_author(stories, experiment_named(experiment).fold_labels[0])
    chosen = set(sorted(labels, key=lambda author: (-len(labels[author]), digest(seed, author)))[:authors])
    return [story for story in stories if story["author_id"] in chosen]


def _labels_by_author(stories: list[Row], label: str) -> dict[str, set[str]]:
    labels = defaultdict(set)
    for story in stories:
        if story[label] is not None:
            labels[story["author_id"]].add(story[label])
    return labels


@dataclass(frozen=True)
class _PlannedFold(Planned):
    fold: Fold


def sample_folds(
    workspace: Workspace, sampling: FoldSampling, experiment: str, instances: int | None, workers: int | None
) -> Sampled:
    """Every fold, or so many `instances` of them at random."""
    stories, namesakes = _stories(workspace, sampling, experiment)
    if not (folds := folds_of(experiment, stories, namesakes)):
        cause = _why_none(experiment, stories) + namesakes_hint(namesakes)
        raise FanstyleError(f"There is no {experiment} instance: {cause}.")
    planned = [_plan(workspace, sampling, experiment, number + 1, fold) for number, fold in enumerate(folds)]
    tiny = _leave_out_tiny(workspace, experiment, planned)
    order = seeded("folds", sampling.seed).sample(range(len(folds)), len(folds))
    numbers = [number for number in order if number not in tiny][:instances]
    asked = [planned[number] for number in sorted(numbers)]
    folders = due_folders(workspace, earlier_folders(workspace, experiment, sampling), planned, asked)
    due = [one for one in asked if one.folder in folders]
    if due:
        _export_all(workspace, due, sampling, workers)
    if not (made := [one.folder for one in asked if one.folder.exists()]):
        raise FanstyleError(f"There is no {experiment} instance: every test text repeats a training text.")
    return Sampled.of(experiment, made, exported=len(folders.intersection(made)))


def _leave_out_tiny(workspace: Workspace, experiment: str, planned: list[_PlannedFold]) -> set[int]:
    """Name them, set aside any that were exported, and give their places."""
    largest = max(len(one.fold.test) for one in planned)
    least = min(_ENOUGH_TEST_WORKS, _ENOUGH_OF_LARGEST * largest)
    tiny = {number: one for number, one in enumerate(planned) if len(one.fold.test) < least}
    names = []
    for one in tiny.values():
        discard_instance(workspace, one.folder)
        within = f" in {one.fold.within}" if one.fold.within else ""
        names.append(f"{one.fold.held_out}{within} ({len(one.fold.test)})")
    if names:
        log.warning(
            "These folds of %s are left out, since they test far fewer works than the largest (%d): %s.",
            *(experiment, largest, "; ".join(names)),
        )
    return set(tiny)


def _stories(
    workspace: Workspace, sampling: FoldSampling, experiment: str
) -> tuple[list[Row], frozenset[tuple[str, str]]]:
    with counted_works(workspace, sampling.language, sampling.merged_fandoms) as (connection, _):
        stories = fetch_rows(connection, "labelled_stories", least=sampling.chunk_words or 1)
        short = fetch_value(connection, "SELECT count(*) FROM works") - len(stories)
        longest = fetch_value(connection, "SELECT max(tokens) FROM works")
        namesakes = read_namesakes(connection)
    if longest is None:
        raise FanstyleError(f"There is no {experiment} instance: {NO_FANDOMS}")
    if not stories:
        raise FanstyleError(
            f"No story has a passage of {sampling.chunk_words:,} words; the longest has {longest:,}. "
            "Lower --chunk-words, or leave --passages out to take whole documents."
        )
    if short:
        log.warning("%d stories are shorter than a passage, and are left out. See --chunk-words.", short)
    if sampling.authors:
        stories = of_widest_authors(experiment, stories, sampling.authors, sampling.seed)
    most = (sampling.passages or 0) * (sampling.chunk_words or 0)
    tokens = sum(min(story["tokens"], most or story["tokens"]) for story in stories)
    if tokens > _MOST_TOKENS or len(stories) > _MOST_STORIES:
        raise FanstyleError(
            f"{experiment} would train on {len(stories):,} stories and {tokens:,} words, and takes at most "
            f"{_MOST_STORIES:,} and {_MOST_TOKENS:,}. Take fewer with --authors K or --passages N."
        )
    labels = distinct_labels({story["author_id"]: story["author"] for story in stories})
    return [story | {"author": labels[story["author_id"]]} for story in stories], namesakes


def _why_none(experiment: str, stories: list[Row]) -> str:
    has_genres = any(story["genre"] for story in stories)
    if experiment_named(experiment).fold_labels[0] == "fandom":
        where = " of one genre" if has_genres else ""
        return f"it takes two authors with texts{where}, one of them on two topics (fandoms)"
    if has_genres:
        return "it takes two authors with texts on one topic (fandom), one of them in two genres"
    return "no story has a genre. Import a table with a `genre` column, or try --experiment cross-topic"


def _plan(
    workspace: Workspace, sampling: FoldSampling, experiment: str, number: int, fold: Fold
) -> _PlannedFold:
    authors = {story["author_id"]: story["author"] for story in fold.train}
    varying, fixed = experiment_named(experiment).fold_labels
    description = describe(
        workspace,
        experiment,
        sampling,
        number,
        authors=[authors[author_id] for author_id in sorted(authors)],
        fandoms=sorted({story["fandom"] for story in fold.train + fold.test}),
        train_steps=[],
        held_out={varying: fold.held_out},
        within={fixed: fold.within},
    )
    inputs = [(story["story"], story["inputs"]) for story in fold.train + fold.test]
    one = Planned.of(workspace, description, inputs, FOLDS_VERSION)
    return _PlannedFold(one.folder, description, one.key, fold)


def _export_all(
    workspace: Workspace, planned: list[_PlannedFold], sampling: FoldSampling, workers: int | None
) -> None:
    """Every fold has the same passages of a work, so what a system caches for one serves them all."""
    stories = {StoredStory.from_row(story) for one in planned for story in one.fold.train + one.fold.test}
    if sampling.passages and sampling.chunk_words:
        counts = dict.fromkeys(stories, sampling.passages)
        passages = read_passages(counts, sampling.chunk_words, ("passages", sampling.seed), workers)
    else:
        passages = {
            story.story_id: Passages(text_hash(text), {0: text}) for story, text in read_texts(stories)
        }
    with progress("Exporting splits", len(planned)) as bar:
        for one in planned:
            _export(workspace, one, passages, sampling)
            bar.advance()


def _export(
    workspace: Workspace, planned: _PlannedFold, passages: dict[str, Passages], sampling: FoldSampling
) -> None:
    fold = planned.fold
    train, test = (
        [row for story in stories for row in passages[story["story_id"]].rows(story)]
        for stories in (fold.train, fold.test)
    )
    seen = SeenText()
    seen.add(row["text"] for row in train)
    fresh = [row for row in test if not seen.is_near_duplicate(row["text"])]
    if repeated := len(test) - len(fresh):
        log.warning("%s leaves out %d test texts that repeat its training text.", planned.folder, repeated)
    if not fresh:
        discard_instance(workspace, planned.folder)
        return
    if sampling.max_test_words:
        fresh = _capped(fresh, sampling.max_test_words, sampling.seed)
    used = {row["story"] for row in train + fresh}
    stories = {
        story["story"]: StoryEntry(passages[story["story_id"]].sha256, story["tokens"], story["genre"])
        for story in fold.train + fold.test
        if story["story"] in used
    }
    planned.write(stories, {"train": train, "test": fresh})


def _capped(rows: list[Row], most_words: int, seed: int) -> list[Row]:
    """Texts at random while they fit. A document is never cut, and each author keeps one."""
    words: Counter[str] = Counter()
    kept = []
    for place in seeded("cap", seed).sample(range(len(rows)), len(rows)):
        author, length = rows[place]["author"], count_tokens(rows[place]["text"])
        if not words[author] or words[author] + length <= most_words:
            words[author] += length
            kept.append(place)
    return [rows[place] for place in sorted(kept)]

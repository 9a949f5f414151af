"""Samples instances of the experiments that have a layout, and exports those that do not stand already."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.core.execution import run_units
from fanstyle.core.experiments import (
    DEFAULT_EXPERIMENTS,
    ENCODER_EXPERIMENT,
    S2_EXPERIMENT,
    Cell,
    Layout,
    experiment_named,
    layout_of,
)
from fanstyle.core.records.instances import Instance, discard_instance
from fanstyle.core.records.manifests import StoryEntry
from fanstyle.core.records.samplings import Sampling
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection, fetch_rows
from fanstyle.dataset.corpus.selection import counted_works
from fanstyle.dataset.corpus.texts import StoredStory, read_texts, text_hash
from fanstyle.dataset.counting.advice import LEAST_USABLE_SHARE, advise, fitting_chunk, usable_share
from fanstyle.dataset.sampling.candidates import Candidates
from fanstyle.dataset.sampling.chunks import CellStories, draw
from fanstyle.dataset.sampling.search import CellGraph, Choice, choose
from fanstyle.dataset.splits.leakage import repeated_rows
from fanstyle.dataset.splits.writer import (
    Planned,
    Sampled,
    describe,
    distinct_labels,
    due_folders,
    earlier_folders,
    instance_name,
    last_number,
)

log = logging.getLogger(__name__)

# Raise this when the same choice would give other chunks, so that exported instances are made again.
SAMPLING_VERSION = 1
# So many instances more than were asked for may be tried, where some turn out to repeat text.
_MOST_REPLACEMENTS = 50
# All stories of an instance's cells are held in memory while it is drawn. Large ones are drawn one at a time.
_MOST_WORDS, _MOST_WORDS_IN_PARALLEL = 250_000_000, 25_000_000


@dataclass(frozen=True)
class _PlannedCells(Planned):
    layout: Layout
    cells: list[CellStories]  # with those of any spare authors

    @property
    def words(self) -> int:
        return sum(story.tokens for cell in self.cells for story in cell.stories)

    @property
    def stands(self) -> bool:
        """Format 1 has instances that repeat text across their splits."""
        if not super().stands:
            return False
        instance = Instance.read(self.folder)
        return not any(repeated_rows({split: instance.rows(split) for split in instance.manifest.splits}))


class _Choices:
    """The cells of an experiment's instances, in a fixed order, sought as far as they are asked for."""

    def __init__(self, search: Iterator[list[Cell]]) -> None:
        self._search = search
        self.found: list[list[Cell]] = []

    def first(self, number: int) -> list[list[Cell]]:
        self.found += islice(self._search, max(0, number - len(self.found)))
        return self.found[:number]


def sample_instances(
    workspace: Workspace, sampling: Sampling, experiments: Sequence[str], instances: int, workers: int | None
) -> list[Sampled]:
    """Without `experiments`, the default ones that the corpus allows."""
    names = list(dict.fromkeys(experiments or DEFAULT_EXPERIMENTS))
    for_probes = [ENCODER_EXPERIMENT] * any(experiment_named(name).is_probe for name in names)
    layouts = {name: layout_of(name, sampling.sizes, sampling.authors) for name in (*names, *for_probes)}
    with counted_works(workspace, sampling.language, sampling.merged_fandoms) as (connection, _):
        choices = _choices(connection, sampling, layouts.values())
        for name, own in choices.items():
            # As many as an earlier run exported, to learn whether those still stand.
            own.first(max(instances, last_number(earlier_folders(workspace, name, sampling))))
        lacking = [name for name in names if not choices[name].found]
        if lacking and (experiments or lacking == names):
            hardest = lacking[0] if experiments else S2_EXPERIMENT
            raise FanstyleError(
                advise(connection, hardest, sampling.sizes, sampling.authors, suggests_more=True)
            )
        _warn_of_long_chunks(connection, sampling.sizes.chunk_words)
        encoders = list(choices[ENCODER_EXPERIMENT].found) if for_probes else []
        plans = {
            name: partial(_plan, connection, workspace, sampling, layouts[name], encoders) for name in names
        }
        made, exported = _export_enough(workspace, sampling, plans, choices, instances, workers)
    for name in names:
        if (found := len(made[name])) < instances:
            hint = f" With --experiment {name}, `sample` says why, and what sizes work." * (name in lacking)
            log.warning(
                "Instances of %s: the corpus has %d, not the %d asked for.%s", name, found, instances, hint
            )
    if not any(made.values()):
        raise FanstyleError(
            f"There is no {names[0]} instance with {sampling.sizes}: in each, too much of the text repeats "
            "across the splits. Lower the sizes, or try another --seed."
        )
    return [
        Sampled.of(name, folders, len(exported.intersection(folders)))
        for name, folders in made.items()
        if folders
    ]


def _choices(connection: Connection, sampling: Sampling, layouts: Iterable[Layout]) -> dict[str, _Choices]:
    choices, searched = {}, []
    for layout in layouts:
        if experiment_named(layout.experiment).arrangement:
            search = Candidates(connection, layout, sampling.chunk_words).choose(sampling.seed)
            choices[layout.experiment] = _Choices(search)
        else:
            searched.append(layout)
    if searched:
        graph = CellGraph(
            connection, sampling.chunk_words, [needs for one in searched for needs in one.needs]
        )
        for layout in searched:
            search = map(partial(Choice.cells, layout=layout), choose(graph, layout, sampling.seed))
            choices[layout.experiment] = _Choices(search)
    return choices


def _export_enough(
    workspace: Workspace,
    sampling: Sampling,
    plans: Mapping[str, Callable[[list[list[Cell]], int], list[_PlannedCells]]],
    choices: Mapping[str, _Choices],
    instances: int,
    workers: int | None,
) -> tuple[dict[str, list[Path]], set[Path]]:
    """The instances of each experiment, and which are new. One that would leak gives way to the next."""
    made: dict[str, list[Path]] = {name: [] for name in plans}
    exported: set[Path] = set()
    asked, due, tried = [], set(), dict.fromkeys(plans, instances)
    for name, plan in plans.items():
        planned = plan(choices[name].found, 1)
        _require_room(planned[:instances])
        due |= due_folders(
            workspace, earlier_folders(workspace, name, sampling), planned, planned[:instances]
        )
        asked += planned[:instances]
    while asked:
        units = [one for one in asked if one.folder in due]
        if any(one.words > _MOST_WORDS_IN_PARALLEL for one in units):
            workers = 1
        outcomes = run_units(partial(_export, sampling), units, label="Exporting splits", workers=workers)
        exported |= {one.folder for one, is_written in zip(units, outcomes, strict=True) if is_written}
        for one in asked:
            if one.folder in exported or one.folder not in due:
                made[one.layout.experiment].append(one.folder)
            else:
                log.warning(
                    "%s is left out for the next: its splits would repeat each other's text.", one.folder
                )
                discard_instance(workspace, one.folder)
        asked = []
        for name, plan in plans.items():
            start = tried[name]
            tried[name] = min(start + instances - len(made[name]), 2 * instances + _MOST_REPLACEMENTS)
            asked += plan(choices[name].first(tried[name])[start:], start + 1)
        due = {one.folder for one in asked if not one.stands}
    return made, exported


def _require_room(planned: list[_PlannedCells]) -> None:
    if (largest := max(planned, key=lambda one: one.words, default=None)) and largest.words > _MOST_WORDS:
        authors = len(largest.layout.roles)
        raise FanstyleError(
            f"The {authors:,} authors of a {largest.layout.experiment} instance have {largest.words:,} words "
            f"in its fandoms. These are held in memory, so they may be {_MOST_WORDS:,} at most. "
            f"Try --authors {max(2, int(0.9 * authors * _MOST_WORDS / largest.words))}."
        )


def _warn_of_long_chunks(connection: Connection, chunk_words: int) -> None:
    if (share := usable_share(connection, chunk_words)) < LEAST_USABLE_SHARE:
        log.warning(
            "Short stories: only %.0f%% of the text fills chunks of %d words. Try --chunk-words %d.",
            *(100 * share, chunk_words, fitting_chunk(connection, chunk_words)),
        )


def _plan(
    connection: Connection,
    workspace: Workspace,
    sampling: Sampling,
    layout: Layout,
    encoders: list[list[Cell]],
    chosen: list[list[Cell]],
    first_number: int,
) -> list[_PlannedCells]:
    if not chosen:
        return []
    stories, names = _stories_of(connection, chosen, sampling.sizes.chunk_words)
    planned, is_probe = [], experiment_named(layout.experiment).is_probe
    for number, choice in enumerate(chosen, start=first_number):
        labels = distinct_labels({author: names[author] for author, _, _ in choice})
        cells = [
            CellStories(author, labels[author], fandom, role, tuple(stories[author, fandom]))
            for author, fandom, role in choice
        ]
        description = describe(
            workspace,
            layout.experiment,
            sampling,
            number,
            **_members(cells),
            train_steps=list(layout.train_steps),
            encoder_instances=_strangers(choice, encoders, sampling) if is_probe else None,
        )
        inputs = [(story.story, story.inputs) for cell in cells for story in cell.stories]
        one = Planned.of(workspace, description, inputs, SAMPLING_VERSION)
        planned.append(_PlannedCells(one.folder, description, one.key, layout, cells))
    return planned


def _members(cells: list[CellStories]) -> dict[str, list[str]]:
    """In the order of the layout."""
    return {
        "authors": list(dict.fromkeys(cell.author for cell in cells)),
        "fandoms": list(dict.fromkeys(cell.fandom for cell in cells)),
    }


def _export(sampling: Sampling, planned: _PlannedCells) -> bool:
    """Write the instance, unless too few of its authors have enough text that repeats no other split."""
    authors, size = list(dict.fromkeys(cell.author_id for cell in planned.cells)), len(planned.layout.roles)
    seed = sampling.seed, planned.layout.experiment
    texts: dict[str, str] = {}
    while len(taken := set(authors[:size])) == size:
        cells = [cell for cell in planned.cells if cell.author_id in taken]
        stored = [story for cell in cells for story in cell.stories]
        unread = [story for story in stored if story.story_id not in texts]
        texts |= {story.story_id: text for story, text in read_texts(unread)}
        drawn = draw(planned.layout, cells, texts, sampling.chunk_words, seed, sampling.max_test_chunks)
        if not drawn.short_authors:
            used = {row["story"] for rows in drawn.splits.values() for row in rows}
            stories = {
                story.story: StoryEntry(text_hash(texts[story.story_id]), story.tokens)
                for story in stored
                if story.story in used
            }
            planned.write(stories, drawn.splits, **_members(cells))
            return True
        authors = [author for author in authors if author not in drawn.short_authors]
    return False


def _stories_of(
    connection: Connection, chosen: list[list[Cell]], chunk_words: int
) -> tuple[dict[tuple[str, str], list[StoredStory]], dict[str, str]]:
    """The stories of each chosen cell, and each author's name in splits."""
    authors, fandoms = map(list, zip(*{cell[:2] for choice in chosen for cell in choice}, strict=True))
    stories = defaultdict(list)
    names = {}
    for row in fetch_rows(
        connection, "cell_stories", authors=authors, fandoms=fandoms, chunk_words=chunk_words
    ):
        stories[row["author_id"], row["fandom"]].append(StoredStory.from_row(row))
        names[row["author_id"]] = row["author"]
    return stories, names


def _strangers(probe: list[Cell], traditional: list[list[Cell]], sampling: Sampling) -> list[str]:
    """The traditional instances whose encoders have seen neither the probe's authors nor its fandoms."""
    authors, fandoms, _ = zip(*probe, strict=True)
    return [
        instance_name(sampling, number)
        for number, cells in enumerate(traditional, start=1)
        if not any(author in authors or fandom in fandoms for author, fandom, _ in cells)
    ]

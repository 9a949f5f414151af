"""Samples instances of the experiments that have a layout, and exports those that do not stand already."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from fanstyle.core.errors import FanstyleError
from fanstyle.core.execution import run_units
from fanstyle.core.experiments import (
    DEFAULT_EXPERIMENTS,
    ENCODER_EXPERIMENT,
    S2_EXPERIMENT,
    Layout,
    experiment_named,
    layout_of,
)
from fanstyle.core.records.manifests import StoryEntry
from fanstyle.core.records.samplings import Sampling
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection, fetch_rows
from fanstyle.dataset.corpus.selection import counted_works
from fanstyle.dataset.corpus.texts import StoredStory, read_texts, text_hash
from fanstyle.dataset.counting.advice import advise, fitting_chunk, usable_share
from fanstyle.dataset.sampling.chunks import CellStories, draw
from fanstyle.dataset.sampling.search import CellGraph, Choice, choose
from fanstyle.dataset.splits.writer import (
    Planned,
    Sampled,
    describe,
    distinct_labels,
    due_folders,
    earlier_folders,
    instance_name,
)

log = logging.getLogger(__name__)

# Raise this when the same choice would give other chunks, so that exported instances are made again.
SAMPLING_VERSION = 1


@dataclass(frozen=True)
class _PlannedCells(Planned):
    layout: Layout
    cells: list[CellStories]


def sample_instances(
    workspace: Workspace, sampling: Sampling, experiments: Sequence[str], instances: int, workers: int | None
) -> list[Sampled]:
    """Without `experiments`, the default ones that the corpus allows."""
    names = list(dict.fromkeys(experiments or DEFAULT_EXPERIMENTS))
    layouts = {
        name: layout_of(name, sampling.sizes, sampling.authors) for name in (*names, ENCODER_EXPERIMENT)
    }
    earlier = {name: earlier_folders(workspace, name, sampling) for name in layouts}
    with counted_works(workspace, sampling.language, sampling.merged_fandoms) as (connection, _):
        all_needs = [needs for layout in layouts.values() for needs in layout.needs]
        graph = CellGraph(connection, sampling.sizes.chunk_words, all_needs)
        # As many as an earlier run exported, to learn whether those still stand.
        choices = {
            name: list(islice(choose(graph, layout, sampling.seed), max(instances, len(earlier[name]))))
            for name, layout in layouts.items()
        }
        lacking = [name for name in names if not choices[name]]
        if lacking and (experiments or lacking == names):
            hardest = lacking[0] if experiments else S2_EXPERIMENT
            raise FanstyleError(
                advise(connection, hardest, sampling.sizes, sampling.authors, suggests_more=True)
            )
        _warn_of_long_chunks(connection, sampling.sizes.chunk_words)
        planned = {name: _plan(connection, workspace, sampling, layouts[name], choices) for name in names}
    due = []
    for name in names:
        if (found := len(choices[name])) < instances:
            hint = "" if found else f" With --experiment {name}, `sample` says why, and what sizes work."
            log.warning(
                "Instances of %s: the corpus has %d, not the %d asked for.%s", name, found, instances, hint
            )
        folders = due_folders(workspace, earlier[name], planned[name], planned[name][:instances])
        due += [one for one in planned[name] if one.folder in folders]
    repeats = run_units(partial(_export, sampling), due, label="Exporting splits", workers=workers)
    for one, repeated in zip(due, repeats, strict=True):
        if repeated:
            log.warning(
                "%s keeps %d chunks that repeat another split, for want of others.", one.folder, repeated
            )
    exported = Counter(one.layout.experiment for one in due)
    return [
        Sampled(
            experiment=name,
            folders=tuple(one.folder for one in planned[name][:instances]),
            exported=exported[name],
            fandom_sets=len({frozenset(choice.fandoms) for choice in choices[name][:instances]}),
            authors=len({author for choice in choices[name][:instances] for author in choice.authors}),
        )
        for name in names
        if choices[name]
    ]


def _warn_of_long_chunks(connection: Connection, chunk_words: int) -> None:
    if (share := usable_share(connection, chunk_words)) < 0.5:
        log.warning(
            "Short stories: only %.0f%% of the text fills chunks of %d words. Try --chunk-words %d.",
            *(100 * share, chunk_words, fitting_chunk(connection, chunk_words)),
        )


def _plan(
    connection: Connection,
    workspace: Workspace,
    sampling: Sampling,
    layout: Layout,
    choices: dict[str, list[Choice]],
) -> list[_PlannedCells]:
    chosen = choices[layout.experiment]
    if not chosen:
        return []
    stories, names = _stories_of(connection, layout, chosen, sampling.sizes.chunk_words)
    planned, is_probe = [], experiment_named(layout.experiment).is_probe
    for number, choice in enumerate(chosen, start=1):
        labels = distinct_labels({author: names[author] for author in choice.authors})
        cells = [
            CellStories(author, labels[author], fandom, role, tuple(stories[author, fandom]))
            for author, fandom, role in choice.cells(layout)
        ]
        description = describe(
            workspace,
            layout.experiment,
            sampling,
            number,
            authors=list(labels.values()),
            fandoms=list(choice.fandoms),
            train_steps=list(layout.train_steps),
            encoder_instances=_strangers(choice, choices[ENCODER_EXPERIMENT], sampling) if is_probe else None,
        )
        inputs = [(story.story, story.shard.name) for cell in cells for story in cell.stories]
        one = Planned.of(workspace, description, inputs, SAMPLING_VERSION)
        planned.append(_PlannedCells(one.folder, description, one.key, layout, cells))
    return planned


def _export(sampling: Sampling, planned: _PlannedCells) -> int:
    """Write the instance, and say how many near-duplicate chunks it had to keep."""
    stored = [story for cell in planned.cells for story in cell.stories]
    texts = {story.story_id: text for story, text in read_texts(stored)}
    seed = sampling.seed, planned.layout.experiment
    drawn = draw(planned.layout, planned.cells, texts, sampling.chunk_words, seed)
    used = {row["story"] for rows in drawn.splits.values() for row in rows}
    stories = {
        story.story: StoryEntry(text_hash(texts[story.story_id]), story.tokens)
        for story in stored
        if story.story in used
    }
    planned.write(stories, drawn.splits)
    return drawn.near_duplicates


def _stories_of(
    connection: Connection, layout: Layout, chosen: list[Choice], chunk_words: int
) -> tuple[dict[tuple[str, str], list[StoredStory]], dict[str, str]]:
    """The stories of each chosen cell, and each author's name in splits."""
    authors, fandoms, _ = map(
        list, zip(*(cell for choice in chosen for cell in choice.cells(layout)), strict=True)
    )
    stories = defaultdict(list)
    names = {}
    for row in fetch_rows(
        connection, "cell_stories", authors=authors, fandoms=fandoms, chunk_words=chunk_words
    ):
        stories[row["author_id"], row["fandom"]].append(StoredStory.from_row(row))
        names[row["author_id"]] = row["author"]
    return stories, names


def _strangers(probe: Choice, traditional: list[Choice], sampling: Sampling) -> list[str]:
    """The traditional instances whose encoders have seen neither the probe's authors nor its fandoms."""
    return [
        instance_name(sampling, number)
        for number, other in enumerate(traditional, start=1)
        if set(probe.authors).isdisjoint(other.authors) and set(probe.fandoms).isdisjoint(other.fandoms)
    ]

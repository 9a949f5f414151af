"""Makes an instance of each PAN problem. Its documents stay whole and uncleaned, as PAN scores them."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from fanstyle.core.decoding import decode_name
from fanstyle.core.digests import digest
from fanstyle.core.errors import BadInputError, FanstyleError, Skipped
from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.core.progress import progress
from fanstyle.core.records.manifests import Description, StoryEntry
from fanstyle.core.records.samplings import PanSampling, stored_sampling
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import count_tokens
from fanstyle.dataset.corpus.texts import text_hash
from fanstyle.dataset.sampling.pan.problems import (
    COLLECTION_INFO,
    PROBLEM_INFO,
    Problem,
    listed_problems,
    pan_language,
)
from fanstyle.dataset.splits.writer import Planned, Sampled

log = logging.getLogger(__name__)

# Raise this when the same folders would give other instances.
PAN_VERSION = 1


@dataclass(frozen=True)
class Collection:
    """The problems to take, and what they have in common with the others of their folder."""

    problems: list[Problem]
    sampling: PanSampling
    open_set: bool


def find_collection(folder: Path, language: str | None) -> Collection:
    """`folder` is a collection or one of its problems."""
    folder = folder.resolve()
    if (folder / COLLECTION_INFO).is_file():
        listed = chosen = listed_problems(folder)
    elif (folder / PROBLEM_INFO).is_file():
        listed = listed_problems(folder.parent) if (folder.parent / COLLECTION_INFO).is_file() else []
        if not (chosen := [problem for problem in listed if problem.name == folder.name]):
            if not language:
                log.warning(
                    "No %s lists %s. It is taken for English; see --language.", COLLECTION_INFO, folder
                )
            listed = chosen = [Problem(folder.parent, folder.name, pan_language(language or "en"))]
    else:
        raise FanstyleError(_what_is_there(folder))
    if not (problems := [one for one in chosen if not language or one.language == pan_language(language)]):
        present = ", ".join(sorted({problem.language for problem in chosen}))
        raise FanstyleError(
            f"{folder} has no problem in the language {language!r}. Choose --language from {present}."
        )
    _check_usable(problems)
    name = decode_name(os.fsencode(listed[0].collection.name))
    key = digest(name, [(problem.name, problem.language) for problem in listed], length=8)
    sampling = PanSampling(f"whole documents of {name}", key)
    # It is the task that is open or closed, so no problem learns anything from its own ground truth.
    return Collection(problems, sampling, any(problem.has_unknown_authors for problem in listed))


def _what_is_there(folder: Path) -> str:
    if not folder.is_dir():
        return f"There is no folder at {folder}. --from takes PAN's folders, unpacked."
    inside = sorted(folder.glob(f"*/{COLLECTION_INFO}")) or sorted(folder.glob(f"*/{PROBLEM_INFO}"))
    hint = f"Name one of the folders in it, such as {inside[0].parent}." if inside else None
    return f"{folder} has no {COLLECTION_INFO} and no {PROBLEM_INFO}. " + (
        hint
        or "--from takes a PAN collection, one of its problems, or pairs with their truth file as .jsonl; "
        "other texts go to `fanstyle import`."
    )


def _check_usable(problems: list[Problem]) -> None:
    """Before a workspace is created, or a practice one moved aside."""
    skipped = []
    for problem in problems:
        try:
            problem.read()
            return
        except BadInputError as error:
            skipped.append(_skipped(problem, error))
    more = f" Nor can the other {len(skipped) - 1} be used." if len(skipped) > 1 else ""
    raise FanstyleError(f"{skipped[0]}.{more}")


def _skipped(problem: Problem, error: BadInputError) -> Skipped:
    return Skipped(f"{problem.collection}{os.sep}{problem.name}", str(error))


def sample_pan(workspace: Workspace, experiment: str, collection: Collection) -> Sampled:
    made, exported, skipped = [], 0, []
    with progress("Reading problems", len(collection.problems)) as bar:
        for problem in collection.problems:
            try:
                candidates, splits = problem.read()
            except BadInputError as error:
                skipped.append(_skipped(problem, error))
            else:
                _warn_of_strangers(problem, candidates, splits["test"])
                rows = [row for rows in splits.values() for row in rows]
                description = _description(experiment, collection, problem, candidates, rows)
                stories = {
                    row["story"]: StoryEntry(text_hash(row["text"]), count_tokens(row["text"]))
                    for row in rows
                }
                labels = [(row["author"], row["fandom"]) for row in rows]
                planned = Planned.of(workspace, description, labels, PAN_VERSION, stories=stories)
                if not planned.stands:
                    planned.write(stories, splits)
                    exported += 1
                made.append(planned.folder)
            bar.advance()
    return Sampled(experiment, tuple(made), exported, fandom_sets=None, authors=None, skipped=tuple(skipped))


def _warn_of_strangers(problem: Problem, candidates: list[str], test: list[Row]) -> None:
    """Problem 20 of 2019's development set has one, and the published scores include it."""
    for name in sorted({row["author"] for row in test} - {*candidates, UNKNOWN_AUTHOR}):
        log.warning(
            "The ground truth of %s names %r, who is no candidate, and so counts with an F1 of 0.",
            problem.name,
            name,
        )


def _description(
    experiment: str, collection: Collection, problem: Problem, candidates: list[str], rows: list[Row]
) -> Description:
    return Description(
        experiment=experiment,
        instance=f"{collection.sampling.collection}-{problem.name}",
        problem=problem.name,
        language=problem.language,
        open_set=collection.open_set,
        synthetic=problem.is_synthetic,
        stored_sampling=stored_sampling(collection.sampling),
        cleaning=None,
        target="author",
        train_steps=[],
        authors=candidates,
        fandoms=sorted({row["fandom"] for row in rows}),
    )

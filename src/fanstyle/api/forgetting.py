"""Erasing an author or a story from every stage of a workspace."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from fanstyle.api.arguments import listed
from fanstyle.api.writing import changing, refresh_database
from fanstyle.core.errors import FanstyleError
from fanstyle.core.files import discard, remove_drafts
from fanstyle.core.shards import STORY_SHARDS, clean_shards, is_clean, shard_number
from fanstyle.core.workspace import Folder, Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Erased:
    stories: int  # stored or only listed
    instances: tuple[str, ...]  # `experiment/instance`, for the splits that are gone
    results: tuple[str, ...]  # `experiment/instance: system`, trained or scored on what is now forgotten


def forget(
    *,
    data: Folder = None,
    authors: str | int | Iterable[str | int] = (),
    stories: str | int | Iterable[str | int] = (),
) -> Erased:
    """Erase authors (by id, name or pseudonym) and stories (by id or pseudonym), for good.

    If it is interrupted, the same call finishes the work.
    """
    from fanstyle.crawler.erasing import erase_raw, identities, remember, remember_texts
    from fanstyle.dataset.erasing import erase_splits

    author_names, story_names = ({str(one).strip() for one in listed(given)} for given in (authors, stories))
    if not (author_names or story_names):
        raise FanstyleError("Say whom to forget, with --author ID or --story ID.")
    with changing(Workspace.open(data)) as workspace:
        forgotten = remember(workspace, author_names, story_names)
        copies = [(shard, row["story_id"]) for shard, row in identities(workspace) if forgotten.covers(**row)]
        shards, story_ids = {shard for shard, _ in copies}, {story_id for _, story_id in copies}
        story_shards = {shard for shard in shards if shard.parent.name == STORY_SHARDS}
        # What was made from the stories goes before they do, so that a second call can still find it.
        instances, results = erase_splits(workspace, story_ids, remember_texts(story_shards, forgotten))
        discard(workspace.cache)
        _erase_clean(workspace, {shard_number(shard) for shard in story_shards})
        erase_raw(workspace, shards, forgotten)
        for folder in (workspace.raw, workspace.clean, workspace.splits, workspace.results):
            remove_drafts(folder)
        _clean_again(workspace)
        refresh_database(workspace)
    return Erased(len(story_ids), instances, results)


def _erase_clean(workspace: Workspace, numbers: set[int]) -> None:
    workspace.database.unlink(missing_ok=True)
    if numbers and (last := workspace.state().get("clean")):
        kept = [folder.name for folder in clean_shards(workspace) if shard_number(folder) not in numbers]
        workspace.record(clean=last | {"raw": None, "shards": kept})
    for folder in workspace.clean.glob("[0-9]*-*"):
        if shard_number(folder) in numbers:
            discard(folder)


def _clean_again(workspace: Workspace) -> None:
    """The other stories of the erased shards belong in the corpus still."""
    from fanstyle.cleaning.options import last_options
    from fanstyle.cleaning.run import clean_workspace

    if "clean" not in workspace.state() or is_clean(workspace):
        return
    if options := last_options(workspace):
        clean_workspace(workspace, options)
    else:
        log.warning("The corpus was cleaned with another model. Run %s again.", workspace.command("clean"))

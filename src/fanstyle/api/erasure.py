"""Carries out a recorded request to forget. Every step can be repeated, so any writer can finish it."""

from __future__ import annotations

import logging
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import msgspec

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.doomed import Doomed
from fanstyle.core.storage.export_log import exports_holding
from fanstyle.core.storage.files import discard, remove, remove_drafts
from fanstyle.core.storage.forgotten import Forgotten
from fanstyle.core.storage.inventory import record_shards
from fanstyle.core.storage.set_aside import aside
from fanstyle.core.storage.snapshots import retire
from fanstyle.core.storage.workspace import Workspace

if TYPE_CHECKING:
    from fanstyle.crawler.storage.lookup.rows import Lookup

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """What workspace.json holds under `forgetting`, until all is erased. `Erased` explains the lists."""

    namesakes: tuple[str, ...]
    doomed: Doomed | None = None  # None until the survey, which fills in the rest too
    stories: int = 0
    stored: tuple[str, ...] = ()  # the ids of those whose text is stored
    reposts: tuple[str, ...] = ()
    originals: tuple[str, ...] = ()
    exports: tuple[str, ...] = ()
    credited: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()


@dataclass(frozen=True)
class Erased:
    stories: int  # stored or only listed, with the reposts
    instances: tuple[str, ...]  # `experiment/instance`, for the splits that are gone
    results: tuple[str, ...]  # `experiment/instance: system`, trained or scored on what is now forgotten
    backgrounds: tuple[str, ...] = ()  # those that are gone whole
    reposts: tuple[str, ...] = ()  # the ids of the erased copies that were not named
    originals: tuple[str, ...] = ()  # the ids of spared stories, which a forgotten one had copied
    namesakes: tuple[str, ...] = ()  # the ids of spared authors
    exports: tuple[str, ...] = ()  # the paths of those that hold the text
    credited: tuple[str, ...] = ()  # `story (author)`, for erased stories that had since got another author
    unchecked: tuple[str, ...] = ()  # what may hold the text, and is not fanstyle's to delete

    def __str__(self) -> str:
        lists = {
            "These stories repeated the forgotten text, and are among the erased:": self.reposts,
            "These stories had since been imported under another author, and are erased:": self.credited,
            "These earlier stories by others have the same text, and stay (see --story):": self.originals,
            "These authors have the same name, and stay (see --author):": self.namesakes,
            "These splits are deleted:": self.instances,
            "These results are deleted:": self.results,
            "These backgrounds were damaged or had no other text, and are deleted:": self.backgrounds,
            "These exports hold the text. Delete them, and tell those who have a copy:": self.exports,
            "These may hold the text. Check them yourself:": self.unchecked,
        }
        stories = f"{self.stories:,} {'story' if self.stories == 1 else 'stories'}"
        lines = [f"Erased {stories}." + " Later imports and crawls leave them out." * bool(self.stories)]
        lines += ("\n  ".join([title, *names]) for title, names in lists.items() if names)
        if self.stories and (self.instances or self.backgrounds):
            lines.append("Sample and benchmark again to replace what is deleted.")
        return "\n".join(lines)


def finish_forgetting(workspace: Workspace) -> Erased:
    """Of a locked workspace whose state has a request under `forgetting`."""
    from fanstyle.crawler.storage.lookup.rows import Lookup

    try:
        request = msgspec.convert(workspace.state()["forgetting"], Request)
    except msgspec.ValidationError as error:
        raise FanstyleError(
            f"{workspace.state_file} is damaged ({error}). Restore it from a copy."
        ) from error
    return carry_out(workspace, Lookup(workspace), Forgotten(workspace), request)


def carry_out(workspace: Workspace, lookup: Lookup, forgotten: Forgotten, request: Request) -> Erased:
    """For a request that is recorded, together with what is `forgotten`."""
    from fanstyle.api.writing import refresh_database
    from fanstyle.cleaning.erasing import erase_clean
    from fanstyle.core.storage.raw_index import record_index
    from fanstyle.crawler.storage.erasing import erase_raw
    from fanstyle.dataset.splits.erasing import erase_doomed

    if request.doomed is None:
        request = _surveyed(workspace, lookup, forgotten, request)
        forgotten.save(forgetting=asdict(request))
    assert request.doomed
    erase_doomed(workspace, doomed := request.doomed)
    for entry in workspace.cached():
        discard(entry)
    erase_raw(workspace, lookup, forgotten)
    for folder in (
        workspace.cache,
        workspace.raw,
        workspace.clean,
        workspace.splits,
        workspace.results,
        aside(workspace).root,
    ):
        remove_drafts(folder)
    for leftover in (".cache.discarded", ".corpus.partial", ".corpus.duckdb.partial"):
        remove(workspace.root / leftover)
    record_shards(workspace)
    record_index(workspace)
    outdated = erase_clean(workspace, request.stored)
    if not refresh_database(workspace):
        workspace.database.unlink(missing_ok=True)
    if not retire(workspace, outdated):
        log.warning(
            "Another command is still reading files that hold the text. It deletes them when it ends, or "
            "else the next command does."
        )
    forgotten.save_as_erased()
    return Erased(
        stories=request.stories,
        instances=tuple(doomed.instances.values()),
        results=tuple(doomed.results.values()),
        backgrounds=tuple(path for path, stories in doomed.backgrounds.items() if stories is None),
        reposts=request.reposts,
        originals=request.originals,
        namesakes=request.namesakes,
        exports=request.exports,
        credited=request.credited,
        unchecked=request.unchecked,
    )


def _surveyed(workspace: Workspace, lookup: Lookup, forgotten: Forgotten, request: Request) -> Request:
    """All that is to go, which only the text can tell, and so is recorded before the text goes."""
    from fanstyle.crawler.storage.erasing import covered_rows, forget_texts
    from fanstyle.dataset.splits.erasing import find_doomed

    withdrawn = forget_texts(lookup, forgotten)
    covered = covered_rows(lookup, forgotten)
    story_ids = {row.story_id for row in covered}
    own = workspace.cached()
    unchecked = [
        str(entry.resolve() if entry.is_symlink() else entry)
        for entry in sorted(workspace.cache.glob("[!.]*"))
        if entry not in own or entry.is_symlink()
    ]
    try:
        exports = exports_holding(workspace, story_ids)
    except (FanstyleError, OSError):  # no reason to leave the text where it is
        exports = []
        unchecked.append(f"all exports, since {workspace.exports} cannot be read")
    return replace(
        request,
        doomed=find_doomed(workspace, story_ids, withdrawn.texts),
        stories=len(story_ids),
        stored=tuple(sorted({row.story_id for row in covered if row.is_stored})),
        reposts=tuple(withdrawn.reposts),
        originals=tuple(withdrawn.originals),
        exports=tuple(exports),
        credited=tuple(withdrawn.credited),
        unchecked=tuple(unchecked),
    )

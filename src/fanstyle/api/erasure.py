"""Carries out a recorded request to forget. Every step can be repeated, so any writer can finish it."""

import logging
from dataclasses import asdict, dataclass

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.export_log import exports_holding
from fanstyle.core.storage.files import Row, discard, remove, remove_drafts
from fanstyle.core.storage.forgotten import Forgotten
from fanstyle.core.storage.inventory import record_shards
from fanstyle.core.storage.set_aside import aside
from fanstyle.core.storage.shards import STORY_SHARDS, clean_folders, clean_shards, is_clean, shard_number
from fanstyle.core.storage.workspace import Workspace

log = logging.getLogger(__name__)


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
    from fanstyle.api.writing import refresh_database
    from fanstyle.crawler.storage.erasing import erase_raw
    from fanstyle.dataset.splits.erasing import Doomed, erase_doomed

    workspace.database.unlink(missing_ok=True)
    forgotten, request = Forgotten(workspace), workspace.state()["forgetting"]
    if "doomed" not in request:
        request |= _survey(workspace, forgotten)
        forgotten.save(forgetting=request)
    erase_doomed(workspace, doomed := Doomed(**request["doomed"]))
    for entry in workspace.cached():
        discard(entry)
    _erase_clean(workspace, set(request["shards"]))
    erase_raw(workspace, set(request["shards"]), forgotten)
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
    _clean_again(workspace)
    refresh_database(workspace)
    forgotten.save_as_erased()
    return Erased(
        request["stories"],
        tuple(doomed.instances.values()),
        tuple(doomed.results.values()),
        tuple(path for path, stories in doomed.backgrounds.items() if stories is None),
        *(
            tuple(request[name])
            for name in ("reposts", "originals", "namesakes", "exports", "credited", "unchecked")
        ),
    )


def _survey(workspace: Workspace, forgotten: Forgotten) -> Row:
    """All that is to go, which only the text can tell, and so is recorded before the text goes."""
    from fanstyle.crawler.storage.erasing import forget_texts
    from fanstyle.crawler.storage.forget_requests import identities
    from fanstyle.dataset.splits.erasing import find_doomed

    withdrawn = forget_texts(workspace, forgotten)
    copies = [(shard, row["story_id"]) for shard, row in identities(workspace) if forgotten.covers(**row)]
    story_ids = {story_id for _, story_id in copies}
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
    return {
        "stories": len(story_ids),
        "shards": sorted({shard_number(shard) for shard, _ in copies if shard.parent.name == STORY_SHARDS}),
        "reposts": withdrawn.reposts,
        "originals": withdrawn.originals,
        "exports": exports,
        "credited": withdrawn.credited,
        "unchecked": unchecked,
        "doomed": asdict(find_doomed(workspace, story_ids, withdrawn.texts)),
    }


def _erase_clean(workspace: Workspace, numbers: set[int]) -> None:
    if numbers and (last := workspace.state().get("clean")):
        kept = [folder.name for folder in clean_shards(workspace) if shard_number(folder) not in numbers]
        workspace.record(clean=last | {"raw": None, "shards": kept})
    for folder in clean_folders(workspace):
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

"""Erasing an author or a story from every stage of a workspace."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from fanstyle.api.arguments import listed
from fanstyle.api.erasure import Erased, Request, carry_out
from fanstyle.api.writing import changing, settle_results
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import finished_jobs
from fanstyle.core.storage.files import discard, remove_drafts, remove_empty_folders
from fanstyle.core.storage.inventory import require_sound_raw
from fanstyle.core.storage.set_aside import aside
from fanstyle.core.storage.workspace import Folder, Workspace


def forget(
    *,
    data: Folder = None,
    authors: str | int | Iterable[str | int] = (),
    stories: str | int | Iterable[str | int] = (),
    stale: bool = False,
) -> Erased:
    """Erase authors (by id, name or pseudonym) and stories (by id or pseudonym), for good.

    If it is interrupted, the next command finishes the work. With `stale`, it deletes the instances and
    results that no longer fit the corpus.
    """
    from fanstyle.cleaning.merged_authors import accounts_behind
    from fanstyle.crawler.storage.forget_requests import identify
    from fanstyle.crawler.storage.lookup.rows import Lookup

    author_names, story_names = ({str(one).strip() for one in listed(given)} for given in (authors, stories))
    if not (author_names or story_names or stale):
        raise FanstyleError("Say whom to forget, with --author ID or --story ID.")
    erased = Erased(stories=0, instances=(), results=())
    with changing(Workspace.open(data)) as workspace:
        if author_names or story_names:
            workspace.refuse_export()
            require_sound_raw(workspace)
            lookup = Lookup(workspace)
            forgotten, namesakes = identify(
                workspace, lookup, author_names, story_names, accounts_behind(workspace, author_names)
            )
            request = Request(namesakes=tuple(namesakes))
            forgotten.save(forgetting=asdict(request))
            erased = carry_out(workspace, lookup, forgotten, request)
        return _delete_stale(workspace, erased) if stale else erased


def _delete_stale(workspace: Workspace, erased: Erased) -> Erased:
    from fanstyle.dataset.splits.erasing import job_folders, split_folders

    settle_results(workspace)
    old = aside(workspace)
    instances = (folder.relative_to(old.splits).as_posix() for folder in split_folders(old))
    results = (f"{job.parent.relative_to(old.results).as_posix()}: {job.name}" for job in finished_jobs(old))
    erased = replace(erased, instances=(*erased.instances, *instances), results=(*erased.results, *results))
    for folder in (*job_folders(old), *split_folders(old)):
        discard(folder)
    remove_drafts(old.root)
    remove_empty_folders(old.root)
    return erased

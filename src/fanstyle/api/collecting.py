"""Getting stories into a workspace."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.sampling import sizes_for
from fanstyle.api.writing import catch_up, changing, reading, refresh_database, tidy_raw
from fanstyle.core.errors import FanstyleError, SiteRefusedError, Skipped
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.files import naming_full_disk
from fanstyle.core.storage.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.crawler.classics.download import Downloaded
    from fanstyle.crawler.importers.run import Imported
    from fanstyle.crawler.spiders.run import Crawled

log = logging.getLogger(__name__)


def crawl(
    *,
    data: Folder = None,
    fandoms: str | Iterable[str] = (),
    authors: str | int | Iterable[str | int] = (),
    stories: str | int | Iterable[str | int] = (),
    all: bool = False,
    plan: PathLike | None = None,
    practice: bool = False,
    listings_only: bool = False,
    limit: int | None = None,
    source: str = "site",
    base_url: str | None = None,
    delay: float | None = None,
    contact: str | None = None,
    basis: str | None = None,
) -> Crawled:
    """Fetch stories from fanfiction.net, the Wayback Machine or the practice site.

    Raises `SiteRefusedError` at a bot challenge, or if robots.txt reserves rights and no `basis` is stated.
    """
    from fanstyle.core.records.plans import read_plan
    from fanstyle.crawler.pages import links
    from fanstyle.crawler.practice import PRACTICE_SIZES
    from fanstyle.crawler.practice.server import serving_practice_site
    from fanstyle.crawler.spiders import options
    from fanstyle.crawler.spiders.run import run_crawl

    planned, is_practice_plan = read_plan(path_of(plan)) if plan else ({}, False)
    practice = practice or (is_practice_plan and not base_url)
    if practice and (base_url or source != "site"):
        raise FanstyleError(
            "The practice site is served by fanstyle itself, so it takes no --base-url or --source."
        )
    listings = options.listing_paths(listed(fandoms))
    author_ids = options.site_ids("--author", listed(authors), links.AUTHOR)
    story_ids = options.site_ids("--story", [*listed(stories), *planned], links.STORY)
    catch_up(Workspace(data))
    with ExitStack() as stack, naming_full_disk(gettempdir()):
        wanted = options.Order(
            stack.enter_context(serving_practice_site())
            if practice
            else options.base_url_of(source, base_url),
            source,
            listings,
            author_ids,
            story_ids,
            planned,
            everything=all or (practice and not (listings or author_ids or story_ids)),
            listings_only=listings_only,
            limit=limit,
            delay=delay,
            contact=(contact or "").strip() or None,
            basis=(basis or "").strip() or None,
        )
        workspace = stack.enter_context(Workspace(data).adding("practice" if practice else "real"))
        if practice:
            log.info("Crawling the practice site, on this machine. Its authors and stories are synthetic.")
            workspace.record(sizes=asdict(PRACTICE_SIZES))
        try:
            crawled = run_crawl(wanted, workspace)
        except SiteRefusedError:
            if workspace.raw.exists():
                refresh_database(workspace)
            raise
        tidy_raw(workspace)
        refresh_database(workspace)
        return crawled


def import_(
    paths: PathLike | Iterable[PathLike],
    *,
    data: Folder = None,
    columns: Mapping[str, str] | None = None,
    layout: str | None = None,
    fandom: str | None = None,
    scheduler: str | None = None,
) -> Imported:
    """Import files and folders, finding formats by content. `columns` maps fields to a table's names.

    `layout` says what the path of a plain text means, and `fandom` is for stories that state none.
    """
    from fanstyle.core.execution import on_cluster
    from fanstyle.crawler.importers.run import import_paths

    workspace = Workspace(data)
    catch_up(workspace)
    with on_cluster(scheduler), naming_full_disk(gettempdir()):  # the ledger spills to there
        named = [path_of(path) for path in listed(paths)]
        imported = import_paths(named, workspace, columns or {}, layout=layout, fandom=fandom)
    with changing(workspace):
        tidy_raw(workspace)
        refresh_database(workspace)
    return imported


def download_classics(folder: PathLike, *, mirror: str | None = None, pool: bool = False) -> Downloaded:
    """Fetch the public-domain books of `make classics` from a Project Gutenberg mirror, ready to import.

    With `pool`, fetch those of the shipped background instead.
    """
    from fanstyle.crawler.classics import download

    return download.download_classics(path_of(folder), mirror, pool=pool)


@dataclass(frozen=True)
class Plan:
    """Which stories to fetch, and what that will take."""

    path: Path
    sizes: Sizes
    instances: int
    stories: int
    requests: int
    hours: float  # at the site's delay
    skipped: tuple[Skipped, ...]  # rows of a metadata file


def plan(
    *,
    data: Folder = None,
    instances: int = 10,
    train_words: int | None = None,
    val_words: int | None = None,
    test_words: int | None = None,
    chunk_words: int | None = None,
    language: str = "en",
    metadata: PathLike | None = None,
    out: PathLike | None = None,
) -> Plan:
    """From listings or a `metadata` table, choose few stories that give the instances, for `crawl(plan=...)`.

    The plan is written to `out`; by default to plan.csv in the workspace, or here if there is none.
    """
    from fanstyle.core.records.plans import may_replace, write_plan
    from fanstyle.crawler.politeness.pace import SITE_DELAY
    from fanstyle.dataset.corpus.selection import listed_works
    from fanstyle.dataset.counting.planning import select_stories

    home = Workspace(data).root if Workspace(data).state_file.exists() else Path()
    path = path_of(out) if out else home / "plan.csv"
    if not may_replace(path) or (metadata and path.resolve() == path_of(metadata).resolve()):
        raise FanstyleError(
            f"The plan would overwrite {path}, which is no plan. Name another file with --out."
        )
    with ExitStack() as stack:
        workspace = None if metadata else stack.enter_context(reading(Workspace.open(data)))
        sizes = sizes_for(workspace, train_words, val_words, test_words, chunk_words)
        connection, skipped = stack.enter_context(
            listed_works(workspace or path_of(metadata or ""), language)
        )
        selection = select_stories(connection, sizes, instances)
    write_plan(path, selection.stories, is_practice=bool(workspace and workspace.is_synthetic))
    requests = sum(story["requests"] for story in selection.stories)
    return Plan(
        path,
        sizes,
        selection.instances,
        len(selection.stories),
        requests,
        requests * SITE_DELAY / 3600,
        skipped,
    )

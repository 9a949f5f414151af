"""crawl, import, plan and download-classics."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import counted, finish, say

Columns = Annotated[
    list[str] | None, Option("--column", metavar="FIELD=NAME", help="A table's name for a field. Repeatable.")
]
Layout = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="What the path of a plain text means: "
        "author/domain/work, domain/author/work, author/work or author_title.",
    ),
]


def crawl(
    data: flags.Data = None,
    fandom: Annotated[
        list[str] | None, Option(metavar="PATH", help="A fandom, such as book/Harry-Potter. Repeatable.")
    ] = None,
    author: Annotated[list[str] | None, Option(metavar="ID", help="An author's stories. Repeatable.")] = None,
    story: Annotated[list[str] | None, Option(metavar="ID", help="One story. Repeatable.")] = None,
    everything: Annotated[bool, Option("--all", help="Every story, starting from the directories.")] = False,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="The stories that `fanstyle plan` chose.")
    ] = None,
    practice: Annotated[bool, Option("--practice", help="Crawl the built-in, synthetic site.")] = False,
    listings_only: Annotated[
        bool, Option("--listings-only", help="Store metadata and fetch no story.")
    ] = False,
    limit: Annotated[int | None, Option(metavar="N", help="Stop at so many stories.")] = None,
    source: Annotated[str, Option(metavar="site|wayback", help="Where to fetch from.")] = "site",
    base_url: Annotated[str | None, Option(metavar="URL", help="Another address for the source.")] = None,
    delay: Annotated[
        float | None, Option(metavar="SECONDS", help="Between requests. Never less than the site requires.")
    ] = None,
    contact: Annotated[
        str | None, Option(metavar="TEXT", help="Your e-mail address or web page. A real crawl needs it.")
    ] = None,
    basis: Annotated[
        str | None, Option(metavar="TEXT", help="Your legal basis, where robots.txt reserves rights.")
    ] = None,
) -> None:
    """Fetch stories from fanfiction.net, the Wayback Machine or the practice site."""
    crawled = fanstyle.crawl(
        data=data,
        fandoms=fandom or (),
        authors=author or (),
        stories=story or (),
        all=everything,
        plan=plan,
        practice=practice,
        listings_only=listings_only,
        limit=limit,
        source=source,
        base_url=base_url,
        delay=delay,
        contact=contact,
        basis=basis,
    )
    stories, requests = counted(crawled.expected, "story", "stories"), counted(crawled.requests, "request")
    lacking = f"{len(crawled.missing):,} missing, {len(crawled.refused):,} refused"
    if listings_only:
        say(f"Listed {stories} in {requests}. Pages: {lacking}.")
    else:
        say(f"Expected {stories}: {crawled.stored:,} stored, {lacking}.")
        say(f"Fetched {counted(crawled.chapters, 'chapter')} in {requests}.")
    finish("Not stored:", crawled.missing + crawled.refused)


def import_(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files, folders or zips.", readable=False)],
    data: flags.Data = None,
    column: Columns = None,
    layout: Layout = None,
    fandom: Annotated[str | None, Option(metavar="NAME", help="For stories that state no fandom.")] = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Import downloads, saved pages, dumps, WARC files, tables, PAN's corpora and folders of texts."""
    from fanstyle.cli.import_summary import print_summary

    columns = flags.assignments("--column", column, "fandom=category")
    print_summary(
        fanstyle.import_(paths, data=data, columns=columns, layout=layout, fandom=fandom, scheduler=scheduler)
    )


def plan(
    data: flags.Data = None,
    instances: flags.Instances = 10,
    train_words: flags.TrainWords = None,
    val_words: flags.ValWords = None,
    test_words: flags.TestWords = None,
    chunk_words: flags.ChunkWords = None,
    language: flags.Language = "en",
    metadata: Annotated[
        Path | None,
        Option(metavar="FILE", help="Plan from a table of story_id, author, fandom, chapters and words."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: plan.csv in the workspace]")] = None,
) -> None:
    """Choose, from listings, few stories that give the instances you want."""
    planned = fanstyle.plan(
        data=data,
        instances=instances,
        train_words=train_words,
        val_words=val_words,
        test_words=test_words,
        chunk_words=chunk_words,
        language=language,
        metadata=metadata,
        out=out,
    )
    say(f"{counted(planned.instances, 'instance')} with {planned.sizes}.")
    say(
        f"To fetch: {counted(planned.stories, 'story', 'stories')} in "
        f"{counted(planned.requests, 'request')}, or {planned.hours:,.1f} hours at the site's pace."
    )
    if planned.stories:
        workspace = f" --data {shlex.quote(str(data))}" if data else ""
        say(f"Next: fanstyle crawl --plan {shlex.quote(str(planned.path))}{workspace}")
        say("For the real site, add --contact with your e-mail address.")
    finish("Skipped", planned.skipped)


def download_classics(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Gets the books, as author/domain/work.txt.")],
    mirror: Annotated[str | None, Option(metavar="URL", help="Another Project Gutenberg mirror.")] = None,
    pool: Annotated[bool, Option("--pool", help="Take the books of `make background` instead.")] = False,
) -> None:
    """Download the public-domain books of `make classics`."""
    done = fanstyle.download_classics(folder, mirror=mirror, pool=pool)
    say(f"{folder} holds {counted(done.books, 'book')}; {done.downloaded:,} came now.")
    finish("Skipped", done.skipped)

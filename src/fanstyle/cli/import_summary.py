"""The summary with which `import` ends."""

import sys
from collections.abc import Iterator, Sequence

import typer

from fanstyle.cli.output import counted, printable, say
from fanstyle.crawler.importers.run import Imported
from fanstyle.crawler.importers.skip_report import counted_by_cause

_NAMES_SHOWN, _PLACES_SHOWN = 25, 5


def print_summary(imported: Imported) -> None:
    """Exit as done in part if anything was skipped."""
    say("\n".join(_lines(imported)))
    if imported.skipped:
        heading = f"Skipped {counted(len(imported.skipped), 'file or row', 'files or rows')}, by cause:"
        lines = [
            heading,
            *counted_by_cause(imported.skipped),
            f"The full list is in {imported.skipped_list}.",
        ]
        sys.stdout.flush()
        print(printable("\n".join(lines)), file=sys.stderr)
        raise typer.Exit(1)


def _lines(imported: Imported) -> Iterator[str]:
    yield (
        f"Imported {counted(imported.stories, 'story', 'stories')}: {imported.changed:,} new or changed, "
        f"{imported.incomplete:,} with missing chapters."
    )
    if imported.stories:
        yield f"Read {counted(imported.authors, 'author')} and {counted(imported.fandoms, 'fandom')}."
    if imported.without_fandom:
        stories = counted(imported.without_fandom, "story has", "stories have")
        yield f"{stories} no fandom, and can serve only as background. --fandom NAME gives one."
    if imported.listed:
        yield f"Read {counted(imported.listed, 'row')} of listings."
    if imported.layout_example:
        place, author, domain = imported.layout_example
        where = f"the domain {domain!r}" if domain else "no domain"
        yield f"By its path, {place} has the author {author!r} and {where}. If that is wrong, see --layout."
    if imported.left_out:
        texts = counted(imported.left_out, "unknown text")
        yield f"Left out {texts} that PAN's ground truth gives to no candidate."
    if names := imported.namesakes:
        yield (
            f"Equal names on two sites are two authors ({len(names):,}): "
            f"{', '.join(_shortened(names, _NAMES_SHOWN))}. `clean --merge-authors FILE` joins accounts."
        )
    if imported.renumbered:
        yield f"Other texts already had their ids, so these got new ones ({len(imported.renumbered):,}):"
        yield from _indented([f"{place}: {given} is now {new}" for place, given, new in imported.renumbered])
    if legacy := imported.legacy_encodings:
        yield f"These are not in Unicode, so check that their letters came through ({len(legacy):,}):"
        yield from _indented([f"{place}: read as {encoding}" for place, encoding in legacy])


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in _shortened(lines, _PLACES_SHOWN)]


def _shortened(items: Sequence[str], most: int) -> list[str]:
    return [*items[:most], f"and {len(items) - most:,} more"] if len(items) > most else list(items)

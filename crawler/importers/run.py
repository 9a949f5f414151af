"""`fanstyle import`: reads files, folders and archives into a workspace."""

import unicodedata
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from fanstyle.core.errors import BadInputError, FanstyleError, Skipped
from fanstyle.core.execution import current_cluster
from fanstyle.core.progress import progress
from fanstyle.core.records.stories import Story
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.corpora.pan_authors import StoredAuthors
from fanstyle.crawler.importers.formats import parsed
from fanstyle.crawler.importers.inputs import Authorship, Finds, Found, InputFile, Outcome, Remark
from fanstyle.crawler.importers.paths.opening import NamedPaths
from fanstyle.crawler.importers.skip_report import counted_by_cause, write_skipped
from fanstyle.crawler.importers.storing.intake import Intake, opened_intake

BATCH_BYTES = 4 * 2**20
BATCH_FINDS = 1000
_BATCHES_UNDER_WAY = 16  # bounds the memory that waiting results take

Batch = list[Outcome | InputFile]


@dataclass(frozen=True)
class Imported:
    stories: int  # distinct stories read
    changed: int  # those that are new to the workspace, or now differ
    listed: int  # rows of listings and profiles
    incomplete: int  # stories read that lack chapters
    skipped: tuple[Skipped, ...]
    skipped_list: Path | None = None  # the file that names them all
    authors: int = 0
    fandoms: int = 0
    without_fandom: int = 0  # stories read that have none
    namesakes: tuple[str, ...] = ()  # equal names on two sites
    renumbered: tuple[tuple[str, str, str], ...] = ()  # place, given id and new id, where an id was taken
    left_out: int = 0  # PAN's unknown texts that are by no candidate
    layout_example: tuple[str, str, str | None] | None = None  # a plain text's place, author and domain
    legacy_encodings: tuple[tuple[str, str], ...] = ()  # place and encoding


def import_paths(
    paths: Sequence[Path],
    workspace: Workspace,
    columns: Mapping[str, str],
    *,
    layout: str | None = None,
    fandom: str | None = None,
) -> Imported:
    """Import all that can be read, and name the rest. `columns` gives a table's column for a field."""
    if not paths:
        raise FanstyleError("Name at least one file or folder to import.")
    if fandom is not None and not (fandom := unicodedata.normalize("NFC", " ".join(fandom.split()))):
        raise FanstyleError("--fandom needs a name.")
    named = NamedPaths(paths, columns, layout)
    skipped: list[Skipped] = []
    remarks: list[Remark] = []
    intake: Intake | None = None
    pan_authors = StoredAuthors(workspace)
    example = None
    has_taken = False
    with ExitStack() as stack:
        cluster, bar = current_cluster.get(), stack.enter_context(progress("Importing", named.size()))
        finds = named.finds(bar.advance_after_survey, postpone=cluster is not None)
        for found in _parsed_remotely(finds, cluster) if cluster else parsed(finds):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif isinstance(found, Remark):
                remarks.append(found)
            elif isinstance(found, Authorship):
                pan_authors.expect(found)
            else:
                # Not before: a mistyped path must neither create a workspace nor move a practice one aside.
                intake = intake or stack.enter_context(opened_intake(workspace, fandom))
                if isinstance(story := found.content, Story) and story.source == "pan":
                    found = replace(found, content=pan_authors.credited(story))
                try:
                    intake.take(found)
                except BadInputError as error:
                    skipped.append(Skipped(found.place, str(error)))
                    continue
                has_taken = True
                if not example and isinstance(story, Story) and story.source == "folder":
                    example = found.place, story.author_name, story.fandom
        if intake is None or not has_taken:
            raise FanstyleError("\n".join(["Nothing could be imported.", *counted_by_cause(skipped)]))
        intake.finish()
        tally = intake.tally()
        skipped_list = write_skipped(workspace, skipped) if skipped else None
    return Imported(
        **vars(tally),
        listed=intake.listed,
        skipped=tuple(skipped),
        skipped_list=skipped_list,
        left_out=sum(one.kind == "left_out" for one in remarks),
        layout_example=example,
        legacy_encodings=tuple((one.place, one.detail) for one in remarks if one.kind == "legacy_encoding"),
    )


def _parsed_remotely(finds: Finds, cluster: Executor) -> Iterator[Outcome]:
    under_way: deque[Future[list[Outcome]]] = deque()
    for batch in _batches(finds):
        under_way.append(cluster.submit(_parse_batch, batch))
        if len(under_way) >= _BATCHES_UNDER_WAY:
            yield from under_way.popleft().result()
    while under_way:
        yield from under_way.popleft().result()


def _batches(finds: Finds) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for find in finds:
        batch.append(find)
        if isinstance(find, InputFile):
            size += find.size or 0
        elif isinstance(find, Found) and isinstance(find.content, Story):
            size += sum(len(chapter.text) for chapter in find.content.chapters)
        if size >= BATCH_BYTES or len(batch) >= BATCH_FINDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parse_batch(batch: Batch) -> list[Outcome]:
    return list(parsed(batch))

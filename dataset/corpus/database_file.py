"""corpus.duckdb, which gives the tables to any DuckDB client."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fanstyle.core.digests import digest
from fanstyle.core.records.instances import job_stamps
from fanstyle.core.storage.connections import connect
from fanstyle.core.storage.files import remove, replacing
from fanstyle.core.storage.inventory import DamagedWorkspaceError, require_sound
from fanstyle.core.storage.raw_index import count_stories, record_index
from fanstyle.core.storage.shards import LISTING_SHARDS, clean_names, raw_names
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.catalog import TABLES_WITH_TEXT, create_views, table_names
from fanstyle.dataset.corpus.database import Connection, quoted_text
from fanstyle.dataset.corpus.fandom_groups import group_corpus, merges_for

# A copy works wherever it is moved, but must be made anew for each change. Beyond this, all tables are views.
_MOST_COPIED_STORIES = 20_000

log = logging.getLogger(__name__)


def refresh_database(workspace: Workspace) -> bool:
    """False if damage to the workspace prevents it."""
    key = digest(
        FORMAT_VERSION,
        workspace.root.absolute(),  # the views name their files in full
        raw_names(workspace),
        raw_names(workspace, LISTING_SHARDS),
        clean_names(workspace),
        job_stamps(workspace),
    )
    if workspace.database.exists() and workspace.state().get("database") == [key, _size(workspace)]:
        return True
    try:
        require_sound(workspace)
    except DamagedWorkspaceError as error:  # the command's own work is done, and did not need that shard
        log.warning("%s was not brought up to date. %s", workspace.database, error)
        return False
    record_index(workspace)
    with connect() as connection, _private_draft(workspace.database) as draft:
        connection.execute(f"ATTACH {quoted_text(str(draft))} AS copy (STORAGE_VERSION 'v1.0.0')")
        _fill(connection, workspace)
        connection.execute("USE memory; DETACH copy")
    workspace.record(database=[key, _size(workspace)])
    return True


def _fill(connection: Connection, workspace: Workspace) -> None:
    is_small = count_stories(workspace) <= _MOST_COPIED_STORIES
    if not is_small:
        connection.execute("USE copy")
    create_views(connection, workspace)
    group_corpus(connection, workspace, merges_for(workspace, None))
    if is_small:
        for name in table_names():
            if name not in TABLES_WITH_TEXT:
                connection.execute(f"CREATE TABLE copy.{name} AS FROM memory.main.{name}")
        connection.execute("USE copy")
        create_views(connection, workspace, TABLES_WITH_TEXT)
    connection.execute(f"CREATE TABLE format AS SELECT {FORMAT_VERSION} AS format_version")


@contextmanager
def _private_draft(database: Path) -> Iterator[Path]:
    """The file joins pseudonyms to names, so it and its log are written in a private folder."""
    folder = database.with_name(f".{database.stem}.partial")
    remove(folder)
    if os.name != "nt" and {"?", "\\"} & set(str(folder.resolve())):  # DuckDB misreads these, even in a link
        folder = Path(tempfile.mkdtemp(prefix="fanstyle-"))
    folder.mkdir(0o700, exist_ok=True)
    try:
        with replacing(database) as draft:
            yield (private := (folder / database.name).resolve())
            private.chmod(0o600)
            shutil.move(private, draft)
    finally:
        remove(folder)


def _size(workspace: Workspace) -> int:
    return workspace.database.stat().st_size

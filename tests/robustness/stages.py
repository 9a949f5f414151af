"""Each stage on a tiny corpus, and all that it leaves behind, in a form that can be compared."""

import csv
import os
import sys
from pathlib import Path

from fanstyle.core.storage.connections import connect
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.spiders import state
from fanstyle.crawler.storage import store
from fanstyle.dataset.corpus.catalog import open_catalog, table_names
from tests.corpora import grid_of_stories, make_story, store_stories
from tests.processes import Command

# In this order: each starts from what the one before has left.
STAGES = {
    "crawl": "crawl --author 1 --author 2 --base-url {url}",
    "import": "import table.csv",
    "clean": "clean --workers 1",
    "sample": "sample --experiment zero-knowledge --instances 2 --workers 1",
    "benchmark": "benchmark --system nb --workers 1",
    "export": "export shared",
    "forget": "forget --author Quillfeather101",
}
_CHANGES = ("os.rename", "os.remove", "os.rmdir")


def lay_out(folder):
    """A workspace with a story and a fixed key, and a table of more."""
    workspace = store_stories(folder / "data", [make_story(100, 0, 0)])
    workspace.key_file.write_text("ab" * 32)
    with (folder / "table.csv").open("w", newline="") as file:
        stories = grid_of_stories(authors=3, fandoms=2, stories=4)
        rows = [(one.story_id, one.author_name, one.fandom, one.chapters[0].text) for one in stories]
        csv.writer(file).writerows([("id", "author", "fandom", "text"), *rows])


class Trap:
    """Counts the renames and deletions in a folder, and signals its own process before the chosen one."""

    def __init__(self, folder, *, step=None, signal=None, then=None):
        self.folder, self.step, self.signal, self.then = folder, step, signal, then
        self.steps = 0

    def __call__(self):
        os.chdir(self.folder)
        store.SHARD_STORIES = 13
        state._LEAST_COMMIT_SECONDS = state._REQUESTS_PER_COMMIT = 0
        sys.addaudithook(self._hear)
        if self.then:
            self.then()

    def _hear(self, event, arguments):
        if event in _CHANGES and os.path.lexists(arguments[0]) and self._is_inside(arguments[0]):
            self.steps += 1
            if self.steps == self.step:
                os.kill(os.getpid(), self.signal)
            if self.step is None:
                os.write(1, b"[step]")

    def _is_inside(self, path):
        return Path(os.fsdecode(path)).resolve().is_relative_to(self.folder.resolve())


def run(stage, folder, url, **trap):
    return Command(*STAGES[stage].format(url=url).split(), prepare=Trap(folder, **trap)).finish()


def contents(folder):
    """Tables as `sql` and as corpus.duckdb give them, split files, exports, and any hidden leftovers."""
    workspace = Workspace(folder / "data")
    with open_catalog(workspace) as live, connect() as copy:
        found = {name: _rows(live, name) for name in table_names()}
        copy.execute(f"ATTACH '{workspace.database}' AS copy (READ_ONLY)")
        found |= {f"copy.{name}": _rows(copy, f"copy.{name}") for name in found}
    for path in (*folder.glob("data/splits/**/*.parquet"), *folder.glob("shared/**/*.parquet")):
        found[str(path.relative_to(folder))] = read_rows(path)
    found["report"] = workspace.report.exists()
    found["hidden"] = sorted(str(path.relative_to(folder)) for path in folder.rglob(".*"))
    return found


def _rows(connection, table):
    return connection.execute(
        f"SELECT COLUMNS(lambda name: name != 'seconds') FROM {table} ORDER BY ALL"
    ).fetchall()

"""Imports files as a user does, and reads back what was stored."""

import io
from dataclasses import dataclass
from pathlib import Path

from fanstyle.core.errors import Skipped
from fanstyle.core.records.stories import Story
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.formats import read_file
from fanstyle.crawler.importers.inputs import Found, InputFile
from fanstyle.crawler.importers.run import import_paths


@dataclass
class Importing:
    folder: Path
    workspace: Workspace

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(as_bytes(content))

    def all(self, files=(), **columns):
        """Add the files to the folder, and import the folder."""
        self.write(dict(files))
        return import_paths([self.folder], self.workspace, columns)

    def one(self, name, content, **columns):
        self.write({name: content})
        return import_paths([self.folder / name], self.workspace, columns)

    def stories(self):
        rows = (row for shard in raw_shards(self.workspace) for row in read_rows(shard))
        return {row["story_id"]: Story.from_row(row) for row in rows}

    def texts(self):
        return {key: [chapter.text for chapter in story.chapters] for key, story in self.stories().items()}

    def snapshot(self):
        files = (file for file in self.workspace.root.rglob("*") if file.is_file() and file.name != ".lock")
        return {file: file.stat().st_mtime_ns for file in files}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def read(content, name="file", **columns):
    """The stories in one file, and the messages about the rest."""
    data = as_bytes(content)
    finds = list(read_file(InputFile(name, tuple(name.split("/")), io.BytesIO(data), len(data), columns)))
    stories = [find.content for find in finds if isinstance(find, Found) and isinstance(find.content, Story)]
    return stories, [str(find) for find in finds if isinstance(find, Skipped)]


def story_in(content, name="file", **columns):
    stories, messages = read(content, name, **columns)
    assert (len(stories), messages) == (1, [])
    return stories[0]


def refusal_of(content, name="file", **columns):
    stories, messages = read(content, name, **columns)
    assert (stories, len(messages)) == ([], 1)
    return messages[0]

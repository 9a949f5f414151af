import os
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.shards import raw_shards
from fanstyle.crawler.storage import index
from fanstyle.crawler.storage.index import StoryIndex
from tests.corpora import store_stories

EVERYTHING = "SELECT * FROM copies ORDER BY story_id"


def story(number):
    return Story(str(number), "page", "42", "quill", "Ash", (Chapter(1, f"Text {number}", "page"),))


@pytest.fixture
def workspace(tmp_path):
    """Three shards, each with a copy of the first story."""
    for number in (1, 2, 3):
        chapters = tuple(Chapter(n + 1, f"Part {n}", "page") for n in range(number))
        stored = store_stories(tmp_path, [replace(story(0), chapters=chapters), story(number)])
    return stored


def followed(workspace, monkeypatch):
    """The shards that are read to bring the index up to date, after which it equals a new one."""
    read, read_rows, tables = [], index.read_rows, []
    with monkeypatch.context() as patch:
        patch.setattr(index, "read_rows", lambda shard, names: read.append(shard) or read_rows(shard, names))
        for _ in range(2):
            opened = StoryIndex(workspace, raw_shards(workspace))
            tables.append(opened.select(EVERYTHING).fetchall())
            opened.close(is_sound=True)
            index.discard_index(workspace)
            patch.undo()
    assert tables[0] == tables[1]
    return read


def test_no_shard_is_read_again(workspace, monkeypatch):
    assert followed(workspace, monkeypatch) == []


@pytest.mark.parametrize(("joined", "number"), [((0, 1), 1), ((0, 1), 2), ((1, 2), 2), ((0, 1, 2), 3)])
def test_of_joined_shards_only_the_new_one_is_read(workspace, monkeypatch, joined, number):
    shards = [raw_shards(workspace)[place] for place in joined]
    new = shards[0].with_name(f"{number:06}-{'0' * 16}.parquet")
    pq.write_table(pa.concat_tables(map(pq.read_table, shards)), new)
    for shard in shards:
        shard.unlink()
    assert followed(workspace, monkeypatch) == [new]


def test_an_earlier_copy_counts_again_when_a_shard_is_lost(workspace, monkeypatch):
    raw_shards(workspace)[-1].unlink()
    assert followed(workspace, monkeypatch) == raw_shards(workspace)


def test_a_file_that_was_changed_is_not_trusted(workspace, monkeypatch):
    (path,) = workspace.raw.glob("lookup/*.sqlite")
    path.write_bytes(path.read_bytes().replace(b"quill", b"quell"))
    assert followed(workspace, monkeypatch) == raw_shards(workspace)


def test_a_file_that_was_never_closed_is_not_trusted(workspace, monkeypatch):
    StoryIndex(workspace, raw_shards(workspace)).close(is_sound=False)
    assert followed(workspace, monkeypatch) == raw_shards(workspace)


def test_a_sealed_file_that_has_rotted_is_made_again(workspace, monkeypatch):
    (path,) = workspace.raw.glob("lookup/*.sqlite")
    state = path.stat()
    path.write_bytes(bytes(state.st_size))
    os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))
    with pytest.raises(FanstyleError, match="makes this file again"):
        StoryIndex(workspace, raw_shards(workspace))
    assert followed(workspace, monkeypatch) == raw_shards(workspace)

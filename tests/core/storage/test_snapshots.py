"""A reader beside a writer sees the workspace from before or after, and ends whole."""

import threading
from contextlib import ExitStack
from dataclasses import replace

import duckdb
import pytest

import fanstyle
from fanstyle.api import writing
from fanstyle.api.corpus import sql_batches
from fanstyle.api.writing import reading
from fanstyle.core.storage import compaction
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus import database_file, query
from fanstyle.dataset.corpus.catalog import open_catalog, table_names
from fanstyle.dataset.splits import integrity
from tests.corpora import grid_of_stories, make_story, rows, store_stories


@pytest.fixture
def root(tmp_path):
    store_stories(tmp_path, grid_of_stories(authors=2, fandoms=2, stories=4), shard_stories=4)
    fanstyle.clean(data=tmp_path, workers=1)
    return tmp_path


def stored_ids(root):
    return {
        row["story_id"] for path in root.rglob("*.parquet") for row in read_rows(path, ["story_id"]) if row
    }


def correct_and_merge(root):
    story = make_story(101, 0, 0)
    store_stories(root, [replace(story, chapters=make_story(101, 0, 9).chapters), make_story(103, 0, 0)])
    fanstyle.clean(data=root, workers=1)


WRITERS = {
    "forget": lambda root: fanstyle.forget(data=root, authors="101"),
    "clean": lambda root: fanstyle.clean(data=root, keep_names=True, workers=1),
    "merge": correct_and_merge,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_reader_keeps_its_tables_and_then_deletes_what_was_replaced(root, writer, monkeypatch):
    monkeypatch.setattr(compaction, "_LEAST_SAVED_FILES", 1)
    queries = [f"FROM {name} ORDER BY ALL" for name in table_names()]
    before = [rows(one, root) for one in queries]
    with reading(Workspace(root)) as snapshot:
        WRITERS[writer](root)
        after = [rows(one, root) for one in queries]
        with open_catalog(snapshot) as connection:
            assert [connection.execute(one).fetchall() for one in queries] == before != after
    assert [rows(one, root) for one in queries] == after
    assert sorted(one.name for one in root.glob("clean/0*")) == Workspace(root).state()["clean"]["shards"]
    assert stored_ids(root) == {story_id for (story_id,) in rows("SELECT story_id FROM raw_stories", root)}


def test_forget_says_that_a_reader_still_holds_the_text(root, caplog):
    with sql_batches("FROM chapters", data=root) as batches:
        fanstyle.forget(data=root, stories="101000")
        assert len(batches.read_all()) == 16
    assert "still reading" in caplog.text
    assert "101000" not in stored_ids(root)


def test_a_writer_deletes_what_a_reader_left_while_it_wrote(root):
    with ExitStack() as reader:
        reader.enter_context(reading(Workspace(root)))
        fanstyle.forget(data=root, stories="101000")
        with Workspace(root).locked():
            reader.close()
            assert "101000" in stored_ids(root)
    assert "101000" not in stored_ids(root)


@pytest.mark.parametrize("writer", WRITERS)
def test_the_database_never_names_a_file_that_is_gone(root, writer, monkeypatch):
    monkeypatch.setattr(compaction, "_LEAST_SAVED_FILES", 1)
    counts, refresh = [], database_file.refresh_database

    def query_first(workspace):
        with duckdb.connect(workspace.database, read_only=True) as client:
            counts.extend(len(client.sql(f"FROM {name}").fetchall()) for name in ("raw_chapters", "chapters"))
        return refresh(workspace)

    monkeypatch.setattr(database_file, "refresh_database", query_first)
    WRITERS[writer](root)
    assert counts[:2] == [16, 16]


def test_splits_that_are_forgotten_during_verify_are_not_called_damaged(root, monkeypatch):
    store_stories(root, grid_of_stories(authors=3, fandoms=2, stories=4))
    fanstyle.build_dataset(data=root, experiments="zero-knowledge", instances=6, workers=1)
    run_units = integrity.run_units

    def forget_meanwhile(*arguments, **options):
        monkeypatch.undo()
        assert fanstyle.forget(data=root, authors="101").instances
        return run_units(*arguments, **options)

    monkeypatch.setattr(integrity, "run_units", forget_meanwhile)
    assert fanstyle.verify(data=root, workers=1).faults == ()


def test_a_reader_waits_for_a_forget_that_is_under_way(root, monkeypatch):
    seen, refresh = [], writing.refresh_database
    reader = threading.Thread(target=lambda: seen.extend(rows("SELECT count(*) FROM stories", root)))

    def start_reader(workspace):
        reader.start()
        reader.join(0.3)
        assert reader.is_alive()
        return refresh(workspace)

    monkeypatch.setattr(writing, "refresh_database", start_reader)
    fanstyle.forget(data=root, authors="101")
    reader.join()
    assert seen == [(8,)]


def test_results_may_be_deleted_before_or_during_a_query(root, monkeypatch):
    fanstyle.sample(data=root, experiments="zero-knowledge", instances=1, workers=1)
    fanstyle.benchmark(data=root, systems="nb", workers=1)
    create_views = query.create_views

    def forget_meanwhile(*arguments):
        create_views(*arguments)
        monkeypatch.undo()
        fanstyle.forget(data=root, authors="101")

    with sql_batches("FROM results", data=root) as earlier:
        monkeypatch.setattr(query, "create_views", forget_meanwhile)
        assert rows("SELECT (SELECT count(*) FROM results), count(*) FROM stories", root) == [(0, 8)]
        assert len(earlier.read_all()) == 2

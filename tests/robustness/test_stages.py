"""Whatever stops a stage, it says so, loses nothing, and a rerun ends as if nothing had happened.

A signal comes before one of its renames and deletions; with FANSTYLE_EVERY_STEP=1, before each in turn.
"""

import os
import resource
import shutil
import signal
import sqlite3
import tempfile
from functools import partial

import pytest

from fanstyle.core.digests import seeded
from fanstyle.core.storage.files import sole_writer
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import rows
from tests.robustness.stages import STAGES, contents, run

_SPARED = "SELECT story_id FROM raw_stories WHERE author_name != 'Quillfeather101'"


@pytest.fixture
def folder(stage, undisturbed, tmp_path):
    return shutil.copytree(undisturbed[stage].before, tmp_path / "work")


def assert_recovers(stage, folder, undisturbed):
    expected = undisturbed[stage]
    assert set(rows(_SPARED, expected.before / "data")) <= set(rows(_SPARED, folder / "data"))
    outcome = run(stage, folder, expected.url)
    assert outcome.status == 0, outcome.err
    assert contents(folder) == expected.after


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_signal(stage, ending, undisturbed, tmp_path):
    steps = range(1, undisturbed[stage].steps + 1)
    for step in steps if os.environ.get("FANSTYLE_EVERY_STEP") else [seeded(stage, ending).choice(steps)]:
        folder = shutil.copytree(undisturbed[stage].before, tmp_path / f"step-{step}")
        outcome = run(stage, folder, undisturbed[stage].url, step=step, signal=ending)
        expected = (130, 1) if ending == signal.SIGINT else (-signal.SIGKILL, 0)
        assert (outcome.status, outcome.err.count("Interrupted")) == expected
        assert_recovers(stage, folder, undisturbed)


@pytest.mark.parametrize(
    ("stage", "most_bytes"),
    [*((stage, 2000) for stage in STAGES), ("import", 100_000)],  # the last has room for all but the database
)
def test_no_room_for_a_file(stage, most_bytes, folder, undisturbed):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    outcome = run(stage, folder, undisturbed[stage].url, then=limit)
    assert (outcome.status, ": File too large. " in outcome.err) == (2, True), outcome.err
    assert "damaged" not in outcome.err
    assert_recovers(stage, folder, undisturbed)


@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage != "export"])
def test_a_second_writer(stage, folder, undisturbed, command, monkeypatch):
    monkeypatch.chdir(folder)
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("[!.]*.*")}
    with Workspace(folder / "data").locked():
        outcome = command(*STAGES[stage].format(url=undisturbed[stage].url).split())
    assert (outcome.status, "Another fanstyle command is writing" in outcome.err) == (2, True)
    assert before == {path: path.stat().st_mtime_ns for path in folder.rglob("[!.]*.*")}


def test_a_second_export_to_one_place(undisturbed, command, tmp_path):
    with sole_writer(tmp_path / "out"):
        outcome = command("export", tmp_path / "out", "--data", undisturbed["export"].before / "data")
    assert (outcome.status, "Another fanstyle command is writing" in outcome.err) == (2, True)


def test_no_room_for_an_index(tmp_path, command, monkeypatch):
    def cramped(*arguments, connect=sqlite3.connect, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")
        return database

    monkeypatch.setattr(sqlite3, "connect", cramped)
    (tmp_path / "table.csv").write_text("author,fandom,text\nAnn,Sea,It rained.")
    outcome = command("import", tmp_path / "table.csv", "--data", tmp_path / "data")
    assert (outcome.status, f"{tempfile.gettempdir()}: No space left" in outcome.err) == (2, True)


@pytest.mark.parametrize("stage", ["import", "clean", "forget"])
def test_a_cut_raw_shard_is_named_and_can_be_imported_again(stage, folder, undisturbed, command, monkeypatch):
    monkeypatch.chdir(folder)
    assert command("import", "table.csv").status == 0
    shard = raw_shards(Workspace(folder / "data"))[-1]
    shard.write_bytes(shard.read_bytes()[:-100])
    outcome = command(*STAGES[stage].split())
    assert (outcome.status, shard.name in outcome.err, "fanstyle repair" in outcome.err) == (2, True, True)
    assert command("repair").status == 0
    assert command("import", "table.csv").status == 0
    assert_recovers(stage, folder, undisturbed)


@pytest.mark.parametrize(
    ("stage", "damaged", "mender"),
    [
        ("sample", "clean/*/chapters.parquet", "clean"),
        ("benchmark", "splits/*/*/train.parquet", "sample"),
        ("export", "splits/*/*/test.parquet", "sample"),
    ],
)
def test_a_cut_file_is_named_and_made_again(
    stage, damaged, mender, folder, undisturbed, command, monkeypatch
):
    monkeypatch.chdir(folder)
    path = max(folder.glob(f"data/{damaged}"))
    path.write_bytes(path.read_bytes()[:-100])
    outcome = command(*STAGES[stage].split())
    assert (outcome.status in (1, 2), path.name in outcome.err) == (True, True), outcome.err
    assert command(*STAGES[mender].split()).status == 0
    assert_recovers(stage, folder, undisturbed)

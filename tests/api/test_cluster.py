"""A real Dask scheduler and four worker processes, on loopback."""

import signal
import socket
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict

import pytest

import fanstyle
from fanstyle.core import progress
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers import run
from fanstyle.crawler.storage import store
from tests.corpora import SIZES, grid_of_stories, rows

distributed = pytest.importorskip("distributed", reason="the extra `cluster` is not installed")

TABLES = (
    "FROM raw_stories",
    "FROM raw_chapters",
    "FROM stories",
    "FROM chapters",
    "FROM removals",
    "SELECT * EXCLUDE (seconds) FROM results",
    "FROM predictions",
)


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", tmp_path / "scheduler.json"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(4)]
        with distributed.Client(scheduler_file=tmp_path / "scheduler.json", set_as_default=False) as client:
            client.wait_for_workers(4, timeout=120)
            address = client.scheduler.address
        yield address, workers


def pipeline(data, books, **where):
    assert not fanstyle.import_(books, data=data, **where).skipped
    Workspace(data).record(sizes=asdict(SIZES))
    workers = where or {"workers": 1}
    fanstyle.clean(data=data, keep_names=True, **workers)
    fanstyle.sample(data=data, experiments="zero-knowledge", instances=4, workers=1)
    assert not fanstyle.benchmark(
        data=data, systems=["svm", "rf"], settings={"rf.trees": 10}, **workers
    ).failed
    return [rows(f"{table} ORDER BY ALL", data) for table in TABLES]


def test_the_tables_equal_the_local_runs_though_each_stage_loses_a_worker(cluster, tmp_path, monkeypatch):
    address, workers = cluster
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(store, "SHARD_STORIES", 6)
    monkeypatch.setattr(run, "BATCH_FINDS", 1)
    for story in grid_of_stories(authors=3, fandoms=3, stories=5):
        work = tmp_path / "books" / story.author_name / story.fandom / f"{story.story_id}.txt"
        work.parent.mkdir(parents=True, exist_ok=True)
        work.write_text(f"A/N: Thanks for the reviews!\n{story.chapters[0].text}")
    local = pipeline("local", "books")
    advance, steps, alive = progress.Progress.advance, Counter(), list(workers)

    def kill_halfway(bar, amount=1):
        advance(bar, amount)
        stage = bar._bar.tasks[0].description
        steps[stage] += 1
        if steps[stage] == {"Importing": 25, "Cleaning": 3, "Benchmarking": 3}.get(stage):
            alive.pop().kill()

    monkeypatch.setattr(progress.Progress, "advance", kill_halfway)
    assert pipeline("remote", "books", scheduler=address) == local
    assert all(local)
    assert [worker.poll() for worker in workers] == [None, *[-signal.SIGKILL] * 3]


def test_an_absent_scheduler_is_a_message(cleaned, monkeypatch):
    monkeypatch.setattr("fanstyle.core.execution._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(fanstyle.FanstyleError, match="No Dask scheduler answers"):
            fanstyle.clean(data=cleaned, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")

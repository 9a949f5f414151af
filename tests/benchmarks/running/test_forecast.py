import logging
from types import SimpleNamespace

import pytest

from fanstyle.benchmarks.running import scheduling
from fanstyle.benchmarks.running.forecast import Forecast


def job(kind, size=1, **more):
    entry = SimpleNamespace(seconds=1, counts_trigrams=False)
    return SimpleNamespace(kind=kind, size=size, entry=entry, folder=object(), is_done=False, **more)


def test_the_estimate_waits_for_a_timed_job_of_each_system(caplog):
    caplog.set_level(logging.INFO)
    jobs = [job("slow"), job("fast"), *[job("slow", 2)] * 10, job("fast")]
    forecast = Forecast("Benchmarking", jobs, workers=2)
    forecast.add(jobs[:1], [60.0])
    assert not caplog.messages
    assert forecast.add(jobs[1:2], [2.0]) == pytest.approx(62 / 1264)
    assert "the other 11 take roughly 10 minutes" in caplog.text


def test_training_and_probes_get_one_worker_on_a_gpu(monkeypatch):
    counts = []
    monkeypatch.setattr(scheduling, "resolve_device", lambda _: "cuda")
    monkeypatch.setattr(scheduling, "run_units", lambda *_, workers, **__: counts.append(workers) or [])
    kinds = [((), False), (["device"], False), (["device"], True)]
    scheduling.run_jobs([job("one", takes=takes, is_probe=probes) for takes, probes in kinds], "auto", None)
    assert counts == [None, 1, 1]

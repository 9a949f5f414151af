import multiprocessing
import os
import subprocess
import sys
import time
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from fanstyle import FanstyleError
from fanstyle.core import execution
from fanstyle.core.execution import run_units, same_workers


def test_outcomes_keep_the_units_order():
    assert run_units(abs, range(0, -20, -1), label="Testing", workers=2) == list(range(20))


def living_after_run(workers):
    run_units(abs, range(workers), label="Testing", workers=workers)
    return {child.pid for child in multiprocessing.active_children() if child.name.startswith("Loky")}


def test_workers_serve_several_runs_and_then_end():
    with same_workers():
        first, second, third = living_after_run(2), living_after_run(2), living_after_run(3)
    assert (first, len(first), len(third), first & third) == (second, 2, 3, set())
    assert living_after_run(2) == set()


def test_kept_workers_are_replaced_after_a_failure():
    with same_workers():
        living_after_run(2)
        with pytest.raises(FanstyleError, match="worker was killed"):
            run_units(os._exit, [1, 1], label="Testing", workers=2)
        assert len(living_after_run(2)) == 2


@pytest.mark.parametrize("is_lean", [False, True])
def test_workers_are_as_lean_as_their_parent(is_lean):
    script = (
        "from fanstyle.core import execution, lean\n"
        f"{is_lean} and lean.make_lean()\n"
        "print(execution.run_units(lambda _: lean.is_lean(), [1, 2], label='x', workers=2))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{[is_lean] * 2}\n"


def test_on_a_simulated_windows_no_posix_call_is_made(monkeypatch):
    winapi = Mock()
    monkeypatch.setitem(sys.modules, "_winapi", winapi)
    monkeypatch.setattr(execution, "sys", SimpleNamespace(platform="win32"))
    for name in ("signal", "resource_tracker", "os"):
        monkeypatch.setattr(execution, name, None)
    with execution._blocked_interrupts():
        execution._await_end(7)
    winapi.OpenProcess.assert_called_once_with(winapi.SYNCHRONIZE, False, 7)
    winapi.WaitForSingleObject.assert_called_once_with(winapi.OpenProcess.return_value, winapi.INFINITE)


def test_a_dead_worker_is_a_message():
    with pytest.raises(FanstyleError, match="worker was killed"):
        run_units(os._exit, [1, 1], label="Testing", workers=2)


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from fanstyle.core.execution import run_units\nprint(run_units(abs, [-1, -2], label='x', workers=2))"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "[1, 2]\n"


def test_workers_die_with_a_killed_parent():
    script = (
        "import time; from fanstyle.core.execution import run_units\n"
        "run_units(lambda _: print(flush=True) or time.sleep(600), [1, 2], label='x', workers=2)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=-1, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        parent.kill()
        assert not parent.communicate(timeout=60)[0].strip()  # the pipe closes when the last worker is gone


def test_a_log_gets_estimates(monkeypatch, capsys):
    monkeypatch.setattr("fanstyle.core.progress._LOG_INTERVAL_SECONDS", 0)
    run_units(abs, [1, 2], label="Testing", workers=1)
    assert capsys.readouterr().err.startswith("Testing: 50%, about 0:00:00 left")


def _hold_memory(megabytes, held=[]):  # noqa: B006
    held.append(b"x" * megabytes * 10**6)
    time.sleep(0.6)
    return os.getpid()


@pytest.mark.filterwarnings("error")
def test_a_worker_may_load_a_large_model():
    assert len(set(run_units(_hold_memory, [0, 0, 400, 0, 0, 0, 0, 0], label="Testing", workers=2))) <= 2


def test_of_a_clusters_workers_that_share_a_gpu_one_gets_work():
    found = {"a": "gpu 0", "b": "gpu 0", "c": "gpu 1", "d": None}
    client = SimpleNamespace(run=lambda _: found, get_executor=lambda pure, workers: workers)
    with execution._setting(execution._client, client), execution.one_worker_for_each(str):
        assert (execution.current_cluster.get(), execution.parallel_units(None)) == (["b", "c"], 2)

"""Runs independent units of work through a `concurrent.futures.Executor`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import contextmanager, nullcontext, suppress
from multiprocessing import resource_tracker
from typing import TypeVar

import loky

from fanstyle.core.cluster import current_cluster
from fanstyle.core.errors import FanstyleError, require_at_least
from fanstyle.core.progress import progress

Unit = TypeVar("Unit")
Outcome = TypeVar("Outcome")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # loky takes a loaded model for a leak, and warns


def worker_count(workers: int | None) -> int:
    require_at_least("--workers", workers, 1)
    return workers or int(loky.cpu_count())


def run_units(
    work: Callable[[Unit], Outcome],
    units: Sequence[Unit],
    *,
    label: str,
    workers: int | None = None,
    costs: Sequence[float] = (),
) -> list[Outcome]:
    """The outcome of `work` for each unit, in the units' order. Inside `on_cluster` they run there;
    otherwise here, by default with a worker per core. Unequal units have `costs`, for the estimate.
    """
    workers, cluster = min(worker_count(workers), len(units)), current_cluster.get()
    costs = costs or [1] * len(units)
    with progress(label, sum(costs)) as bar:
        if workers <= 1 and cluster is None:
            outcomes = []
            for unit, cost in zip(units, costs, strict=True):
                outcomes.append(work(unit))
                bar.advance(cost)
            return outcomes
        with nullcontext(cluster) if cluster else _process_pool(workers) as executor:
            with _blocked_interrupts():
                futures = {executor.submit(work, unit): cost for unit, cost in zip(units, costs, strict=True)}
            for future in as_completed(futures):
                future.result()
                bar.advance(futures[future])
            return [future.result() for future in futures]


@contextmanager
def _process_pool(workers: int) -> Iterator[Executor]:
    # Unlike the standard pool, loky's needs no `if __name__ == "__main__"` in the user's script.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD | _NO_RESTARTS
    )
    try:
        yield pool
    except BaseException as error:
        pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise FanstyleError(
                "A worker was killed, perhaps for lack of memory. Finished work is kept: "
                "run the command again, with fewer --workers."
            ) from error
        raise
    pool.shutdown()


@contextmanager
def _blocked_interrupts() -> Iterator[None]:
    """Workers inherit this, so Ctrl-C prints no traceback from one that is still starting."""
    if sys.platform == "win32":  # which has no signal masks
        yield
        return
    resource_tracker.ensure_running()  # or the first worker would start it, which lifts the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and die with it: its lock no longer protects what a worker writes."""

    def watch() -> None:
        _await_end(parent)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _await_end(parent: int) -> None:
    if (
        sys.platform == "win32"
    ):  # where `getppid` never changes, and may name a virtual environment's launcher
        import _winapi

        with suppress(OSError):  # it has ended already
            _winapi.WaitForSingleObject(
                _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE
            )
    else:
        while os.getppid() == parent:
            time.sleep(0.05)

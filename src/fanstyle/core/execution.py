"""Runs independent units of work, in processes on this machine or on a Dask cluster."""

import atexit
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, as_completed
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import loky

from fanstyle.core.errors import FanstyleError, require_at_least
from fanstyle.core.lean import is_lean, make_lean
from fanstyle.core.progress import progress

Unit = TypeVar("Unit")
Outcome = TypeVar("Outcome")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # loky takes a loaded model for a leak, and warns

current_cluster: ContextVar[Executor | None] = ContextVar("current_cluster", default=None)
_client: ContextVar[Any] = ContextVar("client", default=None)  # Dask's
_chosen_workers: ContextVar[int] = ContextVar("chosen_workers", default=0)
_idle_pools: ContextVar[dict[int, Executor] | None] = ContextVar("idle_pools", default=None)  # by size

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


def worker_count(workers: int | None) -> int:
    require_at_least("--workers", workers, 1)
    return workers or int(loky.cpu_count())


def parallel_units(workers: int | None) -> int:
    """How many units `run_units` works on at once."""
    if (client := _client.get()) is None:
        return worker_count(workers)
    return _chosen_workers.get() or max(1, int(sum(client.nthreads().values())))


def run_units(
    work: Callable[[Unit], Outcome],
    units: Sequence[Unit],
    *,
    label: str,
    workers: int | None = None,
    share_done: Callable[[Unit, Outcome], float] | None = None,
) -> list[Outcome]:
    """The outcome of `work` for each unit, in the units' order. Inside `on_cluster` they run there;
    otherwise here, by default with a worker per core. For unequal units, `share_done` is told of each
    that ends, and says how much of all the work is then done.
    """
    workers, cluster = min(worker_count(workers), len(units)), current_cluster.get()
    with progress(label, 1 if share_done else len(units)) as bar:

        def finished(unit: Unit, outcome: Outcome) -> Outcome:
            if share_done:
                bar.reach(share_done(unit, outcome))
            else:
                bar.advance()
            return outcome

        if workers <= 1 and cluster is None:
            return [finished(unit, work(unit)) for unit in units]
        with nullcontext(cluster) if cluster else _process_pool(workers) as executor:
            with _blocked_interrupts():
                futures = {executor.submit(work, unit): unit for unit in units}
            for future in as_completed(futures):
                finished(futures[future], future.result())
            return [future.result() for future in futures]


@contextmanager
def same_workers() -> Iterator[None]:
    """Within this, one run's processes wait for the next. Starting them can cost more than its work."""
    idle: dict[int, Executor] = {}
    try:
        with _setting(_idle_pools, idle):
            yield
    finally:
        _shut_down(idle)


def _shut_down(pools: dict[int, Executor]) -> None:
    while pools:
        pools.popitem()[1].shutdown()


@contextmanager
def _process_pool(workers: int) -> Iterator[Executor]:
    idle = _idle_pools.get()
    if idle and workers not in idle:
        _shut_down(idle)
    pool: Any = idle.pop(workers) if idle else _new_pool(workers)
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
    if idle is None:
        pool.shutdown()
    else:
        idle[workers] = pool


def _new_pool(workers: int) -> Any:
    # Unlike the standard pool, loky's needs no `if __name__ == "__main__"` in the user's script.
    return loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(), is_lean()), env=_ONE_THREAD | _NO_RESTARTS
    )


def _start_worker(parent: int, is_parent_lean: bool) -> None:
    _follow_parent(parent)
    if is_parent_lean:
        make_lean()
    atexit.register(gc.freeze)  # or leaving would search every module for cycles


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
    # On Windows `getppid` never changes, and may name a virtual environment's launcher.
    if sys.platform == "win32":
        import _winapi

        with suppress(OSError):  # it has ended already
            _winapi.WaitForSingleObject(
                _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE
            )
    else:
        while os.getppid() == parent:
            time.sleep(0.05)


@contextmanager
def on_cluster(scheduler: str | None, shared: Path | None = None) -> Iterator[None]:
    """Within this, work goes to the scheduler, if one is given. Workers must see the folder `shared`."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise FanstyleError(
            "--scheduler needs Dask. In fanstyle's folder, run: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise FanstyleError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        _require_workers(client, scheduler)
        if shared:
            _require_shared(client, shared)
        try:
            with _setting(_client, client), _setting(current_cluster, client.get_executor(pure=False)):
                yield
        except (KilledWorker, CancelledError) as error:
            raise FanstyleError(
                f"The cluster lost a unit of work for good ({error}). Finished work is kept: check the "
                "scheduler and the workers' memory, and run the command again."
            ) from None


@contextmanager
def one_worker_for_each(resource: Callable[[], Hashable | None]) -> Iterator[None]:
    """Of a cluster's workers that name the same `resource`, one gets work. If none names any, all do."""
    client = _client.get()
    named = sorted(client.run(resource).items()) if client else []
    if not (chosen := {held: worker for worker, held in named if held}):
        yield
        return
    executor = client.get_executor(pure=False, workers=list(chosen.values()))
    with _setting(current_cluster, executor), _setting(_chosen_workers, len(chosen)):
        yield


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def _require_workers(client: Any, scheduler: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise FanstyleError(
            f"{scheduler} has no workers. Start some with `dask worker {scheduler}`."
        ) from None


def _require_shared(client: Any, shared: Path) -> None:
    """A worker with a folder of its own at that path would write where no one reads."""
    proof = shared / f".{uuid4().hex}.partial"
    proof.touch()
    try:
        blind = [worker for worker, sees in client.run(proof.exists).items() if not sees]
    finally:
        proof.unlink()
    if blind:
        raise FanstyleError(f"The worker {blind[0]} does not see {shared}. Mount it there at the same path.")

"""How long the remaining jobs will take, from the time that finished ones of the same system took."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from fanstyle.benchmarks.running.jobs import Job
from fanstyle.core.errors import Skipped

log = logging.getLogger(__name__)


class Forecast:
    """A job's time is taken to grow with the size of its splits."""

    def __init__(self, label: str, jobs: Sequence[Job], workers: int) -> None:
        self._label, self._workers = label, workers
        self._guesses: dict[Hashable, float] = {job.kind: job.entry.seconds for job in jobs}
        self._jobs_left = Counter(job.kind for job in jobs)
        self._size_left: dict[Hashable, float] = defaultdict(float)
        for job in jobs:
            self._size_left[job.kind] += job.size
        self._timed: dict[Hashable, tuple[float, float]] = {}  # seconds, and the size that took them
        self._announced: float | None = None

    def add(self, jobs: Sequence[Job], outcomes: Sequence[float | Skipped]) -> float:
        """Take note of finished jobs, each with its seconds, and give the share of the work that is done."""
        for job, seconds in zip(jobs, outcomes, strict=True):
            self._jobs_left[job.kind] -= 1
            self._size_left[job.kind] -= job.size
            if not isinstance(seconds, Skipped):
                before, size = self._timed.get(job.kind, (0, 0))
                self._timed[job.kind] = before + seconds, size + job.size
        waiting = +self._jobs_left
        left = sum(self._size_left[kind] * self._pace(kind) for kind in waiting)
        if waiting and waiting.keys() <= self._timed.keys():
            self._announce(left / min(self._workers, waiting.total()), waiting.total())
        spent = sum(seconds for seconds, _ in self._timed.values())
        return spent / (spent + left) if spent else 0

    def _pace(self, kind: Hashable) -> float:
        seconds, size = self._timed.get(kind, (self._guesses[kind], 1))
        return seconds / size

    def _announce(self, seconds: float, jobs: int) -> None:
        """Once, and again if it turns out to have been far too low."""
        if self._announced is None or seconds > 2 * max(self._announced, 45):
            self._announced = seconds
            estimate = f"roughly {seconds / 60:,.0f} minutes" if seconds >= 90 else "a minute or so at most"
            log.info("%s: by the jobs timed so far, the other %d take %s.", self._label, jobs, estimate)

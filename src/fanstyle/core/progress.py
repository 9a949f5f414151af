"""Progress with an estimate, on standard error: a bar in a terminal, an occasional line in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

_LOG_INTERVAL_SECONDS = 5
_SILENT_SECONDS = 60


class Progress:
    """Counts finished work towards a total, if that is known."""

    def __init__(self, bar: bars.Progress, label: str, total: float | None) -> None:
        self._bar = bar
        self._id = bar.add_task(label, total=total)
        self._next_line_at: float = _LOG_INTERVAL_SECONDS
        self._started = self._last_line = time.monotonic()

    def advance_after_survey(self, amount: float) -> None:
        """For work that begins with a survey, whose time says nothing of the pace that follows."""
        if not self._bar.tasks[0].completed:
            self._started = time.monotonic()
        self.advance(amount)

    def reach(self, completed: float) -> None:
        self.advance(completed - self._bar.tasks[0].completed)

    def advance(self, amount: float = 1) -> None:
        self._bar.advance(self._id, amount)
        elapsed = time.monotonic() - self._started
        task = self._bar.tasks[0]
        if self._bar.disable and elapsed >= self._next_line_at and task.total and task.completed:
            self._next_line_at = elapsed + max(_LOG_INTERVAL_SECONDS, elapsed / 5)
            left = timedelta(seconds=round(elapsed * max(0, task.total / task.completed - 1)))
            self._say(f"{task.percentage:.0f}%, about {left} left")

    def break_silences(self, ended: threading.Event) -> None:
        """A log would show nothing during one long unit of work."""
        while not ended.wait(_SILENT_SECONDS / 4):
            elapsed, silent = (time.monotonic() - since for since in (self._started, self._last_line))
            if silent >= max(_SILENT_SECONDS, elapsed / 4):
                self._say(f"still working after {timedelta(seconds=round(elapsed))}")

    def _say(self, words: str) -> None:
        self._last_line = time.monotonic()
        print(f"{self._bar.tasks[0].description}: {words}", file=sys.stderr)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Progress]:
    console = Console(stderr=True)
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("left"),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
        speed_estimate_period=3600,  # the real site gives a page in five seconds, a story in minutes
    ) as bar:
        shown, ended = Progress(bar, label, total), threading.Event()
        if bar.disable:
            threading.Thread(target=shown.break_silences, args=(ended,), daemon=True).start()
        try:
            yield shown
        finally:
            ended.set()

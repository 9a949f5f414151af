"""Starts the command, and ends it with one line wherever Ctrl-C finds it."""

import gc
import os
import signal
import sys
from types import FrameType

_INTERRUPTED = 130
_MESSAGE = "Interrupted. What was committed is safe, and the same command goes on from there."
_RUN_NO_MODEL = {"import", "clean", "forget", "sql", "count", "sample"}
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # with Python's 700, looking for cycles is a fiftieth of `clean`


class _WithoutPandas:
    """Arrow and DuckDB import pandas wherever it is installed, which would be a third of a small command."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def main() -> None:
    if _RUN_NO_MODEL.intersection(sys.argv[1:2]) and not any(
        one.startswith("--scheduler") for one in sys.argv
    ):
        sys.meta_path.insert(0, _WithoutPandas())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signalled = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        signalled.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is for a job in the background
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = _leave_if_interrupted
    try:
        from fanstyle import cli

        cli.main()
    except BaseException:
        # A library may make any error of it: an interrupted import of NumPy is an ImportError.
        if not signalled:
            raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # only tidying up is left
        gc.freeze()  # or leaving would search every module for cycles
    if signalled:
        print(_MESSAGE, file=sys.stderr)
        sys.exit(_INTERRUPTED)


def _leave_if_interrupted(unraisable: "sys.UnraisableHookArgs") -> None:
    """In a finaliser, Python would print the interrupt and go on. Leaving at once is as safe as a kill."""
    if unraisable.exc_type is KeyboardInterrupt:
        print(_MESSAGE, file=sys.stderr, flush=True)
        os._exit(_INTERRUPTED)
    sys.__unraisablehook__(unraisable)


if __name__ == "__main__":
    main()

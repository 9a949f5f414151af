"""Starts the command, and ends it with one line wherever Ctrl-C finds it."""

import gc
import os
import signal
import sys
from types import FrameType

from fanstyle.core.lean import make_lean

_INTERRUPTED = 130
_MESSAGE = "Interrupted. What was committed is safe, and the same command goes on from there."
_RUN_NO_MODEL = {"import", "clean", "forget", "sql", "count", "sample"}


def main() -> None:
    if _RUN_NO_MODEL.intersection(sys.argv[1:2]) and not any(
        one.startswith("--scheduler") for one in sys.argv
    ):
        make_lean()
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

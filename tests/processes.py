"""`fanstyle` in a process of its own, which may be killed. Forked after the imports, it starts at once."""

import multiprocessing
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from fanstyle.__main__ import main

_FORKS = multiprocessing.get_context("forkserver")
PRELOADED = [
    *("pytest", "hypothesis", "filelock", "tldextract", "scrapy.core.engine", "sklearn.naive_bayes"),
    "pandas",  # pyarrow imports it wherever it is installed
    *(f"fanstyle.benchmarks.{name}" for name in ("running.scheduling", "report.html")),
    *(f"fanstyle.crawler.{name}" for name in ("spiders.run", "spiders.wayback", "importers.run")),
    *(f"fanstyle.dataset.{name}" for name in ("corpus.database_file", "sampling.cross_fandom")),
    *(f"fanstyle.{name}" for name in ("cli", "cleaning.run", "crawler.politeness.middlewares")),
]
_FORKS.set_forkserver_preload([__name__, *PRELOADED])
PATIENCE_SECONDS = 300  # only ever spent by a test that fails


class Command:
    """`prepare` is called in the new process first, so it must be picklable."""

    def __init__(self, *arguments, prepare=None):
        self._folder = tempfile.TemporaryDirectory()
        self._process = _FORKS.Process(target=_run, args=([*map(str, arguments)], prepare, self._folder.name))
        self._process.start()

    def signal(self, number):
        if self._process.exitcode is None:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, number)

    def finish(self):
        self._process.join(PATIENCE_SECONDS)
        self.signal(signal.SIGKILL)
        with self._folder as folder:
            out, err = (Path(folder, name).read_text() for name in ("out", "err"))
        assert self._process.exitcode is not None, f"It hangs.\n{err}"
        assert "Traceback" not in err, err
        return SimpleNamespace(status=self._process.exitcode, out=out, err=err)


def _run(arguments, prepare, folder):
    for descriptor, name in (1, "out"), (2, "err"):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), descriptor)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits it ignored
    os.environ["SSL_CERT_FILE"] = os.devnull  # slow to load, and loopback needs none
    if prepare:
        prepare()
    sys.argv = ["fanstyle", *arguments]
    main()

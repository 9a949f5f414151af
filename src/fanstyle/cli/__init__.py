"""The `fanstyle` command: flags in, tables out."""

import io
import logging
import os
import sys

import typer

from fanstyle.cli import (
    attributing,
    benchmarking,
    cleaning,
    collecting,
    comparing,
    corpus,
    forgetting,
    repairing,
    reporting,
    sampling,
    scoring,
    sharing,
    studies,
)
from fanstyle.cli.output import printable
from fanstyle.core.errors import FanstyleError, describe_os_error

app = typer.Typer(
    help="Build cross-fandom authorship corpora, and measure how much of a model's accuracy is topic.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    *(collecting.crawl, collecting.import_, collecting.plan, collecting.download_classics),
    *(cleaning.clean, corpus.stats, corpus.sql, forgetting.forget, repairing.repair),
    *(sampling.count, sampling.sample, sampling.build_dataset),
    *(sharing.verify, sharing.export, sharing.rebuild),
    *(benchmarking.benchmark, scoring.score, reporting.report),
    *(attributing.attribute, comparing.compare, attributing.fit_background),
):
    app.command(command.__name__.strip("_").replace("_", "-"), short_help=command.__doc__)(command)
app.add_typer(studies.app, name="study")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar takes standard error over, to print above itself.
        print(printable(record.getMessage()), file=sys.stderr)


def main() -> None:
    """Exit with 0 if done, 1 if done in part, 2 for bad usage or input, and 3 if the site refused."""
    log = logging.getLogger("fanstyle")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="fanstyle")
    except FanstyleError as error:
        log.error("Error: %s", error)
        sys.exit(error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # `| head` has had enough
    except OSError as error:
        log.error("Error: %s", describe_os_error(error))
        sys.exit(FanstyleError.exit_status)

"""The README's figure, from the report: `python -m tests.studies.figure WORKSPACE docs/swap.svg`."""

import sys
from pathlib import Path

import fanstyle
from fanstyle.benchmarks.report.figures.scores import distribution_figure

if __name__ == "__main__":
    data, target = sys.argv[1:]
    table = next(table for table in fanstyle.report(data=data).tables if table.experiment == "zero-knowledge")
    Path(target).write_text(distribution_figure(table), "utf-8")

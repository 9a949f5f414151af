"""A corpus's statistics as one figure."""

import warnings
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, replacing
from fanstyle.dataset.corpus.statistics import Statistics

_FORMATS = ("png", "svg", "pdf")
_MOST_BARS = 12
_CREATOR = "fanstyle stats --plot"  # in the image's metadata
_MOST_BYTES = 5_000_000  # far more than any figure of ours


def plot_statistics(statistics: Statistics, path: Path, *, is_synthetic: bool) -> None:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _FORMATS or path.is_dir():
        raise FanstyleError(f"--plot takes a file that ends in .png, .svg or .pdf, and {path} is none.")
    if path.exists() and not _is_ours(path):
        raise FanstyleError(f"{path} is no figure that `stats` drew, and stays. Give --plot another name.")
    panels = (
        ("Stories, from raw to kept", statistics.funnel, "step", "stories"),
        ("Authors by number of fandoms", statistics.by_fandoms_per_author[:_MOST_BARS], "fandoms", "authors"),
        ("Words by language", statistics.by_language[:_MOST_BARS], "language", "words"),
        ("Words in the largest fandoms", statistics.by_fandom[:_MOST_BARS], "fandom", "words"),
        ("Stories by year of publication", statistics.by_year, "year", "stories"),
        ("Stories by rating", statistics.by_rating, "rating", "stories"),
    )
    figure = Figure(figsize=(11, 11), layout="constrained")
    figure.suptitle(
        f"{statistics.stories:,} {'synthetic ' * is_synthetic}stories by {statistics.authors:,} authors "
        f"in {statistics.fandoms:,} fandoms"
    )
    for axes, panel in zip(figure.subplots(3, 2).flat, panels, strict=True):
        _bars(axes, *panel)
    with replacing(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # fandoms' names come in every script
        figure.savefig(draft, format=kind, dpi=120, metadata={"Creator": _CREATOR})


def _is_ours(path: Path) -> bool:
    content = path.read_bytes() if path.stat().st_size <= _MOST_BYTES else b""
    # TeX copies the metadata of the figures that a paper includes.
    return _CREATOR.encode() in content and b"/PTEX." not in content


def _bars(axes: Axes, title: str, rows: list[Row], name: str, measure: str) -> None:
    values = [row[measure] for row in rows]
    labels = ["unknown" if row[name] is None else str(row[name]) for row in rows]
    bars = axes.barh(range(len(rows)), values, color="#0072b2")
    axes.bar_label(bars, [f"{value:,}" for value in values], padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), [label[:32] for label in labels], parse_math=False)
    axes.set(title=title, ylim=(max(len(rows), 4) - 0.4, -0.6))
    axes.margins(x=0.18)
    axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5, integer=True))
    axes.spines[["top", "right"]].set_visible(False)

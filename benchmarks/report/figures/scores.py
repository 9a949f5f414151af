"""Figures of scores: their spread over instances, and their growth with the training set."""

from collections import defaultdict
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from fanstyle.benchmarks.report.figures.drawing import WIDTH, as_text, colour, marker
from fanstyle.benchmarks.report.wording import marks
from fanstyle.benchmarks.scoring.intervals import Measured
from fanstyle.benchmarks.scoring.score_table import ScoreTable, SystemScores


def distribution_figure(table: ScoreTable) -> Figure:
    """Each system's scores on each test: every instance, and the mean with its interval."""
    labels = list(dict.fromkeys(row.marked_label for row in table.rows))
    series: dict[str, dict[int, Measured]] = defaultdict(dict)
    for row in table.rows:
        for test in table.tests:
            name = (
                f"{row.target} probe"
                if table.design.is_probe
                else f"{test} test"
                if table.has_swap
                else "test"
            )
            series[name][labels.index(row.marked_label)] = row.measured[test]
    figure = Figure(figsize=(WIDTH, 1.2 + (0.12 + 0.17 * len(series)) * len(labels)), layout="constrained")
    axes = figure.subplots()
    for number, (name, by_place) in enumerate(series.items()):
        places = np.array(list(by_place)) + 0.36 * (number - (len(series) - 1) / 2)
        scores = [list(one.values.values()) for one in by_place.values()]
        heights = places.repeat(list(map(len, scores))) + 0.17  # under the interval, which would hide them
        axes.scatter(np.concatenate(scores), heights, 12, colour(number), alpha=0.4, linewidths=0)
        means, lows, highs = np.array(
            [(one.mean, one.estimate.low, one.estimate.high) for one in by_place.values()], float
        ).T
        axes.hlines(places, lows, highs, colour(number), linewidth=2.5)
        axes.scatter(
            means, places, 60, colour(number), marker=marker(number), edgecolors="white", label=name, zorder=3
        )
    if table.chance:
        axes.axvline(table.chance, color="#555555", linestyle=":", linewidth=1, label="chance")
    axes.set_yticks(range(len(labels)), list(map(as_text, labels)))
    axes.set(xlabel=f"{table.metric} (%)", ylim=(len(labels) - 0.4, -0.6))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#e8e8e8")
    _add_legend(figure, table)
    return figure


def learning_curve_figure(table: ScoreTable) -> Figure:
    curves: dict[str, list[SystemScores]] = defaultdict(list)
    for row in table.rows:
        curves[row.marked_name].append(row)
    figure = Figure(figsize=(WIDTH, 3.6 + 0.08 * len(curves)), layout="constrained")
    axes = figure.subplots()
    for number, (name, rows) in enumerate(curves.items()):
        chunks = [row.train_chunks or 0 for row in rows]
        scores = [row.by_instance["normal"].values() for row in rows]
        low, high = list(map(min, scores)), list(map(max, scores))
        axes.fill_between(chunks, low, high, color=colour(number), alpha=0.12, linewidth=0)
        axes.plot(
            chunks, list(map(fmean, scores)), color=colour(number), marker=marker(number), label=as_text(name)
        )
    steps = sorted({row.train_chunks or 0 for row in table.rows})
    axes.set(xscale="log", xlabel="training chunks, over all cells", ylabel=f"{table.metric} (%)")
    axes.set_xticks(steps, list(map(str, steps)))
    axes.minorticks_off()
    axes.grid(color="#e8e8e8")
    _add_legend(figure, table)
    return figure


def _add_legend(figure: Figure, table: ScoreTable) -> None:
    """A figure goes into a paper alone, so it explains its marks and says if it is synthetic."""
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    if notes := [*["Synthetic data, not to be quoted."] * table.is_synthetic, *marks(table.rows)]:
        figure.supxlabel("\n".join(notes), fontsize=8, color="#555555")

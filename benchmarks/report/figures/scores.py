"""Figures of scores: their spread over instances, and their growth with the training set."""

from collections import defaultdict
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from fanstyle.benchmarks.report.figures.drawing import WIDTH, as_svg, as_text, colour, marker
from fanstyle.benchmarks.scoring.summary import ScoreTable, SystemScores


def distribution_figure(table: ScoreTable) -> str:
    """Each system's scores on each test: every instance, their middle half, and the mean."""
    labels = list(dict.fromkeys(row.label for row in table.rows))
    series: dict[str, dict[int, list[float]]] = defaultdict(dict)
    for row in table.rows:
        for test in table.measures[:2]:
            name = f"{row.target} probe" if table.design.is_probe else f"{test} test"
            series[name][labels.index(row.label)] = list(row.by_instance[test].values())
    figure = Figure(figsize=(WIDTH, 1.2 + (0.12 + 0.17 * len(series)) * len(labels)), layout="constrained")
    axes = figure.subplots()
    for number, (name, by_place) in enumerate(series.items()):
        places = np.array(list(by_place)) + 0.36 * (number - (len(series) - 1) / 2)
        for place, scores in zip(places, by_place.values(), strict=True):
            low, high = np.percentile(scores, [25, 75])
            axes.hlines(place, low, high, colour(number), linewidth=9, alpha=0.2)
            axes.scatter(scores, np.full(len(scores), place), 10, colour(number), alpha=0.6, linewidths=0)
        means = list(map(fmean, by_place.values()))
        axes.scatter(means, places, 55, colour(number), marker=marker(number), edgecolors="white", label=name)
    if table.classes and table.design.is_from_corpus:
        axes.axvline(100 / table.classes, color="#555555", linestyle=":", linewidth=1, label="chance")
    axes.set_yticks(range(len(labels)), list(map(as_text, labels)))
    axes.set(xlabel=f"{table.metric} (%)", ylim=(len(labels) - 0.4, -0.6))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#e8e8e8")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return as_svg(figure)


def learning_curve_figure(table: ScoreTable) -> str:
    curves: dict[str, list[SystemScores]] = defaultdict(list)
    for row in table.rows:
        curves[row.name].append(row)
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
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return as_svg(figure)

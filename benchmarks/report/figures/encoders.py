"""Figures of what the encoders did on one instance: their training, and their style vectors."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fanstyle.benchmarks.report.figures.drawing import WIDTH, as_text, colour, marker
from fanstyle.core.storage.files import Row

_CURVES = {
    "author": ("author", 0, "-"),
    "validation_author": ("author, validation", 0, "--"),
    "domain": ("domain", 1, "-"),
    "bound": ("lower bound b", 6, ":"),
    "beta": ("β", 2, "-"),
}


def training_figure(encoders: Mapping[str, Row]) -> Figure:
    """`encoders` has an inspection for each label."""
    columns = min(2, len(encoders))
    rows = -(-len(encoders) // columns)
    figure = Figure(figsize=(WIDTH, 0.7 + 2.2 * rows), layout="constrained")
    lines = {}
    for number, (label, inspection) in enumerate(encoders.items(), start=1):
        axes, history = figure.add_subplot(rows, columns, number), inspection["history"]
        for key, (name, hue, style) in _CURVES.items():
            if history[0][key] is not None:
                values = [epoch[key] for epoch in history]
                lines[name] = axes.plot(
                    range(1, len(values) + 1), values, color=colour(hue), linestyle=style
                )[0]
        lines["epoch kept"] = axes.axvline(inspection["best_epoch"], color="#bbbbbb", zorder=0)
        axes.set(xlabel="epoch", ylim=(-0.03, 1.03))
        axes.set_title(as_text(label), fontsize=10)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=3, frameon=False)
    return figure


def style_figure(encoders: Mapping[str, Row]) -> Figure:
    """The first two principal components of test chunks' vectors, coloured by author and by fandom."""
    figure = Figure(figsize=(WIDTH, 0.8 + 1.9 * len(encoders)), layout="constrained")
    grid = figure.subplots(len(encoders), 2, squeeze=False)
    for panels, (label, inspection) in zip(grid, encoders.items(), strict=True):
        points = {name: np.array(values) for name, values in inspection["points"].items()}
        for axes, column, first_hue in zip(panels, ("author", "fandom"), (0, 2), strict=True):
            for number, name in enumerate(np.unique(points[column])):
                x, y = (points[axis][points[column] == name] for axis in "xy")
                axes.scatter(
                    x,
                    y,
                    9,
                    colour(first_hue + number),
                    marker=marker(number),
                    alpha=0.6,
                    linewidths=0,
                    label=as_text(name),
                )
            axes.set(xticks=[], yticks=[])
            axes.set_title(f"{as_text(label)}, by {column}", fontsize=9)
    for axes in grid[-1]:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, markerscale=2, fontsize=9)
    return figure

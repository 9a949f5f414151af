"""What the figures share."""

import warnings
from io import StringIO

import matplotlib
from matplotlib.figure import Figure

WIDTH = 7  # inches
# Okabe and Ito's, which are told apart with any colour vision.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "oDs^vP"


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def marker(number: int) -> str:
    return MARKERS[number % len(MARKERS)]


def as_text(name: str) -> str:
    """matplotlib reads $…$ as a formula, and hides a legend's entry that begins with an underscore."""
    return " " + "".join(filter(str.isprintable, name[:40])).replace("$", r"\$")


def as_svg(figure: Figure) -> str:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    svg = StringIO()
    # With a fixed salt and no date, the same results give the same bytes.
    with (
        matplotlib.rc_context({"svg.hashsalt": "fanstyle", "svg.fonttype": "none"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]

"""What the figures share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, StringIO

import matplotlib
from matplotlib.figure import Figure

from fanstyle.benchmarks.report.figures.fonts import assign_fonts, drawable
from fanstyle.core.storage.report_files import FIGURE_MARK

WIDTH = 7  # inches
# Okabe and Ito's, which are told apart with any colour vision.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "oDs^vP"
_LONGEST_NAME = 40


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def marker(number: int) -> str:
    return MARKERS[number % len(MARKERS)]


def as_text(name: str) -> str:
    """matplotlib reads $…$ as a formula, and hides a legend's entry that begins with an underscore."""
    shown = drawable("".join(filter(str.isprintable, name)))
    if len(shown) > _LONGEST_NAME:  # its end has the settings and marks that tell it from others
        shown = f"{shown[: _LONGEST_NAME // 2]}…{shown[-_LONGEST_NAME // 2 :]}"
    return " " + shown.replace("$", r"\$")


def as_svg(figure: Figure) -> str:
    """Its text stays text, which the viewer draws with its own fonts."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    with _saving(figure):
        figure.savefig(
            svg := StringIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    figure.set_layout_engine(None)  # it is laid out now, and doing so again would double the time of the PDF
    drawn = svg.getvalue()[svg.getvalue().index("<svg") :]
    return drawn.replace("<defs>", f"<!-- {FIGURE_MARK} -->\n <defs>", 1)


def as_pdf(figure: Figure) -> bytes:
    """Of a figure that `as_svg` has laid out."""
    with _saving(figure):
        figure.savefig(
            pdf := BytesIO(), format="pdf", metadata={"Creator": FIGURE_MARK, "CreationDate": None}
        )
    return pdf.getvalue()


@contextmanager
def _saving(figure: Figure) -> Iterator[None]:
    # Publishers ask for fonts of type 42, but only type 3 can hold the outlines of every font.
    font_type = 3 if assign_fonts(figure) else 42
    # With a fixed salt and no date, the same results give the same bytes.
    with (
        matplotlib.rc_context(
            {"pdf.fonttype": font_type, "svg.fonttype": "none", "svg.hashsalt": "fanstyle"}
        ),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield

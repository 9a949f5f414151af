"""A sheet as LaTeX that needs only booktabs, fits an article's page and compiles with pdflatex."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import ceil
from string import ascii_uppercase

from anyascii import anyascii

from fanstyle.benchmarks.report.tables import Cell, Sheet

# Without graphicx nothing can be scaled, so widths are estimated, in points at \footnotesize.
_LINE, _GAP, _SMALLER = 338, 8, 0.87  # the line has 345, and an estimate may be a little short
_WIDTHS = dict.fromkeys(" fijlrst.,:;'()[]-", 3.0) | dict.fromkeys(ascii_uppercase + "mw+−=<>%&#@", 7.0)
_USUAL_WIDTH = 4.6
_MOST_LINES = 44
_MOST_FLOATS = 10  # LaTeX can keep only so many waiting
_WIDEST_WORD = 45  # so that it fits the narrowest column, even in capitals

_SPECIAL = (
    {character: rf"\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': "''"}
    | {"−": "$-$", "–": "--", "—": "---", "†": r"$\dagger$", "‡": r"$\ddagger$", "§": r"$\mathsection$"}
    | {"‘": "`", "’": "'", "“": "``", "”": "''", "ß": r"\ss{}", "ı": r"\i{}", "ø": r"\o{}", "Ø": r"\O{}"}
    | {"ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}"}
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


@dataclass(frozen=True)
class _Layout:
    name_width: int  # of the first column, beyond which its text wraps
    text_width: int  # of the others
    is_stacked: bool  # intervals stand under their scores

    def room(self, column: int) -> int:
        return self.text_width if column else self.name_width


# From the roomiest to the narrowest.
_LAYOUTS = _Layout(150, 80, False), _Layout(120, 70, True), _Layout(90, 62, True), _Layout(70, 62, True)


def latex(name: str, title: str, sheet: Sheet) -> str:
    """A sheet that is too wide or too long goes on in further tables, labelled `tab:NAME-2` and so on."""
    lines, notes = [r"% Needs \usepackage{booktabs}."], as_latex(" ".join(sheet.notes))
    layout = next((one for one in _LAYOUTS if len(_column_groups(sheet, one)) == 1), _LAYOUTS[-2])
    for number, (columns, rows) in enumerate(_parts(sheet, layout), start=1):
        caption = f"{title}. {sheet.caption}" if number == 1 else f"{title}, continued."
        lines += [
            r"\begin{table}[tp]\centering",
            rf"\caption{{{as_latex(caption)}}}",
            rf"\label{{tab:{name}{f'-{number}' * (number > 1)}}}",
            r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
            *_tabular(sheet, columns, rows, layout),
            rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize\raggedright {notes}}}",
            r"\end{table}" + r"\clearpage" * (number % _MOST_FLOATS == 0),
        ]
    return "\n".join([*lines, ""])


def as_latex(text: str) -> str:
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def _letter(character: str) -> str:
    """The fonts that need no package have only Latin letters, so other scripts are romanised."""
    if character in _SPECIAL:
        return _SPECIAL[character]
    if character.isascii() or character.isspace():
        return character if character.isascii() and character.isprintable() else " "
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return rf"\{_ACCENTS[accents[0]]}{{{base}}}"
    return as_latex(anyascii(character))


def _parts(sheet: Sheet, layout: _Layout) -> Iterator[tuple[list[int], list[list[Cell]]]]:
    """The columns and rows of each table."""
    room = _MOST_LINES - len(sheet.caption) // 50 - len(" ".join(sheet.notes)) // 90
    pages: list[list[list[Cell]]] = [[]]
    used = 0
    for row in sheet.rows:
        height = max(_height(cell, column, layout) for column, cell in enumerate(row))
        if used and used + height > room:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return product(_column_groups(sheet, layout), pages)


def _column_groups(sheet: Sheet, layout: _Layout) -> list[list[int]]:
    """Each fits the line, and repeats the first column."""
    widths = [_column_width(sheet, column, layout) + _GAP for column in range(len(sheet.header))]
    groups = [[0]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[one] for one in (*groups[-1], column)) > _LINE + _GAP:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _width(text: str) -> float:
    printed = "".join(one if one in _WIDTHS or one in _SPECIAL else anyascii(one) for one in text)
    return sum(_WIDTHS.get(letter, _USUAL_WIDTH) for letter in printed)


def _column_width(sheet: Sheet, column: int, layout: _Layout) -> float:
    widths = [_width(sheet.spans[column]) / sheet.spans.count(sheet.spans[column])] if sheet.spans else []
    for cell in (Cell(sheet.header[column]), *(row[column] for row in sheet.rows)):
        parts = [
            min(_width(cell.text), layout.room(column)),
            *(_SMALLER * _width(one) for one in cell.asides),
        ]
        widths.append(max(parts) if layout.is_stacked else sum(parts) + _WIDTHS[" "] * len(cell.asides))
    return max(widths)


def _height(cell: Cell, column: int, layout: _Layout) -> int:
    """Wrapped lines are seldom full."""
    share = _width(cell.text) / layout.room(column)
    return (1 if share <= 1 else ceil(1.3 * share)) + layout.is_stacked * len(cell.asides)


def _tabular(sheet: Sheet, columns: list[int], rows: Sequence[list[Cell]], layout: _Layout) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{@{{}}l{'r' * (len(columns) - 1)}@{{}}}}\toprule"
    if sheet.spans:
        spans = groupby(sheet.spans[column] for column in columns)
        yield _line([rf"\multicolumn{{{len(list(own))}}}{{c}}{{{as_latex(span)}}}" for span, own in spans])
    yield _line([_cell(Cell(sheet.header[column]), column, layout) for column in columns]) + r" \midrule"
    yield from (_line([_cell(row[column], column, layout) for column in columns]) for row in rows)
    yield r"\bottomrule\end{tabular}"


def _cell(cell: Cell, column: int, layout: _Layout) -> str:
    if _width(cell.text) > (room := layout.room(column)):
        words = " ".join(map(_breakable, cell.text.split()))
        return rf"\parbox[t]{{{room}pt}}{{\ragged{'left' if column else 'right'} {words}\strut}}"
    parts = [as_latex(cell.text), *(rf"{{\scriptsize {as_latex(one)}}}" for one in cell.asides)]
    if layout.is_stacked and cell.asides:
        return r"\begin{tabular}[t]{@{}r@{}}" + r"\\".join(parts) + r"\end{tabular}"
    return " ".join(parts)


def _breakable(word: str) -> str:
    """A name such as package.module:Class has no space at which to break. Elsewhere TeX prefers a space."""
    pieces = [""]
    for letter in unicodedata.normalize("NFC", word):
        if _width(pieces[-1] + letter) > _WIDEST_WORD:
            pieces.append("")
        pieces[-1] += letter
    return r"\penalty5000{}".join(map(as_latex, pieces))


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"

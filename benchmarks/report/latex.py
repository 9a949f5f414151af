"""A sheet as LaTeX that needs only booktabs, fits an article's page and compiles with pdflatex."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from anyascii import anyascii

from fanstyle.benchmarks.report.tables import Cell, Sheet

# Without graphicx nothing can be scaled, so widths are estimated, in points at \footnotesize.
_LINE, _LETTER, _SMALL_LETTER, _GAP = 345, 4.5, 3.7, 8
_WIDEST_NAME, _WIDEST_HEADING = 30, 16  # letters, beyond which the text wraps
_MOST_LINES = 40

_SPECIAL = (
    {character: rf"\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': "''"}
    | {"−": "$-$", "–": "--", "—": "---", "†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}"}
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


def latex(name: str, title: str, sheet: Sheet) -> str:
    """A sheet that is too wide or too long goes on in further tables, labelled `tab:NAME-2` and so on."""
    lines, notes = [r"% Needs \usepackage{booktabs}."], as_latex(" ".join(sheet.notes))
    for number, (columns, rows, is_stacked) in enumerate(_parts(sheet), start=1):
        caption = f"{title}. {sheet.caption}" if number == 1 else f"{title}, continued."
        lines += [
            r"\begin{table}[tp]\centering",
            rf"\caption{{{as_latex(caption)}}}",
            rf"\label{{tab:{name}{f'-{number}' * (number > 1)}}}",
            r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
            *_tabular(sheet, columns, rows, is_stacked),
            rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize\raggedright {notes}}}",
            r"\end{table}",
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
    base, *accents = unicodedata.normalize("NFD", character)
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return rf"\{_ACCENTS[accents[0]]}{{{base}}}"
    return as_latex(anyascii(character))


def _parts(sheet: Sheet) -> Iterator[tuple[list[int], Sequence[list[Cell]], bool]]:
    """The columns and rows of each table, and whether intervals stand under their scores to save room."""
    every = range(len(sheet.header))
    is_stacked = sum(_width(sheet, column, False) for column in every) > _LINE
    groups = [[0]]
    for column in every[1:]:
        if (
            len(groups[-1]) > 1
            and sum(_width(sheet, one, is_stacked) for one in (*groups[-1], column)) > _LINE
        ):
            groups.append([0])
        groups[-1].append(column)
    tallest = max((_height(row, is_stacked) for row in sheet.rows), default=1)
    room = _MOST_LINES - len(sheet.caption) // 60 - len(" ".join(sheet.notes)) // 90
    step = max(1, room // tallest)
    for columns in groups:
        for start in range(0, max(1, len(sheet.rows)), step):
            yield columns, sheet.rows[start : start + step], is_stacked


def _length(text: str) -> int:
    """In letters as printed. Capitals are wider."""
    widths = (1 if _letter(one).startswith(("\\", "$", "{")) else len(_letter(one)) for one in text)
    return sum(widths) + sum(map(str.isupper, text)) // 2


def _longest(sheet: Sheet, column: int) -> int:
    return max((_length(row[column].text) for row in sheet.rows), default=0)


def _width(sheet: Sheet, column: int, is_stacked: bool) -> float:
    text = _LETTER * min(_longest(sheet, column), _WIDEST_NAME if column == 0 else _WIDEST_HEADING)
    asides = [_asides(row[column]) if is_stacked else [row[column].aside] for row in sheet.rows]
    aside = _SMALL_LETTER * max((len(one) for own in asides for one in own), default=0)
    heading = min(_length(sheet.header[column]), _WIDEST_HEADING)
    if sheet.spans:
        heading = max(heading, len(sheet.spans[column]) // sheet.spans.count(sheet.spans[column]))
    return _GAP + max(max(text, aside) if is_stacked else text + aside, _LETTER * heading)


def _height(row: list[Cell], is_stacked: bool) -> int:
    wrapped = [
        -(-_length(cell.text) // (_WIDEST_HEADING if n else _WIDEST_NAME)) for n, cell in enumerate(row)
    ]
    return max(wrapped) + is_stacked * max(len(_asides(cell)) for cell in row)


def _asides(cell: Cell) -> list[str]:
    return list(filter(None, (cell.interval, cell.paper and f"(paper: {cell.paper})")))


def _tabular(sheet: Sheet, columns: list[int], rows: Sequence[list[Cell]], is_stacked: bool) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{@{{}}l{'r' * (len(columns) - 1)}@{{}}}}\toprule"
    if sheet.spans:
        spans = groupby(sheet.spans[column] for column in columns)
        yield _line([rf"\multicolumn{{{len(list(own))}}}{{c}}{{{as_latex(span)}}}" for span, own in spans])
    yield _line([_wrapped(sheet.header[column], column) for column in columns]) + r" \midrule"
    for row in rows:
        texts = [_wrapped(row[column].text, column) for column in columns]
        if not is_stacked:
            yield _line(
                [f"{text} {_small(row[n].aside)}".strip() for text, n in zip(texts, columns, strict=True)]
            )
            continue
        yield _line(texts)
        asides = [_asides(row[column]) for column in columns]
        for depth in range(max(map(len, asides))):
            yield _line([_small("".join(own[depth : depth + 1])) for own in asides])
    yield r"\bottomrule\end{tabular}"


def _wrapped(text: str, column: int) -> str:
    most = _WIDEST_HEADING if column else _WIDEST_NAME
    if _length(text) <= most:
        return as_latex(text)
    side = "raggedleft" if column else "raggedright"
    return rf"\parbox[t]{{{most * _LETTER:.0f}pt}}{{\{side} {' '.join(map(_breakable, text.split()))}\strut}}"


def _breakable(word: str) -> str:
    """A name such as package.module:Class has no space at which to break."""
    step = _WIDEST_HEADING - 4
    return r"\allowbreak{}".join(as_latex(word[start : start + step]) for start in range(0, len(word), step))


def _small(text: str) -> str:
    return text and rf"{{\scriptsize {as_latex(text)}}}"


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"

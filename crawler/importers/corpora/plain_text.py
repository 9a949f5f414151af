"""Undoes hard wrapping, so that a line is a paragraph."""

from itertools import pairwise

_WIDTHS = range(40, 133)
_SLACK = 10  # typists and older programs break a line a little early
_SENTENCE_ENDS = tuple(".!?…\"'”’)*_:")


def paragraph_lines(text: str) -> list[str]:
    """The paragraphs of a text. One that is not hard-wrapped only loses its blank lines."""
    lines = [line.rstrip() for line in text.split("\n")]
    width = wrap_width(lines)
    if width is None:
        return [line.strip() for line in lines if line]
    has_gaps = lines.count("") > len(lines) / 50
    paragraphs: list[list[str]] = []
    for before, line in pairwise(["", *lines]):
        if line and before and _continues(before, line, width, has_gaps):
            paragraphs[-1].append(line.strip())
        elif line:
            paragraphs.append([line.strip()])
    return [" ".join(pieces) for pieces in paragraphs]


def wrap_width(lines: list[str]) -> int | None:
    """Wrapped lines are about equally long and, unlike verse, go on in the middle of a sentence."""
    lengths = sorted(len(line) for line in lines if line)
    if len(lengths) < 2 or (width := lengths[(len(lengths) - 1) * 98 // 100]) not in _WIDTHS:
        return None
    full = [
        (one, next_one) for one, next_one in pairwise(lines) if next_one and _is_full(one, next_one, width)
    ]
    broken = sum(
        not one.endswith(_SENTENCE_ENDS) and next_one.lstrip()[0].islower() for one, next_one in full
    )
    return width if broken > max(len(full) / 3, len(lengths) / 10) else None


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > width - _SLACK


def _continues(before: str, line: str, width: int, has_gaps: bool) -> bool:
    if has_gaps:  # blank lines part the paragraphs; within one, only verse and lists keep their lines
        return _is_full(before, line, width) or line[0].islower()
    return _is_full(before, line, width) and _indent(line) <= _indent(before)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

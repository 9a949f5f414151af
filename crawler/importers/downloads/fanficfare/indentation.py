"""Mends the lines of a repacked file, whose indentation has put white space around every inline tag."""

import re

_SPACE = " \t\n\r\f"
_CLOSING = re.compile(
    r"""[.,;:!?…)\]}”»。，、！？」』）] | ['’](?:s|d|m|t|ll|re|ve)\b
    | ["'’“](?![\w.…]) | (?:[—–]|-+)(?![\s-]|\Z)""",
    re.VERBOSE,
)
_OPENING = re.compile(
    r"""(?: [(\[{„«¿¡「『（] | (?<![^\s(\[—–"“])["'“‘] | (?<=[^\s-])(?:[—–]|-+) )\Z""", re.VERBOSE
)


def join_unindented(pieces: list[str]) -> str:
    """Whether the site had a space at a tag is lost, so one stays unless punctuation says otherwise."""
    if len(pieces) < 2:
        return "".join(pieces)
    parts: list[str] = []
    gap = ending = ""
    quotes = 0
    for piece in pieces:
        if not (words := piece.strip(_SPACE)):
            gap += piece
            continue
        gap += piece[: len(piece) - len(piece.lstrip(_SPACE))]
        if gap.count("\n") > 1:  # indentation breaks the line on both sides of a tag
            # A straight quote between two tags has no neighbours to tell by.
            closes = quotes % 2 if words == '"' else _CLOSING.match(words)
            gap = "" if closes or _OPENING.search(ending, max(0, len(ending) - 3)) else " "
        parts += [gap, words]
        ending = (ending + gap + words)[-4:]
        quotes += words.count('"')
        gap = piece[len(piece.rstrip(_SPACE)) :]
    return "".join(parts)

"""Whether speech stands in single or double quotes follows a book's edition, not its author."""

import re

from fanstyle.core.tokens import MARKS

# Any single quote but the apostrophe inside a word.
_SINGLE_QUOTE = re.compile(rf"['‘’](?:(?<![\w{MARKS}].)|(?!\w))")
_DOUBLE_QUOTE = re.compile("[“”„]")


def fold_quotes(text: str) -> str:
    return _SINGLE_QUOTE.sub('"', _DOUBLE_QUOTE.sub('"', text))

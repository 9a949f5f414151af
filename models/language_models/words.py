"""ULMFiT's tokens (fastai 1 and 2), which the paper gives to ELMo too. A pattern stands in for spaCy."""

import html
import re

from fanstyle.core.text.tokens import MARK, MARKS

_PART = rf"(?:\w(?>(?:{MARK})*))"  # of a word: a character, with its combining marks
_REPEATED_CHARACTER = re.compile(r"(\S)\1{3,}")
_REPEATED_WORD = re.compile(rf"(?<!\w)(?<![{MARKS}])({_PART}+)(?:\s+\1(?!\w|{MARK})){{3,}}")
_CLITIC = r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b"
_TOKEN = re.compile(
    rf"""
      \b(?:Mrs?|Ms|Dr|St|Jr|Prof)\. | \b(?:[^\W\d_]\.){{2,}}  # abbreviations keep their stops
    | \b(?i:can(?=not\b) | gon(?=na\b) | got(?=ta\b))
    | (?<=[\w{MARKS}])(?i:{_CLITIC})
    | \d+(?:[.,:]\d+)+
    | {_PART}+?(?=(?i:{_CLITIC})) | {_PART}+(?:(?!(?i:{_CLITIC}))['’]{_PART}+)*
    | \.{{2,}} | -{{2,}} | \S | \n
    """,
    re.VERBOSE,
)


def words(text: str) -> list[str]:
    """In lower case, with marks for capitals and for repeats, and without the opening `xxbos`."""
    text = html.unescape(text).replace("<br />", "\n")
    text = _REPEATED_CHARACTER.sub(lambda run: f" xxrep {len(run[0])} {run[1]} ", text)
    text = _REPEATED_WORD.sub(lambda run: f" xxwrep {len(run[0].split())} {run[1]} ", text)
    return [marked for token in _TOKEN.findall(text) for marked in _mark_case(token)]


def _mark_case(token: str) -> list[str]:
    if len(token) > 1 and token.isupper():
        return ["xxup", token.lower()]
    if len(token) > 1 and token[0].isupper() and token[1:].islower():
        return ["xxmaj", token.lower()]
    return [token.lower()]

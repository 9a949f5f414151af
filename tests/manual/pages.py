import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    path.name: path for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))
}
# A code block is matched whole, so that a comment in it is not taken for a heading.
_HEADING = re.compile(r"^```.*?^```|^(#+) ([^\n]*)", re.MULTILINE | re.DOTALL)


def headings(text):
    return [found for found in _HEADING.finditer(text) if found[1]]


def page(name, heading=None):
    """A whole page, or the section under one of its headings."""
    text = PAGES[name].read_text("utf-8")
    if heading is None:
        return text
    (own,) = (one for one in headings(text) if one[2] == heading)
    ends = (one.start() for one in headings(text) if one.start() > own.start() and one[1] <= own[1])
    return text[own.end() : next(ends, None)]


def blocks(name, language, heading=None):
    return re.findall(rf"```{language}\n(.*?)```", page(name, heading), re.DOTALL)


def example(name, heading):
    """The one piece of Python under a heading."""
    (code,) = blocks(name, "python", heading)
    return code


def commands(name, heading=None):
    """The arguments of each `fanstyle` in its shell blocks."""
    lines = (line for block in blocks(name, "sh", heading) for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("fanstyle ")]

"""What an import has skipped: by cause for the summary, and in full in a file."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fanstyle.core.errors import Skipped
from fanstyle.core.storage.files import replacing
from fanstyle.core.storage.workspace import Workspace

_CAUSES_SHOWN = 12
_PARTICULARS = re.compile(
    r"""(?<!\w)'.*?'(?!\w) | ".*?" | “.*?”     # names in quotes
    | (?:belongs\ to|(?<!\blie)\ at|record\ of)\ .*  # another place, which ends a cause
    | \S*(?:[/\\]|\w\.[a-z]{2,7}\b)\S*         # paths and addresses
    | \d+(?:[.,]\d+)*""",
    re.VERBOSE | re.DOTALL,
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def counted_by_cause(skipped: Sequence[Skipped]) -> list[str]:
    """A line for each cause with one example, the commonest first. Names and numbers make no new cause."""
    counts: Counter[str] = Counter()
    examples: dict[str, Skipped] = {}
    for one in skipped:
        cause = _PARTICULARS.sub("", one.cause)
        counts[cause] += 1
        examples.setdefault(cause, one)
    shown = counts.most_common(_CAUSES_SHOWN)
    lines = [f"  {count:,}{' such as' if count > 1 else ':'} {examples[cause]}" for cause, count in shown]
    if rest := len(skipped) - sum(count for _, count in shown):
        lines.append(f"  {rest:,} for other causes")
    return lines


def write_skipped(workspace: Workspace, skipped: Sequence[Skipped]) -> Path:
    """It lies in the cache, which holds no file of the user's."""
    path = workspace.cache / "skipped.txt"
    content = "".join(_CONTROL.sub("\ufffd", str(one)) + "\n" for one in skipped).encode(errors="replace")
    if not path.is_file() or path.read_bytes() != content:
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path

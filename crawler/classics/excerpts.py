"""Reads the pool's books from a folder, and cuts from each the excerpt that the shipped background takes."""

import logging
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, FanstyleError
from fanstyle.core.storage.parquet import read_rows
from fanstyle.crawler.classics.catalogue import read_pool

log = logging.getLogger(__name__)

_WORDS, _STRETCHES = 12_500, 5
_MOST_WORDS = 16_000  # a text that has no more is an excerpt already
_TABLE = "excerpts.parquet"


def read_excerpts(folder: Path) -> dict[str, list[str]]:
    """By author, in the catalogue's order. Books that the folder lacks are left out, with a warning.

    The folder has a file for each book, or `excerpts.parquet` with an `id` such as pg84 and a `text`.
    """
    tabled = _tabled(folder / _TABLE) if (folder / _TABLE).is_file() else {}
    excerpts: dict[str, list[str]] = {}
    missing = []
    for author, books in read_pool().items():
        for book in books:
            if text := excerpt(tabled.get(f"pg{book.gutenberg_id}") or _read(folder / book.path)):
                excerpts.setdefault(author, []).append(text)
            else:
                missing.append(book.path)
    advice = "`fanstyle download-classics FOLDER --pool` fetches them."
    if all(len(texts) < 2 for texts in excerpts.values()):
        raise FanstyleError(f"{folder} lacks the pool's books, such as {missing[0]}. {advice}")
    if missing:
        log.warning(
            "%s lacks %d of the pool's books, such as %s. %s", folder, len(missing), missing[0], advice
        )
    return excerpts


def excerpt(text: str) -> str:
    """Stretches of whole paragraphs from all along a book, with a paragraph to a line."""
    paragraphs = [line for line in text.splitlines() if line.strip()]
    before = [0, *accumulate(len(paragraph.split()) for paragraph in paragraphs)]
    if before[-1] <= _MOST_WORDS:
        return "\n".join(paragraphs)
    taken = []
    for stretch in range(_STRETCHES):
        start = ((stretch + 0.5) * before[-1] - _WORDS / 2) / _STRETCHES
        taken += paragraphs[bisect_left(before, start) : bisect_left(before, start + _WORDS / _STRETCHES)]
    return "\n".join(taken)


def _tabled(path: Path) -> dict[str, str]:
    rows = read_rows(path)
    if not all(isinstance(row.get(column), str) for row in rows for column in ("id", "text")):
        raise FanstyleError(f"{path} must have text in the columns id and text of every row.")
    return {row["id"]: row["text"] for row in rows}


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise FanstyleError(f"{path} cannot be read: {error.strerror}.") from error
    except BadInputError as error:
        raise FanstyleError(f"{path} cannot be read: {error}.") from error

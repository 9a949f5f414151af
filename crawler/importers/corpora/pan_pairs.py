"""PAN's verification pairs of 2020 and 2021. They run to gigabytes, so what must be kept waits on disk."""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from typing import Any

from fanstyle.core.decoding import decode_lines, storable
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers.archives import gzips
from fanstyle.crawler.importers.corpora.author_folders import story_of
from fanstyle.crawler.importers.corpora.pan_folders import text_id
from fanstyle.crawler.importers.inputs import FAILURES, Finds, Found, InputFile, Label, Member, cause_of

# Within a string a quote is escaped, so these match keys only.
_PAIR = re.compile(r'[{,]\s*"pair"\s*:\s*\[')
_TRUTH = re.compile(r'[{,]\s*("same"\s*:\s*(true|false)|"authors"\s*:\s*\[)')
_ID = re.compile(r'[{,]\s*"id"\s*:')
_TABLE_KEY = re.compile(r'[{,]\s*"(author|text|body)"\s*:', re.IGNORECASE)
_ROLE = re.compile(r"truth|pairs|\.jsonl?|\.gz|[\W_]")
_MOST_BAD_LINES = 1000  # in a row
_MOST_NAMED = 10_000  # skipped lines and texts, since an import keeps each in memory


def recognises(file: InputFile) -> bool:
    return _is_pairs(file) or _is_truth(file)


def read(file: InputFile) -> Finds:
    if _is_truth(file):  # it is read with its pairs
        if not any(one.is_wanted and _holds(one, _is_pairs) for near in file.neighbours() for one in near):
            raise BadInputError("it is PAN's truth file, which holds no texts; name the file of pairs too")
        return
    skipped = 0
    for find in _read_pairs(file):
        skipped += isinstance(find, Skipped)
        if skipped <= _MOST_NAMED or not isinstance(find, Skipped):
            yield find
    if (rest := skipped - _MOST_NAMED) > 0:
        yield Skipped(file.place, f"besides those named, {rest:,} of its lines or texts are skipped")


def _read_pairs(file: InputFile) -> Finds:
    with closing(sqlite3.connect("")) as ledger:
        ledger.execute("CREATE TABLE truth (id TEXT PRIMARY KEY, first TEXT, second TEXT) WITHOUT ROWID")
        ledger.execute("CREATE TABLE texts (id TEXT PRIMARY KEY, author TEXT) WITHOUT ROWID")
        if file.purpose != "disputed":
            for member in _truth_files(file):
                yield from _load_truth(member, ledger)
            if not ledger.execute("SELECT 1 FROM truth").fetchone():
                raise BadInputError("it holds PAN's pairs, but no truth file beside it names their authors")
        for line in _lines(file):
            if isinstance(line, Skipped):
                yield line
                continue
            try:
                yield from _new_texts(*line, ledger, needs_authors=file.purpose != "disputed")
            except BadInputError as error:
                yield Skipped(line[0], str(error))


def _is_pairs(file: InputFile) -> bool:
    return _has_key(file, _PAIR)


def _is_truth(file: InputFile) -> bool:
    return _has_key(file, _TRUTH) and bool(_ID.search(file.opening)) and not _PAIR.search(file.opening)


def _has_key(file: InputFile, key: re.Pattern[str]) -> bool:
    if not (file.opening.lstrip().startswith("{") or file.has_suffix(".jsonl")):
        return False
    names_column = any(f'"{one}"' in file.opening for one in file.columns.values())
    is_table = _TABLE_KEY.search(file.opening) or names_column
    return bool(key.search(file.opening)) and not is_table


def _opened(member: Member) -> Iterator[InputFile]:
    """The one file, unpacked if need be, and open until the next is asked for."""
    with member.open() as file:
        yield from gzips.read(file) if gzips.recognises(file) else [file]


def _holds(member: Member, is_of_kind: Callable[[InputFile], bool]) -> bool:
    with suppress(*FAILURES):
        return all(map(is_of_kind, _opened(member)))
    return False


def _truth_files(file: InputFile) -> list[Member]:
    """The nearest. Where a folder holds several sets, `X-truth.jsonl` belongs to `X.jsonl`."""
    name = _ROLE.sub("", file.names[-1].lower())
    for near in file.neighbours():
        if found := [member for member in near if _holds(member, _is_truth)]:
            return [member for member in found if _ROLE.sub("", member.names[-1].lower()) == name] or found
    return []


def _load_truth(member: Member, ledger: sqlite3.Connection) -> Iterator[Skipped]:
    """A pair that is given different authors in two lines has none."""
    insert = """INSERT INTO truth VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET first = NULL
        WHERE (first, second) != (excluded.first, excluded.second)"""
    try:
        for file in _opened(member):
            for line in _lines(file):
                if isinstance(line, Skipped):
                    yield line
                elif (pair := _label(line[1].get("id"))) and all(authors := _two(line[1], "authors")):
                    ledger.execute(insert, (pair, *authors))
    except FAILURES as error:
        yield Skipped(member.place, cause_of(error))


def _lines(file: InputFile) -> Iterator[tuple[str, dict[str, Any]] | Skipped]:
    bad = 0
    for number, line in enumerate(decode_lines(file.stream), 1):
        if line.isspace():
            continue
        place, content = f"{file.place}, line {number}", None
        with suppress(ValueError, RecursionError):
            content = json.loads(line, strict=False)
        bad = 0 if isinstance(content, dict) else bad + 1
        if bad > _MOST_BAD_LINES:
            raise BadInputError(f"{_MOST_BAD_LINES:,} lines in a row are no JSON, so the rest is not read")
        yield (place, content) if isinstance(content, dict) else Skipped(place, "it is no valid JSON object")


def _new_texts(
    place: str, content: dict[str, Any], ledger: sqlite3.Connection, *, needs_authors: bool
) -> Iterable[Found | Skipped]:
    texts = content.get("pair")
    if not (isinstance(texts, list) and len(texts) == 2 and all(isinstance(one, str) for one in texts)):
        raise BadInputError("it has no pair of two texts")
    query = "SELECT first, second FROM truth WHERE id = ? AND first NOT NULL"
    authors = ledger.execute(query, (_label(content.get("id")),)).fetchone()
    if needs_authors and not authors:
        raise BadInputError("the truth file does not settle the authors of this pair")
    for at, (author, fandom) in enumerate(zip(authors or ("", ""), _two(content, "fandoms"), strict=True)):
        text, own_place = storable(texts[at]), f"{place}, text {at + 1}"
        story_id = text_id(text)
        if not text.strip():
            yield Skipped(own_place, "it is empty")
        elif not (seen := ledger.execute("SELECT author FROM texts WHERE id = ?", (story_id,)).fetchone()):
            ledger.execute("INSERT INTO texts VALUES (?, ?)", (story_id, author))
            yield Found(own_place, story_of(Label(story_id, author, author, fandom), text, "pan"))
        elif seen[0] != author:
            yield Skipped(own_place, f"an earlier pair gives the same text to the author {seen[0]!r}")


def _two(content: dict[str, Any], key: str) -> list[str | None]:
    given = content.get(key)
    return list(map(_label, given)) if isinstance(given, list) and len(given) == 2 else [None, None]


def _label(value: object) -> str | None:
    if not isinstance(value, str | int):
        return None
    return " ".join(unicodedata.normalize("NFC", storable(str(value))).split()) or None

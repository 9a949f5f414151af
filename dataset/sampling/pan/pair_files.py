"""Reads PAN's files of pairs and their truth. They run to gigabytes, so texts are kept only on request."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fanstyle.core.decoding import decode_lines, plain_line_ends
from fanstyle.core.errors import BadInputError, FanstyleError, Skipped
from fanstyle.core.storage.files import Row
from fanstyle.dataset.corpus.texts import text_hash

_ROLE = re.compile(r"truth|pairs|[\W_]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON may hold one, where a text was cut to length
_MOST_SKIPPED = 1000


class Pair(NamedTuple):
    line: int
    stories: list[str]  # hashes of the texts
    authors: list[str]
    fandoms: list[str]
    is_same: bool
    length: int


@dataclass(frozen=True)
class PairSet:
    pairs: Path
    truth: Path

    def index(self, skipped: list[Skipped]) -> list[Pair]:
        """The usable pairs. The others are added to `skipped`."""
        truth = self._read_truth(skipped)
        pairs, seen = [], set()
        for line, content in _objects(self.pairs, skipped):
            name, texts = str(content.get("id")), _texts(content)
            if not texts:
                _skip(skipped, self.pairs, line, "it has no pair of two texts")
            elif name in seen:
                _skip(skipped, self.pairs, line, f"an earlier pair has the id {name!r}")
            elif not (known := truth.get(name)):
                _skip(skipped, self.pairs, line, f"{self.truth.name} does not settle the pair {name!r}")
            else:
                seen.add(name)
                stories, fandoms = [text_hash(text)[:16] for text in texts], _two(content, "fandoms")
                pairs.append(
                    Pair(line, stories, known[1], fandoms or ["", ""], known[0], sum(map(len, texts)))
                )
        usable = []
        for pair in _with_authors(pairs):
            if (pair.authors[0] == pair.authors[1]) == pair.is_same:
                usable.append(pair)
            else:
                _skip(
                    skipped, self.pairs, pair.line, f"{self.truth.name} contradicts itself about its authors"
                )
        return usable

    def rows(self, pairs: list[Pair]) -> list[Row]:
        wanted = {pair.line: pair for pair in pairs}
        return [
            {"author": author, "fandom": fandom, "story": story, "chunk": 0, "text": text}
            for line, content in _objects(self.pairs, [])
            if (pair := wanted.get(line))
            for author, fandom, story, text in zip(
                pair.authors, pair.fandoms, pair.stories, _texts(content), strict=True
            )
        ]

    def _read_truth(self, skipped: list[Skipped]) -> dict[str, tuple[bool, list[str]] | None]:
        """Whether one author wrote each pair, and any authors named. None where two lines differ."""
        truth: dict[str, tuple[bool, list[str]] | None] = {}
        for line, content in _objects(self.truth, skipped):
            authors = _two(content, "authors")
            is_same = content.get("same", authors[0] == authors[1] if authors else None)
            if content.get("id") is None or is_same not in (True, False):
                _skip(skipped, self.truth, line, "it needs an `id`, and `same` as true or false")
            elif truth.setdefault(name := str(content["id"]), known := (bool(is_same), authors)) != known:
                truth[name] = None
        return truth


def find_pair_sets(folder: Path) -> list[PairSet]:
    """In the folder, or else in those directly within. `X-truth.jsonl` belongs to `X.jsonl`."""
    for pattern in ("[!.]*.jsonl", "*/[!.]*.jsonl"):
        files = sorted(folder.glob(pattern))
        truths = {_set_of(path): path for path in files if "truth" in path.name.lower()}
        others = (path for path in files if "truth" not in path.name.lower())
        if sets := [PairSet(path, truths[_set_of(path)]) for path in others if _set_of(path) in truths]:
            return sets
    return []


def _set_of(path: Path) -> tuple[Path, str]:
    return path.parent, _ROLE.sub("", path.stem.lower())


def _with_authors(pairs: list[Pair]) -> Iterator[Pair]:
    """Where the truth names none, the texts that a chain of same-author pairs joins have one author."""
    leaders: dict[str, str] = {}

    def leader(story: str) -> str:
        while (ahead := leaders.get(story, story)) != story:
            leaders[story], story = leaders.get(ahead, ahead), ahead
        return story

    for pair in pairs:
        if pair.is_same and not pair.authors:
            leaders[leader(pair.stories[0])] = leader(pair.stories[1])
    for pair in pairs:
        yield pair._replace(authors=pair.authors or [f"author of {leader(story)}" for story in pair.stories])


def _objects(path: Path, skipped: list[Skipped]) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        with path.open("rb") as stream:
            for number, line in enumerate(decode_lines(stream), start=1):
                content = None
                with suppress(ValueError, RecursionError):
                    content = json.loads(line, strict=False)
                if isinstance(content, dict):
                    yield number, content
                elif line.strip():
                    _skip(skipped, path, number, "it is no valid JSON object")
    except BadInputError as error:
        raise FanstyleError(f"{path}: {error}.") from error


def _skip(skipped: list[Skipped], path: Path, line: int, cause: str) -> None:
    skipped.append(Skipped(f"{path}, line {line}", cause))
    if len(skipped) > _MOST_SKIPPED:
        raise FanstyleError(f"More than {_MOST_SKIPPED:,} lines cannot be used. The first is {skipped[0]}.")


def _texts(content: dict[str, Any]) -> list[str]:
    texts = [plain_line_ends(text) for text in _two(content, "pair")]
    return texts if texts and all(isinstance(text, str) and text.strip() for text in content["pair"]) else []


def _two(content: dict[str, Any], key: str) -> list[str]:
    """Empty unless the key holds two names or numbers."""
    given = content.get(key)
    if not (isinstance(given, list) and len(given) == 2 and all(isinstance(one, str | int) for one in given)):
        return []
    return [text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text) for text in map(str, given)]

"""Tells a download's crossover, `A, B`, from a fandom with a comma in its name (docs/importing.md)."""

import re
from collections.abc import Iterable, Iterator

from fanstyle.core.records.sources import SOURCES
from fanstyle.core.storage.files import read_json, write_json
from fanstyle.core.storage.parquet import read_parquet
from fanstyle.core.storage.shards import LISTING_SHARDS, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.pages.metadata import is_crossover_shelf

_MOST_COMMAS = 20
# After the comma in a single name comes the book's author, a year, or the rest of a phrase.
_END_OF_A_NAME = re.compile(r"[a-z&]|[0-9]{4}$|(?:Inc|Jr|Sr)\b|(?:\w+ )?[A-Z]\.(?: ?[A-Z]\.)? ?[A-Z][a-z]")
_BOOK_SERIES = re.compile(r" (?:series|trilogy|saga)$", re.IGNORECASE)
_SUBTITLE = re.compile(r"\w: \w|/[^\x00-\u024f]")  # or a second title in another script


def splits(category: str) -> Iterator[tuple[str, str]]:
    """The pairs of fandoms that it could stand for."""
    if category.count(", ") <= _MOST_COMMAS:
        for comma in re.finditer(", ", category):
            yield category[: comma.start()], category[comma.end() :]


class FandomNames:
    """The names that are known to be one fandom each. Those that imports have shown are kept in `raw`."""

    def __init__(self, workspace: Workspace) -> None:
        self._file = workspace.raw / "fandom_names.json"
        self._names: set[str] = set(read_json(self._file).get("names", []) if self._file.exists() else [])
        self._kept = set(self._names)
        self._is_saved = True
        for shard in raw_shards(workspace, LISTING_SHARDS):
            columns = ["fandom", "is_crossover"]
            for row in read_parquet(shard, columns).group_by(columns).aggregate([]).to_pylist():
                self.learn("page", row["fandom"], row["is_crossover"])

    def learn(self, source: str, fandom: str | None, is_crossover: bool) -> None:
        if fandom is None:
            return
        # These write both kinds alike, so the flag of such a story is a judgement and no evidence.
        if SOURCES[source].is_unsure or SOURCES[source].is_own or SOURCES[source].joins_fandoms:
            if ", " not in fandom:
                self._names.add(fandom)
        elif not is_crossover:
            self._names.add(fandom)
        elif len(pair := _crossed(fandom)) == 2:
            self._names.update(pair)

    def keep(self, names: Iterable[str]) -> None:
        """Learn names that no story or listing of the workspace will show later."""
        new = set(names) - self._kept
        self._kept |= new
        self._names |= new
        self._is_saved &= not new

    def save(self) -> None:
        if not self._is_saved:
            write_json(self._file, {"names": sorted(self._kept)})

    def is_crossover(self, category: str | None) -> bool:
        if category is None:
            return False
        if category in self._names or ", " not in category:
            return is_crossover_shelf(category)
        return any(self._is_pair(*pair) for pair in splits(category))

    def _is_pair(self, first: str, second: str) -> bool:
        if first in self._names and second in self._names:
            return True
        if first > second:  # FanFicFare sorts the two
            return False
        if second in self._names:
            return True
        if _END_OF_A_NAME.match(second):
            return False
        return bool(_SUBTITLE.search(second)) or (first in self._names and not _BOOK_SERIES.search(first))


def _crossed(fandom: str) -> list[str]:
    """A story's page writes `A + B Crossover`, and a listing `A & B`."""
    if fandom.endswith(" Crossover"):
        return fandom.removesuffix(" Crossover").split(" + ")
    return fandom.split(" & ")

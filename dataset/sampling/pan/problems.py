"""Reads PAN's folders. Every name in their JSON files is checked before it becomes part of a path."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, FanstyleError
from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.core.records.pan import listed_fields
from fanstyle.core.storage.files import Row
from fanstyle.core.text.languages import language_code

COLLECTION_INFO, PROBLEM_INFO = "collection-info.json", "problem-info.json"
_GROUND_TRUTH, _FANDOM_INFO = "ground-truth.json", "fandom-info.json"
_NO_FANDOM = "unknown"
_PLAIN_NAME = re.compile(r"\w[\w .-]{0,59}")


@dataclass(frozen=True)
class Problem:
    collection: Path
    name: str  # as listed, so not yet to be trusted
    language: str
    is_synthetic: bool = False  # as fanstyle's own exports say

    @property
    def folder(self) -> Path:
        return self.collection / _plain(self.name, COLLECTION_INFO)

    @property
    def has_unknown_authors(self) -> bool:
        try:
            return UNKNOWN_AUTHOR in self._truth().values()
        except BadInputError:
            return False

    def read(self) -> tuple[list[str], dict[str, list[Row]]]:
        """The candidates, and the known and the unknown texts as rows of splits."""
        info = _read_json(self.folder, PROBLEM_INFO)
        listed = _fields(info, PROBLEM_INFO, "author-name", under="candidate-authors")
        candidates = list(dict.fromkeys(_plain(name, PROBLEM_INFO) for (name,) in listed))
        if len(candidates) < 2:
            raise BadInputError(f"{PROBLEM_INFO} names fewer than two candidates")
        assert isinstance(info, dict)
        test = self._unknown(_plain(info.get("unknown-folder", "unknown"), PROBLEM_INFO), candidates)
        return candidates, {"train": self._known(candidates), "test": test}

    def _known(self, candidates: list[str]) -> list[Row]:
        fandoms, rows = self._fandoms(), []
        for author in candidates:
            if not (paths := _text_files(self.folder / author)):
                raise BadInputError(f"there is no .txt file in {author}")
            rows += [
                self._row(path, author, fandoms.get((author, path.stem), _NO_FANDOM), f"{author}/{path.name}")
                for path in paths
            ]
        return rows

    def _unknown(self, folder: str, candidates: list[str]) -> list[Row]:
        truth, paths = self._truth(), {path.name: path for path in _text_files(self.folder / folder)}
        if absent := sorted(truth.keys() - paths.keys()):
            raise BadInputError(f"{_GROUND_TRUTH} lists {absent[0]!r}, which is not in {folder}")
        if unlisted := sorted(paths.keys() - truth.keys()):
            raise BadInputError(f"{_GROUND_TRUTH} does not give the author of {folder}/{unlisted[0]}")
        if set(truth.values()).isdisjoint(candidates):
            raise BadInputError(f"{_GROUND_TRUTH} gives no text to a candidate, so there is no macro-F1")
        return [self._row(path, truth[name], _NO_FANDOM, name) for name, path in paths.items()]

    def _truth(self) -> dict[str, str]:
        if self.folder.is_dir() and not (self.folder / _GROUND_TRUTH).exists():
            raise BadInputError(f"it has no {_GROUND_TRUTH}, without which a benchmark has nothing to score")
        content = _read_json(self.folder, _GROUND_TRUTH)
        listed = _fields(content, _GROUND_TRUTH, "unknown-text", "true-author", under="ground_truth")
        return dict(listed)

    def _fandoms(self) -> dict[tuple[str, str], str]:
        """Only 2019 has them, and only for the known texts."""
        if not (self.folder / _FANDOM_INFO).exists():
            return {}
        content = _read_json(self.folder, _FANDOM_INFO)
        try:
            listed = _fields(content, _FANDOM_INFO, "true-author", "known-text", "fandom")
        except BadInputError:
            return {}  # no score depends on them
        return {(author, text.removesuffix(".txt")): fandom for author, text, fandom in listed}

    def _row(self, path: Path, author: str, fandom: str, story: str) -> Row:
        _plain(path.name, path.parent.name)
        text = _read_text(self.folder, f"{path.parent.name}/{path.name}")
        return {"author": author, "fandom": fandom, "story": story, "chunk": 0, "text": text}


def listed_problems(collection: Path) -> list[Problem]:
    try:
        content = _read_json(collection, COLLECTION_INFO)
        listed = _fields(content, COLLECTION_INFO, "problem-name", "language")
    except BadInputError as error:
        raise FanstyleError(f"{collection}: {error}.") from error
    assert isinstance(content, list)
    problems = (
        Problem(
            collection,
            name,
            pan_language(language),
            entry.get("synthetic") is True,
        )
        for (name, language), entry in zip(listed, content, strict=True)
    )
    return list({problem.name: problem for problem in problems}.values())


def pan_language(name: str) -> str:
    """PAN writes Spanish as `sp`."""
    return "es" if (code := language_code(name)) == "sp" else code


def _text_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".txt")


def _read_text(folder: Path, name: str) -> str:
    try:
        return decode((folder / name).read_bytes())
    except OSError as error:
        raise BadInputError(f"{name} cannot be read ({error.strerror})") from error
    except BadInputError as error:
        raise BadInputError(f"{name} cannot be read ({error})") from error


def _read_json(folder: Path, name: str) -> object:
    try:
        return json.loads(_read_text(folder, name))
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{name} is not valid JSON ({error})") from error


def _fields(content: object, file: str, *keys: str, under: str = "") -> list[Any]:
    if entries := listed_fields(content, *keys, under=under, file=file):
        return entries
    raise BadInputError(f"{file} lists nothing" + (f" under {under!r}" if under else ""))


def _plain(name: object, place: str) -> str:
    if not (isinstance(name, str) and _PLAIN_NAME.fullmatch(name)):
        raise BadInputError(
            f"{place} has the name {name!r}; a name is up to 60 letters, digits, spaces, dots and hyphens"
        )
    return name

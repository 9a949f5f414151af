"""One attribution problem of PAN 2018 or 2019, as its own files describe it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.core.text.languages import language_code
from fanstyle.crawler.importers.inputs import FAILURES, Member, cause_of

COLLECTION_INFO, PROBLEM_INFO = "collection-info.json", "problem-info.json"
_GROUND_TRUTH, _FANDOM_INFO = "ground-truth.json", "fandom-info.json"

Names = tuple[str, ...]


def text_id(text: str) -> str:
    """A hash of the text's bytes in UTF-8, so that it is the same however the file was saved."""
    return "pan:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Text:
    member: Member
    story_id: str
    candidate: str | None  # None if it is by none of them, or by nobody who is named
    is_known: bool
    fandom: str | None = None


@dataclass
class Problem:
    path: Names
    language: str | None
    texts: list[Text] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    settled: list[Member] = field(default_factory=list)  # the files that it accounts for

    def read(self, files: Mapping[Names, Member]) -> None:
        """`files` are those below its folder. Without a sound problem-info.json, none of them can be read."""
        info = files[PROBLEM_INFO,]
        try:
            content = _json(info)
            candidates = {name for (name,) in _fields(content, "author-name", under="candidate-authors")}
        except FAILURES as error:
            self.skipped.append(Skipped(info.place, f"{cause_of(error)}, so its problem is left out"))
            self.settled += files.values()
            return
        self.settled.append(info)
        truth = self._listed(files, _GROUND_TRUTH, "unknown-text", "true-author", under="ground_truth")
        authors = {_stem(name): author for name, author in truth if author in candidates}
        listed = self._listed(files, _FANDOM_INFO, "true-author", "known-text", "fandom")
        fandoms = {(author, _stem(name)): self.own(fandom) for author, name, fandom in listed if fandom}
        unknown = content.get("unknown-folder", "unknown")
        for names, member in sorted(files.items()):
            if len(names) != 2 or not names[1].lower().endswith(".txt"):
                continue
            folder, name = names[0], _stem(names[1])
            if folder == unknown:
                self._add(member, authors.get(name), is_known=False)
            elif folder in candidates:
                self._add(member, folder, is_known=True, fandom=fandoms.get((folder, name)))
            else:
                self.skipped.append(Skipped(member.place, f"its folder is no candidate in {PROBLEM_INFO}"))
            self.settled.append(member)

    def own(self, label: str) -> str:
        """Each language numbers its own fandoms."""
        return f"{self.language}-{label}" if self.language else label

    def _add(
        self, member: Member, candidate: str | None, *, is_known: bool, fandom: str | None = None
    ) -> None:
        try:
            if not (text := _text(member)).strip():
                raise BadInputError("it is empty")  # which would make one author of all who have such a file
            self.texts.append(Text(member, text_id(text), candidate, is_known, fandom))
        except FAILURES as error:
            self.skipped.append(Skipped(member.place, cause_of(error)))

    def _listed(self, files: Mapping[Names, Member], name: str, *keys: str, under: str = "") -> list[Any]:
        if not (member := files.get((name,))):
            return []
        self.settled.append(member)
        try:
            return _fields(_json(member), *keys, under=under)
        except FAILURES as error:
            self.skipped.append(Skipped(member.place, cause_of(error)))
            return []


def languages_in(collection_info: Member) -> dict[str, str]:
    """By problem. PAN writes Spanish as `sp`."""
    listed = _fields(_json(collection_info), "problem-name", "language")
    return {name: "es" if (code := language_code(given)) == "sp" else code for name, given in listed}


def _text(member: Member) -> str:
    with member.open() as file:
        return decode(file.read())


def _json(member: Member) -> Any:
    try:
        return json.loads(_text(member))
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"it is not valid JSON ({error})") from None


def _fields(content: object, *keys: str, under: str = "") -> list[Any]:
    """The values of `keys` in each object of a list, which may lie `under` a key itself."""
    entries = content.get(under) if under and isinstance(content, dict) else None if under else content
    if not isinstance(entries, list):
        raise BadInputError("it holds no list" + (f" under {under!r}" if under else ""))
    for number, entry in enumerate(entries, start=1):
        for key in keys:
            value = entry.get(key) if isinstance(entry, dict) else None
            if not (isinstance(value, str) and value.isprintable()):
                raise BadInputError(f"its entry {number} has no text as its {key!r}")
    return [[entry[key].strip() for key in keys] for entry in entries]


def _stem(name: str) -> str:
    return name.lower().removesuffix(".txt")

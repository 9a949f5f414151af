"""The problems of PAN 2018 and 2019 as one corpus. They number their candidates anew, but share texts."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.core.records.pan import listed_fields
from fanstyle.core.text.languages import language_code
from fanstyle.crawler.importers.inputs import (
    FAILURES,
    Authorship,
    Label,
    Member,
    Outcome,
    Purpose,
    Remark,
    cause_of,
)

_COLLECTION_INFO, _PROBLEM_INFO = "collection-info.json", "problem-info.json"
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

    def own(self, label: str) -> str:
        """Each language numbers its own fandoms."""
        return f"{self.language}-{label}" if self.language else label


class PanFolders:
    """What PAN's JSON files say of the texts among `members`. Most folders have none, and it stays empty."""

    def __init__(self, members: Callable[[], Iterable[Member]], purpose: Purpose) -> None:
        self.labels: dict[Names, Label] = {}  # for one copy of each text
        self.settled: set[Names] = set()  # the files that need no reading: JSON, copies and what is left out
        self.reports: list[Outcome] = []
        problems = self._read_problems(members)
        if purpose == "disputed":
            self.settled -= {text.member.path for one in problems for text in one.texts if not text.is_known}
            return
        if purpose == "known":  # the unknown texts are the question, even where the answer lies beside them
            for problem in problems:
                problem.texts = [text for text in problem.texts if text.is_known]
        self._label(problems, is_name_short=purpose == "known" and len(problems) == 1)

    def _read_problems(self, members: Callable[[], Iterable[Member]]) -> list[Problem]:
        infos = {one.path: one for one in members() if one.path[-1] in (_PROBLEM_INFO, _COLLECTION_INFO)}
        files: dict[Names, dict[Names, Member]] = {
            path[:-1]: {} for path in infos if path[-1] == _PROBLEM_INFO
        }
        if not files:
            return []
        for member in members():
            for depth in (1, 2):
                if (folder := member.path[:-depth]) in files:
                    files[folder][member.path[-depth:]] = member
        languages = self._languages(info for path, info in infos.items() if path[-1] == _COLLECTION_INFO)
        problems = [Problem(path, languages.get(path)) for path in sorted(files)]
        for problem in problems:
            self._read_texts(problem, files[problem.path])
        return problems

    def _languages(self, collections: Iterable[Member]) -> dict[Names, str]:
        """By problem. PAN writes Spanish as `sp`."""
        languages: dict[Names, str] = {}
        for info in collections:
            for name, given in self._listed(info, "problem-name", "language"):
                languages[*info.path[:-1], name] = "es" if (code := language_code(given)) == "sp" else code
        return languages

    def _read_texts(self, problem: Problem, files: Mapping[Names, Member]) -> None:
        """`files` are those below its folder. Without a sound problem-info.json, none of them can be read."""
        candidates = None
        with self._settling(info := files[_PROBLEM_INFO,], ", so its problem is left out"):
            content = _json(info)
            candidates = {
                name for (name,) in listed_fields(content, "author-name", under="candidate-authors")
            }
        if candidates is None:
            self.settled.update(member.path for member in files.values())
            return
        truth = self._listed(files.get((_GROUND_TRUTH,)), "unknown-text", "true-author", under="ground_truth")
        authors = {_stem(name): author for name, author in truth if author in candidates}
        listed = self._listed(files.get((_FANDOM_INFO,)), "true-author", "known-text", "fandom")
        fandoms = {(author, _stem(name)): problem.own(fandom) for author, name, fandom in listed if fandom}
        for names, member in sorted(files.items()):
            if len(names) != 2 or not names[1].lower().endswith(".txt"):
                continue
            folder, name = names[0], _stem(names[1])
            with self._settling(member):
                if folder == content.get("unknown-folder", "unknown"):
                    problem.texts.append(Text(member, _id_of(member), authors.get(name), is_known=False))
                elif folder in candidates:
                    fandom = fandoms.get((folder, name))
                    problem.texts.append(Text(member, _id_of(member), folder, is_known=True, fandom=fandom))
                else:
                    raise BadInputError(f"its folder is no candidate in {_PROBLEM_INFO}")

    def _listed(self, member: Member | None, *keys: str, under: str = "") -> list[Any]:
        if member:
            with self._settling(member):
                return listed_fields(_json(member), *keys, under=under)
        return []

    @contextmanager
    def _settling(self, member: Member, consequence: str = "") -> Iterator[None]:
        """Account for a file. If it cannot be read, report that and go on."""
        self.settled.add(member.path)
        try:
            yield
        except FAILURES as error:
            self.reports.append(Skipped(member.place, cause_of(error) + consequence))

    def _label(self, problems: list[Problem], *, is_name_short: bool) -> None:
        authors, fandoms = _authors(problems, is_name_short), _fandoms(problems)
        done: set[str] = set()
        for problem in problems:
            for text in problem.texts:
                if text.candidate and text.story_id not in done:
                    done.add(text.story_id)
                    author, fandom = authors[*problem.path, text.candidate], fandoms.get(text.story_id)
                    self.labels[text.member.path] = Label(
                        text.story_id, *author, fandom, None, problem.language
                    )
        self.settled -= self.labels.keys()
        by_author = defaultdict(list)
        for label in self.labels.values():
            by_author[label.author_id].append(label.story_id)
        self.reports += [Authorship(tuple(story_ids)) for story_ids in by_author.values()]
        others = {text.story_id: text for one in problems for text in one.texts if text.story_id not in done}
        self.reports += [Remark(text.member.place, "left_out") for text in others.values()]


def _authors(problems: list[Problem], is_name_short: bool) -> dict[Names, tuple[str, str]]:
    """The id and the name for each candidate's folder. Two candidates who share a text are one author."""
    earlier: dict[Names, Names] = {}
    first_texts: dict[Names, Text] = {}
    holders: dict[str, Names] = {}

    def first(candidate: Names) -> Names:
        while candidate in earlier:
            candidate = earlier[candidate]
        return candidate

    for problem in problems:
        for text in problem.texts:
            if text.candidate:
                candidate = (*problem.path, text.candidate)
                first_texts.setdefault(candidate, text)
                one, other = sorted(map(first, (candidate, holders.setdefault(text.story_id, candidate))))
                if one != other:
                    earlier[other] = one

    # The id follows the content, since a folder may be renamed, and two collections may be named alike.
    def author(candidate: Names) -> tuple[str, str]:
        name = candidate[-1] if is_name_short else "/".join(filter(None, candidate[-3:]))
        return first_texts[candidate].story_id.replace(":", ":author-"), name

    return {candidate: author(first(candidate)) for candidate in first_texts}


def _fandoms(problems: list[Problem]) -> dict[str, str]:
    """By text. A problem's unknown texts share a fandom, which shows where another problem knows one."""
    stated: defaultdict[str, list[str]] = defaultdict(list)
    for problem in problems:
        for text in problem.texts:
            if text.fandom:
                stated[text.story_id].append(text.fandom)
    inferred, made_up = dict[str, str](), dict[str, str]()
    for problem in problems:
        unknown = [text.story_id for text in problem.texts if not text.is_known]
        shown = {fandom for story_id in unknown for fandom in stated.get(story_id, ())}
        if len(shown) == 1:
            inferred = dict.fromkeys(unknown, *shown) | inferred
        elif any(text.fandom for text in problem.texts):
            made_up = dict.fromkeys(unknown, problem.own(problem.path[-1])) | made_up
    return made_up | inferred | {story_id: fandoms[0] for story_id, fandoms in stated.items()}


def _id_of(member: Member) -> str:
    if not (text := _text(member)).strip():
        raise BadInputError("it is empty")  # which would make one author of all who have such a file
    return text_id(text)


def _text(member: Member) -> str:
    with member.open() as file:
        return decode(file.read())


def _json(member: Member) -> Any:
    try:
        return json.loads(_text(member))
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"it is not valid JSON ({error})") from None


def _stem(name: str) -> str:
    return name.lower().removesuffix(".txt")

"""PAN's attribution problems as one corpus. They number their candidates anew, but share texts."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from fanstyle.core.errors import Skipped
from fanstyle.crawler.importers.corpora.pan_problems import (
    COLLECTION_INFO,
    PROBLEM_INFO,
    Names,
    Problem,
    Text,
    languages_in,
)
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
        infos = {one.path: one for one in members() if one.path[-1] in (PROBLEM_INFO, COLLECTION_INFO)}
        files: dict[Names, dict[Names, Member]] = {
            path[:-1]: {} for path in infos if path[-1] == PROBLEM_INFO
        }
        if not files:
            return []
        for member in members():
            for depth in (1, 2):
                if (folder := member.path[:-depth]) in files:
                    files[folder][member.path[-depth:]] = member
        languages = self._languages(info for path, info in infos.items() if path[-1] == COLLECTION_INFO)
        problems = [Problem(path, languages.get(path)) for path in sorted(files)]
        for problem in problems:
            problem.read(files[problem.path])
            self.reports += problem.skipped
            self.settled.update(member.path for member in problem.settled)
        return problems

    def _languages(self, collections: Iterable[Member]) -> dict[Names, str]:
        languages: dict[Names, str] = {}
        for info in collections:
            self.settled.add(info.path)
            try:
                languages |= {(*info.path[:-1], name): code for name, code in languages_in(info).items()}
            except FAILURES as error:
                self.reports.append(Skipped(info.place, cause_of(error)))
        return languages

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

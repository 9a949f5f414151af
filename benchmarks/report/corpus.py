"""The corpus behind the scores, as the report describes it."""

from collections.abc import Mapping
from dataclasses import dataclass

from fanstyle.benchmarks.report.wording import counted, listed

_MOST_NAMED = 5


@dataclass(frozen=True)
class Corpus:
    """The benchmark stage cannot query a corpus, so it is handed these counts."""

    raw_stories: int
    stories: int  # that were kept, like the next four
    authors: int
    fandoms: int
    words: int
    languages: list[str]  # the largest first, like the next
    fandom_names: list[str]
    dropped: Mapping[str, int]  # stories, by reason
    removed: Mapping[str, int]  # characters of kept stories, by reason

    def __str__(self) -> str:
        said = (
            f"The corpus has {self.stories:,} {'story' if self.stories == 1 else 'stories'} of "
            f"{counted(self.words, 'word')}, by {counted(self.authors, 'author')} in "
            f"{counted(self.fandoms, 'fandom')}, in the language{'s' * (len(self.languages) > 1)} "
            f"{_some(self.languages)}. Its fandoms are {_some(self.fandom_names) or 'none'}. "
            f"Cleaning kept {self.stories:,} of the {self.raw_stories:,} stories that were collected"
        )
        said += f" (dropped: {_by_reason(self.dropped)})." if self.dropped else "."
        if not self.removed:
            return f"{said} It removed nothing from them."
        total = counted(sum(self.removed.values()), "character")
        return f"{said} From these it removed {total} ({_by_reason(self.removed)})."


def _some(names: list[str], others: str = "more") -> str:
    rest = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], f"{rest:,} {others}"] if rest > 1 else names)


def _by_reason(counts: Mapping[str, int]) -> str:
    return _some(
        [f"{count:,} as {reason.replace('_', ' ')}" for reason, count in counts.items()], "other kinds"
    )

"""A story while it is cleaned: its lines, and the spans that the passes mark for removal."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from fanstyle.cleaning.notes.markers import marked_among, opens_with_marker
from fanstyle.cleaning.notes.model import NoteModel
from fanstyle.cleaning.repair import UNPARSED_SOURCES, Repaired
from fanstyle.core.records.stories import Chapter, Story

NOTE_REASONS = frozenset({"note", "disclaimer"})


@dataclass(frozen=True, order=True)
class Removal:
    start: int  # in characters
    stop: int
    reason: str


def without(text: str, removals: Iterable[Removal]) -> str:
    """`text` less `removals`, which are in order and do not overlap."""
    pieces, position = [], 0
    for removal in removals:
        pieces.append(text[position : removal.start])
        position = removal.stop
    return "".join([*pieces, text[position:]])


def merged(removals: Iterable[Removal]) -> list[Removal]:
    """In order. Those that overlap become one, under the first one's reason."""
    apart: list[Removal] = []
    for removal in sorted(removals):
        if apart and removal.start < apart[-1].stop:
            apart[-1] = Removal(apart[-1].start, max(apart[-1].stop, removal.stop), apart[-1].reason)
        else:
            apart.append(removal)
    return apart


class ChapterDraft:
    """A chapter's lines, and what is to be removed from them."""

    def __init__(self, raw: Chapter) -> None:
        self.raw = raw
        self.rules = frozenset(raw.rules)
        self._repaired = Repaired(raw.text, may_be_html=raw.source in UNPARSED_SOURCES)
        self.text = self._repaired.text
        self.lines = self.text.split("\n")
        # What is left of each line that is neither blank nor removed, by its number.
        self.standing = {number: text for number, line in enumerate(self.lines) if (text := line.strip())}
        self.removed: dict[int, str] = {}  # the reason for each line that goes as a whole
        self._parts: dict[int, list[Removal]] = defaultdict(list)

    def lines_with(self, text: str) -> list[int]:
        """The numbers of the standing lines that hold `text`."""
        if text[-1:] not in self.text or text not in self.text:  # one character is found far sooner
            return []
        return [number for number, line in self.standing.items() if text in line]

    @cached_property
    def _marked(self) -> list[int]:
        return marked_among(self.standing)

    def marked_lines(self) -> list[int]:
        """The standing lines that open with a marker such as "A/N". The chapter is searched only once."""
        return [n for n in self._marked if n in self.standing and opens_with_marker(self.standing[n])]

    def blanked(self, number: int) -> str:
        """A standing line with spaces in place of its removed parts, so that offsets into it hold."""
        pieces, position, line = [], 0, self.lines[number]
        for part in self._parts.get(number, ()):
            pieces += [line[position : part.start], " " * (part.stop - part.start)]
            position = part.stop
        return "".join(pieces) + line[position:]

    def remove_line(self, number: int, reason: str) -> None:
        del self.standing[number]
        self._parts.pop(number, None)
        self.removed[number] = reason

    def remove_parts(self, number: int, parts: list[Removal]) -> None:
        """Remove spans of `lines[number]`. If no letter or digit is left, the whole line goes."""
        if not parts:
            return
        self._parts[number] = merged([*self._parts[number], *parts])
        self.standing[number] = without(self.lines[number], self._parts[number]).strip()
        if not any(map(str.isalnum, self.standing[number])):
            self.remove_line(number, parts[0].reason)

    def removals(self) -> list[Removal]:
        """In order, with offsets into the chapter's raw text."""
        spans = ((*self._repaired.stored_span(start, stop), reason) for start, stop, reason in self._spans())
        return [Removal(start, stop, reason) for start, stop, reason in spans if start < stop]

    def remainder(self) -> str:
        """The repaired lines, less what is removed."""
        return "\n".join(self.standing.values())

    def _spans(self) -> list[tuple[int, int, str]]:
        before = [0, *accumulate(map(len, self.lines))]  # characters, less the line ends
        whole = [
            (before[number] + number, before[number + 1] + number, why)
            for number, why in self.removed.items()
        ]
        parts = [
            (before[number] + number + part.start, before[number] + number + part.stop, part.reason)
            for number, in_line in self._parts.items()
            for part in in_line
        ]
        return sorted(whole + parts)


class Draft:
    """A story's chapters, and the model that finds their notes."""

    def __init__(
        self, story: Story, model: NoteModel, threshold: float | None = None, *, keep_notes: bool = False
    ) -> None:
        self.story = story
        self.model = model
        self.keep_notes = keep_notes
        self.threshold = threshold or model.threshold
        self.chapters = [ChapterDraft(raw) for raw in sorted(story.chapters, key=lambda raw: raw.chapter)]

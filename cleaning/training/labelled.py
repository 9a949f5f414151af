"""Chapters with a label for each paragraph, and prose without notes: one JSON object a line."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fanstyle.cleaning.language import UNDETERMINED
from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, FanstyleError
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.text.tokens import count_words

LABELS = ("story", "note", "disclaimer", "heading", "separator")
LEAKING_LABELS = ("note", "disclaimer")

Lines = list[tuple[str, str]]  # paragraphs with their labels


@dataclass(frozen=True)
class LabelledChapter:
    paragraphs: tuple[str, ...]
    labels: tuple[str, ...]
    inline: tuple[tuple[int, str], ...] = ()  # notes inside story paragraphs: the paragraph, and the words
    author: str = ""
    title: str | None = None
    fandom: str = ""
    language: str = UNDETERMINED
    is_prose: bool = False  # no fan fiction, but a text of a kind that has no notes

    @property
    def lines(self) -> Lines:
        return list(zip(self.paragraphs, self.labels, strict=True))

    @property
    def story_words(self) -> int:
        return count_words("\n".join(text for text, label in self.lines if label == "story"))

    def as_story(self) -> Story:
        chapter = Chapter(1, "\n".join(self.paragraphs), "labelled")
        return Story("", "labelled", self.author, self.author, self.fandom, (chapter,), self.title)


def read_labelled(path: Path) -> list[LabelledChapter]:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise FanstyleError(
            f"{path} cannot be read ({error.strerror}). Name a file of labelled chapters."
        ) from None
    except BadInputError as error:
        raise FanstyleError(f"{path} cannot be read: {error}.") from None
    chapters = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                chapters.append(_chapter(line))
        except BadInputError as error:
            raise FanstyleError(
                f"{path}, line {number}: {error}. docs/cleaning.md gives the format."
            ) from None
    if not chapters:
        raise FanstyleError(f"{path} holds no labelled chapters. docs/cleaning.md gives the format.")
    return chapters


def _chapter(line: str) -> LabelledChapter:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"it is not JSON ({getattr(error, 'msg', error)})") from None
    if not isinstance(fields, dict):
        raise BadInputError("it is not a JSON object")
    is_prose = "prose" in fields
    if not is_prose:
        paragraphs, labels = _texts(fields, "paragraphs"), _texts(fields, "labels")
    elif isinstance(fields["prose"], str):
        paragraphs = tuple(filter(str.strip, fields["prose"].split("\n")))
        labels = ("story",) * len(paragraphs)
    else:
        raise BadInputError('"prose" is not text')
    if len(paragraphs) != len(labels):
        raise BadInputError(f"it has {len(paragraphs)} paragraphs and {len(labels)} labels")
    if unknown := [label for label in labels if label not in LABELS]:
        raise BadInputError(f"the label {unknown[0][:30]!r} is none of {', '.join(LABELS)}")
    described = {name: fields[name] for name in ("author", "title", "fandom", "language") if fields.get(name)}
    if wrong := [name for name, value in described.items() if not isinstance(value, str)]:
        raise BadInputError(f'"{wrong[0]}" is not text')
    inline = _inline(fields.get("inline") or [], paragraphs)
    paragraphs = tuple(paragraph.replace("\n", " ") for paragraph in paragraphs)
    return LabelledChapter(paragraphs, labels, inline, is_prose=is_prose, **described)


def _texts(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    values = fields.get(name)
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise BadInputError(f'"{name}" is missing, or is not a list of texts')
    return tuple(values)


def _inline(notes: object, paragraphs: tuple[str, ...]) -> tuple[tuple[int, str], ...]:
    found = []
    for note in notes if isinstance(notes, list) else [None]:
        match note:
            case [int(number), str(words)] if 0 <= number < len(paragraphs) and words in paragraphs[number]:
                found.append((number, words.replace("\n", " ")))
            case _:
                raise BadInputError('each of "inline" must be [a paragraph\'s number from 0, text in it]')
    return tuple(found)

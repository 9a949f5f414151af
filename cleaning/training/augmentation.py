"""Examples that a language model invented: notes in many languages, and story that looks like them."""

import random
import re
import string
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fanstyle.cleaning.training.labelled import LEAKING_LABELS, LabelledChapter, Lines
from fanstyle.core.delimited import shipped_rows

_SEPARATOR = "* * *"
_BODY_PARAGRAPHS = 45
_PASSAGES_IN_BLOCK = (1, 1, 1, 1, 1, 1, 2, 2, 3, 5)
_LOOKALIKE_SHARE = 0.15  # of the ends of stories get an invented passage that looks like a note
_RETOLD_SHARE = 0.08  # of the chapters open with a summary or a prompt, which reads just like the story
_RETELLING = ("Summary:", "Summary:", "Prompt:", "Full summary:", "Synopsis:")
_KNOWN_SHARES = (0.1, 0.25, 0.5)  # of the words of a language of which the model has seen little
_ENGLISH = ("the", "and", "of", "that", "with", "it", "for")  # the cues by which the model knows English
_WORD = re.compile(r"(?<![\w/])[A-Za-z']++(?![/:])")  # but no marker such as "A/N" or "Disclaimer:"


@dataclass(frozen=True)
class Passage:
    place: str  # a note at the "top" or the "end", a "whole" chapter of notes, or "story"
    language: str
    paragraphs: tuple[str, ...]

    @property
    def lines(self) -> Lines:
        return [(paragraph, "story" if self.place == "story" else "note") for paragraph in self.paragraphs]


def invented_passages() -> list[Passage]:
    return _passages("invented.tsv")


def retellings() -> list[Passage]:
    """Notes that read like story or like other prose, such as summaries and lists of sources.

    Only the boundaries learn from them. The n-grams would learn that narration is a note.
    """
    return _passages("retellings.tsv")


def _passages(name: str) -> list[Passage]:
    rows = shipped_rows(__package__, name)
    return [Passage(place, language, tuple(text.split(" ¶ "))) for place, language, text in rows]


def recombine(
    chapters: Sequence[LabelledChapter], passages: Sequence[Passage], count: int, rng: random.Random
) -> list[LabelledChapter]:
    """New chapters: a stretch of a real story, between other chapters' notes or invented ones.

    A hundred chapters have only two hundred real ends. Any paragraph may stand next to a cut here.
    """
    blocks = [*passages, *(block for chapter in chapters for block in _note_blocks(chapter))]
    tops, ends, openings = (
        [one for one in blocks if one.place == place] for place in ("top", "end", "story")
    )
    bodies = [(chapter, body) for chapter in chapters if (body := _body(chapter))]
    made = [_chapter(one.lines, LabelledChapter((), ())) for one in blocks if one.place == "whole"]
    for _ in range(count // 40 if ends else 0):
        made.append(_chapter(_block(tops, 1, rng) + _block(ends, 1, rng), LabelledChapter((), ())))
    for _ in range(count if bodies else 0):
        source, body = rng.choice(bodies)
        start = rng.randrange(max(1, len(body) - 8))
        story = body[start : start + rng.randint(8, _BODY_PARAGRAPHS)]
        if openings and rng.random() < _LOOKALIKE_SHARE:
            story = rng.choice(openings).lines + story
        if openings and rng.random() < _LOOKALIKE_SHARE:
            story = story + rng.choice(openings).lines
        if rng.random() < 0.15:  # a short first or last scene is no note
            story.insert(rng.choice((1, 2, 3, -1, -2, -3)), (_SEPARATOR, "separator"))
        top, end = _block(tops, 0.6, rng), _block(ends, 0.5, rng)
        if rng.random() < _RETOLD_SHARE:
            top.insert(
                rng.randint(0, len(top)), (f"{rng.choice(_RETELLING)} {_narration(body, rng)}", "note")
            )
        top_mark, end_mark = ([(_SEPARATOR, "separator")] * (rng.random() < 0.7) for _ in range(2))
        heading = [("Chapter 2", "heading")] * (rng.random() < 0.3)
        front = [*heading, *top, *top_mark] if rng.random() < 0.35 else [*top, *top_mark, *heading]
        made.append(_chapter([*front, *story, *end_mark, *end], source))
    return made


def disguise(chapter: LabelledChapter, rng: random.Random) -> LabelledChapter:
    """As if in a language that the model barely knows: most words are enciphered.

    Without these, the boundaries learn that whatever is not plainly a story is a note.
    """
    lower = "".join(rng.sample(string.ascii_lowercase, 26))
    cipher = str.maketrans(string.ascii_letters, lower + lower.upper())
    salt, known = rng.getrandbits(32), rng.choice(_KNOWN_SHARES) * 2**32

    def hide(word: re.Match[str]) -> str:
        is_known = word[0].lower() not in _ENGLISH and zlib.crc32(word[0].lower().encode(), salt) < known
        return word[0] if is_known else word[0].translate(cipher)

    lines = chapter.lines
    hidden = (text if label in ("heading", "separator") else _WORD.sub(hide, text) for text, label in lines)
    return replace(chapter, paragraphs=tuple(hidden))


def excerpt(chapter: LabelledChapter, rng: random.Random) -> LabelledChapter:
    """The story without its notes. Corpora of excerpts often begin and end in mid-sentence."""
    lines = _body(chapter)
    while lines and lines[0][1] != "story":
        del lines[0]
    while lines and lines[-1][1] != "story":
        del lines[-1]
    if len(lines) > 2 and rng.random() < 0.5:
        first, last = lines[0][0].split(), lines[-1][0].split()
        lines[0] = (" ".join(first[-rng.randint(1, 20) :]), "story")
        lines[-1] = (" ".join(last[: rng.randint(1, 20)]), "story")
    return _chapter(lines, chapter) if lines else chapter


def _block(blocks: Sequence[Passage], chance: float, rng: random.Random) -> Lines:
    if not blocks or rng.random() > chance:
        return []
    return [line for block in rng.choices(blocks, k=rng.choice(_PASSAGES_IN_BLOCK)) for line in block.lines]


def _narration(body: Lines, rng: random.Random) -> str:
    paragraphs = [text for text, label in body if label == "story"]
    return rng.choice([text for text in paragraphs if '"' not in text] or paragraphs)


def _body(chapter: LabelledChapter) -> Lines:
    return [one for one in chapter.lines if one[1] not in LEAKING_LABELS] if "story" in chapter.labels else []


def _note_blocks(chapter: LabelledChapter) -> list[Passage]:
    story = [number for number, label in enumerate(chapter.labels) if label == "story"]
    if not story:
        return []
    blocks = []
    for place, numbers in (("top", range(story[0])), ("end", range(story[-1], len(chapter.labels)))):
        if notes := tuple(chapter.paragraphs[n] for n in numbers if chapter.labels[n] in LEAKING_LABELS):
            blocks.append(Passage(place, chapter.language, notes))
    return blocks


def _chapter(lines: Lines, source: LabelledChapter) -> LabelledChapter:
    paragraphs, labels = zip(*lines, strict=True)
    return replace(source, paragraphs=paragraphs, labels=labels, inline=())

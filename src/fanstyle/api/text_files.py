"""A user's texts as works, outside any workspace. They are read as `import` reads them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from fanstyle.cleaning.language import detect_language
from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import clean_chapters
from fanstyle.cleaning.typography import normalise
from fanstyle.core.errors import BadInputError, FanstyleError, Skipped
from fanstyle.core.records.accounts import reason_for_no_author
from fanstyle.core.records.stories import OWN_SOURCES, Story
from fanstyle.core.text.tokens import fold_quotes
from fanstyle.crawler.importers.formats import parsed
from fanstyle.crawler.importers.inputs import Found
from fanstyle.crawler.importers.paths.discovery import shown
from fanstyle.crawler.importers.paths.opening import NamedPaths
from fanstyle.crawler.storage.merging import merge
from fanstyle.models.attribution.texts import Originals, Work, candidate_names

_LAYOUT = "author/work.txt or author/domain/work.txt"
_MOST_COUNTED = 20  # texts, where one is wanted


@dataclass(frozen=True)
class _Copy:
    place: str
    story: Story


def read_known(
    path: Path,
    columns: Mapping[str, str] | None = None,
    layout: str | None = None,
    originals: Originals | None = None,
) -> tuple[list[Work], list[Skipped]]:
    """A text that is there twice counts once, or it would be recognised when left out.

    Each work that counts is added to `originals`.
    """
    if not path.exists():
        raise FanstyleError(
            f"--known {shown(str(path))} is no folder or file. Name one that holds {_LAYOUT}."
        )
    works, originals = [], originals or Originals()
    skipped: list[Skipped] = []
    names: dict[str, str] = {}
    for copy in _joined(_copies(NamedPaths([path], columns or {}, layout, "known"), skipped), skipped):
        if isinstance(work := _known_work(copy), Skipped):
            skipped.append(work)
        elif original := originals.of(work):
            skipped.append(Skipped(work.place, f"it has much of the same text as {original}"))
        else:
            works.append(work)
            originals.add(work)
            names.setdefault(work.author, copy.story.author_name)
    candidates = candidate_names(names)
    if len(authors := sorted(set(candidates.values()))) < 2:
        whom = f"only {authors[0]}" if authors else "no author"
        raise FanstyleError(
            f"{shown(str(path))} holds texts by {whom}, and two "
            f"candidates are the least. Lay them out as {_LAYOUT}.{_first_of(skipped)}"
        )
    return [replace(work, author=candidates[work.author]) for work in works], skipped


def read_disputed(
    paths: Iterable[Path], columns: Mapping[str, str] | None = None
) -> tuple[list[Work], list[Skipped]]:
    skipped: list[Skipped] = []
    copies = _copies(NamedPaths(list(paths), columns or {}, purpose="disputed"), skipped)
    if not (works := _works(copies, skipped)):
        raise FanstyleError(f"There is no text to attribute.{_first_of(skipped)}")
    return works, skipped


def read_one(path: Path, columns: Mapping[str, str]) -> tuple[Work, list[Skipped]]:
    skipped: list[Skipped] = []
    copies = _copies(NamedPaths([path], columns, purpose="disputed"), skipped)
    if not (works := _works(islice(_joined(copies, skipped), _MOST_COUNTED), skipped)):
        raise FanstyleError(f"There is no text to compare in {shown(str(path))}.{_first_of(skipped)}")
    if len(works) > 1:
        raise FanstyleError(f"{shown(str(path))} holds several texts, and compare takes one on each side.")
    return works[0], skipped


def language_of(works: Sequence[Work]) -> str:
    return detect_language("\n".join(passage for work in works for passage in work.passages))


def plainly_typed(work: Work) -> Work:
    """As cleaning and the benchmark leave a text: quotes and dashes follow the edition or the editor."""
    return replace(work, passages=[fold_quotes(normalise(passage)) for passage in work.passages])


def _copies(named: NamedPaths, skipped: list[Skipped]) -> Iterator[_Copy]:
    """An e-book may also give the names of its fandoms, so only a place without any story is skipped."""
    with_story: set[str] = set()
    others: dict[str, None] = {}
    for found in parsed(named.finds()):
        if isinstance(found, Skipped):
            skipped.append(found)
        elif isinstance(found, Found) and isinstance(found.content, Story):
            with_story.add(found.place)
            yield _Copy(found.place, found.content)
        elif isinstance(found, Found):
            others[found.place] = None
    skipped += [Skipped(place, "it is a listing, not a story") for place in others if place not in with_story]


def _joined(copies: Iterable[_Copy], skipped: list[Skipped]) -> Iterator[_Copy]:
    """The pages and downloads of one story are one work, or it would be tested on its own chapters."""
    stories: dict[str, _Copy] = {}
    for copy in copies:
        if copy.story.source in OWN_SOURCES:
            yield copy
        elif (first := stories.setdefault(copy.story.story_id, copy)) is not copy:
            try:
                stories[copy.story.story_id] = replace(first, story=merge(first.story, copy.story))
            except BadInputError as error:
                skipped.append(Skipped(copy.place, str(error)))
    yield from stories.values()


def _works(copies: Iterable[_Copy], skipped: list[Skipped]) -> list[Work]:
    works = []
    for work in map(_work, copies):
        if isinstance(work, Skipped):
            skipped.append(work)
        else:
            works.append(work)
    return works


def _known_work(copy: _Copy) -> Work | Skipped:
    story = copy.story
    # A folder that the user has called Anonymous is a candidate like any other.
    if story.source != "folder" and (reason := reason_for_no_author(story.author_id, story.author_name)):
        return Skipped(copy.place, f"it is {reason.replace('_', '-')}, and so is no one candidate's work")
    if isinstance(work := _work(copy), Skipped):
        return work
    return replace(work, author=story.author_id, domain=story.fandom or "")


def _work(copy: _Copy) -> Work | Skipped:
    """Without notes and signatures, which give the author away."""
    (chapters,) = clean_chapters([copy.story], CleanOptions(keep_typography=True), load_model())
    text = "\n".join(chapter.text for chapter in chapters if chapter.text)
    if not any(map(str.isalpha, text)):
        return Skipped(copy.place, "it has no words")
    return Work.of(copy.place, text)


def _first_of(skipped: Sequence[Skipped]) -> str:
    others = f" (and {len(skipped) - 1} more)" if len(skipped) > 1 else ""
    return f" Skipped {skipped[0]}{others}." if skipped else ""

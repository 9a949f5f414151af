"""Under an id that the user chose, a near-copy is a correction, and an unrelated text is another story."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from fanstyle.core.digests import digest
from fanstyle.core.records.stories import OWN_SOURCES, TABLE_AUTHOR, Story
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.numerals import whole_number
from fanstyle.core.text.shingles import distinct, shingles_of
from fanstyle.crawler.importers.rows import ROW_ID
from fanstyle.crawler.importers.storing.table_rows import TableRows
from fanstyle.crawler.storage.index import ID_ENDS_IN_ZERO
from fanstyle.crawler.storage.lookup.files import text_of
from fanstyle.crawler.storage.merging import is_same_author
from fanstyle.crawler.storage.store import StoryStore

# The share of the shorter text's phrases that the longer one must have. Unrelated prose shares a few percent,
# but two short pieces under one disclaimer or footer may share half.
_NEAR = 2 / 3
_NEARLY_ALL = 0.9
_PHRASE_WORDS = 3
_PHRASE_IDEOGRAPHS = 5
_FEWEST_WORDS = 8  # fewer have too few phrases to go by
_RUN_WORDS, _SAMPLED_RUNS, _FEWEST_RUNS = 6, 16, 40
_MOST_COMPARED = 3
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]+")


class GivenIds:
    """Many tables count their rows from 0, and many folders hold a `1.txt`."""

    def __init__(self, workspace: Workspace, store: StoryStore, ledger: sqlite3.Connection) -> None:
        """The ledger's table `stories` has those that this import has read."""
        self._store = store
        self._ledger = ledger
        self._superseded = TableRows(workspace, ["chapters"], _superseded_texts)
        self._titled = TableRows(workspace, ["author_name", "fandom", "title"], _titled_rows)
        self._untitled = TableRows(workspace, ["author_name", "fandom", "title", "chapters"], _untitled_rows)
        self._borrowed: set[str] = set()  # ids of content that this import has given to other content
        # The first release stored the 5 of a column with empty cells as pandas wrote it, 5.0.
        with_zero = store.select(f"SELECT story_id FROM copies WHERE {ID_ENDS_IN_ZERO}")
        self._older_spellings = {whole_number(story_id): story_id for (story_id,) in with_zero}

    def settled(self, story: Story) -> Story:
        """The story under the id of its stored version, or else under a free one."""
        holder = self._store.get(story.story_id)
        if holder and (holder.author_id, holder.chapters) == (story.author_id, story.chapters):
            return story
        rivals = self._renumbered_like(story)
        if holder is None:
            rivals += self._under_other_ids(story)
        elif holder.story_id not in self._borrowed:
            rivals.append(holder)
        if versions := [one for one in rivals if self._may_replace(one, story)]:
            if len(versions) > 1:
                versions.sort(key=lambda one: (not is_same_author(one, story), -likeness(one, story)))
            if story.story_id.startswith(ROW_ID) and versions[0].story_id != story.story_id:
                self._borrowed.add(versions[0].story_id)
            return replace(story, story_id=versions[0].story_id)
        return replace(story, story_id=spare_id(story)) if holder else story

    def was_read(self, story_id: str) -> bool:
        return bool(self._ledger.execute("SELECT 1 FROM stories WHERE story_id = ?", (story_id,)).fetchone())

    def is_superseded(self, stored: Story, story: Story) -> bool:
        """An older table must not bring back what was withdrawn, unless its date says that it is newer."""
        is_newer = story.updated and (not stored.updated or story.updated > stored.updated)
        if story.source != "table" or is_newer or set(story.chapters) <= set(stored.chapters):
            return False
        return (story.story_id, digest(_text(story))) in self._superseded.covering(stories=(story.story_id,))

    def _under_other_ids(self, story: Story) -> list[Story]:
        """A row without an id is named after its content, so its correction comes under another name."""
        ids = [self._older_spellings[story.story_id]] if story.story_id in self._older_spellings else []
        if story.title and story.story_id.startswith(ROW_ID):
            titled = self._titled.covering(authors=(story.author_name,))
            ids += titled.get((story.author_name, story.fandom, story.title), ())
        return self._unread(ids) or self._untitled_versions(story)

    def _unread(self, ids: Iterable[str]) -> list[Story]:
        return [found for one in ids if not self.was_read(one) and (found := self._store.get(one))]

    def _untitled_versions(self, story: Story) -> list[Story]:
        """Only the text links rows without id and title, so an excerpt or a filled-in form must not pass."""
        if story.title or not story.story_id.startswith(ROW_ID):
            return []
        untitled = self._untitled.covering(authors=(story.author_name,))
        if not (holders := untitled.get((story.author_name, story.fandom))):
            return []
        runs = shingles_of(text := _text(story), _RUN_WORDS).tolist()
        matches = Counter(one for run in holders.keys() & runs for one in holders[run])
        likeliest = sorted(matches, key=lambda one: (-matches[one], one))[:_MOST_COMPARED]
        return [
            one
            for one in self._unread(likeliest)
            if 2 * len(text) >= len(_text(one)) and likeness(one, story) >= _NEARLY_ALL
        ]

    def _may_replace(self, stored: Story, story: Story) -> bool:
        if is_same_author(stored, story):
            return is_version_of(stored, story)
        # The same text under another name corrects the name, unless this very import gives it both.
        is_correctable = stored.source in OWN_SOURCES and not self.was_read(stored.story_id)
        return is_correctable and likeness(stored, story) >= _NEARLY_ALL

    def _renumbered_like(self, story: Story) -> list[Story]:
        query = "SELECT story_id FROM {} WHERE story_id BETWEEN ? AND ?"
        bounds = (start := _start_of_spare_id(story)), start + "z"
        committed = self._store.select(query.format("copies"), *bounds)
        ids = {*committed, *self._ledger.execute(query.format("stories"), bounds)}
        return [found for (story_id,) in sorted(ids) if (found := self._store.get(story_id))]


class GivenAuthors:
    """Many tables count their authors from 0 too, so a stored id under a new name is a stranger's.

    A story in common shows instead that the author was renamed.
    """

    def __init__(self, store: StoryStore) -> None:
        self._store = store
        self._names: dict[str, set[str]] = {}
        self._met: set[str] = set()  # the ids whose stored names have been read
        self._table = ""
        self._new_names: dict[str, set[str]] = {}  # of the ids that this table is the first to use
        self._renamed: dict[str, str] = {}  # the given id, by the spare one
        self.strangers: dict[str, tuple[str, str]] = {}  # the given id and the name, by the spare id

    def settled(self, story: Story, table: str) -> Story:
        """Within one `table`, an id is one author under any name."""
        if table != self._table:
            self._names |= self._new_names
            self._table, self._new_names = table, {}
        given, name = story.author_id, story.author_name
        if TABLE_AUTHOR + name == given or not given.startswith(TABLE_AUTHOR):
            return story
        if given not in self._met:
            self._met.add(given)
            if names := self._stored_names(given) - {given.removeprefix(TABLE_AUTHOR)}:
                self._names[given] = names  # a table without names repeats the id
        if given not in self._names:
            self._new_names.setdefault(given, set()).add(name)
        if name in self._names.get(given, [name]):
            return story
        spare, holder = f"{given}~{digest(name, length=4)}", self._store.get(story.story_id)
        if holder and holder.author_id == given and likeness(holder, story) >= _NEAR:
            self._names[given].add(name)
            self._renamed[spare] = given
            self.strangers.pop(spare, None)
            return story
        self.strangers[spare] = given, name
        return replace(story, author_id=spare)

    def is_forgotten(self, story: Story) -> bool:
        """Whether a settled story's author may be a forgotten one under another name or id.

        An author who is stored was spared then.
        """
        forgotten, author = self._store.forgotten, (story.author_id, story.author_name)
        given, _ = self.strangers.get(story.author_id, author)
        is_suspect = forgotten.has_author(given) or forgotten.had_name(*author)
        return is_suspect and story.author_name not in self._stored_names(story.author_id)

    def _stored_names(self, author_id: str) -> set[str]:
        query = "SELECT DISTINCT author_name FROM copies WHERE author_id = ?"
        return {name for (name,) in self._store.select(query, author_id)}

    def reunited(self) -> Iterator[Story]:
        """The stories that came before the one that showed the renaming."""
        for spare, given in self._renamed.items():
            query = "SELECT story_id FROM copies WHERE author_id = ? ORDER BY shard, position"
            ids = self._store.select(query, spare).fetchall()
            yield from (replace(story, author_id=given) for (one,) in ids if (story := self._store.get(one)))


def spare_id(story: Story) -> str:
    """It starts alike for all of an author's texts under one id, so that a correction finds its story."""
    return _start_of_spare_id(story) + digest(_text(story), length=8)


def is_version_of(stored: Story, story: Story) -> bool:
    numbers = {one.chapter for one in stored.chapters} & {one.chapter for one in story.chapters}
    if numbers and story.chapters[0].chapter > 1:  # an excerpt, which may bring new chapters too
        stored, story = (
            replace(version, chapters=tuple(one for one in version.chapters if one.chapter in numbers))
            for version in (stored, story)
        )
    return is_same_author(stored, story) and likeness(stored, story) >= _NEAR


def likeness(one: Story, other: Story) -> float:
    """From 0 to 1, which is also that of a text and any part of it."""
    if (texts := (_text(one), _text(other)))[0] == texts[1]:
        return 1
    shorter, longer = sorted((_WORD.findall(text.casefold()) for text in texts), key=len)
    if len(shorter) < _FEWEST_WORDS:
        spelling = SequenceMatcher(None, " ".join(shorter), " ".join(longer))
        is_start = len(shorter) > 1 and longer[: len(shorter)] == shorter
        is_respelt = shorter and spelling.real_quick_ratio() > _NEARLY_ALL and spelling.ratio() > _NEARLY_ALL
        return _NEAR if is_start or is_respelt else 0
    is_ideographic = 2 * len(_IDEOGRAPH.findall("".join(shorter))) > len(shorter)
    length = _PHRASE_IDEOGRAPHS if is_ideographic else _PHRASE_WORDS
    phrases, others = (
        set(zip(*(words[n:] for n in range(length)), strict=False)) for words in (shorter, longer)
    )
    return len(phrases & others) / len(phrases)


def _superseded_texts(rows: Iterable[Row]) -> set[tuple[str, str]]:
    """The ids and digests of the texts that later copies have replaced."""
    copies = [(row["story_id"], digest(text_of(row))) for row in rows]
    return set(copies) - dict(copies).items()


def _titled_rows(rows: Iterable[Row]) -> dict[tuple[str | None, ...], dict[str, None]]:
    """By author, fandom and title: the ids of the rows that came without one."""
    ids: dict[tuple[str | None, ...], dict[str, None]] = {}
    for row in rows:
        if row["title"] and row["story_id"].startswith(ROW_ID):
            ids.setdefault((row["author_name"], row["fandom"], row["title"]), {})[row["story_id"]] = None
    return ids


def _untitled_rows(rows: Iterable[Row]) -> dict[tuple[str, str | None], dict[int, list[str]]]:
    """By author and fandom: the ids of the rows without id and title, under a sample of their runs."""
    holders: dict[tuple[str, str | None], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if not row["title"] and row["story_id"].startswith(ROW_ID):
            runs = distinct(shingles_of(text_of(row), _RUN_WORDS))
            for run in runs[:_SAMPLED_RUNS].tolist() if len(runs) >= _FEWEST_RUNS else ():
                holders[row["author_name"], row["fandom"]][run].append(row["story_id"])
    return holders


def _start_of_spare_id(story: Story) -> str:
    return f"{story.story_id}~{digest(story.author_name, length=4)}"


def _text(story: Story) -> str:
    return "\n".join(chapter.text for chapter in story.chapters)

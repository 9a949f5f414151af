"""Under an id that the user chose, a near-copy is a correction, and an unrelated text is another story."""

import re
import sqlite3
from dataclasses import replace
from difflib import SequenceMatcher

from fanstyle.core.digests import digest
from fanstyle.core.records.stories import OWN_SOURCES, Story
from fanstyle.crawler.storage.merging import is_same_author
from fanstyle.crawler.storage.store import StoryStore

# The share of the shorter text's phrases that the longer one must have. Unrelated prose shares a few percent.
_NEAR = 0.5
_NEARLY_ALL = 0.9
_PHRASE_WORDS = 3
_PHRASE_IDEOGRAPHS = 5
_FEWEST_WORDS = 8  # fewer have too few phrases to go by
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]+")


class GivenIds:
    """Many tables count their rows from 0, and many folders hold a `1.txt`."""

    def __init__(self, store: StoryStore, ledger: sqlite3.Connection) -> None:
        """The ledger's table `stories` has those that this import has read."""
        self._store = store
        self._ledger = ledger

    def settled(self, story: Story) -> Story:
        """The story under the id of its stored version, or else under a free one."""
        holder = self._store.get(story.story_id)
        if holder and (holder.author_id, holder.chapters) == (story.author_id, story.chapters):
            return story
        rivals = [*self._renumbered_like(story), *filter(None, [holder])]
        if versions := [one for one in rivals if self._may_replace(one, story)]:
            if len(versions) > 1:
                versions.sort(key=lambda one: (not is_same_author(one, story), -likeness(one, story)))
            return replace(story, story_id=versions[0].story_id)
        return replace(story, story_id=spare_id(story)) if holder else story

    def _may_replace(self, stored: Story, story: Story) -> bool:
        if is_same_author(stored, story):
            return is_version_of(stored, story)
        # The same text under another name corrects the name, unless this very import gives it both.
        was_read = self._ledger.execute("SELECT 1 FROM stories WHERE story_id = ?", (stored.story_id,))
        is_correctable = stored.source in OWN_SOURCES and not was_read.fetchone()
        return is_correctable and likeness(stored, story) >= _NEARLY_ALL

    def _renumbered_like(self, story: Story) -> list[Story]:
        query = "SELECT story_id FROM {} WHERE story_id BETWEEN ? AND ?"
        bounds = (start := _start_of_spare_id(story)), start + "z"
        committed = self._store.select(query.format("copies"), *bounds)
        ids = {*committed, *self._ledger.execute(query.format("stories"), bounds)}
        return [found for (story_id,) in sorted(ids) if (found := self._store.get(story_id))]


def spare_id(story: Story) -> str:
    """It starts alike for all of an author's texts under one id, so that a correction finds its story."""
    return _start_of_spare_id(story) + digest(_text(story), length=8)


def is_version_of(stored: Story, story: Story) -> bool:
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


def _start_of_spare_id(story: Story) -> str:
    return f"{story.story_id}~{digest(story.author_name, length=4)}"


def _text(story: Story) -> str:
    return "\n".join(chapter.text for chapter in story.chapters)

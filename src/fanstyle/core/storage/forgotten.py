"""Whom and what a workspace has been told to forget. It keeps salted hashes, so that it holds no name."""

from __future__ import annotations

import re
import secrets
from functools import cached_property
from typing import TYPE_CHECKING

from fanstyle.core.digests import digest
from fanstyle.core.records.accounts import accounts_of
from fanstyle.core.records.stories import OWN_SOURCES, Story, named_author
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.workspace import Workspace

if TYPE_CHECKING:
    from fanstyle.core.text.sketches import Sketches

DISTINCTIVE_LETTERS = 100
_NO_LETTERS = re.compile(r"[\W_]+")


class Forgotten:
    """The site's numbers are unique. Names are not, and neither are the ids of a user's tables."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        state = workspace.state()
        stored = state.get("forgotten", {})
        self.salt: str = stored.get("salt") or secrets.token_hex(16)
        self._hashes: set[str] = set(stored.get("hashes", ()))
        # A user's id may later stand for another story, so it covers a stored copy only until that is erased.
        self._erasing: set[str] = set(stored.get("erasing", ()))
        self._stored_sketches: list[Row] = stored.get("sketches", [])
        # Hashes cannot be looked up, so the labels that are added here are also kept as they are, unsaved.
        self.added_stories: set[str] = set()
        self.added_authors: set[str] = set()  # accounts and names
        # Whether they lead to all the covered rows. A request that was cut short has left others, and so
        # may format 1, which wrote no `erasing` and recorded no requests.
        self.is_traceable = not state.get("forgetting") and (not stored or "erasing" in stored)

    def add_author(self, author_id: str) -> None:
        self._add("author", author_id)
        self.added_authors.add(author_id)

    def add_byline(self, story_id: str, author_name: str) -> None:
        """For the downloads from this story's site that give the name without the account."""
        self._add("byline", site_of(story_id), author_name)
        self.added_authors.add(author_name)

    def add_table_name(self, author_name: str) -> None:
        """For an author with a table's id, whose table may come again without that column."""
        self._add("table name", author_name)

    def add_story(
        self,
        story_id: str,
        author_id: str | None = None,
        author_name: str | None = None,
        source: str | None = None,
    ) -> None:
        self.added_stories.add(story_id)
        if author_id is None or _is_on_site(author_id, source):
            self._add("site story", story_id)
        if source in OWN_SOURCES:
            self._erasing.add(self._hash("story", story_id, author_name))
        elif author_name is not None:
            self._add("story", story_id, author_name)

    def add_own_copy(
        self, story_id: str, author_id: str, author_name: str, text: str, *, is_barred: bool
    ) -> None:
        """A story under a user's id is kept out by its text. Its id helps only where that cannot tell."""
        self._add("own text", author_name, text)
        self._add("own story", story_id, author_name)
        if not (self.has_author(author_id) or (is_barred and self._sketches.can_recognise(text))):
            self._add("story", story_id, author_name)

    def add_text(self, text: str) -> None:
        """From now on it is barred under any id and name, and so are its near-copies."""
        if letters := distinctive_letters(text):
            self._add("text", letters)
            self._sketches.add(self._sketches.sketch(text))
            self._stored_sketches = self._sketches.stored

    def add_request(self, given: str) -> None:
        """What the user typed, which finds nothing once it is erased."""
        self._add("request", given)

    def save(self, **entries: object) -> None:
        """In one write with the `entries` of the workspace's state."""
        stored = {"salt": self.salt, "hashes": sorted(self._hashes), "sketches": self._stored_sketches}
        self._workspace.record(forgotten=stored | {"erasing": sorted(self._erasing)}, **entries)

    def save_as_erased(self) -> None:
        self._erasing.clear()
        self.save(forgetting=None)

    def has_author(self, author_id: str) -> bool:
        """Also where one of several writers is forgotten."""
        return any(self._has("author", one) for one in {author_id, *accounts_of(author_id)})

    def had_name(self, author_id: str, author_name: str) -> bool:
        """Whether this name was forgotten, with a table's id where this has none or the reverse."""
        if is_named(author_id):
            return self._has("table name", author_name)
        return self._has("author", named_author(author_name))

    def has_site_story(self, story_id: str) -> bool:
        return self._has("site story", story_id)

    def has_request(self, given: str) -> bool:
        return self._has("request", given)

    def covers(
        self, story_id: str, author_id: str, author_name: str | None = None, source: str | None = None
    ) -> bool:
        lacks_account = is_named(author_id) and source not in OWN_SOURCES
        return (
            self.has_author(author_id)
            or self._has("story", story_id, author_name)
            or (_is_on_site(author_id, source) and self.has_site_story(story_id))
            or (bool(self._erasing) and self._hash("story", story_id, author_name) in self._erasing)
            or (lacks_account and self._has("byline", site_of(story_id), author_name))
        )

    def bars(self, story: Story) -> bool:
        """Whether a story that comes in is forgotten, perhaps under another id or account."""
        if not self._hashes:
            return False
        text = "\n".join(chapter.text for chapter in story.chapters)
        return (
            self.covers(story.story_id, story.author_id, story.author_name, story.source)
            or self._has("text", text)  # as format 1 recorded it
            or self._has("text", distinctive_letters(text))
            or self._has("own text", story.author_name, text)
            or (self._has("own story", story.story_id, story.author_name) and self._sketches.overlaps(text))
            or bool(self._stored_sketches and self._sketches.copied_in(text))
        )

    @cached_property
    def _sketches(self) -> Sketches:
        from fanstyle.core.text.sketches import Sketches

        return Sketches(self.salt, self._stored_sketches)

    def _add(self, *what: str) -> None:
        self._hashes.add(self._hash(*what))

    def _has(self, *what: str | None) -> bool:
        return bool(self._hashes) and self._hash(*what) in self._hashes

    def _hash(self, *what: str | None) -> str:
        return digest(self.salt, *what, length=32)


def is_named(author_id: str) -> bool:
    return author_id.startswith(named_author(""))


def site_of(story_id: str) -> str:
    return story_id.rpartition(":")[0]


def distinctive_letters(text: str) -> str | None:
    """The text without case, spaces and punctuation; None if so few could be the same by chance."""
    letters = _NO_LETTERS.sub("", text.lower())
    return letters if len(letters) >= DISTINCTIVE_LETTERS else None


def _is_on_site(author_id: str, source: str | None) -> bool:
    return source not in OWN_SOURCES if source else not is_named(author_id)

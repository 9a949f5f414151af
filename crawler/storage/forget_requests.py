"""Works out whom and what a request to forget means, from the ids, names and pseudonyms that it gives."""

import re
from collections import defaultdict
from collections.abc import Iterable

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.accounts import reason_for_no_author
from fanstyle.core.records.stories import OWN_SOURCES, TABLE_AUTHOR
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.forgotten import Forgotten, is_named, site_of
from fanstyle.core.storage.pseudonyms import author_pseudonym, load_key, story_pseudonym
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.numerals import whole_number
from fanstyle.crawler.storage.lookup.keys import writers_of
from fanstyle.crawler.storage.lookup.pseudonyms import accounts_named, stories_named
from fanstyle.crawler.storage.lookup.rows import Lookup

_SITE_NUMBER = re.compile(r"([a-z0-9]+:)?[0-9]+")

_Works = dict[str, list[Row]]  # by the id of an account


def identify(
    workspace: Workspace, lookup: Lookup, authors: set[str], stories: set[str], merged: set[str]
) -> tuple[Forgotten, list[str]]:
    """All that is then forgotten, not yet saved, and the ids of the namesakes who are spared.

    A site's number may be forgotten before it is met. `merged` has the pseudonyms of further accounts of
    these authors, which may have no story.
    """
    key, forgotten = load_key(workspace), Forgotten(workspace)
    authors = authors | merged
    found_authors: dict[str, _Works] = {given: defaultdict(list) for given in authors}
    found_stories: dict[str, list[Row]] = {given: [] for given in stories}
    author_spellings, story_spellings = _spellings(authors), _spellings(stories)
    for _, _, row in lookup.labelled(
        authors=authors | accounts_named(workspace, lookup, key, authors),
        stories=stories | stories_named(workspace, lookup, key, stories),
    ):
        for account, name in _writers(row).items() if authors else ():
            labels = account, account.removeprefix(TABLE_AUTHOR), name, author_pseudonym(key, account)
            for given in _meant(author_spellings, labels):
                found_authors[given][account].append(row)
        if stories:
            for given in _meant(story_spellings, (row["story_id"], story_pseudonym(key, row["story_id"]))):
                found_stories[given].append(row)
    names: set[str] = set()
    passed_over: set[str] = set()
    for given, works in sorted(found_authors.items()):
        _require_known("--author", given, bool(works) or given in merged, forgotten)
        passed_over |= works.keys()
        if not works and _SITE_NUMBER.fullmatch(given) and not forgotten.has_request(given):
            forgotten.add_author(given)
        for account, rows in _one_author(given, works).items():
            forgotten.add_author(account)
            for row in rows:
                forgotten.add_story(**row)
                if name := _writers(row)[account]:
                    names.add(name.casefold())
                    if row["source"] not in OWN_SOURCES:
                        forgotten.add_byline(row["story_id"], name)
                    elif not is_named(account):
                        forgotten.add_table_name(name)
    for given, rows in sorted(found_stories.items()):
        _require_known("--story", given, bool(rows), forgotten)
        if not rows and _SITE_NUMBER.fullmatch(given) and not forgotten.has_request(given):
            forgotten.add_story(given)
        for row in [row for row in rows if row["story_id"] == given] or rows:
            forgotten.add_story(**row)
    for given in authors | stories:
        forgotten.add_request(given)
    spared = {
        account
        for account in passed_over
        if account.startswith(TABLE_AUTHOR) and not forgotten.has_author(account)
    }
    return forgotten, sorted(spared.union(_namesakes(lookup, names, forgotten)))


def _spellings(requests: set[str]) -> dict[str, set[str]]:
    """A spreadsheet may show the id 7 as 7.0, and format 1 may have stored it so."""
    spellings = defaultdict(set)
    for given in requests:
        spellings[whole_number(given)].add(given)
    return spellings


def _meant(spellings: dict[str, set[str]], labels: Iterable[str | None]) -> set[str]:
    return {given for label in filter(None, labels) for given in spellings.get(whole_number(label), ())}


def _writers(row: Row) -> dict[str, str | None]:
    return writers_of(row["author_id"], row["author_name"])


def _require_known(flag: str, given: str, is_found: bool, forgotten: Forgotten) -> None:
    if not (is_found or _SITE_NUMBER.fullmatch(given) or forgotten.has_request(given)):
        raise FanstyleError(
            f"{flag} {given!r} is no id, name or pseudonym in this workspace, so nothing was forgotten. "
            "The table raw_stories has the ids."
        )


def _one_author(given: str, works: _Works) -> _Works:
    """An id outranks a name that looks like it, and two authors may have had one name."""
    ids = (prefix + number for number in (given, whole_number(given)) for prefix in ("", TABLE_AUTHOR))
    if by_id := next((account for account in ids if account in works), None):
        works = {by_id: works[by_id]}
    people = {account: rows for account, rows in works.items() if not _is_placeholder(account, rows)}
    if works and not people:
        raise FanstyleError(
            f"--author {given!r} stands for the works of many people, so nothing was forgotten. "
            "Name the works with --story; the table raw_stories has their ids."
        )
    # A download that lacks the account is by that site's author of its name.
    sites = {
        site_of(row["story_id"]) for account in people if not is_named(account) for row in people[account]
    }
    distinct = sorted(
        account
        for account, rows in people.items()
        if not is_named(account)
        or any(row["source"] in OWN_SOURCES or site_of(row["story_id"]) not in sites for row in rows)
    )
    if not _are_one_person([people[account] for account in distinct]):
        raise FanstyleError(f"--author {given!r} could be any of {', '.join(distinct)}. Give the id.")
    return {account: people[account] for account in distinct}


def _are_one_person(works: list[list[Row]]) -> bool:
    """Ids that have a story in common are one author's, whose table gained or lost its column of ids."""
    apart = [{row["story_id"] for row in rows} for rows in works]
    joined = apart.pop() if apart else set()
    while linked := [stories for stories in apart if stories & joined]:
        joined = joined.union(*linked)
        apart = [stories for stories in apart if stories not in linked]
    return not apart


def _is_placeholder(account: str, rows: list[Row]) -> bool:
    names = filter(None, (_writers(row)[account] for row in rows))
    return any(reason_for_no_author(account, name) in ("orphaned", "anonymous") for name in names)


def _namesakes(lookup: Lookup, names: set[str], forgotten: Forgotten) -> list[str]:
    return sorted(
        {
            account
            for _, _, row in lookup.labelled(authors=names)
            for account, name in _writers(row).items()
            if name and name.casefold() in names and not forgotten.covers(**row)
        }
    )

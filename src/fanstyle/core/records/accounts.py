"""Who is an author: one account of one site, and never a pseud, a placeholder or a team."""

import re
from collections.abc import Iterable

from fanstyle.core.records.stories import TABLE_AUTHOR, named_author

AO3 = "ao3:"  # before the ids of Archive of Our Own
ORPHAN, ANONYMOUS = "orphan_account", "Anonymous"

_PSEUD = re.compile(r".*\((?P<account>[\w-]+)\)")
_ARCHIVED = re.compile(r".*\[archived by .*\]")


def account_in(byline: str) -> str | None:
    """The account of an AO3 byline, `Account` or `Pseud (Account)`; None if it names none."""
    byline = byline.strip()
    if byline in ("", "[]", ANONYMOUS) or _ARCHIVED.fullmatch(byline):
        return None
    return pseud["account"] if (pseud := _PSEUD.fullmatch(byline)) else byline


def ao3_author(accounts: Iterable[str | None]) -> tuple[str, str]:
    """The id and the name for the accounts of a work's bylines."""
    name = ",".join(dict.fromkeys(filter(None, accounts))) or ANONYMOUS
    return AO3 + name, name


def accounts_of(author_id: str) -> list[str]:
    """The id of each writer. A co-written work has one prefix before its accounts, as in `ao3:One,Two`."""
    site = author_id[: author_id.find(":") + 1]
    accounts = author_id.removeprefix(site)
    # A name may hold a comma, and so may an id that a user chose.
    is_sites = site not in (named_author(""), TABLE_AUTHOR) if site else accounts.replace(",", "").isdecimal()
    return [site + account for account in re.split(",(?! )", accounts)] if is_sites else [author_id]


def reason_for_no_author(author_id: str, author_name: str) -> str | None:
    """Why a work cannot stand for one person's style, as the table `dropped` says it."""
    if len(accounts_of(author_id)) > 1:
        return "co_written"
    if ORPHAN in (author_name.lower(), account_in(author_name), author_id.removeprefix(AO3)):
        return "orphaned"
    has_account = author_id not in (author_name, AO3 + author_name, named_author(author_name))
    is_nameless = not account_in(author_name) or author_name == ANONYMOUS.lower()
    return "anonymous" if is_nameless and not has_account else None

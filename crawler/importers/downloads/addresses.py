"""The ids of a story and of its author, from the addresses that a download gives."""

import re
from itertools import zip_longest
from urllib.parse import unquote

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.accounts import AO3, account_in, ao3_author
from fanstyle.core.records.stories import FICTIONPRESS, named_author

FANFICTION_NET = ""  # its ids have no prefix

_ADDRESS = re.compile(
    r"(?:(?:https?:)?//web\.archive\.org/web/\w+/)?(?:(?:https?:)?//)?"
    r"(?P<host>[\w-]+(?:\.[\w-]+)+)(?::[0-9]+)?(?P<path>[/?][^#]*)?(?:#|\Z)",
    re.IGNORECASE,
)
_PREFIXES = {
    r"fanfiction\.net": FANFICTION_NET,
    r"fictionpress\.(?:com|net)": FICTIONPRESS,
    r"archiveofourown\.\w+|ao3\.org|transformativeworks\.org": AO3,
    # These two give each user a host, but number all works in one series.
    r"tumblr\.com": "tumblr:",
    r"deviantart\.com": "deviantart:",
}
_HOST_ENDS = re.compile(r"\A(?:www|m|forums?)\.|(?:\.(?:co|com|org|net))?\.\w+\Z")
_STORY_NUMBER = re.compile(
    r"/(?:s|story|stories|works|fiction|post|readfic|view)/([0-9]{1,20})(?=[/?-]|\Z)"
    r"|/(?:threads|art)/(?:[^/]*[.-])?([0-9]{1,20})(?=[/?]|\Z)"
    r"|[?&](?:sid|storyid|no)=([0-9]{1,20})(?=&|\Z)",
    re.IGNORECASE,
)
_AUTHOR_KEY = re.compile(
    r"/members/(?:[^/]*\.)?([0-9]+)|/(?:u|users?|profile|authors?)/([^/?]+)|[?&](?:uid|no)=([0-9]+)",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(r"/users/([^/?#]+)")


def site_of(address: str) -> str | None:
    """The prefix of the site's ids, such as `wattpad:`; None if this is no address."""
    if not (found := _ADDRESS.match(address)):
        return None
    host = found["host"].lower()
    for pattern, prefix in _PREFIXES.items():
        if re.search(rf"(?:\A|\.)(?:{pattern})\Z", host):
            return prefix
    return _HOST_ENDS.sub("", host) + ":"


def story_id_of(address: str) -> str | None:
    """Where a site's numbering is not known, the whole path stands for the story."""
    if (site := site_of(address)) is None:
        return None
    key = _key(_STORY_NUMBER, address) or (None if site in (FANFICTION_NET, AO3) else _path(address))
    return site + key if key else None


def author_of(site: str | None, names: str, addresses: list[str]) -> tuple[str, str]:
    """The id and the name for a byline, which lists co-writers with commas."""
    if site == AO3:
        bylines = zip_longest(names.split(","), addresses, fillvalue="")
        return ao3_author(ao3_account(byline, address) for byline, address in bylines)
    site = site_of(addresses[0]) if site is None and addresses else site
    if site in (FANFICTION_NET, FICTIONPRESS):
        keys = [key for one in addresses if (key := _key(_AUTHOR_KEY, one)).isdecimal()]
    else:
        keys = [_key(_AUTHOR_KEY, one) or _path(one) or names for one in addresses] or [names]
    if site is not None and any(keys):
        author_id = site + ",".join(dict.fromkeys(re.sub("[,:]", "_", key) for key in keys if key))
        return author_id, names or author_id
    if not names:
        raise BadInputError("it names no author")
    return named_author(names), names


def ao3_account(byline: str, address: str) -> str | None:
    """The link has the account even where the byline shows a pseud alone."""
    account = account_in(byline)
    if "[archived by" in byline or (account and account != byline.strip()):
        return account
    return unquote(linked[1]) if (linked := _ACCOUNT.search(address)) else account


def _key(pattern: re.Pattern[str], address: str) -> str:
    found = pattern.search(address)
    return unquote(next(filter(None, found.groups()))) if found else ""


def _path(address: str) -> str:
    """What the address says besides its site."""
    if not (found := _ADDRESS.match(address)):
        return ""
    user = _HOST_ENDS.sub("", found["host"].lower()).rpartition(".")[0]
    own_host = user if user and user not in (site_of(address) or "") else ""
    return unquote(f"{own_host}{found['path'] or ''}").strip("/")

"""Sites name languages in words. The corpus goes by ISO 639-1 codes, or by 639-3 where there is none."""

import re
import unicodedata
from functools import cache, lru_cache

from fanstyle.core.delimited import shipped_rows

_SAME = {"fil": "tl", "nb": "no", "nn": "no", "cmn": "zh", "yue": "zh"}  # as the sites and langdetect have it
_NAMED_IN = ("en", "de", "es", "fr", "id", "it", "ja", "nl", "pl", "pt", "ru", "zh")
_LONGEST_NAME = 100


@lru_cache(1024)
def declared_language(name: str | None) -> str | None:
    """The code for a name such as "Spanish" or "Espanol", or a tag such as "pt-BR", if it is a known one."""
    if not name or len(name) > _LONGEST_NAME:
        return None
    name = unicodedata.normalize("NFKC", name).strip()
    head = re.split(r"[-_.(|]", name)[0].strip()
    if listed := _listed().get(_folded(name)) or _listed().get(_folded(head)):
        return listed
    return _by_tag(head.lower()) if re.fullmatch("[A-Za-z]{2,3}", head) else _by_name(head)


def language_code(name: str) -> str:
    """The same, where an unknown name stands for itself."""
    return declared_language(name) or name.strip().lower()


@cache
def _listed() -> dict[str, str]:
    """The names that the sites use, also as AO3Scraper transliterates them."""
    rows = shipped_rows(__package__, "languages.tsv")
    return {_folded(name): code for code, names in rows for name in (code, *names.split("|"))}


def _by_tag(tag: str) -> str | None:
    import langcodes

    # In a table, NA is a missing value and not Nauruan.
    is_language = tag != "na" and langcodes.tag_is_valid(tag)
    return _code(langcodes.Language.get(tag).language) if is_language else None


def _by_name(name: str) -> str | None:
    import langcodes

    try:
        found = langcodes.find(name).language
    except LookupError:
        return None
    if (code := _code(found)) is None:
        return None
    # `find` is content with the start of a name, in any language: "Malevolent" would be Malay.
    language, given = langcodes.Language.get(code), {_folded(part) for part in (name, *name.split())}
    return code if any(_folded(language.language_name(one)) in given for one in (code, *_NAMED_IN)) else None


def _code(language: str | None) -> str | None:
    """Nearly any three letters are some language's code or name, so only two are taken on trust."""
    code = _SAME.get(language or "", language or "")
    return code if len(code) == 2 else None


def _folded(name: str) -> str:
    """Without case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))

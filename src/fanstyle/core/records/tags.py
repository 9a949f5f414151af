"""Reads a fandom's tag, such as `Frozen (2013)`: the titles that it names, and which version of them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_MOST_CHARACTERS = 500  # far beyond any site's tags

_QUALIFIER = re.compile(
    r"(?: (?:&|and) Related Fandoms| RPF"
    r"| ?\((?P<brackets>(?:[^()]|\([^()]*\))*)\)"
    r"| [-–—] (?P<dash>(?:(?! [-–—] )[^|()])+)"
    r"|, (?P<year>(?:18|19|20)[0-9]{2})"
    r"|, (?P<author>(?:[A-Z]\. ?|[A-Z][\w'’-]+ ){1,3}[A-Z][\w'’-]+))$"
)
_MAY_BE_QUALIFIED = re.compile(r"[,)]| [-–—] |Fandoms$|RPF$")
_OTHER_TITLE = re.compile(r" \| |/ ?(?=[^\W\x00-\u024f\u1e00-\u1eff])")
_YEAR = re.compile(r"\b(?:18|19|20)[0-9]{2}\b")
_NO_SURNAME = ("all media types", "fandom")
_PERSON = re.compile(r"[A-Z][^ /]*[ /].*[A-Z]")
_ONLY_IN_TAGS = re.compile(
    r"(?i:\([^)]*\b(?:tv|movies?|films?|anime|manga|comics?|cartoons?|games?|books?|novels?|musical|podcast"
    r"|radio|web ?(?:series|comic|toon)|band|song|(?:18|19|20)[0-9]{2})\b"
    r"| - (?:all media types|fandom)\b|related fandoms$)"
    r"|\bRPF\b|, (?:18|19|20)[0-9]{2}$|(?: -|,) (?:\w+ )?[A-Z]\. ?[A-Z]"
)
# Each kind matches only its own.
_NO_FICTION = {
    "people:": re.compile(r"\bRPF\b|\((?i:(?:[^()]* )?(?:band|musician|singer))\)"),
    "music:": re.compile(r"\((?i:song|album|music video)\)"),
}
_ACCENTS = re.compile("[\u0300-\u036f]")
_IDLE_WORDS = re.compile(r"\bthe\b|(?<=\S) (?:series|trilogy|saga)\W*$")
_ASCII_SIGNS = re.compile("[^a-z0-9]")


@dataclass(frozen=True)
class Tag:
    titles: frozenset[str]  # in the form in which they are compared
    year: str | None = None
    surname: str | None = None
    is_plain: bool = True  # it is one title and nothing more
    has_writer: bool = False  # what follows the title reads like a person's full name


def is_surely_a_tag(label: str) -> bool:
    """Whether it states a medium, a year or a writer as the sites do, which `News - Sport` does not."""
    return bool(_ONLY_IN_TAGS.search(label[:_MOST_CHARACTERS]))


def whole_label(label: str) -> Tag:
    """A label of which nothing is cut, and which so matches no other."""
    return Tag(frozenset({f"label:{label}"}))


@lru_cache(maxsize=4096)
def read_tag(name: str) -> Tag:
    if len(name) > _MOST_CHARACTERS:
        return whole_label(name)
    name = " ".join(name.split())
    rest, cuts = _cut(name)
    titles = _OTHER_TITLE.split(rest)
    if len(titles) == 1 and not cuts:
        is_number = not any(map(str.isalpha, name))  # the topics 1.1 and 11 are not spellings of one
        return Tag(frozenset({_comparable(name)}), is_plain=not is_number)
    if len(titles) > 1:  # each language may have a qualifier of its own
        parts = [_cut(title) for title in titles if title.strip()]
        titles, cuts = [title for title, _ in parts], cuts + [cut for _, own in parts for cut in own]
    kind = next((kind for kind, sign in _NO_FICTION.items() if sign.search(name)), "")
    years = [year for cut in cuts for year in _YEAR.findall(cut[0])]
    writers = [
        writer
        for cut in cuts
        if (writer := cut["dash"] or cut["author"])
        and writer.lower() not in _NO_SURNAME
        and not _YEAR.fullmatch(writer)
    ]
    return Tag(
        frozenset(kind + _comparable(title) for title in titles),
        year=years[0] if years else None,
        surname=_comparable(re.split(r"[ ./]", writers[0].rstrip("."))[-1]) if writers else None,
        is_plain=False,
        has_writer=any(map(_PERSON.match, writers)),
    )


def _cut(name: str) -> tuple[str, list[re.Match[str]]]:
    """What is left without the qualifiers at its end, and those, the last first."""
    cuts = []
    while _MAY_BE_QUALIFIED.search(name) and (cut := _QUALIFIER.search(name, 1)):
        name = name[: cut.start()]
        cuts.append(cut)
    return name, cuts


def _comparable(title: str) -> str:
    folded = title.lower() if title.isascii() else unicodedata.normalize("NFKD", title).casefold()
    words = _IDLE_WORDS.sub("", _ACCENTS.sub("", folded).replace("&", " and "))
    if words.isascii():
        letters = _ASCII_SIGNS.sub("", words)
    else:  # in many scripts a mark is a vowel, and no accent
        letters = "".join(sign for sign in words if unicodedata.category(sign)[0] in "LMN")
    ending = words[len(words.rstrip("+#")) :]  # C, C++ and C# are three topics
    return letters + ending if letters else folded

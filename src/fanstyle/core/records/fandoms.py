"""What is one fandom: the tags of one canon. Tags are stored as written, and grouped when they are used."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from fanstyle.core.records.tags import Tag, is_surely_a_tag, read_tag, whole_label

# "Rosario + Vampire" is one fandom, so a sign in a name proves nothing.
_SITES_CROSSOVERS = re.compile(r"(?:.* )?X-overs|.+ \+ .+ Crossover")
_SITES_CATCH_ALLS = re.compile(
    r"Misc\. (?:Anime/Manga|Books|Cartoons|Comics|Games|Movies|Plays/Musicals|T[Vv] Shows)"
    r"|Original Work|No Fandom|Unspecified Fandom|Multi-Fandom"
)
# Anywhere but on a site, these words may be a topic like any other.
_CROSSOVERS = re.compile(r"\b(?:x-?overs?|crossovers?)$", re.IGNORECASE)
_CATCH_ALLS = re.compile(
    r"misc(?:\. .*|\.|ellaneous\b.*| (?:anime|books|cartoons|comics|games|movies|plays|tv)\b.*)?"
    r"|(?:other|original (?:work|fiction|stor(?:y|ie))s?|unknown|uncategori[sz]ed|screenplays|none|fandom"
    r"|(?:no|unspecified|multi)[ -]?fandoms?)(?: - fandom)?",
    re.IGNORECASE,
)


def reason_for_no_fandom(category: str, *, is_own: bool = False) -> str | None:
    """Why a category is no single fandom, as the table `dropped` says it. `is_own`: a user's label."""
    category = category.strip()
    if _SITES_CROSSOVERS.fullmatch(category) if is_own else _CROSSOVERS.search(category):
        return "crossover"
    return "no_fandom" if (_SITES_CATCH_ALLS if is_own else _CATCH_ALLS).fullmatch(category) else None


def is_crossover(tags: Sequence[str], merges: Mapping[str, str] | None = None) -> bool:
    """Whether a story's own tags form more than one group."""
    if len(set(tags)) < 2:
        return False
    # A tag that gives a canon's title in several languages goes first, so that each of them can join it.
    weights = {tag: len(read_tag(tag).titles) for tag in tags}
    return len(set(group_tags(weights, merges or {}).fandoms.values())) > 1


@dataclass(frozen=True)
class Grouping:
    fandoms: dict[str, str]  # each tag's group, the tag with most stories first
    # Groups that share a title, in both orders. They are mostly versions of one story.
    namesakes: frozenset[tuple[str, str]]

    @property
    def merged(self) -> dict[str, list[str]]:
        """The groups of several tags."""
        tags = defaultdict(list)
        for tag, fandom in self.fandoms.items():
            tags[fandom].append(tag)
        return {fandom: own for fandom, own in tags.items() if len(own) > 1}

    def among(self, tags: Collection[str]) -> "Grouping":
        """What bears on these tags."""
        fandoms = {tag: fandom for tag, fandom in self.fandoms.items() if tag in tags}
        present = set(fandoms.values())
        return Grouping(fandoms, frozenset(pair for pair in self.namesakes if present.issuperset(pair)))


@dataclass
class _Group:
    name: str
    place: int
    is_given: bool = False  # by the user's table
    years: set[str] = field(default_factory=set)
    surnames: set[str] = field(default_factory=set)

    def admits(self, tag: Tag) -> bool:
        stated = (tag.year, self.years), (tag.surname, self.surnames)
        return all(not value or not known or value in known for value, known in stated)


def group_tags(
    stories: Mapping[str, int], merges: Mapping[str, str], own_labels: Collection[str] = ()
) -> Grouping:
    """Group tags, given with their numbers of stories. The user's `merges` overrule the rule.

    `own_labels` are those that no site is known to have given.
    """
    names = sorted(stories, key=lambda name: (-stories[name], name))
    tags = {name: read_tag(name) for name in (*names, *merges)}
    tags |= {label: whole_label(label) for label in _subdivisions(tags, own_labels)}
    given = {group: group for group in merges.values() if group in stories} | dict(merges)
    by_title: dict[str, dict[int, _Group]] = defaultdict(dict)

    def join(group: _Group, tag: Tag) -> None:
        group.years.update(filter(None, [tag.year]))
        group.surnames.update(filter(None, [tag.surname]))
        for title in tag.titles:
            by_title[title][group.place] = group

    # A group of one takes no part in the rule, so the user can part what only shares a title.
    sizes = Counter(given.values())
    groups = {name: _Group(name, at, is_given=True) for at, name in enumerate(sorted(sizes), -len(sizes))}
    for name, fandom in given.items():
        if sizes[fandom] > 1:
            join(groups[fandom], tags[name])
    fandoms = {}
    for place, name in enumerate(names):
        if name in given:
            fandoms[name] = given[name]
            continue
        tag = tags[name]
        fitting = {at: one for title in tag.titles for at, one in by_title[title].items() if one.admits(tag)}
        group = fitting[min(fitting)] if fitting else _Group(name, place)
        join(group, tag)
        fandoms[name] = group.name
    return Grouping(fandoms, _namesakes(by_title.values(), set(fandoms.values())))


def _namesakes(sharing: Iterable[dict[int, _Group]], present: set[str]) -> frozenset[tuple[str, str]]:
    return frozenset(
        (one.name, other.name)
        for groups in sharing
        if len(groups) > 1
        for one in groups.values()
        for other in groups.values()
        if one is not other and not (one.is_given and other.is_given) and {one.name, other.name} <= present
    )


def _subdivisions(tags: Mapping[str, Tag], own_labels: Collection[str]) -> set[str]:
    """The user's labels that part one heading, as `News - Sport` and `News - Politics` do."""
    if not own_labels:
        return set()
    families = defaultdict(list)
    for name, tag in tags.items():
        for title in tag.titles:
            families[title].append(name)
    is_fan_fiction = any(name not in own_labels or is_surely_a_tag(name) for name in tags)
    found = set()
    for family in families.values():
        qualified = [name for name in family if not tags[name].is_plain]
        if (
            len(qualified) > 1
            and all(name in own_labels and not is_surely_a_tag(name) for name in family)
            and not (is_fan_fiction and any(tags[name].has_writer for name in qualified))
        ):
            found.update(qualified)
    return found

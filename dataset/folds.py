"""Leave-one-out folds over topics or genres (Barlas and Stamatatos 2020, section 4), from labels alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from fanstyle.core.digests import digest
from fanstyle.core.files import Row

# The label that is held out, and the one that stays the same within a fold. A fandom is a topic.
LEAVE_ONE_OUT = {"cross-topic": ("fandom", "genre"), "cross-genre": ("genre", "fandom")}


@dataclass(frozen=True)
class Fold:
    held_out: str
    within: str | None  # None for the stories without a genre
    train: list[Row]
    test: list[Row]


def folds_of(
    experiment: str, stories: list[Row], namesakes: frozenset[tuple[str, str]] = frozenset()
) -> list[Fold]:
    """Those with two candidates and a test. All who have training text are candidates, tested or not."""
    varying, fixed = LEAVE_ONE_OUT[experiment]
    groups: dict[str | None, list[Row]] = defaultdict(list)
    for story in stories:
        if story[varying] is not None:
            groups[story[fixed]].append(story)
    folds = []
    for within in sorted(groups, key=lambda name: name or ""):
        labels = _labels_by_author(groups[within], varying)
        sizes = Counter(story["fandom"] for story in groups[within])
        for held_out in sorted(set().union(*(own for own in labels.values() if len(own) > 1))):
            barred = _barred(held_out, sizes, namesakes) if varying == "fandom" else set()
            train = [
                story
                for story in groups[within]
                if story[varying] != held_out and story["fandom"] not in barred
            ]
            candidates = {story["author_id"] for story in train}
            test = [
                story
                for story in groups[within]
                if story[varying] == held_out and story["author_id"] in candidates
            ]
            if test and len(candidates) > 1:
                folds.append(Fold(held_out, within, train, test))
    return folds


def _barred(held_out: str, sizes: Counter[str], namesakes: frozenset[tuple[str, str]]) -> set[str]:
    """Of fandoms that share a title, a fold takes the one that it holds out, or else the largest."""
    rivals = {fandom for fandom, _ in namesakes if fandom in sizes}
    taken: set[str] = set()
    for fandom in sorted(rivals, key=lambda name: (name != held_out, -sizes[name], name)):
        if not any((fandom, other) in namesakes for other in taken):
            taken.add(fandom)
    return rivals - taken


def of_widest_authors(experiment: str, stories: list[Row], authors: int, seed: int) -> list[Row]:
    """The stories of so many authors: those with the most topics, or genres."""
    labels = _labels_by_author(stories, LEAVE_ONE_OUT[experiment][0])
    chosen = set(sorted(labels, key=lambda author: (-len(labels[author]), digest(seed, author)))[:authors])
    return [story for story in stories if story["author_id"] in chosen]


def _labels_by_author(stories: list[Row], label: str) -> dict[str, set[str]]:
    labels = defaultdict(set)
    for story in stories:
        if story[label] is not None:
            labels[story["author_id"]].add(story[label])
    return labels

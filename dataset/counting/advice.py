"""When a corpus has no instance: which constraint binds, and the nearest sizes that work."""

from dataclasses import replace
from fractions import Fraction
from itertools import islice

from fanstyle.core.experiments import Layout, experiment_named, layout_of
from fanstyle.core.records.sizes import Sizes
from fanstyle.dataset.corpus.database import Connection, fetch_rows, fetch_value
from fanstyle.dataset.corpus.fandom_groups import read_namesakes
from fanstyle.dataset.counting.cells import find_valid_cells
from fanstyle.dataset.sampling.candidates import Candidates
from fanstyle.dataset.sampling.search import CellGraph, choose

NO_FANDOMS = "no story has a fandom (topic). Give them one with `fanstyle import --fandom NAME`."

_SHORTER_CHUNKS = (500, 250, 200, 150, 100, 75, 50, 30, 20, 10)
# Of the text, in whole chunks. With longer chunks, a corpus of short texts would train on a handful.
_USABLE_SHARE = 0.7
LEAST_USABLE_SHARE = 0.5  # below it, the chunks are too long for the stories
_AUTHOR_SETS = 10  # with fewer, intervals are wide
_MOST_SHRINKING = 4  # for their sake
_ARRANGEMENTS = {
    "same": "in one fandom (topic)",
    "separate": "in a fandom (topic) of their own",
    "unseen": "for a test in one fandom (topic) and for training in others",
}


def advise(
    connection: Connection, experiment: str, sizes: Sizes, authors: int = 2, *, suggests_more: bool = False
) -> str:
    layout = layout_of(experiment, sizes, authors)
    found = f"There is no {experiment} instance with {sizes}: "
    fandoms = fetch_value(connection, "SELECT count(DISTINCT fandom) FROM works")
    if not fandoms:
        return found + NO_FANDOMS
    if experiment_named(experiment).arrangement:
        return found + _advise_on_candidates(connection, layout, sizes)
    if authors > 2 and fandoms < layout.fandoms:
        return (
            f"{found}{authors} authors take {layout.fandoms} fandoms (topics), and the corpus has {fandoms}. "
            "Lower --authors, or leave it out to sample pairs of authors."
        )
    found += _binding_constraint(connection, layout, sizes) + namesakes_hint(read_namesakes(connection))
    if not (nearest := nearest_sizes(connection, experiment, sizes, authors)):
        return f"{found}. {_other_remedy(connection, experiment, sizes, authors)}"
    more = _for_intervals(connection, experiment, sizes, nearest, authors) if suggests_more else ""
    return f"{found}.\nThe nearest sizes that work are {nearest.as_flags()}{more}"


def _advise_on_candidates(connection: Connection, layout: Layout, sizes: Sizes) -> str:
    authors, most = len(layout.roles), Candidates(connection, layout, sizes.chunk_words).most_authors
    where = _ARRANGEMENTS[experiment_named(layout.experiment).arrangement or ""]
    advice = f"it takes {authors:,} authors with that much text {where}, and the corpus has {most:,}."
    if most > 1:
        advice += f"\nThese sizes work with --authors {most}"
    for smaller in dict.fromkeys((sizes, replace(sizes, val_words=0))):
        if nearest := nearest_sizes(connection, layout.experiment, smaller, authors):
            return f"{advice}\nFor {authors:,} authors, the nearest sizes that work are {nearest.as_flags()}"
    return f"{advice}\nNo smaller sizes work for {authors:,} authors: that takes more stories."


def namesakes_hint(namesakes: frozenset[tuple[str, str]]) -> str:
    if not namesakes:
        return ""
    one, other = min(namesakes)
    return (
        f". Fandoms that share a title, such as {one!r} and {other!r}, are never in one instance, "
        "unless --merge gives one of them a group of its own"
    )


def _for_intervals(
    connection: Connection, experiment: str, sizes: Sizes, nearest: Sizes, authors: int
) -> str:
    """A further line, unless ten instances of the nearest sizes have enough different authors already."""
    asked = replace(sizes, chunk_words=nearest.chunk_words)
    varied = _largest_sizes(connection, experiment, asked, authors, _AUTHOR_SETS)
    if not varied or varied.train_words * _MOST_SHRINKING < nearest.train_words:
        return ""
    instances = _instances_needed(connection, layout_of(experiment, varied, authors), varied, _AUTHOR_SETS)
    if varied == nearest and instances == _AUTHOR_SETS:
        return ""
    return (
        f"\nIntervals are wide with under {_AUTHOR_SETS} sets of authors. "
        f"For {_AUTHOR_SETS} sets, sample with {varied.as_flags()} --instances {instances}"
    )


def _other_remedy(connection: Connection, experiment: str, sizes: Sizes, authors: int) -> str:
    if sizes.val_words and (
        nearest := nearest_sizes(connection, experiment, replace(sizes, val_words=0), authors)
    ):
        return f"No smaller sizes work with a validation split.\nWithout one, take {nearest.as_flags()}"
    stories = sum(map(bool, layout_of(experiment, sizes, authors).needs[0]))
    return (
        f"No smaller sizes work. Add stories: it takes {authors} authors who share fandoms, with {stories} "
        "or more stories in each. `sample --experiment cross-topic` needs only one, of any length."
    )


def _binding_constraint(connection: Connection, layout: Layout, sizes: Sizes) -> str:
    needs = layout.needs[0]
    kind = find_valid_cells(connection, sizes.chunk_words, [needs])[needs]
    (found,) = fetch_rows(
        connection, "shortfall", chunk_words=sizes.chunk_words, chunks=sum(needs), kind=kind
    )
    words = sum(needs) * sizes.chunk_words
    if found["crossing_authors"] < len(layout.roles):
        return f"too few authors write in more than one fandom ({found['crossing_authors']})"
    if not found["large_cells"]:
        most, chunked = found["most_words"], found["most_chunks"] * sizes.chunk_words
        has = f"{most:,}" if most < words else f"{chunked:,} in whole chunks"
        return f"an author needs {words:,} words in one fandom (topic), and the most that anyone has is {has}"
    if not found["valid_cells"]:
        return (
            f"the cells with {words:,} words ({found['large_cells']:,}) have too few stories, and a story "
            "is never divided among training, validation and test"
        )
    return (
        f"there are valid cells ({found['valid_cells']:,}), but no {len(layout.roles)} authors have them "
        f"in the same {layout.fandoms} fandoms"
    )


def usable_share(connection: Connection, chunk_words: int) -> float:
    """How much of the text lies in whole chunks."""
    query = "SELECT coalesce(sum(tokens // $size * $size) / nullif(sum(tokens), 0), 0) FROM works"
    return float(fetch_value(connection, query, size=chunk_words))


def chunk_lengths(longest: int) -> list[int]:
    """That one, and the round ones below it."""
    return [longest, *(length for length in _SHORTER_CHUNKS if length < longest)]


def fitting_chunk(connection: Connection, chunk_words: int) -> int:
    """The longest, up to `chunk_words`, that leaves most of the text usable."""
    lengths = chunk_lengths(chunk_words)
    return next((one for one in lengths if usable_share(connection, one) >= _USABLE_SHARE), lengths[-1])


def nearest_sizes(connection: Connection, experiment: str, sizes: Sizes, authors: int) -> Sizes | None:
    """The largest sizes in the same proportions that have an instance, in chunks that suit the stories."""
    for length in chunk_lengths(fitting_chunk(connection, sizes.chunk_words)):
        if found := _largest_sizes(connection, experiment, replace(sizes, chunk_words=length), authors, 1):
            return found
    return None


def _largest_sizes(
    connection: Connection, experiment: str, sizes: Sizes, authors: int, author_sets: int
) -> Sizes | None:
    """Up to `sizes`, in their proportions and their chunks."""

    def works(largest: int) -> bool:
        smaller = _scaled(sizes, largest)
        layout = layout_of(experiment, smaller, authors)
        if experiment_named(experiment).arrangement:
            return any(Candidates(connection, layout, smaller.chunk_words).choose(seed=0))
        return bool(_instances_needed(connection, layout, smaller, author_sets))

    # Halve first: far below the answer, nearly every cell is valid and a test is costly.
    working = max(sizes.needs)
    failing = working + 1
    while working and not works(working):
        working, failing = working // 2, working
    while working and failing - working > 1:
        middle = (working + failing) // 2
        working, failing = (middle, failing) if works(middle) else (working, middle)
    return _scaled(sizes, working) if working else None


def _instances_needed(connection: Connection, layout: Layout, sizes: Sizes, author_sets: int) -> int | None:
    """How many it takes to have so many different sets of authors, if a few for each are enough."""
    choices = choose(CellGraph(connection, sizes.chunk_words, layout.needs), layout, seed=0)
    seen = set()
    for number, choice in enumerate(islice(choices, 5 * author_sets), start=1):
        seen.add(frozenset(choice.authors))
        if len(seen) == author_sets:
            return number
    return None


def _scaled(sizes: Sizes, largest: int) -> Sizes:
    """The sizes at which the largest split has so many chunks."""
    return sizes.scaled(Fraction(largest, max(sizes.needs)))

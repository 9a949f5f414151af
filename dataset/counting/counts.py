"""Counts instances in closed form, from the numbers of valid cells. None is ever listed."""

from dataclasses import dataclass
from itertools import permutations

from fanstyle.core.errors import Skipped
from fanstyle.core.experiments import (
    CANDIDATE_EXPERIMENTS,
    EXPERIMENTS,
    S2_EXPERIMENT,
    Layout,
    experiment_named,
    layout_of,
)
from fanstyle.core.records.sizes import Needs, Sizes
from fanstyle.dataset.corpus.database import Connection, fetch_rows, fetch_value, statement
from fanstyle.dataset.counting.cells import find_valid_cells


@dataclass(frozen=True)
class Counts:
    """Unordered counts: exchanging the authors' letters, or the fandoms', makes no new instance."""

    sizes: Sizes
    cells: int  # that can supply training, validation and test from whole stories
    s1: int  # two authors, each in a fandom of their own
    s1_same_fandom: int
    s2: int  # two authors in the same two fandoms, times two for the diagonal that trains
    experiments: dict[str, int]  # with two authors
    advice: str | None = None  # if there is no S2 instance: what binds, and the nearest sizes that work
    skipped: tuple[Skipped, ...] = ()  # rows of a metadata file


def count_instances(connection: Connection, sizes: Sizes) -> Counts:
    """Over the view `works` (author, fandom, tokens)."""
    layouts = [layout_of(experiment, sizes) for experiment in EXPERIMENTS]
    kinds = find_valid_cells(connection, sizes.chunk_words, (needs for one in layouts for needs in one.needs))
    pairs = fetch_rows(connection, "count_pairs", kind=kinds[sizes.needs])[0]
    experiments = {layout.experiment: _count_layout(connection, layout, kinds) for layout in layouts}
    train, val, test = sizes.needs
    unseen = fetch_value(
        connection, statement("count_unseen_fandom"), known=kinds[train, val, 0], unseen=kinds[0, 0, test]
    )
    arranged = {"same": pairs["s1_same_fandom"], "separate": pairs["s1"], "unseen": int(unseen)}
    experiments |= {
        name: arranged[experiment_named(name).arrangement or ""] for name in CANDIDATE_EXPERIMENTS
    }
    return Counts(sizes, s2=experiments[S2_EXPERIMENT], experiments=experiments, **pairs)


def _count_layout(connection: Connection, layout: Layout, kinds: dict[Needs, int]) -> int:
    a, b = ({fandom: kinds[role.needs] for fandom, role in roles.items()} for roles in layout.roles)
    if layout.fandoms == 3:
        return int(fetch_value(connection, statement("count_three_fandoms"), known=a[0], unseen=a[2]))
    ordered = fetch_value(connection, statement("count_two_fandoms"), ap=a[0], aq=a[1], bp=b[0], bq=b[1])
    return int(ordered) // _symmetries(layout)


def _symmetries(layout: Layout) -> int:
    """How many ways of exchanging the authors and the fandoms leave the layout as it is."""
    return sum(
        layout.roles == tuple({0: roles[p], 1: roles[q]} for roles in authors)
        for authors in permutations(layout.roles)
        for p, q in permutations((0, 1))
    )

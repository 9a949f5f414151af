from collections import Counter
from itertools import combinations, islice, permutations, product

import pytest
from hypothesis import given, settings

from fanstyle.core.experiments import EXPERIMENTS, layout_of
from fanstyle.core.records.sizes import Sizes
from fanstyle.dataset.sampling.search import CellGraph, choose
from tests.dataset import strategies
from tests.dataset.brute_force import can_supply, count_everything
from tests.dataset.strategies import as_works

SMALLEST = Sizes(1, 1, 1, 1)


def chosen(works, layout, sizes, seed=0, most=None, namesakes=frozenset()):
    with as_works(works, namesakes) as connection:
        return list(
            islice(choose(CellGraph(connection, sizes.chunk_words, layout.needs), layout, seed), most)
        )


@settings(max_examples=15)
@given(strategies.corpora(), strategies.sizes, strategies.namesakes)
def test_every_instance_comes_once_and_fandom_sets_take_turns(works, sizes, namesakes):
    expected = count_everything(works, sizes, namesakes)[-1]
    for experiment in EXPERIMENTS:
        layout = layout_of(experiment, sizes)
        choices = chosen(works, layout, sizes, namesakes=namesakes)
        assert (
            len({frozenset(choice.cells(layout)) for choice in choices})
            == len(choices)
            == expected[experiment]
        )
        uses, turns = Counter(), []
        for choice in choices:
            uses[frozenset(choice.fandoms)] += 1
            turns.append(uses[frozenset(choice.fandoms)])
        assert turns == sorted(turns)


@settings(max_examples=10)
@given(strategies.corpora(), strategies.sizes)
def test_three_authors_equal_enumeration(works, sizes):
    def is_valid(*cells):
        chunks = [tuple(sorted(w // 10 for a, f, w in works if (a, f) == cell)) for cell in cells]
        return all(can_supply(own, sizes.needs) for own in chunks)

    authors, fandoms = (sorted({work[side] for work in works}) for side in (0, 1))
    grids = sum(is_valid(*product(a, f)) for a in combinations(authors, 3) for f in combinations(fandoms, 3))
    cycles = sum(
        is_valid(*zip(a, f, strict=True), *zip(a, f[1:] + f[:1], strict=True))
        for a in permutations(authors, 3)
        for f in permutations(fandoms, 3)
    )
    assert len(chosen(works, layout_of("traditional", sizes, 3), sizes)) == grids
    assert len(chosen(works, layout_of("zero-knowledge", sizes, 3), sizes)) == cycles // 3


@pytest.fixture(scope="module")
def plenty():
    return [(f"a{author}", f"f{fandom}", 9) for author, fandom, _ in product(range(2000), range(6), range(3))]


def test_authors_and_fandom_pairs_are_distinct_where_they_can_be(plenty):
    choices = chosen(plenty, layout_of("zero-knowledge", SMALLEST), SMALLEST, most=15)
    assert len({frozenset(choice.fandoms) for choice in choices}) == 15
    assert len({author for choice in choices for author in choice.authors}) == 30


def test_the_seed_decides_and_the_order_of_rows_does_not(plenty):
    layout = layout_of("traditional", SMALLEST)
    first = chosen(plenty, layout, SMALLEST, most=5)
    assert chosen(plenty[::-1], layout, SMALLEST, most=8)[:5] == first
    assert chosen(plenty, layout, SMALLEST, seed=1, most=5) != first

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from fanstyle.dataset.counting.cells import divide, divide_at_random, find_valid_cells
from tests.dataset.brute_force import can_supply
from tests.dataset.strategies import as_works

stories = st.lists(st.integers(1, 14), max_size=7)
needs = st.tuples(st.integers(0, 20), st.integers(0, 12), st.integers(1, 12))


@settings(max_examples=400)
@given(stories, needs, st.integers())
def test_a_cell_is_divided_exactly_when_some_division_exists(chunks, needs, seed):
    splits = divide_at_random(chunks, needs, random.Random(seed))
    assert (splits is not None) == can_supply(tuple(chunks), needs)
    for split, need in enumerate(needs if splits else ()):
        assert sum(size for size, at in zip(chunks, splits, strict=True) if at == split) >= need


@settings(max_examples=30)
@given(needs, st.integers())
def test_bounds_and_greedy_pass_never_overrule_the_exact_decision(needs, seed):
    rng = random.Random(seed)
    cells = {
        n: [rng.randint(1, rng.choice([3, 9, 25])) for _ in range(rng.choice([1, 3, 4, 6, 30]))]
        for n in range(300)
    }
    with as_works([(n, "fandom", size) for n, chunks in cells.items() for size in chunks]) as connection:
        find_valid_cells(connection, 1, [needs])
        valid = {n for (n,) in connection.execute("SELECT author FROM valid_cells").fetchall()}
    assert valid == {n for n, chunks in cells.items() if divide(chunks, needs) is not None}


def test_enough_words_in_two_stories_are_not_enough():
    assert divide([1000, 1000], (200, 100, 100)) is None


def test_a_division_that_the_greedy_pass_misses():
    assert divide([3, 3, 2, 2, 2, 1], (6, 6, 1)) is not None


def test_many_stories_that_fall_short_by_parity_alone():
    assert divide([2] * 202, (201, 101, 101)) is None


def test_spare_novels_go_to_training_and_test_in_proportion():
    splits = divide_at_random([300] * 7, (200, 100, 100), random.Random(0))
    assert [splits.count(split) for split in range(3)] == [4, 1, 2]

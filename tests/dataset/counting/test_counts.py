from itertools import product

import pytest
from hypothesis import given, settings

import fanstyle
from fanstyle.core.experiments import layout_of
from fanstyle.core.records.sizes import Sizes
from fanstyle.dataset.counting.advice import advise, nearest_sizes
from fanstyle.dataset.counting.counts import count_instances
from fanstyle.dataset.sampling.search import CellGraph, choose
from tests.dataset import strategies
from tests.dataset.brute_force import count_everything
from tests.dataset.strategies import as_works


@settings(max_examples=60)
@given(strategies.corpora(), strategies.sizes, strategies.namesakes)
def test_counts_equal_enumeration(works, sizes, namesakes):
    with as_works(works, namesakes) as connection:
        counts = count_instances(connection, sizes)
    assert (counts.cells, counts.s1, counts.s1_same_fandom, counts.experiments) == count_everything(
        works, sizes, namesakes
    )
    assert counts.s2 == 2 * counts.experiments["traditional"]


def test_billions_are_counted_without_listing_them():
    with as_works([(a, f, 500) for a, f, _ in product(range(20_000), range(3), range(3))]) as connection:
        counts = count_instances(connection, Sizes(500, 500, 500, 500))
    assert counts.s1 == counts.s2 == 6 * (20_000 * 19_999 // 2)


def grid(words, stories, authors="AB", fandoms="PQ"):
    return [(author, fandom, words) for author, fandom, _ in product(authors, fandoms, range(stories))]


@pytest.mark.parametrize(
    ("works", "cause", "remedy"),
    [
        (grid(10_000, 3), "the most that anyone has is 30,000", "--train-words 10000 --val-words 5000"),
        (grid(500_000, 2), "have too few stories", "Without one, take --train-words 100000 --val-words 0"),
        (
            grid(500_000, 3, fandoms="P"),
            "too few authors write in more than one fandom",
            "No smaller sizes work",
        ),
        (
            grid(500_000, 3, "A") + grid(500_000, 3, "B", "QR"),
            "valid cells (4), but no 2 authors",
            "No smaller",
        ),
        (grid(300, 3), "the most that anyone has is 900", "--chunk-words 250"),
        (grid(500_000, 1), "have too few stories", "--experiment cross-topic"),
    ],
)
def test_advice_names_the_binding_constraint(works, cause, remedy):
    with as_works(works) as connection:
        advice = advise(connection, "zero-knowledge", Sizes())
    assert cause in advice
    assert remedy in advice


@settings(max_examples=10)
@given(strategies.corpora())
def test_the_nearest_sizes_work_and_the_next_larger_do_not(works):
    with as_works(works) as connection:
        if nearest := nearest_sizes(connection, "zero-knowledge", Sizes(1000, 1000, 1000, 10), 2):
            larger = nearest.train_words + 10
            assert count_instances(connection, nearest).s2
            assert not count_instances(connection, Sizes(larger, larger, larger, 10)).s2
        else:
            assert not count_instances(connection, Sizes(10, 10, 10, 10)).s2


def test_a_sweep_falls_as_sizes_grow(cleaned):
    sweep = fanstyle.sweep(data=cleaned, train_words=2000, val_words=200, test_words=200)
    assert [counts.sizes.train_words for counts in sweep] == [100, 200, 500, 1000, 2000, 4000]
    assert [counts.s2 for counts in sweep] == [72, 72, 72, 72, 72, 0]


def test_merged_fandoms_count_as_one(cleaned, tmp_path):
    merges = tmp_path / "merge.csv"
    merges.write_text('Fandom;Group\nWyrmwood Academy;Books\n"Salt, Sail and Cinder";Books\n')
    assert fanstyle.count(data=cleaned).cells == 16
    assert fanstyle.count(data=cleaned, merge=merges).cells == 12
    merges.write_text("fandom,group\nA,B\nA,C\n")
    with pytest.raises(fanstyle.FanstyleError, match=r"merge\.csv, line 3"):
        fanstyle.count(data=cleaned, merge=merges)


def test_advice_asks_for_more_instances_where_ten_would_repeat_a_pair_of_authors():
    with as_works(grid(800, 4, "ABCDEF", "PQR")) as connection:
        advice = advise(connection, "zero-knowledge", Sizes(), suggests_more=True)
        sizes = Sizes(1500, 750, 750, 250)
        layout = layout_of("zero-knowledge", sizes)
        pairs = [
            frozenset(one.authors) for one in choose(CellGraph(connection, 250, layout.needs), layout, 0)
        ]
    flags, _, instances = advice.rpartition(" --instances ")
    assert flags.endswith(f"sample with {sizes.as_flags()}")
    assert [len(set(pairs[:taken])) for taken in (int(instances) - 1, int(instances))] == [9, 10]

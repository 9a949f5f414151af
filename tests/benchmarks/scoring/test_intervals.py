import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.benchmarks.scoring.intervals import estimate, paired_p


def named(values):
    return {f"{number:03}": value for number, value in enumerate(values)}


def test_intervals_over_ten_groups_cover_the_truth_about_as_often_as_they_claim():
    rng, groups = np.random.default_rng(0), named(np.arange(30) // 3)
    samples = (rng.normal(size=10).repeat(3) + rng.normal(size=30) / 5 for _ in range(300))
    intervals = [estimate(named(sample), groups) for sample in samples]
    assert 0.91 < np.mean([one.low < 0 < one.high for one in intervals]) < 0.98


@given(st.lists(st.floats(0, 100), min_size=3, max_size=8))
def test_more_instances_of_the_same_authors_narrow_nothing(scores):
    once = estimate(named(scores), named(range(len(scores))))
    thrice = estimate(named(scores * 3), named([*range(len(scores))] * 3))
    assert (thrice.mean, thrice.low, thrice.high) == pytest.approx((once.mean, once.low, once.high))
    assert once.low - 1e-9 <= once.mean <= once.high + 1e-9


def test_two_groups_give_no_interval():
    assert estimate(named([1, 2, 6]), named("aab")).low is None


@pytest.mark.parametrize(
    ("differences", "groups", "p"),
    [([1] * 6, "abcdef", 2 / 64), ([1] * 6, "aabbcc", 2 / 8), ([0, 0], "ab", 1), ([1] * 40, range(40), 1e-4)],
)
def test_the_paired_test_flips_whole_groups(differences, groups, p):
    assert paired_p(named(differences), named(groups)) == pytest.approx(p)

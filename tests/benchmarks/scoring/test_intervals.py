from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit

from fanstyle.benchmarks.scoring.intervals import Measured, Unit, holm

CHUNKS = 400  # of an instance
# How often each pair of authors occurs in a small corpus of novels.
_UNEVEN = {(1, 9): 12} | dict.fromkeys([(0, 6), (0, 3), (1, 8), (3, 6), (8, 9)], 6)
_UNEVEN |= dict.fromkeys([(0, 2), (6, 8), (0, 4), (6, 9), (5, 7), (4, 9), (1, 6), (1, 4)], 2)
DESIGNS = {
    "3 disjoint pairs": [(2 * n, 2 * n + 1) for n in range(3)],
    "10 disjoint pairs": [(2 * n, 2 * n + 1) for n in range(10)],
    "58 instances, 14 pairs of 10 authors": [pair for pair, count in _UNEVEN.items() for _ in range(count)],
    "all pairs of 6 authors": list(combinations(range(6), 2)),
}


def measured(values, sets, scale="percent", without=()):
    authors = [frozenset(one) for one in sets]
    units = {n: Unit(own, frozenset([n]) if without else own) for n, own in enumerate(authors)}
    return Measured(
        dict(enumerate(values)), units, dict.fromkeys(units, CHUNKS), scale, dict(enumerate(without))
    )


def expected(centre, spread):
    """The mean score, if its logit is normal."""
    points, weights = np.polynomial.hermite_e.hermegauss(40)
    return 100 * weights @ expit(centre + spread * points) / weights.sum()


def simulated(pairs, centre, spread, share, runs=1000):
    """Scores from author + author + pair + noise, in which the authors carry a `share` of the variance."""
    rng, (one, other), design = np.random.default_rng(0), np.transpose(pairs), measured([], pairs)
    authors, of_pair = rng.normal(size=(runs, 20)), rng.normal(size=(runs, 20, 20))[:, one, other]
    latent = np.sqrt(share / 2) * (authors[:, one] + authors[:, other])
    latent += np.sqrt((1 - share) / 2) * (of_pair + rng.normal(size=of_pair.shape))
    scores = 100 * rng.binomial(CHUNKS, expit(centre + spread * latent)) / CHUNKS
    return [replace(design, values=dict(enumerate(run))) for run in scores.tolist()]


@pytest.mark.parametrize("share", [0, 0.6])
@pytest.mark.parametrize(("centre", "spread"), [(1.15, 0.5), (2.9, 0.9), (4.5, 0.7)], ids=["75", "93", "99"])
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_hold_their_level(design, centre, spread, share):
    truth, runs = expected(centre, spread), simulated(DESIGNS[design], centre, spread, share)
    assert np.mean([run.estimate.low <= truth <= run.estimate.high for run in runs]) >= 0.92


@pytest.mark.parametrize("design", DESIGNS)
def test_equal_systems_are_seldom_told_apart_and_p_agrees_with_the_interval(design):
    runs = simulated(DESIGNS[design], 2.9, 0.9, 0.6)
    found = [one.minus(other).estimate for one, other in zip(runs[::2], runs[1::2], strict=True)]
    assert np.mean([one.p < 0.05 for one in found]) <= 0.08
    assert all((one.p < 0.05) != (one.low <= 0 <= one.high) for one in found)


@pytest.mark.parametrize(("folds", "authors"), [(1, 100), (1, 10), (6, 21), (4, 13)])
def test_intervals_hold_their_level_where_all_authors_are_in_every_instance(folds, authors):
    rng, covered = np.random.default_rng(0), []
    of_folds = 0.3 * (folds > 1)
    truth = expected(1, np.sqrt(0.6**2 + of_folds**2 + 0.3**2))
    for _ in range(300):
        latent = rng.normal(1, 0.6, authors) + rng.normal(0, of_folds, (folds, 1))
        recalls = 100 * rng.binomial(10, expit(rng.normal(latent, 0.3))) / 10
        without = [dict(enumerate((fold.sum() - fold) / (authors - 1))) for fold in recalls]
        found = measured(recalls.mean(1), [range(authors)] * folds, without=without).estimate
        covered.append(found.low <= truth <= found.high)
    assert np.mean(covered) >= 0.92 and found.are_instances_fixed == (folds == 1)


def test_on_disjoint_pairs_a_difference_has_students_interval_and_p():
    gains, student = [3.0, 9.0, 4.0, 12.0], stats.ttest_1samp([3, 9, 4, 12], 0)
    found = measured(gains, ["ab", "cd", "ef", "gh"], "difference").estimate
    assert (found.low, found.high, found.p) == pytest.approx((*student.confidence_interval(), student.pvalue))


def test_a_score_is_left_out_by_author_on_the_logit_scale():
    found = measured([90, 90, 90, 70, 70, 70], ["ab", "ac", "ad", "bc", "bd", "cd"]).estimate
    shifts = logit([0.7, 2.5 / 3, 2.5 / 3, 2.5 / 3]) - logit(0.8)
    reach = stats.t.ppf(0.975, 3) * np.sqrt(3 / 4 * (shifts**2).sum())
    assert [found.low, found.high] == pytest.approx(100 * expit(logit(0.8) + np.array([-reach, reach])))


@given(st.lists(st.integers(0, 100), min_size=3, max_size=8))
def test_an_interval_holds_its_mean_has_a_width_and_stays_in_range(scores):
    found = measured(scores, DESIGNS["10 disjoint pairs"][: len(scores)]).estimate
    assert 0 <= found.low <= found.mean <= found.high <= 100 and found.low < found.high


def test_more_instances_of_the_same_authors_narrow_nothing():
    once, thrice = (measured([60, 80, 95] * n, ["ab", "cd", "ef"] * n).estimate for n in (1, 3))
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))


@pytest.mark.parametrize("sets", [["ab", "ab", "cd"], ["ab", "ac", "ac"], ["ab"] * 3])
def test_fewer_than_three_units_give_no_interval_and_no_p(sets):
    found = measured([1, 2, 6], sets, "difference").estimate
    assert (found.mean, found.low, found.p) == (3, None, None)


def test_an_author_who_is_in_every_instance_is_named():
    found = measured([60, 70, 90], ["ab", "ac", "ad"]).estimate
    assert found.low < 60 and (found.groups, found.fixed_authors) == (3, ("a",))


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_interval_of_a_difference_stays_within_what_is_possible():
    sets = DESIGNS["3 disjoint pairs"]
    high, low = measured([100, 100, 90], sets), measured([0, 0, 5], sets)
    assert (high.minus(low).estimate.high, low.minus(high).estimate.low) == (100, -100)
    of_deltas = high.minus(low).minus(low.minus(high)).estimate
    assert 100 < of_deltas.low < of_deltas.mean < of_deltas.high == 200

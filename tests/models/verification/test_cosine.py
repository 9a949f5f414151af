import numpy as np
import pytest

from fanstyle.models.verification.calibration import Calibration
from fanstyle.models.verification.cosine import CosineVerifier


def test_calibration_finds_the_true_ratio_whatever_the_share_of_each_kind():
    random = np.random.default_rng(0)
    same = random.random(20_000) < 0.1
    calibration = Calibration.fit(random.normal(same, 1), same)
    scores = np.array([-1, 0.5, 2])
    assert calibration.likelihood_ratios(scores) == pytest.approx(np.exp(scores - 0.5), rel=0.1)


def test_calibration_never_reverses_the_ranking():
    low, high = Calibration.fit([1, 2, 3, 4], [True, True, False, False]).probabilities([1, 4])
    assert 0.499 < low < high < 0.501


def test_an_empty_vector_is_like_no_other():
    verifier = CosineVerifier(lambda texts: np.array([[text.count(one) for one in "ab"] for text in texts]))
    verifier.fit([("a", "aa"), ("a", "b")] * 5, [True, False] * 5)
    alike, unlike, empty = verifier.predict_proba([("b", "bb"), ("bb", "a"), ("", "a")])
    assert alike > 0.5 > unlike == empty

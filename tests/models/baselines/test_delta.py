import numpy as np
import pytest

from fanstyle.models.baselines.delta import Delta

TEXTS = ["The the the of", "the of of of"]  # rates of 3/4 and 1/4, so each z-score is 1 or -1


@pytest.mark.parametrize(("distance", "deltas"), [("burrows", [1, 3]), ("cosine", [0, 2])])
def test_deltas_worked_out_by_hand(distance, deltas):
    system = Delta(distance=distance).fit(TEXTS, ["ann", "bo"])
    assert -system.decision_function(["the, the."]) == pytest.approx(np.array([deltas]))


@pytest.mark.parametrize("distance", ["burrows", "cosine"])
def test_it_verifies(distance):
    verifier = Delta(distance=distance).verifier().fit([TEXTS[:1] * 2, TEXTS] * 4, [True, False] * 4)
    alike, unlike = verifier.predict_proba([("of of the", "of the of"), ("of of the", "the the of the the")])
    assert alike > 0.5 > unlike

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from fanstyle.models.baselines import many_class_svm


def test_it_finds_liblinears_machines(monkeypatch):
    monkeypatch.setattr(many_class_svm, "_FEW_CLASSES", 2)
    random = np.random.default_rng(0)
    authors = random.integers(8, size=90)
    vectors = random.random((90, 40)) ** 4 + 0.5 * np.eye(8, 40)[authors]
    vectors = csr_array(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    ours, theirs = (
        kind(C=2, class_weight="balanced", random_state=0).fit(vectors, authors).decision_function(vectors)
        for kind in (many_class_svm.ManyClassSvm, LinearSVC)
    )
    assert ours == pytest.approx(theirs, abs=0.03)

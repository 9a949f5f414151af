import zipfile

import numpy as np
import pytest

from fanstyle.models.invariant.system import Invariant
from fanstyle.models.system import NotApplicableError
from tests.models.invariant.writers import SWAPPED, TRAIN, text
from tests.released.keeping import KEPT


def pairs_of(cells):
    """Each side is an author and a domain."""
    pairs = [(text(*one, 2 * at), text(*other, 2 * at + 1)) for at, (one, other) in enumerate(cells)]
    return pairs, [one[0] == other[0] for one, other in cells]


CELLS = [
    ((author, domain), (2 + (author - 2 + step) % 12, (domain + shift) % 4))
    for author in range(2, 14)
    for domain in (0, 2)
    for step in (0, 1)
    for shift in (0, 1)
]
PAIRS, SAME = pairs_of(CELLS)
AUTHORS, DOMAINS = ([(str(one[at]), str(other[at])) for one, other in CELLS] for at in (0, 1))
# New authors, where the domain misleads: one author in two domains, and two authors in one.
ASKED, TRUTH = pairs_of(
    [((author, 0), side) for author in range(50, 70) for side in ((author, 1), (author + 1, 0))]
)


@pytest.mark.parametrize("background", ["auto", "none"])
def test_it_knows_new_authors_where_the_domain_misleads(background):
    verifier = Invariant(background=background).verifier().fit(PAIRS, SAME, AUTHORS, DOMAINS)
    answers = verifier.predict_proba(ASKED)
    assert (answers[np.array(TRUTH)][:, None] > answers[~np.array(TRUTH)]).mean() > 0.7  # the AUC
    assert ((answers > 0) & (answers < 1)).all()
    assert verifier.used_background == (background == "auto")
    assert np.allclose(verifier.predict_proba([ASKED[3][::-1]]), answers[3], atol=1e-4)


def test_pairs_of_one_kind_are_refused():
    with pytest.raises(NotApplicableError, match="by one author and by two"):
        Invariant().verifier().fit(PAIRS[:2], [True, True])


def test_a_released_background_attributes_and_says_why_it_cannot_verify(tmp_path):
    with zipfile.ZipFile(KEPT / "format-1.zip") as archive:
        system = Invariant(background=archive.extract("background.npz", tmp_path))
    assert np.isfinite(system.fit(*TRAIN).decision_function(SWAPPED[0])).all()
    assert system.used_background
    with pytest.raises(NotApplicableError, match="makes it again"):
        system.verifier().fit(PAIRS, SAME)

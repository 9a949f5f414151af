import inspect

import numpy as np
import pytest

from fanstyle.models.registry import SYSTEMS, make_system
from tests.models.tiny import labelled, tiny_settings


@pytest.mark.parametrize("name", [name for name in SYSTEMS if name != "ngram-cosine"])
def test_contract(name, tmp_path):
    """It learns, answers any text with a known author, and gives the same answers again."""
    settings = tiny_settings(name, tmp_path) if name.startswith(("mhc", "embedding")) else {}
    settings |= {"epochs": 12, "batch": 12} if name.startswith("encoder") else {}

    def fitted(numbers, **changes):
        system = make_system(name, settings | changes)
        texts, authors = labelled(numbers)
        domains = [str(number % 2) for number in range(len(texts))]
        named = "domains" in inspect.signature(system.fit).parameters
        return system.fit(texts, authors, **{"domains": domains} if named else {})

    texts, authors = labelled(range(20, 24))
    system, twin = fitted(range(8)), fitted(range(8))
    assert np.mean(np.array(answers := list(system.predict(texts))) == authors) > 0.8
    odd = ["", "a", "漢字 😀", *texts]
    assert set(odd_answers := list(system.predict(odd))) <= set(authors)
    assert odd_answers == list(twin.predict(odd))
    best = system.decision_function(texts).argmax(1)
    assert [system.classes_[one] for one in best] == answers
    least = fitted([0, 1], epochs=2) if SYSTEMS[name].is_encoder else fitted([0])
    assert len(least.predict(texts)) == len(texts)

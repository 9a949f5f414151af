import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fanstyle.models.baselines.ppm import Ppm
from tests.models.baselines.plain_ppm import PlainPpm

methods = st.sampled_from(["C", "D", "pan"])
texts = st.lists(st.text("ab é😀", max_size=25), min_size=2, max_size=4)


@pytest.mark.parametrize(
    ("method", "probabilities"),
    [("pan", (1 / 2, 1, 1 / 2)), ("C", (1 / 3, 2 / 3, 1 / 6)), ("D", (3 / 8, 3 / 4, 3 / 16))],
)
def test_a_worked_example(method, probabilities):
    system = Ppm(order=1, method=method, exclusion=False).fit(["abab"], ["A"])
    assert system.decision_function(["abb"])[0, 0] == pytest.approx(math.log2(math.prod(probabilities)) / 3)


@settings(max_examples=150)
@given(texts, st.lists(st.text("ab éx", max_size=15), max_size=3), st.integers(0, 4), methods, st.booleans())
def test_it_equals_the_textbook_loop(train, test, order, method, exclusion):
    authors = ["AB"[number % 2] for number in range(len(train))]
    scores = Ppm(order=order, method=method, exclusion=exclusion).fit(train, authors).decision_function(test)
    models = [PlainPpm(train[first::2], order, method, exclusion) for first in (0, 1)]
    expected = [[-model.entropy(text) for model in models] for text in test]
    np.testing.assert_allclose(scores, np.reshape(expected, (len(test), 2)), atol=1e-9)


@settings(max_examples=50)
@given(st.text("abc", max_size=30), st.text("abcd", max_size=5), st.sampled_from("CD"))
def test_with_exclusion_the_alphabet_sums_to_one(train, context, method):
    system = Ppm(order=3, method=method, alphabet=5).fit([train], ["A"])
    texts = [context, *(context + character for character in "abcde")]
    before, *after = system.decision_function(texts)[:, 0] * list(map(len, texts))
    assert np.exp2(np.array(after) - before).sum() == pytest.approx(1)


def test_an_open_set_leaves_a_close_call_unanswered():
    train, test = ["aaaaab" * 5, "bbbbba" * 5], ["aaaaabaaa", "xyz", ""]
    assert Ppm(method="pan").fit(train, ["A", "B"], open_set=True).predict(test) == ["A", "<UNK>", "<UNK>"]
    assert Counter(Ppm(method="pan").fit(train, ["A", "B"]).predict(test)) == {"A": 3}


def test_a_script_with_more_characters_than_the_alphabet():
    han = "".join(map(chr, range(0x4E00, 0x5000)))
    system = Ppm().fit([han, han[::-1]], ["A", "B"])
    assert system.predict([han[40:50] + "x", han[50:40:-1] + "x"]) == ["A", "B"]
    assert np.isfinite(system.decision_function(["x"])).all()


@pytest.mark.parametrize("setting", [{"method": "E"}, {"order": -1}, {"alphabet": 0}, {"margin": math.nan}])
def test_bad_settings(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Ppm(**setting)

import numpy as np
import pytest

from fanstyle.benchmarks.scoring.verification import verification_scores
from fanstyle.models.baselines import ngram_cosine
from fanstyle.models.baselines.ngram_cosine import NgramCosine, best_thresholds
from tests.models.baselines.plain_ngram_cosine import THRESHOLDS, answers, plain_cosines, vectoriser_for


def test_its_answers_are_those_of_the_plain_method(monkeypatch):
    monkeypatch.setattr(ngram_cosine, "_BATCH", 100)
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("aAb é\n😀"), length)) for length in (0, 1, 2, 3, 4, *[300] * 9)]
    pairs = [(texts[one], texts[other]) for one, other in random.integers(len(texts), size=(30, 2))]
    system = NgramCosine().fit(pairs, [True, False] * 15)
    tested = [*pairs, ("unseen abab", "abab zzzz")]
    expected = answers(plain_cosines(vectoriser_for(pairs), tested), *system.thresholds)
    assert system.predict_proba(tested) == pytest.approx(expected)


def test_no_thresholds_score_higher_than_those_that_it_finds(monkeypatch):
    monkeypatch.setattr(ngram_cosine, "_THRESHOLDS", ngram_cosine._THRESHOLDS[::5])
    tried = [two for two in THRESHOLDS if np.isin(two, ngram_cosine._THRESHOLDS).all()]
    random = np.random.default_rng(1)
    for gap in (0, 0.1, 0.3):
        same = random.random(80) < 0.4
        cosines = random.normal(0.4 + gap * same, 0.15).clip(0, 1).round(2)  # with ties
        scores = [round(verification_scores(same, answers(cosines, *two))["overall"], 3) for two in tried]
        assert best_thresholds(cosines, same) == tried[np.argmax(scores)]


def test_ties_in_the_vocabulary_go_to_the_first_in_the_alphabet():
    letters = [chr(0x4E00 + number) for number in range(400)]
    text = "".join(letters + letters[::2])
    counter = ngram_cosine._NgramCounter(1, 250, [text], np.array([1]))
    kept = [one for one, count in zip(letters, counter.counts(letters).sum(axis=1), strict=True) if count]
    assert kept == sorted(letters[::2] + letters[1:100:2])

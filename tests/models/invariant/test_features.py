from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from fanstyle.models.invariant.discriminant import Metric
from fanstyle.models.invariant.features import Views, Vocabulary
from fanstyle.models.invariant.function_words import (
    english_function_words,
    function_words,
    looks_english,
    spelling,
)
from fanstyle.models.invariant.passages import Passages
from fanstyle.models.invariant.views import BLOCKS, symbols_of

ENGLISH = english_function_words()
TEXTS = st.lists(
    st.lists(
        st.sampled_from(["the ", "He ", "sailing", " Zoë", ",", "\n\n", "--", "’", "12", "²", "漢"])
        | st.text(max_size=3)
    ).map("".join),
    min_size=1,
    max_size=3,
)


def counted_plainly(tokens):
    symbols = [symbols_of(token, ENGLISH.get(spelling(token)), True) for token in tokens]
    counts = Counter()
    for block in BLOCKS:
        shown = [symbol for one in symbols if (symbol := getattr(one, block.view))]
        counts.update(
            " ".join([block.view, *shown[at : at + block.n]]) for at in range(len(shown) - block.n + 1)
        )
    return counts


@settings(max_examples=30, deadline=None, derandomize=True)
@given(TEXTS)
def test_vectors_equal_a_plain_count(texts):
    passages = Passages.of(texts)
    expected = [
        counted_plainly([passages.types[token] for token in passages.tokens[passages.rows == row]])
        for row in range(len(passages))
    ]
    views, vocabulary = Views(passages, ENGLISH), Vocabulary(sum(expected, Counter(["word 1 2"])))
    counts = views.vectors(vocabulary).toarray() ** 2 * passages.lengths[:, None] / 500
    assert np.allclose(counts, [[one[name] for name in vocabulary.features] for one in expected], atol=1e-3)
    assert set(views.common_features(passages.texts, 1)) <= set(vocabulary.features)


def test_a_long_text_is_cut_evenly_and_an_empty_one_is_kept():
    passages = Passages.of(["word " * 1601, "", "two words"])
    assert passages.lengths.tolist() == [533, 534, 534, 0, 2]
    assert passages.texts.tolist() == [0, 0, 0, 1, 2]


def test_no_feature_shows_a_name_or_a_word_of_one_author():
    passages = Passages.of(["Then Zanzibar saw the harpoon there. " * 5, "Then Zanzibar saw the lasso. " * 5])
    features = " ".join(Views(passages, ENGLISH).common_features(passages.texts, 2))
    assert "word saw the" in features
    assert not [word for word in ("anzibar", "zan", "harpoon", "lasso", "-oon") if word in features]


def test_other_languages_get_the_words_that_all_authors_use():
    passages = Passages.of(["Ahab et le harpon, harpon, harpon et le Ahab", "le lasso et le Ahab et"])
    assert list(function_words("fr", passages, passages.texts))[:2] == ["et", "le"]
    assert "ahab" not in function_words("fr", passages, passages.texts)
    assert not looks_english(passages)
    assert looks_english(Passages.of(["Ahab and the harpoon"]))


def test_the_metric_is_the_inverse_of_its_covariance():
    rng = np.random.default_rng(0)
    scale, nuisance, differences = (rng.random(shape, np.float32) + 0.5 for shape in (9, (4, 9), (2, 9)))
    covariance = np.diag(scale**-2) + nuisance.T @ nuisance
    metric, weights = Metric(scale, nuisance), differences @ np.linalg.inv(covariance)
    assert np.allclose(metric.weights(differences), weights, atol=1e-3)
    whitened = metric.whitened(differences)
    assert np.allclose(whitened @ whitened.T, weights @ differences.T, atol=1e-3)


def test_buckets_count_only_the_runs_that_have_no_column():
    vocabulary = Vocabulary(["word harpoon"], has_buckets=True)
    vectors = Views(Passages.of(["harpoon", "lasso", "rope"]), ENGLISH).vectors(vocabulary).toarray()
    (words,) = (slice(at, at + one.buckets) for one, at in vocabulary.buckets.items() if one.view == "word")
    assert (vectors[:, 0] > 0).tolist() == [True, False, False]
    assert (vectors[:, words] > 0).sum(axis=1).tolist() == [0, 1, 1]
    assert not vectors[1, words] @ vectors[2, words]

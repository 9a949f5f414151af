import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from fanstyle.models.baselines.trigrams import TrigramCounter


@given(st.lists(st.text("aAb \n\t😀é", max_size=30) | st.text(max_size=10), max_size=6), st.integers(1, 2))
def test_trigram_counts_equal_scikit_learns(texts, min_texts):
    train, other = ["aab", "aab", *texts[:3]], ["", *texts]
    ours = TrigramCounter(min_texts)
    theirs = CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False, min_df=min_texts)
    assert np.array_equal(ours.fit_transform(train).toarray(), theirs.fit_transform(train).toarray())
    assert np.array_equal(ours.transform(other).toarray(), theirs.transform(other).toarray())

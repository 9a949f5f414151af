import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from fanstyle.models.baselines.pan_svm import PanSvm
from fanstyle.models.system import NotApplicableError
from tests.corpora import make_story


def labelled(numbers):
    pairs = [(author, number) for author in (101, 102, 103) for number in numbers]
    texts = [
        make_story(author, 0, n, words=150).chapters[0].text.replace("\n", "\n\n") for author, n in pairs
    ]
    return texts, [str(author) for author, _ in pairs]


@pytest.mark.parametrize("n", [3, 4])
def test_it_follows_the_recipe_of_2018(n):
    (train, authors), (test, _) = labelled(range(4)), labelled([9])
    raw = CountVectorizer(analyzer=lambda text: [text[i : i + n] for i in range(len(text) - n + 1)])
    is_common = raw.fit_transform(train).toarray().sum(axis=0) >= 5
    vocabulary = raw.get_feature_names_out()[is_common]
    counter = CountVectorizer(analyzer="char", ngram_range=(n, n), lowercase=False, vocabulary=vocabulary)
    known, unknown = (
        counter.transform(one).toarray() / [[len(text)] for text in one] for one in (train, test)
    )
    scale = np.where(known.any(axis=0), known.max(axis=0), 1)
    expected = OneVsRestClassifier(LinearSVC()).fit(known / scale, authors).decision_function(unknown / scale)
    np.testing.assert_allclose(PanSvm(n=n).fit(train, authors).decision_function(test), expected, atol=1e-3)


def test_an_open_set_answers_only_with_a_lead():
    train, (test, authors) = labelled(range(6)), labelled([9])
    assert PanSvm(margin=0).fit(*train, open_set=True).predict(test) == authors
    assert PanSvm(margin=1).fit(*train, open_set=True).predict(test) == ["<UNK>"] * 3
    assert PanSvm(margin=1).fit(*train).predict(test) == authors
    with pytest.raises(NotApplicableError, match="two texts"):
        PanSvm().fit(*labelled([0]), open_set=True)


def test_two_authors_get_a_score_each():
    texts, authors = (column[:8] for column in labelled(range(4)))
    system = PanSvm().fit(texts, authors)
    assert system.classes_[system.decision_function(texts).argmax(axis=1)].tolist() == authors

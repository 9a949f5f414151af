import inspect

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from fanstyle.models.baselines.distortion import distorter
from fanstyle.models.baselines.trigrams import TrigramCounter
from fanstyle.models.registry import SYSTEMS, make_system
from fanstyle.models.word_lists import brown_words, most_frequent_words
from tests.corpora import make_story
from tests.models.tiny import tiny_settings


def labelled(numbers):
    authors = [author for author in (101, 102, 103) for _ in numbers]
    texts = [
        make_story(author, 0, number).chapters[0].text for author in (101, 102, 103) for number in numbers
    ]
    return texts, [f"author {author}" for author in authors]


@pytest.mark.parametrize("name", SYSTEMS)
def test_contract(name, tmp_path):
    """It learns, answers any text with a known author, and gives the same answers again."""
    settings = tiny_settings(name, tmp_path) if name.startswith("mhc") else {}
    settings |= {"epochs": 12, "batch": 12} if name.startswith("encoder") else {}

    def fitted(numbers):
        system = make_system(name, settings)
        texts, authors = labelled(numbers)
        domains = [str(number % 2) for number in range(len(texts))]
        named = "domains" in inspect.signature(system.fit).parameters
        return system.fit(texts, authors, **{"domains": domains} if named else {})

    texts, authors = labelled(range(20, 24))
    system, twin = fitted(range(8)), fitted(range(8))
    assert np.mean(np.array(system.predict(texts)) == authors) > 0.8
    odd = ["", "a", "漢字 😀", *texts]
    assert set(system.predict(odd)) <= set(authors)
    assert list(system.predict(odd)) == list(twin.predict(odd))
    best = system.decision_function(texts).argmax(1)
    assert [system.classes_[one] for one in best] == list(system.predict(texts))
    assert len(fitted([0, 1] if SYSTEMS[name].is_encoder else [0]).predict(texts)) == len(texts)


@given(st.lists(st.text("aAb \n\t😀é", max_size=30) | st.text(max_size=10), max_size=6), st.integers(1, 2))
def test_trigram_counts_equal_scikit_learns(texts, min_texts):
    train, other = ["aab", "aab", *texts[:3]], ["", *texts]
    ours = TrigramCounter(min_texts)
    theirs = CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False, min_df=min_texts)
    assert np.array_equal(ours.fit_transform(train).toarray(), theirs.fit_transform(train).toarray())
    assert np.array_equal(ours.transform(other).toarray(), theirs.transform(other).toarray())


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("ma", "We Don’t ***** *****'* **-***** at #:##, *** the *#* ** *!"),
        ("sa", "We Don’t * *'* *-* at #:#, * the *#* * *!"),
        ("ex", "We Don’t c***s Z****'s ox-f***s at #:##, n*r the B#X if *!"),
        ("l2", "We Don’t ***ss ****ë's ox-***ds at #:##, *or the B#X if *!"),
    ],
)
def test_distortion(view, expected):
    distort = distorter(view, ["we", "don't", "at", "the"])
    assert distort("We Don’t cross Zanoë's ox-fords at 9:05, nor the B7X if *!") == expected


@given(st.text(), st.sampled_from(["ma", "ex", "l2"]))
def test_masks_keep_length_spaces_and_punctuation(text, view):
    for before, after in zip(text, distorter(view, [])(text), strict=True):
        assert after == before or (before.isalnum() and after in "*#")


def test_the_word_list_is_counted_without_tags_case_or_punctuation(tmp_path):
    (tmp_path / "ca01").write_text("The/at cat/nn saw/vbd the/at 1/2/cd dog's/nn$ well-fed/jj ./.")
    (tmp_path / "README").write_text("not/x a/x sample/x")
    assert most_frequent_words(tmp_path) == [("the", 2), ("cat", 1), ("dog's", 1), ("saw", 1)]
    assert brown_words()[:3] == ("the", "of", "and")


def test_the_word_list_agrees_with_an_independent_count(shared_data):
    lines = (shared_data / "brown_top5000.tsv").read_text().splitlines()[1:]
    words = tuple(word for word, _ in map(str.split, lines) if "-" not in word)
    assert brown_words()[: len(words)] == words

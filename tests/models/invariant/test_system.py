import random
import re
from dataclasses import replace

import numpy as np
import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.models.invariant import background as stored
from fanstyle.models.invariant.background import SHIPPED, StyleBackground, stored_background
from fanstyle.models.invariant.discriminant import _contrast
from fanstyle.models.invariant.fingerprints import fingerprints_of
from fanstyle.models.invariant.function_words import english_function_words
from fanstyle.models.invariant.system import Invariant

WORDS = list(english_function_words())[:40]


def text(author, domain, number):
    """Author and domain each favour some function words, and the domain does so more."""
    habit, subject = (np.random.default_rng(seed).normal(size=len(WORDS)) for seed in (author, 1000 + domain))
    rng = random.Random(f"{author} {domain} {number}")
    return " ".join(rng.choices(WORDS, np.exp(0.3 * habit + 0.4 * subject), k=500))


def labelled(cells, numbers=range(12)):
    rows = [
        (text(author, domain, number), f"a{author}", f"d{domain}", f"{author}/{domain}")
        for author, domain in cells
        for number in numbers
    ]
    return tuple(map(list, zip(*rows, strict=True)))


TRAIN, SWAPPED = labelled([(0, 0), (1, 1)]), labelled([(0, 1), (1, 0)])
OTHERS = labelled([(author, domain) for author in range(2, 10) for domain in range(4)], range(8))


def accuracy(system, test=SWAPPED):
    return np.mean(np.array(system.predict(test[0])) == test[1])


def test_a_background_turns_a_swapped_test_round():
    assert accuracy(Invariant(background="none").fit(*TRAIN, background=OTHERS)) < 0.2
    assert accuracy(Invariant(suppression=0).fit(*TRAIN, background=OTHERS)) < 0.5
    assert accuracy(Invariant().fit(*TRAIN, background=OTHERS)) > 0.9


def test_the_strict_form_drops_the_training_domains():
    elsewhere = tuple(zip(*(row for row in zip(*OTHERS, strict=True) if row[2] in ("d2", "d3")), strict=True))
    strict, same = (
        Invariant(background="strict").fit(*TRAIN, background=OTHERS),
        Invariant().fit(*TRAIN, background=elsewhere),
    )
    assert np.array_equal(strict.decision_function(SWAPPED[0]), same.decision_function(SWAPPED[0]))


def test_a_background_without_a_second_work_is_none():
    assert Invariant().fit(*TRAIN, background=labelled([(2, 0), (3, 1)], [0])).background_used == "none"


def test_the_cache_changes_no_score_even_when_damaged(tmp_path):
    def scores(cache):
        return Invariant().fit(*TRAIN, background=OTHERS, cache=cache).decision_function(SWAPPED[0])

    expected = scores(tmp_path)
    (file,) = (tmp_path / "invariant").iterdir()
    assert np.array_equal(scores(tmp_path), expected)
    file.write_bytes(file.read_bytes()[:999])
    assert np.array_equal(scores(tmp_path), expected)


def test_a_score_does_not_depend_on_the_other_test_texts():
    system = Invariant(background="none").fit(*TRAIN)
    assert np.allclose(
        system.decision_function(SWAPPED[0][:1]), system.decision_function(SWAPPED[0])[:1], atol=1e-5
    )
    assert system.predict([]) == []


def test_an_author_with_little_text_is_not_outvoted():
    much, little = labelled([(0, 0)], range(60)), labelled([(1, 0)], range(3))
    system = Invariant(background="none").fit(much[0] + little[0], much[1] + little[1])
    assert accuracy(system, labelled([(0, 0), (1, 0)], range(100, 120))) > 0.9


def test_only_an_open_set_has_unknown_authors():
    known, strangers = (
        labelled([(author, 0) for author in range(5)]),
        labelled([(author, 0) for author in range(9, 19)], [0]),
    )
    system = Invariant(background="none").fit(*known, open_set=True)
    assert system.predict(strangers[0]).count("<UNK>") >= 5
    assert accuracy(system, labelled([(author, 0) for author in range(5)], range(50, 54))) > 0.8
    assert "<UNK>" not in system.fit(*known).predict(strangers[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "texts", [["", ""], ["a", "a"], ["Один, два.", "漢字 😀"], ["12", "?!", "x"], ["alone"]]
)
def test_tiny_inputs_get_finite_scores(texts):
    authors = list("pqr")[: len(texts)]
    assert np.isfinite(Invariant().fit(texts, authors).decision_function(["", "b", *texts])).all()


@pytest.mark.parametrize(
    ("extras", "used"),
    [
        ({}, "shipped"),
        ({"experiment": "pan"}, "shipped"),
        ({"experiment": "cross-topic"}, "none"),
        ({"language": "fr"}, "none"),
    ],
)
def test_where_the_shipped_background_steps_in(extras, used):
    assert Invariant().fit(*TRAIN, **extras).background_used == used


def test_the_shipped_background_is_small_and_holds_no_passage_or_name():
    assert SHIPPED.stat().st_size < 5_000_000
    symbols = [feature.split(" ")[1:] for feature in stored_background(SHIPPED).features]
    assert max(map(len, symbols)) == 3
    capitalised = {one.lower() for run in symbols for one in run if re.fullmatch("[A-Z][a-z']+", one)}
    assert capitalised - {"a'"} <= set(english_function_words())
    assert stored_background(SHIPPED).function_words == english_function_words()


def test_the_shipped_background_never_scores_the_classics(shared_data):
    books = sorted((shared_data / "classics").glob("*/*/*.txt"))[::45]
    texts, authors = (
        [book.read_text("utf-8")[50_000:62_000] for book in books],
        [book.parts[-3] for book in books],
    )
    assert Invariant().fit(texts, authors).background_used == "none"
    with pytest.raises(FanstyleError, match="was fitted on some of these texts"):
        Invariant(background="shipped").fit(texts, authors)
    with pytest.raises(FanstyleError, match="was fitted on some of these texts"):
        Invariant().fit(*TRAIN).predict([texts[0].upper()])


@pytest.fixture
def own_file(tmp_path):
    fitted = StyleBackground.fit(OTHERS[0], OTHERS[1], OTHERS[3], "en")
    replace(fitted, fingerprints=fingerprints_of(OTHERS[0])).save(tmp_path / "own.npz")
    return tmp_path / "own.npz"


def test_a_stored_background_works_but_not_on_its_own_texts_in_a_benchmark(own_file):
    system = Invariant(background=str(own_file))
    assert accuracy(system.fit(*TRAIN, experiment="zero-knowledge")) > 0.9
    with pytest.raises(FanstyleError, match="was fitted on some of these texts"):
        system.fit(*OTHERS, experiment="zero-knowledge")
    with pytest.raises(FanstyleError, match="--language fr"):
        system.fit(*TRAIN, language="fr")


def test_a_bad_file_is_named(own_file, monkeypatch):
    system, whole = Invariant(background=str(own_file)), own_file.read_bytes()
    monkeypatch.setattr(stored, "BACKGROUND_FORMAT", 0)
    with pytest.raises(FanstyleError, match="another version"):
        system.check()
    for content in (b"", b"text", whole[:-100]):
        own_file.write_bytes(content)
        with pytest.raises(FanstyleError, match=r"own\.npz is not a background"):
            system.check()
    own_file.unlink()
    with pytest.raises(FanstyleError, match=r"own\.npz cannot be read"):
        system.check()


@pytest.mark.parametrize("bad", [{"background": "strikt"}, {"suppression": -1}, {"margin": float("nan")}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Invariant(**bad)


def test_the_order_of_the_works_passages_changes_no_score():
    """Splits take a chunk of each story in turn."""
    train = labelled([(0, 0), (0, 2), (1, 1)], range(6))
    turns = [*(at for pair in zip(range(6), range(6, 12), strict=True) for at in pair), *range(12, 18)]
    scores = [
        Invariant(background="none").fit(*columns).decision_function(SWAPPED[0])
        for columns in (train, [[column[at] for at in turns] for column in train])
    ]
    assert np.allclose(*scores, atol=1e-3)


def test_the_strict_form_drops_the_domains_of_the_test_too():
    system = Invariant(background="strict").fit(*TRAIN, background=OTHERS, test_domains=["d2", "d3"])
    assert system.remark == "had no background"


def test_the_difference_between_works_is_not_taken_for_noise():
    authors, works = np.array([0] * 10 + [1] * 3), np.array([2, 0] * 5 + [1] * 3)
    signs = _contrast(authors, works, within=works)
    assert np.allclose(np.bincount(works, signs), 0)
    assert np.allclose(np.bincount(authors, signs**2), 1)


def test_a_file_is_read_again_only_when_it_has_changed(own_file):
    first = stored_background(own_file)
    assert stored_background(own_file) is first
    replace(first, language="fr").save(own_file)
    assert stored_background(own_file).language == "fr"

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.parquet import read_rows
from fanstyle.crawler.classics.catalogue import read_pool
from fanstyle.models.invariant import background as stored
from fanstyle.models.invariant.background import SHIPPED, StyleBackground, stored_background
from fanstyle.models.invariant.discriminant import Discriminant, _contrast
from fanstyle.models.invariant.fingerprints import fingerprints_of
from fanstyle.models.invariant.function_words import english_function_words
from fanstyle.models.invariant.scatter import Population, Scatter
from fanstyle.models.invariant.system import Invariant
from tests.models.invariant.writers import OTHERS, SWAPPED, TRAIN, labelled


def accuracy(system, test=SWAPPED):
    return np.mean(np.array(system.predict(test[0])) == test[1])


def test_a_background_turns_a_swapped_test_round():
    assert accuracy(Invariant(background="none").fit(*TRAIN, background=OTHERS)) < 0.2
    assert accuracy(Invariant(suppression=0).fit(*TRAIN, background=OTHERS)) < 0.5
    assert accuracy(Invariant().fit(*TRAIN, background=OTHERS)) > 0.9


def test_the_subject_does_not_pass_through_features_that_only_the_training_texts_have():
    """With so much text, the discriminant decides nearly alone."""
    much = labelled([(0, 0), (1, 1)], range(100))
    assert accuracy(Invariant().fit(*much, background=OTHERS)) > 0.95


def test_many_candidates_are_told_apart_along_the_drift_too(monkeypatch):
    """Works drift in half of the features, and those are the ones in which authors differ most."""
    rng, ones = np.random.default_rng(0), np.ones(60, np.float32)
    habits = rng.normal(size=(20, 60)) * np.repeat([0.8, 0.2], 30)
    authors = np.repeat(np.arange(20), 8)
    train, test = (habits[authors] + rng.normal(size=(2, 160, 60))).astype(np.float32)
    background = Scatter(ones, np.eye(30, 60, dtype=np.float32), ones, 100, None)

    def scores(candidates):
        rows = np.arange(8 * candidates)
        settings = {"suppression": 20, "decorrelation": 0.5, "selectivity": 1}
        model = Discriminant.fit(csr_array(train[rows]), ones, authors[rows], rows, background, **settings)
        return test @ model.weights.T + model.offsets

    pair, crowd = scores(2), scores(20)
    monkeypatch.setattr("fanstyle.models.invariant.discriminant._CROWD_SUPPRESSION", 1)
    assert (
        np.mean(crowd.argmax(axis=1) == authors) > 0.8 > np.mean(scores(20).argmax(axis=1) == authors) + 0.1
    )
    assert np.array_equal(scores(2), pair)


def test_the_strict_form_drops_the_training_domains():
    elsewhere = tuple(zip(*(row for row in zip(*OTHERS, strict=True) if row[2] in ("d2", "d3")), strict=True))
    strict, same = (
        Invariant(background="strict").fit(*TRAIN, background=OTHERS),
        Invariant(background="strict").fit(*TRAIN, background=elsewhere),
    )
    assert np.array_equal(strict.decision_function(SWAPPED[0]), same.decision_function(SWAPPED[0]))


def test_a_background_without_a_second_work_is_left_out():
    single = labelled([(2, 0), (3, 1)], [0])
    assert Invariant().fit(*TRAIN, background=single).background_used == "shipped"
    assert not Invariant().fit(*TRAIN, background=single, language="fr").used_background


def test_the_cache_changes_no_score_even_when_damaged(tmp_path):
    def scores(cache):
        system = Invariant().fit(*TRAIN, background=OTHERS, language="fr", cache=cache)
        return system.decision_function(SWAPPED[0])

    expected = scores(tmp_path)
    assert np.array_equal(scores(None), expected)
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
        ({"experiment": "cross-topic"}, "shipped"),
        ({"background": OTHERS}, "both"),
        ({"background": OTHERS, "language": "fr"}, "given"),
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
    assert stored_background(SHIPPED).reader.function_words == english_function_words()


def test_the_shipped_background_spells_no_name_of_its_authors_but_everyday_words():
    everyday = (
        "bell black brown cross de frank grace green grey hall hill hope hunt king lord mark may means of "
        "read rose sir snow speed white will wood young"
    )
    names = {name.lower() for author in read_pool() for name in re.findall(r"\w{2,}", author)}
    spelt = {one.lower() for feature in stored_background(SHIPPED).features for one in feature.split(" ")[1:]}
    assert len(names) > 400
    assert names & spelt <= set(everyday.split())


def test_the_shipped_background_holds_nothing_but_features_and_numbers():
    with np.load(SHIPPED) as arrays:
        header = json.loads(arrays["header"].tobytes())
        assert {name: array.dtype.kind for name, array in arrays.items() if array.dtype.kind != "f"} == {
            "header": "u",
            "fingerprints": "u",
        }
    assert {name for name, value in header.items() if not isinstance(value, int)} == {
        "language",
        "function_words",
        "features",
    }


def test_the_shipped_background_never_scores_its_own_texts(shared_data):
    books = read_rows(shared_data / "pool/excerpts.parquet")[::300]
    texts = [book["text"][9000:21_000] for book in books]
    assert Invariant().fit(texts, list("abc")).background_used == "none"
    with pytest.raises(FanstyleError, match="was fitted on some of these texts"):
        Invariant(background="shipped").fit(texts, list("abc"))
    with pytest.raises(FanstyleError, match="was fitted on some of these texts"):
        Invariant(background="shipped").fit(*TRAIN).predict([texts[0].upper()])
    system, plain = Invariant().fit(*TRAIN), Invariant(background="none").fit(*TRAIN)
    assert np.array_equal(system.decision_function(texts), plain.decision_function(texts))
    assert not system.used_background


@pytest.mark.parametrize("background", ["auto", "none"])
def test_vectors_have_unit_length_and_lie_near_their_authors(background):
    known, asked = (labelled([(0, 0), (1, 0), (2, 0)], numbers) for numbers in (range(4), range(4, 16)))
    vectors = Invariant(background=background).fit(*known, background=OTHERS).transform(asked[0])
    cosines = vectors @ vectors.T
    assert np.allclose(cosines.diagonal(), 1, atol=1e-4)
    authors = np.array(asked[1])
    assert np.mean(authors[(cosines - np.eye(36)).argmax(axis=1)] == authors) > 0.9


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
    monkeypatch.setattr(stored, "_ARRAYS", {})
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


@pytest.mark.parametrize(("shift", "drift", "gain"), [(0, 0.35, 0.2), (3, 0.1, -0.02)])
def test_an_unusual_author_does_not_lose_new_works_to_an_ordinary_one(shift, drift, gain):
    """With a `shift`, both write another kind of text than the background's authors."""
    rng, ones = np.random.default_rng(0), np.ones(400, np.float32)
    habits = rng.normal(size=(2, 400)) * [[0.2], [0.1]] + shift + 5
    known, new = (habits + rng.normal(size=(2, 400)) * [[drift], [0.1]] for _ in range(2))
    authors = np.repeat([0, 1], 100)
    train, test = (
        (works[authors] + rng.normal(size=(200, 400)) / 2).astype(np.float32) for works in (known, new)
    )
    background = Scatter(ones / 4, np.zeros((0, 400)), ones, 100, Population(200, 5 * ones, ones, ones))

    def correct(say):
        settings = {"suppression": 20, "decorrelation": 0.5, "selectivity": 1, "say": say}
        model = Discriminant.fit(csr_array(train), ones, authors, authors, background, **settings)
        return np.mean((test @ model.weights.T + model.offsets).argmax(axis=1) == authors)

    assert correct(1) > max(0.7, correct(0) + gain)

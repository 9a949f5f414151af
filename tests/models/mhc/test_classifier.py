from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core.errors import FanstyleError
from fanstyle.models.language_models.hub import HubModel
from fanstyle.models.mhc.character_rnn import CharacterRnn
from fanstyle.models.mhc.classifier import MultiHeaded, read_corpus
from fanstyle.models.mhc.pretrained import Bert
from tests.models import tiny

EARLY, WITH_U = (("epochs", 1),), (("normalise", "U"),)
KNOWN, UNKNOWN = ["1 3", "3 1"], ["5 8", "5 6"]  # head b finds all of the unknown texts harder


@dataclass(kw_only=True)
class Spelt(MultiHeaded):
    """A text spells out its cross-entropy for heads a and b."""

    epochs: int = 1
    handicap: float = 0.0

    def _train(self, texts, heads, cache):
        pass

    def _measure(self, texts):
        return np.array([[(text or "nan nan").split()] for text in texts], float) + np.array(
            [self.handicap, 0]
        )


def fitted(unknown=UNKNOWN, **settings):
    return Spelt(**settings).fit(KNOWN, ["a", "b"], unlabelled=unknown)


def test_each_corpus_gives_its_own_bias(tmp_path):
    (tmp_path / "one.txt").write_text("0 4")
    (tmp_path / "two.txt").write_text("2 6")
    for corpus, bias in {"none": [0, 0], "K": [2, 2], "U": [5, 7], str(tmp_path): [1, 5]}.items():
        system = fitted(normalise=corpus)
        assert system.decision_function(["5 8"]).tolist() == [[bias[0] - 5, bias[1] - 8]]
        assert system.used_unlabelled == (corpus == "U")


def test_one_training_gives_both_readings():
    assert fitted().readings(UNKNOWN) == {(): ["a", "a"], WITH_U: ["a", "b"]}
    assert fitted(normalise="U").readings(UNKNOWN) == {(): ["a", "b"]}


@given(st.floats(-50, 50), st.sampled_from("KU"))
def test_a_constant_added_to_one_head_changes_no_decision(handicap, corpus):
    texts = ["1 4", "3 1", *UNKNOWN]  # none is a tie, which rounding would break
    expected = fitted(normalise=corpus).predict(texts)
    assert fitted(normalise=corpus, handicap=handicap).predict(texts) == expected


@pytest.mark.parametrize("unknown", [[], ["5 8"], ["5 8", "5 8"], ["5 8", ""]])
def test_a_corpus_of_one_text_is_refused(unknown):
    with pytest.raises(FanstyleError, match="needs two or more different texts"):
        fitted(unknown, normalise="U")
    assert list(fitted(unknown).readings(["5 8"])) == [()]


def test_small_corpora_and_texts_without_tokens_are_reported(caplog):
    assert fitted([*UNKNOWN, ""], normalise="U").decision_function(["", "5 6"]).tolist() == [[0, 0], [0, 1]]
    assert "1 of 3 texts hold no token" in caplog.text
    assert "has only 2 texts" in caplog.text


def test_a_corpus_as_people_save_it(tmp_path):
    (tmp_path / "deep.txt").mkdir()
    (tmp_path / "a.txt").write_bytes("Café\r\nnoir\r\n".encode("utf-16"))
    (tmp_path / "._a.txt").write_bytes(bytes(range(32)))
    with pytest.raises(FanstyleError, match="hold 1"):
        Spelt(normalise=str(tmp_path)).check()
    (tmp_path / "deep.txt" / "b.TXT").write_bytes("Thé".encode("cp1252"))
    assert read_corpus(str(tmp_path)) == ["Café\nnoir", "Thé"]
    (tmp_path / "c.txt").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(FanstyleError, match=r"c\.txt, in the normalisation corpus, .* binary"):
        read_corpus(str(tmp_path))
    with pytest.raises(FanstyleError, match="u is no folder"):
        Spelt(normalise="u").check()


@pytest.mark.parametrize(
    ("system", "setting", "value"),
    [
        (Bert, "epochs", 0),
        (Bert, "also_epochs", "1 6"),
        (Bert, "also_epochs", "one"),
        (Bert, "vocabulary", -1),
        (Bert, "rate", float("nan")),
        (Bert, "cache_gb", -1),
        (Bert, "normalise", ""),
        (CharacterRnn, "repeats", 0),
        (CharacterRnn, "leakage_decay", 2),
    ],
)
def test_bad_settings(system, setting, value):
    with pytest.raises(ValueError, match=f"^{setting} must"):
        system(**{setting: value})


def test_an_earlier_epoch_reads_as_a_shorter_training(bert):
    known, (texts, _) = tiny.labelled(range(2), 60), tiny.labelled(range(5, 15), 10)
    swept = Bert(model=str(bert), epochs=30, also_epochs="1").fit(*known, unlabelled=texts).readings(texts)
    short = Bert(model=str(bert), epochs=1).fit(*known, unlabelled=texts).readings(texts)
    assert list(swept) == [(), EARLY, WITH_U, EARLY + WITH_U]
    assert swept[EARLY] == short[()] != swept[()]
    assert swept[EARLY + WITH_U] == short[WITH_U]


def test_cached_vectors_serve_any_vocabulary_and_change_no_score(bert, tmp_path, monkeypatch):
    known, (texts, _) = tiny.labelled(range(2), 60), tiny.labelled([5], 60)
    expected = Bert(model=str(bert), vocabulary=20).fit(*known).decision_function(texts)
    other = Bert(model=str(bert)).fit(*known, cache=tmp_path).decision_function(texts)
    monkeypatch.delattr(HubModel, "encode")
    cached = Bert(model=str(bert), vocabulary=20).fit(*known, cache=tmp_path).decision_function(texts)
    assert np.array_equal(cached, expected)
    assert not np.allclose(cached, other)


def test_test_texts_change_no_score_unless_the_result_is_marked(bert):
    known, (texts, _) = tiny.labelled(range(2), 60), tiny.labelled(range(5, 9), 60)
    for counted in (False, True):
        one, other = (
            Bert(model=str(bert), vocabulary=20, count_unknown=counted).fit(*known, unlabelled=unlabelled)
            for unlabelled in (texts, [])
        )
        changed = not np.array_equal(one.decision_function(texts), other.decision_function(texts))
        assert changed == counted == one.used_unlabelled


def test_an_author_without_text_is_named(bert):
    for system in (Bert(model=str(bert)), CharacterRnn()):
        with pytest.raises(FanstyleError, match="known texts of b"):
            system.fit(["the end of the day", ""], ["a", "b"])


def test_a_named_corpus_has_its_quotes_folded_like_the_known_texts(tmp_path):
    (tmp_path / "a.txt").write_text("‘ab’ ba", encoding="utf-8")
    (tmp_path / "b.txt").write_text("ba “ab”", encoding="utf-8")
    system = CharacterRnn(normalise=str(tmp_path), epochs=1, units=4, depth=5)
    for quote, corpus in (('"', ['"ab" ba', 'ba "ab"']), ("'", ["‘ab’ ba", "ba “ab”"])):
        system.fit([f'{quote}aab{quote} "a"', f"{quote}bba{quote} b"], ["a", "b"])
        assert np.allclose(system.decision_function(corpus).mean(axis=0), 0, atol=1e-6)

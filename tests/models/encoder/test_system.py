import json
from functools import cache

import numpy as np
import pytest

import fanstyle
from fanstyle.core.text.tokens import chunks
from fanstyle.models.encoder import training
from fanstyle.models.encoder.probe import Probe
from fanstyle.models.encoder.storage import save_encoder
from fanstyle.models.encoder.system import Encoder
from fanstyle.models.registry import make_system
from fanstyle.models.system import NotApplicableError
from tests.corpora import make_story

GRID = [(101, 0), (101, 1), (102, 0), (102, 1)]


@cache
def story_chunks(author, fandom, number):
    return list(chunks(make_story(author, fandom, number).chapters[0].text, 100))


def practice(stories, cells=GRID):
    """Texts, authors and fandoms, from the practice site's generator."""
    rows = [
        (chunk, str(author), str(fandom))
        for author, fandom in cells
        for number in stories
        for chunk in story_chunks(author, fandom, number)
    ]
    return tuple(map(list, zip(*rows, strict=True)))


def accuracy(system, texts, labels):
    return np.mean(np.array(system.predict(texts)) == labels)


def test_the_adversary_removes_the_planted_fandom_and_keeps_the_author():
    def scores(beta_max, fandoms):
        cells = [(author, fandom) for author in (101, 102) for fandom in fandoms]
        train, test = practice(range(30), cells), practice(range(50, 80), cells)
        encoder = Encoder(beta_max=beta_max, batch=25, style=64, dropout=0).fit(*train)
        own_head = np.mean([epoch.domain for epoch in encoder.history[-8:]])
        fresh_head = accuracy(Probe(encoder).fit(train[0], train[2]), test[0], test[2])
        return own_head - 0.5, fresh_head - 0.5, accuracy(encoder, *test[:2])

    plain, adversarial = (np.mean([scores(beta, pair) for pair in ((0, 1), (2, 3))], 0) for beta in (0, 0.5))
    assert adversarial[0] < 0.05 < plain[0]
    assert adversarial[1] < 0.8 * plain[1]  # a fresh head finds some of what the adversary's own cannot
    assert adversarial[2] > 0.95


@pytest.mark.parametrize("cells", [GRID, [*GRID, (101, 2), (103, 0)]])
def test_erasing_gives_an_author_one_mean_in_all_domains_and_is_saved(tmp_path, cells):
    texts, authors, domains = train = practice(range(3), cells)
    encoder = Encoder(epochs=10, batch=12, erase=True).fit(*train)
    save_encoder(encoder, tmp_path, {name: name for name in authors})
    vectors, labels = fanstyle.load_encoder(tmp_path).transform(texts), np.array([authors, domains], int).T
    for cell in cells:
        own, all_own = vectors[(labels == cell).all(1)], vectors[labels[:, 0] == cell[0]]
        np.testing.assert_allclose(own.mean(0), all_own.mean(0), atol=1e-4)
    assert accuracy(encoder, texts, authors) > 0.8


def test_erasing_leaves_authors_who_keep_to_one_domain():
    train = practice(range(2), [(101, 0), (102, 1)])
    kept, erased = (Encoder(beta_max=0, epochs=1, erase=erase).fit(*train) for erase in (False, True))
    assert np.array_equal(kept.transform(train[0]), erased.transform(train[0]))


def test_a_restarted_head_finds_the_domain_that_the_old_one_misses():
    old, new = (Encoder(epochs=2, restart=flag).fit(*practice(range(3))).history[0] for flag in (False, True))
    assert new.domain > old.domain + 0.1 and new.beta > old.beta and new.author == old.author


def test_encoder_2_with_one_prefix_is_encoder_1():
    train = practice(range(2))
    one, two, many = (
        make_system(name, {"epochs": 2} | settings).fit(*train).transform(train[0])
        for name, settings in (("encoder1", {}), ("encoder2", {"prefixes": 1}), ("encoder2", {}))
    )
    assert np.array_equal(one, two) and not np.allclose(one, many)


def test_the_adversary_refuses_domains_that_follow_from_the_author():
    train = practice(range(2), [(101, 0), (102, 1)])
    with pytest.raises(NotApplicableError, match="one domain only"):
        Encoder().fit(*train)
    assert Encoder(beta_max=0, epochs=1).fit(*train).classes_ == ["101", "102"]


def test_training_stops_early_and_keeps_its_best_epoch():
    held = practice([9])
    encoder = Encoder(beta_max=0, epochs=50, patience=2).fit(*practice(range(2)), validation=held)
    scores = [epoch.validation_author for epoch in encoder.history]
    assert len(scores) == encoder.best_epoch + 2 < 50
    assert accuracy(encoder, *held[:2]) == pytest.approx(max(scores), abs=0.02)


def test_validation_that_cannot_tell_author_from_domain_is_not_used():
    held = practice([9], [(101, 0), (102, 1)])
    encoder = Encoder(epochs=4, patience=1).fit(*practice(range(2)), validation=held)
    assert encoder.best_epoch == len(encoder.history) == 4


@pytest.mark.parametrize(
    "settings",
    [{}, {"embedding": 0, "weighting": "cell", "domain_on_prefixes": True, "restart": True, "erase": True}],
)
def test_a_resumed_training_equals_an_unbroken_one(tmp_path, monkeypatch, settings):
    train, checkpoint, steps = practice(range(2)), tmp_path / "checkpoint", []
    step = training.Training.step
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training.Training, "step", lambda *given: steps.append(step(*given)))

    def fit(epochs, **resources):
        steps.clear()
        return Encoder(epochs=epochs, prefixes=2, **settings).fit(*train, **resources).transform(train[0])

    unbroken = fit(4)
    fit(3, checkpoint=checkpoint)
    assert np.array_equal(fit(4, checkpoint=checkpoint), unbroken) and len(steps) == 1
    checkpoint.write_bytes(checkpoint.read_bytes()[:999])
    assert np.array_equal(fit(4, checkpoint=checkpoint), unbroken) and len(steps) == 4


@pytest.fixture
def saved(tmp_path):
    encoder = Encoder(epochs=2).fit(*practice(range(2), [*GRID, (103, 2)]))
    save_encoder(encoder, tmp_path, {"101": "Zed", "102": "Amy", "103": "Bo"})
    return encoder


def test_a_saved_encoder_gives_the_same_vectors_and_names_its_authors(tmp_path, saved):
    texts, loaded = [*practice([9])[0], "", "word " * 900], fanstyle.load_encoder(tmp_path)
    assert np.array_equal(loaded.transform(texts), saved.transform(texts))
    assert loaded.predict(texts) == [["Zed", "Amy", "Bo"][int(label) - 101] for label in saved.predict(texts)]
    assert loaded.transform([]).shape == (0, saved.style)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("encoder.safetensors", "cut", "is damaged"),
        ("encoder.json", json.dumps({"format_version": 1}), "is damaged"),
        ("encoder.json", json.dumps({"format_version": 99}), "Upgrade"),
    ],
)
def test_a_damaged_encoder_is_named(tmp_path, saved, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(fanstyle.FanstyleError, match=message):
        fanstyle.load_encoder(tmp_path)

import shutil
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fanstyle
from fanstyle.core.records.instances import Instance
from fanstyle.core.text.tokens import chunks
from fanstyle.dataset.sampling import leave_one_out
from fanstyle.dataset.sampling.leave_one_out import folds_of
from fanstyle.dataset.splits.writer import write_instance
from tests.corpora import file_states, make_story, rows, store_stories

GENRES = "blog", "essay"
STORIES = [
    replace(make_story(author, fandom, number, words=250), genre=genre)
    for author, fandom, (number, genre) in product((101, 102, 103), range(3), enumerate(GENRES))
]


@pytest.fixture(scope="module")
def _original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genres") / "data"
    store_stories(folder, STORIES)
    fanstyle.clean(data=folder, workers=1, keep_names=True)
    return folder


@pytest.fixture
def data(tmp_path, _original):
    return shutil.copytree(_original, tmp_path / "data")


def sample(data, experiment="cross-topic", **options):
    (sampled,) = fanstyle.sample(data=data, experiments=experiment, workers=1, **options)
    return [Instance.read(folder) for folder in sampled.folders]


def labelled(labels):
    return [dict(zip(("author_id", "fandom", "genre"), one, strict=True)) for one in labels]


@pytest.mark.parametrize("experiment", ["cross-topic", "cross-genre"])
def test_cmccs_shape_gives_the_papers_folds(experiment):
    folds = folds_of(experiment, labelled(product(map(str, range(21)), "PQRSTU", "abcdef")))
    assert [(len(fold.train), len(fold.test)) for fold in folds] == [(105, 21)] * 36


@given(st.lists(st.tuples(*map(st.sampled_from, ("ABC", "PQR", ["x", "y", None]))), unique=True))
def test_a_story_is_tested_once_if_its_author_and_a_rival_have_other_topics(labels):
    stories = labelled(labels)
    folds = folds_of("cross-topic", stories)
    for story in stories:
        others = [
            one for one in stories if one["genre"] == story["genre"] and one["fandom"] != story["fandom"]
        ]
        known = {one["author_id"] for one in others}
        expected = [others] if story["author_id"] in known and len(known) > 1 else []
        assert [fold.train for fold in folds if story in fold.test] == expected


def test_whole_documents(data):
    texts = dict(rows("SELECT story_id, text FROM chapters", data))
    for experiment, trained in ("cross-topic", 6), ("cross-genre", 3):
        folds = sample(data, experiment)
        assert [(len(one.rows("train")), len(one.rows("test"))) for one in folds] == [(trained, 3)] * 6
        assert {row["story"]: row["text"] for one in folds for row in one.rows("test")} == texts
    assert not fanstyle.verify(data=data, workers=1).faults
    before = file_states(data)
    assert len(sample(data, instances=2)) == 2
    assert file_states(data) == before


def test_every_fold_has_the_same_passages(data):
    texts = dict(rows("SELECT story_id, text FROM chapters", data))
    folds = sample(data, passages=2, chunk_words=50)
    found = {
        tuple(row.values())[2:] for one in folds for split in ("train", "test") for row in one.rows(split)
    }
    assert len(found) == 2 * len(STORIES)
    assert all(list(chunks(texts[story], 50))[number] == text for story, number, text in found)


def test_fewer_authors_leave_the_others_for_a_background(data):
    assert len(sample(data, authors=2, passages=1)[0].manifest.authors) == 2
    assert (data / "splits" / "background.parquet").exists()


def test_verify_finds_the_held_out_topic_in_training(data):
    (fold,) = sample(data, instances=1)
    moved, *test = fold.rows("test")
    write_instance(fold.folder, fold.manifest, {"train": [*fold.rows("train"), moved], "test": test})
    (fault,) = fanstyle.verify(data=data, workers=1).faults
    assert "train has 1 texts of the wrong fandom" in fault.cause


@pytest.mark.parametrize("passages", [None, 2])
def test_folds_are_exported_and_rebuilt(data, _original, tmp_path, passages):
    (fold,) = sample(data, "cross-genre", instances=1, passages=passages)
    for form in ("parquet", "pan", "manifest"):
        fanstyle.export(tmp_path / form, data=data, format=form)
    assert str(fold.manifest.sampling) in (tmp_path / "parquet" / "README.md").read_text()
    other = shutil.copytree(_original, tmp_path / "other")
    (folder,) = fanstyle.rebuild(tmp_path / "manifest", data=other).whole
    assert Instance.read(folder).manifest.data == fold.manifest.data
    assert not fanstyle.verify(data=other, workers=1).faults


def test_forgetting_a_story_erases_the_folds_of_its_genre(data):
    sample(data)
    assert len(fanstyle.forget(data=data, stories=STORIES[0].story_id).instances) == 3
    assert sum(len(one.rows("test")) for one in sample(data)) == len(STORIES) - 1


def test_refusals(cleaned, monkeypatch):
    monkeypatch.setattr(leave_one_out, "_MOST_STORIES", 100)
    for experiment, options, cause in (
        ("cross-genre", {"authors": 2}, "no story has a genre"),
        ("cross-topic", {"passages": 1, "chunk_words": 5000}, "Lower --chunk-words"),
        ("cross-topic", {"passages": 0}, "--passages must be at least 1"),
        ("cross-topic", {}, "Take fewer with --authors"),
        ("traditional", {"passages": 2}, "--passages goes with"),
        ("traditional", {"authors": 0}, "--authors must be at least 2"),
        ("cross_topic", {}, "cross-topic, cross-genre, pan"),
    ):
        with pytest.raises(fanstyle.FanstyleError, match=cause):
            sample(cleaned, experiment, **options)


def test_a_tiny_fold_is_left_out_and_named(tmp_path, caplog):
    stories = [
        make_story(author, fandom, n, words=120)
        for author, fandom, n in product((101, 102), (0, 1), range(3))
    ]
    store_stories(tmp_path, [*stories, rare := make_story(101, 2, 0, words=120)])
    fanstyle.clean(data=tmp_path, workers=1, keep_notes=True)
    folds = sample(tmp_path, max_test_words=1)
    assert len(folds) == 2
    assert f"{rare.fandom} (1)" in caplog.text
    assert [fold.manifest.splits["test"].chunks for fold in folds] == [2, 2]  # the cap leaves each author one

"""Floors under the cleaner's quality, on text that cannot be shipped."""

import pyarrow.parquet as pq
import pytest

from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.training.evaluation import scores, tally
from fanstyle.cleaning.training.fit import fit, folds_by_author
from fanstyle.cleaning.training.labelled import read_labelled
from tests.cleaning.samples import cleaned, story
from tests.cleaning.training_prose import is_held_out, write_prose


def test_training_gives_the_shipped_model(shared_data, tmp_path):
    write_prose(shared_data, tmp_path / "prose.jsonl")
    chapters = read_labelled(shared_data / "cleaning" / "chapters.jsonl")
    model, shipped = fit(chapters + read_labelled(tmp_path / "prose.jsonl")), load_model()
    cause = "features or passes have changed: train it again"
    assert model.weights == pytest.approx(shipped.weights, abs=0.1), cause
    assert model.prose_filter.weights == pytest.approx(shipped.prose_filter.weights, abs=0.1), cause
    assert abs(model.wording.buckets - shipped.wording.buckets).max() <= 0.1, cause


def test_the_passes_remove_the_notes_that_the_model_was_trained_on(shared_data):
    """This guards the rules around the model. Only `clean --train` says how it does on other authors."""
    model = load_model()
    overall = scores(
        [tally(one, model) for one in read_labelled(shared_data / "cleaning" / "chapters.jsonl")]
    )[0]
    assert overall.notes_removed >= 0.97
    assert overall.story_lost <= 0.003
    assert overall.leak_free >= 0.96


def test_the_floors_hold_for_authors_that_the_model_has_not_seen(shared_data, monkeypatch):
    """Two folds are quick, but each learns from half of the chapters. The prose filter is the shipped one."""
    chapters = read_labelled(shared_data / "cleaning" / "chapters.jsonl")
    monkeypatch.setattr("fanstyle.cleaning.training.fit._RECOMBINED", 80)
    halves = [[], []]
    for chapter, fold in zip(chapters, folds_by_author(chapters), strict=True):
        halves[fold % 2].append(chapter)
    models = map(fit, reversed(halves))
    overall = scores([tally(one, model) for half, model in zip(halves, models, strict=True) for one in half])[
        0
    ]
    assert overall.notes_removed >= 0.95, overall
    assert overall.story_lost <= 0.004, overall
    assert overall.leak_free >= 0.95, overall


def test_news_by_other_writers_comes_through(shared_data):
    rows = pq.read_table(shared_data / "news" / "articles.parquet").to_pylist()
    texts = [row["text"] for row in rows if is_held_out(row["author"])][::4]
    lost = [
        sum(span.stop - span.start for span in cleaned(story([text], source="table"))[0].removals)
        for text in texts
    ]
    assert sum(lost) <= 0.001 * sum(map(len, texts))
    assert all(its <= len(text) / 4 for its, text in zip(lost, texts, strict=True))

"""Text that the corpus no longer holds is neither scored nor exported, and no result is lost over it."""

import re
import shutil
from dataclasses import replace
from datetime import datetime

import duckdb
import pytest

import fanstyle
from fanstyle.core.records.background import background_rows
from fanstyle.core.records.instances import exported_instances, finished_jobs
from fanstyle.core.storage import staleness
from fanstyle.core.storage.set_aside import aside
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.store import StoryStore
from tests.api.test_forgetting import everything_in
from tests.corpora import grid_of_stories, make_story, rows, store_stories

STORIES = grid_of_stories(3, 2, 4)


@pytest.fixture(scope="module")
def _benchmarked(tmp_path_factory):
    data = store_stories(tmp_path_factory.mktemp("stale") / "data", STORIES).root
    fanstyle.clean(data=data, workers=1)
    fanstyle.sample(data=data, experiments="zero-knowledge", instances=1, workers=1)
    fanstyle.benchmark(data=data, systems="nb", workers=1)
    return data


@pytest.fixture
def data(_benchmarked, tmp_path):
    return shutil.copytree(_benchmarked, tmp_path / "data")


def passage(chunk):
    """Its longest stretch that cleaning leaves as it was written."""
    return max(re.findall("[A-Za-z ,.]+", chunk), key=len)


def holder(chunk):
    return next(story for story in STORIES if passage(chunk) in story.chapters[0].text)


def edit(data, chunk, change):
    story = holder(chunk)
    chapter = replace(story.chapters[0], text=change(story.chapters[0].text))
    with StoryStore(Workspace(data)) as store:
        store.put(replace(story, chapters=(chapter,), updated=datetime(2020, 1, 1)))
    return story


def withdraw(data, chunk):
    return edit(data, chunk, lambda text: text.replace(passage(chunk), "It rained."))


def first_chunk(data):
    return exported_instances(Workspace(data))[0].rows("train")[0]["text"]


@pytest.mark.parametrize("is_cleaned", [False, True])
def test_a_withdrawn_passage_is_not_verified_scored_or_exported(data, is_cleaned):
    withdraw(data, first_chunk(data))
    if is_cleaned:
        fanstyle.clean(data=data, workers=1)
    assert any("stale" in fault.cause for fault in fanstyle.verify(data=data, workers=1).faults)
    for form in ("parquet", "pan", "manifest"):
        with pytest.raises(fanstyle.FanstyleError, match="is stale"):
            fanstyle.export(data.parent / form, data=data, format=form)
    with pytest.raises(fanstyle.FanstyleError, match="is stale"):
        fanstyle.benchmark(data=data, systems="nb", workers=1)
    assert rows("FROM results", data) == []
    assert not Workspace(data).report.exists()
    assert len(finished_jobs(aside(Workspace(data)))) == 1


def test_a_story_that_has_grown_leaves_its_instance_usable(data):
    edit(data, first_chunk(data), lambda text: f"It had rained all night.\n{text}\nThen they all went home.")
    assert not fanstyle.verify(data=data, workers=1).faults
    fanstyle.clean(data=data, workers=1)
    assert fanstyle.benchmark(data=data, systems="nb", workers=1).standing == 1
    manifest = fanstyle.export(data.parent / "manifest.json", data=data, format="manifest").path
    assert len(fanstyle.rebuild(manifest, data=data).whole) == 1


def test_a_stale_background_is_not_learnt_from(data):
    withdraw(data, background_rows(exported_instances(Workspace(data))[0])[0]["text"])
    (fault,) = fanstyle.verify(data=data, workers=1).faults
    assert fault.place.endswith("background.json")
    done = fanstyle.benchmark(data=data, systems=["nb", "invariant"], workers=1)
    assert (done.ran, done.standing) == (1, 1)  # invariant-plain needs no background
    assert "background is stale" in done.failed[0].cause


def test_no_text_is_read_while_the_corpus_stands_or_where_it_is_absent(data, tmp_path, monkeypatch):
    monkeypatch.delattr(staleness.Holdings, "find")
    assert not fanstyle.verify(data=data, workers=1).faults
    shutil.copytree(data / "splits", tmp_path / "alone" / "splits")
    shutil.copy(data / "workspace.json", tmp_path / "alone")
    assert not fanstyle.verify(data=tmp_path / "alone", workers=1).faults


def resample(data):
    fanstyle.clean(data=data, workers=1)
    fanstyle.sample(data=data, experiments="zero-knowledge", instances=1, workers=1)


def test_results_that_were_set_aside_come_back_with_their_text(data):
    scores, chunk = rows("FROM results", data), first_chunk(data)
    withdraw(data, chunk)
    resample(data)
    assert rows("FROM results", data) == []
    edit(data, chunk, str)
    resample(data)
    assert rows("FROM results", data) == scores


@pytest.mark.parametrize("by_story", [False, True])
def test_only_forget_deletes_what_is_set_aside(data, by_story):
    story = withdraw(data, first_chunk(data))
    resample(data)
    old = aside(Workspace(data))
    assert (len(exported_instances(old)), len(finished_jobs(old))) == (1, 1)
    erased = fanstyle.forget(data=data, **{"stories": story.story_id} if by_story else {"stale": True})
    assert len(erased.results) == 1
    assert not [path for path in old.root.rglob("*") if path.is_file()]


def test_an_instance_without_its_manifest_is_a_fault_and_is_erased(data):
    story, (instance,) = holder(first_chunk(data)), exported_instances(Workspace(data))
    (instance.folder / "manifest.json").unlink()
    assert "lost its manifest" in fanstyle.verify(data=data, workers=1).faults[0].cause
    assert fanstyle.forget(data=data, stories=story.story_id).instances == (instance.place,)
    assert not instance.folder.exists()


def test_forget_names_the_exports_that_hold_the_text(data, tmp_path):
    story = holder(first_chunk(data))
    paths = [fanstyle.export(tmp_path / form, data=data, format=form).path for form in ("pan", "parquet")]
    store_stories(data, [make_story(200, 0, 0)])
    assert fanstyle.forget(data=data, authors=200).exports == ()
    assert fanstyle.forget(data=data, stories=story.story_id).exports == tuple(map(str, paths))


@pytest.mark.parametrize("form", ["parquet", "pan", "manifest", "database", "database with names"])
def test_no_export_has_a_name_or_an_id(data, tmp_path, form):
    if form.endswith("names"):
        fanstyle.clean(data=data, keep_names=True, workers=1)
        fanstyle.sample(data=data, experiments="zero-knowledge", instances=1, workers=1)
        fanstyle.benchmark(data=data, systems="nb", workers=1)
    out = fanstyle.export(
        tmp_path / "out" / ("it.duckdb" if form.startswith("database") else "it"),
        data=data,
        format=form.split()[0],
    ).path
    if form.startswith("database"):
        with duckdb.connect(out, read_only=True) as database:
            assert database.sql("SELECT count(*), sum(stories) FROM authors").fetchall() == [(3, 24)]
            assert database.sql("FROM results").fetchall()
    content = everything_in(out.parent)
    assert "Quillfeather" not in content
    assert not any(f"{quote}{one.story_id}{quote}" in content for one in STORIES for quote in "'\"")


def test_report_and_fit_background_leave_a_users_files(data):
    tables = Workspace(data).tables
    shutil.copy(tables / "scores.csv", tables / "scores-final.csv")
    own = [tables / name for name in ("notes.txt", "thesis-20240101.tex", "scores.csv", "mine.npz")]
    for path in own:
        path.write_text("mine")
    fanstyle.report(data=data)
    with pytest.raises(fanstyle.FanstyleError, match="is no background"):
        fanstyle.fit_background(own[-1], data=data)
    fanstyle.forget(data=data, stories=holder(first_chunk(data)).story_id)
    assert {*tables.iterdir()} == {*own, tables / "scores-final.csv"}
    assert {path.read_text() for path in own} == {"mine"}

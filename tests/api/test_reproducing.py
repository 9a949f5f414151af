"""An export alone gives the scores of the workspace that it came from."""

import errno
import json
import os
import re
import shutil
import sys
from dataclasses import replace
from types import SimpleNamespace

import duckdb
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import fanstyle
from fanstyle.core.records.background import background_rows
from fanstyle.core.records.instances import exported_instances, finished_jobs
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.store import StoryStore
from fanstyle.dataset.exports.local_paths import portable_paths
from fanstyle.models.invariant.background import SHIPPED
from tests.corpora import grid_of_stories, store_stories


class AsInTheCard:
    def fit(self, texts, authors):
        vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(3, 3))
        self.model = make_pipeline(vectorizer, LinearSVC(random_state=0)).fit(texts, authors)
        return self

    def predict(self, texts):
        return self.model.predict(texts)


def predictions(data):
    rows = (row for job in finished_jobs(Workspace(data)) for row in read_rows(job / "predictions.parquet"))
    return sorted(rows, key=str)


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


def build(data, **cleaning):
    store_stories(data, grid_of_stories(3, 2, 5))
    fanstyle.clean(data=data, workers=1, **cleaning)
    fanstyle.sample(data=data, experiments="zero-knowledge", instances=1, workers=1)
    return data


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return build(tmp_path_factory.mktemp("reproducing") / "data")


@pytest.fixture
def data(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data")


def test_the_recorded_systems_run_on_an_export_without_duckdb_or_scrapy(data, tmp_path, monkeypatch, caplog):
    fanstyle.benchmark(data=data, systems=["svm-ma", "invariant"], settings={"svm-ma.k": 50}, workers=1)
    out = fanstyle.export(tmp_path / "out", data=data).path
    record = json.loads((out / "fanstyle-export.json").read_text())
    record["runs"][0]["versions"]["numpy"] = "0.1"
    record["runs"].append(record["runs"][0] | {"system": "elsewhere:Model"})
    (out / "fanstyle-export.json").write_text(json.dumps(record))
    before = contents(out)
    for name in [name for name in sys.modules if name.startswith("fanstyle.dataset")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(fanstyle, "dataset", fanstyle.dataset)
    for name in ("duckdb", "scrapy"):
        monkeypatch.setitem(sys.modules, name, None)
    verified = fanstyle.verify(data=out, workers=1)
    assert (verified.faults, verified.backgrounds) == ((), 1)
    assert not fanstyle.benchmark(data=out, workers=1).failed
    assert predictions(out) == predictions(data)
    assert "numpy 0.1 (here:" in caplog.text
    assert "'elsewhere:Model' is left out. It is not part of fanstyle" in caplog.text
    assert before.items() <= contents(out).items()


def test_the_cards_example_scores_like_the_same_model_inside(data, tmp_path, monkeypatch):
    out = fanstyle.export(tmp_path / "out", data=data).path
    example = re.findall(r"```python\n(.*?)```", (out / "README.md").read_text(), re.DOTALL)[-1]
    monkeypatch.chdir(tmp_path)
    exec(example.replace("path/to/this/folder", "out"), {})
    (out / "fanstyle-export.json").unlink()  # as format 1 exported it
    fanstyle.score("predictions.csv", data=out, system="outside")
    fanstyle.benchmark(data=out, systems=f"{__name__}:AsInTheCard", workers=1)
    answers = {}
    for row in predictions(out):
        answers.setdefault(row["system"], {})[row["story"], row["chunk"]] = row["predicted"]
    inside, outside = answers.values()
    assert inside == outside


def test_forget_names_an_export_whose_background_alone_holds_the_text(data, tmp_path):
    out = fanstyle.export(tmp_path / "out", data=data).path
    stranger = background_rows(exported_instances(Workspace(out))[0])[0]
    assert fanstyle.forget(data=data, authors=stranger["author"]).exports == (str(out),)
    later = fanstyle.export(tmp_path / "later", data=data).path
    assert stranger["text"] not in {
        row["text"] for path in later.rglob("*.parquet") for row in read_rows(path)
    }


def test_a_background_has_no_names_and_no_withdrawn_text(tmp_path):
    data = build(tmp_path / "data", keep_names=True)
    out = fanstyle.export(tmp_path / "out", data=data).path
    ours, theirs = (background_rows(exported_instances(Workspace(one))[0]) for one in (data, out))
    assert [row["text"] for row in ours] == [row["text"] for row in theirs]
    shared = (out / "background.json").read_text() + str(read_rows(out / "background.parquet"))
    assert not re.search(r"Quillfeather|['\"]10\d{4}['\"]", shared)
    story = next(one for one in grid_of_stories(3, 2, 5) if one.story_id == ours[0]["story"])
    with Workspace(data).adding("real") as workspace, StoryStore(workspace) as store:
        store.put(replace(story, chapters=(replace(story.chapters[0], text="All gone."),)))
    fanstyle.clean(data=data, workers=1, keep_names=True)
    with pytest.raises(fanstyle.FanstyleError, match=r"background\.parquet is stale"):
        fanstyle.export(tmp_path / "later", data=data)


def test_a_read_only_workspace_is_exported_unless_it_is_forgetting(data, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(os, "access", lambda path, *_, **__: path != data)
    before = contents(data)
    assert fanstyle.export(tmp_path / "out", data=data).instances == 1
    assert contents(data) == before
    assert "cannot name this export" in caplog.text
    Workspace(data).record(forgetting={"namesakes": []})

    def refuse(*_):
        raise PermissionError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    with pytest.raises(fanstyle.FanstyleError, match="is read-only"):
        fanstyle.export(tmp_path / "later", data=data)


@pytest.mark.parametrize("words", [("clean",), ("forget", "--author", "101"), ("sample",)])
def test_an_export_is_no_corpus(original, tmp_path, command, words):
    out = fanstyle.export(tmp_path / "out", data=original).path
    done = command(*words, "--data", out)
    assert (done.status, "is an export" in done.err) == (2, True)


def test_an_export_holds_no_local_path_and_finds_the_file_in_the_current_folder(data, tmp_path, monkeypatch):
    own = tmp_path / "ada-lovelace" / "mine.npz"
    own.parent.mkdir()
    shutil.copy(SHIPPED, own)
    fanstyle.benchmark(data=data, systems="invariant", settings={"invariant.background": str(own)}, workers=1)
    out = fanstyle.export(tmp_path / "out", data=data).path
    assert not any(b"lovelace" in content for content, _ in contents(out).values())
    with duckdb.connect(fanstyle.export(tmp_path / "out.db", data=data, format="database").path) as shared:
        variants = shared.sql("SELECT variant FROM results UNION SELECT variant FROM predictions").fetchall()
    assert variants == [("background=./mine.npz",)]
    monkeypatch.chdir(own.parent)
    fanstyle.benchmark(data=out, workers=1)
    ours, theirs = ([row | {"variant": ""} for row in predictions(one)] for one in (data, out))
    assert ours == theirs


def test_paths_with_one_name_stay_apart_and_a_models_name_is_no_path():
    given = ["/home/ada/m", "~/m", "C:\\Users\\ada\\n", "../ada/o", "maker/model", "auto"]
    paths = portable_paths([SimpleNamespace(settings=dict(enumerate(given)))])
    assert [paths.get(one) for one in given] == ["./m", "./2/m", "./n", "./o", None, None]

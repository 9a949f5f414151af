"""What `forget` does to the clean shards where it cannot simply clean again."""

import shutil
from dataclasses import replace

import pytest

import fanstyle
from fanstyle.cleaning.notes.model import load_model
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import grid_of_stories, make_story, rows, store_stories
from tests.released.keeping import KEPT


@pytest.fixture
def model(tmp_path):
    replace(load_model(), threshold=0.6).save(path := tmp_path / "model.json")
    return path


def stored_values(root):
    tables = (read_rows(path) for path in root.glob("clean/*/*.parquet"))
    return {value for table in tables for row in table for value in row.values() if isinstance(value, str)}


def test_under_another_model_the_other_stories_and_their_instances_stay(tmp_path, model):
    root = store_stories(tmp_path / "data", [*grid_of_stories(2, 2, 4), make_story(300, 0, 0)]).root
    fanstyle.clean(data=root, model=model, workers=1)
    fanstyle.sample(data=root, experiments="zero-knowledge", instances=1, workers=1)
    before = rows("FROM chapters WHERE story_id != '300000' ORDER BY ALL", root)
    assert fanstyle.forget(data=root, stories="300000", stale=True).instances == ()
    assert rows("FROM chapters ORDER BY ALL", root) == before
    assert "300000" not in stored_values(root)
    assert fanstyle.clean(data=root, model=model, workers=1).stories == 16


def test_a_workspace_of_format_1_loses_only_the_forgotten_story(tmp_path):
    shutil.unpack_archive(KEPT / "format-1.zip", tmp_path)
    before = set(rows("FROM chapters", root := tmp_path / "data"))
    fanstyle.forget(data=root, stories="101000")
    assert set(rows("FROM chapters", root)) == {row for row in before if row[0] != "101000"} != before


def test_no_duplicate_names_a_forgotten_story(tmp_path, model, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda size: "5a" * size)  # the salt picks the sampled runs
    whole = make_story(101, 0, 0, words=2000)
    opening = " ".join(whole.chapters[0].text.split(" ")[:70])  # too short for a repost
    fragment = replace(whole, story_id="7", chapters=(replace(whole.chapters[0], text=opening),))
    root = store_stories(tmp_path / "data", [whole, fragment], shard_stories=1).root
    fanstyle.clean(data=root, model=model, workers=1)
    assert rows("SELECT duplicate_of FROM dropped", root) == [("101000",)]
    fanstyle.forget(data=root, stories="101000")
    assert "101000" not in stored_values(root)
    assert fanstyle.clean(data=root, model=model, workers=1).stories == 1


@pytest.mark.parametrize("has_own_model", [False, True])
def test_the_clean_text_of_a_lost_shard_goes_too(tmp_path, model, has_own_model):
    root = store_stories(tmp_path / "data", [make_story(n, 0, 0) for n in (101, 102)], shard_stories=1).root
    fanstyle.clean(data=root, model=model if has_own_model else None, workers=1)
    raw_shards(Workspace(root))[0].unlink()
    fanstyle.repair(data=root)
    fanstyle.forget(data=root, authors="101")
    assert {"101000", "102000"} & stored_values(root) == {"102000"}

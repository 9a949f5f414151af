"""Verification and the experiments with many candidates, in every format."""

import json
import shutil

import duckdb
import pytest

import fanstyle
from fanstyle.core.experiments import CANDIDATE_EXPERIMENTS
from fanstyle.core.records.instances import exported_instances, pairs_of
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import grid_of_stories, store_stories


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    data = store_stories(tmp_path_factory.mktemp("pairs"), grid_of_stories(8, 3, 2), shard_stories=100).root
    fanstyle.clean(data=data, workers=1)
    fanstyle.sample(data=data, experiments="verification", pairs=16, workers=1)
    sizes = {"train_words": 200, "val_words": 0, "test_words": 100}
    fanstyle.sample(data=data, experiments=CANDIDATE_EXPERIMENTS, instances=1, workers=1, **sizes)
    return data


@pytest.fixture
def data(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data")


def splits(data):
    instances = exported_instances(Workspace(data))
    return {(one.experiment, split): one.rows(split) for one in instances for split in one.manifest.splits}


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_data_set_holds_them_and_verifies(data, tmp_path):
    out = fanstyle.export(tmp_path / "out", data=data).path
    assert splits(out) == splits(data)
    assert not fanstyle.verify(data=out, workers=1).faults
    assert "are pair i" in (out / "README.md").read_text()


def test_pans_files_of_pairs_are_scored_and_sampled_again(data, tmp_path):
    out, ours = fanstyle.export(tmp_path / "out", data=data, format="pan").path, splits(data)
    assert len(json.loads((out / "collection-info.json").read_text())) == 3
    (instance,) = (out / "verification").iterdir()
    assert [text for line in lines(instance / "swapped/pairs.jsonl") for text in line["pair"]] == [
        row["text"] for row in ours["verification", "test_swapped"]
    ]
    answers = [
        json.dumps({"id": line["id"], "value": float(line["same"])})
        for test in ("normal", "swapped")
        for line in lines(instance / test / "truth.jsonl")
    ]
    (tmp_path / "both.jsonl").write_text("\n".join(answers))
    (tmp_path / "normal.jsonl").write_text("\n".join(answers[: len(ours["verification", "test"]) // 2]))
    assert fanstyle.score(tmp_path / "normal.jsonl", truth=instance / "normal/truth.jsonl")["auc"] == 1
    fanstyle.score(tmp_path / "both.jsonl", data=data)
    with duckdb.connect(fanstyle.export(tmp_path / "x.duckdb", data=data, format="database").path) as shared:
        assert shared.execute("SELECT auc FROM results").fetchall() == [(1,), (1,)]
        assert shared.execute("SELECT count(other_story) FROM predictions").fetchall() == [(len(answers),)]
    fanstyle.sample(data=tmp_path / "other", from_=instance, workers=1)
    assert {
        split: [row["text"] for row in rows] for (_, split), rows in splits(tmp_path / "other").items()
    } == {
        split: [row["text"] for row in ours["verification", split]]
        for split in ("train", "test", "test_swapped")
    }


def test_a_manifest_rebuilds_them_and_a_lost_story_takes_whole_pairs(data, tmp_path):
    ours = splits(data)
    manifest = fanstyle.export(tmp_path / "manifest.json", data=data, format="manifest").path
    shutil.rmtree(data / "splits")
    assert len(fanstyle.rebuild(manifest, data=data).whole) == 4
    assert splits(data) == ours
    lost = ours["verification", "train"][0]["story"]
    fanstyle.forget(data=data, stories=lost)
    assert fanstyle.rebuild(manifest, data=data).missing == (lost,)
    assert pairs_of(splits(data)["verification", "train"]) == [
        pair for pair in pairs_of(ours["verification", "train"]) if lost not in (row["story"] for row in pair)
    ]

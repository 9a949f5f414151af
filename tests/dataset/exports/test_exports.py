import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

import fanstyle
from fanstyle.core.records.instances import exported_instances
from fanstyle.core.storage.pseudonyms import load_key, story_pseudonym
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import grid_of_stories, store_stories


def test_hugging_face_datasets_loads_an_export(sampled, tmp_path):
    out = fanstyle.export(tmp_path / "shared", data=sampled).path
    instance = exported_instances(Workspace(sampled))[-1]
    script = (
        "import datasets, json, sys; datasets.load_dataset(sys.argv[1]);"
        "parts = datasets.load_dataset(*sys.argv[1:]);"
        "print(json.dumps({name: part.to_list() for name, part in parts.items()}))"
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    arguments = [sys.executable, "-c", script, out, f"{instance.experiment}-{instance.name}"]
    loaded = json.loads(subprocess.run(arguments, env=offline, capture_output=True, check=True).stdout)
    assert loaded == {
        split: instance.rows(split) for split in ("train", "validation", "test", "test_swapped")
    }


def test_the_data_card_states_sources_settings_funnel_and_terms(sampled, tmp_path):
    basis = {
        "site": "http://127.0.0.1",
        "signal": "ai-train=no",
        "basis": "<b>research</b>",
        "date": "2026-01-01",
    }
    Workspace(sampled).record(legal_bases=[basis])
    card = (fanstyle.export(tmp_path / "shared", data=sampled).path / "README.md").read_text()
    for fact in (
        "| saved pages | 112 |",
        "600 training",
        "| kept | 112 |",
        "terms of service",
        "&lt;b&gt;research",
    ):
        assert fact in card


@pytest.mark.parametrize("form", ["parquet", "pan", "manifest"])
def test_no_export_holds_the_key_or_a_name_and_none_overwrites(sampled, tmp_path, form):
    fanstyle.export(tmp_path / "out" / "export", data=sampled, format=form)
    content = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert load_key(Workspace(sampled)).hex().encode() not in content
    assert b"Quillfeather" not in content
    with pytest.raises(fanstyle.FanstyleError, match="overwrites nothing"):
        fanstyle.export(tmp_path / "out" / "export", data=sampled, format=form)


def test_pan_folders_hold_the_tests_with_their_truth(sampled, tmp_path):
    out = fanstyle.export(tmp_path / "pan", data=sampled, format="pan", experiments="zero-knowledge").path
    collection = json.loads((out / "collection-info.json").read_text())
    assert [entry["test"] for entry in collection] == ["normal", "swapped"] * 2
    problem, instance = out / "problem00002", exported_instances(Workspace(sampled))[-2]
    info = json.loads((problem / "problem-info.json").read_text())
    names = dict(
        zip(
            (one["author-name"] for one in info["candidate-authors"]),
            instance.manifest.authors,
            strict=True,
        )
    )
    truth = json.loads((problem / "ground-truth.json").read_text())["ground_truth"]
    found = {
        ((problem / "unknown" / one["unknown-text"]).read_text(), names[one["true-author"]]) for one in truth
    }
    assert found == {(row["text"], row["author"]) for row in instance.rows("test_swapped")}
    assert len(list(problem.glob("candidate00001/known*.txt"))) == 6


@pytest.fixture
def manifest(sampled, tmp_path):
    return fanstyle.export(tmp_path / "manifest.json", data=sampled, format="manifest").path


def second_workspace(tmp_path, stories):
    data = store_stories(tmp_path / "second", stories).root
    fanstyle.clean(data=data, workers=1)
    return data


def test_a_manifest_has_no_text_and_rebuilds_the_same_splits(sampled, manifest, tmp_path):
    assert "walked" not in manifest.read_text()
    renamed = [replace(story, story_id=f"9{story.story_id}") for story in grid_of_stories()[::-1]]
    data = second_workspace(tmp_path, renamed)
    rebuilt = fanstyle.rebuild(manifest, data=data)
    assert (len(rebuilt.whole), rebuilt.skipped) == (12, ())
    for ours, theirs in zip(*(exported_instances(Workspace(one)) for one in (sampled, data)), strict=True):
        assert all(ours.rows(split) == theirs.rows(split) for split in ours.manifest.splits)
    assert not fanstyle.verify(data=data, workers=1).faults


def test_a_rebuild_says_what_is_missing_or_changed(sampled, manifest, tmp_path):
    instance, key = exported_instances(Workspace(sampled))[-1], load_key(Workspace(sampled))
    stories = {story_pseudonym(key, story.story_id): story for story in grid_of_stories()}
    deleted, edited = instance.rows("test_swapped")[0]["story"], instance.rows("train")[0]["story"]
    del stories[deleted]
    (chapter,) = stories[edited].chapters
    opening = "The rain had not stopped since morning, and nobody wanted to go out.\n"
    stories[edited] = replace(stories[edited], chapters=(replace(chapter, text=opening + chapter.text),))
    data = second_workspace(tmp_path, stories.values())
    rebuilt = fanstyle.rebuild(manifest, data=data)
    assert (rebuilt.missing, rebuilt.changed) == ((deleted,), (edited,))
    again = exported_instances(Workspace(data))[-1]
    assert again.folder in rebuilt.partial
    assert again.rows("train") == instance.rows("train")
    assert again.rows("test_swapped") == [
        row for row in instance.rows("test_swapped") if row["story"] != deleted
    ]


def test_a_manifest_cannot_write_outside_the_workspace(cleaned, manifest):
    manifest.write_text(manifest.read_text().replace('"experiment":"cross-fandom"', '"experiment":"../../x"'))
    with pytest.raises(fanstyle.FanstyleError, match="damaged"):
        fanstyle.rebuild(manifest, data=cleaned)
    assert not (cleaned.parent / "x").exists()


def test_a_rebuild_leaves_the_workspaces_own_instances_alone(sampled, manifest):
    own = {instance.folder for instance in exported_instances(Workspace(sampled))}
    assert own.isdisjoint(fanstyle.rebuild(manifest, data=sampled).whole)
    done = fanstyle.benchmark(data=sampled, experiments="traditional", systems="nb", workers=1)
    assert ["rebuilt" in table.sampling for table in done.report.tables] == [False, True]

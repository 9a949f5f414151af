"""What was stored in each released format opens, whole, and can be worked on."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import fanstyle
from fanstyle.cleaning.story import RULES_VERSION
from fanstyle.core.records.plans import read_plan
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.store import StoryStore
from fanstyle.models.registry import SYSTEMS
from tests.corpora import file_states, make_story, rows
from tests.released.keeping import FORGOTTEN, KEPT, QUESTION, encoder_folder, table


@pytest.fixture(params=sorted(KEPT.glob("format-*.zip")), ids=lambda archive: archive.stem)
def expected(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


def test_every_table_has_its_columns_and_rows(expected):
    for name, columns in expected["columns"].items():
        now = fanstyle.sql(f"DESCRIBE {name}").select([0, 1]).to_pylist()
        assert [column for column in columns if column not in now] == []
        assert (
            table(name, ", ".join(f'"{one["column_name"]}"' for one in columns)) == expected["tables"][name]
        )


def test_the_splits_are_sound_and_the_results_can_be_reported(expected):
    verified = fanstyle.verify(workers=1)
    assert (verified.instances, verified.faults) == (2, ())
    reported = {row.system for one in fanstyle.report().tables for row in one.rows}
    assert reported == {row["system"] for row in expected["tables"]["results"]}


def test_benchmark_and_export_work_and_redo_nothing(expected):
    before = file_states(Path("data"))
    done = fanstyle.benchmark(systems=["svm", "encoder1"], settings={"encoder1.epochs": 2}, workers=1)
    assert (done.ran, done.standing, len(done.failed)) == (0, 4, 0)
    for form in "parquet", "pan", "manifest":
        assert fanstyle.export(form, format=form).instances == 2
    assert file_states(Path("data")) == before
    assert len(table("results")) == len(expected["tables"]["results"])


def test_a_system_is_run_again_only_if_it_has_a_new_version(expected):
    stored = {json.loads(path.read_text())["code"] for path in Path().glob("data/**/invariant-*/job.json")}
    is_current = stored == {SYSTEMS["invariant"].version}
    done = fanstyle.benchmark(systems="invariant", workers=1)
    assert (done.ran, done.failed) == (0 if is_current else 4, ())  # with invariant-plain


def test_clean_and_sample_redo_nothing_unless_the_rules_changed_and_delete_no_result(expected):
    def results():
        return {path.read_bytes() for path in Path("data").rglob("predictions.parquet")}

    files, scored = file_states(Path("data")), results()
    has_new_rules = Workspace().state()["clean"]["rules_version"] != RULES_VERSION
    assert fanstyle.clean(workers=1).shards_cleaned == (2 if has_new_rules else 0)
    fanstyle.sample(experiments=["traditional", "zero-knowledge"], instances=1, workers=1)
    assert has_new_rules or file_states(Path("data")) == files
    assert results() == scored


def test_the_encoder_gives_the_same_vectors(expected):
    style = fanstyle.load_encoder(encoder_folder()).transform([QUESTION])
    assert np.allclose(style, expected["style"], atol=1e-4)


def test_the_plan_the_manifest_and_the_background_are_read(expected):
    assert set(read_plan(Path("plan.csv"))[0]) <= {row["story_id"] for row in expected["tables"]["listings"]}
    assert len(fanstyle.rebuild("manifest.json").whole) == 2
    for author in (201, 202):
        Path(f"known/{author}").mkdir(parents=True)
        Path(f"known/{author}/work.txt").write_text(make_story(author, 0, 0, 3000).chapters[0].text)
    Path("asked.txt").write_text(make_story(202, 0, 1, 3000).chapters[0].text)
    found = fanstyle.attribute(
        "asked.txt", known="known", settings={"invariant.background": "background.npz"}
    )
    assert found.files[0].author == "202"


def test_work_goes_on_under_the_same_pseudonyms_and_the_forgotten_stay_so(expected):
    new = make_story(101, 1, 50)
    with Workspace().adding("practice") as workspace, StoryStore(workspace) as store:
        store.add(new)
        store.add(FORGOTTEN)
    fanstyle.clean(workers=1)
    before = {row["story_id"]: row["author"] for row in expected["tables"]["stories"]}
    assert dict(rows("SELECT story_id, author FROM stories", "data")) == before | {
        new.story_id: before["101000"]
    }
    assert fanstyle.benchmark(systems="nb", workers=1).ran == 2

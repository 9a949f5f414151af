import pytest

import fanstyle
from fanstyle.benchmarks.studies import calibrating, nested, strangers
from tests.corpora import make_story, rows


def test_a_setting_is_chosen_without_either_author():
    scores = {"ab": (0, 99), "bc": (0, 99), "cd": (60, 50)}
    found = [
        nested.Score(tuple(instance), instance, {"k": setting}, 0, score)
        for instance, own in scores.items()
        for setting, score in enumerate(own)
    ]
    assert {one.instance: one.settings["k"] for one in nested.choose(found)} == {"ab": 0, "bc": 0, "cd": 1}


def test_every_system_has_the_same_budget():
    assert {len(grid) for grid in nested.GRIDS.values()} == {4}


def test_the_study_scores_as_the_benchmark_does(cleaned, tmp_path, monkeypatch, command):
    monkeypatch.setattr(nested, "GRIDS", {"svm-sa": [{}], "invariant": [{}]})
    monkeypatch.setattr(nested, "FEWER_CHUNKS", (2, 1000))
    fanstyle.sample(data=cleaned, experiments="zero-knowledge", instances=2, workers=1)
    fanstyle.benchmark(data=cleaned, systems=["svm-sa", "invariant"], workers=1)
    study = fanstyle.study_nested(cleaned, tmp_path / "study", workers=1)
    found = {(one.system, score.instance): score for one in study.systems for score in one.chosen}
    stored = rows("SELECT system, instance, test, macro_accuracy FROM results", cleaned)
    assert len(stored) == 12
    for system, instance, test, score in stored:
        name = "invariant, no background" if system == "invariant-plain" else system
        assert getattr(found[name, instance], test) == pytest.approx(100 * score)
        assert found["invariant, 1000 chunks", instance] == found["invariant", instance]

    again = command("study", "nested", cleaned, tmp_path / "study")
    assert "swapped, less svm-sa" in again.out
    assert "Jobs to run" not in again.err
    assert "no part 'svm'" in command("study", "nested", cleaned, tmp_path / "study", "svm").err
    assert "is a workspace" in command("study", "nested", cleaned, cleaned).err
    assert command("study", "figure", cleaned, tmp_path / "swap.svg").status == 0
    assert "<svg" in (tmp_path / "swap.svg").read_text()


def test_a_calibration_of_ones_own(tmp_path, monkeypatch, command):
    works, path = tmp_path / "works", tmp_path / "mine.npz"
    for author in range(101, 113):
        for number in range(4):
            (folder := works / str(author) / str(number % 2)).mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.txt").write_text(
                make_story(author, number % 2, number, 900).chapters[0].text
            )
    assert "has 12 authors with two works" in command("study", "calibrate", path, works).err
    for name, value in {"LEAST_AUTHORS": 12, "FOLDS": 2, "ROUNDS": 9, "REPORTED_KNOWN": (1,)}.items():
        monkeypatch.setattr(calibrating, name, value)
    errors = fanstyle.study_calibrate(path, works)
    assert all(row.strangers_doubted > 60 for row in errors.attribute)
    assert errors.compare[0].cllr < 1
    assert fanstyle.compare(*works.glob("101/*/[01].txt"), calibration=path).likelihood_ratio > 1

    monkeypatch.setattr(strangers, "ROUNDS", 1)
    monkeypatch.setattr(strangers, "REPORTED_KNOWN", (4,))
    assert "strangers doubted" in command("study", "strangers", works, 7, "--calibration", path).out
    path.write_text("mine")
    assert "so it stays" in command("study", "calibrate", path, works).err

import pytest

import fanstyle
from fanstyle.benchmarks.studies import nested, strangers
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


def test_strangers_are_never_attributed_rightly(tmp_path, monkeypatch, command):
    for author in (101, 102, 103):
        (tmp_path / str(author)).mkdir()
        for number in range(4):
            text = make_story(author, 0, number).chapters[0].text
            (tmp_path / str(author) / f"{number}.txt").write_text(text)
    assert "8 authors or more, and has 3" in command("study", "strangers", tmp_path).err
    monkeypatch.setattr(strangers, "CANDIDATES", (2,))
    counts = [line.split()[:5] for line in command("study", "strangers", tmp_path, 7).out.splitlines()[2:]]
    assert counts[1::2] == [["candidate", "2", "40", "2", "2"], ["stranger", "2", "40", "4", "0"]]

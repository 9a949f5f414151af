import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

import fanstyle
from fanstyle.benchmarks.scoring.metrics import pan_scores
from tests.corpora import rows
from tests.dataset.pan_folders import write_collection

answers = st.sampled_from(["a", "b", "c", "<UNK>"])


@given(st.lists(st.tuples(answers, answers), max_size=12))
def test_macro_f1_equals_scikit_learns_without_the_unknown_class(pairs):
    truth, predicted = zip(("a", "b"), *pairs, strict=True)
    expected = f1_score(truth, predicted, labels=sorted(set(truth) - {"<UNK>"}), average="macro")
    assert pan_scores(truth, predicted)["macro_f1"] == pytest.approx(expected)


def test_the_answer_files_give_the_stored_score(tmp_path):
    pan, data = write_collection(tmp_path / "pan", open_set=True), tmp_path / "data"
    fanstyle.sample(data=data, experiments="pan", from_=pan, language="es")
    fanstyle.benchmark(data=data, systems=["pan-svm", "ppm5"], workers=1)
    truth = json.loads((pan / "problem00002" / "ground-truth.json").read_text())["ground_truth"]
    stored = rows("SELECT system, macro_f1 FROM results", data)
    assert len(stored) == 2
    for system, score in stored:
        (path,) = data.glob(f"results/pan/*/{system}-*/answers-problem00002.json")
        said = {one["unknown-text"]: one["predicted-author"] for one in json.loads(path.read_text())}
        pairs = [(one["true-author"], said[one["unknown-text"]]) for one in truth]
        assert pan_scores(*zip(*pairs, strict=True))["macro_f1"] == score


def test_pan_svm_gives_the_published_scores_of_2018(tmp_path):
    """Those of the baseline with n = 4 in Custódio's notebook, on Kestemont et al.'s development set."""
    place = os.environ.get("FANSTYLE_PAN")
    if not (folder := place and next(Path(place).glob("pan18-*training*"), None)):
        pytest.skip("FANSTYLE_PAN names no folder that holds PAN 2018's development set")
    fanstyle.sample(data=tmp_path, experiments="pan", from_=folder)
    fanstyle.benchmark(data=tmp_path, systems="pan-svm", settings={"pan-svm.n": 4}, workers=1)
    scores = [
        score for (score,) in rows("SELECT round(macro_f1, 3) FROM results ORDER BY instance", tmp_path)
    ]
    assert scores == [0.516, 0.626, 0.631, 0.747, 0.533, 0.614, 0.451, 0.703, 0.709, 0.593]

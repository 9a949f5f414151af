import json
from types import SimpleNamespace

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fanstyle
from fanstyle.benchmarks.running.evaluation import Problem, Resources
from fanstyle.benchmarks.running.pairs import evaluate_verifier
from fanstyle.benchmarks.running.selection import chosen_jobs
from fanstyle.core.records.instances import Instance, exported_instances
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace
from fanstyle.models.system import NotApplicableError
from tests.corpora import grid_of_stories, rows, store_stories


@pytest.fixture(scope="module")
def paired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    store_stories(folder, grid_of_stories(authors=8, fandoms=2, stories=2))
    fanstyle.clean(data=folder, workers=1)
    fanstyle.sample(data=folder, experiments="verification", pairs=16, workers=1)
    return folder


def evaluated(system, data):
    return evaluate_verifier(lambda: system, Problem(exported_instances(Workspace(data))[0]), Resources())


def test_answers_from_elsewhere_score_as_the_systems_own_and_a_classifier_is_not_applicable(paired, tmp_path):
    done = fanstyle.benchmark(data=paired, systems=["ngram-cosine", "nb"], workers=1)
    assert "cannot judge a pair" in done.report.tables[0].not_applicable["nb"][1]
    [path] = paired.glob("results/verification/*/ngram-cosine-*/predictions.parquet")
    made = read_rows(path)
    lines = [
        json.dumps({"id": f"verification/{row['instance']}/{test}/{number}", "value": row["value"]})
        for test in ("normal", "swapped")
        for number, row in enumerate(one for one in made if one["test"] == test)
    ]
    (tmp_path / "answers.jsonl").write_text("\n".join(reversed(lines)))
    fanstyle.score(tmp_path / "answers.jsonl", data=paired)
    scores = "SELECT count(*) FROM results GROUP BY test, auc, c_at_1, f05u, f1, brier, cllr"
    assert rows(scores, paired) == [(2,), (2,)]


def test_a_users_verifier_gets_two_labels_for_each_pair(paired):
    given = {}
    verifier = SimpleNamespace(
        fit=lambda pairs, same, authors: given.update(same=same, authors=authors),
        predict_proba=lambda pairs: [0.5] * len(pairs),
    )
    results = evaluated(verifier, paired).results
    assert [(row["auc"], row["c_at_1"], row["cllr"]) for row in results] == [(0.5, 0, 1)] * 2
    assert given["same"] == [one == other for one, other in given["authors"]]
    verifier.predict_proba = lambda pairs: [-3] * len(pairs)
    with pytest.raises(fanstyle.FanstyleError, match="between 0 and 1"):
        evaluated(verifier, paired)


def test_a_pipeline_verifies_if_it_reads_pairs(paired):
    gaps = FunctionTransformer(lambda pairs: [[abs(len(one) - len(other))] for one, other in pairs])
    assert len(evaluated(make_pipeline(gaps, LogisticRegression()), paired).results) == 2
    with pytest.raises(NotApplicableError):
        evaluated(make_pipeline(CountVectorizer(), MultinomialNB()), paired)


def test_each_task_has_its_default_systems(paired, _sampled_original, monkeypatch):
    def chosen(instance, *systems, **changes):
        settings = {f"invariant.{name}": value for name, value in changes.items()}
        jobs = chosen_jobs(Workspace(paired), [instance], systems, settings, "quick")
        return [job.variant.system + "*" * bool(job.variant.changed) for job in jobs]

    assert chosen(exported_instances(Workspace(paired))[0]) == [
        "ngram-cosine",
        "delta",
        "invariant",
        "invariant-plain",
    ]
    instance = Instance.read(min(_sampled_original.glob("splits/traditional/*")))
    assert chosen(instance, "invariant", margin=1) == ["invariant*", "invariant-plain*"]
    assert chosen(instance, "invariant", background="strict") == ["invariant*"]
    monkeypatch.setattr("fanstyle.benchmarks.running.selection.MANY_CANDIDATES", 1)
    assert chosen(instance) == ["svm", "nb", "svm-ma", "invariant", "invariant-plain"]


def test_a_verifier_that_drops_its_background_for_the_tests_is_not_marked(paired):
    verifier = SimpleNamespace(fit=lambda pairs, same: None, used_background=True)
    verifier.predict_proba = lambda pairs: setattr(verifier, "used_background", False) or [0.5] * len(pairs)
    assert not evaluated(verifier, paired).used_background

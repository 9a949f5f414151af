import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score, recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import fanstyle
from fanstyle.benchmarks.running.evaluation import Problem, evaluate
from fanstyle.benchmarks.scoring.metrics import macro_scores
from fanstyle.core.records.instances import Instance
from fanstyle.core.text.tokens import fold_quotes
from fanstyle.models.baselines.trigrams import TrigramCounter
from fanstyle.models.invariant.background import StyleBackground
from tests.corpora import grid_of_stories, make_story, rows, store_stories

SWAP = {"experiments": "zero-knowledge", "workers": 1}


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    truth, predicted = zip(*pairs, strict=True)
    macro = {"labels": sorted(set(truth)), "average": "macro", "zero_division": 0}
    expected = recall_score(truth, predicted, **macro), f1_score(truth, predicted, **macro)
    assert tuple(macro_scores(truth, predicted).values()) == pytest.approx(expected)


def test_both_kinds_of_quotation_mark_look_alike_and_apostrophes_stay():
    assert {fold_quotes(f"{a}Don't,{b} I said.") for a, b in ("''", '""', "‘’", "“”")} == {
        '"Don\'t," I said.'
    }


def test_a_system_gets_only_what_its_fit_names(sampled):
    instance, given = Instance.read(min(sampled.glob("splits/zero-knowledge/*"))), {}

    class Asking:
        def fit(self, texts, authors, domains, validation):
            given.update(domains=domains, validation=validation, author=authors[0])

        def predict(self, texts):
            return [given["author"]] * len(texts)

    results = evaluate(Asking, Problem(instance)).results
    assert [row["macro_accuracy"] for row in results] == [0.5, 0.5]
    assert given["domains"] == [row["fandom"] for row in instance.rows("train")]
    assert [len(part) for part in given["validation"]] == [4, 4, 4]
    normal, swapped = evaluate(
        lambda: make_pipeline(CountVectorizer(), MultinomialNB()), Problem(instance)
    ).results
    assert (normal["macro_accuracy"], swapped["macro_accuracy"]) == (1, 0)


def test_results_follow_from_the_predictions_in_every_experiment(sampled):
    assert fanstyle.benchmark(data=sampled, systems="nb", workers=1).ran == 12
    recomputed = """
        SELECT experiment, instance, train_chunks, target, test, round(avg(recall), 9) FROM (
            SELECT experiment, instance, train_chunks, target, test,
                if(target = 'author', author, fandom) AS truth, avg((predicted = truth)::INT) AS recall
            FROM predictions GROUP BY ALL
        ) GROUP BY ALL ORDER BY ALL"""
    stored = """
        SELECT experiment, instance, train_chunks, target, test, round(macro_accuracy, 9)
        FROM results ORDER BY ALL"""
    assert rows(recomputed, sampled) == rows(stored, sampled)
    curve = "SELECT DISTINCT train_chunks FROM results WHERE experiment = 'learning-curve' ORDER BY 1"
    assert rows(curve, sampled) == [(4,), (8,), (12,), (24,), (48,)]
    assert rows("SELECT DISTINCT experiment FROM results WHERE target = 'domain'", sampled) == [("probe",)]


def test_done_jobs_are_skipped_and_other_settings_stand_beside_them(sampled):
    assert fanstyle.benchmark(data=sampled, systems="svm-ma", **SWAP).ran == 2
    assert fanstyle.benchmark(data=sampled, systems="svm-ma", settings={"svm-ma.k": "300"}, **SWAP).ran == 0
    done = fanstyle.benchmark(data=sampled, systems="svm-ma", settings={"svm-ma.k": 10}, **SWAP)
    assert [row.label for row in done.report.tables[0].rows] == ["svm-ma", "svm-ma (k=10)"]


def test_results_go_when_their_splits_change(sampled):
    fanstyle.benchmark(data=sampled, systems="nb", **SWAP)
    store_stories(
        sampled, [make_story(author, fandom, 9) for author in range(101, 105) for fandom in range(4)]
    )
    fanstyle.clean(data=sampled, workers=1)
    fanstyle.sample(data=sampled, instances=2, **SWAP)
    assert rows("FROM results", sampled) == []
    assert not (sampled / "results" / "report.html").exists()


def test_one_failed_job_stops_no_other(sampled, command):
    cut = min(sampled.glob("splits/zero-knowledge/*/train.parquet"))
    cut.write_bytes(b"PAR1")
    outcome = command(
        "benchmark", "--data", sampled, "--experiment=zero-knowledge", "--system=nb", "--workers=1"
    )
    assert outcome.status == 1
    assert str(cut) in outcome.err
    assert rows("SELECT count(DISTINCT instance) FROM results", sampled) == [(1,)]


def test_settings_are_swept_and_trigrams_counted_once_for_all_that_share_them(sampled, monkeypatch):
    counted, count = [], TrigramCounter.fit_transform
    monkeypatch.setattr(TrigramCounter, "fit_transform", lambda *given: counted.append(1) or count(*given))
    done = fanstyle.benchmark(data=sampled, systems=["svm", "nb"], settings={"svm.c": "0.5,1"}, **SWAP)
    assert [row.label for row in done.report.tables[0].rows] == ["svm", "svm (c=0.5)", "nb"]
    assert (done.ran, len(counted)) == (6, 2)


OWN = """
class Constant:
    def __init__(self, last=False):
        self.last = last

    def fit(self, texts, authors, unlabelled):
        self.author = sorted(authors)[-self.last]

    def predict(self, texts):
        return [self.author] * len(texts)

class Mute(Constant):
    def predict(self, texts):
        return []

an_object = Constant()
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(OWN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path / "mine.py"
    sys.modules.pop("mine", None)


def test_a_users_system_runs_with_its_settings_and_again_when_it_changes(sampled, own):
    run = {"data": sampled, "systems": "mine:Constant", "settings": {"mine:Constant.last": "true"}} | SWAP
    done = fanstyle.benchmark(**run | {"workers": 2})
    assert [(row.label, row.normal) for row in done.report.tables[0].rows] == [
        ("mine:Constant (last=True) †", 50)
    ]
    assert fanstyle.benchmark(**run).ran == 0
    own.write_text(OWN + "# changed")
    assert fanstyle.benchmark(**run).ran == 2


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--system=absent:Class", "No module named 'absent'"),
        ("--system=mine:Absent", "no attribute 'Absent'"),
        ("--system=mine:an_object", "is an object"),
        ("--system=mine:Mute", "0 answers"),
        ("--system=fractions:Fraction", "no method fit"),
        ("--system=../mine:Constant", "There is no system"),
        ("--system=nb --preset=huge", "no preset 'huge'"),
        ("--system=nb --device=tpu", "no device 'tpu'"),
        ("--system=encoder1 --set=encoder1.units=0", "units must be at least 1"),
        ("--system=encoder1 --set=encoder1.splice=maybe", "takes a value like True"),
    ],
)
def test_a_system_that_cannot_run_is_refused_with_the_cause(sampled, own, command, flag, message):
    outcome = command(
        "benchmark", "--data", sampled, "--experiment=traditional", "--workers=1", *flag.split()
    )
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_copied_splits_run_without_scrapy_and_duckdb(sampled, tmp_path):
    shutil.copytree(sampled / "splits", tmp_path / "gpu" / "splits")
    script = "import sys; sys.modules.update(duckdb=None, scrapy=None); from fanstyle import cli; cli.main()"
    arguments = [
        "benchmark",
        "--data",
        tmp_path / "gpu",
        "--system=nb",
        "--experiment=traditional",
        "--workers=1",
    ]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert rows("SELECT count(*) FROM results", tmp_path / "gpu") == [(2,)]


def test_one_pair_of_authors_gets_no_interval_however_many_instances(tmp_path, command):
    store_stories(tmp_path, grid_of_stories(authors=2, fandoms=3, stories=4))
    fanstyle.clean(data=tmp_path, workers=1)
    fanstyle.sample(data=tmp_path, instances=4, **SWAP)
    done = command("benchmark", "--data", tmp_path, "--system", "invariant", "--workers", 1)
    assert fanstyle.report(data=tmp_path).tables[0].rows[0].interval("swapped").low is None
    assert "Too few sets of authors" in done.out
    assert "invariant used the shipped background on 4 of the instances." in done.out


def test_results_are_made_again_when_a_systems_file_changes(sampled, tmp_path):
    def ran(*authors):
        texts = [make_story(author, fandom, 0).chapters[0].text for author in authors for fandom in (0, 1)]
        StyleBackground.fit(texts, "aabb", "pqrs", "en").save(tmp_path / "own.npz")
        settings = {"invariant.background": tmp_path / "own.npz"}
        return fanstyle.benchmark(data=sampled, systems="invariant", settings=settings, **SWAP).ran

    assert [ran(201, 202), ran(201, 202), ran(203, 204)] == [2, 0, 2]


def test_an_answer_that_is_no_label_is_an_error_and_no_score(sampled):
    numbers = SimpleNamespace(fit=lambda texts, authors: None, predict=lambda texts: [0] * len(texts))
    with pytest.raises(fanstyle.FanstyleError, match="answered '0'"):
        evaluate(lambda: numbers, Problem(Instance.read(min(sampled.glob("splits/zero-knowledge/*")))))


def test_a_setting_given_twice_is_refused(sampled, command):
    done = command("benchmark", "--data", sampled, "--set", "svm.c=1", "--set", "svm.c=10")
    assert (done.status, "given twice" in done.err) == (2, True)

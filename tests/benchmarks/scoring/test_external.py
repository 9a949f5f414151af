import csv
import gzip
import json
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import fanstyle
from fanstyle.benchmarks.scoring.external import answered_instances
from fanstyle.benchmarks.scoring.metrics import CandidateScores, score_texts
from fanstyle.core.records.instances import Instance, finished_jobs, read_job
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import rows

SWAP = {"experiments": "zero-knowledge"}


def model():
    return make_pipeline(CountVectorizer(analyzer="char", ngram_range=(2, 2)), MultinomialNB(alpha=50))


def folded(text):
    return re.sub(r"[“”„]|(?<!\w)['‘’]|['‘’](?!\w)", '"', text)


def predictions(folder):
    """As a user would make them, with nothing of fanstyle."""
    train = pq.read_table(folder / "train.parquet").to_pydict()
    fitted, made = model().fit(list(map(folded, train["text"])), train["author"]), []
    for split in ("test", "test_swapped"):
        for row in pq.read_table(folder / f"{split}.parquet").to_pylist():
            scores = dict(
                zip(
                    fitted.classes_.tolist(),
                    fitted.predict_proba([folded(row["text"])])[0].tolist(),
                    strict=True,
                )
            )
            names = {"experiment": folder.parent.name, "instance": folder.name, "story": row["story"]}
            made.append(
                names | {"chunk": row["chunk"], "predicted": max(scores, key=scores.get), "scores": scores}
            )
    return made


def write_lines(path, made):
    path.write_text("\n".join(map(json.dumps, made)))
    return path


def test_a_model_run_outside_gets_the_row_that_it_gets_inside_and_only_forget_removes_it(sampled, tmp_path):
    fanstyle.export(tmp_path / "export", data=sampled, **SWAP)
    made = [row for folder in tmp_path.glob("export/zero-knowledge/*") for row in predictions(folder)]
    file = write_lines(tmp_path / "outside.jsonl", made)
    fanstyle.score(file, data=sampled, background=True)
    done = fanstyle.benchmark(data=sampled, systems=f"{__name__}:model", workers=1, **SWAP)
    outside, inside = done.report.tables[0].rows
    assert (outside.system, outside.by_instance) == ("outside", inside.by_instance)
    stored = "SELECT map_values(scores)[1] FROM predictions WHERE system {} 'outside' ORDER BY ALL"
    assert np.allclose(rows(stored.format("="), sampled), rows(stored.format("!="), sampled), 1e-9, 0)
    records = [read_job(folder) for folder in finished_jobs(Workspace(sampled))]
    assert {(one.scored_file, one.used_background) for one in records} == {
        ("outside.jsonl", True),
        (None, False),
    }

    [(story,)] = rows(f"SELECT story_id FROM stored.stories WHERE story = '{made[0]['story']}'", sampled)
    fanstyle.forget(data=sampled, stories=story)
    assert not list(sampled.glob(f"results/zero-knowledge/{made[0]['instance']}/scored-*"))


@pytest.fixture(scope="module")
def answered(_sampled_original):
    instance = Instance.read(min(_sampled_original.glob("splits/zero-knowledge/*")))
    made = predictions(instance.folder)
    return made, lambda path: list(answered_instances(path, [instance])[0].scored(path))


def test_every_format_reads_alike(answered, tmp_path):
    made, scored = answered
    expected = scored(write_lines(tmp_path / "a.jsonl", made))
    pq.write_table(pa.Table.from_pylist(made), tmp_path / "a.parquet")
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(json.dumps(made[::-1], indent=1).encode()))
    with (tmp_path / "a.csv").open("w", encoding="utf-16", newline="") as file:
        table = csv.writer(file, delimiter=";")
        table.writerows(
            [["My run"], ["", "Story", "Chunk", *(f"score:{name}" for name in made[0]["scores"])]]
        )
        for row in made:
            numbers = (str(float(one)).replace(".", ",") for one in (row["chunk"], *row["scores"].values()))
            table.writerow([0, row["story"], *numbers])
    assert [scored(tmp_path / name) for name in ("a.parquet", "a.json.gz", "a.csv")] == [expected] * 3


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda made: made[1:], "missing rows of the normal test .*: story {story}, chunk {chunk}"),
        (lambda made: [made[0], *made], "line 2: story {story}, chunk {chunk} .* repeated from line 1"),
        (lambda made: [made[0] | {"chunk": 99}, *made], "line 1: story {story}, chunk 99 is extra"),
        (lambda made: [made[0] | {"test": "swapped"}], "not in the test 'swapped'"),
        (lambda made: [made[0] | {"predicted": 0}, *made[1:]], "line 1: '0' is no candidate"),
        (lambda made: [made[0] | {"scores": None}, *made[1:]], "line 1: it has no scores"),
        (lambda made: [made[0] | {"instance": "other"}], "no splits of 'zero-knowledge/other'"),
        (lambda made: [], "has no rows"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(answered, tmp_path, spoil, cause):
    made, scored = answered
    with pytest.raises(fanstyle.FanstyleError, match=cause.format(**made[0])):
        scored(write_lines(tmp_path / "a.jsonl", spoil(made)))


def test_other_predictions_of_one_name_set_the_earlier_aside(answered, sampled, tmp_path, monkeypatch):
    monkeypatch.setattr("fanstyle.api.scoring.write_report", lambda _: None)
    monkeypatch.setattr("fanstyle.api.scoring.refresh_database", lambda _: None)
    made, path = answered[0], tmp_path / "svm.jsonl"
    with pytest.raises(fanstyle.FanstyleError, match="--system NAME"):
        fanstyle.score(write_lines(path, made), data=sampled)
    with pytest.raises(fanstyle.FanstyleError, match=r"missing all rows of zero-knowledge/\w+-02.*--partial"):
        fanstyle.score(path, data=sampled, system="other")
    assert not list(sampled.glob("results/*/*/scored-*"))
    runs = made, made, [row | {"scores": None} for row in made]
    replaced = [
        fanstyle.score(write_lines(path, one), data=sampled, system="../a/b", partial=True).replaced
        for one in runs
    ]
    assert replaced == [0, 0, 1]
    [earlier] = sampled.glob("set-aside/results/*/*/*/predictions.parquet")
    assert all(row["scores"] for row in read_rows(earlier))


def test_ranks_weigh_authors_alike_and_ties_share_theirs(_sampled_original):
    instance = Instance.read(min(_sampled_original.glob("splits/traditional/*")))
    matrix = np.array([[9, 0, 0, 0, 0, 0, 0], [1, 2, 2, 2, 2, 2, 0], [5, 5, 5, 0, 0, 0, 0]], float)
    truth = [{"author": name} for name in "aab"]
    measures, made = score_texts(instance, truth, "author", "aba", CandidateScores(list("abcdefg"), matrix))
    assert [row["rank"] for row in made] == [1, 6, 2]
    assert (measures["top5"], measures["mrr"]) == pytest.approx((0.75, ((1 + 1 / 6) / 2 + 1 / 2) / 2))

import json
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fanstyle.benchmarks.scoring.verification import verification_scores, weighted_scores
from tests.models.baselines.plain_ngram_cosine import plain_scores

ANSWERS = st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.2, 0.5, 0.7, 1]), st.integers(0, 2)))


@settings(max_examples=20)
@given(ANSWERS)
def test_scores_equal_the_plain_ones_of_the_pairs_repeated_by_their_weights(answers):
    same, values, weights = zip((True, 0.5, 1), (False, 0.5, 1), *answers, strict=True)
    expected = plain_scores(*(np.repeat(one, weights).tolist() for one in (same, values)))
    found = weighted_scores(same, values, [weights])
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)


def test_cllr_is_1_for_silence_and_weighs_both_kinds_alike():
    assert verification_scores([1, 0, 0], [0.5] * 3)["cllr"] == 1
    expected = (log2(1 + 1 / 4) + log2(1 + 1 / 3)) / 2
    assert verification_scores([1, 0, 0], [0.8, 0.25, 0.25])["cllr"] == pytest.approx(expected)


@pytest.fixture
def score(tmp_path, command):
    def run(*answers):
        truth = [{"id": name, "same": name in "ab", "authors": ["1", "2"]} for name in "abcd"]
        (tmp_path / "truth.jsonl").write_text("\n".join(map(json.dumps, truth)))
        lines = (json.dumps({"id": name, "value": value}) for name, value in answers)
        (tmp_path / "answers.jsonl").write_text("\n".join(lines))
        return command("score", tmp_path / "answers.jsonl", "--truth", tmp_path / "truth.jsonl", "--json")

    return run


def test_pans_files_need_no_workspace_and_a_missing_answer_is_none(score):
    done = score(("a", [0.9]), ("b", 0.4), ("d", 0.1))
    assert json.loads(done.out) == verification_scores([1, 1, 0, 0], [0.9, 0.4, 0.5, 0.1])
    assert (json.loads(done.out)["c_at_1"], "'c'" in done.err) == (0.625, True)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (("e", 1), "no pair 'e'"),
        (("a", 1), "repeated from line 1"),
        (("b", 7), "between"),
        (("b", "?"), "no number"),
    ],
)
def test_a_bad_answer_is_refused_with_its_line(score, answer, cause):
    done = score(("a", 1), answer)
    assert (done.status, "answers.jsonl, line 2" in done.err, cause in done.err) == (2, True, True), done.err

import json

import pytest

from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.training import fit
from fanstyle.cleaning.training.evaluation import Score, evaluate
from fanstyle.cleaning.training.fit import train
from fanstyle.core.errors import FanstyleError
from tests.cleaning.samples import BODY, in_middle

WORDS = len(" ".join(BODY).split())
STORY = ["story"] * len(BODY)


def labelled(tmp_path, *chapters):
    path = tmp_path / "labels.jsonl"
    path.write_text("\n".join(one if isinstance(one, str) else json.dumps(one) for one in chapters))
    return path


def test_scores_count_words_overall_and_by_language(tmp_path):
    path = labelled(
        tmp_path,
        {
            "language": "en",
            "paragraphs": ["A/N: please review", "* * *", *BODY],
            "labels": ["note", "separator", *STORY],
        },
        {
            "language": "xx",
            "paragraphs": in_middle("He ran (A/N: fast) home (very far) today.", "Chapter 1"),
            "labels": [*STORY, "story", "story"],
            "inline": [[5, "(A/N: fast)"], [5, "(very far)"]],
        },
    )
    assert evaluate(path, CleanOptions()) == [
        Score("all", 2, 7, 2 * WORDS + 6, 1 - 2 / 7, 2 / (2 * WORDS + 6), 0.5),
        Score("en", 1, 3, WORDS, 1.0, 0.0, 1.0),
        Score("xx", 1, 4, WORDS + 6, 0.5, 2 / (WORDS + 6), 0.0),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not a JSON object"),
        ({"paragraphs": ["a"]}, '"labels" is missing'),
        ({"paragraphs": ["a"], "labels": []}, "1 paragraphs and 0 labels"),
        ({"paragraphs": ["a"], "labels": ["Note"]}, "'Note' is none of"),
        ({"paragraphs": ["a"], "labels": ["story"], "inline": [[0, "b"]]}, '"inline"'),
        ({"paragraphs": ["a"], "labels": ["story"], "author": 3}, '"author" is not text'),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    path = labelled(tmp_path, {"paragraphs": BODY, "labels": STORY}, "", line)
    with pytest.raises(FanstyleError, match=rf"labels\.jsonl, line 3: .*{cause}"):
        evaluate(path, CleanOptions())


def test_a_missing_or_empty_file_is_named(tmp_path):
    with pytest.raises(FanstyleError, match="cannot be read"):
        evaluate(tmp_path / "absent.jsonl", CleanOptions())
    with pytest.raises(FanstyleError, match="no labelled chapters"):
        evaluate(labelled(tmp_path), CleanOptions())


def test_training_refuses_too_few_authors_and_to_overwrite_its_input(tmp_path):
    path = labelled(tmp_path, {"paragraphs": BODY, "labels": STORY})
    with pytest.raises(FanstyleError, match="at least 5 authors"):
        train([path], tmp_path / "model.json")
    with pytest.raises(FanstyleError, match="would overwrite"):
        train([path], path)
    thesis = tmp_path / "thesis.json"
    thesis.write_text("{}")
    with pytest.raises(FanstyleError, match="is no note model"):
        train([path], thesis)
    assert thesis.read_text() == "{}"


def test_prose_is_scored_apart_from_the_chapters(tmp_path):
    path = labelled(tmp_path, {"paragraphs": BODY, "labels": STORY}, {"prose": "\n".join(BODY * 2)})
    overall, _, prose = evaluate(path, CleanOptions())
    assert (overall.story_words, prose.language, prose.story_words) == (WORDS, "prose", 2 * WORDS)


def test_a_retrained_model_learns_a_new_kind_of_note(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "_RECOMBINED", 25)
    monkeypatch.setattr(fit, "FOLDS", 2)
    chapter = {"paragraphs": ["Zorb had quenched his vlimmer.", *BODY], "labels": ["note", *STORY]}
    path = labelled(tmp_path, *(chapter | {"author": f"writer{number}"} for number in range(6)))
    assert evaluate(path, CleanOptions())[0].notes_removed == 0
    assert train([path], tmp_path / "model.json")[0].notes_removed == 1
    assert evaluate(path, CleanOptions(model=tmp_path / "model.json"))[0].notes_removed == 1
    assert "vlimmer" not in (tmp_path / "model.json").read_text()

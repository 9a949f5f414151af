"""Small inputs that a cleaner is apt to spoil: which lines go, and nothing else."""

import json

import pytest

from tests.cleaning.samples import BODY, cleaned, story


def removed(text, **fields):
    return [
        text[span.start : span.stop] for span in cleaned(story([text], source="table", **fields))[0].removals
    ]


def rows_of(shared_data, name):
    return map(json.loads, (shared_data / "downloads" / "small" / name).read_text("utf-8").splitlines())


@pytest.mark.parametrize(
    "sentence",
    [
        "The coach left at noon, and nobody in the yard cheered.",
        "A door slammed somewhere, and the lamp flickered.",
        "Tam Reed had studied the charter, and knew his rights.",
        "Maud had written the letter, and sealed her part of it.",
    ],
)
def test_a_sentence_of_narration_stays_at_either_end(sentence):
    assert removed("\n".join([sentence, *BODY])) == removed("\n".join([*BODY, sentence])) == []


def test_a_first_line_goes_with_its_separator_alone(shared_data):
    for row in rows_of(shared_data, "disclaimer_first_line.jsonl"):
        first, second, *_ = row["text"].split("\n")
        assert removed(row["text"], fandom=row["fandom"]) == [first, *[second] * (second == "* * *")]


def test_a_cell_of_html_loses_no_paragraph(shared_data):
    (row,) = rows_of(shared_data, "html_cells.jsonl")
    assert removed(row["text"], fandom=row["fandom"]) == []


def test_a_poem_keeps_its_lines(shared_data):
    (row,) = rows_of(shared_data, "poem_after_note.jsonl")
    assert removed(row["text"], title=row["title"]) == row["text"].split("\n")[:2]

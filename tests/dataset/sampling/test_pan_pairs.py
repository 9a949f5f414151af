import json

import pytest

import fanstyle
from fanstyle.core.records.instances import Instance, pairs_of


def write_set(folder, name, authors, *, are_named=True):
    """Each author has a pair of their own, and one with the next."""
    pairs = [(one, other) for at, one in enumerate(authors) for other in authors[at : at + 2]]
    lines, truth = [], []
    for number, (one, other) in enumerate(pairs):
        lines.append(
            {"id": f"p{number}", "fandoms": ["P", "Q"], "pair": [f"A/N: {one}, 1.", f"“{other}”, 2."]}
        )
        truth.append(
            {"id": f"p{number}", "same": one == other} | ({"authors": [one, other]} if are_named else {})
        )
    folder.mkdir(exist_ok=True)
    for ending, objects in ("", lines), ("-truth", truth[::-1]):
        (folder / f"{name}{ending}.jsonl").write_text("".join(json.dumps(one) + "\n" for one in objects))
    return [(*line["pair"], known["same"]) for line, known in zip(lines, truth, strict=True)]


def sample(tmp_path, **options):
    (sampled,) = fanstyle.sample(data=tmp_path / "data", from_=tmp_path / "pan", **options)
    instance = Instance.read(sampled.folders[0])
    assert not fanstyle.verify(data=tmp_path / "data", workers=1).faults
    return sampled, {split: pairs_of(instance.rows(split)) for split in instance.manifest.splits}


def as_published(pairs):
    return [(one["text"], other["text"], one["author"] == other["author"]) for one, other in pairs]


@pytest.mark.parametrize("are_named", [True, False])
def test_two_sets_are_taken_as_they_are(tmp_path, are_named):
    train = write_set(tmp_path / "pan", "pan20-training-small", "abcd", are_named=are_named)
    test = write_set(tmp_path / "pan", "pan20-test", "wxyz", are_named=are_named)
    sampled, splits = sample(tmp_path)
    assert (sampled.experiment, sampled.exported) == ("pan-verification", 1)
    assert {split: as_published(pairs) for split, pairs in splits.items()} == {"train": train, "test": test}
    assert sample(tmp_path, experiments="verification")[0].exported == 0


def test_one_set_is_divided_with_no_author_on_both_sides(tmp_path):
    published = write_set(tmp_path / "pan", "pairs", [f"author {n}" for n in range(60)])
    _, splits = sample(tmp_path, pairs=20)
    trained, tested = ({row["author"] for pair in pairs for row in pair} for pairs in splits.values())
    assert trained.isdisjoint(tested)
    assert all(len(pairs) == 20 and set(as_published(pairs)) <= set(published) for pairs in splits.values())


def test_a_test_text_leaves_training_and_bad_lines_are_named(tmp_path):
    write_set(tmp_path / "pan", "train", "abcw")
    test = write_set(tmp_path / "pan", "test", "wxyz")
    with (tmp_path / "pan" / "test.jsonl").open("a") as file:
        file.write('{"id": "new", "pair": ["a", "b"]}\n{"id": "p0", "pair": ["a", "b"]}\n{"id": 7}\n{"id\n')
    sampled, splits = sample(tmp_path)
    assert as_published(splits["test"]) == test
    assert "w" not in {row["author"] for pair in splits["train"] for row in pair}
    assert [problem.place.rpartition(" ")[2] for problem in sampled.skipped] == ["8", "9", "10", "11"]


def test_sets_whose_roles_are_unclear_are_refused(tmp_path):
    for name in "one", "two":
        write_set(tmp_path / "pan", name, "abcd")
    with pytest.raises(fanstyle.FanstyleError, match=r"one\.jsonl, two\.jsonl"):
        sample(tmp_path)
    assert not (tmp_path / "data").exists()

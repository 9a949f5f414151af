"""PAN's formats: an attribution problem for each test of each instance, and files of pairs to verify."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.core.progress import progress
from fanstyle.core.records.instances import TEST_SPLITS, Instance, pairs_of
from fanstyle.core.storage.files import Row
from fanstyle.dataset.corpus.texts import text_hash

_PAN_LANGUAGES = {"es": "sp"}


def export_pan(instances: Sequence[Instance], folder: Path) -> None:
    """PAN has no validation split, and no problem whose target is the fandom."""
    paired = [instance for instance in instances if instance.design.is_verification]
    tests = [
        (instance, test)
        for instance in instances
        for test, split in TEST_SPLITS.items()
        if instance.has(split)
        and instance.manifest.target == "author"
        and not instance.design.is_verification
    ]
    if not (tests or paired):
        raise FanstyleError("A probe is no attribution problem, so PAN's format cannot hold it.")
    for instance in paired:
        for name, split in ({"train": "train"} | TEST_SPLITS).items():
            if instance.has(split):
                _write_pairs(folder, f"{instance.place}/{name}", instance.rows(split))
    if tests:
        _write_collection(folder, tests)


def _write_collection(folder: Path, tests: list[tuple[Instance, str]]) -> None:
    collection = []
    with progress("Exporting", len(tests)) as bar:
        for number, (instance, test) in enumerate(tests, start=1):
            name, language = f"problem{number:05}", instance.language
            _write_problem(folder / name, instance, instance.rows(TEST_SPLITS[test]))
            origin = {"experiment": instance.experiment, "instance": instance.name, "test": test}
            collection.append(
                {
                    "problem-name": name,
                    "language": _PAN_LANGUAGES.get(language, language),
                    "encoding": "UTF-8",
                }
                | origin
                | {"synthetic": instance.manifest.synthetic}
            )
            bar.advance()
    _write_json(folder / "collection-info.json", collection)


def rows_in_pan(instance: Instance) -> list[Row]:
    """Those that `export_pan` writes."""
    splits = filter(instance.has, ("train", *TEST_SPLITS.values()))
    return [row for split in splits for row in instance.rows(split) if instance.manifest.target == "author"]


def _write_problem(folder: Path, instance: Instance, unknown: list[Row]) -> None:
    candidates = {name: f"candidate{n:05}" for n, name in enumerate(instance.manifest.authors, start=1)}
    numbers: Counter[str] = Counter()
    fandoms, truth = [], []
    for row in instance.rows("train"):
        candidate = candidates[row["author"]]
        numbers[candidate] += 1
        name = f"known{numbers[candidate]:05}"
        _write(folder / candidate / f"{name}.txt", row["text"])
        fandoms.append({"true-author": candidate, "known-text": name, "fandom": row["fandom"]})
    # A split lists one author after the other, and a file's number must not give the answer away.
    for number, row in enumerate(sorted(unknown, key=lambda row: text_hash(row["text"])), start=1):
        name = f"unknown{number:05}.txt"
        _write(folder / "unknown" / name, row["text"])
        truth.append({"unknown-text": name, "true-author": candidates[row["author"]]})
    authors = [{"author-name": candidate} for candidate in candidates.values()]
    _write_json(folder / "problem-info.json", {"unknown-folder": "unknown", "candidate-authors": authors})
    _write_json(folder / "ground-truth.json", {"ground_truth": truth})
    _write_json(folder / "fandom-info.json", fandoms)


def _write_pairs(folder: Path, place: str, rows: list[Row]) -> None:
    """A pair's id is its place and its number, by which `score` finds it again."""
    (folder / place).mkdir(parents=True)
    with (
        (folder / place / "pairs.jsonl").open("wb") as pairs,
        (folder / place / "truth.jsonl").open("wb") as truth,
    ):
        for number, pair in enumerate(pairs_of(rows)):
            authors, fandoms, texts = ([row[name] for row in pair] for name in ("author", "fandom", "text"))
            pair_id = f"{place}/{number}"
            pairs.write(_line({"id": pair_id, "fandoms": fandoms, "pair": texts}))
            truth.write(_line({"id": pair_id, "same": authors[0] == authors[1], "authors": authors}))


def _line(content: Row) -> bytes:
    return json.dumps(content).encode() + b"\n"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _write_json(path: Path, content: object) -> None:
    _write(path, json.dumps(content, indent=2))

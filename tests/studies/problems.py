"""The zero-knowledge instances of a workspace over one table of chunks, so that each is featurised once."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from fanstyle.benchmarks.scoring.metrics import macro_scores
from fanstyle.core.records.instances import Instance, open_splits, require_instances
from fanstyle.core.storage.files import read_json, write_json
from fanstyle.core.text.tokens import fold_quotes

TESTS = {"normal": "test", "swapped": "test_swapped"}


@dataclass(frozen=True)
class Table:
    columns: dict[str, np.ndarray]  # text, author, fandom and story of every distinct chunk
    instances: dict[str, Instance]
    rows: dict[str, dict[str, np.ndarray]]  # by instance and split

    def column(self, name, rows):
        return self.columns[name][rows].tolist()

    def pair(self, instance):
        return tuple(sorted(self.instances[instance].manifest["authors"]))

    def accuracy(self, rows, predicted):
        return 100 * macro_scores(self.column("author", rows), list(predicted))["macro_accuracy"]


@cache
def load_table(data: Path, out: Path) -> Table:
    instances = {one.name: one for one in require_instances(open_splits(data), ["zero-knowledge"])}
    stored = out / "chunks.json"
    if not stored.exists():
        write_json(stored, _gather(instances))
    content = read_json(stored)
    if content["data"] != [one.manifest["data"] for one in instances.values()]:
        raise SystemExit(f"{out} holds a study of other instances. Name another folder.")
    rows = {
        name: {split: np.array(own) for split, own in one.items()} for name, one in content["rows"].items()
    }
    return Table({name: np.array(one, object) for name, one in content["columns"].items()}, instances, rows)


def _gather(instances):
    numbers, rows = {}, {name: {} for name in instances}
    columns = {name: [] for name in ("text", "author", "fandom", "story")}
    for name, instance in instances.items():
        for split in ("train", *TESTS.values()):  # no system here learns from the validation split
            rows[name][split] = []
            for row in instance.rows(split):
                if (key := (row["story"], row["chunk"])) not in numbers:
                    numbers[key] = len(numbers)
                    for column, values in columns.items():
                        values.append(fold_quotes(row[column]) if column == "text" else row[column])
                rows[name][split].append(numbers[key])
    return {"data": [one.manifest["data"] for one in instances.values()], "columns": columns, "rows": rows}

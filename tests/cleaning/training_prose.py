"""Writes the prose without notes that the shipped model's prose filter learns from.

python -m tests.cleaning.training_prose SHARED_DATA prose.jsonl
fanstyle clean --train SHARED_DATA/cleaning/chapters.jsonl --train prose.jsonl --model model.json
"""

import hashlib
import json
import sys
from pathlib import Path

import pyarrow.parquet as pq

PARAGRAPHS = 40  # of each text


def is_held_out(author):
    """Half of the writers are only ever measured."""
    return hashlib.sha256(author.encode()).digest()[0] % 2 == 1


def is_trained_on(author):
    """Half of the others are trained on, and the rest serve to try out changes."""
    return not is_held_out(author) and hashlib.sha256(author.encode()).digest()[1] % 2 == 0


def write_prose(shared_data, path):
    with path.open("w", encoding="utf-8") as file:
        for table in ("news/articles.parquet", "pool/excerpts.parquet"):
            for row in pq.read_table(shared_data / table).to_pylist():
                if is_trained_on(row["author"]):
                    paragraphs = list(filter(str.strip, row["text"].split("\n")))[:PARAGRAPHS]
                    print(json.dumps({"author": row["author"], "prose": "\n".join(paragraphs)}), file=file)


if __name__ == "__main__":
    write_prose(*map(Path, sys.argv[1:]))

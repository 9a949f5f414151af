"""Heads trained in batches, against the paper's update after every token, on real vectors.

The texts are of ten novelists of the pool, and problem 2 of PAN 2018's development set if FANSTYLE_PAN holds
it. Each set takes a quarter of an hour, most of it for the updates after every token.
"""

import argparse
import json
import os
import random
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch

from fanstyle.core.decoding import decode
from fanstyle.core.text.tokens import fold_quotes
from fanstyle.models.language_models.cache import VectorCache
from fanstyle.models.mhc.heads import commonest, examples, train_head
from fanstyle.models.mhc.pretrained import Bert
from tests.speed.measuring import show

POOL = Path(__file__).parents[3] / "shared" / "data" / "pool" / "excerpts.parquet"
PIECE, STRIDE = 100, 25  # predicted tokens; one of PAN's 21 whole texts alone is five points of accuracy


def pan_texts(problem):
    """Each author's known and unknown texts."""
    truth = json.loads((problem / "ground-truth.json").read_bytes())["ground_truth"]
    for author in sorted(problem.glob("candidate*")):
        unknown = [
            problem / "unknown" / row["unknown-text"] for row in truth if row["true-author"] == author.name
        ]
        yield [[decode(file.read_bytes()) for file in files] for files in (sorted(author.iterdir()), unknown)]


def pool_texts():
    """Passages of two books of each author are known, and those of two others unknown."""
    books = defaultdict(list)
    for book in pq.read_table(POOL).to_pylist():
        books[book["author"]].append(book)
    authors = [author for author in sorted(books) if len(books[author]) >= 4]
    random.Random(0).shuffle(authors)
    for author in authors[:10]:
        own = sorted(books[author], key=lambda book: book["fandom"])
        yield list(passages(own[:2], 3)), list(passages(own[-2:], 4))


def passages(books, count):
    for book in books:
        words = fold_quotes(book["text"]).split()
        yield from (" ".join(words[number * (len(words) // count) :][:300]) for number in range(count))


def entropies(heads, parts):
    return np.array(
        [[head.entropy(vectors.float(), targets).item() for head in heads] for vectors, targets in parts]
    )


def accuracies(heads, known, unknown):
    """In percent, from the examples of each known text, and of each unknown one with its author."""
    whole = [((text.vectors, text.targets), author) for text, author in unknown]
    pieces = [
        ((vectors[first : first + PIECE], targets[first : first + PIECE]), author)
        for (vectors, targets), author in whole
        for first in range(0, len(targets) - PIECE + 1, STRIDE)
    ]
    on_known = entropies(heads, [(text.vectors, text.targets) for text in known]).mean(axis=0)
    found = {}
    for name, asked in (("texts", whole), ("pieces", pieces)):
        parts, authors = zip(*asked, strict=True)
        measured = entropies(heads, parts)
        for corpus, bias in (("K", on_known), ("U", measured.mean(axis=0))):
            found[f"{len(asked)} {name}, C = {corpus}"] = 100 * np.mean(
                (measured - bias).argmin(axis=1) == authors
            )
    return found


def compare(name, authors, system):
    """`authors` has each one's known and unknown texts, encoded."""
    vocabulary = commonest([text for own, _ in authors for text in own], system.vocabulary)
    training = [examples(own, vocabulary) for own, _ in authors]
    known = [examples([text], vocabulary) for own, _ in authors for text in own]
    unknown = [
        (examples([text], vocabulary), author) for author, (_, own) in enumerate(authors) for text in own
    ]
    settings = {"stops": [system.epochs], "rate": system.rate, "seed": system.seed, "device": "cpu"}
    seconds, scores = {}, {}
    for batch in (system.batch, 1):
        started = time.process_time()
        heads = [next(train_head(own, len(vocabulary), batch=batch, **settings)) for own in training]
        seconds[batch] = time.process_time() - started
        scores[batch] = accuracies(heads, known, unknown)
    show(
        f"heads, {name}: CPU seconds per token / in batches", seconds[1] / seconds[system.batch], at_least=50
    )
    for asked, faithful in scores[1].items():
        batched = scores[system.batch][asked]
        show(f"  points lost on {asked} ({faithful:.1f} to {batched:.1f})", faithful - batched, at_most=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=Bert.model)
    parser.add_argument("--epochs", type=int, default=Bert.epochs)
    parser.add_argument(
        "--cache", type=Path, help="a workspace's cache/token-vectors, to keep the vectors in"
    )
    arguments = parser.parse_args()
    sets = {"the pool": pool_texts()} if POOL.is_file() else {}
    for problem in Path(os.environ.get("FANSTYLE_PAN", "absent")).glob("pan18*training*/problem00002"):
        sets["PAN 2018"] = pan_texts(problem)
    if not sets:
        print("heads: skipped, since there is neither PAN 2018 in FANSTYLE_PAN nor ../shared/data/pool")
    system = Bert(model=arguments.model, epochs=arguments.epochs)
    model, cache = system.language_model("cpu"), VectorCache(arguments.cache, int(system.cache_gb * 1e9))
    torch.set_num_threads(1)
    torch.optim.Adagrad([torch.zeros(1)])  # the first optimiser takes seconds to import its parts
    for name, authors in sets.items():
        compare(name, [[cache.encode(model, texts) for texts in both] for both in authors], system)


if __name__ == "__main__":
    main()

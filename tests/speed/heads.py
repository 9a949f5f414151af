"""Heads trained in batches, against the paper's update after every token: one epoch on real vectors.

The texts are problem 2 of PAN 2018's development set if FANSTYLE_PAN holds it, or else as many passages of
the classics. It takes about five minutes, half of them for BERT.
"""

import argparse
import json
import os
import time
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from fanstyle.core.decoding import decode
from fanstyle.core.text.tokens import chunks
from fanstyle.models.language_models.cache import VectorCache
from fanstyle.models.mhc.heads import commonest, examples, train_head
from fanstyle.models.mhc.pretrained import Bert
from tests.speed.measuring import show

CLASSICS = Path(__file__).parents[3] / "shared" / "data" / "classics"
PIECE = 100  # predicted tokens; one of 21 whole texts alone is five points of accuracy


def pan_texts(problem):
    """Each author's known and unknown texts."""
    truth = json.loads((problem / "ground-truth.json").read_bytes())["ground_truth"]
    for author in sorted(problem.glob("candidate*")):
        unknown = [
            problem / "unknown" / row["unknown-text"] for row in truth if row["true-author"] == author.name
        ]
        yield [[decode(file.read_bytes()) for file in files] for files in (sorted(author.iterdir()), unknown)]


def classic_texts():
    for author in sorted(CLASSICS.iterdir())[:5]:
        books = sorted(author.glob("*/*.txt"))[:11]
        passages = [next(islice(chunks(decode(book.read_bytes()), 900), 5, None)) for book in books]
        yield passages[::2], passages[1::2]


def entropies(heads, parts):
    return np.array(
        [[head.entropy(vectors.float(), targets) for head in heads] for vectors, targets in parts]
    )


def accuracies(heads, known, unknown):
    """In percent, from the examples of each known text, and of each unknown one with its author."""
    whole = [((text.vectors, text.targets), author) for text, author in unknown]
    pieces = [
        (piece, author)
        for (vectors, targets), author in whole
        for piece in zip(vectors.split(PIECE), targets.split(PIECE), strict=True)
        if len(piece[1]) == PIECE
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=Bert.model)
    parser.add_argument(
        "--cache", type=Path, help="a workspace's cache/token-vectors, to keep the vectors in"
    )
    arguments = parser.parse_args()
    problems = sorted(Path(os.environ.get("FANSTYLE_PAN", "absent")).glob("pan18*training*/problem00002"))
    if not problems and not CLASSICS.is_dir():
        print("heads: skipped, since there is neither PAN 2018 in FANSTYLE_PAN nor ../shared/data/classics")
        return
    system = Bert(model=arguments.model)
    model = system.language_model("cpu")

    def encode(texts):
        return VectorCache(arguments.cache, int(system.cache_gb * 1e9)).encode(model, texts)

    authors = [list(map(encode, both)) for both in (pan_texts(problems[0]) if problems else classic_texts())]
    vocabulary = commonest([text for own, _ in authors for text in own], system.vocabulary)
    training = [examples(own, vocabulary) for own, _ in authors]
    known = [examples([text], vocabulary) for own, _ in authors for text in own]
    unknown = [
        (examples([text], vocabulary), author) for author, (_, own) in enumerate(authors) for text in own
    ]

    torch.set_num_threads(1)
    torch.optim.Adagrad([torch.zeros(1)])  # the first optimiser takes seconds to import its parts
    seconds, scores = {}, {}
    for batch in (system.batch, 1):
        settings = {"stops": [1], "batch": batch, "rate": system.rate, "seed": system.seed, "device": "cpu"}
        started = time.process_time()
        heads = [next(train_head(own, len(vocabulary), **settings)) for own in training]
        seconds[batch] = time.process_time() - started
        scores[batch] = accuracies(heads, known, unknown)
    show("heads: CPU seconds per token / in batches", seconds[1] / seconds[system.batch], at_least=50)
    for asked, faithful in scores[1].items():
        batched = scores[system.batch][asked]
        show(
            f"heads: points lost on {asked} ({faithful:.1f} to {batched:.1f})", faithful - batched, at_most=1
        )


if __name__ == "__main__":
    main()

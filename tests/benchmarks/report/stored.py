"""Results that are written straight into a workspace, so that no system has to be trained."""

from dataclasses import asdict

from fanstyle.benchmarks.scoring.metrics import macro_scores
from fanstyle.benchmarks.scoring.verification import verification_scores
from fanstyle.core.records.samplings import Sampling
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.files import write_json
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import RESULT_TABLES
from fanstyle.core.storage.versions import FORMAT_VERSION

SAMPLING = Sampling(Sizes(1000, 0, 500))


def answers(hits, chunks=10):
    """Each author's first so many chunks are attributed rightly, and the rest to the author before them."""
    authors = list(hits)
    return [
        {
            "author": author,
            "predicted": authors[place - (chunk >= hits[author])],
            "rank": 1 if chunk < hits[author] else 8,
        }
        for place, author in enumerate(authors)
        for chunk in range(chunks)
    ]


def store(workspace, experiment, instance, system, tests, sampling=SAMPLING, **record):
    names = {"experiment": experiment, "instance": instance, "system": system, "variant": "default"}
    authors = sorted({row["author"] for rows in tests.values() for row in rows})
    tables = {"results": [], "predictions": []}
    for test, rows in tests.items():
        scored = names | {"train_chunks": 4, "target": "author", "test": test}
        scores = macro_scores([row["author"] for row in rows], [row["predicted"] for row in rows])
        if "value" in rows[0]:
            same = [row["author"] == row["other_author"] for row in rows]
            scores |= verification_scores(same, [row["value"] for row in rows])
        elif len(authors) > 5:
            scores |= {"top5": scores["macro_accuracy"], "mrr": (1 + 7 * scores["macro_accuracy"]) / 8}
        tables["results"].append(scored | scores | {"seconds": 1})
        tables["predictions"] += [scored | {"fandom": "f", "story": "s", "chunk": 0} | row for row in rows]
    folder = workspace.results / experiment / instance / system
    for table, schema in RESULT_TABLES.items():
        write_parquet(folder / f"{table}.parquet", tables[table], schema)
    fixed = dict.fromkeys(("preset", "seed", "not_applicable")) | dict.fromkeys(("key", "data", "device"), "")
    fixed |= {"settings": {}, "versions": {}, "transductive": [], "stories": [], "fandoms": ["f"]}
    fixed |= {
        "synthetic": False,
        "target": "author",
        "format_version": FORMAT_VERSION,
        "used_background": False,
    }
    write_json(
        folder / "job.json", names | fixed | {"authors": authors, "sampling": asdict(sampling)} | record
    )

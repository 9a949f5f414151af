"""Keeps a file of every kind that users store: `python -m tests.released.keeping`, once for each format.

The zip holds a small synthetic workspace, the files that are made from one, and what its tables held.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

import fanstyle
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.store import StoryStore
from tests.corpora import SIZES, grid_of_stories, make_story

KEPT = Path(__file__).parent
FORGOTTEN = make_story(900, 0, 0)
QUESTION = make_story(101, 0, 99).chapters[0].text


def table(name, columns="*"):
    """Its rows as JSON has them."""
    rows = fanstyle.sql(f"SELECT {columns} FROM {name} ORDER BY ALL").to_pylist()
    return json.loads(json.dumps(rows, default=str))


def encoder_folder():
    return min(Path("data/results/traditional").glob("*/encoder1-*"))


def _fill():
    fanstyle.crawl(practice=True, authors=[1, 9], listings_only=True)
    fanstyle.plan(instances=1, out="plan.csv")
    fanstyle.crawl(practice=True, authors=22, limit=2)
    with Workspace().adding("practice") as workspace, StoryStore(workspace) as store:
        workspace.record(sizes=asdict(SIZES))
        for story in (*grid_of_stories(authors=3, fandoms=2, stories=4), FORGOTTEN):
            store.add(story)
    fanstyle.clean()
    fanstyle.forget(authors=FORGOTTEN.author_id)
    fanstyle.sample(experiments=["traditional", "zero-knowledge"], instances=1)
    fanstyle.benchmark(systems=["svm", "encoder1", "invariant"], settings={"encoder1.epochs": 2})
    fanstyle.export("manifest.json", format="manifest")
    fanstyle.fit_background("background.npz")
    shutil.rmtree("data/cache")
    names = fanstyle.sql("SHOW TABLES")["name"].to_pylist()
    expected = {
        "tables": {name: table(name) for name in names},
        "columns": {name: fanstyle.sql(f"DESCRIBE {name}").select([0, 1]).to_pylist() for name in names},
        "style": fanstyle.load_encoder(encoder_folder()).transform([QUESTION]).tolist(),
    }
    Path("expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    if (archive := KEPT / f"format-{FORMAT_VERSION}.zip").exists():
        sys.exit(f"{archive} exists. A released format's files are never made again.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _fill()
        shutil.make_archive(str(archive.with_suffix("")), "zip")

"""Whatever is run in whatever order, and wherever a write fails: nothing is lost, and nothing leaks."""

import errno
import json
import os
import re
import shutil
from contextlib import suppress
from itertools import count, product

import pyarrow.parquet as pq
import pytest

import fanstyle
from fanstyle.core.digests import seeded
from fanstyle.core.storage.forgotten import Forgotten
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import make_story

SIZES = {"train_words": 100, "val_words": 100, "test_words": 100, "chunk_words": 100}
AUTHORS = ("Ashgrove1", "Birchwood2", "Cedarvale3", "Dunmoor4")
MARK = re.compile(r"zq\d+x\d+")  # one of a kind in each paragraph: the story's number and the paragraph's
STEPS = {"add": 1, "correct": 3, "repost": 1, "clean": 3, "sample": 3, "forget": 2, "export": 5}


class Study:
    """Runs commands on a workspace, and knows what it must hold and what it must not give away."""

    def __init__(self, folder, rng):
        self.folder, self.data, self.rng = folder, folder / "data", rng
        self.numbers = count(1)
        self.stories = {}  # by id: the rows that must be stored
        self.forgotten_authors, self.banned, self.exported = set(), set(), set()
        self.is_shaky = False

    def copy(self, folder, rng):
        study = Study(shutil.copytree(self.folder, folder), rng)
        study.numbers, study.stories, study.exported = count(100), dict(self.stories), set(self.exported)
        return study

    def step(self, name):
        getattr(self, name)()
        assert {key: row["text"] for key, row in self.stories.items()}.items() <= self.stored().items()

    def run(self, command, *arguments, **options):
        """Whether it ended well. On a shaky disk, one of its first renames fails."""
        renames, failing = count(), self.rng.randrange(12) if self.is_shaky else None

        def shaky(rename):
            def attempt(source, target, **more):
                if next(renames) == failing:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target))
                rename(source, target, **more)

            return attempt

        with pytest.MonkeyPatch.context() as patch, suppress(OSError, fanstyle.FanstyleError):
            # Neither bears on the text, and together they would take half of the time.
            patch.setattr("fanstyle.dataset.corpus.database_file.refresh_database", lambda _: None)
            for name in ("rename", "replace"):
                patch.setattr(os, name, shaky(getattr(os, name)))
            command(*arguments, data=self.data, **options)
            return True
        return False

    def stored(self):
        """The latest copy of each story, read without finishing anything."""
        rows = (row for shard in raw_shards(Workspace(self.data)) for row in read_rows(shard))
        return {row["story_id"]: row["chapters"][0]["text"] for row in rows}

    def take(self, *rows):
        path = self.folder / f"{next(self.numbers)}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        is_done, stored = self.run(fanstyle.import_, path), self.stored()
        for row in rows:
            is_barred = row["author"] in self.forgotten_authors or marks(row) & self.banned
            if not is_barred and (is_done or stored.get(row["id"]) == row["text"]):
                self.banned |= marks(self.stories.get(row["id"], row)) - marks(row)
                self.stories[row["id"]] = row

    def written(self, author, fandom):
        number = next(self.numbers)
        story = make_story(101 + AUTHORS.index(author), fandom, number, words=260)
        lines = story.chapters[0].text.split("\n")
        text = "\n".join(line.replace(" ", f" zq{number}x{n} ", 1) for n, line in enumerate(lines))
        return {"id": str(number), "author": author, "fandom": story.fandom, "text": text}

    def originals(self):
        return [row for row in self.stories.values() if row["author"] in AUTHORS]

    def add(self):
        self.take(self.written(self.rng.choice(AUTHORS), self.rng.randrange(2)))

    def correct(self):
        """The author withdraws a paragraph, of a story that nobody has copied."""
        copied = {row["text"] for row in self.stories.values() if row["author"] not in AUTHORS}
        whole = [row for row in self.originals() if row["text"] not in copied and not self.is_corrected(row)]
        lines = (row := self.rng.choice(whole))["text"].split("\n")
        lines.remove(min(lines[:3], key=len))
        self.take(row | {"text": "\n".join(lines)})

    def is_corrected(self, row):
        return any(mark.startswith(f"zq{row['id']}x") for mark in self.banned)

    def repost(self):
        self.take(self.rng.choice(self.originals()) | {"id": str(next(self.numbers)), "author": "Magpie5"})

    def clean(self):
        self.run(fanstyle.clean, workers=1)

    def sample(self):
        if self.rng.random() < 0.7:
            self.clean()
        self.run(fanstyle.sample, experiments="zero-knowledge", instances=3, workers=1, **SIZES)

    def forget(self):
        story = self.rng.choice(self.originals())
        by_author = not self.forgotten_authors and self.rng.random() < 0.4
        whom, given = ("authors", story["author"]) if by_author else ("stories", story["id"])
        self.run(fanstyle.forget, **{whom: given})
        if not Forgotten(Workspace(self.data)).has_request(given):  # its very first write failed
            return
        gone = [row for row in self.originals() if row["author"] == story["author"]] if by_author else [story]
        self.forgotten_authors |= {story["author"]} if by_author else set()
        self.banned = self.banned.union(*map(marks, gone))
        self.stories = {key: row for key, row in self.stories.items() if not marks(row) & self.banned}
        if self.rng.random() < 0.5:
            self.take(story | {"id": str(next(self.numbers)), "author": "Jackdaw6"})

    def export(self):
        out = self.folder / f"export-{next(self.numbers)}"
        self.run(fanstyle.export, out, format=self.rng.choice(["parquet", "pan"]))
        texts = [path.read_text() for path in out.rglob("*.txt")]
        texts += (str(pq.read_table(path)["text"].to_pylist()) for path in out.rglob("*.parquet"))
        self.exported |= (found := set(MARK.findall("\n".join(texts))))
        assert not found & self.banned


def marks(row):
    return set(MARK.findall(row["text"]))


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("sequences"), seeded("start"))
    study.take(*(study.written(author, fandom) for author, fandom, _ in product(AUTHORS, (0, 1), range(4))))
    for step in ("clean", "sample", "export"):
        study.step(step)
    assert study.exported
    return study


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_and_nothing_leaks(seed, start, tmp_path):
    study = start.copy(tmp_path / "study", rng := seeded("sequences", seed))
    for step in rng.choices(list(STEPS), list(STEPS.values()), k=20):
        study.is_shaky = rng.random() < 0.4
        study.step(step)
    study.is_shaky = False
    assert study.run(fanstyle.clean, workers=1)
    study.sample()
    study.export()

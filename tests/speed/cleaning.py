"""The speed and memory of `fanstyle clean` as a whole process, against pyarrow rewriting the same shards."""

import argparse
import re
import shutil
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import story_rows
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.store import StoryStore
from fanstyle.models import word_lists
from tests.cleaning.hostile import HOSTILE
from tests.speed.measuring import cpu_seconds, run_python, show

STORY_WORDS = 8000  # on average, in one to five chapters
CHAPTER_WORDS = 3000
BOOKS = Path(__file__).parents[3] / "shared" / "data" / "classics"
LOOP = """
import os, sys
child = sys.argv[1] == "2" and os.fork()
for _ in range(int(sys.argv[2])):
    sum(map(len, map(str, range(100_000))))
if child:
    os.wait()
"""


class Stories:
    """English words at their natural frequencies, with dialogue, curly quotes, notes and some reposts."""

    def __init__(self):
        self._rng = np.random.default_rng(0)
        lines = Path(word_lists.__file__).with_name("brown_words.tsv").read_text().splitlines()[1:]
        words = np.array([line.split("\t")[0] for line in lines], object)
        zipf = 1 / np.arange(2, len(words) + 2)
        drawn = iter(self._rng.choice(words, 3_000_000, p=zipf / zipf.sum()))
        shapes = ("{}.", "Then she {}.", "He had {}, and {}.", "“{},” she said.", "“{}?”", "It wasn’t {}—{}…")
        self._sentences = [
            shape.format(*(" ".join(next(drawn) for _ in range(7)).capitalize() for _ in range(2)))
            for shape in self._rng.choice(shapes, 200_000)
        ]
        self._made = 0

    def add_to(self, workspace, words):
        with workspace.adding("real"), StoryStore(workspace) as store:
            chapters = ()
            for _ in range(round(words / STORY_WORDS)):
                self._made += 1
                if self._made % 100 or not chapters:
                    count = self._rng.integers(1, 6)
                    chapters = tuple(self._chapter(number + 1) for number in range(count))
                store.put(story(str(self._made), chapters))

    def _body(self):
        picked = self._rng.integers(len(self._sentences), size=(78, 3)).tolist()
        return [" ".join(self._sentences[index] for index in row) for row in picked]

    def _chapter(self, number):
        body = self._body()
        top = ["A/N: Sorry for the wait, everyone! I don't own any of this.", "* * *", f"Chapter {number}"]
        end = ["Thanks for reading, and please review!", "~Pen"]
        lines = [*top, *body[: len(body) // 2 + 1], "oOoOo", *body[len(body) // 2 + 1 :], *end]
        return Chapter(number, "\n".join(lines), "site", rules=(len(lines) - len(end),))


class BookStories(Stories):
    """The same notes around paragraphs of books. Real prose compresses otherwise, and has more words."""

    def __init__(self, folder):
        self._rng, self._made = np.random.default_rng(0), 0
        books = (path.read_text("utf-8-sig") for path in sorted(folder.rglob("*.txt")))
        self._paragraphs = [" ".join(one.split()) for book in books for one in re.split(r"\n\s*\n", book)]

    def _body(self):
        body, words = [], 0
        while words < CHAPTER_WORDS:
            body.append(self._paragraphs[self._rng.integers(len(self._paragraphs))])
            words += body[-1].count(" ") + 1
        return body


def story(story_id, chapters):
    published = datetime(2010, 1, 1) + timedelta(hours=int(story_id))
    author = f"PenName{int(story_id) % 999}"
    return Story(
        story_id, "site", author, author, "Towers", chapters, site_language="English", published=published
    )


def clean(workspace, workers, *, afresh=True):
    if afresh:
        shutil.rmtree(workspace.clean, ignore_errors=True)
    return run_python("-m", "fanstyle", "clean", "--data", workspace.root, "--workers", workers)


def rewrite(workspace):
    for shard in raw_shards(workspace):
        pq.write_table(pq.read_table(shard, use_threads=False), workspace.root / "copy", compression="zstd")


def words_in(workspace):
    return sum(
        sum(pq.read_table(path)["words"].to_pylist()) for path in workspace.clean.glob("*/stories.parquet")
    )


def measure_corpus(workspace, small, large):
    stories = Stories()
    stories.add_to(workspace, small)
    baseline = cpu_seconds(lambda: rewrite(workspace))
    one, two = clean(workspace, 1), clean(workspace, 2)
    assert words_in(workspace) > 0.9 * small, "the stories were dropped, so nothing was measured"
    size = f"{small / 1e6:g}M words"
    show(f"clean, {size}: million words a CPU second", words_in(workspace) / one.cpu_seconds / 1e6)
    show(f"clean, {size}: CPU time over pyarrow's", one.cpu_seconds / baseline, at_most=15)
    show(f"clean, {size}: two workers' speed over one's", one.wall_seconds / two.wall_seconds, at_least=1.7)
    alone, halved = run_python("-c", LOOP, 1, 600), run_python("-c", LOOP, 2, 300)
    show(
        "  the same for a plain loop: what this machine allows now", alone.wall_seconds / halved.wall_seconds
    )
    show(f"clean, {size}: MiB of the largest process", max(one.peak_mib, two.peak_mib), at_most=1024)

    stories.add_to(workspace, large - small)
    first, size = clean(workspace, 2), f"{large / 1e6:g}M words"
    show(
        f"clean, {size}: CPU time over pyarrow's",
        first.cpu_seconds / cpu_seconds(lambda: rewrite(workspace), 1),
        at_most=15,
    )
    show(f"clean, {size}: MiB of the largest process", first.peak_mib, at_most=1024)
    stories.add_to(workspace, large / 100)
    again = clean(workspace, 2, afresh=False)
    show(
        f"clean, {size}: CPU time after 1% more, over the first",
        again.cpu_seconds / first.cpu_seconds,
        at_most=0.1,
    )


def measure_books(workspace, folder, words):
    BookStories(folder).add_to(workspace, words)
    baseline, seconds = cpu_seconds(lambda: rewrite(workspace)), clean(workspace, 1).cpu_seconds
    assert words_in(workspace) > 0.9 * words, "the stories were dropped, so nothing was measured"
    show(f"clean, {words / 1e6:g}M words of books: CPU time over pyarrow's", seconds / baseline, at_most=15)


def measure_hostile_paragraphs():
    def seconds(unit, size):
        hostile = story("1", (Chapter(1, unit * (size // len(unit)), "site"),))
        return cpu_seconds(lambda: story_rows(hostile, CleanOptions(), model, b"key"))

    model = load_model()
    seconds("warm up ", 1000)
    growth = max(seconds(unit, 5_000_000) / seconds(unit, 1_250_000) for unit in HOSTILE[:8])
    show("clean, hostile paragraphs: worst time for 5 MB over 1.25 MB (linear: 4)", growth, at_most=8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=float, default=20e6, help="words in the first corpus")
    parser.add_argument("--large", type=float, default=200e6, help="words in the second")
    parser.add_argument("--books", type=Path, default=BOOKS, help="a folder of .txt files, for real prose")
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure_corpus(Workspace(folder), sizes.small, sizes.large)
    if sizes.books.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            measure_books(Workspace(folder), sizes.books, sizes.small)
    else:
        print(f"clean: real prose was not measured, since there is no folder {sizes.books}")
    measure_hostile_paragraphs()

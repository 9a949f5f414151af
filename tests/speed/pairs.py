"""Drawing a million pairs from generated metadata of the paper's size. No text is read."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from fanstyle.core.records.sizes import Sizes
from fanstyle.dataset.corpus.selection import counted_works
from fanstyle.dataset.sampling.pairs.drawing import balanced, draw_pairs
from fanstyle.dataset.sampling.pairs.sampling import read_stories
from tests.speed.measuring import run_python, show

PAIRS = 333_336  # in training and in each of the two tests


def draw(path):
    with counted_works(path, "en", {}) as (connection, _):
        stories, _ = read_stories(connection, Sizes.chunk_words)
    drawn = draw_pairs(stories, PAIRS, seed=0)
    assert sum(len(balanced(stories, kinds, PAIRS)) for kinds in drawn.values()) >= 1_000_000


def main():
    with TemporaryDirectory() as folder:
        path = Path(folder, "metadata.parquet")
        run_python("-m", "tests.speed.counting", path, 1)
        counted = run_python("-m", "fanstyle", "count", "--json", "--metadata", path)
        drawn = run_python("-m", __spec__.name, path)
        show("A million pairs from 5.8M stories: CPU seconds", drawn.cpu_seconds)
        show("  against count --metadata", drawn.cpu_seconds / counted.cpu_seconds, at_most=5)
        show("  peak memory, MiB", drawn.peak_mib, at_most=2048)


if __name__ == "__main__":
    draw(Path(sys.argv[1])) if sys.argv[1:] else main()

"""Counting and choosing on generated metadata of the paper's size, and of ten times that."""

import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fanstyle.core.experiments import layout_of
from fanstyle.core.records.sizes import Sizes
from fanstyle.dataset.corpus.selection import counted_works
from fanstyle.dataset.counting.counts import count_instances
from fanstyle.dataset.sampling.search import CellGraph, choose
from tests.speed.measuring import cpu_seconds, run_python, show

STORIES, AUTHORS, FANDOMS = 5_800_292, 1_400_958, 10_328
GROUP_BY = (
    "import duckdb, sys; duckdb.execute('SELECT count(*), max(words) FROM (SELECT author, fandom, sum(words) "
    "AS words FROM read_parquet(?) GROUP BY author, fandom)'.replace('?', repr(sys.argv[1]))).fetchall()"
)


def write_metadata(path, copies):
    """Heavy tails everywhere: stories per author, stories per fandom, and words per story."""
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(1, FANDOMS + 1) ** 1.1
    names = pa.array([f"Fandom number {number}" for number in range(FANDOMS)])
    schema = pa.schema([("author", pa.int64()), ("fandom", pa.string()), ("words", pa.int64())])
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for copy in range(copies):
            output = rng.lognormal(0, 1.5, AUTHORS)
            prolific = rng.choice(AUTHORS, STORIES - AUTHORS, p=output / output.sum())
            author = rng.permutation(np.concatenate([np.arange(AUTHORS), prolific]))
            favourites = rng.choice(FANDOMS, (AUTHORS, 12), p=popularity / popularity.sum())
            fandom = favourites[author, np.minimum(rng.geometric(0.55, STORIES), 12) - 1]
            words = np.exp(rng.normal(7.7, 0.8, AUTHORS)[author] + rng.normal(0, 1.35, STORIES))
            columns = [author + copy * AUTHORS, names.take(fandom), words.clip(max=4e6).astype(np.int64)]
            writer.write_table(pa.table(columns, schema=schema))


def best_of_three(*arguments):
    return min((run_python(*arguments) for _ in range(3)), key=lambda usage: usage.cpu_seconds)


def choosing_against_counting(path):
    sizes = Sizes()
    layout = layout_of("zero-knowledge", sizes)
    with counted_works(path, "en", {}) as (connection, _):

        def choose_ten():
            graph = CellGraph(connection, sizes.chunk_words, layout.needs)
            assert len(list(islice(choose(graph, layout, seed=0), 10))) == 10

        counts = count_instances(connection, sizes)
        print(f"({counts.cells:,} cells, S1 = {counts.s1:,}, S2 = {counts.s2:,})")
        return cpu_seconds(choose_ten) / cpu_seconds(lambda: count_instances(connection, sizes))


def main():
    with TemporaryDirectory() as folder:
        usual, tenfold = Path(folder, "usual.parquet"), Path(folder, "tenfold.parquet")
        # In a process of its own: a child's peak memory starts at its parent's.
        run_python("-m", __spec__.name, usual, 1)
        run_python("-m", __spec__.name, tenfold, 10)
        count = ("-m", "fanstyle", "count", "--json", "--metadata")
        bare, counted = best_of_three("-c", GROUP_BY, usual), best_of_three(*count, usual)
        large = run_python(*count, tenfold)
        show("count --metadata, 5.8M stories: CPU seconds", counted.cpu_seconds)
        show("  against a bare GROUP BY", counted.cpu_seconds / bare.cpu_seconds, at_most=4)
        show("  peak memory, MiB", counted.peak_mib, at_most=1024)
        show(
            "count --metadata, 58M stories: against 5.8M", large.cpu_seconds / counted.cpu_seconds, at_most=15
        )
        show("  peak memory, MiB", large.peak_mib, at_most=4096)
        show("Choosing ten instances, against counting", choosing_against_counting(usual), at_most=1)


if __name__ == "__main__":
    write_metadata(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else main()

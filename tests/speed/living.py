"""What a change and a query cost as a workspace grows, and a million stories from import to splits."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.store import StoryStore
from fanstyle.models import word_lists
from tests.speed.measuring import run_python, show

FANDOMS, STORIES_AN_AUTHOR, BATCH = 2000, 4, 10_000
LINE_WORDS = 25
SIZES = "--train-words", 1000, "--val-words", 0, "--test-words", 500, "--chunk-words", 100


def batches(count, words, first=1):
    """Tables of stories by heavy-tailed authors, with a note at each end. One in a hundred is a copy."""
    rng = np.random.default_rng(first)
    lines = Path(word_lists.__file__).with_name("brown_words.tsv").read_text().splitlines()[1:]
    vocabulary = pa.array(line.split("\t")[0] for line in lines)
    output = rng.lognormal(0, 1.5, count // STORIES_AN_AUTHOR + 1)
    authors = rng.choice(len(output), count, p=output / output.sum())
    favourites = zipf(rng, FANDOMS, (len(output), 12))
    for start in range(0, count, BATCH):
        author = authors[start : start + BATCH]
        lengths = (rng.lognormal(-0.18, 0.6, len(author)) * words / LINE_WORDS).round().clip(2).astype(int)
        drawn = vocabulary.take(zipf(rng, len(vocabulary), lengths.sum() * LINE_WORDS))
        paragraphs = joined(drawn, np.full(lengths.sum(), LINE_WORDS), " ")
        bodies = joined(pc.binary_join_element_wise("Then she ", paragraphs, ".", ""), lengths, "\n")
        place = np.arange(len(author))
        bodies = bodies.take(place - (place % 100 == 99))
        ends = "A/N: Sorry for the wait, everyone!", bodies, "Thanks for reading, and please review!"
        fandom = favourites[author, np.minimum(rng.geometric(0.55, len(author)), 12) - 1]
        yield pa.table(
            {
                "id": (first + start + place).astype(str),
                "author": [f"Pen{first}x{number}" for number in author],
                "fandom": [f"Saga {chr(65 + number % 26)}{number}" for number in fandom],
                "language": ["English"] * len(author),
                "text": pc.binary_join_element_wise(*ends, "\n"),
            }
        )


def zipf(rng, kinds, shape):
    return (np.exp(rng.uniform(0, np.log(kinds + 1), shape)) - 1).astype(int)


def joined(strings, lengths, separator):
    return pc.binary_join(pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), strings), separator)


def write_table(path, count, words, first):
    tables = batches(count, words, first)
    with pq.ParquetWriter(path, (table := next(tables)).schema, compression="zstd") as writer:
        writer.write_table(table)
        for table in tables:
            writer.write_table(table)


def write_shards(root, count, words):
    """A shard for each story, as the commits of a long, slow crawl leave them."""
    with Workspace(root).adding("real") as workspace, StoryStore(workspace) as store:
        for row in (row for table in batches(count, words) for row in table.to_pylist()):
            chapters = (Chapter(1, row["text"], "site"),)
            store.put(Story(row["id"], "site", row["author"], row["author"], row["fandom"], chapters))
            store.commit()


def fanstyle(root, *arguments):
    return run_python("-m", "fanstyle", *arguments, "--data", root)


def best_of_three(root, *arguments):
    return min((fanstyle(root, *arguments) for _ in range(3)), key=lambda usage: usage.cpu_seconds)


def imported(root, count, words, first=1):
    # In a process of its own: a child's peak memory starts at its parent's.
    run_python("-m", __spec__.name, "table", table := root.with_suffix(".parquet"), count, words, first)
    return fanstyle(root, "import", table)


def changes(root, count, words):
    """CPU seconds of the first cleaning, of cleaning one more story, and of forgetting one."""
    imported(root, count, words)
    first = fanstyle(root, "clean")
    added = imported(root, 1, words, count + 1)
    costs = first, fanstyle(root, "clean"), fanstyle(root, "forget", "--story", count // 2 + 7)
    show(f"{count:,} stories: CPU seconds of the first cleaning", first.cpu_seconds)
    for what, usage in zip(
        ("importing one more", "cleaning it", "forgetting one"), (added, *costs[1:]), strict=True
    ):
        show(f"  of {what}", usage.cpu_seconds)
    count_against_metadata(root)
    shutil.rmtree(root)
    return [usage.cpu_seconds for usage in costs]


def count_against_metadata(root):
    run_python("-m", __spec__.name, "metadata", root, metadata := root.with_suffix(".parquet"))
    own, bare = (
        best_of_three(root, "count", *SIZES),
        best_of_three(root, "count", *SIZES, "--metadata", metadata),
    )
    show("  count, against count --metadata", own.cpu_seconds / bare.cpu_seconds, at_most=2)


def write_metadata(root, path):
    import fanstyle

    pq.write_table(fanstyle.sql("SELECT author, fandom, tokens AS words FROM stories", data=root), path)


def measure_changes(folder, sizes):
    first, *small = changes(folder / "small", sizes.stories, sizes.words)
    _, *large = changes(folder / "large", 10 * sizes.stories, sizes.words)
    for what, one, other in zip(("Cleaning one more story", "Forgetting one"), small, large, strict=True):
        show(f"{what}, over the first cleaning", one / first, at_most=0.1)
        show("  at ten times the stories, over that", other / one, at_most=3)


def measure_shards(folder, sizes):
    run_python("-m", __spec__.name, "shards", root := folder / "shards", sizes.shards, sizes.words)
    show(
        f"{sizes.shards:,} shards: CPU seconds of select 1",
        best_of_three(root, "sql", "select 1").cpu_seconds,
        at_most=1,
    )
    show("  of the clean that merges them", fanstyle(root, "clean").cpu_seconds)
    show("  shards after it", len(raw_shards(Workspace(root))))
    show("  CPU seconds of select 1 after it", best_of_three(root, "sql", "select 1").cpu_seconds, at_most=1)
    count_against_metadata(root)
    shutil.rmtree(root)


def measure_pipeline(folder, sizes):
    root = folder / "whole"
    stages = {
        "import": lambda: imported(root, sizes.million, sizes.words),
        "clean": lambda: fanstyle(root, "clean"),
        "count": lambda: fanstyle(root, "count", *SIZES),
        "sample": lambda: fanstyle(root, "sample", "--experiment", "zero-knowledge", *SIZES),
    }
    for stage, run in stages.items():
        show(f"{sizes.million:,} stories: CPU seconds of {stage}", (usage := run()).cpu_seconds)
        show("  MiB of the largest process", usage.peak_mib, at_most=4096)
    assert len(list(root.glob("splits/zero-knowledge/*/manifest.json"))) == 10
    for part in "raw", "clean":
        show(f"  GB in {part}/", sum(file.stat().st_size for file in (root / part).rglob("*")) / 1e9)
    imported(root, 1, sizes.words, sizes.million + 1)
    show("  CPU seconds of cleaning one more", fanstyle(root, "clean").cpu_seconds)
    show("  of forgetting one", fanstyle(root, "forget", "--story", sizes.million // 2 + 7).cpu_seconds)


PARTS = {"changes": measure_changes, "shards": measure_shards, "pipeline": measure_pipeline}
WRITERS = {"table": write_table, "shards": write_shards, "metadata": write_metadata}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    for flag, default in {"stories": 40_000, "shards": 45_000, "million": 1_000_000, "words": 300}.items():
        parser.add_argument(f"--{flag}", type=int, default=default)
    sizes = parser.parse_args()
    with TemporaryDirectory() as folder:
        for part in sizes.only or PARTS:
            PARTS[part](Path(folder), sizes)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in WRITERS:
        WRITERS[sys.argv[1]](*(int(one) if one.isdecimal() else one for one in sys.argv[2:]))
    else:
        main()

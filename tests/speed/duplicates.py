"""The search for duplicates, on generated fingerprints of the paper's corpus, and beside the former queries.

The default size needs 25 GB of free disk in the temporary folder.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow.parquet as pq

from fanstyle.cleaning.dedup.search import find_duplicates
from tests.speed import planted
from tests.speed.measuring import show

SEARCH = "import sys; from tests.speed.duplicates import search; search(*sys.argv[1:])"


def files_in(folder):
    return {file.stem: file for file in sorted(folder.glob("*.parquet"))}


def search(folder, workers):
    """In a process of its own, so that it is measured alone."""
    folder = Path(folder)
    files, started = files_in(folder), time.process_time()
    found = find_duplicates(folder / "index", files, int(workers))
    seconds, workers = time.process_time() - started, psutil.Process().cpu_times()
    seconds += workers.children_user + workers.children_system
    dropped = [story for stories in found.values() for story in stories]
    (folder / "found.json").write_text(json.dumps({"seconds": seconds, "dropped": dropped}))


def watched_search(folder, workers):
    """Its CPU seconds, the dropped stories, and the peaks of all its processes' memory and of its spill."""
    process, memory, spill = psutil.Popen([sys.executable, "-c", SEARCH, str(folder), str(workers)]), 0, 0
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            family = [process, *process.children(recursive=True)]
            memory = max(memory, sum(one.memory_info().rss for one in family))
            spill = max(spill, bytes_of(folder.glob("index/probes-*/*")))
        time.sleep(0.1)
    if process.returncode:
        sys.exit("The search failed.")
    found = json.loads((folder / "found.json").read_text())
    return found["seconds"], set(found["dropped"]), memory, spill


def bytes_of(files):
    return sum(file.stat().st_size for file in files)


def former_searches(folder):
    """What each former query drops, and in how many CPU seconds. They are read from git's history."""
    import duckdb

    def stored(name):
        return subprocess.run(["git", "show", name], capture_output=True, text=True, check=True).stdout

    def rows(query):
        return duckdb.execute(stored(query), {"files": list(map(str, files_in(folder).values()))}).fetchall()

    def released():
        return {story for _, story, _ in rows("3ad1666:cleaning/duplicates.sql")}

    def with_fragments():
        code = {"__file__": "search.py"}
        exec(stored("8fbfbba:cleaning/dedup/search.py").replace("from fanstyle.cleaning", "#"), code)
        found = rows("8fbfbba:cleaning/dedup/search.sql")
        pairs = [(code["_Copy"](*one), code["_Copy"](*other), how) for one, other, how in found]
        return {copy.story_id for copy in code["_dropped"](pairs)}

    for name, former in (("3ad1666", released), ("8fbfbba", with_fragments)):
        started = time.process_time()
        try:
            yield name, former(), time.process_time() - started
        except (OSError, subprocess.CalledProcessError):
            print(f"Commit {name} is not at hand, so its query is skipped.")


def score(folder, dropped):
    """The planted copies and those found, by kind, and how many other stories were dropped."""
    ids = (pq.ParquetFile(file).read(["story_id"])[0].to_pylist() for file in files_in(folder).values())
    copies = [story.partition("-") for stories in ids for story in stories if "-" in story]
    found = Counter(kind for source, _, kind in copies if {source, f"{source}-{kind}"} & dropped)
    return Counter(kind for _, _, kind in copies), found, len(dropped) - found.total()


def first_search(folder, workers):
    stories = sum(pq.read_metadata(file).num_rows for file in files_in(folder).values())
    print(f"  {stories:,} stories in {bytes_of(files_in(folder).values()) / 1e9:.2f} GB of fingerprints")
    seconds, dropped, memory, spill = watched_search(folder, workers)
    show("  the first search, CPU seconds", seconds)
    show("  peak memory of all processes, GiB", memory / 2**30, at_most=4)
    show("  peak spill, GB", spill / 1e9, at_most=5)
    show("  the index, bytes a story", bytes_of((folder / "index").iterdir()) / stories)
    copies, found, false = score(folder, dropped)
    for kind in planted.KINDS:
        show(f"  found of {copies[kind]:,} planted, %: {kind}", 100 * found[kind] / max(1, copies[kind]))
    show("  other stories dropped", false)
    return seconds, found, false


def compare(folder, seconds, found, false):
    for name, dropped, former_seconds in former_searches(folder):
        _, former_found, former_false = score(folder, dropped)
        show(f"  against {name}: CPU time", seconds / former_seconds)
        show(f"  against {name}: more copies found", found.total() - former_found.total(), at_least=0)
        least = min(found[kind] - former_found[kind] for kind in planted.KINDS)
        show(f"  against {name}: more copies found of the worst kind", least, at_least=0)
        show(f"  against {name}: more other stories dropped", false - former_false, at_most=0)


def small_changes(folder, workers, limit):
    show("  no change, CPU seconds", watched_search(folder, workers)[0], at_most=limit)
    source = max(files_in(folder).values(), key=lambda file: file.stat().st_size)
    stories = pq.ParquetFile(source).read()
    planted.write_shard(folder, "revised", stories.slice(1))
    source.unlink()
    show("  one story fewer, CPU seconds", watched_search(folder, workers)[0], at_most=limit)
    planted.write_shard(folder, "added", stories.slice(0, 1))
    show("  one more story, CPU seconds", watched_search(folder, workers)[0], at_most=limit)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, nargs="*", default=[40_000, 400_000, 5_800_000])
    parser.add_argument("--texts", type=int, default=10_000, help="stories whose text is generated")
    parser.add_argument("--words", type=int, default=5_500, help="of a story, on average")
    parser.add_argument("--compare-up-to", type=int, default=100_000, help="stories")
    parser.add_argument("--workers", type=int, default=2)
    flags = parser.parse_args()
    corpora = [("Generated texts", planted.write_generated_texts, flags.texts)] * bool(flags.texts)
    corpora += [("Synthetic fingerprints", planted.write_synthetic, stories) for stories in flags.stories]
    for title, write, stories in corpora:
        with TemporaryDirectory() as name:
            print(title, flush=True)
            write(folder := Path(name), stories, flags.words)
            outcome = first_search(folder, flags.workers)
            if stories <= flags.compare_up_to:
                compare(folder, *outcome)
            small_changes(
                folder, flags.workers, 0.15 if stories <= 40_000 else 0.3 if stories <= 400_000 else None
            )


if __name__ == "__main__":
    main()

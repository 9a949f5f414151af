"""How fast saved pages import, and how much memory a text dump and PAN's pairs take.

Run `python -m tests.speed.importing`, or add `--pairs-only 100` for a file of pairs of 100 MB alone.
"""

import argparse
import itertools
import json
import random
import tempfile
import zipfile
from pathlib import Path

from bs4 import BeautifulSoup

from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.run import import_paths
from tests.crawler.importers.invented import story_page, txt_download
from tests.speed.measuring import cpu_seconds, run_python, show

STORIES, CHAPTERS = 100, 4
DUMP_SIZES = (10_000, 100_000)
PAIRS_MB = 1000
IMPORT = """
import sys
from pathlib import Path
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.run import import_paths
assert import_paths([Path(sys.argv[1])], Workspace(sys.argv[2]), {}).stories == int(sys.argv[3])
"""


def invent_paragraphs(rng, emphasis, count=3000):
    """Of about 35 words by Zipf's law; some hold emphasis, and some a character beyond ASCII."""
    words = ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(2, 7))) for _ in range(5000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    paragraphs = []
    for _ in range(count):
        chosen = rng.choices(words, cum_weights=weights, k=rng.randint(5, 65))
        if rng.random() < 0.2:
            chosen[2] = emphasis.format(chosen[2])
        paragraphs.append(" ".join(chosen).capitalize() + rng.choice([".", ".", "?", '."', "…"]))
    return paragraphs


def furniture():
    """About what surrounds a chapter on the site: 30 KB, most of it scripts, and some 300 elements."""
    script = "<script>" + "function toggle(id) { $('#' + id).slideToggle(200); }\n" * 30 + "</script>"
    menus = "".join(
        f"<div class='dropdown xmenu_item'><ul class='dropdown-menu'>{links}</ul></div>{script}"
        for menu in range(14)
        if (links := "".join(f"<li><a href='/menu{menu}/item{n}/'>Item {n}</a></li>" for n in range(9)))
    )
    return f"<div id=top>{menus}</div>"


def write_pages(folder, rng):
    paragraphs, menus = invent_paragraphs(rng, "<em>{}</em>"), furniture()
    folder.mkdir()
    for story, chapter in itertools.product(range(1, STORIES + 1), range(1, CHAPTERS + 1)):
        text = "".join(f"<p>{one}</p>" for one in rng.sample(paragraphs, rng.randint(30, 140)))
        page = story_page(text, story_id=story, chapter=chapter, chapters=CHAPTERS, above=menus)
        (folder / f"{story}-{chapter}.html").write_bytes(page)


def read_with_soup(folder):
    """Only the text: no fields, and nothing is stored."""
    for page in folder.iterdir():
        BeautifulSoup(page.read_bytes().decode(), "html.parser").find(id="storytext").get_text("\n")


def write_dump(path, count, rng):
    paragraphs = invent_paragraphs(rng, "_{}_")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as dump:
        for story in range(1, count + 1):
            fandom = f"Fandom {story * 500 // count}" + (", Fandom 99" if story % 15 == 0 else "")
            chapters = ["\n\n".join(rng.sample(paragraphs, 10)) for _ in range(rng.choice([1, 1, 2, 4]))]
            text = txt_download(chapters, story_id=story, author_id=story // 5 + 1, Category=fandom)
            dump.writestr(f"Fanfiction/{fandom}/Completed/{fandom} - author - Story {story}.txt", text)


def write_pairs(folder, count, rng):
    """Like PAN's: texts of 21,000 characters, of which some recur. `count` is that of the distinct texts."""
    paragraphs = invent_paragraphs(rng, "{}")

    def text(number):
        return " ".join(random.Random(number).sample(paragraphs, 150))[:21_000]

    Path(folder).mkdir()
    with Path(folder, "pairs.jsonl").open("w") as pairs, Path(folder, "truth.jsonl").open("w") as truth:
        for first in range(0, count, 2):
            for numbers in [(first, first + 1)] + [(first, rng.randrange(first + 1))] * (first % 8 == 0):
                key, authors = f"{rng.getrandbits(128):032x}", [str(number // 6) for number in numbers]
                fandoms = [f"Fandom {number % 1600}" for number in numbers]
                print(
                    json.dumps({"id": key, "fandoms": fandoms, "pair": list(map(text, numbers))}), file=pairs
                )
                print(json.dumps({"id": key, "same": len(set(authors)) == 1, "authors": authors}), file=truth)


def measure_pairs(megabytes):
    """The small file fills a few shards, so that both runs reach their steady state."""
    peaks = []
    for size in max(megabytes // 10, 30), megabytes:
        with tempfile.TemporaryDirectory() as name:
            folder, count = Path(name, "pan"), size * 38
            run_python(
                "-c",
                f"from {__spec__.name} import *; write_pairs({str(folder)!r}, {count}, random.Random(0))",
            )
            written = (folder / "pairs.jsonl").stat().st_size / 1e6
            usage = run_python("-c", IMPORT, folder, Path(name, "data"), count)
        peaks.append(usage.peak_mib)
        show(f"PAN pairs of {written:,.0f} MB: MB per CPU-second", written / usage.cpu_seconds)
        show("  peak memory, MiB", usage.peak_mib, at_most=1024)
    show("Peak memory for the larger file of pairs, as a ratio", peaks[1] / peaks[0], at_most=1.25)


def measure_pages_and_dumps():
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        pages, runs = scratch / "pages", itertools.count()
        write_pages(pages, rng)
        # In turns, so that a busy moment of the machine falls on both.
        works = (
            lambda: import_paths([pages], Workspace(scratch / f"pages-{next(runs)}"), {}),
            lambda: read_with_soup(pages),
        )
        rounds = [[cpu_seconds(work, repeats=1) for work in works] for _ in range(3)]
        ours, soup = map(min, zip(*rounds, strict=True))
        show("Saved pages imported per CPU-second", STORIES * CHAPTERS / ours)
        show("  times what BeautifulSoup with html.parser reads", soup / ours, at_least=5)
        peaks = []
        for count in DUMP_SIZES:
            dump = scratch / f"{count}.zip"
            run_python(
                "-c", f"from {__spec__.name} import *; write_dump({str(dump)!r}, {count}, random.Random(0))"
            )
            usage = run_python("-c", IMPORT, dump, scratch / f"dump-{count}", count)
            peaks.append(usage.peak_mib)
            show(f"Dump of {count:,} stories: stories per CPU-second", count / usage.cpu_seconds)
            show("  peak memory, MiB", usage.peak_mib, at_most=1024)
        show("Peak memory for ten times the stories, as a ratio", peaks[1] / peaks[0], at_most=1.25)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs-only", type=int, metavar="MB")
    megabytes = parser.parse_args().pairs_only
    # First, since a new process reports at least the peak memory that its parent had.
    measure_pairs(megabytes or PAIRS_MB)
    if not megabytes:
        measure_pages_and_dumps()


if __name__ == "__main__":
    main()

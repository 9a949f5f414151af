"""Importing e-books, against BeautifulSoup with `html.parser` merely reading them."""

import random
import re
import tempfile
import zipfile
from pathlib import Path

from bs4 import BeautifulSoup

from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.run import import_paths
from tests.crawler.importers.downloads import invented
from tests.speed.measuring import cpu_seconds, show

BOOKS, CHAPTERS, PARAGRAPHS = 40, 8, 70  # synthetic, with about 3,000 words to a chapter
WORDS = re.findall(
    r"\S+", "the ferry left before bells had finished and she didn’t count lamps along a quay, “no” fog."
)


def prose(rng):
    def words(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))

    lines = (words(80) + (f" <em>{words(3)}</em>." if rng.random() < 0.25 else "") for _ in range(PARAGRAPHS))
    return "</p><p>".join(lines)


def fanficfare(number, texts):
    title_page = invented.title_page(f"{invented.AO3_WORK}{number}", invented.pseud("quill"))
    return [title_page, *(invented.chapter(f"<div><p>{text}</p></div>") for text in texts)]


def repacked(number, texts):
    return [re.sub(r"\s*(<[^>]+>)\s*", r"\n    \1\n    ", page) for page in fanficfare(number, texts)]


def ao3(number, texts):
    chapters = (invented.ao3_chapter(f"Chapter {at}", text) for at, text in enumerate(texts, 1))
    preface = invented.ao3_preface().replace(invented.AO3_WORK, f"{invented.AO3_WORK}{number}")
    return [preface, *(f'<div id="chapters">{chapter}</div>' for chapter in chapters)]


def read_with_soup(folder):
    for file in folder.iterdir():
        with zipfile.ZipFile(file) as book:
            for name in book.namelist():
                if name.endswith(".xhtml"):
                    BeautifulSoup(book.read(name).decode(), "html.parser").get_text()


def import_all(folder):
    with tempfile.TemporaryDirectory() as root:
        report = import_paths([folder], Workspace(Path(root)), {})
    assert report.stories == BOOKS


def compare(name, pages_of):
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number in range(BOOKS):
            pages = pages_of(number, [prose(rng) for _ in range(CHAPTERS)])
            (folder / f"{number}.epub").write_bytes(invented.book(pages))
        ratio = cpu_seconds(lambda: read_with_soup(folder)) / cpu_seconds(lambda: import_all(folder))
    show(f"{name}: speed of import, over BeautifulSoup's reading", ratio, at_least=1)


if __name__ == "__main__":
    compare("FanFicFare's epubs", fanficfare)
    compare("The same, repacked", repacked)
    compare("AO3's epubs", ao3)

"""All the readers of downloads alike: however a file was saved, and on the real samples."""

import csv
import re

import pytest

from tests.crawler.importers.downloads.invented import ao3_html, ao3_page, ffdownloader_txt
from tests.crawler.importers.importing import read, story_in


@pytest.mark.parametrize(
    "text", [ao3_html(), ao3_page(1, "Déjà vu…"), ffdownloader_txt()], ids=["download", "page", "txt"]
)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_file_reads_alike_however_it_was_saved(text, encoding, line_end):
    shouted = re.sub(r"</?\w+", lambda tag: tag[0].upper(), text)
    assert story_in(shouted.replace("\n", line_end).encode(encoding), "A.TXT") == story_in(text)


def letters_and_digits(story):
    return sum(sum(map(str.isalnum, chapter.text)) for chapter in story.chapters)


def test_real_downloads_come_in_whole(shared_data):
    folder = shared_data / "downloads"
    rows = list(csv.DictReader((folder / "real.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        story = story_in((folder / "real" / row["file"]).read_bytes(), row["file"])
        assert (story.story_id, story.author_name) == (row["story"], row["author"])
        assert story.author_id == (row["author_id"] or f"ao3:{row['author']}")
        assert " ;; ".join(story.fandoms) == row["fandoms"]
        assert len(story.chapters) == int(row["chapters_in_file"])
        assert letters_and_digits(story) == int(row["alphanumeric_characters"]), row["file"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ao3_download.epub", [([1, 2], 194)]),
        ("ao3_page.html", [([1, 2], 194)]),
        ("dump_2015_tags.txt", [([1, 2], 194)]),
        ("dump_no_story_url.txt", [([1, 2], 194)]),
        ("fanficfare_anthology.epub", [([1], 99), ([1], 95)]),
        ("fanficfare_calibre_split.epub", [([1, 2], 194)]),
        ("fanficfare_own_error_mark.epub", [([1], 41)]),
        ("fanficfare_range_unnumbered.epub", [([3, 4], 82)]),
        ("ff2ebook.epub", [([1, 2], 194)]),
        ("fichub.epub", [([1, 2], 194)]),
    ],
)
def test_small_samples(shared_data, name, expected):
    stories, messages = read((shared_data / "downloads" / "small" / name).read_bytes(), name)
    found = [([one.chapter for one in story.chapters], letters_and_digits(story)) for story in stories]
    assert (found, messages) == (expected, [])

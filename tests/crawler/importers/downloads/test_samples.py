"""All the readers of downloads alike: however a file was saved, and on the real samples."""

import csv
import re

import pytest

import fanstyle
from fanstyle.core.storage.workspace import Workspace
from tests.crawler.importers.downloads.invented import ao3_html, ao3_page, ffdownloader_txt, texts
from tests.crawler.importers.importing import Importing, story_in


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


def imported(path, tmp_path):
    """The stories that an import without flags stores."""
    importing = Importing(path, Workspace(tmp_path / path.name))
    assert importing.all().skipped == ()
    return importing.stories()


def test_real_downloads_come_in_whole(shared_data, tmp_path):
    folder = shared_data / "downloads"
    rows = list(csv.DictReader((folder / "real.tsv").read_text().splitlines(), delimiter="\t"))
    stored = imported(folder / "real", tmp_path)
    assert stored.keys() == {row["story"] for row in rows}
    for row in rows:
        alone = story_in((folder / "real" / row["file"]).read_bytes(), row["file"])
        for story in (alone, stored[row["story"]]):  # some works come in two formats
            assert (story.story_id, story.author_name) == (row["story"], row["author"])
            assert story.author_id == (row["author_id"] or f"ao3:{row['author']}")
            assert " ;; ".join(story.fandoms) == row["fandoms"]
            assert len(story.chapters) == int(row["chapters_in_file"])
            assert letters_and_digits(story) == int(row["alphanumeric_characters"]), row["file"]


ISLES, ROAD = ("Lantern Isles",), ("Copper Road",)
WHOLE = [1, 2], 194
# The start of each story's id, its author, fandoms, chapters, and letters and digits, the longest first.
SMALL = {
    "ffdownloader.txt": [("900001", "800001", ISLES, *WHOLE)],
    "ffdownloader_crossover.txt": [("900002", "800001", ISLES + ROAD, *WHOLE)],
    "ffdownloader_nested": [("900003", "800001", ISLES, *WHOLE)],
    "ao3_download.html": [("ao3:900010", "ao3:Quillwren", ISLES, *WHOLE)],
    "ao3_download.epub": [("ao3:900011", "ao3:Quillwren", ISLES, *WHOLE)],
    "ao3_page.html": [("ao3:900012", "ao3:Quillwren", ISLES, *WHOLE)],
    "fanficfare_ao3.epub": [("ao3:900013", "ao3:Quillwren", ISLES, *WHOLE)],
    "fanficfare_anthology.epub": [("900040", "800001", ISLES, [1], 99), ("900041", "800002", ROAD, [1], 95)],
    "fanficfare_calibre_split.epub": [("900042", "800001", ISLES, *WHOLE)],
    "fanficfare_repacked.epub": [("900043", "800001", ISLES, *WHOLE)],
    "fanficfare_bare_text.epub": [("900044", "800001", ISLES, [1], 194)],
    "fanficfare_range_unnumbered.epub": [("900101", "800001", ISLES, [3, 4], 82)],
    "fanficfare_own_error_mark.epub": [("900101", "800001", ISLES, [1], 41)],
    "dump_no_story_url.txt": [("hash-", "name:Quillwren", ISLES, *WHOLE)],
    "dump_2015_tags.txt": [("900061", "800001", ISLES, *WHOLE)],
    "fichub.epub": [("900050", "name:Quillwren", (), *WHOLE)],
    "ff2ebook.epub": [("900051", "800001", ISLES, *WHOLE)],
    "stories.json": [("row-", "name:Quillwren", ISLES, [1], 99), ("row-", "name:Marrowfat", ROAD, [1], 95)],
    "stories.xlsx": [("2", "name:Marrowfat", ROAD, [1], 38), ("1", "name:Quillwren", ("1984",), [1], 37)],
    "pan_verification": [("pan:", "800001", ISLES, [1], 99), ("pan:", "800001", ROAD, [1], 95)],
}


@pytest.fixture
def small(shared_data):
    return shared_data / "downloads" / "small"


@pytest.mark.parametrize("name", SMALL)
def test_small_samples(small, tmp_path, name):
    stories = sorted(imported(small / name, tmp_path).values(), key=letters_and_digits, reverse=True)
    for story, (story_id, *expected) in zip(stories, SMALL[name], strict=True):
        assert story.story_id.startswith(story_id)
        numbers = [one.chapter for one in story.chapters]
        assert [story.author_id, story.fandoms, numbers, letters_and_digits(story)] == expected


@pytest.mark.parametrize("name", ["brotli.warc.gz", "zstd.warc.gz"])
def test_a_packed_sample_gives_the_story_of_its_page(small, tmp_path, name):
    page = story_in((small / "disputed_page.html").read_bytes())
    assert texts(imported(small / name, tmp_path)[page.story_id]) == texts(page)


def test_the_sample_of_a_problem(small, tmp_path):
    stories = imported(small / "pan_problem", tmp_path).values()
    cells = {(one.author_name[-14:], one.fandom) for one in stories}
    assert cells == {(f"candidate0000{author}", f"fandom0000{fandom}") for author in "12" for fandom in "12"}


def test_the_samples_of_tables_keep_what_they_state(small, tmp_path):
    def rows(query):
        return [tuple(row.values()) for row in fanstyle.sql(query, data=tmp_path).to_pylist()]

    names = ("ao3scraper.csv", "armenian.csv", "table_with_details.csv")
    assert fanstyle.import_([small / name for name in names], data=tmp_path).skipped == ()
    fanstyle.clean(data=tmp_path, workers=1)
    assert dict(rows("SELECT story_id, reason FROM dropped")).items() >= {
        ("ao3:900020", "orphaned"),
        ("ao3:900021", "orphaned"),
        ("ao3:900022", "anonymous"),
        ("ao3:900023", "co_written"),
        ("ao3:900024", "crossover"),
        ("t2", "crossover"),
    }
    assert rows("SELECT language FROM stories WHERE story_id = 'a1'") == [("hy",)]
    details = "SELECT rating, year(published), len(characters) FROM raw_stories WHERE story_id = 't1'"
    assert rows(details) == [("K", 2015, 2)]


@pytest.mark.parametrize(
    ("name", "language", "cells"), [("ao3scraper_languages.csv", "es", 1), ("metadata_nbsp.csv", "en", 4)]
)
def test_the_samples_of_metadata(small, name, language, cells):
    assert fanstyle.count(metadata=small / name, language=language).cells == cells

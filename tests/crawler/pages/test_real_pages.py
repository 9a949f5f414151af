"""Every saved page gives the right record or the right refusal."""

import csv
import re

import pytest
from bs4 import BeautifulSoup

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.pages import read_page
from fanstyle.crawler.pages.errors import ChallengeError, GoneError, TemporaryFaultError
from fanstyle.crawler.pages.markup import UnrecognisedPageError

REFUSALS = {
    "cloudflare": ChallengeError,
    "error-chapter": TemporaryFaultError,
    "error-story": GoneError,
    "fragment": BadInputError,
    "home": UnrecognisedPageError,
    "other": UnrecognisedPageError,
}


@pytest.fixture(scope="module")
def pages_of(shared_data):
    with (shared_data / "site" / "manifest.tsv").open(encoding="utf-8", newline="") as table:
        entries = list(csv.DictReader(table, delimiter="\t"))

    def pages_of(*kinds):
        chosen = [entry for entry in entries if entry["kind"].startswith(kinds)]
        assert chosen
        return [(entry, (shared_data / "site" / entry["file"]).read_bytes()) for entry in chosen]

    return pages_of


def soup_of(data):
    return BeautifulSoup(data.decode(errors="replace"), "html.parser")


def test_stories_agree_with_another_parser(pages_of):
    for entry, data in pages_of("story"):
        soup = soup_of(data)
        container = soup.find(id=["storytext", "storycontent"])
        if container is None or not container.get_text().strip():
            with pytest.raises(BadInputError, match="no text"):
                read_page(data)
            continue
        story = read_page(data)
        assert story.story_id.rpartition(":")[2] == re.search("/s/([0-9]+)", entry["original_url"])[1]
        assert story.chapters[0].chapter == int(re.search(r"(?:_ch([0-9]+))?\.html", entry["file"])[1] or 1)
        assert story.is_crossover == (entry["kind"] == "story-crossover")
        assert soup.find(
            "a", href=re.compile(f"/u/{story.author_id.rpartition(':')[2]}/"), string=story.author_name
        )
        assert soup.find("a", string=story.fandom)
        for block in container.find_all(["p", "br", "hr", "div"]):
            block.insert_before("\0")
            block.insert_after("\0")
        theirs = [line.split() for line in container.get_text().split("\0") if line.split()]
        assert [line.split() for line in story.chapters[0].text.split("\n")] == theirs, entry["file"]


def test_listings_agree_with_another_parser(pages_of):
    for entry, data in pages_of("listing", "profile", "search"):
        rows = soup_of(data).select("div.z-list:not(.favstories)")
        for story, row in zip(read_page(data).stories, rows, strict=True):
            assert row.select_one("a.stitle")["href"].startswith(f"/s/{story.story_id}/")
            assert f"/u/{story.author_id}/" in entry["original_url"] + str(row)
            line = row.select_one(".z-padtop2").get_text()
            assert f" - {story.site_language} - " in line
            assert f"Chapters: {story.site_chapters} - Words: {story.site_words:,} " in line
            assert story.is_crossover == (
                entry["kind"] == "listing-crossover" or line.startswith("Crossover - ")
            )


def test_directories_give_whole_names(pages_of):
    books, misc = (list(read_page(data).names.values()) for _, data in pages_of("directory"))
    assert (len(books), len(misc)) == (2530, 42)
    assert not any("\\" in name for name in books)


@pytest.mark.parametrize("kind", REFUSALS)
def test_other_pages_are_refused_for_the_right_reason(pages_of, kind):
    for _, data in pages_of(kind):
        with pytest.raises(BadInputError) as refusal:
            read_page(data)
        assert refusal.type is REFUSALS[kind]

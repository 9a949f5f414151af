from dataclasses import replace

import pytest

import fanstyle
from fanstyle.crawler.pages.links import fandom_address
from fanstyle.crawler.practice import pages
from fanstyle.crawler.practice.fandoms import FANDOMS
from tests.corpora import rows

FANDOM = FANDOMS[0]


@pytest.fixture
def stories(site):
    return [replace(site.entries[number], fandoms=(FANDOM,), chapter_words=(20,)) for number in (1001, 1002)]


def renamed(page):
    return page and page.replace(FANDOM.name, "Another Name")


def test_a_link_gives_one_address_however_it_is_spelt():
    links = ["/game/Pok%C3%A9mon_Red/", "/web/2011/http://m.fanfiction.net/game/pokémon-red"]
    assert set(map(fandom_address, links)) == {"game/pokémon-red"}
    assert fandom_address("/A_and_B_Crossovers/1/2/") == fandom_address("/C-and-B-Crossovers/1/2/")


def test_a_fandom_that_is_renamed_between_crawls_stays_one(site, crawl, data, stories):
    site.entries = {1001: stories[0]}
    crawl(fandoms=FANDOM.path)
    site.entries[1002], page = stories[1], site.page
    site.page = lambda path: renamed(page(path))
    crawl(fandoms=FANDOM.path)
    for table in ("raw_stories", "listings"):
        assert rows(f"SELECT fandom, count(*) FROM {table} GROUP BY 1", data) == [(FANDOM.name, 2)]


def test_saved_pages_from_before_and_after_a_renaming_have_one_fandom(data, stories, tmp_path):
    (tmp_path / "1.html").write_text(pages.chapter_page(stories[0], 1), "utf-8")
    (tmp_path / "2.html").write_text(renamed(pages.chapter_page(stories[1], 1)), "utf-8")
    fanstyle.import_(sorted(tmp_path.glob("*.html")), data=data)
    assert rows("SELECT fandom, count(*) FROM raw_stories GROUP BY 1", data) == [(FANDOM.name, 2)]

import json
from dataclasses import replace
from datetime import datetime

import pytest
from scrapy.http import Response

import fanstyle
from fanstyle.crawler.politeness.pace import Pace
from fanstyle.crawler.politeness.retries import NoAnswerError
from fanstyle.crawler.practice import pages
from fanstyle.crawler.practice.fandoms import FANDOMS
from fanstyle.crawler.spiders.wayback import read_index
from tests.corpora import rows
from tests.crawler.sites import CHALLENGE, SITE_FAULT, Answer, Wayback, stored_chapters


@pytest.fixture
def site():
    with Wayback().running() as running:
        yield running


def test_the_newest_usable_capture_is_taken_with_its_time(site, crawl, data):
    story = site.serial().story_id
    site.capture("20240101000000", f"/s/{story}0/1/", pages.chapter_page(site.serial(1), 1))
    assert crawl(stories=story, source="wayback").stored == 1
    assert stored_chapters(data) == site.chapters(story)
    assert rows("SELECT DISTINCT source, captured FROM raw_chapters", data) == [
        ("wayback", datetime(2020, 1, 1))
    ]
    assert sum("resumeKey" in path for path in site.paths) == 2
    assert crawl(stories=story, source="wayback").chapters == 0


def test_a_replay_from_another_date_gives_that_date(site, crawl, data):
    story = site.serial(1)
    memento = {"Memento-Datetime": "Tue, 05 Mar 2019 10:00:00 GMT"}
    site.faults["/web/2020"] = [Answer(pages.chapter_page(story, 1), headers=memento)]
    crawl(stories=story.story_id, source="wayback")
    assert rows("SELECT captured FROM raw_chapters", data) == [(datetime(2019, 3, 5, 10),)]


def test_chapters_without_a_capture_are_marked(site, crawl, data):
    story = site.serial().story_id
    site.captures = {key: body for key, body in site.captures.items() if f"/s/{story}/1/" not in key[1]}
    lacking, absent = crawl(stories=[story, 77], source="wayback").missing
    assert "lacks chapter 1 of 3" in lacking.cause
    assert "no capture" in absent.cause
    assert stored_chapters(data) == site.chapters(story)[1:]


def test_an_older_capture_never_stands_in_for_one_that_failed_to_come(site, crawl, data):
    story = site.serial(1).story_id
    site.faults["/web/2020"] = [Answer(status=503)] * 3
    assert crawl(stories=story, source="wayback").missing
    assert stored_chapters(data) == []


@pytest.mark.parametrize(
    "faults",
    [
        [Answer(pages.chapter_not_found())] * 2,
        [Answer(SITE_FAULT)] * 2,
        [Answer(status=503), Answer(status=503), Answer("<html><body>Cut")],
        [Answer("<html>Temporarily offline</html>"), Answer(CHALLENGE), Answer(status=404)],
    ],
)
def test_a_passing_fault_does_not_let_an_older_capture_in(site, crawl, data, faults):
    story = site.serial(1).story_id
    site.faults["/web/2020"] = list(faults)
    assert crawl(stories=story, source="wayback").missing == ()
    assert stored_chapters(data) == site.chapters(story)


@pytest.mark.parametrize(("marks_replays", "requests"), [(True, [1, 1, 3]), (False, [2, 3, 3])])
def test_a_fault_that_was_captured_is_passed_over(site, crawl, data, marks_replays, requests):
    story, site.marks_replays = site.serial(1).story_id, marks_replays
    site.capture("20220101000000", f"/s/{story}/1/", SITE_FAULT)
    site.capture("20210101000000", f"/s/{story}/1/", "<html><body>Cut")
    crawl(stories=story, source="wayback")
    assert stored_chapters(data) == site.chapters(story)
    assert [sum(f"/web/{year}" in path for path in site.paths) for year in (2023, 2022, 2021)] == requests


def test_a_listing_page_that_failed_to_come_is_read_after_a_stop(site, crawl):
    path = site.entries[1001].fandoms[0].path
    site.capture("20210101000000", f"{path}?&p=1")
    site.capture("20220101000000", f"{path}?&p=2")
    site.faults = {"/web/2021": [Answer(status=503)] * 3, "/web/2022": [Answer(status=429)] * 3}
    with pytest.raises(fanstyle.SiteRefusedError):
        crawl(fandoms=path, source="wayback", listings_only=True)
    assert crawl(fandoms=path, source="wayback", listings_only=True).expected > 0


def test_profiles_listings_and_directories_lead_to_stories(site, crawl, data):
    entry = site.entries[1001]
    fandom = entry.fandoms[0]
    for path in ("/u/2/Name", f"{fandom.path}?&srt=1&r=10&p=1", f"/{fandom.section}/"):
        site.capture("20210101000000", path)
    site.capture("20220101000000", "/u/2/Name", "<html></html>")
    missing = crawl(authors=2, all=True, source="wayback").missing
    uncaptured = [other.path for other in FANDOMS if other.section == fandom.section and other != fandom]
    assert [one.place for one in missing] == uncaptured
    wanted = (n for n, one in site.entries.items() if one.author_id == 2 or one.fandoms == (fandom,))
    assert stored_chapters(data) == site.chapters(*wanted)


@pytest.mark.parametrize("original", ["0.5", "null", '"\\ud800"', '"http://[x/"', "[" * 5000], ids=len)
def test_an_index_with_a_value_that_is_no_address_is_no_answer(original):
    body = f'[["timestamp", "original"], ["20200101000000", {original}]]'
    with pytest.raises(NoAnswerError):
        read_index(Response("http://127.0.0.1/", body=body.encode()))


def test_one_excluded_address_does_not_end_the_crawl(site, crawl):
    site.faults["/cdx"] = [Answer(status=403)]
    crawled = crawl(stories=[1001, 1002], source="wayback")
    assert (len(crawled.refused), crawled.stored) == (1, 1)


def test_a_damaged_row_costs_only_itself():
    index = [
        ["timestamp", "original"],
        ["20200231000000", "a"],
        ["20200101000000", "b"],
        ["20200101000000"],
        7,
    ]
    captures, key = read_index(Response("http://127.0.0.1/", body=json.dumps([*index, [], ["on"]]).encode()))
    assert ([one.original for one in captures], key) == (["b"], "on")


def test_the_index_is_not_paged_through_longer_ids(site, crawl):
    crawl(stories=10, source="wayback")
    assert not any("resumeKey" in path for path in site.paths)


def test_the_mobile_host_fills_what_the_other_lacks(site, crawl, data):
    story = site.serial().story_id
    site.captures = {key: body for key, body in site.captures.items() if f"/s/{story}/2/" not in key[1]}
    site.capture("20200101000000", f"/s/{story}/2/", host="m")
    assert crawl(stories=story, source="wayback").missing == ()
    assert stored_chapters(data) == site.chapters(story)


def test_a_listing_counts_chapters_that_no_capture_shows(site, crawl):
    story = site.serial()
    site.entries, site.captures = {story.story_id: story}, {}
    stale = replace(story, chapter_words=story.chapter_words[:1], updated=None)
    site.capture("20200101000000", f"/s/{story.story_id}/1/", pages.chapter_page(stale, 1))
    site.capture("20200101000000", f"/u/{story.author_id}/Name")
    assert "lacks chapter 2, 3 of 3" in crawl(authors=story.author_id, source="wayback").missing[0].cause


def test_a_429_is_followed_by_silence_that_the_next_crawl_keeps(site, crawl, data, monkeypatch):
    monkeypatch.setattr(Pace, "throttled", lambda pace: pace.pause(0.6))
    monkeypatch.setattr("fanstyle.crawler.spiders.state.ATTEMPTS", 1)
    site.faults["/cdx"] = [Answer(status=429)]
    with pytest.raises(fanstyle.SiteRefusedError):
        crawl(stories=77, source="wayback")
    crawl(stories=77, source="wayback")
    assert site.gaps[1] >= 0.6


def test_the_index_is_given_longer_than_a_page(site, crawl, monkeypatch):
    timeouts = {}

    def note(_, request):
        timeouts[request.meta["is_index"]] = request.meta["download_timeout"]

    monkeypatch.setattr("fanstyle.crawler.politeness.middlewares.PaceMiddleware.process_request", note)
    crawl(stories=77, source="wayback")
    assert timeouts[True] == 5 * timeouts[False]

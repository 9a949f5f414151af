import json
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

import fanstyle
from fanstyle.crawler.politeness import settings
from fanstyle.crawler.politeness.pace import Pace, retry_after
from fanstyle.crawler.politeness.robots_txt import required_delay
from fanstyle.crawler.spiders import run
from fanstyle.crawler.spiders.options import HOMES
from tests.crawler.sites import CHALLENGE, SITE_FAULT, Answer, stored_chapters


def test_robots_comes_first_and_the_crawler_names_itself(site, crawl):
    site.faults["/s/"] = [Answer(status=302, headers={"Location": "/s/1001/1/Slug", "Set-Cookie": "a=b"})]
    crawl(stories=1001, contact="me@example.org")
    assert site.paths[0] == "/robots.txt"
    for _, _, headers in site.requests:
        assert headers["User-Agent"].startswith("fanstyle/")
        assert "me@example.org" in headers["User-Agent"]
        assert "Cookie" not in headers


def test_no_console_listens_and_no_proxy_is_used():
    assert not (
        settings.TELNETCONSOLE_ENABLED or settings.REMOTE_CONTROL_ENABLED or settings.HTTPPROXY_ENABLED
    )


def test_crawl_delay_is_a_floor_for_redirects_retries_and_the_next_crawl(site, crawl):
    site.robots = "User-agent: *\nCrawl-delay: 0.01\n\nUser-agent: fanstyle\nCrawl-delay: 0.2\n"
    story = site.serial().story_id
    site.faults[f"/s/{story}/1/"] = [Answer(status=301, headers={"Location": f"/s/{story}/1/Slug"})]
    site.faults[f"/s/{story}/3/"] = [Answer(status=0)]  # hangs up on a connection that was kept alive
    crawl(stories=story, delay=0)
    crawl(stories=story, delay=0)
    assert len(site.requests) == 8
    assert min(site.gaps) >= 0.2


def test_real_hosts_have_floors_of_their_own():
    def delay(source, asked):
        return Pace(HOMES[source], source, asked).delay

    assert (delay("site", 0), delay("site", None), delay("site", 9)) == (5, 5, 9)
    assert delay("wayback", 0) == 60 / 480
    pace = Pace(HOMES["wayback"], "wayback", 0)
    pace.answered(is_index=True)
    assert pace.seconds_to_wait(is_index=True) - pace.seconds_to_wait() == pytest.approx(
        60 / 24 - 60 / 480, abs=0.5
    )


def test_request_rate_counts_as_a_delay():
    assert required_delay("User-agent: *\nCrawl-delay: 2\nRequest-rate: 1/10s\n") == 10


@pytest.mark.parametrize("status", [429, 200])
def test_retry_after_is_awaited(site, crawl, status):
    site.faults["/s/1001/1"] = [Answer(SITE_FAULT, status, headers={"Retry-After": 1})]
    assert crawl(stories=1001).stored == 1
    assert site.gaps[1] >= 1


def test_retry_after_may_be_a_date_or_nonsense():
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3000 < retry_after(soon.encode()) <= 3600
    assert retry_after(b"soon") == retry_after(None) == retry_after(b"-5") == 0


def test_a_long_retry_after_stops_this_crawl_and_the_next(site, crawl):
    site.faults["/s/"] = [Answer(status=503, headers={"Retry-After": 86400})]
    for _ in range(2):
        with pytest.raises(fanstyle.SiteRefusedError, match=r"pause of 24\.0 hours"):
            crawl(stories=1001)
    assert len(site.requests) == 2


def test_disallow_holds_for_redirects_and_against_a_basis(site, crawl):
    site.robots = "User-agent: *\nDisallow: /s/1002/\n"
    site.faults["/s/1003/"] = [Answer(status=302, headers={"Location": "/s/1002/1/"})]
    crawled = crawl(stories=[1001, 1002, 1003], basis="research")
    assert (crawled.stored, [one.place for one in crawled.refused]) == (1, ["story 1002", "story 1003"])
    assert not any("1002" in path for path in site.paths)


def test_a_redirect_to_another_site_is_not_followed(site, crawl):
    with type(site)().running() as other:
        site.faults["/s/1001/"] = [Answer(status=302, headers={"Location": f"{other.url}/s/1001/1/"})]
        assert "another site" in crawl(stories=[1001, 1002]).refused[0].cause
    assert not other.requests


@pytest.mark.parametrize(
    "robots",
    [
        [Answer("User-agent: *\nDisallow: /\n")],
        [Answer(status=503)] * 3,
        [Answer(status=403)],
        [Answer(CHALLENGE)],
    ],
)
def test_without_leave_from_robots_nothing_is_fetched(site, crawl, robots):
    site.faults["/robots.txt"] = list(robots)
    with pytest.raises(fanstyle.SiteRefusedError):
        crawl(stories=1001)
    assert set(site.paths) == {"/robots.txt"}


def test_no_robots_file_means_no_rules(site, crawl):
    site.robots = None
    assert crawl(stories=1001).stored == 1


def test_reserved_rights_need_a_basis_which_is_recorded(site, data, command):
    line = "Content-Signal: search=yes, ai-train=no"
    site.robots = f"# Content-Signal: ai-train=no is explained here\nUser-agent: *\n{line}\nAllow: /\n"
    arguments = "crawl", "--story", 1001, "--base-url", site.url, "--data", data
    refused = command(*arguments)
    assert (refused.status, site.paths) == (3, ["/robots.txt"])
    assert line in refused.err
    assert "--basis" in refused.err
    assert command(*arguments, "--basis", "Research exception").status == 0
    (recorded,) = json.loads((data / "workspace.json").read_text())["legal_bases"]
    assert (recorded["signal"], recorded["basis"]) == (line, "Research exception")


@pytest.mark.parametrize("status", [200, 403, 503])
def test_a_challenge_stops_the_crawl_at_once_and_keeps_what_came_before(site, data, command, status):
    site.faults["/s/1002/"] = [Answer(CHALLENGE, status)]
    outcome = command(
        "crawl", *(f"--story={n}" for n in (1001, 1002, 1003)), "--base-url", site.url, "--data", data
    )
    assert outcome.status == 3
    assert all(words in outcome.err for words in ("challenge", "fanstyle import", "--source wayback"))
    assert site.paths[-1] == "/s/1002/1/"
    assert site.paths.count("/s/1002/1/") == 1
    assert stored_chapters(data) == site.chapters(1001)


def test_a_site_that_keeps_failing_is_left_alone(site, crawl):
    site.faults["/s/"] = [Answer(status=502)] * 100
    with pytest.raises(fanstyle.FanstyleError, match="seems to be down"):
        crawl(stories=list(site.entries))
    assert len(site.requests) == 1 + 5 * 3


def test_a_real_crawl_needs_a_contact_and_first_prints_the_terms(data, command, monkeypatch):
    monkeypatch.setattr(run.Engines, "run", lambda *_: None)  # nothing leaves this machine
    outcome = command("crawl", "--story", 1, "--data", data)
    assert outcome.status == 2
    assert "--contact" in outcome.err
    assert not data.exists()
    assert (
        "account names" in command("crawl", "--story", 1, "--data", data, "--contact", "me@example.org").err
    )


def test_an_error_page_is_no_robots_file(site, crawl):
    site.robots = "User-agent: *\nDisallow: /s/\n"
    site.faults["/robots.txt"] = [Answer(SITE_FAULT), Answer("<html>Maintenance</html>")]
    with pytest.raises(fanstyle.SiteRefusedError, match="disallowed"):
        crawl(stories=1001)
    assert site.paths == ["/robots.txt"] * 3


@pytest.mark.parametrize(
    "rules",
    [
        "User-agent: *\nCrawl-delay: 7\n\nUser-agent: *\nCrawl-delay: 1",
        "Crawl-delay: 7\nUser-agent: *\nAllow: /",
        "User-agent: other\nCrawl-delay: 99\nUser-agent: Fanstyle\n\nUser-agent: x\nCRAWL-DELAY : 7.0 # s",
    ],
)
def test_the_longest_delay_that_applies_is_taken(rules):
    assert required_delay(rules) == 7


def test_the_wayback_machine_gets_a_minute_after_a_429():
    pace = Pace(HOMES["wayback"], "wayback")
    pace.throttled()
    pace.back_off(1)
    assert 55 < pace.seconds_to_wait() <= 60


@pytest.mark.parametrize(
    ("agent", "stored"), [("fan", 0), ("f*", 0), ("fanstyle-news", 0), ("FanStyle/0.1 # us", 1)]
)
def test_only_a_group_with_the_whole_name_is_ours(site, crawl, agent, stored):
    site.robots = f"User-agent: {agent}\nAllow: /\n\nUser-agent: *\nDisallow: /s/1001/\n"
    assert crawl(stories=[1001, 1002]).stored == 1 + stored
    assert required_delay(f"User-agent: {agent}\nRequest-rate: 1/1s\nUser-agent: *\nRequest-rate: 1/9s") == (
        1 if stored else 9
    )


def test_robots_is_read_again_after_a_day(site, crawl, monkeypatch):
    story, now = site.serial().story_id, time.time

    def a_day_passes(path):
        if path == f"/s/{story}/1/":
            site.robots = f"User-agent: *\nDisallow: /s/{story}/3/\n"
            monkeypatch.setattr(time, "time", lambda: now() + 86_400)

    site.interfere = a_day_passes
    assert crawl(stories=story).refused
    assert site.paths == ["/robots.txt", f"/s/{story}/1/", "/robots.txt", f"/s/{story}/2/"]

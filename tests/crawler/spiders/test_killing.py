"""The command itself, killed again and again, against servers that fail in every way.

Nothing here depends on speed: faults are chosen by the address, and the server holds a crawler that is
about to be signalled, so that it cannot finish first.
"""

import signal
import threading
from dataclasses import replace
from itertools import pairwise

from fanstyle.core.digests import seeded
from fanstyle.crawler.practice import pages
from fanstyle.crawler.practice.fandoms import FANDOMS
from fanstyle.crawler.spiders import state
from tests.crawler.sites import SITE_FAULT, Answer, Site, Wayback, stored_chapters
from tests.processes import Command

DELAY = 0.002
KILLS = 20
MOST_NEW_PAGES = 3  # between two kills; each site has more pages than all the killed runs can reach


def commit_at_every_request():
    state._LEAST_COMMIT_SECONDS = state._REQUESTS_PER_COMMIT = 0


class Storm:
    """Spoils the first answer for a tenth of the pages, and signals the crawler a moment after a request."""

    def __init__(self, site, data, targets):
        self.site, self.rng = site, seeded("storm")
        self.arguments = ["crawl", "--base-url", site.url, "--data", data, *targets]
        self.seen, self.runs, self.starting = set(), 0, threading.Lock()
        site.robots = f"User-agent: *\nCrawl-delay: {DELAY}\n"
        site.interfere = self.interfere

    def run(self, new_pages=float("inf"), ending=signal.SIGKILL):
        with self.starting:
            self.countdown, self.ending, self.runs = new_pages, ending, self.runs + 1
            self.command = Command(*self.arguments, "--contact", self.runs, prepare=commit_at_every_request)
        return self.command.finish()

    def interfere(self, path):
        if path == "/robots.txt" or path in self.seen:
            return None
        with self.starting:
            if self.countdown == 0:
                return Answer(hangs=True)
            self.seen.add(path)
            self.countdown -= 1
            if self.countdown == 0:
                threading.Timer(self.rng.uniform(0, 0.02), self.command.signal, [self.ending]).start()
        faults = [
            Answer(status=429, headers={"Retry-After": 0}),
            Answer(status=503),
            Answer(status=0),
            replace(self.site.answer(path), sent=0.6),
            replace(self.site.answer(path), sent=0.6, has_length=False),
            Answer(pages.chapter_not_found()),
            Answer(SITE_FAULT),
        ]
        rng = seeded("fault", path)
        return rng.choice(faults) if rng.random() < 0.1 else None

    def kill_and_finish(self):
        for _ in range(KILLS):
            assert self.run(self.rng.randint(1, MOST_NEW_PAGES)).status == -signal.SIGKILL
        return self.run()

    def shortest_gap(self):
        """Within a run: the server may take note of a dead crawler's last request at any time."""
        times = sorted((headers.get("User-Agent", ""), time) for time, _, headers in self.site.requests)
        return min(
            later[1] - earlier[1] for earlier, later in pairwise(times) if earlier[0] == later[0] != ""
        )


def test_the_site_is_copied_exactly(data):
    with Site(occasional=30).running() as site:
        site.entries = {n: replace(entry, fandoms=FANDOMS[:1]) for n, entry in site.entries.items()}
        storm = Storm(site, data, ["--fandom", FANDOMS[0].path])
        passing = {n: replace(site.entries[1001], story_id=n, published=2 * 10**9 + n) for n in (1, 2, 3)}
        site.entries |= passing

        def shift_listings(path):
            while "&p=" in path and passing:
                del site.entries[passing.popitem()[0]]
            return storm.interfere(path)

        site.interfere = shift_listings
        outcome = storm.kill_and_finish()
    assert (outcome.status, outcome.err.count("Not stored")) == (1, 3)  # listed, then deleted
    assert stored_chapters(data) == site.chapters()
    assert storm.shortest_gap() >= DELAY


def test_the_wayback_machine_is_copied_exactly(data):
    with Wayback(occasional=15).running() as site:
        site.index_rows = 8
        storm = Storm(site, data, ["--source", "wayback", *(f"--story={n}" for n in site.entries)])
        outcome = storm.kill_and_finish()
    assert outcome.status == 0, outcome.err
    assert stored_chapters(data) == site.chapters()
    assert storm.shortest_gap() >= DELAY


def test_ctrl_c_keeps_what_was_fetched(site, data):
    outcome = Storm(site, data, [f"--story={n}" for n in site.entries]).run(12, signal.SIGINT)
    assert outcome.status == 130
    assert "Interrupted" in outcome.err
    assert set() < set(stored_chapters(data)) < set(site.chapters())

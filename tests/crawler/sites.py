"""Loopback stand-ins for the site and the Wayback Machine, which misbehave on demand."""

import json
import re
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import format_datetime
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

from fanstyle.crawler.practice import pages
from fanstyle.crawler.practice.catalogue import RULE, make_catalogue
from fanstyle.crawler.practice.server import PageHandler, serving
from fanstyle.crawler.practice.site import PracticeSite
from tests.corpora import rows

CHALLENGE = (
    "<html><head><title>Just a moment...</title></head><body><form id=challenge-form></form></body></html>"
)
SITE_FAULT = "<html><body>FanFiction.Net Error Type 1<hr>An error has occurred.</body></html>"


@dataclass
class Answer:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    sent: float = 1  # the share of the body that is sent before the connection closes
    has_length: bool = True
    hangs: bool = False


class Handler(PageHandler):
    def do_GET(self):
        self.site.requests.append((time.monotonic(), self.path, self.headers))
        answer = self.site.interfere(self.path) or self.site.answer(self.path)
        self.close_connection = answer.hangs or answer.sent < 1 or not answer.has_length
        if answer.hangs:
            self.rfile.read(1)  # until the crawler gives up
        if answer.hangs or not answer.status:
            self.close_connection = True
            return
        body = answer.body.encode()
        self.send_response(answer.status)
        for name, value in (
            answer.headers | ({"Content-Length": len(body)} if answer.has_length else {})
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: int(len(body) * answer.sent)])


class Site(PracticeSite):
    def __init__(self, occasional=12, entries=None):
        super().__init__(entries or make_catalogue(prolific=0, occasional=occasional))
        self.robots = "User-agent: *\nAllow: /\n"
        self.requests = []
        self.faults = {}  # by a path's beginning, the answers that come before the right one

    def interfere(self, path):
        return next(
            (queue.pop(0) for start, queue in self.faults.items() if path.startswith(start) and queue), None
        )

    def answer(self, path):
        page = self.robots if path == "/robots.txt" else self.page(path)
        return Answer(page) if page is not None else Answer("Not found", 404)

    @contextmanager
    def running(self):
        with serving(self, Handler) as self.url:
            yield self

    @property
    def paths(self):
        return [path for _, path, _ in self.requests]

    @property
    def gaps(self):
        return [later[0] - earlier[0] for earlier, later in pairwise(self.requests)]

    def serial(self, chapters=3):
        return next(entry for entry in self.entries.values() if len(entry.chapter_words) == chapters)

    def chapters(self, *story_ids):
        return sorted(
            (
                str(entry.story_id),
                number,
                "\n".join(line for line in entry.paragraphs(number) if line != RULE),
            )
            for entry in (self.entries[story_id] for story_id in story_ids or self.entries)
            for number in range(1, len(entry.chapter_words) + 1)
        )


class Wayback(Site):
    """Holds a capture of each chapter from 2020 between two useless ones, and pages its index in fours."""

    def __init__(self, occasional=12):
        super().__init__(occasional)
        self.captures = {}
        for entry in self.entries.values():
            for number in range(1, len(entry.chapter_words) + 1):
                path = f"/s/{entry.story_id}/{number}/"
                good = pages.chapter_page(entry, number)
                self.capture("20150101000000", path + "Z-Old-Slug", good.replace("<p>", "<p>Draft. ", 1))
                self.capture("20200101000000", path + "M-Title", good)
                self.capture(
                    "20230101000000", path + "A-Title", CHALLENGE if number % 2 else pages.story_not_found()
                )

    def capture(self, timestamp, path, body=None, host="www"):
        self.captures[timestamp, f"https://{host}.fanfiction.net{path}"] = body or self.page(path)

    def answer(self, path):
        if path.startswith("/cdx/search/cdx"):
            return Answer(
                json.dumps(self._index({k: v[-1] for k, v in parse_qs(urlsplit(path).query).items()}))
            )
        timestamp, _, original = path.removeprefix("/web/").partition("id_/")
        if (timestamp, original) in self.captures:
            headers = {"Content-Encoding": "gzip"}  # falsely
            if self.marks_replays:
                when = datetime.strptime(timestamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
                headers["Memento-Datetime"] = format_datetime(when, usegmt=True)
            return Answer(self.captures[timestamp, original], headers=headers)
        return super().answer(path) if path == "/robots.txt" else Answer("Not found", 404)

    def _index(self, query):
        wanted = f"https://www.{query['url']}".replace("www.m.", "m.")
        found = [
            {"urlkey": original.lower(), "timestamp": timestamp, "original": original, "statuscode": "200"}
            for original, timestamp in sorted(capture[::-1] for capture in self.captures)
            if original == wanted
            or (query["matchType"] == "prefix" and original.startswith(wanted.rstrip("/")))
        ]
        field, _, pattern = query["filter"].partition(":")
        found = [row for row in found if re.fullmatch(pattern, row[field])]
        start, fields = int(query.get("resumeKey", "at 0").removeprefix("at ")), query["fl"].split(",")
        page = [[row[name] for name in fields] for row in found[start : start + self.index_rows]]
        more = [[], [f"at+{start + len(page)}"]] if start + len(page) < len(found) else []
        return [fields, *page, *more] if page else []

    index_rows = 4
    marks_replays = True


def stored_chapters(data):
    return sorted(rows("SELECT story_id, chapter, text FROM raw_chapters", data))

import socket
from types import SimpleNamespace

import pytest

from fanstyle.core.errors import FanstyleError, SiteRefusedError
from fanstyle.crawler.classics import download
from fanstyle.crawler.classics import mirror as mirror_module
from fanstyle.crawler.classics.catalogue import Book
from fanstyle.crawler.classics.download import Downloaded, download_classics
from fanstyle.crawler.classics.mirror import ATTEMPTS
from fanstyle.crawler.politeness import pace
from tests.crawler.classics.invented import (
    FIRST,
    LAST,
    STORY,
    WHOLE_BOOK,
    Reply,
    as_stored,
    entry,
    gutenberg_file,
    serving_mirror,
)

BOOKS = tuple(entry(number) for number in (1, 2, 3, 4))
ROBOTS = "/robots.txt"
ONE, TWO, THREE, FOUR = (f"/cache/epub/{number}/pg{number}.txt" for number in (1, 2, 3, 4))


@pytest.fixture(autouse=True)
def _small_catalogue(monkeypatch, tmp_path):
    monkeypatch.setattr(download, "read_catalogue", lambda: BOOKS)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # for the lock


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds before each request, on a clock that only waiting moves."""
    seconds = []

    async def wait(self, *, is_index):
        seconds.append(max(0, self.seconds_to_wait(is_index=is_index)))

    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: sum(seconds)))
    monkeypatch.setattr(pace.Pace, "wait", wait)
    return seconds


@pytest.fixture
def mirror():
    with serving_mirror() as stand_in:
        yield stand_in


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "books"


def stored(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def whole(*numbers):
    return {entry(number).path: as_stored(*STORY) for number in numbers}


def test_the_folder_holds_the_books_and_nothing_else(folder, mirror, caplog):
    assert download_classics(folder, mirror.url) == Downloaded(4, 4, ())
    assert stored(folder) == whole(1, 2, 3, 4)
    assert mirror.paths == [ROBOTS, ONE, TWO, THREE, FOUR]
    assert all(agent.startswith("fanstyle/") for agent in mirror.agents)
    assert not caplog.records


def test_a_rerun_makes_no_request(folder, mirror):
    download_classics(folder, mirror.url)
    mirror.paths.clear()
    assert download_classics(folder, mirror.url) == Downloaded(4, 0, ())
    assert mirror.paths == []


def test_a_run_goes_on_from_what_a_kill_left(folder, mirror):
    download_classics(folder, mirror.url)
    book = folder / entry(3).path
    book.rename(book.with_name(f".{book.name}.partial"))
    mirror.paths.clear()
    assert download_classics(folder, mirror.url) == Downloaded(4, 1, ())
    assert mirror.paths == [ROBOTS, THREE]
    assert stored(folder) == whole(1, 2, 3, 4)


def test_a_mirror_may_lie_below_its_hosts_root(folder, mirror):
    download_classics(folder, f"{mirror.url}/pub/books/")
    assert mirror.paths[:2] == [ROBOTS, f"/pub/books{ONE}"]


def test_a_changed_edition_is_stored_with_a_warning(folder, mirror, caplog):
    mirror.replies[TWO] = [Reply(gutenberg_file(FIRST, LAST))]
    assert download_classics(folder, mirror.url).books == 4
    assert "book-2.txt is another edition" in caplog.text


@pytest.mark.parametrize(
    ("is_loopback", "rules", "delay"),
    [
        (True, "", 0),
        (True, "Crawl-delay: 0.5", 0.5),
        (False, "Crawl-delay: 1", 2),
        (False, "Crawl-delay: 7", 7),
    ],
)
def test_requests_keep_their_distance(folder, mirror, waits, monkeypatch, is_loopback, rules, delay):
    monkeypatch.setattr(pace, "is_loopback", lambda url: is_loopback)
    mirror.replies[ROBOTS] = [Reply(f"User-agent: *\n{rules}\n".encode())]
    download_classics(folder, mirror.url)
    assert waits == [0, *[delay] * 4]


def test_retries_back_off_and_obey_retry_after(folder, mirror, waits):
    mirror.replies[ROBOTS] = [Reply(b"User-agent: *\nCrawl-delay: 1")]
    busy = Reply(status=429, headers={"Retry-After": "90"})
    mirror.replies[ONE] = [Reply(status=500), Reply(WHOLE_BOOK[:400]), busy, Reply(WHOLE_BOOK)]
    assert download_classics(folder, mirror.url) == Downloaded(4, 4, ())
    assert waits == [0, 1, 2, 4, 90, 1, 1, 1]


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (Reply(status=404), "HTTP 404", 1),
        (Reply(status=503), "HTTP 503", ATTEMPTS),
        (Reply(), "sent nothing", ATTEMPTS),
        (Reply(WHOLE_BOOK[:400]), "cut short", ATTEMPTS),
        (Reply(WHOLE_BOOK, headers={"Content-Length": 2 * len(WHOLE_BOOK)}), "cut short", ATTEMPTS),
        (Reply(b"<!DOCTYPE html><html><pre>\n" + WHOLE_BOOK), "a web page", ATTEMPTS),
        (Reply(b"No such file."), "no Project Gutenberg book", 1),
        (Reply(WHOLE_BOOK * 20), "larger than", 1),
        (Reply(status=302, headers={"Location": TWO}), "redirects more than", 6),
    ],
)
def test_what_is_no_whole_book_is_skipped(folder, mirror, monkeypatch, reply, cause, requests):
    monkeypatch.setattr(mirror_module, "MAX_BYTES", 10 * len(WHOLE_BOOK))
    mirror.replies[TWO] = [reply]
    result = download_classics(folder, mirror.url)
    (skipped,) = result.skipped
    assert "book-2.txt" in skipped.place and cause in skipped.cause
    assert (result.books, result.downloaded, mirror.paths.count(TWO)) == (3, 3, requests)
    assert stored(folder) == whole(1, 3, 4)


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (Reply(status=403), 1),
        (Reply(status=429), ATTEMPTS),
        (Reply(status=503, headers={"Retry-After": "86400"}), 1),
        (Reply(status=503, headers={"cf-mitigated": "challenge"}), 1),
        (Reply(b"<html><title>Just a moment...</title></html>", 503), 1),
        (Reply(b"<html><title>Making sure you&#39;re not a bot!</title></html>"), 1),
    ],
)
def test_a_refusal_ends_the_run(folder, mirror, reply, requests):
    mirror.replies[TWO] = [reply]
    with pytest.raises(SiteRefusedError, match="--mirror"):
        download_classics(folder, mirror.url)
    assert mirror.paths == [ROBOTS, ONE, *[TWO] * requests]
    assert stored(folder) == whole(1)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"User-agent: *\nDisallow: /cache/"),
        Reply(b"User-agent: fanstyle\nDisallow: /"),
        Reply(b"User-agent: *\nContent-Signal: ai-train=no"),
        Reply(status=403),
        Reply(status=500),
    ],
)
def test_no_book_is_asked_for_without_leave_from_robots_txt(folder, mirror, reply):
    mirror.replies[ROBOTS] = [reply]
    with pytest.raises(SiteRefusedError, match=r"robots\.txt"):
        download_classics(folder, mirror.url)
    assert set(mirror.paths) == {ROBOTS}


def test_redirects_are_followed_only_where_robots_txt_allows(folder, mirror):
    mirror.replies[ROBOTS] = [Reply(b"User-agent: *\nDisallow: /private\nDisallow: /cache/epub/4/")]
    with serving_mirror() as other:
        for path, target in {ONE: "/moved", TWO: "/private", THREE: other.url + THREE}.items():
            mirror.replies[path] = [Reply(status=301, headers={"Location": target})]
        download_classics(folder, mirror.url)
    assert (mirror.paths, other.paths) == ([ROBOTS, ONE, "/moved", TWO, THREE], [])
    assert stored(folder) == whole(1)


def test_a_mirror_that_is_down_is_left_alone(folder, mirror):
    mirror.replies |= {path: [Reply(status=502)] for path in (ONE, TWO, THREE)}
    with pytest.raises(FanstyleError, match="seems to be down"):
        download_classics(folder, mirror.url)
    assert FOUR not in mirror.paths


def test_a_mirror_without_the_books_gives_one_message(folder, mirror):
    mirror.replies |= {path: [Reply(status=404)] for path in (ONE, TWO, THREE, FOUR)}
    with pytest.raises(FanstyleError, match=r"none of the books.*HTTP 404"):
        download_classics(folder, mirror.url)


def test_an_unreachable_mirror_is_tried_once(folder, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(FanstyleError, match=r"cannot be reached.*--mirror.*FROM="):
            download_classics(folder, f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert len(waits) == 1
    assert not folder.exists()


def test_a_file_is_no_folder(folder, mirror):
    folder.write_text("mine")
    with pytest.raises(FanstyleError, match="cannot be stored"):
        download_classics(folder, mirror.url)
    assert mirror.paths == []


def test_a_second_run_on_the_same_folder_is_told_so(folder, mirror, monkeypatch):
    monkeypatch.setattr(download, "strip_book", lambda *_: download_classics(folder, mirror.url))
    with pytest.raises(FanstyleError, match="Another fanstyle command"):
        download_classics(folder, mirror.url)
    assert mirror.paths == [ROBOTS, ONE]


def test_the_pools_books_have_no_edition_to_differ_from(folder, mirror, monkeypatch, command):
    monkeypatch.setattr(download, "read_pool", lambda: {"Author, Ann": [Book("author-ann/sea/9.txt", 9)]})
    done = command("download-classics", folder, "--pool", "--mirror", mirror.url)
    assert (done.status, "edition" in done.err) == (0, False)
    assert stored(folder) == {"author-ann/sea/9.txt": as_stored(*STORY)}

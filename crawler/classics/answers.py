"""One HTTP request and its answer: with no proxy, no cookies, and no redirect followed."""

import re
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from urllib.parse import urlsplit, urlunsplit

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.pages.errors import shows_challenge
from fanstyle.crawler.politeness.retries import NoAnswerError
from fanstyle.crawler.spiders.settings import DOWNLOAD_TIMEOUT, USER_AGENT

MAX_BYTES = 16 * 2**20  # the longest book has one
_CONNECT_SECONDS = 10
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!|\?xml|html|head|body|title|h1)", re.I)
_GATE = re.compile(rb"<title[^<]*(?:captcha|not a (?:ro)?bot|are (?:a )?human|access denied|blocked)", re.I)


class UnreachableError(NoAnswerError):
    """No connection was made."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def is_page(self) -> bool:
        return _PAGE.match(self.body) is not None

    @property
    def is_challenge(self) -> bool:
        if self.headers.get("cf-mitigated") == "challenge":
            return True
        return self.is_page and (shows_challenge(self.body) or _GATE.search(self.body) is not None)


def request(url: str) -> Answer:
    parts = urlsplit(url)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    with closing(kind(parts.netloc, timeout=_CONNECT_SECONDS)) as connection:
        try:
            connection.connect()
        except OSError as error:
            raise UnreachableError(f"no connection was made ({error.strerror or error})") from None
        try:
            connection.sock.settimeout(DOWNLOAD_TIMEOUT)
            target = urlunsplit(("", "", parts.path, parts.query, ""))
            connection.request("GET", target, headers={"User-Agent": USER_AGENT})
            with connection.getresponse() as response:
                answer = Answer(response.status, response.headers, response.read(MAX_BYTES + 1))
        except (OSError, HTTPException, ValueError) as error:
            raise NoAnswerError(f"no whole answer came ({type(error).__name__})") from None
    if len(answer.body) > MAX_BYTES:
        raise BadInputError(f"it is larger than {MAX_BYTES >> 20} MiB, which no book is")
    if response.length and answer.status == 200:  # bytes that were announced and never came
        raise NoAnswerError("the answer was cut short")
    return answer

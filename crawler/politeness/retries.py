"""What a failed request means, how often it is repeated, and when a server is left alone.

Scrapy's own retries are off. They ignore Retry-After, and never see a fault that comes with HTTP 200.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from scrapy.robotstxt import RobotParser

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError
from fanstyle.crawler.pages.errors import GoneError, TemporaryFaultError
from fanstyle.crawler.politeness.pace import Pace

REFUSALS = (401, 403, 451)
LONGEST_PAUSE_SECONDS = 3600


class DisallowedError(BadInputError):
    """The crawler may not ask for this page."""


class NoAnswerError(TemporaryFaultError):
    """The server or the network failed, so nothing is known about the page."""


class ThrottledError(NoAnswerError):
    """The server asks for fewer requests."""


class SiteDownError(FanstyleError):
    """So many pages failed in a row that going on would only add to the site's load."""

    exit_status = 1


def status_fault(status: int, server: str) -> BadInputError:
    """For any status but 200, a redirect and the `REFUSALS`."""
    cause = f"the {server} answers HTTP {status}"
    if status in (404, 410):
        return GoneError(cause)
    if status == 429:
        return ThrottledError(cause)
    return NoAnswerError(cause) if status == 408 or status >= 500 else BadInputError(cause)


@dataclass(eq=False)
class Host:
    """One visit to one server. The middlewares hold every request to its pace and its robots.txt."""

    url: str
    pace: Pace
    attempts: int  # for each page
    most_failures: int  # pages in a row without an answer, at which the visit stops
    advice: str  # ends the message when it stops
    robots: RobotParser | None = None
    requests: int = 0
    failed_before: list[str] = field(default_factory=list)
    failures_in_a_row: int = 0

    @contextmanager
    def attempt(self, address: str, number: int) -> Iterator[None]:
        """Swallows a temporary fault, unless this attempt, counted from 1, is the last."""
        try:
            yield
        except TemporaryFaultError as fault:
            if number >= self.attempts:
                self._give_up(address, fault)
                raise
            self.pace.back_off(number)
        else:
            self.failures_in_a_row = 0

    def is_one_too_many(self) -> bool:
        """Count a page that failed."""
        self.failures_in_a_row += 1
        return self.failures_in_a_row >= self.most_failures

    def _give_up(self, address: str, fault: TemporaryFaultError) -> None:
        if isinstance(fault, ThrottledError):
            raise SiteRefusedError(
                f"{address} got HTTP 429 (too many requests) {self.attempts} times. Try later. {self.advice}"
            )
        # Pages that failed before say nothing new about the server, and must not stop every rerun.
        if isinstance(fault, NoAnswerError) and address not in self.failed_before:
            self.failed_before.append(address)
            if self.is_one_too_many():
                raise SiteDownError(
                    f"{self.url} seems to be down: at {address}, {fault}. The same command goes on from "
                    f"there. {self.advice}"
                )

"""Politeness in Scrapy's downloader, through which every request passes, redirects included."""

from typing import Self
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from fanstyle.crawler.politeness.client import IS_INDEX
from fanstyle.crawler.politeness.retries import Host


def _visit(crawler: Crawler) -> Host:
    visit: Host = vars(crawler.spider)["visit"]
    return visit


class RulesMiddleware(RobotsTxtMiddleware):
    """Applies the robots.txt that the visit read last, and stays on the host that it speaks for."""

    async def process_request(self, request: Request, spider: Spider | None = None) -> None:
        if urlsplit(request.url)[:2] != urlsplit(_visit(self.crawler).url)[:2]:
            raise IgnoreRequest(f"it redirects to another site, {request.url}")
        await super().process_request(request)

    async def robot_parser(self, request: Request) -> RobotParser | None:
        return _visit(self.crawler).robots


class VisitMiddleware:
    def __init__(self, visit: Host) -> None:
        self.visit = visit

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(_visit(crawler))


class PaceMiddleware(VisitMiddleware):
    async def process_request(self, request: Request) -> None:
        await self.visit.pace.wait(is_index=request.meta.get(IS_INDEX, False))
        self.visit.requests += 1

    def process_response(self, request: Request, response: Response) -> Response:
        self.visit.pace.answered(is_index=request.meta.get(IS_INDEX, False))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, IgnoreRequest):
            self.visit.pace.answered(is_index=request.meta.get(IS_INDEX, False))


class FalseGzipMiddleware:
    """The Wayback Machine may replay a capture's gzip header over a body that it has unpacked."""

    def process_response(self, request: Request, response: Response) -> Response:
        if response.headers.get("Content-Encoding") == b"gzip" and not response.body.startswith(b"\x1f\x8b"):
            del response.headers["Content-Encoding"]
        return response


class SingleTryHandler(AiohttpDownloadHandler):
    """When a server hangs up, aiohttp asks again at once, which would undercut the delay."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._session._retry_connection = False  # it has no public switch; a test watches the gap

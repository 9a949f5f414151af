"""Downloads the books of the catalogue that a folder lacks."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

from scrapy.http import Response

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError, Skipped
from fanstyle.core.progress import progress
from fanstyle.core.storage.files import replacing, sole_writer
from fanstyle.crawler.classics.catalogue import Book, read_catalogue, read_pool
from fanstyle.crawler.classics.gutenberg import Stripped, strip_book
from fanstyle.crawler.classics.mirror import OTHER_ROUTES, MirrorSpider, is_page, visit_mirror
from fanstyle.crawler.politeness.retries import NoAnswerError

log = logging.getLogger(__name__)

DEFAULT_MIRROR = "https://gutenberg.pglaf.org"
_MAIN_SITE = ("gutenberg.org", "www.gutenberg.org")


@dataclass(frozen=True)
class Downloaded:
    books: int  # in the folder now
    downloaded: int  # by this run
    skipped: tuple[Skipped, ...]


def download_classics(folder: Path, mirror: str | None = None, *, pool: bool = False) -> Downloaded:
    """Store each book as `folder/author/domain/work.txt`, without its front and back matter.

    Books that are there already cost no request. One that cannot be had is skipped. Raises
    `SiteRefusedError` if the mirror turns the program away, and `FanstyleError` if it cannot be reached.
    """
    url = mirror_url(mirror)
    catalogue = [book for books in read_pool().values() for book in books] if pool else read_catalogue()
    skipped: list[Skipped] = []
    try:
        with sole_writer(folder):  # two runs would ask twice as often
            wanted = [book for book in catalogue if not _is_stored(folder / book.path)]
            if wanted:
                visit_mirror(url, partial(_download, wanted, folder, skipped))
    except OSError as error:
        raise FanstyleError(
            f"The books cannot be stored in {folder} ({error.strerror}). Name another folder."
        ) from None
    if len(skipped) == len(catalogue):
        raise FanstyleError(f"{url} gave none of the books. The first is {skipped[0]}. {OTHER_ROUTES}")
    return Downloaded(len(catalogue) - len(skipped), len(wanted) - len(skipped), tuple(skipped))


async def _download(
    books: Sequence[Book], folder: Path, skipped: list[Skipped], mirror: MirrorSpider
) -> None:
    urls = {book: book_url(mirror.visit.url, book.gutenberg_id) for book in books}
    if not any(map(mirror.allows, urls.values())):
        raise SiteRefusedError(f"The robots.txt of {mirror.visit.url} disallows the books. {OTHER_ROUTES}")
    with progress("Downloading books", len(books)) as bar:
        for book, url in urls.items():
            try:
                _store(await mirror.fetch(url, partial(_read_book, book)), folder / book.path)
            except BadInputError as error:
                skipped.append(Skipped(f"{book.path} ({url})", str(error)))
            bar.advance()


def _read_book(book: Book, response: Response) -> Stripped:
    if is_page(body := response.body) or not body:
        raise NoAnswerError(f"the mirror sent {'a web page' if body else 'nothing'} instead of the book")
    return strip_book(body, book)


def _store(stripped: Stripped, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(stripped.text.encode())
    if stripped.differences:
        log.warning("%s is another edition than the catalogue's: %s.", path, "; ".join(stripped.differences))


def _is_stored(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False


def mirror_url(given: str | None) -> str:
    """The folder that holds `cache/epub`. A mirror of many projects has it below its root."""
    try:
        parts = urlsplit((given or DEFAULT_MIRROR).strip())
        host = (parts.hostname or "").encode("idna").decode().rstrip(".")
        is_valid = parts.scheme in ("http", "https") and host and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or parts.query or "@" in parts.netloc or " " in host or not host.isprintable():
        raise FanstyleError(f"--mirror must look like {DEFAULT_MIRROR}, and is {given!r}.")
    if host in _MAIN_SITE:
        raise FanstyleError(
            f"{host} is for human readers, and sends programs to its mirrors. "
            f"Leave out --mirror to use {DEFAULT_MIRROR}."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{quote(parts.path.rstrip('/'), safe='/%')}"


def book_url(mirror: str, gutenberg_id: int) -> str:
    return f"{mirror}/cache/epub/{gutenberg_id}/pg{gutenberg_id}.txt"

"""E-books of fan fiction. Each title page starts a story, so an anthology gives all of its own."""

from collections.abc import Callable, Iterable, Iterator

from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers.downloads import ao3, ff2ebook, fichub
from fanstyle.crawler.importers.downloads.epub_container import Book, BookPage, Work
from fanstyle.crawler.importers.downloads.fanficfare import epub, xhtml
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages import Page
from fanstyle.crawler.pages.markup import Document

Reader = Callable[[Work], Iterable[Page]]

# Each program's title page, and the reader for what follows it.
_READERS: dict[Callable[[Document], bool], Reader] = {
    xhtml.is_title_page: epub.read_work,
    ao3.opens_work: ao3.read_work,
    fichub.is_title_page: fichub.read_work,
    ff2ebook.is_title_page: ff2ebook.read_work,
}
_FOREIGN = (
    "it is an epub without a title page by AO3, FanFicFare, FicHub or ff2ebook, so its story and author are "
    "unknown; save its text as .txt"
)


def recognises(file: InputFile) -> bool:
    is_marked = file.head[30:38] == b"mimetype" and b"application/epub+zip" in file.head[:200]
    return file.head.startswith(b"PK\x03\x04") and (is_marked or file.has_suffix(".epub"))


def read(file: InputFile) -> Finds:
    with file.random_access() as stream:
        book = Book(stream)
        subjects = book.subjects
        for number, (reader, pages) in enumerate(_works(book), 1):
            place = file.place if number == 1 else f"{file.place}, story {number}"
            try:
                for content in reader(Work(pages, subjects)):
                    yield Found(place, content)
            except BadInputError as error:
                yield Skipped(place, str(error))


def _works(book: Book) -> Iterator[tuple[Reader, list[BookPage]]]:
    reader: Reader | None = None
    pages: list[BookPage] = []
    for page in book.pages():
        if opened := next((one for opens, one in _READERS.items() if opens(page.document)), None):
            if reader:
                yield reader, pages
            reader, pages = opened, []
        if reader:
            pages.append(page)
    if reader is None:
        raise BadInputError(_FOREIGN)
    yield reader, pages

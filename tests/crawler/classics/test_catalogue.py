import re

from fanstyle.crawler.classics.catalogue import fingerprint, is_same_paragraph, read_catalogue, read_pool
from tests.crawler.classics.invented import FIRST, LAST


def test_the_catalogue_holds_the_documented_corpus():
    books = read_catalogue()
    authors, domains, _ = zip(*(book.path.split("/") for book in books), strict=True)
    assert len(books) == len({book.path for book in books}) == len({book.gutenberg_id for book in books})
    assert (len(books), len(set(authors)), len(set(domains))) == (136, 10, 9)
    assert all(re.fullmatch("[0-9a-f]{32}", book.first + book.last) for book in books)


def test_the_pool_shares_no_book_and_no_author_with_the_classics():
    pool, classics = [book for books in read_pool().values() for book in books], read_catalogue()
    folders = {book.path.split("/")[0] for book in pool}
    assert (len({book.gutenberg_id for book in pool}), len(folders), len(read_pool())) == (891, 253, 253)
    assert {book.gutenberg_id for book in pool}.isdisjoint(book.gutenberg_id for book in classics)
    for *given, surname in {tuple(book.path.split("/")[0].split("-")) for book in classics}:
        assert not any(folder.startswith(f"{surname}-{given[0][0]}") for folder in folders), surname


def test_fingerprints_stay_as_the_catalogue_has_them():
    assert fingerprint(LAST) == "c4c831889e567e58"


def test_a_paragraph_is_known_after_a_correction():
    corrected = FIRST.replace("ferry", "wherry").upper()
    assert is_same_paragraph(fingerprint(FIRST), fingerprint(corrected))
    assert not is_same_paragraph(fingerprint(FIRST), fingerprint(LAST))

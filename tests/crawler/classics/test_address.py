import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.crawler.classics.download import book_url, mirror_url
from fanstyle.crawler.politeness.pace import is_loopback


def test_the_default_is_a_mirror():
    assert book_url(mirror_url(None), 35) == "https://gutenberg.pglaf.org/cache/epub/35/pg35.txt"


@pytest.mark.parametrize("given", ["https://www.gutenberg.org", "http://GUTENBERG.org./ebooks"])
def test_the_main_site_is_no_mirror(given):
    with pytest.raises(FanstyleError, match="for human readers"):
        mirror_url(given)


@pytest.mark.parametrize(
    "given",
    [
        "localhost",
        "ftp://localhost",
        "http://",
        "http://[",
        "http://localhost:x",
        "http://a..b",
        "http://a b",
    ],
)
def test_a_bad_address_names_the_flag(given):
    with pytest.raises(FanstyleError, match="--mirror must look like"):
        mirror_url(given)


def test_only_this_machine_is_loopback():
    assert all(map(is_loopback, ["http://localhost:1", "http://127.0.0.1", "http://[::1]:1"]))
    assert not is_loopback("http://localhost.example")

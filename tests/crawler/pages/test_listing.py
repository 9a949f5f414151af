from datetime import datetime

import pytest

from fanstyle.crawler.pages import read_page
from fanstyle.crawler.pages.errors import TemporaryFaultError
from fanstyle.crawler.pages.listing import ListedStory
from fanstyle.crawler.pages.markup import UnrecognisedPageError
from tests.crawler.importers.invented import directory_page, listing_page, listing_row


def test_a_row_and_the_pager():
    pager = "<center><a href='?&p=9'>Last</a><a href='?&p=2'>Next »</a></center>"
    listing = read_page(listing_page(listing_row(5), below=pager))
    assert listing.stories == (
        ListedStory("5", "42", "Moon Ship", False, "Spanish", 3, 1200, datetime(2011, 3, 13, 7, 6, 40)),
    )
    assert (listing.next_page, listing.pages) == ("?&p=2", 9)


@pytest.mark.parametrize(
    ("prefix", "fandom", "is_crossover"),
    [
        ("Ash - Sun & Moon, <b>Ann</b> Lee - ", "Ash - Sun & Moon, Ann Lee", False),
        ("Crossover - Ash & Sun - ", "Ash & Sun", True),
        ("Sea X-overs - ", "Sea X-overs", True),
    ],
)
def test_a_row_may_name_its_fandom(prefix, fandom, is_crossover):
    (row,) = read_page(listing_page(listing_row(5, prefix))).stories
    assert (row.fandom, row.is_crossover) == (fandom, is_crossover)


@pytest.mark.parametrize(("site", "series"), [("fanfiction.net", ""), ("fictionpress.com", "fictionpress:")])
def test_a_profile_gives_its_own_stories_and_no_favourites(site, series):
    rows = listing_row(1, "Ash - ", "favstories"), listing_row(2, "Ash - ", "mystories", author="")
    listing = read_page(listing_page(*rows, address=f"//www.{site}/u/9/ash"))
    assert [(row.story_id, row.author_id) for row in listing.stories] == [(f"{series}2", f"{series}9")]


def test_no_rows_are_told_from_unknown_or_lost_ones():
    assert read_page(listing_page()).stories == ()
    with pytest.raises(UnrecognisedPageError):
        read_page(listing_page(listing_row(5).replace("z-list", "card")))
    with pytest.raises(TemporaryFaultError):
        read_page(listing_page(listing_row(5), listing_row(6)).rpartition(b"Words")[0])


def test_a_directory_gives_whole_names():
    assert read_page(directory_page("Ann\\'s Long Voyage")).names == {"/book/0/": "Ann's Long Voyage"}
    quoted = b'<div id=list_output><a href=/a title="The \\"Moon\\"">The "Moon"</a></div>'
    assert read_page(quoted).names == {"/a": 'The "Moon"'}

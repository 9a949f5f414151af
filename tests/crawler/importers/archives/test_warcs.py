from functools import partial

import brotli
import pytest

from fanstyle.crawler.importers.archives.warcs import zstd
from fanstyle.crawler.pages.markup import MAX_PAGE_BYTES
from tests.crawler.importers.importing import as_bytes, refusal_of, story_in
from tests.crawler.importers.invented import story_page, warc_record

PACKERS = {"br": partial(brotli.compress, quality=1), "zstd": zstd.compress}
PAGE = as_bytes(story_page())


def record(packing, body, *headers):
    return warc_record("/s/7/1/", body, headers=[f"Content-Encoding: {packing}", *headers])


@pytest.mark.parametrize("packing", PACKERS)
def test_a_packed_body_gives_the_same_story(packing):
    packed = PACKERS[packing](PAGE)
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (packed[:9], packed[9:], b""))
    plain = story_in(warc_record("/s/7/1/", PAGE))
    assert story_in(record(packing, packed)) == plain
    assert story_in(record(packing, chunks, "Transfer-Encoding: chunked")) == plain


@pytest.mark.parametrize("packing", PACKERS)
def test_a_cut_or_endless_body_is_named(packing):
    assert "damaged or cut short" in refusal_of(record(packing, PACKERS[packing](PAGE)[:-9]))
    assert "the limit for a page" in refusal_of(record(packing, PACKERS[packing](b" " * 2 * MAX_PAGE_BYTES)))


def test_a_work_of_archive_of_our_own_keeps_all_its_chapters():
    chapters = "".join(
        f'<div class="chapter" id="chapter-{number}"><h3 class="title">Chapter {number}</h3>'
        f'<div class="userstuff"><p>{text}</p></div></div>'
        for number, text in enumerate(["It blew.", "It rained."], 1)
    )
    page = (
        '<html><body><a href="/downloads/7/Gale.epub">EPUB</a><div id="workskin"><h2 class="title">Gale</h2>'
        '<h3 class="byline"><a rel="author" href="/users/ash/pseuds/ash">ash</a></h3>'
        f'<div id="chapters">{chapters}</div></div></body></html>'
    )
    archive = warc_record("/works/7?view_full_work=true", page.encode())
    story = story_in(archive.replace(b"www.fanfiction.net", b"archiveofourown.org"))
    assert (story.story_id, [one.text for one in story.chapters]) == ("ao3:7", ["It blew.", "It rained."])

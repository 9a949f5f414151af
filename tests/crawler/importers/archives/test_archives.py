import gzip
import io
import quopri
import struct
import zipfile
import zlib
from datetime import datetime

import pytest

from fanstyle.crawler.importers import inputs
from fanstyle.crawler.importers.archives.zip_index import entries
from tests.crawler.importers.importing import read, refusal_of, story_in
from tests.crawler.importers.invented import epub_download, story_page, txt_download, warc_record, zipped


def ids_in(content):
    stories, messages = read(content)
    return [story.story_id for story in stories], messages


@pytest.mark.parametrize(
    "method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
)
def test_a_zip_holds_any_format(method):
    members = {
        "Fanfiction/Moon Ship/Completed/a.txt": txt_download(story_id=1),
        "book": epub_download(),
        "inner.zip": zipped({"t.csv.gz": gzip.compress(b"id,author,fandom,text\nx,a,f,t")}),
        "saved/Tides.html": story_page(story_id=2),
        "saved/Tides_files/ads.html": "<p>",
        "data/workspace.json": "{}",
        "data/raw/stories/1.parquet": "x",
    }
    assert ids_in(zipped(members, method)) == (["1", "7", "x", "2"], [])


@pytest.mark.parametrize(
    "name", ["ash/sea/gale.txt", "books/ash/sea/gale.txt", "./books\\ash\\sea\\gale.txt"]
)
def test_works_may_lie_in_one_wrapper_folder(name):
    assert story_in(zipped({name: "It blew.", "__MACOSX/books/._x": "x"})).story_id == "ash/sea/gale"


def test_two_top_folders_are_no_wrapper():
    stories, messages = read(zipped({"old/ash/sea/gale.txt": "One.", "new/ash/sea/gale.txt": "Two."}))
    assert (stories, len(messages)) == ([], 2)


def test_zip64_is_read_as_zipfile_reads_it(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    content = zipped({f"{number}é.txt": txt_download(story_id=number) for number in (1, 2, 3)})
    assert b"PK\x06\x06" in content
    ours, theirs = entries(io.BytesIO(content)), zipfile.ZipFile(io.BytesIO(content)).infolist()
    for one, other in zip(ours, theirs, strict=True):
        assert (one.filename, one.header_offset, one.file_size) == (
            other.filename,
            other.header_offset,
            other.file_size,
        )
    assert ids_in(content) == (["1", "2", "3"], [])


def test_a_damaged_member_is_named_and_the_rest_goes_in():
    content = zipped(
        {"a.txt": txt_download(["Spoilt."]), "b.txt": txt_download(story_id=8)}, zipfile.ZIP_STORED
    )
    ids, (message,) = ids_in(content.replace(b"Spoilt", b"Spoi1t"))
    assert ids == ["8"]
    assert message.startswith("file, a.txt: it is damaged")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.txt": txt_download()})[:-30], "cut short"),
        (gzip.compress(txt_download().encode())[:-30], "cut short"),
        (zipped({}), "holds no files"),
        (zipped({"[Content_Types].xml": "<x/>", "xl/sheet.xml": "<x/>"}), "save a sheet as CSV"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": zipped({"e": "x"})})})})}), "4 archives deep"),
    ],
    ids=range(5),
)
def test_a_useless_archive_is_named(content, cause):
    assert cause in refusal_of(content)


def test_expansion_is_limited_for_members_archives_and_streams(monkeypatch):
    monkeypatch.setattr(inputs, "_HARMLESS_MEMBER_BYTES", 200_000)
    monkeypatch.setattr(inputs, "_HARMLESS_ARCHIVE_BYTES", 500_000)
    ids, (message,) = ids_in(zipped({"big.txt": " " * 10**6, "a.txt": txt_download()}))
    assert ids == ["7"]
    assert message.startswith("file, big.txt: it expands more than 200 times")
    assert "expands" in refusal_of(zipped({f"{n}.txt": " " * 150_000 for n in range(4)}))
    assert "expands" in refusal_of(gzip.compress(b"author,fandom,text\n" + b"\n" * 10**7))


def chunked(body):
    pieces = [body[start : start + 100] for start in range(0, len(body), 100)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


RECORDS = [
    warc_record("/r/7/", b"<html>Reviews</html>"),
    warc_record("/s/1/", b"", status="301 Moved"),
    warc_record(
        "/s/1/1/Tides",
        chunked(gzip.compress(story_page(story_id=1))),
        headers=["Transfer-Encoding: chunked", "Content-Encoding: gzip"],
    ),
    warc_record("/s/2/1/", story_page(story_id=2), status="503 Busy"),
    warc_record("/s/3/1/", story_page(story_id=3), headers=["Content-Encoding: gzip"]),  # though it is not
]


@pytest.mark.parametrize(
    "content",
    [b"".join(RECORDS), b"".join(map(gzip.compress, RECORDS)), gzip.compress(b"".join(RECORDS))],
    ids=["plain", "gzipped records", "gzipped whole"],
)
def test_a_warc_gives_its_story_pages_with_their_dates(content):
    stories, messages = read(content)
    assert [(story.story_id, story.source, story.chapters[0].captured) for story in stories] == [
        (key, "warc", datetime(2012, 3, 4, 5, 6, 7)) for key in "13"
    ]
    assert messages == ["file, http://www.fanfiction.net/s/2/1/: the site answered with status 503"]


def test_a_warc_that_is_cut_short_gives_what_is_whole():
    ids, messages = ids_in(gzip.compress(RECORDS[2]) + gzip.compress(RECORDS[4])[:-200])
    assert ids == ["1"]
    assert "cut short" in messages[-1]


def test_a_page_saved_as_a_single_file():
    head = 'From: <Saved by Blink>\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
    part = "Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    content = (head + part).encode() + quopri.encodestring(story_page("Café.")) + b"\r\n--b--\r\n"
    assert story_in(content).chapters[0].text == "Café."


@pytest.mark.parametrize(("named", "author"), [(b"??/sea/gale.txt", "Ян"), (b"since renamed", "??")])
def test_the_unicode_path_field_names_a_member_unless_it_is_stale(named, author):
    entry, field = zipfile.ZipInfo("??/sea/gale.txt"), "Ян/sea/gale.txt".encode()
    entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(field), 1, zlib.crc32(named)) + field
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(entry, "It blew.")
    assert story_in(content.getvalue()).author_name == author

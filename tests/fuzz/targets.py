"""For each parser: what it must do with any bytes, and valid files to start from.

A `FanstyleError` is a good answer. Any other exception is a finding.
"""

import gzip
import io
import json
import shutil
import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import brotli
import pyarrow as pa
import pyarrow.parquet as pq
from scrapy.http import Response

import fanstyle
from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import story_rows
from fanstyle.cleaning.training.evaluation import evaluate
from fanstyle.core.decoding import decode, decode_lines
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.plans import read_plan
from fanstyle.core.records.stories import Story
from fanstyle.core.storage import schemas
from fanstyle.crawler.classics.gutenberg import strip_book
from fanstyle.crawler.importers.archives.warcs import zstd
from fanstyle.crawler.importers.formats import read_file
from fanstyle.crawler.importers.inputs import Found, InputFile
from fanstyle.crawler.pages import read_page
from fanstyle.crawler.pages.listing import Listing
from fanstyle.crawler.politeness import robots_txt
from fanstyle.crawler.politeness.pace import retry_after
from fanstyle.crawler.spiders.wayback import read_index
from fanstyle.dataset.corpus.fandom_groups import read_merges
from tests.cleaning.samples import BODY, story
from tests.corpora import grid_of_stories, store_stories
from tests.crawler.classics import invented as books
from tests.crawler.importers import invented
from tests.crawler.importers.corpora.invented import json_lines, problem, word_document
from tests.crawler.importers.downloads import invented as downloads
from tests.crawler.importers.importing import as_bytes
from tests.crawler.importers.tables.test_containers import workbook
from tests.crawler.pages.test_story import ERAS

TEXT = "_It_ **rained**, café.\n\n* * *\n\n> \\- A [link](x)\n\n1\\. *sighs* &amp; ^_^"
HTML = "<p>It <i>rained</i>,<br>café.<hr><p>* * *</p>"
TABLE = 'id,author,fandom,chapter,title,text\n1,Ann,Sea,1,T,"It ""rained"",\ncafé."\n1,Ann,Sea,2.0,U,More.\n'
METADATA = "story_id,author,fandom,chapters,words,language,is_crossover\n1,A,P,5,5000,English,false\n"
NOTES = [
    "A/N: Thanks! I don't own Towers.",
    "Chapter 1: Rain",
    "~*~*~",
    "Go (A/N: lol) a@b.com",
    "~PenName42",
]
MEMBER_BREAK = b"\n====\n"


@dataclass(frozen=True)
class Target:
    parse: Callable[[bytes, Path], object]  # the input, and a scratch folder
    seeds: Callable[[Path], list[bytes | str]]

    def run(self, data, scratch):
        with suppress(FanstyleError):
            self.parse(data, scratch)


def _saved(data, scratch):
    (scratch / "input").write_bytes(data)
    return scratch / "input"


def _store(page):
    """What a parser lets through must fit its table."""
    if isinstance(page, Story):
        pa.Table.from_pylist([page.as_row()], schemas.RAW_STORIES)
    elif isinstance(page, Listing):
        pa.Table.from_pylist([vars(one) for one in page.stories], schemas.LISTINGS)


def _importing(name):
    def parse(data, _):
        for found in read_file(InputFile(name, tuple(name.split("/")), io.BytesIO(data), len(data))):
            if isinstance(found, Found):
                _store(found.content)

    return parse


def _zipped(name, invent):
    """A format that is a zip. It is packed after the mutation, which would otherwise only break checksums."""

    @cache
    def members():
        with zipfile.ZipFile(io.BytesIO(invent())) as archive:
            return {member: archive.read(member) for member in archive.namelist()}

    def is_mutated(member):  # Word's styles alone are most of a megabyte
        return len(members()[member]) < 4000

    def parse(data, scratch):
        mutated = dict(zip(filter(is_mutated, members()), data.split(MEMBER_BREAK), strict=False))
        _importing(name)(invented.zipped(members() | mutated, zipfile.ZIP_STORED), scratch)

    return Target(parse, lambda _: [MEMBER_BREAK.join(map(members().get, filter(is_mutated, members())))])


def _epub(*pages):
    return _zipped("a.epub", lambda: downloads.book(pages))


def _pairs(data, scratch):
    truth = json_lines({"id": "a", "same": True, "authors": ["1", "1"]})
    _importing("a.zip")(invented.zipped({"pairs.jsonl": data, "truth.jsonl": truth}), scratch)


def _decoding(data, _):
    whole = decode(data)
    whole.encode()
    assert "".join(decode_lines(io.BytesIO(data))) == whole or b"\x1a" in data


def _robots(data, _):
    assert retry_after(data) >= 0
    rules = robots_txt.rules_in(data)
    robots_txt.reserved_rights(rules)
    assert robots_txt.required_delay(rules) >= 0


def _index(data, _):
    captures, key = read_index(Response("http://127.0.0.1/", body=data))
    for capture in sorted(set(captures)):
        (capture.address + capture.original + (key or "")).encode()


def _metadata(data, scratch):
    path = _saved(data, scratch)
    fanstyle.count(metadata=path, train_words=1000, val_words=500, test_words=500)


def _cleaning(data, _):
    author, title, text = (data.decode(errors="replace") + "\n\n").split("\n", 2)
    chapters = [chapter.split("\n") for chapter in text.split("\f")]
    story_rows(story(*chapters, author=author, title=title), CleanOptions(), load_model(), b"key")


@cache
def _exported(scratch):
    """A clean workspace, and the manifest of one small instance of it."""
    data, path = scratch / "data", scratch / "manifest.json"
    shutil.rmtree(data, ignore_errors=True)
    path.unlink(missing_ok=True)
    store_stories(data, grid_of_stories(authors=2, fandoms=2, stories=4))
    fanstyle.clean(data=data, keep_names=True, workers=1)
    sizes = {"train_words": 100, "val_words": 100, "test_words": 100}
    fanstyle.sample(data=data, experiments="zero-knowledge", instances=1, workers=1, **sizes)
    fanstyle.export(path, data=data, format="manifest")
    return data, path.read_bytes()


def _manifest(data, scratch):
    workspace, _ = _exported(scratch)
    shutil.rmtree(workspace / "splits", ignore_errors=True)
    fanstyle.rebuild(_saved(data, scratch), data=workspace)
    fanstyle.verify(data=workspace, workers=1)


def _parquet(**columns):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, compression="none", store_schema=False)
    return stream.getvalue()


def _sqlite():
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("PRAGMA page_size = 512; CREATE TABLE t (author, fandom, words)")
        database.execute("INSERT INTO t VALUES (1, 'P', 5000)")
        database.commit()
        return database.serialize()


def _archives(_):
    page = invented.story_page(HTML)
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(page), page)
    warc = invented.warc_record("/s/7/1/", page, headers=["Content-Type: text/html; charset=utf-8"])
    return [
        invented.zipped({"a/b/c.txt": TEXT, "in.zip": invented.zipped({"t.csv": TABLE})}, zipfile.ZIP_STORED),
        invented.zipped({"a/b/é.txt": TEXT}),
        gzip.compress(TABLE.encode()),
        warc,
        gzip.compress(warc) * 2,
        invented.warc_record("/s/7/1/", brotli.compress(page), headers=["Content-Encoding: br"]),
        invented.warc_record("/s/7/1/", zstd.compress(page), headers=["Content-Encoding: zstd"]),
        invented.warc_record("/s/7/1/", chunked, headers=["Transfer-Encoding: chunked"]),
        b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
        b"Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n%b\n--b--\n" % page,
    ]


def _pages(_):
    listing = invented.listing_page(invented.listing_row(7), below="<a href='?&p=2'>Next »</a>")
    story_page = invented.story_page(HTML, chapter=2, chapters=3)
    return [*ERAS.values(), story_page, listing, invented.directory_page("Sea, Ann")]


_LABELLED = {"paragraphs": [NOTES[0], NOTES[3]], "labels": ["note", "story"], "inline": [[1, "(A/N: lol)"]]}
_CAPTURES = [["timestamp", "original", "statuscode"], ["20200101000000", "http://a/s/1/", "200"], [], ["key"]]
_ROW = {"id": 1, "author": "Ann", "fandom": "Sea", "chapter": 1, "text": TEXT}
_ROBOTS = "User-agent: fanstyle\nCrawl-delay: 2.5\nRequest-rate: 1/10s 0600-0845\nContent-Signal: ai-train=no"
_AO3SCRAPER = "work_id,author,fandom,published,body\n7,['Wren (quill)'],\"Sea, Sky\",2014-05-13,It rained.\n"
_STORY_LINK = f"<a href='{downloads.SITE_STORY}'>Tides</a>"
_FICHUB = f"<h1>Tides</h1><p>By: quill</p><p>Rated: K - Language: French</p><p>Original source: {_STORY_LINK}"
_FF2EBOOK = (
    f"<div class=fic-title>{_STORY_LINK}</div><div class=fic-author>By: quill</div>"
    "<span class=bold>Fandom:</span> Sea<br>"
)
_PAIR = {"id": "a", "fandoms": ["Sea", "Sky"], "pair": [TEXT, "More."]}

TARGETS = {
    "pages": Target(lambda data, _: _store(read_page(data)), _pages),
    "fanficfare-txt": Target(_importing("a.txt"), lambda _: [invented.txt_download([TEXT, TEXT])]),
    "fanficfare-html": Target(_importing("a.html"), lambda _: [invented.html_download([HTML, HTML])]),
    "fanficfare-epub": _zipped("a.epub", lambda: invented.epub_download([HTML, HTML], ["Moon Ship"])),
    "repacked-epub": _epub(
        downloads.title_page(downloads.AO3_WORK, downloads.pseud("quill", "Wren")),
        downloads.chapter(f"<b>Author's Note:</b>{downloads.note('Hi.')}<div>{HTML}</div>"),
    ),
    "ao3-epub": _epub(
        downloads.ao3_preface(), f"<div id=chapters>{downloads.ao3_chapter('Gale', HTML)}</div>"
    ),
    "fichub": _epub(_FICHUB, downloads.chapter(HTML)),
    "ff2ebook": _epub(_FF2EBOOK, f"<div class=chap-title>1. Gale</div><div class=chap-text>{HTML}</div>"),
    "ao3-html": Target(_importing("a.html"), lambda _: [downloads.ao3_html(), downloads.ao3_page(2, HTML)]),
    "ffdownloader": Target(_importing("a.txt"), lambda _: [downloads.ffdownloader_txt()]),
    "docx": _zipped("a/b/c.docx", lambda: word_document(TEXT)),
    "xlsx": _zipped("a.xlsx", lambda: workbook(stories=[list(_ROW), list(_ROW.values())])),
    "json-array": Target(_importing("a.json"), lambda _: [json.dumps([_ROW, _ROW | {"id": 2}])]),
    "ao3scraper": Target(_importing("a.csv"), lambda _: [_AO3SCRAPER]),
    "pan-problem": _zipped("a.zip", lambda: invented.zipped(problem([{TEXT: "f1"}], {"Who?": 1}))),
    "pan-pairs": Target(_pairs, lambda _: [json.dumps(_PAIR)]),
    "archives": Target(_importing("a"), _archives),
    "delimited": Target(_importing("a.csv"), lambda _: [TABLE, "sep=;\n" + TABLE.replace(",", ";")]),
    "json-lines": Target(_importing("a.jsonl"), lambda _: [json.dumps(_ROW)]),
    "parquet": Target(_importing("a"), lambda _: [_parquet(**{name: [cell] for name, cell in _ROW.items()})]),
    "plain-texts": Target(_importing("a/b/c.txt"), lambda _: [TEXT, books.WHOLE_BOOK]),
    "books": Target(lambda data, _: strip_book(data, books.entry()), lambda _: [books.WHOLE_BOOK]),
    "decoding": Target(_decoding, lambda _: [TEXT.encode(name) for name in ("utf-8", "utf-16", "cp1252")]),
    "robots": Target(_robots, lambda _: [_ROBOTS, "Tue, 05 Mar 2019 10:00:00 GMT"]),
    "cdx-index": Target(_index, lambda _: [json.dumps(_CAPTURES)]),
    "metadata": Target(
        _metadata, lambda _: [METADATA, _sqlite(), _parquet(author=[1], fandom=["P"], words=[5000])]
    ),
    "labelled": Target(
        lambda data, scratch: evaluate(_saved(data, scratch), CleanOptions()),
        lambda _: [json.dumps(_LABELLED | {"author": "Pen", "title": "Rain", "language": "en"})],
    ),
    "plans": Target(
        lambda data, scratch: read_plan(_saved(data, scratch)),
        lambda _: ["story_id,chapters,site,format_version\n12,3,practice,1\n"],
    ),
    "merges": Target(
        lambda data, scratch: read_merges(_saved(data, scratch)), lambda _: ["fandom,group\nA,C\nB,C\n"]
    ),
    "manifests": Target(_manifest, lambda scratch: [_exported(scratch)[1]]),
    "cleaning": Target(
        _cleaning, lambda _: ["PenName42\nRain\n" + "\f".join(["\n".join([*NOTES, *BODY[:3], *NOTES])] * 3)]
    ),
}


def seeds_of(name, scratch):
    return [as_bytes(seed) for seed in TARGETS[name].seeds(scratch)]

import itertools
import os
import unicodedata

import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import LISTING_SHARDS, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.run import import_paths
from fanstyle.crawler.storage import store
from tests.crawler.importers import invented
from tests.crawler.importers.importing import Importing


def counts(result):
    return result.stories, result.changed, result.listed, result.incomplete, result.skipped


def test_counts_what_was_read_and_names_the_rest(importing):
    result = importing.all(
        {
            "1.html": invented.story_page(chapters=3),
            "2.html": invented.story_page(chapter=2, chapters=3),
            "list.html": invented.listing_page(invented.listing_row(1), invented.listing_row(2)),
            "ash/sea/gale.txt": "It blew.",
            "cover.png": b"\x89PNG\r\n\x1a\n\0\0",
        }
    )
    assert counts(result)[:4] == (2, 2, 2, 1)
    assert [one.place for one in result.skipped] == [str(importing.folder / "cover.png")]
    (shard,) = raw_shards(importing.workspace, LISTING_SHARDS)
    assert {row["found_at"] for row in read_rows(shard)} == {str(importing.folder / "list.html")}


def test_importing_again_changes_no_file_even_across_shards(importing, monkeypatch):
    monkeypatch.setattr(store, "SHARD_STORIES", 1)
    importing.all(
        {
            "a.txt": invented.txt_download(["One."], Category="Ash, Sun"),
            "b.txt": invented.txt_download(story_id=8, Category="Ash"),
            "c.txt": invented.txt_download(["One!"], Category="Ash, Sun"),
            "d.csv": "id,author,fandom,text\nx,a,f,First\ny,a,f,Other\nx,a,f,Second\n",
            "e.html": invented.listing_page(invented.listing_row(1)),
            "f.html": invented.listing_page(invented.listing_row(2)),
            "g.html": invented.directory_page("Sun"),
        }
    )
    before = importing.snapshot()
    assert importing.all().changed == 0
    assert import_paths([importing.folder / "e.html"], importing.workspace, {}).listed == 1
    assert importing.snapshot() == before


def test_copies_in_every_format_are_one_story_in_any_order(tmp_path):
    copies = {
        "page": invented.story_page("<p>It <i>rained</i>.</p>", chapters=3),
        "epub": invented.epub_download(["It rained.", "It <b>poured</b>, too.", ""]),
        "html": invented.html_download(["It rained.", "It <b>poured</b>, too.", ""]),
        "txt": invented.txt_download(["It _rained_.", "It **poured** , too.", "It stopped."]),
    }
    results = set()
    for number, order in enumerate(itertools.permutations(copies)):
        importing = Importing(tmp_path / "files", Workspace(tmp_path / str(number)))
        for name in order:
            importing.one(name, copies[name])
        results.add(*importing.stories().values())
    (story,) = results
    assert [(chapter.source, chapter.text) for chapter in story.chapters] == [
        ("page", "It rained."),
        ("epub", "It poured, too."),
        ("txt", "It stopped."),
    ]


def test_nothing_importable_creates_no_workspace(importing):
    importing.write({"notes.txt": "Buy milk."})
    with pytest.raises(
        FanstyleError, match=r"(?s)mistyped: .*No such file.*notes.txt: a plain text must lie at"
    ):
        import_paths([importing.folder / "mistyped", importing.folder], importing.workspace, {})
    assert not importing.workspace.root.exists()


def test_a_practice_workspace_is_moved_aside_only_for_real_stories(importing):
    importing.workspace.create(synthetic=True)
    with pytest.raises(FanstyleError, match="it is empty"):
        importing.one("page.html", "")
    assert importing.workspace.is_synthetic
    importing.one("page.html", invented.story_page())
    assert not importing.workspace.is_synthetic


def test_an_unknown_field_is_refused(importing):
    with pytest.raises(FanstyleError, match="Did you mean author"):
        importing.one("page.html", invented.story_page(), auther="name")


def test_a_folder_gives_author_domain_and_work(importing):
    importing.all(
        {unicodedata.normalize("NFD", "zoë/x_files/Gale.TXT"): "One.\r\n\r\n  Two.\r\n".encode("utf-16")}
    )
    story = importing.stories()["zoë/x_files/Gale"]
    assert (story.author_id, story.fandom, story.source) == ("name:zoë", "x_files", "folder")
    assert story.chapters[0].text == "One.\nTwo."


def test_an_edited_work_replaces_its_copy(importing):
    importing.all({"ash/sea/gale.txt": "It blew hard."})
    assert importing.all({"ash/sea/gale.txt": "It blew."}).changed == 1
    assert importing.texts() == {"ash/sea/gale": ["It blew."]}


def test_litter_loops_and_the_workspace_are_passed_over(tmp_path):
    importing = Importing(tmp_path / "files", Workspace(tmp_path / "files" / "data"))
    litter = (".DS_Store", "ash/sea/._gale.txt", "__MACOSX/sea/x.txt", "ash/Thumbs.db", "Tides_files/ads.js")
    importing.write(
        {"ash/sea/gale.txt": "It blew.", "Tides.html": invented.story_page()} | dict.fromkeys(litter, "x")
    )
    (importing.folder / "ash" / "up").symlink_to(tmp_path)
    (importing.folder / "alias").symlink_to("ash")
    assert counts(importing.all()) == (2, 2, 0, 0, ())
    assert counts(importing.all()) == (2, 0, 0, 0, ())


def test_links_are_followed_and_what_cannot_be_opened_is_named(importing, tmp_path):
    importing.write({"../elsewhere/sea/gale.txt": "It blew."})
    (importing.folder / "ash").symlink_to(tmp_path / "elsewhere")
    (importing.folder / "broken").symlink_to("nowhere")
    (importing.folder / "itself").symlink_to("itself")
    os.mkfifo(importing.folder / "pipe")
    assert [one.place.rpartition("/")[2] for one in importing.all().skipped] == ["broken", "itself", "pipe"]
    assert list(importing.stories()) == ["ash/sea/gale"]


def test_a_name_that_is_not_utf8_is_read_as_windows_1252(importing):
    try:
        importing.write({os.fsdecode(b"ren\xe9/sea/gale.txt"): "It blew."})
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    importing.all()
    assert list(importing.stories()) == ["rené/sea/gale"]


def test_the_classics_keep_their_paragraphs(importing, shared_data):
    result = import_paths([shared_data / "classics"], importing.workspace, {})
    assert counts(result) == (136, 136, 0, 0, ())
    for story_id, (text,) in importing.texts().items():
        lines = (shared_data / "classics" / f"{story_id}.txt").read_text(encoding="utf-8").split("\n")
        assert text == "\n".join(filter(None, map(str.strip, lines))), story_id

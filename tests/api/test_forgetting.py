import errno
import json
import os
import shutil
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

import fanstyle
from fanstyle.core.records.instances import exported_instances
from fanstyle.core.records.stories import Note
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus import database_file
from tests.corpora import grid_of_stories, make_story, rows, store_stories
from tests.crawler.sites import Answer, Site

MARK = "zqxjv"  # occurs all through the author's text, and nowhere else


def everything_in(folder):
    """The content of every file, unpacked."""
    contents = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        contents += [str(path.relative_to(folder)), path.read_bytes().decode("latin-1")]
        if path.read_bytes().startswith(b"PAR1"):
            contents.append(str(pq.read_table(path, partitioning=None).to_pylist()))
        elif path.suffix == ".duckdb":
            with duckdb.connect(path, read_only=True) as database:
                tables = database.execute("SHOW TABLES").fetchall()
                contents += [str(database.execute(f"FROM {name}").fetchall()) for (name,) in tables]
    return "\n".join(contents)


def marked(story):
    (chapter,) = story.chapters
    return replace(story, chapters=(replace(chapter, text=chapter.text.replace(" the ", f" the {MARK} ")),))


STORIES = [marked(story) if story.author_id == "101" else story for story in grid_of_stories(3, 2, 5)]


@pytest.fixture(autouse=True)
def _no_database(monkeypatch):
    """corpus.duckdb has names and no text, and writing it would take a third of the time."""
    monkeypatch.setattr(database_file, "refresh_database", lambda _: None)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Copies a workspace that has been through every stage to a folder."""

    @cache
    def original(keep_names):
        data = store_stories(tmp_path_factory.mktemp("built"), STORIES, shard_stories=8).root
        store_stories(data, [replace(STORIES[0], site_words=5)])  # leaves a superseded copy behind
        fanstyle.clean(data=data, workers=1, keep_names=keep_names)
        fanstyle.sample(data=data, experiments="traditional", workers=1)
        fanstyle.benchmark(data=data, systems="nb", workers=1)
        return data

    return lambda data, keep_names=False: shutil.copytree(original(keep_names), data, dirs_exist_ok=True)


@pytest.mark.parametrize("keep_names", [False, True])
def test_no_file_holds_the_authors_text_or_name_and_the_rest_stands(build, tmp_path, monkeypatch, keep_names):
    build(tmp_path, keep_names=keep_names)
    monkeypatch.undo()  # the database must forget too
    database_file.refresh_database(Workspace(tmp_path))
    (tmp_path / "raw" / "stories" / ".000099-x.parquet.partial").write_text(MARK)
    ((name,),) = rows("SELECT author FROM stories WHERE story_id = '101000'", tmp_path)
    traces = MARK, "Quillfeather101", name
    before = everything_in(tmp_path)
    assert all(trace in before for trace in traces)
    erased = fanstyle.forget(data=tmp_path, authors=name)
    assert (erased.stories, len(erased.instances), len(erased.results)) == (10, 2, 2)
    after = everything_in(tmp_path)
    assert not any(trace in after for trace in traces)
    assert rows("SELECT count(*) FROM stories UNION ALL SELECT count(*) FROM results", tmp_path) == [
        (20,),
        (1,),
    ]
    assert fanstyle.count(data=tmp_path).s2 == 2
    assert fanstyle.forget(data=tmp_path, authors=name).stories == 0


def test_the_next_command_ends_an_interrupted_call_as_a_whole_one_ends(build, tmp_path, monkeypatch, caplog):
    start = build(tmp_path / "start")
    renames, failing, rename = [], None, os.replace

    def shaky(source, target):
        renames.append(Path(target).name)
        if len(renames) == failing:
            raise OSError(errno.ENOSPC, "No room")
        rename(source, target)

    def outcome(data):
        return rows("FROM chapters ORDER BY ALL", data), {
            path.relative_to(data): path.read_bytes() for path in data.glob("splits/**/*.*")
        }

    monkeypatch.setattr(os, "replace", shaky)
    erased = fanstyle.forget(data=shutil.copytree(start, tmp_path / "whole"), authors=101)
    whole = outcome(tmp_path / "whole")
    # Right after the request, between the background's two files, amid the shards, and at the very end.
    for failing in (
        2,
        renames.index("background.json") + 1,
        renames.index("background.json") + 3,
        len(renames),
    ):
        data = shutil.copytree(start, tmp_path / str(failing))
        renames.clear()
        caplog.clear()
        with pytest.raises(OSError, match="No room"):
            fanstyle.forget(data=data, authors=101)
        if failing == 2:
            fanstyle.export(data / "out", data=data)
        assert outcome(data) == whole
        assert str(erased) in caplog.text
        assert MARK not in everything_in(data)


def test_splits_rebuilt_under_other_pseudonyms_go_too(build, tmp_path):
    build(tmp_path / "theirs")
    manifest = fanstyle.export(tmp_path / "manifest.json", data=tmp_path / "theirs", format="manifest").path
    data = store_stories(tmp_path / "ours", STORIES).root
    fanstyle.clean(data=data, workers=1)
    fanstyle.rebuild(manifest, data=data)
    assert len(fanstyle.forget(data=data, authors=101).instances) == 2
    assert MARK not in everything_in(data)


def test_an_import_does_not_bring_them_back_even_by_name(tmp_path):
    data = store_stories(tmp_path / "data", STORIES).root
    fanstyle.forget(data=data, authors=101, stories=102000)
    again = [
        {"author": one.author_name, "fandom": "New", "text": one.chapters[0].text} for one in STORIES[:11]
    ]
    again[-1] |= {"id": "102000", "text": "Edited."}
    (tmp_path / "again.jsonl").write_text("\n".join(map(json.dumps, again)))
    assert fanstyle.import_(tmp_path / "again.jsonl", data=data).changed == 0
    assert rows("SELECT count(*) FROM raw_stories", data) == [(19,)]
    assert MARK not in everything_in(data)


def test_a_crawl_does_not_even_ask_for_them_again(tmp_path, monkeypatch):
    monkeypatch.undo()  # the database must forget too
    with Site().running() as site:
        entry = site.entries[1001]
        site.faults["/s/1002/"] = [Answer(f"<html><a href='/u/{entry.author_id}/'>{entry.author}</a></html>")]
        fanstyle.crawl(data=tmp_path, base_url=site.url, all=True)
        fanstyle.forget(data=tmp_path, authors=entry.author)
        site.requests.clear()
        fanstyle.crawl(data=tmp_path, base_url=site.url, all=True, stories=1001, authors=entry.author_id)
    assert not any(path.startswith(("/s/1001/", "/u/")) for path in site.paths)
    assert entry.author not in everything_in(tmp_path)
    assert rows(f"FROM listings WHERE author_id = '{entry.author_id}'", tmp_path) == []


def test_a_mistyped_name_forgets_nobody(cleaned):
    with pytest.raises(fanstyle.FanstyleError, match="nothing was forgotten"):
        fanstyle.forget(data=cleaned, authors=[101, "Quilfeather102"])
    assert "forgotten" not in Workspace(cleaned).state()


def table(path, *stories):
    keys = ("id", "author", "text")
    path.write_text(
        "\n".join(json.dumps(dict(zip(keys, one, strict=True)) | {"fandom": "F"}) for one in stories)
    )
    return path


def test_another_account_of_the_same_name_is_spared(tmp_path):
    store_stories(tmp_path, [replace(story, author_name="Luna") for story in (STORIES[0], STORIES[-1])])
    with pytest.raises(fanstyle.FanstyleError, match="any of 101, 103"):
        fanstyle.forget(data=tmp_path, authors="Luna")
    fanstyle.forget(data=tmp_path, authors=101)
    assert rows("SELECT author_id FROM raw_stories", tmp_path) == [("103",)]


def test_a_tables_ids_stay_free_for_others_and_its_text_stays_out_under_any_id(tmp_path):
    data, text = tmp_path / "data", STORIES[0].chapters[0].text
    fanstyle.import_(table(tmp_path / "ann.jsonl", ("1", "Ann", text), ("2", "Ann", "Hers.")), data=data)
    fanstyle.forget(data=data, stories=[1, 2])
    later = ("1", "Bob", "His."), ("2", "Ann", "Hers, edited."), ("3", "ann", text), ("4", "Ann", "Another.")
    fanstyle.import_(table(tmp_path / "later.jsonl", *later), data=data)
    assert rows("SELECT text FROM raw_chapters ORDER BY story_id", data) == [("His.",), ("Another.",)]


def test_results_go_even_if_their_splits_were_deleted_or_are_damaged(build, tmp_path):
    build(tmp_path, keep_names=True)
    first, *others = exported_instances(Workspace(tmp_path))
    trained_on = first.rows("train")[0]["story"]
    shutil.rmtree(first.folder)
    for other in others:
        other.path("train").write_bytes(b"PAR1")
    erased = fanstyle.forget(data=tmp_path, stories=trained_on)
    assert (len(erased.instances), len(erased.results)) == (2, 3)


def test_a_namesake_is_spared_and_named_and_may_add_more(tmp_path):
    data = store_stories(tmp_path / "data", [replace(STORIES[0], author_name="Luna")]).root
    fanstyle.import_(table(tmp_path / "one.jsonl", ("a", "Luna", "Hers.")), data=data)
    with pytest.raises(fanstyle.FanstyleError, match="any of 101, name:Luna"):
        fanstyle.forget(data=data, authors="Luna")
    assert fanstyle.forget(data=data, authors=101).namesakes == ("name:Luna",)
    assert "Luna" not in (data / "workspace.json").read_text()
    fanstyle.import_(table(tmp_path / "two.jsonl", ("b", "Luna", "Hers too.")), data=data)
    store_stories(data, [replace(STORIES[1], source="txt", author_id="name:Luna", author_name="Luna")])
    assert rows("SELECT story_id FROM raw_stories ORDER BY 1", data) == [("a",), ("b",)]


def on_ao3(number, name):
    story = replace(STORIES[number], story_id=f"ao3:{number}", source="ao3_html")
    notes = (Note(1, "before", f"A note of work {number}."),)
    return replace(story, author_id=f"ao3:{name}", author_name=name, notes=notes)


@pytest.mark.parametrize("given", ["Wren", "ao3:Wren"])
def test_a_co_writer_takes_the_shared_works_and_their_notes_along(tmp_path, given):
    store_stories(tmp_path, [on_ao3(20, "Lark,Wren"), on_ao3(21, "Lark"), on_ao3(22, "Wrenna")])
    assert fanstyle.forget(data=tmp_path, authors=given).stories == 1
    store_stories(tmp_path, [on_ao3(23, "Wren,Finch"), on_ao3(24, "Wren"), on_ao3(25, "Lark")])
    assert rows("SELECT story_id FROM raw_stories ORDER BY 1", tmp_path) == [
        (f"ao3:{n}",) for n in (21, 22, 25)
    ]
    assert "work 20" not in everything_in(tmp_path)


@pytest.mark.parametrize("name", ["orphan_account", "Anonymous"])
def test_a_placeholder_is_no_author(tmp_path, name):
    store_stories(tmp_path, [on_ao3(20, name), on_ao3(21, name)])
    for given in (name, f"ao3:{name}"):
        with pytest.raises(fanstyle.FanstyleError, match="many people"):
            fanstyle.forget(data=tmp_path, authors=given)
    assert fanstyle.forget(data=tmp_path, stories="ao3:20").stories == 1


def reposts(story, first_id):
    text = story.chapters[0].text
    edited = " ".join("quite" if place % 20 == 0 else word for place, word in enumerate(text.split(" ")))
    others = "\n".join(make_story(300, 1, number).chapters[0].text for number in range(9))
    for number, copy in enumerate(
        (text.upper(), edited, text[: len(text) // 3], f"{others}\n{text}"), first_id
    ):
        chapters = (replace(story.chapters[0], text=copy),)
        yield replace(story, story_id=str(number), author_id="900", author_name="Magpie", chapters=chapters)


def test_the_text_does_not_return_through_a_repost(tmp_path):
    story = marked(make_story(101, 0, 50, words=1500))
    store_stories(tmp_path, [story, *reposts(story, 900_000), *STORIES[10:]])
    fanstyle.clean(data=tmp_path, workers=1)
    assert len(fanstyle.forget(data=tmp_path, authors=101).reposts) == 4
    store_stories(tmp_path, [*reposts(story, 950_000), make_story(900, 1, 1)])
    assert fanstyle.clean(data=tmp_path, workers=1).stories == 21
    assert MARK not in everything_in(tmp_path)


def test_forgetting_a_repost_spares_the_original(tmp_path):
    story = replace(STORIES[0], published=datetime(2010, 1, 1))
    copy = replace(next(reposts(story, 1)), published=datetime(2015, 1, 1))
    store_stories(tmp_path, [story, copy])
    assert fanstyle.forget(data=tmp_path, authors="Magpie").originals == (story.story_id,)
    store_stories(tmp_path, [replace(story, title="Renamed", updated=datetime(2020, 1, 1))])
    assert rows("SELECT story_id, title FROM raw_stories", tmp_path) == [(story.story_id, "Renamed")]


def test_the_pseudonym_of_merged_accounts_stands_for_all_of_them(tmp_path):
    data = store_stories(tmp_path / "data", STORIES[::10]).root
    (tmp_path / "same.csv").write_text("author,group\n101,her\n102,her\n999,her\n")
    fanstyle.clean(data=data, merge_authors=tmp_path / "same.csv", workers=1)
    ((pseudonym,),) = rows("SELECT author FROM stories WHERE story_id = '102000'", data)
    fanstyle.forget(data=data, authors=pseudonym)
    assert rows("SELECT author_id FROM raw_stories", data) == [("103",)]


def test_a_tables_author_id_is_found_unless_the_site_has_that_number(tmp_path):
    own = [
        replace(STORIES[n], source="table", author_id=f"table:{101 + n // 10}", author_name="Ann")
        for n in (1, 11)
    ]
    store_stories(tmp_path, [STORIES[0], *own])
    assert fanstyle.forget(data=tmp_path, authors=101).namesakes == ("table:101",)
    assert fanstyle.forget(data=tmp_path, authors=102).stories == 1
    assert rows("SELECT author_id FROM raw_stories", tmp_path) == [("table:101",)]

"""Merging shards changes no table, and makes nothing stale."""

import shutil
import signal
from dataclasses import replace
from datetime import datetime

import pytest

import fanstyle
from fanstyle.core.digests import seeded
from fanstyle.core.storage import compaction
from fanstyle.core.storage.parquet import read_parquet
from fanstyle.core.storage.shards import ShardName, clean_shards, is_clean, outermost, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.store import write_listings
from fanstyle.dataset.corpus.catalog import table_names
from tests.corpora import file_states, grid_of_stories, make_story, rows, store_stories
from tests.processes import Command
from tests.released.keeping import KEPT
from tests.robustness.stages import Trap


def tables(root):
    return {name: rows(f"FROM {name} ORDER BY ALL", root) for name in table_names()}


def edition(story, year):
    chapter = replace(story.chapters[0], text=f"{story.chapters[0].text}\nShe left in {year}.")
    return replace(story, updated=datetime(year, 1, 1), chapters=(chapter,))


def at_any_size(patch=None):
    patch = patch or pytest.MonkeyPatch()
    patch.setattr(compaction, "_LEAST_SAVED_FILES", 1)


@pytest.fixture(scope="module")
def scattered(tmp_path_factory):
    """Ten shards, with corrections and a duplicate, that are cleaned, sampled and scored."""
    root, stories = tmp_path_factory.mktemp("scattered"), grid_of_stories(authors=3, fandoms=2, stories=4)
    store_stories(root, [*stories, replace(stories[1], story_id="999999")], shard_stories=4)
    for year in 2001, 2002, 2003:
        workspace = store_stories(root, [edition(stories[0], year)])
        row = {"story_id": "7", "author_id": "7", "fandom": "Sea", "is_crossover": False, "found_at": "/"}
        write_listings(workspace, [row | {"site_words": year}])
    fanstyle.clean(data=root, workers=1)
    fanstyle.sample(data=root, experiments="zero-knowledge", instances=1, workers=1)
    fanstyle.benchmark(data=root, systems="nb", workers=1)
    return root


@pytest.fixture
def workspace(scattered, tmp_path):
    return Workspace(shutil.copytree(scattered, tmp_path / "data"))


def test_no_table_changes_and_no_instance_is_sampled_again(workspace, monkeypatch):
    root, before, splits = workspace.root, tables(workspace.root), file_states(workspace.splits)
    at_any_size(monkeypatch)
    monkeypatch.setattr("fanstyle.cleaning.shard.stories_rows", None)  # nothing is cleaned again either
    fanstyle.clean(data=root, workers=1)
    assert [len(list(root.glob(f"{folder}/0*"))) for folder in ("raw/stories", "raw/listings", "clean")] == [
        1
    ] * 3
    assert tables(root) == before
    assert fanstyle.sample(data=root, experiments="zero-knowledge", instances=1, workers=1)[0].exported == 0
    assert fanstyle.benchmark(data=root, systems="nb", workers=1).ran == 0
    assert file_states(workspace.splits) == splits
    assert fanstyle.show_cleaning("101000", data=root)[0].text.endswith("2003.")


def test_merged_raw_shards_leave_the_corpus_clean_and_forgetting_whole(workspace, monkeypatch):
    at_any_size(monkeypatch)
    compaction.compact(workspace, 1)
    assert (len(raw_shards(workspace)), len(clean_shards(workspace)), is_clean(workspace)) == (1, 10, True)
    assert fanstyle.verify(data=workspace.root, workers=1).faults == ()
    fanstyle.forget(data=workspace.root, stories="101000")
    assert rows("SELECT count(*) FROM chapters WHERE story_id = '101000'", workspace.root) == [(0,)]
    assert rows("SELECT count(*) FROM stories", workspace.root) == [(23,)]


def test_a_corpus_that_format_1_cleaned_stays_clean(tmp_path, monkeypatch):
    shutil.unpack_archive(KEPT / "format-1.zip", tmp_path)
    workspace, before = Workspace(tmp_path / "data"), tables(tmp_path / "data")
    at_any_size(monkeypatch)
    with workspace.locked():
        compaction.compact(workspace, 1)
    assert (len(raw_shards(workspace)), is_clean(workspace), tables(workspace.root)) == (1, True, before)


def test_a_lost_merged_shard_is_named(workspace, monkeypatch):
    at_any_size(monkeypatch)
    fanstyle.clean(data=workspace.root, workers=1)
    (shard,) = raw_shards(workspace)
    shard.unlink()
    with pytest.raises(fanstyle.FanstyleError, match=f"{shard.name} is missing. Restore"):
        fanstyle.stats(data=workspace.root)
    assert fanstyle.repair(data=workspace.root).shards == (shard,)


def merge_and_lose(workspace, scattered, *, is_damaged=False, restored=slice(None)):
    """Then restores shards from before the merge."""
    with pytest.MonkeyPatch.context() as patch:
        at_any_size(patch)
        fanstyle.clean(data=workspace.root, workers=1)
    (shard,) = raw_shards(workspace)
    shard.write_bytes(b"PAR1") if is_damaged else shard.unlink()
    for part in raw_shards(Workspace(scattered))[restored]:
        shutil.copy(part, shard.parent)
    return shard


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_backup_from_before_the_merge_restores_the_shard(workspace, scattered, is_damaged):
    shard = merge_and_lose(workspace, scattered, is_damaged=is_damaged)
    repaired = fanstyle.repair(data=workspace.root)
    fanstyle.clean(data=workspace.root, workers=1)
    assert (repaired.restored, repaired.shards, tables(workspace.root)) == ((shard,), (), tables(scattered))


def test_a_part_of_such_a_backup_gives_back_its_stories_once_each(workspace, scattered):
    shard = merge_and_lose(workspace, scattered)
    raw_shards(workspace)[-2].unlink()  # the second of three corrections
    assert fanstyle.repair(data=workspace.root).shards == (shard,)
    fanstyle.clean(data=workspace.root, workers=1)
    assert tables(workspace.root) == tables(scattered)


def test_such_a_backup_never_brings_back_what_was_forgotten(workspace, scattered):
    fanstyle.forget(data=workspace.root, authors="101")
    merge_and_lose(workspace, scattered, restored=slice(1))
    fanstyle.repair(data=workspace.root)
    assert [len(read_parquet(shard)) for shard in workspace.raw.glob("stories/*.parquet")] == [0]


def test_a_crawl_that_is_to_go_on_keeps_its_listings(workspace, monkeypatch):
    last = raw_shards(workspace, "listings")[-1]
    workspace.record(unfinished_crawls={"one": {"shards": [last.name]}})
    at_any_size(monkeypatch)
    compaction.compact(workspace, 1)
    assert raw_shards(workspace, "listings")[1:] == [last]


@pytest.mark.parametrize("step", [1, 2, 3, 4, 6, 12, 19, 22, 30])
def test_a_kill_while_merging(scattered, workspace, tmp_path, monkeypatch, step):
    trap = Trap(tmp_path, step=step, signal=signal.SIGKILL, then=at_any_size)
    assert Command("clean", "--workers", "1", prepare=trap).finish().status == -signal.SIGKILL
    assert (is_clean(workspace), tables(workspace.root)) == (True, before := tables(scattered))
    at_any_size(monkeypatch)
    fanstyle.clean(data=workspace.root, workers=1)
    assert (len(list(tmp_path.rglob("0*-*.parquet"))), tables(workspace.root)) == (2, before)


@pytest.mark.parametrize("seed", range(3))
def test_any_history_ends_as_one_import_would(tmp_path, monkeypatch, seed):
    at_any_size(monkeypatch)
    monkeypatch.setattr(compaction, "SHARD_STORIES", 4)
    rng, latest = seeded(seed), {}
    for year in range(2000, 2012):
        story = edition(make_story(101, 0, rng.randrange(5), words=80), year)
        story = replace(story, story_id=str(rng.randrange(6)))
        store_stories(tmp_path / "long", [story])
        latest[story.story_id] = story
        if year == 2011 or rng.random() < 0.3:
            fanstyle.clean(data=tmp_path / "long", keep_names=True, workers=1)
    fanstyle.clean(data=store_stories(tmp_path / "short", latest.values()).root, keep_names=True, workers=1)
    assert tables(tmp_path / "long") == tables(tmp_path / "short")


def test_a_higher_version_takes_the_place_of_all_that_it_spans():
    one, two, three = (ShardName(number, 0, number, f"{number:016x}") for number in (1, 2, 3))
    merged = ShardName.merging([one, two])
    rewritten = merged._replace(version=2, content="0" * 16)
    assert (ShardName.of(str(merged)), merged.content) == (merged, three.content)
    assert outermost([three, merged, one, two]) == [merged, three]
    assert outermost([rewritten, three, merged, two]) == [rewritten, three]


def test_shards_grow_with_the_corpus_up_to_a_limit():
    sizes = [compaction.shard_characters(gigabytes * 10**9) // 10**6 for gigabytes in (0, 1, 2, 4, 100)]
    assert sizes == [6, 12, 24, 48, 48]

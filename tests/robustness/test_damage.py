"""A damaged workspace is refused by name and with a remedy, and is never read as a smaller one."""

import errno
import json
import os
import shutil
from dataclasses import replace
from datetime import datetime

import filelock
import pytest

import fanstyle
from fanstyle.core.storage import inventory
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import grid_of_stories, make_story, rows, store_stories

READERS = (
    ["sql", "FROM stories"],
    ["count"],
    ["sample"],
    ["export", "out"],
    ["export", "out", "--format=pan"],
)
TEXTS = "SELECT story_id, text FROM chapters ORDER BY ALL"


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


DAMAGES = pytest.mark.parametrize(
    "damage", [os.unlink, lambda path: os.truncate(path, 100), flip], ids=["deleted", "cut", "flipped"]
)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    stories = grid_of_stories(authors=2, fandoms=2, stories=4)
    root = store_stories(tmp_path_factory.mktemp("sound"), stories, shard_stories=8).root
    fanstyle.clean(data=root, workers=1)
    fanstyle.sample(data=root, experiments="zero-knowledge", instances=1, workers=1)
    return root


@pytest.fixture
def workspace(sound, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(shutil.copytree(sound, "data"))


def assert_refused(command, commands, *words):
    for arguments in commands:
        outcome = command(*arguments)
        assert (outcome.status, all(word in outcome.err for word in words)) == (2, True), (
            arguments,
            outcome.err,
        )


@DAMAGES
def test_a_raw_shard_is_named_until_it_is_given_up(workspace, command, damage):
    damage(shard := raw_shards(workspace)[-1])
    assert_refused(command, [["clean"], *READERS], shard.name, "fanstyle repair")
    assert len(list(workspace.clean.glob("0*"))) == 2
    assert shard.name in command("repair").out
    assert fanstyle.clean(workers=1).stories == 8
    store_stories("data", grid_of_stories(authors=2, fandoms=2, stories=4))
    assert fanstyle.clean(workers=1).stories == 16


@DAMAGES
def test_a_clean_shard_is_named_and_made_again(workspace, command, damage):
    before = rows(TEXTS, "data")
    damage(file := max(workspace.clean.glob("*/chapters.parquet")))
    assert_refused(command, READERS, str(file), "fanstyle clean")
    assert fanstyle.clean(workers=1).shards_cleaned == 1
    assert rows(TEXTS, "data") == before


def test_a_shard_that_was_never_cleaned_is_missed_too(tmp_path):
    workspace = store_stories(tmp_path, [make_story(101, 0, n) for n in range(2)], shard_stories=1)
    raw_shards(workspace)[-1].unlink()
    with pytest.raises(fanstyle.FanstyleError, match=r"000002-\w+\.parquet is missing"):
        fanstyle.clean(data=tmp_path)


def test_a_shard_that_a_kill_left_unrecorded_is_no_damage(workspace):
    before = workspace.inventory.read_bytes()
    store_stories("data", [make_story(200, 0, 0)])
    workspace.inventory.write_bytes(before + b'["raw/stories/0000')
    assert rows("SELECT count(*) FROM raw_stories", "data") == [(17,)]
    store_stories("data", [])
    (shard := raw_shards(workspace)[-1]).unlink()
    assert inventory.damaged_raw(workspace) == [shard]


def test_a_large_workspace_is_read_again_only_where_it_was_touched(workspace, monkeypatch):
    monkeypatch.setattr(inventory, "_ALWAYS_READ_BYTES", 0)
    inventory.require_sound(workspace)
    read, checksum = [], inventory.checksum
    monkeypatch.setattr(inventory, "checksum", lambda file: read.append(file) or checksum(file))
    flip(shard := raw_shards(workspace)[0])
    assert inventory.damaged_raw(workspace) == read == [shard]


def test_losing_the_middle_one_of_three_copies_leaves_only_the_last(tmp_path):
    for year in 2001, 2002, 2003:
        workspace = store_stories(tmp_path, [replace(make_story(101, 0, 0), updated=datetime(year, 1, 1))])
    raw_shards(workspace)[1].unlink()
    fanstyle.repair(data=tmp_path)
    assert rows("SELECT year(updated) FROM raw_stories", tmp_path) == [(2003,)]


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_text("ab" * 32)])
def test_a_lost_key_is_replaced_only_on_request(workspace, command, damage):
    before = set(rows("SELECT author FROM stories", "data"))
    damage(workspace.key_file)
    assert_refused(command, [["clean"]], "pseudonym.key", "Restore", "fanstyle repair")
    assert fanstyle.repair().has_new_key
    assert not fanstyle.repair().has_new_key
    assert fanstyle.clean(workers=1).stories == 16
    assert before.isdisjoint(rows("SELECT author FROM stories", "data"))


def test_every_missing_or_ill_typed_field_is_named(workspace, command):
    state = workspace.state()
    for part, name in (
        *((state, name) for name in ("format_version", "synthetic")),
        *((state["clean"], name) for name in ("raw", "shards", "options", "rules_version")),
        (state["clean"]["options"], "ratings"),
    ):
        value = part.pop(name)
        for wrong in {}, {name: 0.5}:
            part.update(wrong)
            workspace.state_file.write_text(json.dumps(state))
            assert_refused(command, [["clean"], ["stats"]], "workspace.json", name, "Restore")
        part[name] = value


def test_a_deleted_state_is_not_made_anew(workspace, command, tmp_path):
    workspace.state_file.unlink()
    (tmp_path / "t.csv").write_text("author,fandom,text\nAnn,Sea,It rained.")
    commands = [["import", "t.csv"], ["clean"], ["benchmark"], ["verify"], *READERS]
    assert_refused(command, commands, "workspace.json is missing. Restore")
    assert not workspace.state_file.exists()


def test_a_read_only_workspace_is_called_so(workspace, command, monkeypatch):
    def refuse(*_, **__):  # permissions do not bind the superuser
        raise OSError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    assert_refused(command, [["report"]], "data is read-only")

"""The first writer upgrades a workspace of format 1, wherever a kill stopped an earlier one."""

import itertools
import shutil
import signal

import pytest

import fanstyle
from fanstyle.core.storage.migration import STEPS
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import file_states
from tests.processes import Command
from tests.released.keeping import KEPT
from tests.robustness.stages import Trap


def unpacked(folder):
    shutil.unpack_archive(KEPT / "format-1.zip", folder)
    (folder / "data").chmod(0o755)
    return Workspace(folder / "data")


def upgraded(workspace):
    with workspace.locked():
        return (
            workspace.state(),
            workspace.inventory.read_text(),
            sorted(one.name for one in workspace.root.iterdir()),
        )


def test_every_format_has_its_steps():
    assert list(STEPS) == list(range(2, FORMAT_VERSION + 1))


def test_readers_leave_it_and_a_writer_rewrites_no_shard(tmp_path):
    workspace = unpacked(tmp_path)
    before = file_states(tmp_path)
    fanstyle.stats(data=workspace.root)
    assert workspace.state()["format_version"] == 1
    assert upgraded(workspace)[0]["format_version"] == FORMAT_VERSION
    assert file_states(tmp_path) == before
    assert [path.stat().st_mode & 0o077 for path in (workspace.root, workspace.database)] == [0, 0]


def test_a_kill_before_any_step(tmp_path):
    expected = upgraded(unpacked(tmp_path / "whole"))
    for step in itertools.count(1):
        workspace = unpacked(folder := tmp_path / str(step))
        outcome = Command("repair", prepare=Trap(folder, step=step, signal=signal.SIGKILL)).finish()
        assert upgraded(workspace) == expected
        if outcome.status != -signal.SIGKILL:
            break
    assert (outcome.status, step > 3) == (0, True)


@pytest.mark.parametrize("is_deleted", [True, False])
def test_earlier_damage_is_not_recorded_as_sound(tmp_path, is_deleted):
    workspace = unpacked(tmp_path)
    shard = raw_shards(workspace)[-1]
    content = bytearray(shard.read_bytes())
    content[len(content) // 3] ^= 1
    shard.unlink() if is_deleted else shard.write_bytes(content)
    for call in lambda data: fanstyle.sql("FROM stories", data=data), fanstyle.clean:
        with pytest.raises(fanstyle.FanstyleError, match="stories/000002-"):
            call(data=workspace.root)
    assert len(fanstyle.repair(data=workspace.root).shards) == 1
    assert fanstyle.sql("FROM raw_stories", data=workspace.root).num_rows

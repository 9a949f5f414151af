import json
import subprocess
import sys

import pytest

from fanstyle import FanstyleError
from fanstyle.core.storage.files import replacing
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "file") as draft:
        draft.write_text("half of the n")
        raise RuntimeError
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old", "new"):
        with replacing(tmp_path / "folder") as draft:
            draft.mkdir()
            (draft / name).touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["folder", "new"]


def test_a_second_writer_is_told_and_a_killed_ones_lock_frees_itself(tmp_path):
    holder = (
        "import sys; from fanstyle.core.storage.workspace import Workspace\n"
        "with Workspace(sys.argv[1]).adding('real'): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", holder, tmp_path], stdin=-1, stdout=-1) as first:
        first.stdout.readline()
        with pytest.raises(FanstyleError, match="Another fanstyle command"), Workspace(tmp_path).locked():
            pass
        first.kill()
    with Workspace(tmp_path).locked() as workspace:
        assert workspace.state()["format_version"] == FORMAT_VERSION


@pytest.mark.parametrize(
    "arguments", [["stats"], ["clean"], ["sql", "SELECT 1"], ["benchmark"], ["crawl", "--practice"]]
)
def test_a_newer_format_is_refused_by_name_and_left_alone(tmp_path, command, arguments):
    state = json.dumps({"format_version": 7, "synthetic": True})
    (tmp_path / "workspace.json").write_text(state)
    outcome = command(*arguments, "--data", tmp_path)
    assert outcome.status == 2
    assert "format version 7" in outcome.err
    assert (tmp_path / "workspace.json").read_text() == state


def test_the_environment_names_the_default(monkeypatch, tmp_path):
    assert str(Workspace().root) == "data"
    monkeypatch.setenv("FANSTYLE_DATA", str(tmp_path))
    assert Workspace().root == tmp_path


def test_real_data_moves_the_practice_corpus_aside_but_not_the_users_files(tmp_path, caplog):
    with Workspace(tmp_path / "data").adding("practice") as workspace:
        workspace.raw.mkdir()
        workspace.record(sizes={"train_words": 5})
    (tmp_path / "data" / "mine.csv").touch()
    with workspace.adding("real"):
        assert workspace.state() == {"format_version": FORMAT_VERSION, "synthetic": False}
    assert "data-practice" in caplog.text
    assert Workspace.open(tmp_path / "data-practice").is_synthetic
    assert (tmp_path / "data-practice" / "raw").exists()
    assert (tmp_path / "data" / "mine.csv").exists()


def test_practice_data_never_enters_a_real_workspace(cleaned):
    with pytest.raises(FanstyleError, match="holds real data"), Workspace(cleaned).adding("practice"):
        pass


def test_a_folder_with_someone_elses_raw_is_not_taken_over(tmp_path):
    (tmp_path / "raw").mkdir()
    with pytest.raises(FanstyleError, match="is no workspace"), Workspace(tmp_path).adding("real"):
        pass


def test_a_path_that_is_not_utf_8_is_refused_by_name():
    with pytest.raises(FanstyleError, match=r"caf\\xe9 is not UTF-8"):
        Workspace("caf\udce9")

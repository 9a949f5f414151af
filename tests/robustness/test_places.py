"""A workspace works wherever it lies, and is its owner's alone."""

import os

import pytest

import fanstyle
from tests.corpora import make_story, rows


def fill(data, table):
    table.write_text(
        f'author,fandom,text\nAnn,Sea,"{make_story(101, 0, 0).chapters[0].text.replace(chr(34), "")}"'
    )
    fanstyle.import_(table, data=data)
    fanstyle.clean(data=data, workers=1)


@pytest.mark.parametrize("name", ["why?", "a\\b", "a?b=c/[d]\\*"])
def test_an_odd_path(tmp_path, name):
    fill(tmp_path / name, tmp_path / "t.csv")
    assert rows("SELECT count(*) FROM stories JOIN raw_stories USING (story_id)", tmp_path / name) == [(1,)]
    assert (tmp_path / name / "corpus.duckdb").exists()


@pytest.fixture
def open_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.usefixtures("open_umask")
@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_of_its_own_is_closed(tmp_path, exists):
    if exists:
        (tmp_path / "data").mkdir()
    fill(tmp_path / "data", tmp_path / "t.csv")
    assert [(tmp_path / name).stat().st_mode & 0o077 for name in ("data", "data/corpus.duckdb")] == [0, 0]


@pytest.mark.usefixtures("open_umask")
def test_among_the_users_files_only_its_own_entries_are_closed(tmp_path):
    (data := tmp_path / "data").mkdir()
    fill(data, data / "t.csv")
    assert {path.name for path in (data, *data.glob("[!.]*")) if path.stat().st_mode & 0o077} == {
        "data",
        "t.csv",
    }

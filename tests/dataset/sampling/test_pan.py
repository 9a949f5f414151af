import json
import shutil

import pytest

import fanstyle
from fanstyle.core.records.background import background_key, background_rows
from fanstyle.core.records.instances import Instance
from tests.corpora import file_states
from tests.dataset.pan_folders import text_of, write_collection, write_json


@pytest.fixture
def pan(tmp_path):
    return write_collection(tmp_path / "pan 18")


def sample(folder, data, **options):
    (sampled,) = fanstyle.sample(data=data, experiments="pan", from_=folder, **options)
    return [Instance.read(folder) for folder in sampled.folders], list(map(str, sampled.skipped))


def test_problems_become_instances_of_whole_documents(pan, tmp_path):
    write_json(
        pan / "problem00001" / "fandom-info.json",
        [{"true-author": "candidate00001", "known-text": "known00001", "fandom": "fandom07"}],
    )
    (first, second), skipped = sample(pan, tmp_path / "new")
    assert not skipped
    assert first.rows("train")[0] == {
        "author": "candidate00001",
        "fandom": "fandom07",
        "story": "candidate00001/known00001.txt",
        "chunk": 0,
        "text": text_of(101, 0, 0),
    }
    assert [one.manifest.language for one in (first, second)] == ["en", "es"]
    assert first.manifest.sampling == second.manifest.sampling
    assert not first.manifest.open_set
    assert (background_rows(first), background_key(first)) == ([], None)
    assert not fanstyle.verify(data=tmp_path / "new", workers=1).faults


def test_a_language_or_a_problems_folder_gives_the_same_instance(pan, tmp_path):
    data = tmp_path / "data"
    (_, spanish), _ = sample(pan, data)
    before = file_states(data)
    for folder, language in (pan, "es"), (pan, "sp"), (pan / "problem00002", None):
        assert sample(folder, data, language=language) == ([spanish], [])
    assert file_states(data) == before
    with pytest.raises(fanstyle.FanstyleError, match="Choose --language from en, es"):
        sample(pan, data, language="fr")
    alone = shutil.copytree(pan / "problem00002", tmp_path / "mine")
    assert sample(alone, data, language="it")[0][0].manifest.language == "it"


def test_it_is_the_collection_that_is_open(tmp_path):
    (english,), _ = sample(write_collection(tmp_path / "19", open_set=True), tmp_path / "data", language="en")
    assert english.manifest.open_set
    assert "<UNK>" not in {row["author"] for row in english.rows("test")}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(pan, tmp_path, encoding):
    expected, _ = sample(pan, tmp_path / "plain")
    for path in pan.rglob("*.*"):
        path.write_bytes(path.read_bytes().decode().replace("\n", "\r\n").encode(encoding))
    for name in (".DS_Store", "._unknown00001.txt", "Thumbs.db"):
        (pan / "problem00001" / "unknown" / name).write_bytes(b"\0\1")
    assert [one.manifest for one in sample(pan, tmp_path / "saved")[0]] == [one.manifest for one in expected]


def edit(name, old, new):
    return lambda folder: (folder / name).write_text((folder / name).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "ground-truth.json").unlink(), "no ground-truth.json"),
        (lambda folder: (folder / "unknown" / "unknown00002.txt").unlink(), "lists 'unknown00002.txt'"),
        (lambda folder: (folder / "unknown" / "more.txt").write_text("x"), "author of unknown/more.txt"),
        (lambda folder: shutil.rmtree(folder / "candidate00003"), "no .txt file in candidate00003"),
        (lambda folder: (folder / "candidate00001" / "a.txt").write_bytes(bytes(range(256)) * 9), "binary"),
        (shutil.rmtree, "problem-info.json cannot be read"),
        (edit("problem-info.json", "}", ""), "not valid JSON"),
        (edit("problem-info.json", "author-name", "name"), "entry 1 of problem-info.json"),
        (edit("problem-info.json", '"unknown"', '"../problem00002/unknown"'), "has the name '../"),
        (edit("problem-info.json", "candidate00002", ".."), "has the name '..'"),
        (edit("../collection-info.json", "problem00001", "../pan 18/problem00001"), "has the name '../"),
        (edit("ground-truth.json", "candidate", "author"), "gives no text to a candidate"),
    ],
)
def test_a_bad_problem_is_named_and_the_rest_is_taken(pan, tmp_path, damage, cause):
    damage(pan / "problem00001")
    (instance,), (message,) = sample(pan, tmp_path / "data")
    assert instance.manifest.problem == "problem00002"
    assert "problem00001" in message
    assert cause in message


def test_the_commands_messages(pan, tmp_path, command):
    data = tmp_path / "data"
    for arguments, cause in (
        (["--experiment", "pan"], "takes --from DIR"),
        (["--from", tmp_path], f"such as {pan}"),
        (["--from", tmp_path / "absent"], "no folder"),
        (["--from", pan, "--experiment", "traditional"], "no other experiment"),
    ):
        done = command("sample", "--data", data, *arguments)
        assert (done.status, cause in done.err, data.exists()) == (2, True, False)
    (pan / "problem00001" / "ground-truth.json").unlink()
    assert command("sample", "--data", data, "--from", pan / "problem00001").status == 2
    assert not data.exists()
    assert command("sample", "--data", data, "--from", pan).status == 1
    assert "not exported" in command("export", tmp_path / "out", "--data", data).err


def test_an_export_leaves_pan_out_and_is_itself_read_as_pan(pan, cleaned, tmp_path):
    sample(pan, cleaned)
    (own,) = fanstyle.sample(data=cleaned, experiments="traditional", instances=1, workers=1)
    assert fanstyle.export(tmp_path / "out", data=cleaned, format="pan").instances == 1
    (again,), _ = sample(tmp_path / "out", tmp_path / "other")
    texts = [
        sorted(row["text"] for row in one.rows("test")) for one in (again, Instance.read(own.folders[0]))
    ]
    assert texts[0] == texts[1]
    assert (
        json.loads((tmp_path / "out" / "collection-info.json").read_text())[0]["experiment"] == "traditional"
    )

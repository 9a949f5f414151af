import shutil
from collections import Counter

import pytest
from msgspec import to_builtins

import fanstyle
from fanstyle.core.records.background import Background, background_key, background_rows
from fanstyle.core.records.instances import Instance, exported_instances
from fanstyle.core.storage.files import write_json
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import count_tokens
from fanstyle.dataset.splits import background
from tests.corpora import file_states, grid_of_stories, make_story, rows, store_stories


@pytest.fixture(scope="module")
def _original(tmp_path_factory):
    """Three authors who cross two fandoms, and one who does not. One instance."""
    folder = tmp_path_factory.mktemp("background") / "data"
    store_stories(folder, [*grid_of_stories(3, 2, 4), make_story(100, 0, 0)])
    fanstyle.clean(data=folder, workers=1)
    sample(folder)
    return folder


@pytest.fixture
def data(tmp_path, _original):
    return shutil.copytree(_original, tmp_path / "data")


def sample(data, **options):
    (sampled,) = fanstyle.sample(data=data, experiments="traditional", instances=1, workers=1, **options)
    return Instance.read(sampled.folders[0])


def first(data):
    return exported_instances(Workspace(data))[0]


def texts(instance):
    return [row["text"] for row in background_rows(instance)]


def test_it_holds_the_other_authors_and_stands(data):
    instance, before = first(data), file_states(data)
    others = {name for (name,) in rows("SELECT author FROM authors", data)} - {*instance.manifest.authors}
    assert {row["author"] for row in background_rows(instance)} == others
    key = background_key(instance)
    assert background_key(sample(data, seed=5, train_words=300))
    assert background_key(instance) == key
    assert before.items() <= file_states(data).items()


def test_another_chunk_size_has_a_background_of_its_own(data):
    instance = first(data)
    key, shorter = background_key(instance), sample(data, chunk_words=50)
    assert [set(map(count_tokens, texts(one))) for one in (instance, shorter)] == [{100}, {50}]
    assert background_key(instance) == key
    verified = fanstyle.verify(data=data, workers=1)
    assert (verified.backgrounds, verified.faults) == (2, ())


def test_an_instance_under_other_names_still_gets_none_of_its_authors(data, tmp_path):
    instance = first(data)
    expected = texts(instance)
    fanstyle.export(tmp_path / "manifest.json", data=data, format="manifest")
    fanstyle.clean(data=data, workers=1, keep_names=True)
    (rebuilt,) = fanstyle.rebuild(tmp_path / "manifest.json", data=data).whole
    assert background_rows(instance)[0]["author"].startswith("Quillfeather")
    assert texts(instance) == texts(Instance.read(rebuilt)) == expected


def test_the_caps_spread_over_fandoms_and_prefer_those_who_cross(data, monkeypatch):
    for name, chunks in ("MOST_IN_ALL", 20), ("MOST_OF_AUTHOR", 6), ("MOST_OF_WORK", 2):
        monkeypatch.setattr(background, name, chunks)
    sample(data)
    kept = Background.read(data / "splits" / "background.json").rows()
    assert list(Counter(row["author"] for row in kept).values()) == [6, 6, 6, 2]
    assert set(Counter(row["story"] for row in kept).values()) == {2}
    assert len({(row["author"], row["fandom"]) for row in kept}) == 7


def test_damage_is_named_and_mended(data):
    instance, whole = first(data), Background.read(data / "splits" / "background.json")
    expected = texts(instance)
    write_parquet(whole.path, whole.rows()[1:], SPLIT)
    with pytest.raises(fanstyle.FanstyleError, match="does not match its hash"):
        background_rows(instance)
    assert "does not match its hash" in fanstyle.verify(data=data, workers=1).faults[0].cause
    assert texts(sample(data)) == expected
    whole.manifest.instances[instance.place].excludes.pop()
    write_json(data / "splits" / "background.json", to_builtins(whole.manifest))
    assert "does not exclude" in fanstyle.verify(data=data, workers=1).faults[0].cause
    assert texts(instance) == expected
    assert not fanstyle.verify(data=sample(data).folder.parents[2], workers=1).faults


class Learner:
    def fit(self, texts, authors, background=None):
        self.answer = authors[0]

    def predict(self, texts):
        return [self.answer] * len(texts)


def test_forgetting_erases_the_chunks_and_what_learnt_from_them(data):
    instance = first(data)
    fanstyle.benchmark(data=data, systems=["nb", f"{__name__}:Learner"], workers=1)
    before = background_rows(instance)
    gone = before[0]["author"]
    erased = fanstyle.forget(data=data, authors=gone)
    assert (erased.instances, len(erased.results)) == ((), 1)
    assert rows("SELECT DISTINCT system FROM results", data) == [("nb",)]
    assert background_rows(instance) == [row for row in before if row["author"] != gone]
    assert gone not in (data / "splits" / "background.json").read_text()


@pytest.mark.parametrize("cap", [("MOST_IN_ALL", 50), ("_MOST_AUTHORS", 5)])
def test_an_instances_own_authors_keep_nobody_out_of_a_full_background(tmp_path, monkeypatch, cap):
    monkeypatch.setattr(background, *cap)
    own = [make_story(author, fandom, n) for author in (101, 102) for fandom in (0, 1) for n in range(4)]
    others = [make_story(author, fandom, 0) for author in range(201, 209) for fandom in (0, 2, 3)]

    def drawn(name, theirs):
        """Their other stories are too little for an instance, but move them up among the authors."""
        store_stories(tmp_path / name, own + others + theirs)
        fanstyle.clean(data=tmp_path / name, workers=1, keep_names=True)
        instance = sample(tmp_path / name)
        assert instance.manifest.authors == ["Quillfeather101", "Quillfeather102"]
        return [(row["author"], row["text"]) for row in background_rows(instance)]

    without = drawn("without", [])
    assert 3 <= len({author for author, _ in without}) <= 5
    assert drawn("with", [make_story(101, 2, 0), make_story(102, 3, 0)]) == without
    assert drawn("changed", [make_story(101, 2, 0, words=150)]) == without
    assert not fanstyle.verify(data=tmp_path / "with", workers=1).faults


def test_one_more_sampling_leaves_a_full_background_as_it_was(data, monkeypatch):
    monkeypatch.setattr(background, "_MOST_AUTHORS", 2)
    store_stories(data, grid_of_stories(5, 2, 4)[24:])
    fanstyle.clean(data=data, workers=1)
    instance, path = sample(data), data / "splits" / "background.json"
    before, stored = (background_key(instance), texts(instance)), Background.read(path).manifest.chunks
    fanstyle.sample(data=data, experiments="traditional", instances=10, workers=1)
    fanstyle.sample(data=data, experiments="same-fandom", authors=3, instances=10, workers=1)
    assert Background.read(path).manifest.chunks > stored
    assert (background_key(instance), texts(instance)) == before
    for one in exported_instances(Workspace(data)):
        assert len({row["author"] for row in background_rows(one)} - {*one.manifest.authors}) == 2

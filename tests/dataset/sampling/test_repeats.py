"""Text that repeats across splits, or between a test and the background."""

import shutil
from itertools import product

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

import fanstyle
from fanstyle.core.records.background import Background, background_rows
from fanstyle.core.records.instances import Instance, exported_instances
from fanstyle.core.storage.files import write_json
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.splits.leakage import CopyFinder
from tests.corpora import file_states, make_story
from tests.dataset.repeating import PASSAGE, clean_corpus, holds_passage, repeating

# Each story has two chunks of 150 words, and a cell needs all four of its chunks.
TIGHT = {"train_words": 300, "val_words": 0, "test_words": 300, "chunk_words": 150, "workers": 1}


@pytest.fixture(scope="module")
def _original(tmp_path_factory):
    """The stories of author 101 repeat each other. One story each of 102 and 103 repeats them too."""
    stories = [
        repeating(make_story(author, fandom, number, words=150))
        if author == 101 or (author < 104 and number == 0 and fandom == 0)
        else make_story(author, fandom, number, words=290)
        for author, fandom, number in product(range(101, 106), range(2), range(2))
    ]
    return clean_corpus(tmp_path_factory.mktemp("repeats") / "data", stories)


@pytest.fixture
def data(tmp_path, _original):
    return shutil.copytree(_original, tmp_path / "data")


def test_an_instance_that_would_leak_gives_way_to_the_next(data, caplog):
    (sampled,) = fanstyle.sample(data=data, experiments="traditional", instances=4, **TIGHT)
    assert "is left out for the next" in caplog.text
    assert [one.folder for one in exported_instances(Workspace(data))] == list(sampled.folders)
    assert len(sampled.folders) == 4
    assert not fanstyle.verify(data=data, workers=1).faults
    before = file_states(data)
    assert (
        fanstyle.sample(data=data, experiments="traditional", instances=4, **TIGHT)[0].folders
        == sampled.folders
    )
    assert file_states(data) == before


def test_a_spare_author_stands_in_for_one_who_repeats(data):
    (sampled,) = fanstyle.sample(data=data, experiments="same-fandom", authors=4, instances=1, **TIGHT)
    authors = Instance.read(sampled.folders[0]).manifest.authors
    assert len(authors) == 4
    assert "Quillfeather101" not in authors


def test_the_background_holds_no_copy_of_a_test_and_verify_checks_it(data):
    fanstyle.sample(data=data, experiments="zero-knowledge", **TIGHT)
    instances = [
        one
        for one in exported_instances(Workspace(data))
        if holds_passage(one.rows("test") + one.rows("test_swapped"))
    ]
    assert instances
    assert all(background_rows(one) and not holds_passage(background_rows(one)) for one in instances)
    manifest = Background.read(path := data / "splits" / "background.json").manifest
    unsought = {place: replace(entry, copies=None) for place, entry in manifest.instances.items()}
    write_json(path, to_builtins(replace(manifest, instances=unsought)))
    assert "repeats test text" in fanstyle.verify(data=data, workers=1).faults[0].cause
    fanstyle.sample(data=data, experiments="zero-knowledge", **TIGHT)
    assert not fanstyle.verify(data=data, workers=1).faults


def test_a_short_test_text_is_found_within_a_long_chunk():
    other = make_story(101, 0, 0).chapters[0].text
    finder = CopyFinder([{"author": "A", "story": "long", "text": other + " " + PASSAGE}])
    assert finder.stories({"test": [{"text": PASSAGE}]}, ()) == {"long"}
    assert not finder.stories({"test": [{"text": PASSAGE}]}, ["A"])
    assert not finder.stories({"train": [{"text": PASSAGE}]}, ())

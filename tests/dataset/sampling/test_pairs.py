import shutil
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings

import fanstyle
from fanstyle.core.records.instances import Instance, pairs_of
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.sampling.pairs.drawing import balanced, draw_pairs
from fanstyle.dataset.sampling.pairs.sampling import read_stories
from fanstyle.dataset.splits.writer import write_instance
from tests.corpora import file_states, grid_of_stories
from tests.dataset import strategies
from tests.dataset.repeating import clean_corpus, holds_passage, repeating

# Whether a pair has one author, and whether it has one fandom.
NORMAL, SWAPPED = {(True, True), (False, False)}, {(True, False), (False, True)}
KINDS = {"train": NORMAL | SWAPPED, "test": NORMAL, "test_swapped": SWAPPED}


def drawn_from(works, pairs, namesakes=frozenset()):
    with strategies.as_works(works, namesakes) as connection:
        stories, table = read_stories(connection, 10)
    rows = table.to_pylist()
    return {
        split: [
            [rows[story] | {"story": story, "chunk": chunk} for story, chunk in pair]
            for pair in balanced(stories, kinds, pairs).tolist()
        ]
        for split, kinds in (draw_pairs(stories, pairs, seed=0) or {}).items()
    }


def kind_of(pair):
    return tuple(pair[0][label] == pair[1][label] for label in ("author", "fandom"))


@settings(max_examples=12)
@given(strategies.corpora(authors=8), strategies.namesakes)
def test_each_pair_is_what_it_says_and_no_author_crosses(works, namesakes):
    splits = drawn_from(works, 40, namesakes)
    assert splits.keys() == KINDS.keys()
    for split, pairs in splits.items():
        assert Counter(map(kind_of, pairs)) == dict.fromkeys(KINDS[split], len(pairs) // len(KINDS[split]))
        assert len({frozenset((row["story"], row["chunk"]) for row in pair) for pair in pairs}) == len(pairs)
        for one, other in pairs:
            assert one["story"] != other["story"]
            assert (one["fandom"], other["fandom"]) not in namesakes
            assert all(row["chunk"] < row["tokens"] // 10 for row in (one, other))
    trained, *tested = ({row["author"] for pair in pairs for row in pair} for pairs in splits.values())
    assert all(map(trained.isdisjoint, tested))


def test_a_prolific_author_supplies_no_more_than_a_share():
    works = [(f"author {n}", fandom, 10) for n, fandom, _ in product(range(200), "PQ", range(2))]
    works += [("prolific", fandom, 1000) for fandom, _ in product("PQRSTUVW", range(50))]
    for pairs in drawn_from(works, 2000).values():
        uses = Counter(author for pair in pairs for author in {row["author"] for row in pair})
        assert len(pairs) > 300
        assert max(uses.values()) <= 0.05 * len(pairs)


def test_the_smallest_corpus_is_divided_in_the_one_way_that_works():
    cells = product(("AP", "AQ", "BP", "BQ", "CR", "CS", "DR", "DS"), range(2))
    splits = drawn_from([(author, fandom, 10) for (author, fandom), _ in cells], 2000)
    assert {row["author"] for pair in splits["train"] for row in pair} in ({"A", "B"}, {"C", "D"})


@pytest.fixture(scope="module")
def _original(tmp_path_factory):
    folder = clean_corpus(tmp_path_factory.mktemp("pairs") / "data", map(repeating, grid_of_stories(4, 2, 2)))
    sample(folder)
    return folder


@pytest.fixture
def data(tmp_path, _original):
    return shutil.copytree(_original, tmp_path / "data")


def sample(data, **options):
    (sampled,) = fanstyle.sample(data=data, experiments="verification", workers=1, **{"pairs": 40} | options)
    return Instance.read(sampled.folders[0])


def test_no_near_copy_crosses_to_a_test_or_within_a_pair(data):
    before = file_states(data)
    instance = sample(data)
    assert file_states(data) == before
    assert holds_passage(instance.rows("train"))
    assert not holds_passage(instance.rows("test") + instance.rows("test_swapped"))
    assert not any(
        holds_passage([one]) and holds_passage([other]) for one, other in pairs_of(instance.rows("train"))
    )
    assert [kind_of(pair) for pair in pairs_of(instance.rows("test"))[:10]] != [(True, True)] * 10
    assert not fanstyle.verify(data=data, workers=1).faults


def test_verify_names_what_is_wrong_with_pairs(data):
    instance = sample(data)
    splits = {split: instance.rows(split) for split in KINDS}
    splits["test"][:2] = splits["train"][:2]
    splits["test_swapped"][1] = splits["test_swapped"][0]
    write_instance(instance.folder, instance.manifest, splits)
    causes = "\n".join(fault.cause for fault in fanstyle.verify(data=data, workers=1).faults)
    for expected in (
        "authors of train",
        "is in train and a test",
        "a test has 2 near-duplicates",
        "test_swapped has 1 pairs within one story",
        "test_swapped has 1 pairs by one author in one fandom, and should have 0",
    ):
        assert expected in causes


def test_chunks_are_shortened_unless_their_size_was_given(data):
    with pytest.raises(fanstyle.FanstyleError, match="nearest size that works is --chunk-words 500"):
        sample(data, chunk_words=5000)
    Workspace(data).record(sizes={"chunk_words": 5000})
    assert sample(data).chunk_words <= 500


def test_a_corpus_in_one_fandom_gets_advice(data, tmp_path):
    fandoms = "\n".join(f'"{name}",all' for name in sample(data).manifest.fandoms)
    (merge := tmp_path / "merge.csv").write_text(f"fandom,group\n{fandoms}\n")
    with pytest.raises(fanstyle.FanstyleError, match="fewer than four authors can supply a pair"):
        sample(data, merge=merge)

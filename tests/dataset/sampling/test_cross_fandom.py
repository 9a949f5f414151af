import random
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fanstyle
from fanstyle.core.experiments import EXPERIMENTS, layout_of
from fanstyle.core.records.instances import Instance, exported_instances
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import count_tokens
from fanstyle.dataset.corpus.texts import StoredStory
from fanstyle.dataset.counting.cells import divide
from fanstyle.dataset.sampling import cross_fandom
from fanstyle.dataset.sampling.chunks import CellStories, draw
from fanstyle.dataset.sampling.search import Choice
from tests.corpora import file_states, grid_of_stories, make_story, rows, store_stories
from tests.dataset import strategies


def drawn_at_random(layout, sizes, rng):
    """Cells with just enough stories, or a few more. Every word is unique."""
    choice = Choice(tuple("ABC"[: len(layout.roles)]), tuple("PQRS"[: layout.fandoms]))
    cells, texts = [], {}
    for author, fandom, role in choice.cells(layout):
        stories = []
        while divide([story.tokens // 10 for story in stories], role.needs) is None or rng.random() < 0.4:
            name, tokens = f"{author}{fandom}{len(stories)}", rng.randint(10, 60)
            texts[name] = " ".join(str(rng.getrandbits(40)) for _ in range(tokens))
            stories.append(StoredStory(name, author, name, tokens, name, None))
        cells.append(CellStories(author, author, fandom, role, tuple(stories)))
    return draw(layout, cells, texts, sizes.chunk_words, rng.random()).splits, texts


def cells_of(split):
    return Counter(row["author"] + row["fandom"] for row in split)


@settings(max_examples=150)
@given(st.sampled_from(EXPERIMENTS), strategies.sizes, st.randoms(use_true_random=True))
def test_no_story_is_in_two_splits(experiment, sizes, rng):
    splits, texts = drawn_at_random(layout_of(experiment, sizes), sizes, rng)
    for one, other in combinations(splits.values(), 2):
        assert not {row["story"] for row in one} & {row["story"] for row in other}
    for row in (row for split in splits.values() for row in split):
        assert row["text"].split() == texts[row["story"]].split()[10 * row["chunk"] :][:10]


@settings(max_examples=100)
@given(strategies.sizes, st.sampled_from([2, 3]), st.randoms(use_true_random=True))
def test_zero_knowledge_never_trains_on_a_swapped_cell(sizes, authors, rng):
    splits, texts = drawn_at_random(layout_of("zero-knowledge", sizes, authors), sizes, rng)
    own, swapped = (["AP", "BQ"], ["AQ", "BP"]) if authors == 2 else (["AP", "BQ", "CR"], ["AQ", "BR", "CP"])
    train, val, test = sizes.needs
    assert cells_of(splits["train"]) == dict.fromkeys(own, train)
    assert cells_of(splits.get("validation", [])) == (dict.fromkeys(own, val) if val else {})
    assert sorted(cells_of(splits["test"])) == own
    assert sorted(cells_of(splits["test_swapped"])) == swapped
    assert min(cells_of(splits["test"]).values()) >= test
    seen = {row["story"] for row in splits["train"] + splits.get("validation", [])}
    the_rest = sum(count_tokens(text) // 10 for story, text in texts.items() if story not in seen)
    assert len(splits["test"]) + len(splits["test_swapped"]) == the_rest


@pytest.mark.parametrize(
    ("experiment", "train", "tested"),
    [
        ("traditional", {"AP": 200, "AQ": 200, "BP": 200, "BQ": 200}, {"test": ["AP", "AQ", "BP", "BQ"]}),
        (
            "high-imbalance",
            {"AP": 600, "AQ": 10, "BP": 10, "BQ": 600},
            {"test": ["AP", "BQ"], "test_swapped": ["AQ", "BP"]},
        ),
        ("cross-fandom", {"AP": 200, "AQ": 200, "BP": 200, "BQ": 200}, {"test": ["AR", "BR"]}),
        ("probe", {"AP": 200, "AQ": 200}, {"test": ["BP", "BQ"]}),
        ("learning-curve", {"AP": 400, "AQ": 400, "BP": 400, "BQ": 400}, {"test": ["AP", "AQ", "BP", "BQ"]}),
    ],
)
def test_layouts_are_the_papers(experiment, train, tested):
    sizes = Sizes(2000, 1000, 1000, 10)
    splits, _ = drawn_at_random(layout_of(experiment, sizes), sizes, random.Random(0))
    assert cells_of(splits["train"]) == train
    assert {name: sorted(cells_of(split)) for name, split in splits.items() if "test" in name} == tested
    assert layout_of("learning-curve", sizes).train_steps == (10, 25, 50, 100, 200, 400)


def test_chunks_are_spans_of_the_clean_text_under_pseudonyms(sampled):
    corpus = "\0".join(text for (text,) in rows("SELECT text FROM chapters", sampled))
    authors = {author for (author,) in rows("SELECT author FROM stories", sampled)}
    for path in sampled.glob("splits/*/*/*.parquet"):
        table = pq.read_table(path)
        assert table.column_names == ["author", "fandom", "story", "chunk", "text"]
        assert all(row["text"] in corpus and row["author"] in authors for row in table.to_pylist())
        assert not any(row["story"].isdigit() for row in table.to_pylist())
    assert not any("Quillfeather" in path.read_text() for path in sampled.glob("splits/*/*/manifest.json"))


def chunks_of(data):
    return {
        (instance.experiment, instance.name, split): [
            (row["fandom"], row["text"]) for row in instance.rows(split)
        ]
        for instance in exported_instances(Workspace(data))
        for split in instance.manifest.splits
    }


def test_chunks_depend_on_neither_import_order_nor_key_nor_workers(sampled, tmp_path):
    other = store_stories(tmp_path / "other", grid_of_stories()[::-1], shard_stories=17).root
    fanstyle.clean(data=other, workers=2)
    fanstyle.sample(data=other, experiments=EXPERIMENTS, instances=2, workers=2)
    assert (other / "pseudonym.key").read_bytes() != (sampled / "pseudonym.key").read_bytes()
    assert chunks_of(other) == chunks_of(sampled)


def test_a_rerun_skips_what_stands_and_another_seed_adds_to_it(sampled):
    before = file_states(sampled / "splits")
    (again,) = fanstyle.sample(data=sampled, experiments="traditional", instances=3, workers=1)
    (other,) = fanstyle.sample(data=sampled, experiments="traditional", instances=1, seed=1, workers=1)
    assert (again.exported, other.exported) == (1, 1)
    assert other.folders[0] not in again.folders
    assert before.items() <= file_states(sampled / "splits").items()


def test_fewer_instances_than_asked_for_are_taken_with_a_notice(cleaned, caplog):
    (sampled,) = fanstyle.sample(data=cleaned, experiments="traditional", authors=4, workers=1)
    assert len(sampled.folders) == 1
    assert "has 1, not the 10" in caplog.text


def test_a_probe_names_the_encoders_that_know_nothing_of_it(cleaned):
    traditional, probes = fanstyle.sample(
        data=cleaned, experiments=["traditional", "probe"], instances=12, workers=1
    )
    manifests = {folder.name: Instance.read(folder).manifest for folder in traditional.folders}
    pairs = [
        (probe, manifests[name])
        for probe in (Instance.read(f).manifest for f in probes.folders)
        for name in probe.encoder_instances
    ]
    assert pairs
    for probe, encoder in pairs:
        assert not {*probe.authors, *probe.fandoms} & {*encoder.authors, *encoder.fandoms}


def test_a_passage_that_two_stories_share_stays_in_one_split(tmp_path):
    stories = grid_of_stories(authors=2, fandoms=2)
    recap = "\n".join(stories[0].chapters[0].text.split("\n")[:7])
    for index in range(1, 7):
        (chapter,) = stories[index].chapters
        stories[index] = replace(
            stories[index], chapters=(replace(chapter, text=f"{recap}\n{chapter.text}"),)
        )
    data = store_stories(tmp_path, stories).root
    fanstyle.clean(data=data, workers=1)
    (sampled,) = fanstyle.sample(data=data, experiments="traditional", train_words=1200, workers=1)
    instance = Instance.read(sampled.folders[0])
    opening = rows("SELECT text[:120] FROM chapters WHERE story_id = '101000'", data)[0][0]
    assert (
        sum(any(opening in row["text"] for row in instance.rows(split)) for split in instance.manifest.splits)
        <= 1
    )
    assert not fanstyle.verify(data=data).faults


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="bytes read are counted by Linux")
def test_an_export_reads_only_its_own_stories(tmp_path, monkeypatch):
    monkeypatch.setattr("fanstyle.core.storage.compaction.SHARD_STORIES", 1)  # so that none is merged

    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    own = grid_of_stories(authors=2, fandoms=2, stories=5)
    others = [make_story(author, 0, 0, words=12_000) for author in range(200, 280)]
    workspace = store_stories(tmp_path, own + others, shard_stories=1)
    fanstyle.clean(data=tmp_path)
    texts = list(workspace.clean.glob("*/chapters.parquet"))
    assert len(texts) == 100
    fanstyle.sample(data=tmp_path, experiments="traditional", seed=1, workers=1)  # imports all that is needed
    with pytest.MonkeyPatch.context() as patch:
        spent = []
        export = cross_fandom._export

        def measured(*arguments):
            before = bytes_read()
            outcome = export(*arguments)
            spent.append(bytes_read() - before)
            return outcome

        patch.setattr(cross_fandom, "_export", measured)
        fanstyle.sample(data=tmp_path, experiments="traditional", workers=1)
    own_bytes = sum(path.stat().st_size for path in sorted(texts)[: len(own)])
    assert 0 < spent[0] < 3 * own_bytes < sum(path.stat().st_size for path in texts) / 2


def test_a_sampling_never_mixes_two_corpora(sampled):
    once = {"data": sampled, "experiments": "traditional", "instances": 1, "workers": 1}
    fanstyle.benchmark(data=sampled, experiments="traditional", systems="nb", workers=1)
    fanstyle.sample(**once)
    assert len(list(sampled.glob("splits/traditional/*"))) == 2
    fanstyle.clean(data=sampled, keep_names=True, workers=1)
    with pytest.raises(fanstyle.FanstyleError, match="cleaned with other options"):
        fanstyle.export(sampled / "out", data=sampled)
    fanstyle.sample(**once)
    assert len(list(sampled.glob("splits/traditional/*"))) == 1
    assert rows("FROM results", sampled) == []


def test_a_tampered_split_is_neither_scored_nor_shared_and_sample_mends_it(sampled):
    instance = Instance.read(min(sampled.glob("splits/traditional/*")))
    instance.path("test").write_bytes(instance.path("train").read_bytes())
    which = {"data": sampled, "experiments": "traditional"}
    assert "does not match" in fanstyle.benchmark(systems="nb", workers=1, **which).failed[0].cause
    with pytest.raises(fanstyle.FanstyleError, match="does not match"):
        fanstyle.export(sampled / "out", **which)
    assert fanstyle.sample(instances=2, workers=1, **which)[0].exported == 1

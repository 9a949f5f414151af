"""What is one fandom and who is one author, from the stored stories to the splits."""

import json
from dataclasses import replace
from itertools import product

import pytest

import fanstyle
from fanstyle.cleaning.options import last_options, settings_of
from fanstyle.cli.sampling import sample as sample_command
from fanstyle.core.records.instances import exported_instances
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import make_story, rows, store_stories

SIZES = {"train_words": 100, "val_words": 0, "test_words": 100, "chunk_words": 100}
TAGS = ("Frozen", "Frozen (2013)", "Ghosts (TV 2019)", "Ghosts (TV 2021)")


def story(number, author=101, **changes):
    return replace(make_story(author, number % 4, number, words=150), **changes)


def tagged(number, *tags):
    return story(number, fandom=tags[0], fandoms=tags, is_crossover=len({tag[:3] for tag in tags}) > 1)


def table(folder, *lines):
    path = folder / "table.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def clean(data, **options):
    return fanstyle.clean(data=data, workers=1, **options)


def test_what_is_counted_is_what_is_sampled(tmp_path, capsys):
    data = tmp_path / "data"
    cells = product((101, 102), range(8))
    stories = [story(number, author, fandom=TAGS[number % 4]) for author, number in cells]
    store_stories(data, [*stories, story(0, 103, fandom=None)])
    assert clean(data).dropped == 0
    counts = fanstyle.count(data=data, **SIZES)
    assert (counts.cells, counts.experiments["traditional"], counts.experiments["cross-fandom"]) == (6, 2, 0)

    sample_command(data, ["traditional", "cross-topic"], workers=1, **SIZES)
    assert "Frozen: Frozen; Frozen (2013)" in capsys.readouterr().out
    instances = exported_instances(Workspace(data))
    assert sum(one.experiment == "traditional" for one in instances) == 2
    assert {frozenset(one.manifest.fandoms) for one in instances} == {
        frozenset({"Frozen", ghosts}) for ghosts in TAGS[2:]
    }
    assert len(json.loads((data / "splits/background.json").read_text())["authors"]) == 3

    found = fanstyle.stats(data=data)
    assert (found.stories, found.fandoms) == (17, 3)
    assert [row["tag"] for row in found.fandom_groups] == list(TAGS[:2])
    assert found.fandoms_sharing_a_title == [{"fandom": TAGS[2], "namesake": TAGS[3]}]
    apart = table(tmp_path, "fandom,group", "Frozen,Frozen", "Ghosts (TV 2019),Ghosts (TV 2019)")
    assert fanstyle.count(data=data, merge=apart, **SIZES).experiments["traditional"] == 6


def test_a_corpus_without_fandoms_is_told_how_to_get_them(tmp_path):
    store_stories(tmp_path, [story(1, fandom=None)])
    clean(tmp_path)
    assert rows("FROM cells", tmp_path) == rows("FROM fandoms", tmp_path) == []
    assert fanstyle.stats(data=tmp_path).fandoms == 0
    for experiment in ("traditional", "cross-topic"):
        with pytest.raises(fanstyle.FanstyleError, match="--fandom NAME"):
            fanstyle.sample(data=tmp_path, experiments=experiment)


def test_plan_and_metadata_leave_out_what_cleaning_drops(tmp_path):
    fandoms = (*TAGS, "Misc. Books", "Book X-overs", "Screenplays", "Original Work", "No Fandom")
    listed = enumerate(product(("Wren", "Finch", "orphan_account"), fandoms, range(2)), start=1)
    lines = (f"{number},{author},{fandom},200,1" for number, (author, fandom, _) in listed)
    path = table(tmp_path, "story_id,author,fandom,words,chapters", *lines)
    counts = fanstyle.count(metadata=path, **SIZES)
    assert (counts.cells, counts.experiments["traditional"]) == (6, 2)
    assert (
        fanstyle.plan(data=tmp_path / "data", metadata=path, out=tmp_path / "plan.csv", **SIZES).instances
        == 2
    )


def test_a_users_own_labels_are_counted_as_they_are(tmp_path):
    cells = product("AB", ("News - Sport", "News - Politics", "Other"), range(2))
    path = table(tmp_path, "author,topic,words", *(f"{author},{topic},200" for author, topic, _ in cells))
    assert fanstyle.count(metadata=path, **SIZES).experiments["traditional"] == 3


def test_works_without_one_author_are_dropped(tmp_path):
    authors = [
        ("ao3:orphan_account", "orphan_account", "orphaned"),
        ("name:Wren (orphan_account)", "Wren (orphan_account)", "orphaned"),
        ("ao3:Anonymous", "Anonymous", "anonymous"),
        ("name:Wren [archived by Finch]", "Wren [archived by Finch]", "anonymous"),
        ("ao3:Wren,orphan_account", "Wren,orphan_account", "co_written"),
        ("800001", "Anonymous", None),
        ("name:Wren,Ada", "Wren,Ada", None),
        ("table:Wren,Ada", "Ada Wren", None),
    ]
    stories = [story(at, author_id=one, author_name=name) for at, (one, name, _) in enumerate(authors)]
    store_stories(tmp_path, stories)
    clean(tmp_path)
    reasons = dict(rows("SELECT story_id, reason FROM dropped", tmp_path))
    assert [reasons.get(one.story_id) for one in stories] == [reason for *_, reason in authors]


def test_equal_names_on_two_sites_are_two_authors(tmp_path):
    authors = enumerate(("800001", "ao3:Wren"))
    store_stories(tmp_path, [story(at, author_id=one, author_name="Wren") for at, one in authors])
    clean(tmp_path, keep_names=True)
    for name in ("stories", "authors", "cells"):
        assert rows(f"SELECT author FROM {name} ORDER BY 1", tmp_path) == [
            ("Wren (800001)",),
            ("Wren (ao3:Wren)",),
        ]


def test_merged_accounts_are_one_author_until_that_is_lifted(tmp_path):
    data = tmp_path / "data"
    store_stories(data, [story(1), story(2, author_id="ao3:Wren", author_name="Wren"), story(3, 102)])
    clean(data, merge_authors=table(tmp_path, "author,group", "101,Ada Marsh", "ao3:Wren,Ada Marsh"))
    (tmp_path / "table.csv").unlink()
    assert clean(data).shards_cleaned == 0
    assert rows("SELECT fandoms FROM authors ORDER BY 1", data) == [(1,), (2,)]
    assert rows("SELECT count(DISTINCT author) FROM stories", data) == [(2,)]
    workspace = Workspace(data)
    assert not any(name in workspace.state_file.read_text() for name in ("Wren", "Marsh"))
    recorded = json.dumps(settings_of(last_options(workspace)))
    assert json.loads(recorded) == workspace.state()["clean"]["options"]
    clean(data, merge_authors="none")
    assert fanstyle.stats(data=data).authors == 3


def test_a_merge_table_settles_crossovers_and_stands(tmp_path):
    data = tmp_path / "data"
    stories = [tagged(1, *TAGS[:2]), tagged(2, "Baker Street", "Holmes"), tagged(3, "Holmes")]
    store_stories(data, [*stories, story(4, fandom="Holmes", is_crossover=True)])
    assert clean(data).dropped == 2
    assert clean(data, merge=table(tmp_path, "fandom,group", "Baker Street,Holmes")).dropped == 1
    assert clean(data).dropped == 1
    assert fanstyle.stats(data=data).fandoms == 2
    assert clean(data, merge="none").dropped == 2


def test_a_rating_filter_stands_until_it_is_lifted(tmp_path):
    store_stories(tmp_path, [story(1, rating="K"), story(2, rating="M"), story(3, 102, rating="K")])
    clean(tmp_path)
    default = Workspace(tmp_path).state()["clean"]["options"]
    assert default.keys() == {"keep_names", "threshold", "keep_typography", "ratings", "model"}
    assert clean(tmp_path, ratings="K").stories == clean(tmp_path).stories == 2
    fanstyle.forget(data=tmp_path, authors="102")
    assert clean(tmp_path, keep_notes=True).stories == 1
    assert clean(tmp_path, ratings="all").stories == clean(tmp_path).stories == 2
    assert Workspace(tmp_path).state()["clean"]["options"] == default

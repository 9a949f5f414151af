import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import fanstyle
from fanstyle.cleaning import shard
from fanstyle.cleaning.audit import show_story
from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.run import Cleaned, clean_workspace
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.pseudonyms import load_key, make_key, story_pseudonym
from fanstyle.core.storage.raw_writing import replace_raw_shard
from fanstyle.core.storage.schemas import CLEAN_TABLES, RAW_STORIES
from fanstyle.core.storage.shards import clean_folders, clean_shards, is_clean, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.practice.catalogue import make_catalogue
from tests.cleaning.samples import BODY, add, dropped, prose, story, table

NOTE = "A/N: PenName42 here! My exams are over, so please review."


def clean(workspace, workers=1, **options):
    return clean_workspace(workspace, CleanOptions(**options), workers)


def numbered(number, lines=None, **fields):
    return story(lines or prose(number), story_id=str(number), **fields)


def copies():
    """Story 9 is the earliest, though not by its id."""
    text = prose(0, 30)
    edited = [line.replace("She had", "He had") if n % 2 else line for n, line in enumerate(text)]
    return [
        numbered(1, [NOTE, *(line.upper() for line in text)], published=datetime(2012, 1, 1)),
        numbered(2, edited, published=datetime(2013, 1, 1)),
        numbered(3, edited[1:], author="Thief", published=datetime(2014, 1, 1)),
        numbered(4, text[:13]),
        numbered(5, [*text[:3], *prose(5, 27)]),
        numbered(9, text, published=datetime(2011, 1, 1)),
    ]


def test_each_story_is_kept_or_dropped_with_its_reason(workspace):
    add(
        workspace,
        numbered(1, rating="T", fandom="Rosario + Vampire"),
        numbered(2, rating="T", is_crossover=True),
        numbered(3, rating="T", fandom="Anime X-overs"),
        numbered(4, rating="T", fandom="Misc. Movies"),
        numbered(5, [NOTE, "* * *"], rating="T"),
        numbered(6, rating="M"),
        numbered(7, rating="K", fandom="Misc. Crossovers", source="table"),
        numbered(8, rating="K", fandom="Misfits"),
        story(prose(9), story_id="fictionpress:9", fandom="Romance", rating="K"),
    )
    assert clean(workspace, ratings=("k", "T")) == Cleaned(3, 6, 1, 0)
    assert is_clean(workspace)
    assert dropped(workspace) == {
        "2": "crossover",
        "3": "crossover",
        "4": "no_fandom",
        "5": "empty",
        "6": "rating",
        "fictionpress:9": "no_fandom",
    }


def test_no_name_and_no_removed_text_is_written(workspace):
    add(workspace, numbered(1, [NOTE, *BODY, "~PenName42"]))
    clean(workspace)
    written = (
        str([read_rows(path) for path in workspace.clean.glob("0*/*")]) + workspace.state_file.read_text()
    )
    assert BODY[0] in written
    assert "PenName" not in written
    assert "exams" not in written
    clean(workspace, keep_names=True)
    assert [(row["author"], row["story"]) for row in table(workspace, "stories")] == [("PenName42", "1")]


def test_flags(workspace):
    notes = [
        "A/N: This chapter was written by my sister.",
        "A/N: We share this account.",
        "A/N: I didn't write this.",
    ]
    add(workspace, story(*([note, *BODY] for note in notes), site_language="French"), numbered(2, BODY[1:4]))
    clean(workspace)
    assert [(row["story_id"], row["chapter"], row["flag"]) for row in table(workspace, "flags")] == [
        ("1", None, "language_mismatch"),
        ("1", 1, "guest_author"),
        ("1", 2, "shared_account"),
        ("1", 3, "not_original"),
    ]


def test_of_copies_the_earliest_is_kept(workspace):
    add(workspace, *copies())
    clean(workspace)
    assert dropped(workspace) == {
        "1": "duplicate",
        "2": "near_duplicate",
        "3": "repost",
        "4": "near_duplicate",
    }
    for name in ("stories", "chapters"):
        assert [row["story_id"] for row in table(workspace, name)] == ["5", "9"]


def test_a_duplicate_names_the_story_that_it_matched(workspace):
    add(workspace, *copies(), numbered(10, is_crossover=True))
    clean(workspace)
    matched = {row["story_id"]: row["duplicate_of"] for row in table(workspace, "dropped")}
    assert matched == dict.fromkeys("1234", "9") | {"10": None}
    assert show_story(workspace, "3")[0].duplicate_of == "9"


def test_no_story_is_cleaned_twice(workspace, monkeypatch):
    add(workspace, *copies())
    clean(workspace)
    seen, stories_rows = [], shard.stories_rows
    monkeypatch.setattr(
        shard, "stories_rows", lambda new, *rest: seen.extend(new) or stories_rows(new, *rest)
    )
    add(workspace, numbered(5, BODY))
    clean(workspace)
    assert [one.story_id for one in seen] == ["5"]


def test_short_texts_may_be_alike(workspace):
    add(workspace, *(numbered(number, ["Good morning."], source="table") for number in (1, 2)))
    assert clean(workspace).stories == 2


def test_stories_from_one_small_grammar_are_no_copies(workspace):
    entries = [entry for entry in make_catalogue() if entry.language == "Spanish"]
    chapters = ([one.story_paragraphs(n + 1) for n in range(len(one.chapter_words))] for one in entries)
    add(workspace, *(story(*some, story_id=str(number)) for number, some in enumerate(chapters)))
    assert clean(workspace).stories == len(entries)


def test_the_outcome_depends_on_neither_order_nor_shards_nor_workers(workspace, tmp_path):
    add(workspace, *copies())
    clean(workspace, keep_names=True)
    (other := Workspace(tmp_path / "other")).create(synthetic=False)
    shutil.copy(workspace.key_file, other.key_file)
    for number, one in enumerate(copies()):
        add(other, one)
        if number > 1:
            clean(other, workers=2, keep_names=True)
    assert {name: table(other, name) for name in CLEAN_TABLES} == {
        name: table(workspace, name) for name in CLEAN_TABLES
    }


def test_a_copy_returns_when_its_original_goes(workspace):
    add(workspace, numbered(2, prose(0)))
    add(workspace, numbered(1, prose(0)))
    clean(workspace)
    assert dropped(workspace) == {"2": "duplicate"}
    replace_raw_shard(workspace, raw_shards(workspace)[1], RAW_STORIES.empty_table())
    clean(workspace)
    assert [(row["story_id"], row["text"]) for row in table(workspace, "chapters")] == [
        ("2", "\n".join(prose(0)))
    ]
    assert dropped(workspace) == {}


def test_a_superseded_copy_is_left_out(workspace):
    add(workspace, numbered(1))
    clean(workspace)
    add(workspace, numbered(1, BODY))
    assert clean(workspace) == Cleaned(1, 0, 2, 0)
    assert [row["text"] for row in table(workspace, "chapters")] == ["\n".join(BODY)]


def test_only_what_is_stale_is_cleaned_again(workspace, tmp_path):
    add(workspace, numbered(1))
    clean(workspace)
    add(workspace, numbered(2))
    assert clean(workspace) == Cleaned(2, 0, 1, 1)
    assert clean(workspace).shards_cleaned == 0
    (clean_shards(workspace)[0] / "chapters.parquet").unlink()
    assert clean(workspace).shards_cleaned == 1
    workspace.key_file.unlink()
    make_key(workspace)
    assert clean(workspace).shards_cleaned == 2
    model = tmp_path / "model.json"
    load_model().save(model)
    assert clean(workspace, model=model).shards_cleaned == 0
    replace(load_model(), wording=replace(load_model().wording, bias=-9)).save(model)
    assert clean(workspace, model=model).shards_cleaned == 2
    assert clean(workspace, model=model, keep_typography=True).shards_cleaned == 2
    assert workspace.state()["clean"]["options"]["keep_typography"]


def test_what_a_killed_run_left_is_cleared(workspace):
    add(workspace, numbered(1))
    clean(workspace)
    shutil.copytree(clean_shards(workspace)[0], workspace.clean / ".000001-0-0.partial")
    fanstyle.clean(data=workspace.root, workers=1)
    assert (clean_folders(workspace), list(workspace.clean.glob(".*"))) == (clean_shards(workspace), [])


def test_a_story_lies_in_one_row_group(workspace):
    add(workspace, *(story(prose(n, 900), prose(-n, 900), story_id=str(n)) for n in (5, 4, 3, 2, 1)))
    clean(workspace)
    file = pq.ParquetFile(clean_shards(workspace)[0] / "chapters.parquet")
    groups = ["".join(file.read_row_group(n)["story_id"].to_pylist()) for n in range(file.num_row_groups)]
    assert groups == ["1122", "3344", "55"]


def test_a_story_is_shown_by_id_or_pseudonym(workspace):
    add(workspace, numbered(1, BODY), numbered(2, is_crossover=True))
    add(workspace, numbered(1, [NOTE, *BODY]))
    with pytest.raises(FanstyleError, match="not been cleaned"):
        show_story(workspace, "1")
    clean(workspace)
    (chapter,) = show_story(workspace, "1")
    assert chapter.pieces() == [(NOTE, "note"), ("\n" + "\n".join(BODY), None)]
    assert chapter.dropped is None
    assert show_story(workspace, story_pseudonym(load_key(workspace), "2"))[0].dropped == "crossover"
    with pytest.raises(FanstyleError, match="no story '3'"):
        show_story(workspace, "3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 1}, "between 0 and 1"),
        ({"threshold": float("nan")}, "between 0 and 1"),
        ({"ratings": ("PG",)}, "no rating 'PG'"),
        ({"model": Path("absent.json")}, "no model file"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(FanstyleError, match=message):
        CleanOptions(**options)


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"features_version": 99}'])
def test_a_file_that_is_no_model_is_refused(workspace, tmp_path, content):
    add(workspace, numbered(1))
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(FanstyleError, match="is no note model"):
        clean(workspace, model=tmp_path / "model.json")

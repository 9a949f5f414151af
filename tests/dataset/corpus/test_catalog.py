import csv
import io
import json
import shutil
from dataclasses import replace
from datetime import datetime

import duckdb
import pytest

import fanstyle
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus import database_file
from fanstyle.dataset.corpus.catalog import table_names
from tests.corpora import file_states, make_story, rows, store_stories

COLUMNS = {
    "raw_stories": "story_id source author_id author_name title fandom is_crossover site_language "
    "rating genres characters site_chapters site_words published updated is_complete",
    "listings": "story_id author_id fandom is_crossover site_language site_chapters site_words",
    "raw_chapters": "story_id chapter title text",
    "stories": "story_id author fandom genre language words tokens",
    "chapters": "story_id chapter text",
    "removals": "story_id chapter start stop reason",
    "dropped": "story_id reason",
    **dict.fromkeys(("cells", "authors", "fandoms", "languages"), "stories words"),
    "results": "experiment instance system variant train_chunks target test macro_accuracy macro_f1 seconds",
    "predictions": "experiment instance system test author fandom story chunk predicted",
}


def test_every_table_exists_before_its_stage_has_run(tmp_path):
    store_stories(tmp_path, [])
    for table, columns in COLUMNS.items():
        assert rows(f"SELECT {', '.join(columns.split())} FROM {table}", tmp_path) == []


def test_only_the_latest_copy_of_a_story_is_seen(tmp_path):
    story = make_story(101, 0, 0)
    for year, text in enumerate(("First.", "Second.", "Third."), start=2001):
        chapters = (replace(story.chapters[0], text=text),)
        store_stories(tmp_path, [replace(story, updated=datetime(year, 1, 1), chapters=chapters)])
    assert len(list(tmp_path.glob("raw/stories/*"))) == 3
    assert rows(
        "SELECT text FROM raw_chapters JOIN raw_stories USING (story_id) JOIN listings USING (story_id)",
        tmp_path,
    ) == [("Third.",)]


def in_plain_client(database, query):
    with duckdb.connect(database, read_only=True) as connection:
        return connection.execute(query).fetchall()


def test_the_database_works_alone_and_holds_no_text(cleaned, tmp_path):
    ((text,),) = rows("SELECT min(text) FROM chapters", cleaned)
    moved = Workspace(cleaned).database.rename(tmp_path / "moved.duckdb")
    shutil.rmtree(cleaned)
    assert in_plain_client(moved, "SELECT count(*), sum(stories) FROM cells") == [(16, 112)]
    assert text[:30].encode() not in moved.read_bytes()


@pytest.mark.parametrize("most_copied", [0, 1000], ids=["views", "copies"])
def test_a_plain_client_has_every_table_wherever_the_workspace_was_last_written(
    cleaned, tmp_path, monkeypatch, most_copied
):
    monkeypatch.setattr(database_file, "_MOST_COPIED_STORIES", most_copied)
    monkeypatch.chdir(tmp_path)
    root = cleaned.rename(tmp_path / "it's [moved]")
    fanstyle.clean(data=root.name, workers=1)
    monkeypatch.chdir(root / "raw")
    for name in table_names():
        query = f"FROM {name} ORDER BY ALL"
        assert in_plain_client(Workspace(root).database, query) == rows(query, root)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) = 1 FROM (SHOW TABLES) WHERE name = 'fl' || 'ags'",
        "SELECT count(*) = 112 FROM query_table('sto' || 'ries')",
        'SELECT count(*) = 112 FROM main."STORIES"',
        "SELECT count(*) > 100 FROM information_schema.columns",
    ],
)
def test_a_query_finds_tables_however_it_names_them(cleaned, query):
    assert rows(query, cleaned) == [(True,)]


@pytest.mark.parametrize(
    "query",
    [
        "DROP VIEW stories",
        "COPY stories TO '{}'",
        "EXPLAIN ANALYZE COPY stories TO '{}'",
        "SELECT 1; COPY stories TO '{}'",
        "COPY (PIVOT cells ON fandom USING sum(words)) TO '{}'",
        "",
    ],
)
def test_sql_is_read_only(cleaned, tmp_path, query):
    before = file_states(tmp_path)
    with pytest.raises(fanstyle.FanstyleError, match=r"read-only|Give one query"):
        fanstyle.sql(query.format(tmp_path / "copy.parquet"), data=cleaned)
    assert file_states(tmp_path) == before


@pytest.mark.parametrize(
    "query", ["PIVOT cells ON fandom USING sum(words)", "SUMMARIZE stories", "EXPLAIN FROM cells"]
)
def test_other_ways_of_reading(cleaned, query):
    assert fanstyle.sql(query, data=cleaned).num_rows


def test_text_stays_text_in_every_format(cleaned, command):
    query = "SELECT '=1+1' AS formula, '[red]x[/red]' AS markup, sum(1) AS n, 0.5 AS x"
    table, as_csv, as_json = (
        command("sql", query, "--data", cleaned, "--format", form).out for form in ("table", "csv", "json")
    )
    assert "[red]x[/red]" in table
    assert list(csv.reader(io.StringIO(as_csv)))[1] == ["'=1+1", "[red]x[/red]", "1", "0.5"]
    assert json.loads(as_json) == [{"formula": "=1+1", "markup": "[red]x[/red]", "n": 1, "x": 0.5}]
    assert json.loads(command("sql", "FROM results", "--data", cleaned, "--format", "json").out) == []


def test_statistics_add_up(tmp_path):
    stories = [make_story(101, 0, 0), make_story(101, 1, 0), make_story(102, 0, 0), make_story(103, 0, 0)]
    stories[0] = replace(stories[0], rating="T", published=datetime(2015, 5, 1))
    stories[3] = replace(stories[3], is_crossover=True)
    store_stories(tmp_path, stories)
    fanstyle.clean(data=tmp_path, workers=1)
    found = fanstyle.stats(data=tmp_path, plot=tmp_path / "plot.png")
    assert (found.stories, found.authors, found.fandoms, found.crossing_authors) == (3, 2, 2, 1)
    assert [tuple(row.values()) for row in found.funnel] == [
        ("raw", 4),
        ("dropped: crossover", 1),
        ("kept", 3),
    ]
    assert [(row["year"], row["stories"]) for row in found.by_year] == [(2015, 1), (None, 2)]
    for table in (found.by_language, found.by_fandom, found.by_rating, found.by_fandoms_per_author):
        assert sum(row["words"] for row in table) == found.words
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")

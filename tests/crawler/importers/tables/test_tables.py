import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.crawler.importers import invented
from tests.crawler.importers.importing import read, refusal_of, story_in

ROWS = [
    {
        "author": "Zoë",
        "topic": "Ash, Sun + Moon Crossover",
        "text": " One “two”.\n\nThree.",
        "genre": "essay",
    },
    {"author": "ash", "topic": "Sea", "text": "Four.", "genre": None},
]
CSV = (
    'author,topic,text,genre\nZoë,"Ash, Sun + Moon Crossover"," One “two”.\n\nThree.",essay\nash,Sea,Four.,\n'
)


def parquet(rows):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), content)
    return content.getvalue()


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_fandom_and_text_are_stored_as_given():
    story = read(CSV)[0][0]
    assert (story.author_id, story.author_name, story.genre) == ("name:Zoë", "Zoë", "essay")
    assert (story.fandom, story.is_crossover, story.chapters[0].text) == (
        ROWS[0]["topic"],
        False,
        ROWS[0]["text"],
    )


@pytest.mark.parametrize(
    "content",
    [
        parquet(ROWS[::-1]),
        json_lines(ROWS[::-1]).encode("utf-16"),
        CSV.replace("\n", "\r\n").encode("cp1252"),
    ],
)
def test_every_format_gives_the_same_stories_and_ids(content):
    stories, messages = read(content, "misnamed.txt")
    assert (set(stories), messages) == (set(read(CSV)[0]), [])


def test_columns_can_be_named():
    story = story_in("Writer;domain;Title;text\nash;Sea;It blew.;no", author="writer", text="Title")
    assert (story.author_name, story.title, story.chapters[0].text) == ("ash", None, "It blew.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "writer,fandom,text\na,b,c"),
        ("t", json_lines([{"writer": "a"}] * 200)),
        ("t", parquet([{"writer": "a"}])),
    ],
)
def test_a_missing_column_is_one_message_with_the_way_out(name, content):
    message = refusal_of(content, name)
    assert all(words in message for words in ("no column 'author'", "'writer'", "--column"))


def test_numbers_become_ids_as_they_were_meant():
    rows = [{"id": key, "author": 5, "fandom": "f", "text": "t"} for key in (7.0, float("nan"))]
    first, second = read(parquet(rows))[0]
    assert (first.story_id, first.author_name, second.story_id[:4]) == ("7", "5", "row-")


def test_chapters_are_grouped_wherever_they_lie(importing):
    table = (
        "id,author,fandom,title,chapter,text\n"
        "007,a,f,Dusk,3.0,c\n,a,f,Gale,1,e\n007,a,f,Dawn,1,a\n,a,f,Gale,0,d\n,a,f,,,alone\n,a,f,,,too\n"
    )
    result = importing.one("t.csv", table)
    assert (result.incomplete, result.skipped) == (1, ())
    assert sorted(importing.texts().values()) == [["a", "c"], ["alone"], ["d", "e"], ["too"]]
    assert [(one.chapter, one.title) for one in importing.stories()["007"].chapters] == [
        (1, "Dawn"),
        (3, "Dusk"),
    ]


def test_bad_rows_are_named_and_the_rest_goes_in():
    table = "id,author,fandom,chapter,text\n1,a,f,1,ok\n2,,f,1,t\n3,a,f,1.5,t\n1,a,f,1,again\n1,b,f,2,t\n"
    stories, messages = read(table, "t.csv")
    assert [story.chapters[0].text for story in stories] == ["ok"]
    assert [message.partition(":")[0] for message in messages] == [f"t.csv, line {n}" for n in (3, 4, 5, 6)]


def test_bad_json_lines_are_named_and_the_rest_goes_in():
    good = '{"author": "a", "fandom": "f", "text": "half \\ud83d"}'
    lines = ['{"author": ', "[1]", '{"author": ["a"], "fandom": "f", "text": "t"}', "[" * 100_000, "", good]
    stories, messages = read("\n".join(lines))
    assert [story.chapters[0].text for story in stories] == ["half \ufffd"]
    assert [message.partition(":")[0] for message in messages] == [f"file, line {n}" for n in (1, 2, 3, 4)]


def test_a_damaged_parquet_file_is_named():
    assert "damaged Parquet" in refusal_of(parquet(ROWS)[:-20])


def test_a_row_and_a_page_of_one_story_are_one_story(importing):
    importing.all({"a.csv": "id,author,fandom,text\n7,quill,Ship,It rained", "b.html": invented.story_page()})
    assert importing.texts() == {"7": ["It rained."]}


def test_an_old_excel_file_gets_the_advice_of_a_new_one():
    assert "save a sheet as CSV" in refusal_of(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504), "texts.xls")

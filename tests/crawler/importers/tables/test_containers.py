import gzip
import io
import json
import zipfile
from datetime import datetime
from unittest.mock import patch

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core import decoding
from fanstyle.crawler.importers import inputs, rows
from fanstyle.crawler.importers.tables import parquet_tables
from fanstyle.crawler.importers.tables.json_tables import items
from tests.crawler.importers.importing import read, refusal_of, story_in
from tests.crawler.importers.tables.test_tables import CSV, ROWS

ROW = '{"author": "a", "text": "t"}'


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_a_table(encoding, indent):
    assert read(json.dumps(ROWS, indent=indent, ensure_ascii=False).encode(encoding)) == read(CSV)


@given(st.lists(st.recursive(st.none() | st.integers() | st.text("é\n[a"), st.lists, max_leaves=5)))
def test_items_are_those_of_the_array_wherever_a_block_ends(array):
    with patch.object(decoding, "_BLOCK_BYTES", 3):
        assert list(items(io.BytesIO(json.dumps(array).encode()))) == array


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('{"author": "b', "cut short, in its item 2"),
        ("{oops}]", "not valid JSON from its item 2"),
        ("5]", "item 2: it is no JSON object"),
        ("[" * 1000, "item 2 is nested"),
    ],
    ids=["cut", "invalid", "number", "deep"],
)
def test_what_precedes_a_fault_in_an_array_goes_in(rest, cause):
    stories, (message,) = read(f"[{ROW}, {rest}")
    assert (len(stories), cause in message) == (1, True)


def test_an_array_as_python_writes_it():
    text = 'half \ud83d \udc3d, 😀 \\ud83d {"a": NaN}'
    story = story_in(json.dumps([{"author": "a", "fandom": float("nan"), "text": text}]))
    assert (story.fandom, story.chapters[0].text) == (None, 'half \ufffd \ufffd, 😀 \\ud83d {"a": NaN}')


def test_a_workbook_with_titles_numbers_and_several_sheets(caplog):
    header = ["ID", "Author", "Fandom", "Published", "Text"]
    first = [["My stories"], [], header, [1.0, "ash", 1984, datetime(2015, 1, 2), "One._x000D_\nTwo."], []]
    content = workbook(Old=first, Notes=[["Ask Ida"]], New=[header, [2, "elm", None, None, "x" * 32_767]])
    (one, two), messages = read(content)
    assert (one.story_id, one.fandom, one.published) == ("1", "1984", datetime(2015, 1, 2))
    assert (one.chapters[0].text, two.story_id, two.fandom, messages) == ("One.\nTwo.", "2", None, [])
    assert "'Notes' is passed over" in caplog.text
    assert "sheet New, row 2: its text fills the cell" in caplog.text


def test_a_workbook_in_an_archive():
    assert story_in(gzip.compress(workbook(S=[["author", "text"], ["ash", "One."]]))).author_name == "ash"


def test_a_useless_workbook_is_named():
    content = workbook(S=[["writer", "text"], ["ash", "One."]])
    assert "no column 'author'" in refusal_of(content)
    assert "damaged workbook" in refusal_of(content[:-30], "t.xlsx")
    locked = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(20_000) + "EncryptedPackage".encode("utf-16-le")
    assert "password" in refusal_of(locked, "t.xlsx")


@patch.object(inputs, "_HARMLESS_MEMBER_BYTES", 10**6)
def test_a_workbook_that_expands_too_far_is_refused():
    content = io.BytesIO(workbook(S=[["author", "text"], ["ash", "One."]]))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(10**7))
    assert "expands more than" in refusal_of(content.getvalue())


@patch.object(inputs, "_HARMLESS_MEMBER_BYTES", 10**6)
@pytest.mark.parametrize("store_schema", [True, False])
def test_parquet_rows_that_share_one_long_value_are_refused_before_any_goes_in(store_schema):
    texts = pa.DictionaryArray.from_arrays([0] * 200, ["word " * 10_000])
    table = pa.table({"author": list(range(200)), "text": texts})
    pq.write_table(table, content := io.BytesIO(), compression="zstd", store_schema=store_schema)
    assert "expands more than" in refusal_of(content.getvalue())


def test_a_file_of_bad_lines_is_given_up():
    assert "none of its first 1,000 rows" in refusal_of(gzip.compress(b"x\n" * 100_000), "t.jsonl.gz")
    with patch.object(rows, "MAX_BAD_ROWS", 50):
        stories, messages = read(ROW + "\nx" * 1000)
    assert (len(stories), len(messages), "more than 50 bad rows" in messages[-1]) == (1, 52, True)


def test_too_wide_a_table_is_refused_for_its_width():
    header = "author,text," + ",".join(f"c{number}" for number in range(99_998))
    assert "line 1 has 100,000 columns" in refusal_of(f"{header}\nash,One.", "t.csv")


@pytest.mark.parametrize(("value", "count"), [("word " * 10_000, 200), ("", 200_000)], ids=["long", "many"])
@patch.object(inputs, "_HARMLESS_MEMBER_BYTES", 10**6)
def test_a_parquet_list_that_repeats_one_value_is_refused_undecoded(value, count):
    names = pa.ListArray.from_arrays([0, count], pa.DictionaryArray.from_arrays([0] * count, [value]))
    table = pa.table({"author": ["ash"], "text": ["One."], "characters": names})
    pq.write_table(table, content := io.BytesIO(), compression="zstd", store_schema=False)
    with patch.object(parquet_tables, "_decoded_size", wraps=parquet_tables._decoded_size) as measure:
        assert "expands more than" in refusal_of(content.getvalue())
    assert all(call.args[0].nbytes < 10**6 for call in measure.call_args_list)


@pytest.mark.parametrize("encoding", [None, "PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_lists_in_every_encoding(encoding):
    table = pa.table(
        {"author": ["ash"] * 3, "text": list("abc"), "characters": [["Ida", "Bo"], None, ["Bo"]]}
    )
    options = {"use_dictionary": False, "column_encoding": encoding} if encoding else {}
    pq.write_table(table, content := io.BytesIO(), row_group_size=2, **options)
    assert [story.characters for story in read(content.getvalue())[0]] == [("Ida", "Bo"), (), ("Bo",)]

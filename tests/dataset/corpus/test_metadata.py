import sqlite3
from contextlib import closing
from itertools import product

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fanstyle

ROWS = [
    (author, fandom, 100_499) for author, fandom, _ in product((1, 2, 3), ("Dune, Frank", "Émile"), range(3))
]


def csv_text(header="author,fandom,words", row='{},"{}",{}', end="\n"):
    return end.join([header, *(row.format(*values) for values in ROWS)]) + end


def assert_all_counted(path):
    counts = fanstyle.count(metadata=path, data=path.parent / "absent")
    assert (counts.cells, counts.s1, counts.s2, counts.skipped) == (6, 6, 6, ())


@pytest.mark.parametrize(
    "content",
    [
        csv_text().encode(),
        csv_text(end="\r\n").encode("utf-8-sig"),
        csv_text(" Author ;FANDOM;Words", "{};{};{:,}").encode("cp1252"),
        csv_text(row='{},"{}",{:.5E}').encode(),
        csv_text("author\tdomain\twords", "{}\t {} \t{}.0").encode("utf-16"),
        ("sep=;\nMy stories;;\n\n" + csv_text("author;fandom;words", "{};{};{}", "\n;;\n")).encode(),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (tmp_path / "it's [1].csv").write_bytes(content)
    assert_all_counted(tmp_path / "it's [1].csv")


@pytest.mark.parametrize("id_type", [int, str, float, lambda author: bytes([255, author])])
def test_parquet_with_ids_of_any_type(tmp_path, id_type):
    rows = [{"author": id_type(author), "fandom": fandom, "words": words} for author, fandom, words in ROWS]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "stories")
    assert_all_counted(tmp_path / "stories")


def test_the_archives_table_without_its_crossovers_and_other_languages(tmp_path):
    rows = [(f"http://www.fanfiction.net/u/{a}/name{n}", f, "English", w) for n, (a, f, w) in enumerate(ROWS)]
    rows += [(url, "Dune, Frank, Émile", "English", words) for url, _, _, words in rows]
    rows += [(url, "Quijote", "Spanish", words) for url, _, _, words in rows]
    with closing(sqlite3.connect(tmp_path / "meta.sqlite")) as database, database:
        database.execute('CREATE TABLE metadata_full ("Author URL", Category, Language, word_count)')
        database.executemany("INSERT INTO metadata_full VALUES (?, ?, ?, ?)", rows)
    assert_all_counted(tmp_path / "meta.sqlite")
    assert fanstyle.count(metadata=tmp_path / "meta.sqlite", language="es").cells == 3


def test_bad_rows_are_named_and_the_rest_is_counted(tmp_path, command):
    (tmp_path / "m.csv").write_text(csv_text() + "4,Dune,many\n,Dune,5\n4,Dune,-5\n")
    outcome = command("count", "--metadata", tmp_path / "m.csv", "--json")
    assert outcome.status == 1
    assert '"s2": 6' in outcome.out
    for fault in ("line 20: its words is no whole number", "line 21: it has no author", "line 22: its words"):
        assert f"m.csv, {fault}" in outcome.err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"author,words\n1,2\n", "no column 'fandom'"),
        (b"", "no header"),
        (b"PAR1 cut short", "cannot be read"),
    ],
)
def test_a_useless_file_is_refused(tmp_path, content, cause):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(fanstyle.FanstyleError, match=cause) as refusal:
        fanstyle.count(metadata=tmp_path / "m.csv")
    assert "m.csv" in str(refusal.value)


def test_flags_and_languages_as_programs_write_them(tmp_path):
    lines = [f'{a},"{f}",{w},{"0.0" if a > 1 else ""},{"en-US" if a > 1 else "English"}' for a, f, w in ROWS]
    lines += [f"{a},Both,{w},1.0,en" for a, _, w in ROWS]
    (tmp_path / "m.csv").write_text("\n".join(["author,fandom,words,is_crossover,language", *lines]))
    assert_all_counted(tmp_path / "m.csv")
    (tmp_path / "m.csv").write_text("author,fandom,words,is_crossover\n1,F,5,perhaps")
    assert "neither true nor false" in fanstyle.count(metadata=tmp_path / "m.csv").skipped[0].cause


def counted(path, table):
    """The cells of a table in which 2,000 words make one."""
    path.write_text(table)
    counts = fanstyle.count(metadata=path, train_words=1000, val_words=0, test_words=1000)
    assert counts.skipped == ()
    return counts.cells


@pytest.mark.parametrize("title", ["", "My stories\n"])  # for the fast reader and the tolerant one
@pytest.mark.parametrize(
    ("header", "rows", "cells"),
    [
        ("author,fandom", ["Ann Lee,Sea", "Ann\xa0Lee,Sea"], 1),
        ("author,fandom", ["Zoë,Île", "Zoe\u0308,I\u0302le"], 1),
        ("author,fandom", ["101,Sea", "101.0,Sea"], 1),
        ("author_id,author,fandom", ["1,old,Sea", "1,new,Sea", "2,ash,Sea", "3,ash,Sea"], 1),
        ("author_id,author,fandom", [",ash,Sea", ",ash,Sea"], 1),
        ("author_id,author,fandom", ["7,orphan_account,Sea", "8,Anonymous,Sea"] * 2, 1),
        ("author,fandom", ["orphan_account,Sea", "Anonymous,Sea"] * 2, 0),
        ("story_id,author,fandom", ["1,ash,Sea", "1.0,ash,Sea", "2,elm,Sea", "3,elm,Sea"], 1),
        ("story_id,author,fandom", [",ash,Sea", "NA,elm,Sea"] * 2, 2),
        ("story_id,chapter,author,fandom", ["1,1,ash,Sea", "1,2,ash,Sea", "2,1,elm,Sea", "2,1,elm,Sea"], 1),
        ("work_id,author,fandom", ["1,['ash'],Sea", "2,['Soot (ash)'],\"Sea, Sea (TV)\""], 1),
        ("work_id,author,fandom", ["1,['ash'],Sea", "2,['ash'],\"Sea, Moon\"", "1,['ash'],Sea"], 0),
        (
            "work_id,author,fandom",
            ["1,[],Sea", "2,[],Sea", "3,\"['a', 'b']\",Sea", "4,\"['a', 'b']\",Sea"],
            0,
        ),
        ("work_id,author,fandom", ["1,['orphan_account'],Sea", "2,['Soot (orphan_account)'],Sea"], 0),
    ],
)
def test_authors_and_stories_are_those_that_import_would_give(tmp_path, title, header, rows, cells):
    table = f"{title}{header},words\n" + "".join(f"{row},1200\n" for row in rows)
    assert counted(tmp_path / "m.csv", table) == cells


def test_a_legacy_table_and_its_merges_spell_names_alike(tmp_path):
    fandoms = "Повесть о старом маяке", "Сказки северного моря"
    rows = "".join(f"Мельник,{fandom},1200\n" for fandom in fandoms)
    (tmp_path / "m.csv").write_bytes(f"author,fandom,words\n{rows}".encode("cp1251"))
    merges = "".join(f"{fandom},Море\n".replace(" ", "\xa0") for fandom in fandoms)
    (tmp_path / "g.csv").write_bytes(f"fandom,group\n{merges}".encode("cp1251"))
    sizes = {"train_words": 1000, "val_words": 0, "test_words": 1000}
    assert fanstyle.count(metadata=tmp_path / "m.csv", merge=tmp_path / "g.csv", **sizes).cells == 1

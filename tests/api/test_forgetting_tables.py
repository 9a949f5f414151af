"""A user's ids are neither unique nor in order of time, and a workspace may hold the user's own files."""

import json
import random
from itertools import count

import pytest

import fanstyle
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace


def prose(seed, words=200):
    return " ".join(random.Random(seed).choices([f"word{n}" for n in range(300)], k=words))


def row(story_id, author, text, **more):
    return ({} if story_id is None else {"id": story_id}) | {"author": author, "text": text} | more


class Tables:
    def __init__(self, folder):
        self.folder, self.data, self.numbers = folder, folder / "data", count()

    def take(self, *tables):
        """One import. A table is a row, or a list of them."""
        paths = [self.folder / f"{next(self.numbers)}.jsonl" for _ in tables]
        for path, rows in zip(paths, tables, strict=True):
            lines = (
                json.dumps(one | {"fandom": "F"}) for one in (rows if isinstance(rows, list) else [rows])
            )
            path.write_text("\n".join(lines))
        fanstyle.import_(paths, data=self.data)

    def forget(self, **whom):
        return fanstyle.forget(data=self.data, **whom)

    def stored(self):
        rows = {
            one["story_id"]: one for shard in raw_shards(Workspace(self.data)) for one in read_rows(shard)
        }
        return sorted((one["author_name"], one["chapters"][0]["text"]) for one in rows.values())


@pytest.fixture
def tables(tmp_path):
    return Tables(tmp_path)


@pytest.mark.parametrize("ids", [(5, 2), ("orig", "copy")])
@pytest.mark.parametrize(("whom", "left"), [("Ann", []), ("Thief", [("Ann", prose(1))])])
def test_the_order_of_import_tells_the_original_from_the_repost(tables, ids, whom, left):
    tables.take(row(ids[0], "Ann", prose(1)))
    tables.take(repost := row(ids[1], "Thief", prose(1)))
    tables.forget(authors=whom)
    tables.take(repost)
    assert tables.stored() == left


def test_a_forgotten_id_is_free_for_another_story_but_not_for_a_rewrite(tables):
    tables.take([row(0, "Ann", prose(1, 600)), row(1, "Bob", prose(2))])
    tables.forget(stories=0)
    words = prose(1, 600).split()
    tables.take(row(0, "Ann", " ".join("new" if n % 10 == 0 else word for n, word in enumerate(words))))
    assert tables.stored() == [("Bob", prose(2))]
    tables.take(row(0, "Ann", prose(3)))
    tables.forget(authors="Bob")
    assert tables.stored() == [("Ann", prose(3))]


@pytest.mark.parametrize("words", [3, 200])
def test_a_namesake_may_use_a_forgotten_authors_story_id(tables, words):
    tables.take(row(0, "Luna", prose(1, words), author_id=1))
    tables.forget(authors=1)
    tables.take([row(0, "Luna", prose(2, words), author_id=2), row(1, "Luna", prose(1, words), author_id=3)])
    assert tables.stored() == [("Luna", prose(2, words))]


@pytest.mark.parametrize(("before", "after"), [({}, {"author_id": 5}), ({"author_id": 5}, {})])
def test_a_forgotten_author_stays_out_when_her_table_gains_or_loses_its_ids(tables, before, after):
    tables.take(row("a", "Ann", prose(1), **before))
    tables.forget(authors="Ann")
    tables.take(row("b", "Ann", prose(2), **after))
    assert tables.stored() == []


def test_a_namesake_with_an_id_who_was_spared_may_add_more(tables):
    tables.take(row("a", "Ann", prose(1)), row("b", "Ann", prose(2), author_id=5))
    tables.forget(authors="name:Ann")
    tables.take(row("c", "Ann", prose(3), author_id=5))
    assert tables.stored() == sorted([("Ann", prose(2)), ("Ann", prose(3))])


def test_ids_with_a_story_in_common_are_one_author_and_a_later_author_is_named(tables):
    tables.take([row("a", "Dee", prose(1)), row("b", "Ann", prose(2))])
    tables.take([row("a", "Dee", prose(1), author_id=9), row("b", "Bob", prose(2), author_id=8)])
    assert tables.forget(authors="Dee").credited == ()
    assert "b (table:8)" in str(tables.forget(authors="Ann"))
    assert tables.stored() == []


def test_two_tables_of_one_import_may_both_count_their_authors_from_0(tables):
    hers = [row("a", "Ann", prose(1), author_id=0), row("b", "Annie", prose(2), author_id=0)]
    tables.take(hers, row("c", "Bob", prose(3), author_id=0))
    assert tables.forget(authors="Ann").stories == 2
    assert tables.stored() == [("Bob", prose(3))]


def test_a_number_is_found_as_a_spreadsheet_shows_it(tables):
    tables.take([row(7, "Ann", prose(1), author_id=1), row(8, "Bob", prose(2), author_id=2)])
    assert tables.forget(stories="7.0", authors="2.0").stories == 2


def test_a_row_without_id_and_title_is_corrected_but_not_by_an_excerpt(tables):
    longer, excerpt = row(None, "Ann", f"{prose(1)} {prose(2, 50)}"), prose(3)[:400]
    tables.take([longer, row(None, "Ann", prose(3))])
    tables.take([row(None, "Ann", prose(1)), row(None, "Ann", excerpt)])
    tables.take(longer)
    assert tables.stored() == sorted(("Ann", text) for text in (prose(1), prose(3), excerpt))


def test_a_damaged_list_of_exports_stops_no_erasure(tables):
    tables.take(row("a", "Ann", prose(1)))
    (tables.data / "exports.json").write_text("{")
    assert "exports.json cannot be read" in str(tables.forget(authors="Ann"))
    assert tables.stored() == []
    assert not Workspace(tables.data).state()["forgetting"]


def test_no_command_deletes_a_users_file(sampled):
    names = """cache/mine.txt set-aside/mine.txt set-aside/results/mine.txt clean/2024-notes/a.txt clean/.2024
        clean/000001-notes/a.txt raw/stories/1-mine.parquet raw/unrecognised/mine.html
        splits/mine/a/train.parquet
        results/mine/a/b/predictions.parquet splits/background-notes.json splits/background_mine.parquet"""
    files = [sampled / name for name in names.split()]
    for file in (*files, cached := sampled / "cache/systems/vectors.npy"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("/u/101")
    assert fanstyle.forget(data=sampled, authors=101, stale=True).unchecked == (str(files[0]),)
    fanstyle.sample(data=sampled, experiments="traditional", instances=1, workers=1)
    assert [file for file in files if not file.exists()] == []
    assert not cached.exists()

from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.crawler.classics.catalogue import read_pool
from fanstyle.crawler.classics.excerpts import excerpt, read_excerpts


def test_an_excerpt_has_five_stretches_from_all_along_the_book_and_is_not_cut_again():
    cut = excerpt("\n\n".join(f"{number}" + " word" * 49 for number in range(2000)))
    numbers = [int(line.split()[0]) for line in cut.split("\n")]
    assert len(cut.split()) == 12_500
    assert [numbers[0], *(b for a, b in pairwise(numbers) if b != a + 1)] == [175, 575, 975, 1375, 1775]
    assert excerpt(cut) == cut


def test_a_table_of_excerpts_stands_for_the_books(tmp_path):
    author, books = next(iter(read_pool().items()))
    ids, path = [f"pg{book.gutenberg_id}" for book in books[1::-1]], tmp_path / "excerpts.parquet"
    pq.write_table(pa.table({"id": ids, "text": ["Second.", "First."]}), path)
    assert read_excerpts(tmp_path) == {author: ["First.", "Second."]}
    pq.write_table(pa.table({"id": ids}), path)
    with pytest.raises(FanstyleError, match="columns id and text"):
        read_excerpts(tmp_path)
    path.write_text("no table")
    with pytest.raises(FanstyleError, match=r"excerpts\.parquet"):
        read_excerpts(tmp_path)

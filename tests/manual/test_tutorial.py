"""The tutorial, run as it is written."""

from itertools import cycle, islice, product

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.corpora import make_story, rows
from tests.crawler.importers.invented import txt_download
from tests.manual.pages import commands, example

DOWNLOADS = commands("tutorial.md", "Start with your downloads")


pytestmark = pytest.mark.usefixtures("empty_folder")


def test_a_few_downloads_give_no_instance_and_the_reason(tmp_path, command):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / "7.txt").write_text(txt_download())
    for arguments in DOWNLOADS:
        done = command(*arguments)
        assert done.status == 0, done.err
    assert "There is no zero-knowledge instance" in done.out + done.err


def test_the_tutorial_shows_that_a_model_of_words_leans_on_topic(tmp_path, command):
    (tmp_path / "mine.py").write_text(example("tutorial.md", "Test your own model"))
    cells = islice(cycle(product(range(6), range(4))), 300)
    stories = [make_story(author, topic, number, words=250) for number, (author, topic) in enumerate(cells)]
    articles = [
        {"writer": one.author_name, "section": one.fandom, "body": one.chapters[0].text} for one in stories
    ]
    pq.write_table(pa.Table.from_pylist(articles), "articles.parquet")

    for arguments in (one for one in commands("tutorial.md") if one not in DOWNLOADS):
        if arguments[0] == "sample":
            advice = command("count")
            assert " ".join(arguments[arguments.index("--train-words") :]) in advice.out + advice.err
            arguments[-1] = 2  # instances
        done = command(*arguments)
        assert done.status == 0, done.err

    query = "SELECT system, test, avg(macro_accuracy) FROM results GROUP BY ALL"
    means = {(system, test): mean for system, test, mean in rows(query, tmp_path / "data")}
    assert means["mine:words", "swapped"] < means["mine:words", "normal"] - 0.1
    assert means["invariant", "swapped"] > means["mine:words", "swapped"] + 0.1
    assert all(column in done.out for column in ("normal", "swapped", "delta"))
    assert (tmp_path / "data" / "results" / "report.html").is_file()

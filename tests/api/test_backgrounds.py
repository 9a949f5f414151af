import numpy as np

import fanstyle
from fanstyle.crawler.classics.catalogue import read_pool
from fanstyle.models.invariant.background import StyleBackground
from fanstyle.models.invariant.pretraining import pretrained
from tests.corpora import make_story, rows, store_stories
from tests.models.invariant.writers import text


def test_an_instances_own_authors_shape_nothing_that_scores_it(tmp_path):
    own = [make_story(author, fandom, n) for author in (101, 102) for fandom in (0, 1) for n in range(4)]
    others = [make_story(author, fandom, 0) for author in range(201, 205) for fandom in (0, 2)]
    data, alone = tmp_path / "data", {"invariant.background": "auto"}  # without invariant-plain

    def answers(added):
        store_stories(data, added)
        fanstyle.clean(data=data, workers=1)
        fanstyle.sample(data=data, experiments="zero-knowledge", instances=1, workers=1)
        assert fanstyle.benchmark(data=data, systems="invariant", settings=alone, workers=1).ran == 1
        found = rows("SELECT test, story, chunk, scores FROM predictions ORDER BY 1, 2, 3", data)
        background = (data / "splits/background.parquet").read_bytes()
        return [row[:3] for row in found], [row[3] for row in found], background

    chunks, scores, background = answers(own + others)
    # These are too little for an instance, so only the background takes them.
    theirs, strangers = (answers([make_story(author, 3, 0)]) for author in (101, 201))
    assert chunks == theirs[0] == strangers[0]
    assert background != theirs[2]
    assert scores == theirs[1] != strangers[1]


def test_the_pools_books_in_a_folder_give_a_background(tmp_path, command):
    folder, path, excerpts = tmp_path / "books", tmp_path / "pool.npz", {}
    assert "lacks the pool's books" in command("fit-background", path, "--books", folder).err
    for number, (author, books) in enumerate(list(read_pool().items())[:3]):
        excerpts[author] = [text(number, domain, 0) for domain in range(2)]
        for book, content in zip(books, excerpts[author], strict=False):
            (folder / book.path).parent.mkdir(parents=True, exist_ok=True)
            (folder / book.path).write_text(content)
    done = command("fit-background", path, "--books", folder)
    assert "6 works by 3 authors" in done.out
    assert "lacks 885 of the pool's books" in done.err
    assert np.array_equal(StyleBackground.load(path).scatter.drift, pretrained(excerpts).scatter.drift)
    assert "Leave out" in command("fit-background", path, "--books", folder, "--language", "fr").err

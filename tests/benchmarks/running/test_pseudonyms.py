"""Each workspace has a key of its own, and no score or interval may depend on it."""

import pytest

import fanstyle
from tests.corpora import grid_of_stories, rows, store_stories


@pytest.fixture
def under_two_keys(tmp_path, monkeypatch):
    def workspaces(stories):
        for byte in ("1f", "e2"):
            monkeypatch.setattr("secrets.token_hex", lambda size, byte=byte: byte * size)
            root = store_stories(tmp_path / byte, stories).root
            fanstyle.clean(data=root, workers=1)
            yield root

    return workspaces


def test_the_intervals_of_authors_who_are_left_out_in_blocks(under_two_keys, monkeypatch):
    monkeypatch.setattr("fanstyle.benchmarks.scoring.by_author._MOST_BLOCKS", 4)
    tables = []
    for root in under_two_keys(grid_of_stories(authors=16, fandoms=2, stories=2)):
        fanstyle.sample(data=root, experiments="verification", pairs=40, workers=1)
        fanstyle.benchmark(data=root, systems="delta", workers=1)
        tables.append((root / "results/tables/scores.csv").read_text())
    assert tables[0] == tables[1]


def test_the_scores_of_invariant(under_two_keys):
    scores = []
    for root in under_two_keys(grid_of_stories(authors=4, fandoms=1, stories=16)):
        sizes = {"train_words": 1500, "val_words": 0, "test_words": 200}
        fanstyle.sample(data=root, experiments="same-fandom", authors=4, instances=1, workers=1, **sizes)
        fanstyle.benchmark(data=root, systems="invariant", workers=1)
        scores.append(
            [one for (one,) in rows("SELECT unnest(map_values(scores)) FROM predictions ORDER BY 1", root)]
        )
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)
    assert scores[0]

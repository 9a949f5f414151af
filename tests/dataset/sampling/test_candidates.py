from collections import Counter
from itertools import islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fanstyle
from fanstyle.core.experiments import CANDIDATE_EXPERIMENTS, layout_of
from fanstyle.core.records.instances import Instance
from fanstyle.core.records.sizes import Sizes
from fanstyle.dataset.counting.advice import advise
from fanstyle.dataset.sampling import cross_fandom
from fanstyle.dataset.sampling.candidates import Candidates
from tests.corpora import grid_of_stories, store_stories
from tests.dataset import strategies
from tests.dataset.brute_force import count_everything

SMALL = Sizes(10, 0, 10, 10)


def chosen(works, experiment, sizes, authors, most, namesakes=frozenset()):
    """For each instance, its authors' training fandoms and their test fandoms."""
    with strategies.as_works(works, namesakes) as connection:
        candidates = Candidates(connection, layout_of(experiment, sizes, authors), sizes.chunk_words)
    for cells in islice(candidates.choose(seed=0), most):
        taken = set(list(dict.fromkeys(author for author, _, _ in cells))[:authors])
        yield [{a: fandom for a, fandom, role in cells if a in taken and role.takes[at]} for at in (0, 2)]


@settings(max_examples=10)
@given(
    strategies.corpora(authors=3),
    strategies.sizes,
    strategies.namesakes,
    st.sampled_from(CANDIDATE_EXPERIMENTS),
)
def test_every_counted_instance_is_found_and_is_what_it_says(works, sizes, namesakes, experiment):
    instances = list(chosen(works, experiment, sizes, 2, 12, namesakes))
    assert len(instances) == min(12, count_everything(works, sizes, namesakes)[3][experiment])
    for train, test in instances:
        assert len(train) == 2
        assert train.keys() == test.keys()
        assert len(set(test.values())) == (2 if experiment == "separate-fandoms" else 1)
        assert namesakes.isdisjoint(product(train.values(), test.values()))
        assert (
            set(train.values()).isdisjoint(test.values()) if experiment == "unseen-fandom" else train == test
        )


@pytest.mark.parametrize("experiment", CANDIDATE_EXPERIMENTS)
def test_thousands_of_authors_are_seated(experiment):
    """Only one seating gives each a fandom of their own, and a greedy one would miss it."""
    works = [(f"author {n}", f"fandom {m}", 10) for n in range(2000) for m in {"all", n, max(0, n - 1)}] * 2
    ((train, _),) = chosen(works, experiment, SMALL, 2000, 1)
    assert len(train) == 2000
    assert len(set(train.values())) == (1 if experiment == "same-fandom" else 2000)


def test_advice_gives_the_most_authors_and_the_nearest_sizes():
    works = [(author, "P", 100 if author < "D" else 50) for author, _ in product("ABCDE", range(2))]
    with strategies.as_works(works) as connection:
        advice = advise(connection, "same-fandom", Sizes(100, 0, 100, 10), 5)
    assert "These sizes work with --authors 3" in advice
    assert advice.endswith(Sizes(50, 0, 50, 10).as_flags())


def test_instances_are_exported_with_capped_tests_and_verify(cleaned):
    sampled = fanstyle.sample(
        data=cleaned, experiments=CANDIDATE_EXPERIMENTS, authors=3, instances=1, max_test_words=350, workers=1
    )
    instances = [Instance.read(one.folders[0]) for one in sampled]
    assert [len(one.manifest.fandoms) for one in instances] == [1, 3, 4]
    for instance in instances:
        assert Counter(row["author"] for row in instance.rows("test")) == dict.fromkeys(
            instance.manifest.authors, 3
        )
    verified = fanstyle.verify(data=cleaned, workers=1)
    assert (verified.faults, verified.backgrounds) == ((), 1)


def test_an_instance_that_is_too_large_for_memory_is_refused_before_text_is_read(tmp_path, monkeypatch):
    store_stories(tmp_path, grid_of_stories(3, 1, 5))
    fanstyle.clean(data=tmp_path, workers=1)
    monkeypatch.setattr(cross_fandom, "_MOST_WORDS", 100)
    monkeypatch.delattr(cross_fandom, "read_texts")
    with pytest.raises(fanstyle.FanstyleError, match=r"3 authors .* 100 at most. Try --authors 2"):
        fanstyle.sample(data=tmp_path, experiments="same-fandom", authors=3, workers=1)

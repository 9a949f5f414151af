from contextlib import contextmanager
from itertools import combinations, product

import pyarrow as pa
from hypothesis import strategies as st

from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.connections import connect
from fanstyle.dataset.corpus.fandom_groups import store_namesakes

sizes = st.builds(Sizes, st.integers(1, 40), st.integers(0, 30), st.integers(1, 30), st.just(10))
namesakes = st.sets(
    st.sampled_from(list(combinations([f"fandom {n}" for n in range(4)], 2))), max_size=2
).map(lambda pairs: frozenset(pairs) | {(q, p) for p, q in pairs})


@st.composite
def corpora(draw, authors=4, fandoms=4):
    """Rows of author, fandom and words, near the thresholds of `sizes`."""
    rng = draw(st.randoms(use_true_random=True))
    longest = draw(st.sampled_from([25, 45, 90]))
    return [
        (f"author {author}", f"fandom {fandom}", rng.randint(0, longest))
        for author, fandom in product(range(authors), range(fandoms))
        for _ in range(rng.choice([0, 2, 3, 4, 5, 6]))
    ]


@contextmanager
def as_works(rows, namesakes=frozenset()):
    with connect() as connection:
        table = pa.table(list(map(list, zip(*rows, strict=True))), names=["author", "fandom", "tokens"])
        connection.from_arrow(table).create("works")
        store_namesakes(connection, namesakes)
        yield connection

"""`invariant` on the instances of one pair of authors, whose test chunks are featurised once."""

from dataclasses import asdict

import numpy as np

from fanstyle.core.records.background import background_rows
from fanstyle.core.text.tokens import fold_quotes
from fanstyle.models.invariant.background import fit_given
from fanstyle.models.invariant.discriminant import Discriminant
from fanstyle.models.invariant.features import Vocabulary, group_means
from fanstyle.models.invariant.passages import Passages, numbered
from fanstyle.models.invariant.space import Space, fit_space
from fanstyle.models.invariant.system import Invariant
from tests.studies.problems import TESTS

GRID = [{}, {"suppression": 5.0}, {"decorrelation": 3.0}, {"selectivity": 0.0}]
FEWER_CHUNKS = (2, 5, 10, 25, 50)  # of each author


def run_invariant(table, pair):
    instances = [name for name in table.instances if table.pair(name) == pair]
    given = background_rows(table.instances[instances[0]])
    columns = [[row[name] for row in given] for name in ("author", "fandom", "story")]
    backgrounds, trained = {}, []

    def background(*barred):
        if barred not in backgrounds:
            backgrounds[barred] = fit_given(
                ([fold_quotes(row["text"]) for row in given], *columns), barred, "en", None
            )
        return backgrounds[barred]

    for instance in instances:
        rows, domains = table.rows[instance]["train"], sorted(table.instances[instance].manifest["fandoms"])
        runs = [
            ("invariant", rows, background(), GRID),
            ("invariant, strict", rows, background(*domains), [{}]),
            ("invariant, no background", rows, None, [{}]),
            *(
                (f"invariant, {count} chunks", _first(table, rows, count), background(), [{}])
                for count in FEWER_CHUNKS
            ),
        ]
        for system, *training in runs:
            for settings, space, model in _train(table, *training):
                row = {"system": system, "settings": settings, "instance": instance}
                trained.append((row, space, model.weights, model.offsets))
    yield from _score(table, pair, trained)


def _first(table, rows, count):
    """As in a learning curve: the training split is in random order."""
    authors = table.columns["author"][rows]
    return np.concatenate([rows[authors == author][:count] for author in sorted(set(authors))])


def _train(table, rows, background, grid):
    passages = Passages.of(table.column("text", rows))
    authors, works = (numbered(table.column(name, rows))[passages.texts] for name in ("author", "story"))
    space, vectors = fit_space(passages, authors, background, "en")
    for settings in grid:
        values = asdict(Invariant(**settings))
        values = {name: values[name] for name in ("suppression", "decorrelation", "selectivity")}
        yield (
            settings,
            space,
            Discriminant.fit(
                vectors,
                space.vocabulary.emphasis,
                authors,
                works,
                background and background.scatter,
                **values,
            ),
        )


def _score(table, pair, trained):
    """A feature's value depends on no other feature, so one matrix serves every model."""
    union = Vocabulary(feature for _, space, _, _ in trained for feature in space.vocabulary.features)
    column = {feature: at for at, feature in enumerate(union.features)}
    instances = {row["instance"] for row, *_ in trained}
    tested = np.unique(
        np.concatenate([table.rows[one][split] for one in instances for split in TESTS.values()])
    )
    passages = Passages.of(table.column("text", tested))
    vectors = Space(trained[0][1].function_words, union).vectors(passages)
    for row, space, weights, offsets in trained:
        lead = np.zeros(len(column), np.float32)
        lead[[column[feature] for feature in space.vocabulary.features]] = weights[1] - weights[0]
        leads = group_means((vectors @ lead + offsets[1] - offsets[0])[:, None], passages.texts)[:, 0]
        guesses = np.array(pair)[(leads > 0).astype(int)]
        splits = {test: table.rows[row["instance"]][split] for test, split in TESTS.items()}
        yield row | {
            test: table.accuracy(rows, guesses[np.searchsorted(tested, rows)])
            for test, rows in splits.items()
        }

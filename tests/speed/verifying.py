"""`ngram-cosine` on 10,000 generated pairs, against the method of PAN's script written the plain way.

The plain way would take many minutes. Each of its steps is linear, so it is timed on a share and scaled up.
"""

import numpy as np

from fanstyle.models.baselines.ngram_cosine import NgramCosine
from fanstyle.models.word_lists import brown_words
from tests.models.baselines.plain_ngram_cosine import THRESHOLDS, overall, plain_cosines, vectoriser_for
from tests.speed.measuring import cpu_seconds, show

PAIRS, WORDS = 10_000, 500
TEXT_SHARE, THRESHOLD_SHARE = 25, 100  # one in so many is timed


def generated_pairs():
    """English words at Zipf's frequencies, which each author bends. No text recurs."""
    random, words = np.random.default_rng(0), np.array(brown_words(), object)
    habits = (random.lognormal(0, 0.5, (200, len(words))) / np.arange(1, len(words) + 1)).cumsum(axis=1)

    def text(author):
        return " ".join(words[np.searchsorted(habits[author], random.random(WORDS) * habits[author, -1])])

    same = [number % 2 == 0 for number in range(PAIRS)]
    return [(text(number % 199), text(number % 199 + (not one))) for number, one in enumerate(same)], same


def main():
    pairs, same = generated_pairs()
    some, found = pairs[::TEXT_SHARE], {}
    fitting = cpu_seconds(lambda: found.update(vectoriser=vectoriser_for(some)), repeats=1)
    reading = cpu_seconds(lambda: found.update(cosines=plain_cosines(found["vectoriser"], some)), repeats=1)
    cosines, truth = found["cosines"] * TEXT_SHARE, same[::TEXT_SHARE] * TEXT_SHARE
    tried = THRESHOLDS[::THRESHOLD_SHARE]
    searching = cpu_seconds(lambda: [overall(cosines, truth, *two) for two in tried], repeats=1)
    plain = TEXT_SHARE * (fitting + 2 * reading) + searching * len(THRESHOLDS) / len(tried)
    ours = cpu_seconds(lambda: NgramCosine().fit(pairs, same).predict_proba(pairs), repeats=1)
    show(f"ngram-cosine: CPU seconds to train on {PAIRS:,} pairs and answer as many", ours)
    show("ngram-cosine: times as fast as PAN's method (timed on a share)", plain / ours, at_least=10)


if __name__ == "__main__":
    main()

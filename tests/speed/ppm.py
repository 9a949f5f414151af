"""`ppm5` on a generated problem of the size of PAN's largest closed set, against PPM with dictionaries."""

from fanstyle.core.digests import seeded
from fanstyle.models.baselines.ppm import Ppm
from fanstyle.models.word_lists import brown_words
from tests.models.baselines.plain_ppm import PlainPpm
from tests.speed.measuring import cpu_seconds, show

CANDIDATES, KNOWN, UNKNOWN, CHARACTERS = 20, 7, 105, 4400


def document(number):
    """English words at Zipf's frequencies, in random order: more distinct contexts than prose has."""
    words = brown_words()
    chosen = seeded(number).choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=CHARACTERS // 3)
    return " ".join(chosen)[:CHARACTERS]


def main():
    texts = [document(number) for number in range(CANDIDATES * KNOWN + UNKNOWN)]
    known, unknown = texts[:-UNKNOWN], texts[-UNKNOWN:]
    authors = [f"candidate {number // KNOWN}" for number in range(len(known))]

    def one_candidate():
        model = PlainPpm(known[:KNOWN])
        return [model.entropy(text) for text in unknown]

    ours = cpu_seconds(lambda: Ppm().fit(known, authors).predict(unknown), repeats=2)
    show(f"ppm5: CPU seconds for {CANDIDATES} candidates and {UNKNOWN} texts", ours, at_most=10)
    plain = CANDIDATES * cpu_seconds(one_candidate, repeats=1)
    show("ppm5: times as fast as dictionaries (timed on one candidate)", plain / ours)


if __name__ == "__main__":
    main()

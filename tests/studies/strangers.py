"""How often `attribute` is right, and how often it says that no candidate fits.

    python -m tests.studies.strangers FOLDER [SEED]

The folder holds author/domain/work.txt. Each round knows three works by each of some authors, and is asked
about other works of theirs and about works of the remaining authors. It uses no background.
"""

import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from fanstyle.api.text_files import plainly_typed, read_known
from fanstyle.models.attribution.cross_validation import hold_out
from fanstyle.models.attribution.ranking import Judge
from fanstyle.models.attribution.reliability import doubts_about
from fanstyle.models.attribution.texts import training_sample
from fanstyle.models.invariant.system import Invariant

CANDIDATES = (2, 2, 2, 2, 2, 5, 5, 8)
KNOWN_WORKS, ASKED_WORKS = 3, 10
LENGTHS = (6, 40)  # passages


def cases(folder, seed):
    rng, (works, _) = random.Random(seed), read_known(Path(folder))
    train = partial(Judge, partial(Invariant, background="none"))
    for count in CANDIDATES:
        authors = rng.sample(sorted({work.author for work in works}), count)
        rng.shuffle(works)
        known = [
            one for name in authors for one in [work for work in works if work.author == name][:KNOWN_WORKS]
        ]
        others = [work for work in works if work not in known]
        known = list(map(plainly_typed, training_sample(known)))
        trials, judge = hold_out(train, known), train(known, ())
        for is_stranger in (False, True):
            for work in [work for work in others if (work.author not in authors) == is_stranger][
                :ASKED_WORKS
            ]:
                for length in LENGTHS:
                    start = max(0, len(work.passages) - length) // 2
                    part = plainly_typed(replace(work, passages=work.passages[start : start + length]))
                    yield (count, length, is_stranger), part, judge.verdict(part), trials


def report(found):
    counts = defaultdict(Counter)
    for (count, length, is_stranger), work, verdict, trials in found:
        doubts, is_right = doubts_about(work, verdict, trials), verdict.author == work.author
        counts["stranger" if is_stranger else "candidate", "2" if count == 2 else "more", length].update(
            texts=1,
            right=+is_right,
            no_fit=+("no_fit" in doubts),
            any_doubt=+bool(doubts),
            wrong_undoubted=+(not is_right and not doubts),
        )
    for (writer, candidates, length), count in sorted(counts.items()):
        print(f"by a {writer}, {candidates} candidates, {length} passages:", dict(count))


if __name__ == "__main__":
    report(cases(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1))

"""Invented writers, whose habits are known."""

import random

import numpy as np

from fanstyle.models.invariant.function_words import english_function_words

WORDS = list(english_function_words())[:40]


def text(author, domain, number):
    """Author and domain each favour some function words, and the domain does so more."""
    habit, subject = (np.random.default_rng(seed).normal(size=len(WORDS)) for seed in (author, 1000 + domain))
    rng = random.Random(f"{author} {domain} {number}")
    return " ".join(rng.choices(WORDS, np.exp(0.3 * habit + 0.4 * subject), k=500))


def labelled(cells, numbers=range(12)):
    rows = [
        (text(author, domain, number), f"a{author}", f"d{domain}", f"{author}/{domain}")
        for author, domain in cells
        for number in numbers
    ]
    return tuple(map(list, zip(*rows, strict=True)))


TRAIN, SWAPPED = labelled([(0, 0), (1, 1)]), labelled([(0, 1), (1, 0)])
OTHERS = labelled([(author, domain) for author in range(2, 10) for domain in range(4)], range(8))

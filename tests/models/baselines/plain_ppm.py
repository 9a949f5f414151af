"""PPM with dictionaries, a character at a time: what the arrays must equal, and are timed against."""

import math
from collections import Counter, defaultdict


class PlainPpm:
    def __init__(self, texts, order=5, method="D", exclusion=True):
        self.order, self.method, self.exclusion = order, method, exclusion and method != "pan"
        self.followers = defaultdict(Counter)
        for text in texts:
            for place, character in enumerate(text):
                for length in range(min(order, place) + 1):
                    self.followers[text[place - length : place]][character] += 1

    def entropy(self, text):
        bits = sum(
            -math.log2(self.probability(text[max(0, place - self.order) : place], character))
            for place, character in enumerate(text)
        )
        return bits / max(1, len(text))

    def probability(self, context, character):
        escapes, excluded = 1, set()
        for start in range(len(context) + 1):
            seen = {c: n for c, n in self.followers.get(context[start:], {}).items() if c not in excluded}
            if not seen:
                continue
            c, n, t = seen.get(character, 0), sum(seen.values()), len(seen)
            if c:
                return escapes * {"C": c / (n + t), "D": (2 * c - 1) / (2 * n), "pan": c / n}[self.method]
            escapes *= {"C": t / (n + t), "D": t / (2 * n), "pan": 1}[self.method]
            if self.exclusion:
                excluded |= seen.keys()
        return escapes / (256 - len(excluded))

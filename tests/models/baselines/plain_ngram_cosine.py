"""The method of PAN's distance baseline, written the plain way: a pair and two thresholds at a time."""

from itertools import combinations

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

THRESHOLDS = list(combinations(np.arange(0.01, 0.99, 0.01), 2))


def plain_scores(same, values):
    answered = [(true, value > 0.5) for true, value in zip(same, values, strict=True) if value != 0.5]
    pairs, silent = len(same), len(same) - len(answered)
    correct = sum(true == said for true, said in answered)
    hits, misses, alarms = (answered.count(kind) for kind in ((True, True), (True, False), (False, True)))
    scores = {
        "auc": roc_auc_score(same, values),
        "c_at_1": (correct + silent * correct / pairs) / pairs,
        "f05u": 1.25 * hits / (1.25 * hits + 0.25 * (misses + silent) + alarms),
        "f1": f1_score(*zip(*answered, strict=True), zero_division=0) if answered else 0,
        "brier": 1 - brier_score_loss(same, values),
    }
    return scores | {"overall": np.mean(list(scores.values()))}


def answers(cosines, low, high):
    def answer(cosine):
        if cosine <= low:
            return 0.49 * cosine / low
        return 0.5 if cosine < high else min(1, 0.51 + 0.49 * (cosine - high) / (1 - high))

    return [answer(cosine) for cosine in cosines]


def overall(cosines, same, low, high):
    return round(plain_scores(same, answers(cosines, low, high))["overall"], 3)


def vectoriser_for(pairs, ngrams=3000):
    texts = [text for pair in pairs for text in pair]
    return TfidfVectorizer(analyzer="char", ngram_range=(4, 4), max_features=ngrams).fit(texts)


def plain_cosines(vectoriser, pairs):
    return [float(np.dot(*vectoriser.transform(pair).toarray())) for pair in pairs]

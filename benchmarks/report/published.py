"""Table 1 of Bischoff et al. (2020, arXiv:2005.14714): macro accuracy in percent, on fanfiction."""

# How well a retrained head read the domain (section 6.5).
PAPER_PROBES = {"encoder1": 51.6, "encoder2": 49.9}

# By experiment and system: the normal test, then the swapped one if there is one.
PAPER_SCORES: dict[str, dict[str, tuple[float, ...]]] = {
    "traditional": {
        "svm": (96.8,),
        "nb": (95.3,),
        "rf": (95.2,),
        "svm-ma": (96.7,),
        "svm-sa": (97.3,),
        "svm-ex": (96.4,),
        "svm-l2": (96.9,),
        "encoder1-plain": (95.5,),
        "encoder2-plain": (95.0,),
        "encoder1": (95.1,),
        "encoder2": (94.5,),
    },
    "zero-knowledge": {
        "svm": (98.9, 67.4),
        "nb": (100.0, 44.6),
        "rf": (97.4, 50.6),
        "svm-ma": (97.2, 90.1),
        "svm-sa": (97.4, 89.2),
        "svm-ex": (98.6, 67.3),
        "svm-l2": (98.8, 69.0),
    },
    "high-imbalance": {
        "svm": (99.3, 83.9),
        "nb": (100.0, 51.5),
        "rf": (97.3, 49.9),
        "svm-ma": (98.0, 94.1),
        "svm-sa": (98.1, 94.5),
        "svm-ex": (99.0, 88.4),
        "svm-l2": (99.0, 89.1),
        "encoder1": (90.8, 86.9),
        "encoder2": (91.0, 85.7),
    },
    "cross-fandom": {
        "svm": (92.6,),
        "nb": (91.7,),
        "rf": (87.5,),
        "svm-ma": (94.8,),
        "svm-sa": (95.2,),
        "svm-ex": (93.9,),
        "svm-l2": (91.7,),
        "encoder1": (92.8,),
        "encoder2": (91.4,),
    },
}

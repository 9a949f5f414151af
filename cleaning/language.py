"""The language of a story, as an ISO 639-1 code."""

import json
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.lang_detect_exception import LangDetectException

from fanstyle.cleaning.word_hashes import Floats

UNDETERMINED = "und"

_PIECES, _PIECE_CHARACTERS = 4, 60
_FIRST_TRIALS, _SECOND_TRIALS = 1, 7
_RELIABLE_CHARACTERS = 200
_SECOND_LOOK_CHARACTERS = 400
_HAN, _KANA, _HANGUL = map(re.compile, ("[\u4e00-\u9fff]", "[\u3040-\u30ff]", "[\uac00-\ud7af]"))

# Those of langdetect's profiles, as the names of their letters begin.
_SCRIPTS = (
    *("LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW", "THAI", "CJK", "HIRAGANA", "KATAKANA", "HANGUL"),
    *("DEVANAGARI", "BENGALI", "GURMUKHI", "GUJARATI", "TAMIL", "TELUGU", "KANNADA", "MALAYALAM"),
)


def detect_language(text: str, declared: str | None = None) -> str:
    """From a bounded sample. The declared language stands where detection cannot know better."""
    if declared and (len(text) < _RELIABLE_CHARACTERS or declared not in _profiles().codes):
        return declared
    detected = _detect(_sample(text, _PIECE_CHARACTERS), _FIRST_TRIALS)
    if detected != (declared or "en"):  # a glance is enough only to confirm what is expected
        detected = _detect(_sample(text, _SECOND_LOOK_CHARACTERS), _SECOND_TRIALS)
    return detected or declared or UNDETERMINED


def _sample(text: str, piece: int) -> str:
    if len(text) <= _PIECES * piece:
        return text
    middles = (len(text) * (2 * number + 1) // (2 * _PIECES) for number in range(_PIECES))
    return " ".join(text[middle - piece // 2 : middle + piece // 2] for middle in middles)


def _detect(sample: str, trials: int) -> str | None:
    """None if the sample says nothing, and `und` if it is in a script that langdetect lacks."""
    sample = unicodedata.normalize("NFKC", sample).lower()  # langdetect passes over words in capitals
    if not sample.isascii():  # langdetect often takes Chinese for Korean, and the scripts leave no doubt
        han, kana, hangul = (len(script.findall(sample)) for script in (_HAN, _KANA, _HANGUL))
        if han + kana + hangul > len(sample) / 3:
            return "ko" if hangul > han + kana else "ja" if kana > han / 5 else "zh"
        known = [_is_in_known_script(letter) for letter in sample if letter.isalpha()]
        if sum(known) < len(known) / 2:
            return UNDETERMINED
    detector = _Detector(_profiles())
    detector.n_trial = trials
    detector.append(sample)
    try:
        code: str = detector.detect()
    except LangDetectException:
        return None
    return None if code == "unknown" else code.partition("-")[0]


@cache
def _is_in_known_script(letter: str) -> bool:
    return unicodedata.name(letter, "").startswith(_SCRIPTS)


class _Profiles(dict[str, Floats]):
    """Stands in for langdetect's factory, which takes half a second to tabulate n-grams that never occur."""

    seed = 0

    def __init__(self) -> None:
        paths = sorted(Path(PROFILES_DIRECTORY).iterdir())  # its own loader follows the file system's order
        self._profiles = [json.loads(path.read_bytes()) for path in paths]
        self._ngrams = set[str]().union(*(profile["freq"] for profile in self._profiles))
        self.langlist = [profile["name"] for profile in self._profiles]
        self.codes = {name.partition("-")[0] for name in self.langlist}
        self.word_lang_prob_map = self

    def __contains__(self, ngram: object) -> bool:
        return ngram in self._ngrams

    def __missing__(self, ngram: str) -> Floats:
        shares = [one["freq"].get(ngram, 0) / one["n_words"][len(ngram) - 1] for one in self._profiles]
        return self.setdefault(ngram, np.array(shares))


class _Detector(Detector):  # type: ignore[misc]
    """langdetect's, with the same answers. Arrays and a cache make its inner loops four times as fast."""

    def _extract_ngrams(self) -> list[str]:
        *words, last = self.text.split(" ")
        return [ngram for word in (*(f"{word} " for word in words), last) for ngram in _ngrams(word)]

    def _init_probability(self) -> Floats:
        return np.full(len(self.langlist), 1 / len(self.langlist))

    def _update_lang_prob(self, prob: Floats, word: str, alpha: float) -> None:
        prob *= alpha / self.BASE_FREQ + self.word_lang_prob_map[word]

    def _normalize_prob(self, prob: Floats) -> float:
        shares = prob.tolist()
        prob /= sum(shares)
        return float(max(shares) / sum(shares))


@lru_cache(1 << 15)
def _ngrams(word: str) -> list[str]:
    found: list[str] = Detector._extract_ngrams(SimpleNamespace(text=word, word_lang_prob_map=_profiles()))
    return found


_profiles = cache(_Profiles)

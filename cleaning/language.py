"""The language of a story, as an ISO 639-1 code."""

import re
import unicodedata
from functools import cache
from itertools import chain, repeat
from pathlib import Path

import msgspec
import numpy as np
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.lang_detect_exception import LangDetectException
from langdetect.utils.ngram import NGram

from fanstyle.cleaning.word_hashes import Floats

UNDETERMINED = "und"

_PIECES, _PIECE_CHARACTERS = 4, 60
_FIRST_TRIALS, _SECOND_TRIALS = 1, 7
_RELIABLE_CHARACTERS = 200
_SECOND_LOOK_CHARACTERS = 400
_SPACES = re.compile("  +")
_MOST_WINDOWS = 1 << 16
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
        profiles = [msgspec.json.decode(path.read_bytes()) for path in paths]
        self.langlist = [profile["name"] for profile in profiles]
        self.codes = {name.partition("-")[0] for name in self.langlist}
        self.word_lang_prob_map = self
        self._counts: list[dict[str, int]] = [profile["freq"] for profile in profiles]
        self._totals = np.array(
            [profile["n_words"] for profile in profiles], float
        ).T  # by an n-gram's length
        self._english_first = [self._counts[self.langlist.index("en")], *self._counts]

    def knows(self, ngram: str) -> bool:
        return any(map(dict.__contains__, self._english_first, repeat(ngram)))

    def __missing__(self, ngram: str) -> Floats:
        counts = np.fromiter(map(dict.get, self._counts, repeat(ngram), repeat(0)), float)
        return self.setdefault(ngram, counts / self._totals[len(ngram) - 1])


class _Detector(Detector):  # type: ignore[misc]
    """langdetect's, with the same answers. Arrays and a cache make its inner loops four times as fast."""

    text: str

    def append(self, text: str) -> None:
        if text.isascii() and "@" not in text and "://" not in text:
            self.text += _SPACES.sub(" ", text)  # it has no address or Vietnamese accent
        else:
            super().append(text)

    def cleaning_text(self) -> None:
        if not self.text.isascii():  # it only weighs other scripts against Latin
            super().cleaning_text()

    def _extract_ngrams(self) -> list[str]:
        text = f"  {self.text}".translate(_NORMALISED)
        windows = [text[start : start + 3] for start in range(len(text) - 2)]
        return list(chain.from_iterable(map(_ENDINGS.__getitem__, windows)))

    def _init_probability(self) -> Floats:
        return np.full(len(self.langlist), 1 / len(self.langlist))

    def _update_lang_prob(self, prob: Floats, word: str, alpha: float) -> None:
        prob *= alpha / self.BASE_FREQ + self.word_lang_prob_map[word]

    def _normalize_prob(self, prob: Floats) -> float:
        shares = prob.tolist()
        prob /= (total := sum(shares))
        return float(max(shares) / total)


class _Normalised(dict[int, str]):
    """What langdetect makes of each character, for `str.translate`."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, NGram.normalize(chr(code)))


class _Endings(dict[str, tuple[str, ...]]):
    """The known n-grams that end where three characters do. None spans words or ends in two capitals."""

    def __missing__(self, window: str) -> tuple[str, ...]:
        if len(self) > _MOST_WINDOWS:
            self.clear()
        second, last = window[1], window[2]
        if second == last == " " or (second.isupper() and last.isupper()):
            return self.setdefault(window, ())
        ngrams = (last, second + last) if second == " " else (last, second + last, window)
        return self.setdefault(window, tuple(one for one in ngrams if one != " " and _profiles().knows(one)))


_NORMALISED, _ENDINGS = _Normalised(), _Endings()
_profiles = cache(_Profiles)

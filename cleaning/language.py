"""The language of a story, as an ISO 639-1 code."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory
from langdetect.lang_detect_exception import LangDetectException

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
    if declared and (len(text) < _RELIABLE_CHARACTERS or declared not in _recognised()):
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
    detector = _factory().create()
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


@cache
def _recognised() -> frozenset[str]:
    return frozenset(profile.name.partition("-")[0] for profile in Path(PROFILES_DIRECTORY).iterdir())


@cache
def _factory() -> DetectorFactory:
    factory = DetectorFactory()
    profiles = sorted(Path(PROFILES_DIRECTORY).iterdir())  # its own loader follows the file system's order
    factory.load_json_profile([profile.read_text(encoding="utf-8") for profile in profiles])
    factory.set_seed(0)
    return factory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core.text.languages import declared_language, language_code

NAMES = {
    "es": ["Spanish", "Español", "Espanol", "ESPAÑOL", "Espan\u0303ol", "spa", "es_MX.UTF-8", "Spanisch"],
    "pt": ["pt-BR", "Português brasileiro", "Portugues europeu", "Brazilian Portuguese"],
    "zh": ["中文-普通话 國語", "Zhong Wen -Pu Tong Hua Guo Yu ", "中文-广东话 粵語", "Chinese (Simplified)"],
    "en": [" EN ", "eng", "English (US)", "anglais"],
    "ru": ["Русский", "Russkii"],
    "uk": ["Українська", "Ukrayins'ka"],
    "ja": ["日本語", "Ri Ben Yu "],
    "ko": ["한국어", "hangugeo"],
    "vi": ["Tiếng Việt", "Tieng Viet"],
    "tl": ["tl", "fil", "Filipino", "Wikang Filipino"],
    "no": ["Norsk", "nb-NO"],
    "hy": ["hy", "հայերեն", "hayeren", "Armenian"],
    "ms": ["Bahasa Malaysia"],
    "kk": ["qazaqşa | қазақша"],
    "yo": ["yo", "Yoruba", "Èdè Yorùbá"],
}


@pytest.mark.parametrize("code", NAMES)
def test_a_language_is_known_by_its_names_and_tags(code):
    assert {name: declared_language(name) for name in NAMES[code]} == dict.fromkeys(NAMES[code], code)


def test_other_words_are_no_language():
    words = ["", "-", "?", "NA", "N/A", "nan", "none", "unknown", "und", "xx", "the", "Gen", "Male", "Even"]
    words += ["Malevolent", "Germany", "Frenchman", "Multiple languages", "Klingon", "1", None]
    assert [word for word in words if declared_language(word)] == []
    assert language_code(" Elvish ") == "elvish"


@given(st.text(max_size=12))
def test_a_code_stands_for_itself(name):
    code = declared_language(name)
    assert code is None or declared_language(code) == code

from pathlib import Path

import pytest
from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory

from fanstyle.cleaning import language
from fanstyle.cleaning.language import detect_language
from fanstyle.cleaning.training.augmentation import invented_passages


@pytest.mark.parametrize("code", ["en", "es", "fr", "de", "pt", "id", "ru", "vi", "zh", "ja", "ko"])
def test_detects(code):
    texts = [" ".join(one.paragraphs) for one in invented_passages() if one.language == code]
    text = " ".join(texts * 5)
    assert [detect_language(one, "it") for one in (text, text.upper(), text.title())] == [code] * 3


def test_the_declared_language_stands_where_detection_cannot_know_better():
    assert detect_language("Ok.", "fr") == "fr"
    assert detect_language("Puella in horto ambulat et rosas pulchras spectat. " * 9, "la") == "la"
    assert detect_language("12 34") == "und"


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("hy", "Աղջիկը գիրք է կարդում այգում, OK. "),
        ("ka", "გოგონა ბაღში წიგნს კითხულობს. "),
        ("am", "ልጅቷ መጽሐፍ ታነባለች። "),
    ],
)
def test_a_script_that_detection_lacks_is_undetermined_unless_its_language_is_stated(code, sentence):
    assert [detect_language(sentence * 20, stated) for stated in (code, None, "en")] == [code, "und", "und"]


def test_a_stated_language_is_not_taken_for_its_relative():
    assert detect_language("The lassie wis readin her book in the gairden aw the day. " * 9, "sco") == "sco"
    assert detect_language("A rapaza estaba lendo un libro no xardín da súa nai. " * 9, "gl") == "gl"


def test_the_quick_detector_gives_langdetects_probabilities():
    factory = DetectorFactory()
    factory.load_json_profile(
        [path.read_text("utf-8") for path in sorted(Path(PROFILES_DIRECTORY).iterdir())]
    )
    factory.set_seed(0)
    for text in (
        "it wasn't  the end, she said",
        "no sé qué decirte ",
        "de man is in de tuin",
        "він пішов додому",
        "the BBC's A-team is at http://example.org, or a@example.org",
        "a   b, I: x",
    ):
        ours, theirs = language._Detector(language._profiles()), factory.create()
        for detector in (ours, theirs):
            detector.append(text)
            detector.detect()
        assert ours._extract_ngrams() == theirs._extract_ngrams()
        assert ours.langprob == pytest.approx(theirs.langprob)

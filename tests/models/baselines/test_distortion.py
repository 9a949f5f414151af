import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.models.baselines.distortion import distorter


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("ma", "We Don’t ***** *****'* **-***** at #:##, *** the *#* ** *!"),
        ("sa", "We Don’t * *'* *-* at #:#, * the *#* * *!"),
        ("ex", "We Don’t c***s Z****'s ox-f***s at #:##, n*r the B#X if *!"),
        ("l2", "We Don’t ***ss ****ë's ox-***ds at #:##, *or the B#X if *!"),
    ],
)
def test_distortion(view, expected):
    distort = distorter(view, ["we", "don't", "at", "the"])
    assert distort("We Don’t cross Zanoë's ox-fords at 9:05, nor the B7X if *!") == expected


@given(st.text(), st.sampled_from(["ma", "ex", "l2"]))
def test_masks_keep_length_spaces_and_punctuation(text, view):
    for before, after in zip(text, distorter(view, [])(text), strict=True):
        assert after == before or (before.isalnum() and after in "*#")

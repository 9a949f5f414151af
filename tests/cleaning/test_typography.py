import pytest

from fanstyle.cleaning.typography import normalise


@pytest.mark.parametrize(
    ("raw", "normal"),
    [
        ("“It’s—well…” «oui» 1–2", '"It\'s--well..." "oui" 1-2'),
        ("''Wait . . . no---stop''", '"Wait ... no--stop"'),
        ("He was late , again . A .45 ... there", "He was late, again. A .45 ... there"),
        ("a\u00a0 b\u200b\t\r\n\n  c\u2028d", "a b\nc d"),
        ("¿Que\u0301? 「好。」", '?Qué? "好."'),
        ("it’s ﬁne", "it's fine"),
    ],
)
def test_normalise(raw, normal):
    assert normalise(raw) == normal


def test_typography_can_be_kept():
    assert normalise(" “It’s  late ,”\n\nhe said…", keep_typography=True) == "“It’s late ,”\nhe said…"

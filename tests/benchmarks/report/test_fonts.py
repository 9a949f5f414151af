import pytest
from matplotlib.figure import Figure

from fanstyle.benchmarks.report.figures import fonts
from fanstyle.benchmarks.report.figures.drawing import as_pdf, as_svg


def drawn(name):
    figure = Figure()
    text = figure.text(0.1, 0.5, name)
    return text, as_svg(figure), as_pdf(figure)


def test_a_name_is_drawn_in_a_font_that_has_its_script():
    if not fonts._family_with("鲁"):
        pytest.skip("needs a Chinese font")
    text, svg, pdf = drawn("鲁迅 Чехов")
    assert text.get_text() in svg and fonts._family_with("鲁") in text.get_fontfamily()
    assert b"LastResort" not in pdf


def test_without_such_a_font_the_pdf_has_the_name_romanised(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    monkeypatch.setattr(fonts, "_family_with", fonts._family_with.__wrapped__)
    text, svg, _ = drawn("鲁迅 Чехов")
    assert "鲁迅" in svg and text.get_text() == "LuXun Чехов"

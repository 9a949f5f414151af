import pytest
from matplotlib.figure import Figure

from fanstyle.benchmarks.report.figures import fonts
from fanstyle.benchmarks.report.figures.drawing import as_pdf, as_svg, as_text

pytestmark = pytest.mark.figures


def drawn(name):
    figure = Figure()
    figure.subplots().set_yticks([0], [as_text(name)])
    return as_svg(figure), as_pdf(figure)


def test_a_name_is_drawn_in_a_font_that_has_its_script():
    if not fonts._family_with("鲁"):
        pytest.skip("needs a Chinese font")
    svg, pdf = drawn("鲁迅 Чехов")
    assert "鲁迅 Чехов" in svg and b"LastResort" not in pdf


def test_without_such_a_font_the_name_is_romanised(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    monkeypatch.setattr(fonts, "_family_with", fonts._family_with.__wrapped__)
    svg, pdf = drawn("鲁迅 Чехов")
    assert "LuXun Чехов" in svg and b"LastResort" not in pdf


def test_a_long_name_keeps_its_mark():
    assert as_text("package.module:" + "Class" * 10 + " ‡").endswith("Class ‡")

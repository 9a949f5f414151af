import pytest

import fanstyle


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_plot_replaces_only_an_earlier_plot(cleaned, tmp_path, monkeypatch, kind):
    monkeypatch.setattr("fanstyle.dataset.corpus.plots._bars", lambda axes, *_: axes.remove())  # for speed
    path = tmp_path / f"figure.{kind}"
    fanstyle.stats(data=cleaned, plot=path)
    fanstyle.stats(data=cleaned, plot=path)
    path.write_text("my thesis")
    with pytest.raises(fanstyle.FanstyleError, match="another name"):
        fanstyle.stats(data=cleaned, plot=path)
    assert path.read_text() == "my thesis"

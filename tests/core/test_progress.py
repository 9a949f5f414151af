from types import SimpleNamespace

from fanstyle.core import progress


def test_a_survey_does_not_count_towards_the_estimate(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now))
    with progress.progress("Importing", 100) as bar:
        now = 600
        bar.advance_after_survey(1)
        now = 610
        bar.advance_after_survey(49)
    assert capsys.readouterr().err.strip() == "Importing: 50%, about 0:00:10 left"


def test_one_long_unit_does_not_leave_a_log_silent(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now))
    with progress.progress("Training", 1) as bar:
        now, waits = 75, iter([False, False, True])
        bar.break_silences(SimpleNamespace(wait=lambda _: next(waits)))
    assert capsys.readouterr().err == "Training: still working after 0:01:15\n"

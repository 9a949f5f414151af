import sys

import pytest

# The figures take longer than the rest of a small benchmark, so only the tutorial's test draws them.
WRITE_REPORT = "fanstyle.benchmarks.report.html.write_report"


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """As the current folder, from which a user's `mine.py` may be imported."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    yield tmp_path
    sys.modules.pop("mine", None)

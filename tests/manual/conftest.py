import sys

import pytest

# Drawing the figures takes longer than all the rest of a small benchmark. Only the tutorial's test needs them.
WRITE_REPORT = "fanstyle.benchmarks.report.html.write_report"


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """As the current folder, from which a user's `mine.py` may be imported."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)  # workers take longer to start than this work
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    yield tmp_path
    sys.modules.pop("mine", None)

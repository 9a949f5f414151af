import logging
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import fanstyle
from fanstyle import cli
from fanstyle.core.experiments import EXPERIMENTS
from tests.corpora import grid_of_stories, store_stories

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Real pages, chapters and books. They cannot be redistributed, so they are read where they lie."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _quick_by_default():
    """Workers start slower than this work is done, so a test asks for them. No test cuts the power."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("loky.cpu_count", lambda: 1)
        patch.setattr("os.fsync", lambda _: None)
        yield


@pytest.fixture(scope="module", autouse=True)
def _figures_only_where_marked(request):
    """They take longer than the rest of a small benchmark."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("figures"):
            patch.setattr("fanstyle.benchmarks.report.html._figures", lambda _: {})
        yield


@pytest.fixture(autouse=True)
def _no_default_workspace(monkeypatch):
    monkeypatch.delenv("FANSTYLE_DATA", raising=False)


@pytest.fixture(scope="session")
def _clean_original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean") / "data"
    store_stories(folder, grid_of_stories())
    fanstyle.clean(data=folder, workers=1)
    return folder


@pytest.fixture(scope="session")
def _sampled_original(tmp_path_factory, _clean_original):
    folder = shutil.copytree(_clean_original, tmp_path_factory.mktemp("sampled") / "data")
    fanstyle.sample(data=folder, experiments=EXPERIMENTS, instances=2, workers=1)
    return folder


@pytest.fixture
def cleaned(tmp_path, _clean_original):
    """A workspace of 4 authors with 7 stories in each of 4 fandoms. Its name needs quoting everywhere."""
    return shutil.copytree(_clean_original, tmp_path / "it's [my] data=1")


@pytest.fixture
def sampled(tmp_path, _sampled_original):
    """The same, with two instances of every experiment."""
    return shutil.copytree(_sampled_original, tmp_path / "sampled")


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `fanstyle` in this process. An exception that would print a traceback fails the test."""
    log = logging.getLogger("fanstyle")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["fanstyle", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as leaving:
            cli.main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=leaving.value.code or 0, out=out, err=err)

    return run

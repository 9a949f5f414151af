import pytest

from fanstyle.core.storage.workspace import Workspace
from tests.crawler.importers.importing import Importing


@pytest.fixture
def importing(tmp_path):
    return Importing(tmp_path / "files", Workspace(tmp_path / "data"))

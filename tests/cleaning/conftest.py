import pytest

from fanstyle.core.storage.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "it's [my] data")

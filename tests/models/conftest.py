import pytest

from tests.models import tiny


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return tiny.write_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def gpt2(tmp_path_factory):
    return tiny.write_gpt2(tmp_path_factory.mktemp("gpt2"))


@pytest.fixture
def elmo(tmp_path):
    return tiny.write_elmo(tmp_path / "elmo")


@pytest.fixture
def ulmfit(tmp_path):
    return tiny.write_ulmfit(tmp_path / "ulmfit")

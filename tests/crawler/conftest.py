import os

import pytest

import fanstyle
from fanstyle.crawler.spiders import state
from tests.crawler.sites import Site


@pytest.fixture(autouse=True)
def _no_certificates(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", os.devnull)  # loading them takes longer than a crawl on loopback


@pytest.fixture
def site():
    with Site().running() as running:
        yield running


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def crawl(site, data, monkeypatch):
    monkeypatch.setattr(state, "ATTEMPTS", 3)  # spares the tests the longer pauses
    monkeypatch.setattr("fanstyle.crawler.politeness.pace._LOOPBACK_DELAYS", (0, 0, 0.002))
    monkeypatch.setattr("fanstyle.api.collecting.refresh_database", lambda _: None)  # `sql` does not need it
    return lambda **arguments: fanstyle.crawl(data=data, base_url=site.url, **arguments)

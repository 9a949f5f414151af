from importlib.util import find_spec

from tests.processes import PRELOADED


def test_every_preloaded_module_exists():
    """The fork server passes over one that has moved, and every command then starts slowly."""
    assert [name for name in PRELOADED if not find_spec(name)] == []

import tomllib
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYTHONS = [f"3.{minor}.{patch}" for minor in range(8, 20) for patch in range(20)]


def test_every_installed_pin_admits_every_python_that_the_project_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    allowed = [one for one in PYTHONS if one in SpecifierSet(project["requires-python"])]
    markers = {one.name: one.marker for one in map(Requirement, project["dependencies"]) if one.marker}
    pins = {
        canonicalize_name(one.partition("==")[0]) for one in (ROOT / "constraints.txt").read_text().split()
    }
    checked, refused = set(), {}
    for metadata in (one.metadata for one in distributions()):
        if (name := metadata["Name"]) and canonicalize_name(name) in pins:
            checked.add(name)
            admitted = SpecifierSet(metadata.get("Requires-Python", ""))
            for python in (one for one in allowed if one not in admitted):
                if name not in markers or markers[name].evaluate(
                    {"python_version": python.rpartition(".")[0]}
                ):
                    refused.setdefault(name, python)
    assert "numpy" in checked
    assert refused == {}

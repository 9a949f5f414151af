"""Keeps the paths in systems' settings out of an export, since they may name the user."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

from fanstyle.core.records.manifests import JobRecord


def portable_paths(jobs: Iterable[JobRecord]) -> dict[str, str]:
    """For each path that leaves the current folder, one inside it with the same last part."""
    texts = {value for job in jobs for value in job.settings.values() if isinstance(value, str)}
    taken: Counter[str] = Counter()
    portable = {}
    for text in sorted(texts):
        path = PureWindowsPath(text)  # it reads both kinds of separator
        if path.anchor or text.startswith("~") or ".." in path.parts:
            taken[path.name] += 1
            portable[text] = "./" + f"{taken[path.name]}/" * (taken[path.name] > 1) + path.name
    return portable


def portable_variant(variant: str, paths: dict[str, str]) -> str:
    """The longest go first, since one path may begin with another."""
    for path in sorted(paths, key=len, reverse=True):
        variant = variant.replace(f"={path}", f"={paths[path]}")
    return variant

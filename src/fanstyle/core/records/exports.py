"""What an export says of itself, so that its tables can be computed again from it alone."""

from typing import Any

from msgspec import Struct


class Run(Struct, frozen=True):
    """One system with one choice of settings."""

    system: str
    preset: str | None
    settings: dict[str, Any]
    code: int | str | None  # the system's version
    versions: dict[str, str]  # of Python and the libraries
    instances: list[str]  # by place


class ExportRecord(Struct, frozen=True):
    format_version: int
    synthetic: bool
    versions: dict[str, str] = {}  # of what wrote the export; format 1 recorded neither these nor the runs
    runs: list[Run] = []

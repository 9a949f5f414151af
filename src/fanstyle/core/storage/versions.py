"""The version of everything that fanstyle stores, and the one reader of its JSON records."""

from pathlib import Path
from typing import TypeVar

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, read_json

FORMAT_VERSION = 2

_Record = TypeVar("_Record")


def check_format(content: Row, path: Path) -> None:
    """Refuse a stored file that this release could misread."""
    version = content.get("format_version")
    if not isinstance(version, int) or version < 1:
        raise FanstyleError(
            f"{path} has no valid format_version, so fanstyle did not write it as it is. "
            "Restore it from a copy."
        )
    if version > FORMAT_VERSION:
        raise FanstyleError(
            f"{path} has format version {version}, and this fanstyle reads up to version "
            f"{FORMAT_VERSION}. Upgrade fanstyle to open it."
        )


def read_record(path: Path, kind: type[_Record], remedy: str = "Restore it from a copy.") -> _Record:
    import msgspec

    content = read_json(path)
    check_format(content, path)
    try:
        return msgspec.convert(content, kind)
    except (msgspec.ValidationError, FanstyleError) as error:
        raise FanstyleError(f"{path} is damaged ({error}). {remedy}") from error

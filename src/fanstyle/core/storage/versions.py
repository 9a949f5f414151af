"""The version of everything that fanstyle stores."""

from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row

FORMAT_VERSION = 2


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

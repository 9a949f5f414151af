"""DuckDB connections whose failures a user can act on."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError


@contextmanager
def connect(**settings: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty database in memory, which spills to the temporary folder and downloads nothing."""
    with TemporaryDirectory(prefix="fanstyle-") as spill:
        config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": spill}
        with duckdb.connect(config=config | settings) as connection:
            connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            try:
                yield connection
            except duckdb.OutOfMemoryException as error:
                raise FanstyleError(f"{str(error).splitlines()[0]}. Free some memory or disk.") from error
            except (duckdb.IOException, duckdb.InvalidInputException) as error:
                raise FanstyleError(
                    f"{str(error).splitlines()[0]}. If the file is damaged, restore it from a copy, or "
                    "delete it and repeat the command that wrote it."
                ) from error
            except RuntimeError as error:
                if "interrupted" in str(error):  # how DuckDB reports Ctrl-C
                    raise KeyboardInterrupt from None
                raise


def literal_path(path: Path) -> str:
    """DuckDB takes every path for a pattern, and `data [old]` is a folder's name."""
    return glob.escape(str(_plain_path(path)))


def _plain_path(path: Path) -> Path:
    """In a pattern DuckDB takes a backslash for a separator, so a link has to lead past it."""
    path = path.absolute()
    if os.name == "nt" or "\\" not in str(path):
        return path
    target = next(one for one in (path, *path.parents) if "\\" in one.name)
    suffixes = "".join(suffix for suffix in target.suffixes if "\\" not in suffix)
    link = Path(_links().name, digest(str(target)) + suffixes)
    if not link.is_symlink():
        link.symlink_to(target)
    return link / path.relative_to(target)


@cache
def _links() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="fanstyle-")

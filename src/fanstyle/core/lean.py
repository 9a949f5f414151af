"""Spares the processes of a command that runs no model some costs. A user's own program is left as it is."""

import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # with Python's 700, looking for cycles is a fiftieth of `clean`


class _WithoutPandas:
    """Arrow and DuckDB import pandas wherever it is installed, which would be a third of a small command."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


_WITHOUT_PANDAS = _WithoutPandas()


def make_lean() -> None:
    sys.meta_path.insert(0, _WITHOUT_PANDAS)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def is_lean() -> bool:
    return _WITHOUT_PANDAS in sys.meta_path

"""What workspace.json must hold, so that damage is named before any stage trips over it."""

from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, read_json
from fanstyle.core.storage.versions import check_format


class _CleanOptions(TypedDict):
    keep_names: bool
    threshold: float | None
    keep_typography: bool
    ratings: list[str]
    model: str | None


class _Clean(TypedDict):
    raw: str | None
    shards: list[str]
    options: _CleanOptions
    rules_version: str


class _Forgotten(TypedDict):
    salt: str
    hashes: list[str]


class _Pace(TypedDict):
    site: str
    delay: float
    not_before: float


class _Crawl(TypedDict, total=False):
    cursors: dict[str, dict[str, Any]]
    shards: list[str]
    failed: list[Any]


class _State(TypedDict):
    format_version: int
    synthetic: bool
    key: NotRequired[str]
    sizes: NotRequired[dict[Literal["train_words", "val_words", "test_words", "chunk_words"], int]]
    clean: NotRequired[_Clean]
    forgotten: NotRequired[_Forgotten]
    forgetting: NotRequired[dict[str, Any] | None]
    standing: NotRequired[dict[str, Any]]
    pace: NotRequired[_Pace]
    unfinished_crawls: NotRequired[dict[str, _Crawl]]
    legal_bases: NotRequired[list[dict[str, str | None]]]


def read_state(path: Path) -> Row:
    import msgspec

    content = read_json(path)
    check_format(content, path)
    try:
        msgspec.convert(content, _State)
    except msgspec.ValidationError as error:
        raise FanstyleError(f"{path} is damaged ({error}). Restore it from a copy.") from error
    return content

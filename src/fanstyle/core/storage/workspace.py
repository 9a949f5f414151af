"""The folder that holds a corpus and all that is made from it (docs/workspace.md)."""

from __future__ import annotations

import itertools
import logging
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, discard, sole_writer, write_json
from fanstyle.core.storage.report_files import discard_figures, discard_tables
from fanstyle.core.storage.state import read_state
from fanstyle.core.storage.versions import FORMAT_VERSION

Folder = str | os.PathLike[str] | None
Origin = Literal["real", "practice"]

EXPORT_RECORD = "fanstyle-export.json"
DATA_CARD = "README.md"
_FIRST_DATA_CARD = b"pretty_name: Cross-domain authorship attribution"  # format 1 wrote no record
_CACHED = ("held.json", "skipped.txt", "checkpoints", "invariant", "token-vectors", "embeddings", "systems")

log = logging.getLogger(__name__)


class Workspace:
    """The places and the recorded state of one workspace. An export is one that has splits and no corpus."""

    def __init__(self, data: Folder = None) -> None:
        self.root = Path(data or os.environ.get("FANSTYLE_DATA") or "data").expanduser()
        _require_unicode(self.root.absolute())
        self.is_export = _is_export(self.root)
        self.state_file = self.root / (EXPORT_RECORD if self.is_export else "workspace.json")
        self.inventory = self.root / "shards.jsonl"
        self.retired = self.root / "retired.json"
        self.key_file = self.root / "pseudonym.key"
        self.database = self.root / "corpus.duckdb"
        self.raw = self.root / "raw"
        self.clean = self.root / "clean"
        self.splits = self.root if self.is_export else self.root / "splits"
        self.results = self.root / "results"
        self.report = self.results / "report.html"
        self.tables = self.results / "tables"
        self.figures = self.results / "figures"
        self.set_aside = self.root / "set-aside"
        self.exports = self.root / "exports.json"
        self.cache = self.root / "cache"
        self.systems_cache = self.cache / "systems"

    @classmethod
    def open(cls, data: Folder) -> Workspace:
        """An existing workspace, for reading."""
        workspace = cls(data)
        if not workspace.state_file.is_file():
            workspace._refuse_lost_state()
            raise FanstyleError(
                f"There is no workspace at {workspace.root}. Start one with `fanstyle crawl --practice` "
                "or `fanstyle import PATH`, or name another with --data."
            )
        workspace.state()
        return workspace

    def state(self) -> Row:
        return read_state(self.state_file)

    def raw_files(self, kind: str) -> tuple[str, ...]:
        """The names in a folder of `raw/`."""
        folder = self.raw / kind
        return tuple(os.listdir(folder)) if folder.is_dir() else ()  # noqa: PTH208 - a Path for each is slow

    def inventory_text(self) -> str:
        return self.inventory.read_text("latin-1") if self.inventory.exists() else ""

    def record(self, **entries: Any) -> None:
        write_json(self.state_file, self.state() | entries, private=not self.is_export)

    @property
    def is_synthetic(self) -> bool:
        return bool(self.state().get("synthetic"))

    def discard_report(self) -> None:
        """It must never show results that are gone."""
        discard(self.report)
        discard_tables(self.tables)
        discard_figures(self.figures)

    def cached(self) -> list[Path]:
        """What fanstyle and the systems keep in `cache/`, where a user may have put files too."""
        return [self.cache / name for name in _CACHED]

    def command(self, words: str) -> str:
        """A command on this workspace, quoted for a message."""
        flag = "" if self.root == Workspace().root else f" --data {shlex.quote(str(self.root))}"
        return f"`fanstyle {words}{flag}`"

    def refuse_export(self) -> None:
        """For the commands that need a corpus."""
        if self.is_export:
            raise FanstyleError(
                f"{self.root} is an export, which has splits and no corpus. It serves benchmark, report, "
                "score and verify. For this command, name a workspace with --data."
            )

    @contextmanager
    def locked(self) -> Iterator[Workspace]:
        with (
            sole_writer(self.root, self.root / ".lock"),
            self._writing() if self.state_file.exists() and not self.is_export else nullcontext(),
        ):
            yield self

    @contextmanager
    def adding(self, origin: Origin) -> Iterator[Workspace]:
        """Lock the workspace to add stories, creating it if need be. Real and practice stories never mix."""
        self.refuse_export()
        if self.root.exists() and not self.root.is_dir():
            raise FanstyleError(f"{self.root} is a file, not a workspace. Name a folder with --data.")
        self.root.mkdir(parents=True, exist_ok=True)
        with sole_writer(self.root, self.root / ".lock"):
            if not self.state_file.exists():
                self._refuse_lost_state()
                self._refuse_foreign_entries()
            elif self.is_synthetic != (origin == "practice"):
                if origin == "real":
                    self._move_aside()
                elif any(map(_has_content, self._entries())):
                    raise FanstyleError(
                        f"{self.root} holds real data, which never mixes with the practice site's. "
                        "Name another workspace with --data."
                    )
                else:
                    self.state_file.unlink()
            if not self.state_file.exists():
                self.create(synthetic=origin == "practice")
            with self._writing():
                yield self

    def create(self, *, synthetic: bool) -> None:
        self._refuse_lost_state()
        self.root.mkdir(parents=True, exist_ok=True)
        if not self.is_export:
            self.make_private()
        state = {"format_version": FORMAT_VERSION, "synthetic": synthetic}
        write_json(self.state_file, state, private=not self.is_export)

    def make_private(self) -> None:
        """Close fanstyle's entries to other users, and the folder too unless it holds the user's files."""
        own = {self.state_file, *self._entries()}
        is_all_own = all(
            entry in own or entry.name == ".lock" or entry.suffix == ".partial"
            for entry in self.root.iterdir()
        )
        for entry in own | {self.root} if is_all_own else own:
            with suppress(FileNotFoundError, PermissionError):  # only an owner may change a mode
                entry.chmod(entry.stat().st_mode & 0o700)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        from fanstyle.core.storage.migration import migrate
        from fanstyle.core.storage.snapshots import retire

        migrate(self)
        retire(self)
        if self.root.stat().st_mode & 0o077:  # a stage would create these for all to read
            for folder in self._folders():
                folder.mkdir(0o700, exist_ok=True)
        yield
        retire(self)  # a reader that ended meanwhile could not

    def _folders(self) -> tuple[Path, ...]:
        return self.cache, self.set_aside, self.results, self.splits, self.clean, self.raw

    def _entries(self) -> tuple[Path, ...]:
        return self.database, self.key_file, self.inventory, self.retired, self.exports, *self._folders()

    def _refuse_lost_state(self) -> None:
        has_shards = any(self.raw.glob("stories/[0-9]*-*.parquet"))
        if not self.state_file.exists() and (has_shards or self.key_file.exists() or self.inventory.exists()):
            raise FanstyleError(
                f"{self.state_file} is missing. Restore it from a copy: it records who was forgotten, and "
                "whether the stories are real. If there is none, import or crawl into a new folder with "
                "--data, and repeat each `fanstyle forget` there."
            )

    def _refuse_foreign_entries(self) -> None:
        for entry in self._entries():
            if entry.exists():
                raise FanstyleError(
                    f"{self.root} is no workspace (it has no workspace.json), and fanstyle would write into "
                    f"its {entry.name}. Name another folder with --data."
                )

    def _move_aside(self) -> None:
        """Move fanstyle's own entries only: the folder may also hold the files being imported."""
        root = self.root.resolve()
        names = (f"{root.name}-practice" + (f"-{n}" if n > 1 else "") for n in itertools.count(1))
        target = next(root.with_name(name) for name in names if not root.with_name(name).exists())
        target.mkdir(0o700)
        write_json(target / self.state_file.name, self.state(), private=True)
        for entry in self._entries():
            if entry.exists():
                entry.rename(target / entry.name)
        self.state_file.unlink()
        log.warning("%s held the synthetic practice corpus, which is now in %s.", self.root, target)


def _require_unicode(root: Path) -> None:
    """Arrow and DuckDB can open no other path."""
    try:
        str(root).encode()
    except UnicodeEncodeError:
        shown = os.fsencode(root).decode(errors="backslashreplace")
        raise FanstyleError(
            f"The path {shown} is not UTF-8. Rename it, or name another with --data."
        ) from None


def _is_export(root: Path) -> bool:
    if (root / "workspace.json").exists():
        return False
    with suppress(OSError), (root / DATA_CARD).open("rb") as card:
        if _FIRST_DATA_CARD in card.read(100) and not (root / "splits").is_dir():
            return True
    return (root / EXPORT_RECORD).exists()


def _has_content(entry: Path) -> bool:
    return any(entry.iterdir()) if entry.is_dir() else entry.exists()

"""Vectors on disk, a file per text, shared by every job of a workspace."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.torch import load, save

from fanstyle.core.digests import digest
from fanstyle.core.storage.files import replacing
from fanstyle.models.language_models.base import Encoded, LanguageModel

# Raise this when a change alters the tokens or vectors of a text, or the layout of a file.
VECTORS_VERSION = 3
_TEXTS_AT_ONCE = 64


@dataclass(frozen=True)
class VectorCache:
    folder: Path | None  # with none, nothing is kept
    max_bytes: int

    def encode(self, model: LanguageModel, texts: Sequence[str]) -> list[Encoded]:
        different = list(dict.fromkeys(texts))
        if self.folder:
            found = _Store(self.folder, self.max_bytes).encode(model, different)
        else:
            found = {}
            for first in range(0, len(different), _TEXTS_AT_ONCE):
                some = different[first : first + _TEXTS_AT_ONCE]
                found.update(zip(some, model.encode(some), strict=True))
        return [found[text] for text in texts]


@dataclass(frozen=True)
class _Store:
    folder: Path
    max_bytes: int

    def encode(self, model: LanguageModel, texts: Sequence[str]) -> dict[str, Encoded]:
        keyed = {digest(VECTORS_VERSION, model.identity, text, length=32): text for text in texts}
        found = self._read(keyed)
        while wanted := [key for key in keyed if key not in found]:
            with ExitStack() as locks:
                claimed = self._claim(wanted, locks)
                found |= self._read(claimed)  # what another worker has made meanwhile
                if new := [key for key in claimed if key not in found]:
                    made = dict(zip(new, model.encode([keyed[key] for key in new]), strict=True))
                    self._write(made)
                    found |= made
        return {text: found[key] for key, text in keyed.items()}

    def _claim(self, keys: Sequence[str], locks: ExitStack) -> list[str]:
        """Folds share their texts. Pass over those that another worker is encoding, while others are left."""
        claimed = []
        for key in keys:
            with suppress(Timeout):
                locks.enter_context(self._lock(key).acquire(blocking=False))
                claimed.append(key)
            if len(claimed) == _TEXTS_AT_ONCE:
                break
        if not claimed:
            locks.enter_context(self._lock(keys[0]))
        return claimed or [keys[0]]

    def _lock(self, key: str) -> FileLock:
        # Lock files cannot be deleted safely, so keys share 4,096 of them.
        return FileLock(self.folder / "locks" / key[:3])

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.safetensors"

    def _read(self, keys: Iterable[str]) -> dict[str, Encoded]:
        found = {}
        for key in keys:
            with suppress(FileNotFoundError, SafetensorError, KeyError):  # never made, evicted, or damaged
                stored = load(self._path(key).read_bytes())
                os.utime(self._path(key))
                found[key] = Encoded(stored["tokens"], stored["vectors"])
        return found

    def _write(self, made: dict[str, Encoded]) -> None:
        room, fitting = self.max_bytes, {}
        for key, encoded in made.items():
            content = save({"tokens": encoded.tokens, "vectors": encoded.vectors})
            if len(content) <= room:
                room, fitting[key] = room - len(content), content
        with FileLock(self.folder / "locks" / "size"):
            self._shrink_to(room)
            for key, content in fitting.items():
                with replacing(self._path(key)) as draft:
                    draft.write_bytes(content)

    def _shrink_to(self, size: int) -> None:
        """The files that have gone unused the longest go first."""
        files = {file: file.stat() for file in self.folder.glob("*.safetensors")}
        excess = sum(status.st_size for status in files.values()) - size
        for file in sorted(files, key=lambda file: files[file].st_mtime_ns):
            if excess <= 0:
                break
            file.unlink()
            excess -= files[file].st_size

"""Token vectors on disk, a file per text, shared by every job of a workspace."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.torch import load, save

from fanstyle.core.digests import digest
from fanstyle.core.storage.files import replacing
from fanstyle.models.language_models.base import Encoded, LanguageModel

# Raise this when a change alters the tokens or vectors of a text, or the layout of a file.
VECTORS_VERSION = 2


@dataclass(frozen=True)
class VectorCache:
    folder: Path
    max_bytes: int

    def encode(self, model: LanguageModel, texts: Sequence[str]) -> list[Encoded]:
        identity = model.identity()
        found: dict[str, Encoded] = {}
        # Folds share their texts. Pass over those that another worker is encoding, and collect them last.
        for wait in (False, True):
            for text in texts:
                if text not in found:
                    key = digest(VECTORS_VERSION, identity, text, length=32)
                    with suppress(Timeout):
                        found[text] = self._read(key) or self._fill(key, model, text, wait)
        return [found[text] for text in texts]

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.safetensors"

    def _read(self, key: str) -> Encoded | None:
        try:
            stored = load(self._path(key).read_bytes())
            os.utime(self._path(key))
            return Encoded(stored["tokens"], stored["vectors"])
        except (FileNotFoundError, SafetensorError, KeyError):
            return None  # never made, just evicted, or damaged

    def _fill(self, key: str, model: LanguageModel, text: str, wait: bool) -> Encoded:
        # Lock files cannot be deleted safely, so keys share 256 of them.
        with FileLock(self.folder / "locks" / key[:2]).acquire(blocking=wait):
            if meanwhile := self._read(key):
                return meanwhile
            encoded = model.encode(text)
            content = save({"tokens": encoded.tokens, "vectors": encoded.vectors})
            if len(content) <= self.max_bytes:
                with FileLock(self.folder / "locks" / "size"):
                    self._shrink_to(self.max_bytes - len(content))
                    with replacing(self._path(key)) as draft:
                        draft.write_bytes(content)
            return encoded

    def _shrink_to(self, size: int) -> None:
        """The files that have gone unused the longest go first."""
        files = {file: file.stat() for file in self.folder.glob("*.safetensors")}
        excess = sum(status.st_size for status in files.values()) - size
        for file in sorted(files, key=lambda file: files[file].st_mtime_ns):
            if excess <= 0:
                break
            file.unlink()
            excess -= files[file].st_size

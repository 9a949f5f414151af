"""Content keys and seeds that are the same in every process and on every machine."""

import hashlib
import json
import random
from pathlib import Path


def digest(*parts: object, length: int = 16) -> str:
    """A hexadecimal key for JSON-like `parts`."""
    canonical = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(canonical.encode()).hexdigest()[:length]


def file_digest(path: Path, *, length: int = 16) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:length]


def seeded(*parts: object) -> random.Random:
    """A generator of its own for each purpose, so that one draw never shifts another."""
    return random.Random(digest(*parts))

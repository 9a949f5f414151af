"""The lists of objects in PAN's JSON files, which both `import` and `sample` read."""

from typing import Any

from fanstyle.core.errors import BadInputError


def listed_fields(content: object, *keys: str, under: str = "", file: str = "the file") -> list[Any]:
    """The values of `keys` in each object of a list, which may lie `under` a key itself."""
    entries = content
    if under:
        entries = content.get(under) if isinstance(content, dict) else None
    if not isinstance(entries, list):
        raise BadInputError(f"{file} holds no list" + (f" under {under!r}" if under else ""))
    for number, entry in enumerate(entries, start=1):
        for key in keys:
            value = entry.get(key) if isinstance(entry, dict) else None
            if not (isinstance(value, str) and value.isprintable()):
                raise BadInputError(f"entry {number} of {file} has no text as its {key!r}")
    return [[entry[key].strip() for key in keys] for entry in entries]

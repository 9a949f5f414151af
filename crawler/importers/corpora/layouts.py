"""What a plain text's path says of its author and domain."""

import re

from fanstyle.core.errors import BadInputError, FanstyleError
from fanstyle.core.records.stories import named_author
from fanstyle.crawler.importers.inputs import InputFile, Label, Purpose

STYLO = "author_title"
_USUAL = "author/domain/work"
LAYOUTS = (_USUAL, "domain/author/work", "author/work", STYLO)

_FASTSTYLOMETRY = "_-_"
_TEXT_SUFFIX = re.compile(r"\.(txt|docx)$", re.IGNORECASE)
_DUMP_FOLDERS = ("Completed", "In-Progress")
_HINTS = {
    1: "name the folder that holds the authors' folders, or give --layout author_title for Author_Title.txt "
    "(for a table, name its columns with --column)",
    2: "if its folder is its author, give --layout author/work",
}


def chosen_layout(name: str | None) -> str | None:
    if name is None:
        return None
    if (layout := _stem(name.strip().lower())) not in LAYOUTS:
        raise FanstyleError(f"There is no --layout {name}. The layouts are {', '.join(LAYOUTS)}.")
    return layout


def is_text_name(name: str) -> bool:
    return bool(_TEXT_SUFFIX.search(name))


def stylo_author(name: str) -> str | None:
    parts = _author_and_title(name) if is_text_name(name) and _FASTSTYLOMETRY not in name else None
    return parts[0] if parts else None


def is_wrapped(names: tuple[str, ...], layout: str | None, purpose: Purpose) -> bool:
    """Whether a zip's only top folder is merely the folder that was zipped."""
    if layout:
        return len(names) == layout.count("/") + 2
    if purpose == "known":  # one folder cannot be all the candidates
        return len(names) > 1
    return len(names) == 4 or (len(names) == 2 and _FASTSTYLOMETRY in names[1])


def label_of(file: InputFile) -> Label:
    *folders, name = file.names
    if file.purpose == "disputed":
        return Label(file.place, "", "")
    if file.layout == STYLO or (not file.layout and not folders and _FASTSTYLOMETRY in name):
        if not (parts := _author_and_title(name)):
            raise BadInputError("it is not named like Author_Title.txt")
        return _label(parts[0], None, parts[1])
    if file.purpose == "known" and not file.layout:
        if not folders:
            raise BadInputError(
                "it lies in no author's folder (for names like Author_Title.txt, give --layout author_title)"
            )
        return _label(folders[0], folders[1] if folders[1:] else None, _stem(name))
    layout = file.layout or _USUAL
    if len(levels := layout.split("/")) != len(file.names):
        hint = None if file.layout else _HINTS.get(len(file.names))
        raise BadInputError(
            f"a plain text must lie at {layout}.txt, and this one lies {_depth(len(folders))}; "
            + (hint or f"name the folder that holds the {levels[0]}s' folders, or give another --layout")
        )
    given = dict(zip(levels, file.names, strict=True))
    if not file.layout and given["domain"] in _DUMP_FOLDERS:
        raise BadInputError("it lies among a dump's stories, but has no header with its address and author")
    return _label(given["author"], given.get("domain"), _stem(name))


def _depth(folders: int) -> str:
    return ("in no folder", "one folder deep")[folders] if folders < 2 else f"{folders} folders deep"


def _label(author: str, domain: str | None, work: str) -> Label:
    return Label("/".join(filter(None, (author, domain, work))), named_author(author), author, domain, work)


def _author_and_title(name: str) -> tuple[str, str] | None:
    author, _, title = _stem(name).partition(_FASTSTYLOMETRY if _FASTSTYLOMETRY in name else "_")
    return (author.strip(), title.strip()) if author.strip() and title.strip() else None


def _stem(name: str) -> str:
    return _TEXT_SUFFIX.sub("", name)

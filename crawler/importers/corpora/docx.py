"""Word documents, which count as plain texts."""

from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.importers.archives.zip_index import entries
from fanstyle.crawler.importers.corpora.author_folders import story_of
from fanstyle.crawler.importers.corpora.layouts import label_of
from fanstyle.crawler.importers.inputs import MAX_TEXT_BYTES, Finds, Found, InputFile, check_member

_BODY = "word/document.xml"
_FIRST_PARTS = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"word/", b"customXml/")
_MAX_PARTS_BYTES = 8 * MAX_TEXT_BYTES  # pictures too, all of which python-docx loads
_MAX_MARKUP_BYTES = 2 * MAX_TEXT_BYTES
# Text boxes are stored twice, and stand outside the flow. Tracked changes count as accepted.
_RUNS = ".//w:r[not(ancestor::w:txbxContent or ancestor::w:del or ancestor::w:moveFrom or ancestor::w:rt)]"


def recognises(file: InputFile) -> bool:
    if not file.head.startswith(b"PK\x03\x04"):
        return False
    if not (file.has_suffix(".docx") or file.head[30:].startswith(_FIRST_PARTS)):
        return False  # so that a large zip's index is not read once more
    try:
        with file.random_access() as stream:
            return any(entry.filename == _BODY for entry in entries(stream))
    finally:
        file.stream.seek(0)


def read(file: InputFile) -> Finds:
    label = label_of(file)
    with file.random_access() as stream:
        _check_size(stream, file)
        lines = [line.strip() for paragraph in _paragraphs(stream) for line in paragraph.split("\n")]
    yield Found(file.place, story_of(label, "\n".join(filter(None, lines)), "folder"))


def _check_size(stream: IO[bytes], file: InputFile) -> None:
    size = markup = 0
    for entry in entries(stream):
        check_member(entry.file_size, entry.compress_size)
        size += entry.file_size
        markup += entry.file_size * entry.filename.lower().endswith((".xml", ".rels"))
    if size > _MAX_PARTS_BYTES or markup > _MAX_MARKUP_BYTES:
        raise BadInputError(
            f"it unpacks to more than {_MAX_MARKUP_BYTES >> 20} MiB of markup or "
            f"{_MAX_PARTS_BYTES >> 20} MiB in all, the limit for a Word document"
        )
    file.allowance.spend(size)


def _paragraphs(stream: IO[bytes]) -> Iterator[str]:
    """Those of the body, with its tables. `Paragraph.text` would lose what was typed with changes tracked."""
    import docx
    from docx.exceptions import PythonDocxError
    from docx.opc.exceptions import OpcError

    try:
        body: Any = docx.Document(stream).element.body
        for paragraph in body.xpath(".//w:p[not(ancestor::w:txbxContent)]"):
            yield "".join(run.text for run in paragraph.xpath(_RUNS))
    except RuntimeError:  # zipfile's word for a password, or for a method that it lacks
        raise BadInputError("it is encrypted, or packed in an unknown way; save it again from Word") from None
    except (PythonDocxError, OpcError, etree.LxmlError, LookupError, ValueError, AttributeError, TypeError):
        raise BadInputError("it is a damaged Word document; save it again from Word") from None

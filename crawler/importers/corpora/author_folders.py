"""Plain texts, which take their author and domain from PAN's JSON files or from their path."""

import unicodedata
from contextlib import suppress

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.crawler.classics.gutenberg import read_blocks
from fanstyle.crawler.importers.corpora.layouts import label_of
from fanstyle.crawler.importers.corpora.plain_text import paragraph_lines
from fanstyle.crawler.importers.inputs import MAX_TEXT_BYTES, Finds, Found, InputFile, Label

_MAX_ATTRIBUTED_BYTES = 200 * 2**20  # only passages of it are kept
_OTHER_FORMATS = ("%pdf-", "{\\rtf", "<?xml")


def recognises(file: InputFile) -> bool:
    return file.has_suffix(".txt") or (file.purpose == "disputed" and not file.has_suffix(".doc", ".xls"))


def read(file: InputFile) -> Finds:
    label = file.label or label_of(file)
    if file.opening.lstrip()[:10].lower().startswith(_OTHER_FORMATS):
        raise BadInputError("it is not plain text; save it as .txt or .docx")
    text = decode(file.read(MAX_TEXT_BYTES if file.purpose == "corpus" else _MAX_ATTRIBUTED_BYTES))
    if file.label:
        yield Found(file.place, story_of(label, text, "pan"))
    else:
        yield Found(file.place, story_of(label, "\n".join(_paragraphs(text, file)), "folder"))


def story_of(label: Label, text: str, source: str) -> Story:
    if not text or text.isspace():
        raise BadInputError("it is empty")
    return Story(
        story_id=label.story_id,
        source=source,
        author_id=label.author_id,
        author_name=label.author_name,
        fandom=label.fandom,
        title=label.title,
        site_language=label.language,
        chapters=(Chapter(1, text, source),),
    )


def _paragraphs(text: str, file: InputFile) -> list[str]:
    if file.purpose == "corpus":
        return paragraph_lines(text)
    text = unicodedata.normalize("NFC", text)
    if "PROJECT GUTENBERG E" in text[:10_000]:  # its licence is the same in every author's books
        with suppress(BadInputError):
            return [block.text for block in read_blocks(text)]
    return paragraph_lines(text)

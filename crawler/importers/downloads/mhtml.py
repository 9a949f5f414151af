"""Pages that a browser saved as a single file."""

import codecs
import email
import re

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError
from fanstyle.crawler.importers.downloads.saved_pages import read_saved_page
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile

_START = re.compile(r"(?is)(?:From|MIME-Version):.{0,4000}?\nContent-Type: multipart/related")


def recognises(file: InputFile) -> bool:
    return bool(_START.match(file.opening))


def read(file: InputFile) -> Finds:
    for part in email.message_from_bytes(file.read().removeprefix(codecs.BOM_UTF8)).walk():
        if part.get_content_type() == "text/html" and isinstance(
            body := part.get_payload(decode=True), bytes
        ):
            yield Found(file.place, read_saved_page(decode(body)))
            return
    raise BadInputError("it holds no page")

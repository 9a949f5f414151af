"""Pages that a browser saved as a single file."""

import email
import re

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages import read_page

_START = re.compile(r"(?:From|MIME-Version):.{0,4000}?\nContent-Type: multipart/related", re.DOTALL)


def recognises(file: InputFile) -> bool:
    return bool(_START.match(file.opening))


def read(file: InputFile) -> Finds:
    for part in email.message_from_bytes(file.read()).walk():
        if part.get_content_type() == "text/html" and isinstance(
            body := part.get_payload(decode=True), bytes
        ):
            yield Found(file.place, read_page(body))
            return
    raise BadInputError("it holds no page")

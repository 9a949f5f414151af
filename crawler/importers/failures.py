"""What can go wrong with one file while the others go on."""

import lzma
import zipfile
import zlib

from fanstyle.core.errors import BadInputError

FAILURES = (BadInputError, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def cause_of(error: Exception) -> str:
    if isinstance(error, BadInputError):
        return str(error)
    return f"it is damaged or cut short ({str(error) or 'it ends too early'})"

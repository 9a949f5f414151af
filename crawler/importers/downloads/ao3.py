"""A place in the order of importers."""

from fanstyle.crawler.importers.inputs import Finds, InputFile


def recognises(file: InputFile) -> bool:
    return False


def read(file: InputFile) -> Finds:
    raise NotImplementedError

"""The CMCC corpus (Goldstein-Stewart et al. 2008): `Blogs/Correlated/S1B1I3.txt`, in Windows-1252."""

import re
from dataclasses import replace

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError
from fanstyle.core.records.stories import named_author
from fanstyle.crawler.importers.corpora.author_folders import story_of
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile, Label

# The author, the genre's letter and a number, the topic's letter and a number. One file has 1 for I.
_NAME = re.compile(r"S(?P<author>\d{1,4})[A-Z]\d(?P<topic>[A-Z1])\d\.txt", re.IGNORECASE)
_GENRE = re.compile(r"\b(blog|chat|discussion|email|essay|interview)s?\b")
_TOPICS = {
    "C": "church",
    "G": "gay marriage",
    "I": "Iraq war",
    "1": "Iraq war",
    "M": "marijuana",
    "P": "privacy",
    "S": "gender discrimination",
}


def recognises(file: InputFile) -> bool:
    if not _NAME.fullmatch(file.names[-1]) or file.layout or file.purpose == "disputed":
        return False
    may_be_work = len(file.names) == 3 or file.purpose == "known"  # someone's own author/domain/work.txt
    return bool(_genre(file)) or not may_be_work


def read(file: InputFile) -> Finds:
    name = _NAME.fullmatch(file.names[-1])
    assert name
    # The genre's letter is no guide: one discussion has the letter of an essay.
    if not (genre := _genre(file)):
        raise BadInputError("it is named like a text of CMCC, but lies in no genre's folder, such as Blogs")
    if _folders(file)[0].startswith("extra"):
        raise BadInputError("it is one of CMCC's extra texts, whose numbers name other people than its 21")
    author, topic, title = f"S{int(name['author'])}", name["topic"].upper(), name[0][: -len(".txt")]
    fandom = _TOPICS.get(topic, topic)
    label = Label(f"cmcc/{genre}/{title}", named_author(author), author, fandom, title, "English")
    yield Found(file.place, replace(story_of(label, decode(file.read()).strip(), "folder"), genre=genre))


def _genre(file: InputFile) -> str | None:
    found = filter(None, (_GENRE.search(folder.replace("-", "")) for folder in _folders(file)))
    return next((genre[1] for genre in found), None)


def _folders(file: InputFile) -> list[str]:
    """The two that it lies in, the nearer first. They may be above the folder that the user named."""
    return re.split(r"[/\\]|, ", file.place.lower())[-2:-4:-1]

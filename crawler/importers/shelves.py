"""Reads the files of folders or of a zip together, since a plain text is labelled by what lies around it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fanstyle.core.errors import Skipped
from fanstyle.crawler.importers.corpora import author_folders, docx, layouts
from fanstyle.crawler.importers.corpora.pan_folders import PanFolders
from fanstyle.crawler.importers.inputs import FAILURES, Finds, Member, Purpose, cause_of


@dataclass(frozen=True)
class Shelf:
    """The files below one path that the user named, or in one zip. They are listed anew for each pass."""

    listing: Callable[[], Iterable[Member | Skipped]]
    has_one_top: bool = False  # a zip with one top folder, which may be the folder that was zipped
    is_lone_file: bool = False

    def members(self) -> Iterator[Member]:
        return (one for one in self.listing() if isinstance(one, Member))


def read_shelves(shelves: Sequence[Shelf], layout: str | None, purpose: Purpose) -> Finds:
    """Each file, open and with its label or layout, until the next is asked for."""
    pan = PanFolders(lambda: (member for shelf in shelves for member in shelf.members()), purpose)
    yield from pan.reports
    for shelf in shelves:
        own_layout = layout or (layouts.STYLO if _is_stylo_corpus(shelf) else None)
        for member in shelf.listing():
            if isinstance(member, Skipped):
                yield member
            elif member.path not in pan.settled:
                names = member.names
                if shelf.has_one_top and layouts.is_wrapped(names, own_layout, purpose):
                    names = names[1:]
                try:
                    with member.open() as file:
                        yield replace(file, names=names, layout=own_layout, label=pan.labels.get(member.path))
                except FAILURES as error:
                    yield Skipped(member.place, cause_of(error))


def _is_stylo_corpus(shelf: Shelf) -> bool:
    """All plain texts must be so named, and `read_me.txt` beside downloads has no author called `read`."""

    def author_of(member: Member) -> str | None:
        return layouts.stylo_author(member.names[-1]) if len(member.names) <= 1 + shelf.has_one_top else None

    if shelf.is_lone_file or not any(map(author_of, shelf.members())):
        return False
    authors, has_other_files = set[str](), False
    for member in shelf.members():
        if (author := author_of(member)) and len(authors) > 1:
            continue
        if not (layouts.is_text_name(member.names[-1]) and _is_plain_text(member)):
            has_other_files = True
        elif author:
            authors.add(author)
        else:
            return False
    return len(authors) > 1 or not has_other_files


def _is_plain_text(member: Member) -> bool:
    from fanstyle.crawler.importers.formats import importer_of  # which itself imports the reader of zips

    with suppress(*FAILURES), member.open() as file:
        return importer_of(file) in (author_folders, docx)
    return False

"""Labels the plain texts of a folder or a zip, from PAN's JSON files or from the names around them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fanstyle.core.errors import Skipped
from fanstyle.crawler.importers.corpora import author_folders, docx, layouts
from fanstyle.crawler.importers.corpora.pan_folders import PanFolders
from fanstyle.crawler.importers.inputs import FAILURES, Finds, Member, Purpose, cause_of


@dataclass(frozen=True)
class FileTree:
    """The files below one path that the user named, or in one zip. They are listed anew for each pass."""

    listing: Callable[[], Iterable[Member | Skipped]]
    has_one_top: bool = False  # a zip with one top folder, which may be the folder that was zipped
    is_lone_file: bool = False

    def members(self) -> Iterator[Member]:
        return (one for one in self.listing() if isinstance(one, Member))


def labelled_files(trees: Sequence[FileTree], layout: str | None, purpose: Purpose) -> Finds:
    """Each file, open and with its label or layout, until the next is asked for."""
    pan = PanFolders(lambda: (member for tree in trees for member in tree.members()), purpose)
    yield from pan.reports
    for tree in trees:
        own_layout = layout or (layouts.STYLO if _is_stylo_corpus(tree) else None)
        for member in tree.listing():
            if isinstance(member, Skipped):
                yield member
            elif member.path not in pan.settled:
                names = member.names
                if tree.has_one_top and layouts.is_wrapped(names, own_layout, purpose):
                    names = names[1:]
                try:
                    with member.open() as file:
                        yield replace(file, names=names, layout=own_layout, label=pan.labels.get(member.path))
                except FAILURES as error:
                    yield Skipped(member.place, cause_of(error))


def _is_stylo_corpus(tree: FileTree) -> bool:
    """All plain texts must be so named, and `read_me.txt` beside downloads has no author called `read`."""

    def author_of(member: Member) -> str | None:
        return layouts.stylo_author(member.names[-1]) if len(member.names) <= 1 + tree.has_one_top else None

    if tree.is_lone_file or not any(map(author_of, tree.members())):
        return False
    authors, has_other_files = set[str](), False
    for member in tree.members():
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

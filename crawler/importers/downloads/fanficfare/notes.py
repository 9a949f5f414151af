"""AO3's marked notes, which FanFicFare writes into a chapter under labels of its own."""

import re
from itertools import takewhile
from typing import Literal

from fanstyle.crawler.importers.downloads.fanficfare.indentation import join_unindented
from fanstyle.crawler.pages.markup import Element, before_text, has_class, label, paragraphs

Kind = Literal["summary", "before", "after"]

_SUMMARY = "Summary for the Chapter:"
_LABELS = ("Author's Note:", "Notes for the Chapter:", _SUMMARY)
_RELATED_WORKS = "Works inspired by this one"
_BOXES = f".//*[@class][{has_class('fff_chapter_notes')}] | .//*[starts-with(@id, 'endnotes')]"
_POINTERS = f".//*[@class][{has_class('endnote-link')}]"
# What the author types lies in a paragraph, or beside paragraphs in the story's own `div`.
# A `div` with a label that only FanFicFare writes is not the story's own.
_BESIDE_THE_STORY = (
    ".//b[parent::div or parent::body or parent::section][not(ancestor::blockquote)]"
    "[not(parent::div[parent::div][p[normalize-space()][1]][not(b[contains(., 'for the Chapter:')])])]"
)
_MARKDOWN_LABEL = re.compile(rf"\s*\*\*({'|'.join(_LABELS)}|{_RELATED_WORKS}:?)\*\*\s*\Z")


def take_notes(body: Element) -> list[tuple[Kind, str]]:
    """Remove the notes, their labels and the archive's links to other works, and give the notes."""
    marked = body.xpath(_POINTERS)
    boxes = body.xpath(_BOXES)
    quotes = {quote for box in boxes for quote in box.findall("blockquote")}
    for bold in body.xpath(_BESIDE_THE_STORY):
        name = label(bold).replace("’", "'")
        if name in _LABELS and not (bold.tail or "").strip() and (attached := _attached(bold)):
            marked += [bold, *attached]
            quotes.update(one for one in attached if one.tag == "blockquote")
    for heading in body.iter("b", "h3", "dt"):
        if (heading.text or "").strip().removesuffix(":") == _RELATED_WORKS:
            lists = takewhile(lambda one: one.tag in ("ul", "ol", "dl", "dd"), heading.itersiblings())
            marked += [heading, *lists]
    found = [
        (_place_of(quote, boxes), _is_summary(quote), paragraphs(quote, join_unindented)[0])
        for quote in body.iter("blockquote")
        if quote in quotes
    ]
    for element in (*marked, *boxes):
        element.clear(keep_tail=True)
    leading = set(before_text(body)) if found else set()
    return [
        ("summary" if is_summary else "before" if place in leading else "after", text)
        for place, is_summary, text in found
    ]


def split_markdown_notes(markdown: str) -> tuple[str, list[tuple[Kind, str]]]:
    """A txt chapter without its notes, and the notes, which are the quotations under a label."""
    own: list[str] = []
    notes: list[tuple[Kind, list[str]]] = []
    is_in_note = has_text = False
    for block in re.split(r"\n *\n", markdown):
        opening = block.lstrip()
        if found := _MARKDOWN_LABEL.match(block):
            is_in_note = True
            notes.append(("summary" if found[1] == _SUMMARY else "after" if has_text else "before", []))
        elif is_in_note and opening.startswith(">"):
            notes[-1][1].append(opening)
        elif opening and not (is_in_note and not notes[-1][1] and re.match(r"\* (?!\* \*)", opening)):
            is_in_note, has_text = False, True
            own.append(block)
    return "\n\n".join(own), [(kind, "\n\n".join(blocks)) for kind, blocks in notes]


def _attached(bold: Element) -> list[Element]:
    """A label is followed by the list of the work's gifts and sources, by the note, or by both."""
    attached = []
    for sibling in takewhile(lambda one: one.tag in ("ul", "br", "blockquote"), bold.itersiblings()):
        attached.append(sibling)
        if sibling.tag == "blockquote":
            break
    return [one for one in attached if one.tag != "br"]


def _place_of(quote: Element, boxes: list[Element]) -> Element:
    """What is left in the tree where the note was."""
    return quote.getparent() if quote.getparent() in boxes else quote


def _is_summary(quote: Element) -> bool:
    return (before := quote.getprevious()) is not None and label(before) == _SUMMARY

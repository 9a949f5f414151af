"""The details on a download's title page, written as `<b>Label:</b> value` on lines or in a table."""

from collections.abc import Iterable
from itertools import islice

from fanstyle.crawler.pages.markup import Element, first, label, paragraphs

_MOST_LABELS = 100  # unclosed tags nest, and the text of each is then that of all the rest


def labelled_values(labels: Iterable[Element]) -> dict[str, str]:
    values: dict[str, str] = {}
    for element in islice(labels, _MOST_LABELS):
        if "Summary" in values and ("Category" in values or element.getparent().tag == "p"):
            continue  # the summary may have labels of its own
        if (name := label(element)).endswith(":"):
            values.setdefault(name[:-1], _value_after(element))
    return values


def _value_after(element: Element) -> str:
    if (cell := first(element, "parent::td/following-sibling::td")) is not None:
        return paragraphs(cell)[0]
    pieces = [element.tail or ""]
    for sibling in element.itersiblings():
        if sibling.tag == "br" or (sibling.tag == element.tag and label(sibling).endswith(":")):
            break
        is_block = sibling.tag in ("p", "div", "blockquote")
        pieces += [paragraphs(sibling)[0] + "\n" * is_block, sibling.tail or ""]
    return "\n".join(filter(None, map(str.strip, "".join(pieces).split("\n"))))

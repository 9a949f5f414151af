"""Pages that say why there is no story. Elements are tested, since a story may quote any of their words."""

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.pages.markup import Document, has_class, label, parse_html, squeezed

_CHALLENGE_TITLES = ("just a moment", "please wait... | cloudflare", "attention required! | cloudflare")
_CHALLENGE_MARKS = (
    "//*[@id='challenge-form' or @id='challenge-error-text'] | //script[contains(., 'cf_chl_opt')]"
)
_SITE_MARKS = "id('content_wrapper_inner') | id('storytext') | id('storycontent')"
_MESSAGES = f"//*[{has_class('gui_warning')} or {has_class('gui_normal')} or {has_class('gui_error')}]"
_GONE = (
    "story not found",
    "unable to locate",
    "does not have any chapters",
    "has been disabled",
    "user does not",
)


class ChallengeError(BadInputError):
    """A bot challenge stands in for the page."""


class GoneError(BadInputError):
    """The site says that the page does not exist."""


class TemporaryFaultError(BadInputError):
    """The page may well be there on another try."""


def raise_site_message(document: Document) -> None:
    """Raise the error that the page stands for, if it is an error page."""
    if _is_challenge(document):
        raise ChallengeError("it is a Cloudflare challenge, not a page of the site")
    messages = [label(element).lower() for element in document.root.xpath(_MESSAGES)]
    if any("chapter not found" in message for message in messages):
        raise TemporaryFaultError('the site says "Chapter not found"')
    if any(words in message for message in messages for words in _GONE):
        raise GoneError("the site says that it was not found")
    if "fanfiction.net error type" in label(document.root).lower():
        raise TemporaryFaultError("the site reports a fault of its own")


def shows_challenge(body: bytes) -> bool:
    """For an answer of any kind, which need not be a page."""
    try:
        return _is_challenge(parse_html(body))
    except BadInputError:
        return False


def _is_challenge(document: Document) -> bool:
    title = squeezed(document.root.findtext(".//title")).lower()
    is_marked = title.startswith(_CHALLENGE_TITLES) or document.first(_CHALLENGE_MARKS) is not None
    return is_marked and document.first(_SITE_MARKS) is None

"""Chapters of which every paragraph reads like a note.

A letter addresses its reader too, and a review speaks of fiction. An announcement is of one's own.
"""

import re

import numpy as np

from fanstyle.cleaning.notes.blocks import runs_of
from fanstyle.cleaning.notes.edges import Edges
from fanstyle.cleaning.notes.markers import is_disclaimer
from fanstyle.cleaning.word_hashes import Floats, Mask

_OWN_FICTION = re.compile(
    r"""\b(?:(?:fan\s?)?fics?|fan\s?fictions?|(?:this|my)\s(?:\w+\s){0,2}(?:story|stories|one[\s-]?shot|drabble)
        |(?:this|new|next|a|real)\schap(?:ter|pie)|hiatus|discontinu\w+|rewrit\w+|reviewers|cap[ií]tulos?|chapitres?
        |kapitel|capitol[oi]|rozdział|глав[аыу]|chương|not\san\supdate|r&r|please\sreview(?!\s(?!and)\w)
        |for\s(?:all\s)?(?:the|your)\s(?:\w+\s)?reviews|my\sbeta|beta[\s-]?read\w*|pm\sme|(?-i:AU|OCs?|OOC))\b|章""",
    re.IGNORECASE | re.VERBOSE,
)
# A reviewer or a blogger may say any one of these.
_SHOP_TALK = re.compile(
    r"\b(chapter|stor(?=y|ies)|review|comment|kudos|canon|updat|follow|favou?rite|reader|wr[io]t|tumblr|prompt)",
    re.IGNORECASE,
)
_LEAST_SHOP_TALK = 3  # different words
_TALKING_SHARE = 0.25  # of the words of an announcement, at least, are in paragraphs that speak of it
_SURE = 2.0  # log-odds from the wording alone
_CHAT_WORDS = 3
_SHORT_TEXT_SHARE = 0.35  # of the words of a text that otherwise is all notes


class Address:
    """Such a chapter: whether it is an announcement, and whether a short text hides among its notes."""

    def __init__(self, edges: Edges, odds: Floats) -> None:
        shapes, words = edges.paragraphs, edges.wording.words
        self._edges, self._odds = edges, odds
        self._is_marked = (shapes["marker"] > 0) | np.array(list(map(is_disclaimer, edges.texts)))
        own = np.array([bool(_OWN_FICTION.search(text)) for text in edges.texts]) & ~self._is_marked
        talk = [{word.lower() for word in _SHOP_TALK.findall(text)} for text in edges.texts]
        self._talks = (own & (odds > -_SURE)) | (np.array(list(map(bool, talk))) & (odds > 0))
        self._talks |= shapes["label"] + shapes["announced"] > 0
        self.is_of_own_fiction = bool((odds[own] > 0).any())
        is_own = own.any() or len(set().union(*talk)) >= _LEAST_SHOP_TALK
        unmarked = words * ~self._is_marked
        speaks = shapes["first_person"].any() or shapes["label"].any() or shapes["posting"].any()
        self.announces = bool(is_own and speaks and unmarked @ self._talks > _TALKING_SHARE * unmarked.sum())

    def text(self) -> Mask:
        """The paragraphs that may be all the story there is."""
        edges, odds, words = self._edges, self._odds, self._edges.wording.words
        found = np.full(len(odds), not (self.announces or self.is_of_own_fiction or self._is_marked.any()))
        cues = edges.wording.fiction_cues + edges.wording.cues["posting"]
        chats = (words <= _CHAT_WORDS) & (edges.paragraphs["topics"] > 0)
        for run in runs_of(~self._is_marked & ~self._talks & ~chats & ((cues == 0) | (odds < 0))):
            is_long = words[run].sum() > _SHORT_TEXT_SHARE * words[~self._is_marked].sum()
            if is_long and odds[run] @ words[run] < (0 if self.announces else _SURE) * words[run].sum():
                found[run] = True
        return found

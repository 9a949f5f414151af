"""What stays although it lies among notes: a poem, an essay, or a stretch that is plainly story.

The boundaries allow one block at each end, so they take in whatever lies between two notes.
"""

import re
from collections.abc import Iterator
from itertools import compress, pairwise, starmap

import numpy as np

from fanstyle.cleaning.notes.edges import Edges
from fanstyle.cleaning.notes.markers import is_disclaimer
from fanstyle.cleaning.notes.prose_filter import ProseFilter, runs_of
from fanstyle.cleaning.word_hashes import Floats, Mask

_SURE = 2.0  # log-odds from the wording alone
_LEAST_VERSES = 3
_VERSE_WORDS = 14  # at most
_USUAL_VERSE_WORDS = 3  # at least; a list of reviewers has fewer
_UNCAPITALISED_VERSE_WORDS = 9  # at most; a note that is wrapped in mid-sentence has more
_TITLE_SHARE = 0.4  # of the words of a list of songs or sources have capitals
_LABELS = (
    "marker",
    "field",
    "numbered",
    "legend",
    "byline",
    "pen_name",
    "signed",
    "opens_speech",
    "opens_dash",
)
_STORY_WORDS = 30  # at least, in a paragraph that is plainly story
_LIKELY_STORY, _PLAINLY_STORY, _SURELY_STORY = -1.0, -2.5, -7.0
_FOREIGN = 0.5
_SENTENCE_WORDS = 6
_OWN_VOICE = 0.25  # more "I" than the narrator says
_STORY_SHARE = 0.3  # of a block's words
_SHORT_TEXT_SHARE = 0.35  # of the words of a text that otherwise is all notes
_WORDS_PER_CUE = 40
_OWN_FICTION = re.compile(
    r"""\b(?:(?:fan\s?)?fics?|(?:this|my)\s(?:\w+\s)?(?:story|stories|fanfiction)|(?:new|next|a|real)\schapter
        |hiatus|discontinu\w+|rewrit\w+|reviewers|cap[ií]tulos?|chapitres?|kapitel|capitol[oi]|rozdział
        |глав[аыу]|chương|not\san\supdate|r&r|please\sreview(?!\s(?!and)\w))\b|章""",
    re.IGNORECASE | re.VERBOSE,
)
# A character's thought or speech, or a narrator's word on what they own.
_NARRATION = re.compile(
    r""",\s(?:(?:s?he|they)\s(?:thought|said|knew|wondered|begged|prayed|whispered|decided)
        |pensó|dijo|dachte|sagte|pensa|pensò|disse|pomyślała?)\b
    |^I\s(?:do\snot|don't)\sown\san?\s(?!(?:\w+\s)?(?:thing|bit|word)|single)[a-z]+,
    |^The\s(?!idea|song|cover|art|poem|title|name|plot)[a-z]+\sbelongs\sto\s(?:my|our|his|her)\s""",
    re.VERBOSE,
)
_NARRATORS_CUES = {"past", "first_person", "third_person", "craft", "english"}
_THIRD_PERSON_CUES = {"past", "third_person", "english"}
_SPEAKERS_CUES = {"first_person", "second_person", "present"}
_REGULAR_PAST = re.compile(
    r"(?<=\s)[a-z]{3,}ed\b(?!\s(?:by|on|from)\b)"
)  # and not "Inspired by" or "based on"
_PLAIN_SENTENCE = re.compile(r"(?!.*\b(?:I|fic|chapter)\b)[A-Z][\w ,'-]{5,80}\.")
_LONGEST_SENTENCE = 150  # characters
_MOST_NOTES_ON_ESSAY = 2  # with more, the essay is the author's afterword


def verse(edges: Edges, odds: Floats) -> Mask:
    """A poem says "I" and "you" as a note does, but not of stories and reviews."""
    shapes, words = edges.paragraphs, edges.wording.words
    is_short = words <= _VERSE_WORDS
    if bytes([True] * _LEAST_VERSES) not in (is_short & (shapes["opens_speech"] == 0)).tobytes():
        return np.zeros(len(odds), bool)
    is_labelled = np.any([shapes[name] for name in _LABELS], 0)
    talks_shop = (edges.wording.fiction_cues > 0) & (odds > 0)
    # "Enjoy!" may stand right above the poem, and thanks right below it.
    frames = ((odds > _SURE) & (shapes["topics"] > 0)) | (
        (shapes["posting"] > 0) & (shapes["unstopped"] == 0)
    )
    found = np.zeros(len(odds), bool)
    for run in _stanzas(edges, is_short & ~is_labelled & ~talks_shop):
        inner = run.start + np.flatnonzero(~frames[run])
        if len(inner) >= _LEAST_VERSES:
            poem = slice(inner[0], inner[-1] + 1)
            found[poem] = _scans(edges, poem)
    return found


def _stanzas(edges: Edges, may_be_verse: Mask) -> Iterator[slice]:
    """Runs of enough lines, with no separator or heading inside."""
    for run in runs_of(may_be_verse):
        if run.stop - run.start >= _LEAST_VERSES:
            breaks = run.start + 1 + np.flatnonzero(edges.gaps[run.start + 1 : run.stop].any(1))
            yield from starmap(slice, pairwise([run.start, *breaks, run.stop]))


def _scans(edges: Edges, lines: slice) -> bool:
    words, shapes = edges.wording.words[lines], edges.paragraphs
    is_wrapped = words.mean() > _UNCAPITALISED_VERSE_WORDS and shapes["uncapitalised"][lines].mean() > 0.5
    later_words = [word for text in edges.texts[lines] for word in text.split()[1:]]
    lists_titles = sum(map(str.istitle, later_words)) > _TITLE_SHARE * len(later_words)
    if is_wrapped or lists_titles or np.median(words) < _USUAL_VERSE_WORDS:
        return False
    runs_on = (
        np.mean([text[-1:].isalnum() or text.endswith((",", ";")) for text in edges.texts[lines]]) >= 0.5
    )
    if len(words) == _LEAST_VERSES:  # as in a haiku, which neither chats nor ends its lines
        return bool(runs_on and not shapes["topics"][lines].any())
    return bool(runs_on or not np.median(shapes["topics"][lines]))


def story(edges: Edges, odds: Floats, block: slice) -> Mask:
    """Long paragraphs that can only be story, and with them those that are likely to be."""
    shapes = edges.paragraphs
    if odds[block].min() >= _PLAINLY_STORY:
        return np.zeros_like(odds[block], bool)
    likely = (odds < _LIKELY_STORY) & (edges.wording.fiction_cues == 0) & (shapes["marker"] == 0)
    # A note that retells the plot, or the author's week, scores low too.
    is_foreign = (edges.wording.foreignness > _FOREIGN) & (shapes["unusual_first_person"] < _OWN_VOICE)
    tells = (odds < _SURELY_STORY) | (shapes["spoken"] > 0.3) | is_foreign
    words = edges.wording.words
    plain = likely & tells & (odds < _PLAINLY_STORY) & (words >= _STORY_WORDS)
    found: Mask = likely[block] & (words[block] @ plain[block] > _STORY_SHARE * words[block].sum())
    return found


def foreign_story(edges: Edges, odds: Floats, block: slice) -> Mask:
    """Outside English, each paragraph needs a sign of its own, unless a mark sets its block apart."""
    if edges.wording.foreignness < _FOREIGN or edges.is_set_apart(block):
        return np.zeros_like(odds[block], bool)
    shapes = edges.paragraphs
    signs = edges.wording.fiction_cues + shapes["marker"] + shapes["posting"] + shapes["numbered"]
    is_plain = (signs == 0) & (shapes["unusual_first_person"] < _OWN_VOICE) & (odds < 0)
    found: Mask = (is_plain & (edges.wording.words >= _SENTENCE_WORDS))[block]
    return found


def first_words(edges: Edges, odds: Floats, outside: Mask, is_doubtful: Mask) -> Mask:
    """Where a note runs straight into the story, doubtful paragraphs that read like story stay."""
    is_set_apart = edges.gaps[:-1].any(1) | edges.gaps[1:].any(1)
    may_stay = is_doubtful & (odds < -_SURE) & (edges.paragraphs["topics"] == 0) & ~is_set_apart
    found = np.zeros_like(outside)
    for run in runs_of(may_stay):
        found[run] = not outside[max(0, run.start - 1) : run.stop + 1].all()  # it borders on the story
    return found


def essay(edges: Edges, prose_filter: ProseFilter, block: slice) -> Mask:
    """The boundaries cannot tell where a note ends and other prose begins."""
    address, is_marked = edges.wording.odds(prose_filter.address), edges.paragraphs["marker"] > 0
    may_be_note = (address > 0) | is_marked
    is_essay = may_be_note.sum() <= _MOST_NOTES_ON_ESSAY and prose_filter.is_prose(
        edges.wording, ~may_be_note
    )
    found: Mask = ((address < _SURE) & ~is_marked)[block] & is_essay
    return found


def is_narration(edges: Edges, odds: Floats, block: slice) -> bool:
    """Whether the block is one sentence that only a story has, such as "Thanks for nothing, she thought."."""
    text = edges.texts[block.start]
    if (
        block.stop - block.start > 1
        or len(text) > _LONGEST_SENTENCE
        or edges.paragraphs["marker"][block.start]
    ):
        return False
    cues = {name for name, counts in edges.wording.cues.items() if counts[block.start]}
    if _NARRATION.search(text):
        return True
    if edges.is_set_apart(block) or not _PLAIN_SENTENCE.fullmatch(text):
        return False
    is_past = "past" in cues or (cues <= _THIRD_PERSON_CUES and bool(_REGULAR_PAST.search(text)))
    # A story may speak of rights or thanks too, but only as its character's, and with no "I", "you" or "now".
    is_of_a_character = {"past", "third_person"} <= cues and len(cues - _THIRD_PERSON_CUES) == 1
    has_no_speaker = is_of_a_character and not cues & _SPEAKERS_CUES
    return is_past and (cues <= _NARRATORS_CUES or has_no_speaker) and bool(odds[block.start] < _SURE)


def only_text(edges: Edges, odds: Floats) -> Mask:
    """What stays of a story's only chapter, where all of it reads like a note.

    A letter addresses its reader too, and a review speaks of fiction. An announcement is of one's own.
    """
    shapes, words = edges.paragraphs, edges.wording.words
    cues = edges.wording.fiction_cues + edges.wording.cues["posting"]
    is_marked = (shapes["marker"] > 0) | np.array(list(map(is_disclaimer, edges.texts)))
    announces = (
        (shapes["posting"].any() or shapes["feedback"].any())
        and cues.sum() * _WORDS_PER_CUE > words[odds > 0].sum()
        and any(map(_OWN_FICTION.search, compress(edges.texts, ~is_marked)))
    )
    found = np.full(len(odds), not (announces or is_marked.any()))
    chats = (words <= _USUAL_VERSE_WORDS) & (shapes["topics"] > 0)
    for run in runs_of(~is_marked & ~chats & ((cues == 0) | (odds < 0))):
        is_long = words[run].sum() > _SHORT_TEXT_SHARE * words[~is_marked].sum()
        if is_long and odds[run] @ words[run] < (0 if announces else _SURE) * words[run].sum():
            found[run] = True
    return found

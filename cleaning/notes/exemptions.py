"""What stays although it lies among notes: a poem, an essay, or a stretch that is plainly story.

The boundaries allow one block at each end, so they take in whatever lies between two notes.
"""

import re

import numpy as np

from fanstyle.cleaning.notes.blocks import Blocks, runs_of
from fanstyle.cleaning.notes.edges import Edges, View
from fanstyle.cleaning.notes.prose_filter import ProseFilter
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
    "label",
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


def verse(view: View, odds: Floats, outside: Mask) -> Mask:
    """A poem says "I" and "you" as a note does, but not of stories and reviews."""
    shapes, is_short = view.paragraphs, view.wording.words <= _VERSE_WORDS
    is_labelled = np.any([shapes[name] for name in _LABELS], 0)
    talks_shop = (view.wording.fiction_cues > 0) & (odds > 0)
    # "Enjoy!" may stand right above the poem, and thanks right below it.
    frames = ((odds > _SURE) & (shapes["topics"] > 0)) | (
        (shapes["posting"] > 0) & (shapes["unstopped"] == 0)
    )
    found = np.zeros(len(odds), bool)
    stanzas = Blocks(view, is_short & ~is_labelled & ~talks_shop, view.follows_mark)
    for run in stanzas.slices((stanzas.sizes >= _LEAST_VERSES) & (stanzas.sum(outside) > 0)):
        inner = run.start + np.flatnonzero(~frames[run])
        if len(inner) >= _LEAST_VERSES:
            poem = slice(inner[0], inner[-1] + 1)
            found[poem] = _scans(view, poem)
    return found


def _scans(view: View, lines: slice) -> bool:
    words, shapes, texts = view.wording.words[lines], view.paragraphs, view.texts[lines]
    is_wrapped = words.mean() > _UNCAPITALISED_VERSE_WORDS and shapes["uncapitalised"][lines].mean() > 0.5
    later_words = [word for text in texts for word in text.split()[1:]]
    lists_titles = sum(map(str.istitle, later_words)) > _TITLE_SHARE * len(later_words)
    if is_wrapped or lists_titles or np.median(words) < _USUAL_VERSE_WORDS:
        return False
    runs_on = np.mean([text[-1:].isalnum() or text.endswith((",", ";")) for text in texts]) >= 0.5
    if len(words) == _LEAST_VERSES:  # as in a haiku, which neither chats nor ends its lines
        return bool(runs_on and not shapes["topics"][lines].any())
    return bool(runs_on or not np.median(shapes["topics"][lines]))


def story(blocks: Blocks, odds: Floats) -> Mask:
    """Long paragraphs that can only be story, and with them those that are likely to be."""
    view, shapes, words = blocks.view, blocks.view.paragraphs, blocks.view.wording.words
    is_announced = shapes["marker"] + shapes["label"] + shapes["announced"] > 0
    # Dialogue would show that a section is story, but only English speech is recognised.
    is_announced |= (shapes["enclosed"] > 0) & (view.foreignness[view.owners] <= _FOREIGN)
    likely: Mask = (odds < _LIKELY_STORY) & (view.wording.fiction_cues == 0) & ~is_announced
    # A note that retells the plot, or the author's week, scores low too.
    is_foreign = (view.foreignness[view.owners] > _FOREIGN) & (shapes["unusual_first_person"] < _OWN_VOICE)
    tells = (odds < _SURELY_STORY) | (shapes["spoken"] > 0.3) | is_foreign
    plain = likely & tells & (odds < _PLAINLY_STORY) & (words >= _STORY_WORDS)
    return likely & blocks.paragraphs_of(blocks.sum(words * plain) > _STORY_SHARE * blocks.sum(words))


def foreign_story(blocks: Blocks, odds: Floats) -> Mask:
    """Outside English, each paragraph needs a sign of its own, unless a mark sets its block apart."""
    view, shapes = blocks.view, blocks.view.paragraphs
    signs = view.wording.fiction_cues + sum(
        shapes[name] for name in ("marker", "label", "posting", "numbered")
    )
    is_plain: Mask = (signs == 0) & (shapes["unusual_first_person"] < _OWN_VOICE) & (odds < 0)
    is_open = (view.foreignness[blocks.owners] >= _FOREIGN) & ~blocks.is_set_apart
    return is_plain & (view.wording.words >= _SENTENCE_WORDS) & blocks.paragraphs_of(is_open)


def first_words(edges: Edges, odds: Floats, outside: Mask, is_doubtful: Mask) -> Mask:
    """Where a note runs straight into the story, doubtful paragraphs that read like story stay."""
    is_set_apart = edges.gaps[:-1].any(1) | edges.gaps[1:].any(1)
    signs = sum(edges.paragraphs[name] for name in ("topics", "label", "announced"))
    may_stay = is_doubtful & (odds < -_SURE) & (signs == 0) & ~is_set_apart
    found = np.zeros_like(outside)
    for run in runs_of(may_stay):
        found[run] = not outside[max(0, run.start - 1) : run.stop + 1].all()  # it borders on the story
    return found


def essay(view: View, prose_filter: ProseFilter) -> Mask:
    """The boundaries cannot tell where a note ends and other prose begins."""
    address, is_marked = view.wording.odds(prose_filter.address), view.paragraphs["marker"] > 0
    may_be_note = (address > 0) | is_marked
    is_essay = (view.sum(may_be_note) <= _MOST_NOTES_ON_ESSAY) & prose_filter.are_prose(view, ~may_be_note)
    is_announced = np.roll(is_marked, 1) & (view.paragraphs["announced"] > 0)
    return (address < _SURE) & ~is_marked & ~is_announced & is_essay[view.owners]


def narration(blocks: Blocks, odds: Floats) -> Mask:
    """Blocks of one sentence that only a story has, such as "Thanks for nothing, she thought."."""
    view, is_set_apart = blocks.view, blocks.is_set_apart
    found = (blocks.sizes == 1) & (view.paragraphs["marker"][blocks.starts] == 0)
    for block in found.nonzero()[0]:
        found[block] = _narrates(view, odds, blocks.starts[block], is_set_apart[block])
    return blocks.paragraphs_of(found)


def _narrates(view: View, odds: Floats, index: int, is_set_apart: bool) -> bool:
    text = view.texts[index]
    if len(text) > _LONGEST_SENTENCE:
        return False
    if _NARRATION.search(text):
        return True
    if is_set_apart or not _PLAIN_SENTENCE.fullmatch(text):
        return False
    cues = {name for name, counts in view.wording.cues.items() if counts[index]}
    is_past = "past" in cues or (cues <= _THIRD_PERSON_CUES and bool(_REGULAR_PAST.search(text)))
    # A story may speak of rights or thanks too, but only as its character's, and with no "I", "you" or "now".
    is_of_a_character = {"past", "third_person"} <= cues and len(cues - _THIRD_PERSON_CUES) == 1
    has_no_speaker = is_of_a_character and not cues & _SPEAKERS_CUES
    return is_past and (cues <= _NARRATORS_CUES or has_no_speaker) and bool(odds[index] < _SURE)

"""Where a text spells its author's pen name, and whether the author or the story is speaking there."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from fanstyle.cleaning.draft import ChapterDraft
from fanstyle.cleaning.notes.model import NoteModel
from fanstyle.cleaning.notes.sentences import Sentences

_NEAR = 60  # characters on either side of the name
_FARTHEST_SPEECH = 2000
_SURE, _PLAINLY_STORY = 1.0, -2.0  # log-odds
_INTRODUCES = re.compile(
    r"""\b(?:it['’]?s|it\sis|this\sis|this\shas\sbeen|here['’]s|i['’]?m|i\sam|tis|call\sme|my\sname\sis
        |soy|aquí|habla|c['’]est|ici|je\ssuis|hier\sist|ich\sbin|sono|qui|sou|aqui\sé|tu|это|с\sвами|saya|aku)
        (?:\s(?:me|moi|yo|io|eu|я|a|o|just|wieder|encore|снова|your\s\w+(?:\s\w+)?))?[\s,:]+$|我是$""",
    re.IGNORECASE | re.VERBOSE,
)
_SIGNS_OFF = re.compile(
    r"""(?:^|[.!?]\s)\W*(?:(?:much\s|lots\sof\s|with\s)?love|yours(?:\struly)?|cheers|hugs|xoxo|besos|bisous
        |saludos|eure?|(?:written\s|story\s)?by|(?:a\s)?(?:note|word|message)\sfrom)[\s,:]+$|[.!?]\s[~–—-]+\s?$""",
    re.IGNORECASE | re.VERBOSE,
)
_ANNOUNCES = re.compile(
    r",?\s(?:(?:is\s)?(?:here|back)|speaking|signing\s(?:off|out)|out|aquí|de\svuelta|ici|hier|qui|aqui|здесь)"
    r"(?:\s?[^\w\s]|$|\s(?:again|with|and|to)\b)",
    re.IGNORECASE,
)
_GREETS = re.compile(
    r"\b(?:hey+|hi+|hello|hiya|yo|howdy|greetings|hola|salut|coucou|bonjour|hallo|ciao|olá|oi|cześć|привет|halo"
    r"|again|signing|de nuevo|otra vez|encore|wieder|di nuovo|de novo|снова)\b"
    r"|大家好|こんにちは|こんばんは|안녕",
    re.IGNORECASE,
)
_AUDIENCE = re.compile(
    r"\b(?:guys|everyone|everybody|folks|y'all|lovelies|readers|chic[oa]s|a todos|tout le monde|à tous|leute"
    r"|a tutti|pessoal|всем)\b|大家",
    re.IGNORECASE,
)
_ADDRESSES = re.compile(
    r"\b(?:you|your|please|apologi[sz]es?|cliffhangers?|scene)\b|^[^:.]{3,40}: ", re.IGNORECASE
)
_AS_AUTHOR = re.compile(
    r"\b(?:your (?:\w+ ){0,2}(?:author|authoress|writer)|tumblr|deviantart|wattpad|ao3|livejournal|patreon)\b"
    r"|\b(?:follow|find) me on\b",
    re.IGNORECASE,
)
_NARRATOR_IS = re.compile(r"\b(?:i['’]?m|i am|call me|my name is) $", re.IGNORECASE)
_GOES_ON = re.compile(r" again,? (?:and|but|so) (?:the|an?|it|he|she|they)\b")
_THING = re.compile(r"\b(?:the|an?|his|her|their|that|el|la|le|una?|une|der|die|das)\s$", re.IGNORECASE)
_OPEN_SPEECH = re.compile(r"""[“«„「][^“”«»」]*$|(?:^|\s)['‘]\w(?:[^'’]|['’]\w)*$""")


@dataclass(frozen=True, eq=False)
class Line:
    chapter: ChapterDraft
    number: int
    text: str
    model: NoteModel

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences.of([(self.text, ())], self.model)[0]


class Mention:
    def __init__(self, line: Line, start: int, stop: int) -> None:
        self.line, self.span, self.written = line, (start, stop), line.text[start:stop]
        self._before, self._after = line.text[max(0, start - _NEAR) : start], line.text[stop : stop + _NEAR]

    @cached_property
    def is_spoken(self) -> bool:
        start = self.span[0]
        before = self.line.text[max(0, start - _FARTHEST_SPEECH) : start]
        opens_with_dash = self.line.text[:_NEAR].lstrip().startswith(("—", "–", "-"))
        return opens_with_dash or before.count('"') % 2 == 1 or bool(_OPEN_SPEECH.search(before[-300:]))

    @cached_property
    def is_introduction(self) -> bool:
        """As in "it's NAME again", "NAME here" or "Love, NAME"."""
        if self.is_spoken or self._after.startswith(("'s", "’s")) or self._is_narrators:
            return False
        signs_off = _SIGNS_OFF.search(self._before) and not self._after.lstrip()[:1].isalnum()
        return bool(signs_off or self.announces or _INTRODUCES.search(self._before))

    @property
    def _is_narrators(self) -> bool:
        """As in "My name is NAME." or "It's NAME again, and the roads are shut."."""
        is_bare = _NARRATOR_IS.search(self._before) and not self.greets
        return bool(is_bare or _GOES_ON.match(self._after)) and not self.addresses_readers

    @property
    def announces(self) -> bool:
        opens_clause = not self._before.rstrip()[-1:].isalnum() or bool(_GREETS.search(self._before[-10:]))
        return opens_clause and bool(_ANNOUNCES.match(self._after))

    @property
    def opens_sentence(self) -> bool:
        return self._before.rstrip()[-1:] in ("", ".", "!", "?")

    @property
    def greets(self) -> bool:
        return bool(_GREETS.search(self._before + " " + self._after))

    @property
    def addresses_readers(self) -> bool:
        """Whether its sentence, or one beside it, speaks to an audience or of the story as a story."""
        sentences, index = self.line.sentences, self._sentence
        near = slice(max(0, index - 1), index + 2)
        talks_shop = ((sentences.odds[near] > _SURE) & (sentences.fiction_cues[near] > 0)).any()
        around = f"{self._before} {self._after}"
        return bool(talks_shop or _AS_AUTHOR.search(around) or (self.greets and _AUDIENCE.search(around)))

    @property
    def points_to_author(self) -> bool:
        """Whether anything speaks for the author. A sentence that shows nothing either way is the story's."""
        sentences, index = self.line.sentences, self._sentence
        is_chatty = sentences.cues[index] or sentences.leaning[index] > _SURE or self.greets
        has_sign = self.is_introduction or is_chatty or _ADDRESSES.search(sentences.texts[index])
        return bool(has_sign or self.addresses_readers) and not self.is_told

    @property
    def is_in_note(self) -> bool:
        sentences, index = self.line.sentences, self._sentence
        return not self.is_spoken and bool(sentences.leaning[index] > _SURE and sentences.cues[index] > 0)

    @property
    def is_told(self) -> bool:
        """Whether the story speaks of somebody or something of this name."""
        if self._is_narrators:
            return True
        if self.is_introduction or self.is_in_note:
            return False
        if self.is_spoken or _THING.search(self._before):
            return True
        sentences, index = self.line.sentences, self._sentence
        cues, leaning = sentences.wording.cues, sentences.leaning[index]
        if sentences.cues[index] and leaning > _PLAINLY_STORY:
            return False
        limit = 0 if cues["past"][index] + cues["third_person"][index] else _PLAINLY_STORY
        return bool(leaning < limit and not _ADDRESSES.search(sentences.texts[index]))

    def note(self) -> tuple[int, int]:
        """The note that it is part of: its brackets, or its sentence and any like it on either side."""
        start, stop = self.span
        opened = re.search(r"[(\[][^()\[\]]*$", self._before)
        closed = re.match(r"[^()\[\]]*[)\]]", self._after)
        if opened and closed:
            return start - len(opened[0]), stop + len(closed[0])
        sentences, index = self.line.sentences, self._sentence
        first = index + 1 - sentences.note_length(range(index, max(-1, index - 8), -1))
        last = index + sentences.note_length(range(index, min(len(sentences.texts), index + 8)))
        return sentences.bounds[first], max(stop, sentences.bounds[last])

    @property
    def _sentence(self) -> int:
        return bisect_right(self.line.sentences.bounds, self.span[0]) - 1

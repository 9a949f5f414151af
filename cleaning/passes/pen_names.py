"""The pen name, in bylines and signatures; and in sentences, where it names the author and no character."""

import re
from collections.abc import Iterator
from itertools import islice

from fanstyle.cleaning.draft import ChapterDraft, Draft, Removal
from fanstyle.cleaning.notes.name_mentions import Line, Mention
from fanstyle.cleaning.notes.signatures import PenName, bare_letters

_LONGEST_LINE = 90
_EDGE = 4  # paragraphs; a short form counts as a signature only this near an end
_MOST_MENTIONS = 2  # outside notes; more make the name a character's
_RARE_LENGTH = 8  # letters; the words that notes are made of are shorter
_RARE_SPACES = 2  # a name of three words is hardly anybody else's
_LEAD_IN = re.compile(
    r"\W*+(?:(?:(?:an?|another)\s.{1,30}\s|written\s|story\s|escrito\s)?(?:by|por|par|von|oleh)\b"
    r"|(?:author|autora?|auteure?)\s?:|(?:love|yours|cheers|regards|sincerely|thanks|xoxo|besos)\b)",
    re.IGNORECASE,
)
_SIGNS = ("~", "-", "–", "—")


def mark(draft: Draft) -> None:
    name = PenName.of(draft.story.author_name)
    naming = [chapter for chapter in draft.chapters if name.may_be_in(chapter.remainder())]
    _mark_signatures(draft, name, naming)
    _mark_mentions(draft, name, naming)


def _mark_signatures(draft: Draft, name: PenName, naming: list[ChapterDraft]) -> None:
    found = []
    for chapter in draft.chapters:
        edges = {*islice(chapter.standing, _EDGE), *islice(reversed(chapter.standing), _EDGE)}
        for number in chapter.standing if chapter in naming else sorted(edges):
            text = chapter.standing[number]
            is_short = len(text) <= _LONGEST_LINE and text[-1] not in '"”?'
            if is_short and (signature := _signature(text, name, number in edges)):
                found.append((chapter, number, signature))
    if not found:
        return
    signed = {(id(chapter), number) for chapter, number, _ in found}
    story = "\n".join(
        text
        for one in draft.chapters
        for number, text in one.standing.items()
        if (id(one), number) not in signed
    )
    # A character signs letters too.
    in_story = {one: bool(_as_word(one).search(story)) for one in {signature for _, _, signature in found}}
    for chapter, number, signature in found:
        is_account = name.is_coined and bare_letters(signature) == bare_letters(name.name)
        if is_account or not in_story[signature]:
            chapter.remove_line(number, "author_name")


def _signature(text: str, name: PenName, at_edge: bool) -> str | None:
    """The name as the line writes it, if that is all that the line says."""
    lead_in = _LEAD_IN.match(text)
    rest = text[lead_in.end() :] if lead_in else text
    written = bare_letters(rest)
    if written not in name.short_forms:
        return None
    announced = bool(lead_in) or text.startswith(_SIGNS) or text.endswith("~")
    if written == bare_letters(name.name):
        is_signature = name.is_coined or announced or (at_edge and text[-1].isalnum())
    else:
        is_signature = at_edge and announced
    return rest.strip(" ,.:!*" + "".join(_SIGNS)) if is_signature else None


def _mark_mentions(draft: Draft, name: PenName, naming: list[ChapterDraft]) -> None:
    mentions = list(_mentions(draft, name, naming))
    if not mentions:
        return
    cast = (*draft.story.fandoms, *draft.story.characters)
    in_cast = any(name.spans_in(one) for one in cast)
    in_notes = {one for one in mentions if one.is_introduction or one.is_in_note}
    as_account = {one for one in mentions if name.is_coined and name.is_spelt_as_account(one.written)}
    if in_cast or (name.name.isalpha() and len(as_account - in_notes) > _MOST_MENTIONS):
        as_account = set()
    in_story = [one for one in set(mentions) - as_account - in_notes if not one.written.islower()]
    is_character = in_cast or len(in_story) > _MOST_MENTIONS or any(one.is_told for one in in_story)
    parts: dict[Line, list[Removal]] = {}
    for one in mentions:
        names_author = _names_author(one, name, is_character)
        if names_author or one in as_account:
            is_note = names_author and not draft.keep_notes and one in in_notes
            parts.setdefault(one.line, []).append(
                Removal(*one.note() if is_note else one.span, "author_name")
            )
    for line, in_line in parts.items():
        line.chapter.remove_parts(line.number, in_line)


def _mentions(draft: Draft, name: PenName, naming: list[ChapterDraft]) -> Iterator[Mention]:
    for chapter in naming:
        for number, text in chapter.standing.items():
            if name.may_be_in(text):
                line = Line(chapter, number, chapter.blanked(number), draft.model)
                yield from (Mention(line, *span) for span in name.spans_in(line.text))


def _names_author(mention: Mention, name: PenName, is_character: bool) -> bool:
    """The likelier it is that the name is a word or somebody else's, the more its sentence must say."""
    written = mention.written
    as_name = not written.islower() or written == name.name
    is_one_word = written.isalpha() and (written.istitle() or written.islower() or written.isupper())
    if is_character:
        return mention.is_introduction and (mention.addresses_readers or (mention.greets and not is_one_word))
    if as_name and not is_one_word:
        return not mention.is_told if written.count(" ") >= _RARE_SPACES else mention.points_to_author
    if mention.is_introduction:
        greets = mention.greets and (as_name or not is_one_word)
        return greets or mention.addresses_readers or (as_name and mention.announces)
    # Any word has a capital at the start of a sentence: "Hope you liked it."
    if mention.opens_sentence or written.islower():
        return as_name and len(written) >= _RARE_LENGTH and mention.is_in_note
    return mention.points_to_author


def _as_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")

"""Drops stories for what their source says, and flags chapters for what their notes say."""

from collections.abc import Iterator

from fanstyle.cleaning.draft import NOTE_REASONS, Removal
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.phrases import Phrases
from fanstyle.core.records.accounts import reason_for_no_author
from fanstyle.core.records.fandoms import is_crossover, reason_for_no_fandom
from fanstyle.core.records.stories import FICTIONPRESS, OWN_SOURCES, Story

# Only the notes reveal who else wrote a story, and in what other fandom.
_IN_NOTES = {
    "guest_author": Phrases(
        r"guest[ -](?:author|writer|chapter|written)|co-?(?:writ|wrote|author)"
        r"|collab(?:oration)?\b"
        r"|(?:chapter|part|scene|omake|one) (?:was|is) (?:\w+ )?written by (?!me\b|myself)"
        r"|(?:friend|sister|brother|beta) wrote (?:this|most|part)|i (?:have )?adopted this"
        r"|autora? invitad[oa]|coautora?|co-?écrit"
    ),
    "shared_account": Phrases(
        r"shared account|joint account|collab account|shar(?:e|es|ing) (?:this|an|my|our) account"
        r"|(?:two|both) of us (?:are )?(?:writ|wrote)|our (?:first |new )?(?:fic|fanfic)"
        r"|we (?:do not|don't) own|cuenta compartida|compte (?:commun|partagé)"
    ),
    "not_original": Phrases(
        r"i did(?: not|n't) write this|(?:story|fic) is(?: not|n't) mine"
        r"|not my (?:story|fic|work)\b|original (?:author|poster)|(?:an adaptation|a translation) of"
        r"|translated (?:from|by|with)|(?:historia|trama) no (?:me pertenece|es m[ií]a)"
        r"|es una (?:traducci|adaptaci)[oó]n|autora? original"
        r"|une traduction|uma tradução|người dịch",
        unspaced="授权翻译|授權翻譯|原文(?:地址|链接)",
    ),
    "mentions_crossover": Phrases(r"(?:cross-?over|x-?over)\b"),
}


def reason_to_exclude(story: Story, options: CleanOptions) -> str | None:
    is_own = story.source in OWN_SOURCES
    if reason := reason_for_no_author(story.author_id, story.author_name):
        return reason
    if _is_crossover(story, options):
        return "crossover"
    category = "" if story.fandom in options.merged_fandoms else story.fandom or ""
    if reason := reason_for_no_fandom(category, is_own=is_own):
        return reason
    if story.story_id.startswith(FICTIONPRESS) and not is_own:  # its breadcrumb names a genre
        return "no_fandom"
    if options.ratings and story.rating not in options.ratings:
        return "rating"
    return None


def _is_crossover(story: Story, options: CleanOptions) -> bool:
    is_stated = story.is_crossover and not is_crossover(story.fandoms)  # and not just read from the tags
    return is_stated or is_crossover(story.fandoms, options.merged_fandoms)


def flags_of(raw_text: str, removals: list[Removal]) -> Iterator[str]:
    spans = (raw_text[one.start : one.stop] for one in removals if one.reason in NOTE_REASONS)
    notes = "\n".join(spans).replace("’", "'").lower()
    return (flag for flag, phrases in _IN_NOTES.items() if phrases.occur_in(notes))

"""The words by which a note says what it is, in the site's commoner languages."""

import re
from collections.abc import Sequence

from fanstyle.cleaning.phrases import Phrases

_ABBREVIATION = r"(?:a\s?/\s?n|n\s?/\s?[at]|a\\n|n/d/a)\b(?!/)"
_SHORT = r"(?:(?-i:AN|NDA|NdA|Nda|NdT|NDT|NA)|a\.\s?n\.?|n\.\s?d?\.?\s?a\.?|t/n|e/n)\s?\d?\s?(?::|-\s|\)\s)"
_SPELT_OUT = r"""(?:
    (?:author|authoress|auther|writer|translator)(?:['’`]?s|s['’])?\s(?:end\s)?(?:notes?|comments?|corner|rant)
    |notas?\s(?:finales\s)?d(?:e\sla|el|e|a|o)\s(?:autora?|traductora?)|notas\sfina(?:les|is)
    |notes?\sde\s(?:l['’]auteure?|la\straductrice)|anmerkung\s(?:der\sautorin|des\sautors)
    |(?:note|nota|angolo)\sdell['’]aut(?:ore|rice)|catatan\s(?:penulis|author)|od\sautor(?:a|ki)
    |(?:примечание|от)\sавтора|lời\stác\sgiả|yazar\snotu|작가의\s말
)\b(?!\s(?:of|in|on|that|was|were|had|at)\b)|作者的[话話]|作者有[话話][要]?[说說]|[译譯]者?[注註]|[后後][记記][:：]|あとがき"""
_DISCLAIMER = r"(?:dis+cla?i?a?mers?|descargo\sde\sresponsabilidad|renuncia\sde\sderechos)\b"

OPENING_BRACKETS = "([{（【"

# To be used with IGNORECASE and VERBOSE.
MARKER = rf"(?:{_ABBREVIATION}|{_SHORT}|{_SPELT_OUT}|{_DISCLAIMER}\s?[:;–—-])"
BRACKETED_MARKER = rf"(?:{MARKER}|(?-i:AN\s)|an\s?:|not[ae]\s?:|author\s?:)"

_OPENING_MARKER = re.compile(
    rf"""(?!(?-i:Th|Wh))[^\w"“]{{0,12}}+(?:{MARKER}|{_DISCLAIMER}(?!\s(?-i:[a-hj-z])))""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENS_NO_MARKER = (
    '"“BFGHIJKMPRSUV'  # most paragraphs open so, or with "Th" or "Wh", and are spared the pattern
)
# A label names the part of the front or back matter that follows it. A story may have one too.
_SECTION = r"""(?:summary|synopsis|(?:foot|end)?notes|glossary|translations|references|sources|bibliography
    |acknowledge?ments?|review(?:er)?s?\s(?:responses?|replies|answers)
    |glosario|notas|anmerkungen|примечания)"""
# Without a colon, one of these may be a title.
_FIELD = r"""(?:blurb|prompts?|request(?:ed)?|challenge|pairings?|ships?|rat(?:ing|ed)|genres?|fandoms?
    |tags|warnings?|[tc]ws?|spoilers?|word\s?count|w/?c|beta(?:[\s-]?read(?:er)?|'?e?d)?|dedication|credits?
    |(?:foot|end)?note|edit|translation|reviews|reviewers|shout[\s-]?outs?|preview|teaser
    |resum(?:en|o)|résumé|sinops(?:is|e)|zusammenfassung|riassunto
    |advertencias?|avisos?|avertissements?|avvertiment[oi]|warnung(?:en)?|aclaraci(?:ón|ones)|nota
    |(?:autoren-?)?anmerkung|примечание|предупреждени[ея]|описание|chú\sthích|catatan)"""
_LABEL = re.compile(
    rf"""[^\w"]{{0,4}}+(?!(?:the|an?|s?he|his|her|one)\s)(?:[\w']++\s){{0,2}}?
    (?:{_SECTION}\W*$|(?:{_SECTION}|{_FIELD})(?:\s?\(s\)|\s\#?\d\d?|\s(?:used|by))?[!*\s]{{0,2}}(?:[:;]|-+\s))""",
    re.IGNORECASE | re.VERBOSE,
)
_DENIAL = Phrases(
    r"(?:do(?:n['’]?t|\snot)\sown|own\snothing|not\smine|belongs?\sto|property\sof|copyright"
    r"|pertenecen?|appartien\w+|pertencem?|gehör(?:t|en)|appartengono)\b",
    re.IGNORECASE,
)
_SAYS_DISCLAIMER = re.compile(_DISCLAIMER, re.IGNORECASE)
# A plain disclaimer gives something up, which is a work or its characters. These match lower case.
_GIVES_UP = Phrases(
    r"""(?:(?:do(?:n['’]?t|es\snot|esn['’]t|\snot)|never\swill|nor\sdo\si)\s(?:\w+\s)?(?:own|hold|claim)
        |(?:own|hold|have|claim|make|lay)\s(?:no\s(?:rights?|claims?|ownership|money|profit)|none\sof|nothing)
        |(?:not|n['’]t|none\s.{1,40}\s(?:is|are))\smine|belongs?\s(?:\w+\s)?to|(?:property|creations?)\sof
        |(?:is|are)\sowned\sby|rights\s(?:\w+\s){0,5}(?:go|reserved|remain)|no\scopyright
        |pertenecen?|no\s(?:son|es)\s(?:m[ií][oa]s?|de\smi)|propiedad\sde|no\s(?:soy\sdueñ[oa]|poseo)
        |appartien(?:nen)?t|sont\s(?:pas\s)?à|ne\spossède|pertencem?|não\ssão\smeus|gehör(?:t|en)
        |keine(?:rlei)?\srechte|appartengono|non\ssono\smiei|należą|принадлежат|bukan\smilik|(?:is|zijn)\sniet\svan\smij)\b""",
    re.VERBOSE,
    unspaced="不属于我|不屬於我",
)
_WORK = re.compile(
    r"""\b(?:characters|franchise|canon|fandom|copyrights?|trademarks?|(?:the|this)\s(?:series|show|anime|manga)
        |(?:books?|novels?)\s(?:or|and|nor)\s(?:the\s)?(?:films?|movies?)
        |personajes|personnages|personagens|personaggi|personages|figuren|charaktere|postacie|персонаж\w+|karakter)\b
        |人物|角色""",
    re.VERBOSE,
)
_OPENS_SPEECH = tuple("\"“«„—–'‘-")
_NARRATES = Phrases(r"(?:he|she|was|were|had|said|says)\b")
_IN_PERSON = re.compile(
    r"\b(?:i|mine|me|my|mir|mich|m[ií][oa]s?|je|moi|m['’]\w+|mi|miei|meus|mnie|мне|saya)\b|我"
)
_RENOUNCES = re.compile(
    r"i (?:(?:lay|make) no claims? (?:to|on)|(?:hold|own|claim) no (?:rights|ownership)) "
)
_DISOWNS = re.compile(r"I (?:do not|don['’]?t) own ")
_DISOWNS_TITLE = re.compile(rf"{_DISOWNS.pattern}(?:[A-Z][\w'’-]*+ ?)+(?:[.!]|, .{{3,40}} do(?:es)?\b|n?or )")
# "Mara belongs to Idris" may be a story's claim. An owner has a full name, or is a company.
_NAMES_OWNER = re.compile(
    r"(?!(?:The|This|That|My|Our|His|Her|Their|It|You|Everything|Nothing) )"
    r"(?:[A-Z][\w'’:!-]*+ (?:and |of |the )*)+"
    r"(?:belongs?|is (?:the )?property|is owned) (?:to|of|by) (?:the )?"
    r"(?:[A-Z]{2,}|[A-Z][\w.'’-]*+ [A-Z]|[A-Z]\w+,? (?:and )?not (?:to )?me\b)"
)
_CREDITS = re.compile(
    r"^(?:\w+\s){0,3}(?:characters|personajes|personnages|personagens|personaggi|figuren)\b"
)


def is_disclaimer(text: str, fandoms: Sequence[str] = ()) -> bool:
    """Whether it plainly denies owning the source, though it lacks the word "disclaimer"."""
    lower = text[:300].lower()
    if (disowns := _DISOWNS.match(text)) and text.startswith(tuple(filter(None, fandoms)), disowns.end()):
        return True
    if lower.startswith(_OPENS_SPEECH) or _NARRATES.occur_in(lower) or not _GIVES_UP.occur_in(lower):
        return False
    names_work = _WORK.search(lower) or any(len(name) > 3 and name in text for name in fandoms)
    if _DISOWNS_TITLE.match(text) or _NAMES_OWNER.match(text):
        return True
    if any(text.startswith(f"{name} belongs to ") for name in fandoms):
        return True
    return bool(_CREDITS.match(lower) or _RENOUNCES.match(lower) or (names_work and _IN_PERSON.search(lower)))


def opens_with_marker(text: str) -> bool:
    return text[:1] not in _OPENS_NO_MARKER and bool(_OPENING_MARKER.match(text))


def opens_with_label(text: str) -> bool:
    """Whether it opens as "Summary:" or "Glossary" does."""
    return bool(_LABEL.match(text))


def stands_alone(text: str) -> bool:
    """Whether it is only a marker or a label, whose note is the next paragraph."""
    opening = _OPENING_MARKER.match(text) or _LABEL.match(text)
    return opening is not None and not any(map(str.isalnum, text[opening.end() :]))


def marked_among(lines: dict[int, str]) -> list[int]:
    """The numbers of those that open with a marker. None is empty."""
    return [n for n, text in lines.items() if text[0] not in _OPENS_NO_MARKER and _OPENING_MARKER.match(text)]


def kind_of_note(text: str) -> str:
    """The reason under which a note is recorded."""
    denies = _SAYS_DISCLAIMER.search(opening := text[:120]) or _DENIAL.occur_in(opening)
    return "disclaimer" if denies or is_disclaimer(text) else "note"

"""Finds installed fonts for names in scripts that matplotlib's own font lacks."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from anyascii import anyascii
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_OWN = "DejaVu Sans"


def drawable(name: str) -> str:
    """A letter that no installed font has is romanised, and not drawn as a box."""
    return "".join(
        letter if letter.isascii() or _family_with(letter) else anyascii(letter) for letter in name
    )


def assign_fonts(figure: Figure) -> bool:
    """Give each text the fonts that it needs, and tell whether any needed another."""
    has_other_fonts = False
    for text in figure.findobj(Text):
        families = dict.fromkeys(_family_with(letter) for letter in text.get_text() if not letter.isascii())
        if others := [name for name in families if name and name != _OWN]:
            text.set_fontfamily([_OWN, *others, "sans-serif"])
            has_other_fonts = True
    return has_other_fonts


@cache
def _family_with(letter: str) -> str | None:
    if font_manager.get_font(font_manager.findfont(_OWN)).get_char_index(ord(letter)):
        return _OWN
    for path in _installed():
        with suppress(OSError, RuntimeError):  # a file that FreeType cannot read
            if (font := FT2Font(path)).get_char_index(ord(letter)) and font.scalable:
                _register(path)
                return font.family_name
    return None


@cache
def _installed() -> list[str]:
    """Upright sans-serif fonts first. matplotlib's list of fonts may be older than they are."""
    paths = font_manager.findSystemFonts()
    return sorted(
        paths, key=lambda path: ("Regular" not in Path(path).name, "Sans" not in Path(path).name, path)
    )


@cache
def _register(path: str) -> None:
    font_manager.fontManager.addfont(path)

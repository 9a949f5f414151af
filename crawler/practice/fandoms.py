"""The invented fandoms, each with a vocabulary that gives it away."""

from dataclasses import dataclass

from fanstyle.core.delimited import shipped_rows


@dataclass(frozen=True)
class Fandom:
    number: int
    section: str
    name: str
    characters: list[str]
    places: list[str]
    things: list[str]

    @property
    def slug(self) -> str:
        return "-".join("".join(letter if letter.isalnum() else " " for letter in self.name).split())

    @property
    def path(self) -> str:
        return f"/{self.section}/{self.slug}/"


# The names hold the separators that real ones do: a comma, an ampersand, a plus and a dash. Most places and
# things are common words, since the encoders see no others.
FANDOMS = tuple(
    Fandom(number, section, name, *map(str.split, vocabulary))
    for number, (section, name, *vocabulary) in enumerate(shipped_rows(__package__, "fandoms.tsv"), start=101)
)

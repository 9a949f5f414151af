"""Comparing two texts, with no candidates."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, path_of
from fanstyle.core.errors import Skipped

if TYPE_CHECKING:
    from fanstyle.models.attribution.fitting import Declined, Ratio
    from fanstyle.models.attribution.texts import Work

# The least ratio for each wording, after the scale that European forensic institutes use.
_STRENGTHS = {100: "moderately strong", 10: "moderate", 2: "weak"}


@dataclass(frozen=True)
class Comparison:
    files: list[str]
    tokens: list[int]  # of each text, without its notes
    likelihood_ratio: float | None  # above 1 it speaks for one author; None if it was declined
    bounds: list[float] | None  # the least and greatest ratio that texts of these lengths can get
    verdict: str  # in words
    declined: str | None  # `short`, `copy`, `language`, `unlike` or `kinds`
    skipped: tuple[Skipped, ...]


def compare(
    first: PathLike,
    second: PathLike,
    *,
    columns: Mapping[str, str] | None = None,
    calibration: PathLike | None = None,
) -> Comparison:
    """Say how much likelier the likeness of two texts is under one author than under two.

    Each may be in any format that `import_` reads. `calibration` is a file from `study_calibrate`.
    """
    from fanstyle.api.text_files import plainly_typed, read_one
    from fanstyle.models.attribution.fitting import Declined

    (a, unread), (b, also_unread) = (read_one(path_of(one), columns or {}) for one in (first, second))
    files, tokens, skipped = [a.place, b.place], [a.tokens, b.tokens], (*unread, *also_unread)
    found = _ratio(plainly_typed(a), plainly_typed(b), path_of(calibration) if calibration else None)
    if isinstance(found, Declined):
        return Comparison(files, tokens, None, None, f"No answer: {found.cause}.", found.reason, skipped)
    # More digits would claim more than the calibration knows.
    ratio, *bounds = (float(f"{one:.2g}") for one in (found.value, found.least, found.greatest))
    return Comparison(files, tokens, ratio, bounds, _in_words(ratio), None, skipped)


def _ratio(a: Work, b: Work, calibration: Path | None) -> Ratio | Declined:
    from fanstyle.api.text_files import language_of
    from fanstyle.models.attribution.calibration import Calibration
    from fanstyle.models.attribution.fitting import Declined, beyond_limits, likelihood_ratio
    from fanstyle.models.attribution.texts import share_text

    calibrated = Calibration.load(calibration)
    for work in a, b:
        if declined := beyond_limits(work, language_of([work]), work.place):
            return declined
    if share_text(a, b):
        return Declined("copy", "the texts have passages in common, and anyone can copy a text")
    return likelihood_ratio(calibrated, (a, b))


def _in_words(ratio: float) -> str:
    times, favoured, other = (ratio, "one author", "two") if ratio >= 1 else (1 / ratio, "two authors", "one")
    if not (strength := next((words for least, words in _STRENGTHS.items() if times >= least), None)):
        return "The texts support neither one author nor two."
    return (
        f"The texts give {strength} support for {favoured}: such a likeness is about "
        f"{float(f'{times:.2g}'):g} times as likely with {favoured} as with {other}."
    )

"""What a likeness is worth, as learnt on held-out authors, and the file that holds it: numbers alone."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import replacing
from fanstyle.models.attribution.evidence import Floats, candidate_terms, pair_terms, shared_likeness
from fanstyle.models.attribution.likeness import Likeness, StyleSpace
from fanstyle.models.invariant.background import SHIPPED, stored_background
from fanstyle.models.invariant.passages import Numbers

CALIBRATION_FORMAT = 1  # raise it when the terms change, and build the shipped calibration again
SHIPPED_CALIBRATION = Path(__file__).with_name("calibration.npz")
LANGUAGE = "en"

_BUILD_AGAIN = "`fanstyle study calibrate` makes one."


@dataclass(frozen=True)
class Scales:
    """Tables go by `lengths`, in passages, and are interpolated."""

    lengths: Floats
    candidates: Floats  # how many there were
    amounts: Floats  # of a candidate's known text, in passages
    # Candidates who share more may write an unknown kind of text. The next two have a warier row for them.
    most_shared: Floats
    fit_weights: Floats
    least_fits: Floats  # lengths x amounts x candidates: few strangers' texts fit any candidate so well
    ratio_weights: Floats
    ratio_bounds: Floats  # lengths x 2: the least and greatest logarithm that the authors can vouch for
    farthest: Floats  # for each length, the greatest squared distance from the centre
    widest_gap: Floats  # between the places of two texts of one kind

    def fits(self, likeness: Likeness, asked: Numbers, known: Numbers) -> Floats:
        """Asked texts x candidates. Under 0, a stranger could well have written the text."""
        wary = int(shared_likeness(likeness, known) > self.most_shared)
        amount = int(np.median(likeness.passages[known]))
        by_length = [
            _between(amount, self.amounts, [_between(len(known), self.candidates, row) for row in table])
            for table in self.least_fits[wary]
        ]
        least = _between(likeness.passages[asked], self.lengths, by_length)
        fits: Floats = candidate_terms(likeness, asked, known) @ self.fit_weights[wary] - least[:, None]
        return fits

    def bounds(self, likeness: Likeness, first: Numbers, second: Numbers) -> tuple[Floats, Floats]:
        shorter = np.minimum(likeness.passages[first], likeness.passages[second])
        least, greatest = (np.exp(_between(shorter, self.lengths, side)) for side in self.ratio_bounds.T)
        return least, greatest

    def ratios(self, likeness: Likeness, first: Numbers, second: Numbers) -> Floats:
        """How much likelier each pair's likeness is under one author than under two."""
        unbounded = np.exp(pair_terms(likeness, first, second) @ self.ratio_weights)
        ratios: Floats = np.clip(unbounded, *self.bounds(likeness, first, second))
        return ratios

    def lies_outside(self, likeness: Likeness, text: int) -> bool:
        return bool(likeness.squares[text] > _between(likeness.passages[text], self.lengths, self.farthest))

    def differ_in_kind(self, likeness: Likeness, first: int, second: int) -> bool:
        return bool(np.linalg.norm(likeness.places[first] - likeness.places[second]) > self.widest_gap)


def _between(count: int | Numbers, counts: Floats, values: Floats | Sequence[Floats]) -> Floats:
    return np.asarray(np.interp(np.log(count), np.log(counts), np.asarray(values)))


@dataclass(frozen=True)
class Calibration:
    space: StyleSpace
    scales: Scales

    def save(self, path: Path) -> None:
        arrays = {one.name: getattr(self.space, one.name).astype(np.float16) for one in fields(StyleSpace)}
        arrays |= vars(self.scales) | {"format_version": CALIBRATION_FORMAT, "features": _features_digest()}
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: Path | None = None) -> "Calibration":
        path = path or SHIPPED_CALIBRATION
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                made_for = stored["format_version"].item(), stored["features"].item()
                if made_for != (CALIBRATION_FORMAT, _features_digest()):
                    raise FanstyleError(f"{path} was made by another version of fanstyle. {_BUILD_AGAIN}")
                space = StyleSpace(*(stored[one.name].astype(np.float32) for one in fields(StyleSpace)))
                return cls(space, Scales(*(stored[one.name] for one in fields(Scales))))
        except OSError as error:
            raise FanstyleError(f"The calibration {path} cannot be read: {error.strerror}.") from error
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise FanstyleError(f"{path} is not a calibration. {_BUILD_AGAIN}") from error


def is_calibration_file(path: Path) -> bool:
    """Of any version."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "least_fits.npy" in archive.namelist()


def _features_digest() -> int:
    return int(digest(stored_background(SHIPPED).features, length=12), 16)

"""What the setting `background` means: which stored background may be used, and on which texts."""

from dataclasses import dataclass, replace
from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.models.invariant.background import (
    SHIPPED,
    SeenByBackgroundError,
    StyleBackground,
    stored_background,
)
from fanstyle.models.invariant.fingerprints import overlap
from fanstyle.models.invariant.passages import Passages

_NAMES = ("auto", "strict", "none", "shipped")


@dataclass(frozen=True)
class Choice:
    setting: str

    def __post_init__(self) -> None:
        if self.setting not in _NAMES and not self.setting.endswith(".npz"):
            raise ValueError(f"background must be {', '.join(_NAMES)} or a file that ends in .npz")

    @property
    def file(self) -> Path | None:
        if self.setting in _NAMES:
            return SHIPPED if self.setting in ("auto", "shipped") else None
        return Path(self.setting).expanduser()

    def stored(
        self, training: Passages, language: str | None, *, is_benchmark: bool
    ) -> StyleBackground | None:
        """`auto` does without one that does not suit. One that was asked for is refused."""
        if not self.file or (self.setting == "auto" and language != "en"):
            return None
        stored = stored_background(self.file)
        if language and stored.language != language:
            raise FanstyleError(
                f"The background {self.setting} is for the language {stored.language}, and the texts are "
                f"in {language}. Fit one with `fanstyle fit-background --language {language}`."
            )
        if not is_benchmark and self.setting not in _NAMES:
            # Outside a benchmark a user's own background may well hold the known works.
            return replace(stored, fingerprints=stored.fingerprints[:0])
        if not overlap(training, stored.fingerprints):
            return stored
        if self.setting != "auto":
            raise SeenByBackgroundError(self.setting)
        return None

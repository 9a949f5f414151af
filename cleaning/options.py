"""What a user may choose about cleaning."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from fanstyle.cleaning.merged_authors import MergedAuthors
from fanstyle.cleaning.notes.model import SHIPPED_MODEL, load_model
from fanstyle.core.digests import file_digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.workspace import Workspace

RATINGS = ("K", "K+", "T", "M")

# Any other option is recorded only if it is set, so that a new one does not make stored work stale.
_ALWAYS_RECORDED = ("keep_names", "threshold", "keep_typography", "ratings", "model")


@dataclass(frozen=True)
class CleanOptions:
    keep_names: bool = False  # authors and stories go by their names and ids, not by pseudonyms
    threshold: float | None = None  # the probability above which a paragraph is a note; None: the model's
    keep_typography: bool = False
    ratings: tuple[str, ...] = ()  # the ratings to keep; empty: all
    model: Path | None = None  # a retrained model file
    keep_notes: bool = False  # the passes that look for notes do not run
    merged_fandoms: dict[str, str] = field(default_factory=dict)  # tags of one group make no crossover
    merged_authors: MergedAuthors | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise FanstyleError(
                f"--threshold must lie strictly between 0 and 1, and is {self.threshold}. "
                "A lower one removes more."
            )
        given = {rating.strip().upper() for rating in self.ratings}
        if unknown := sorted(given.difference(RATINGS)):
            raise FanstyleError(
                f"There is no rating {unknown[0]!r}. Choose from {', '.join(RATINGS)}, or all alone."
            )
        # One spelling for one choice, so that the order of flags does not make finished work stale.
        object.__setattr__(self, "ratings", tuple(rating for rating in RATINGS if rating in given))
        if self.model is not None and not self.model.is_file():
            raise FanstyleError(
                f"There is no model file at {self.model}. "
                "Make one with `fanstyle clean --train FILE --model OUT`."
            )


def last_options(workspace: Workspace) -> CleanOptions | None:
    """The options of the last `clean`, unless it used another model than the one that is shipped now."""
    recorded = workspace.state()["clean"]["options"]
    options = options_of(recorded)
    return options if settings_of(options)["model"] == recorded["model"] else None


def options_of(settings: Row) -> CleanOptions:
    """The inverse of `settings_of`, but with the shipped model."""
    authors = settings.get("merged_authors")
    changed: Row = {"model": None, "merged_authors": authors and MergedAuthors(**authors)}
    return CleanOptions(**settings | changed)


def settings_of(options: CleanOptions) -> Row:
    """The options as they take effect. The model goes by its content, which may change under one path."""
    threshold = load_model(options.model).threshold
    model = file_digest(options.model or SHIPPED_MODEL)
    settings = asdict(options) | {"threshold": options.threshold or threshold, "model": model}
    return {name: value for name, value in settings.items() if value or name in _ALWAYS_RECORDED}

"""The passes, in their order. Each marks spans of a draft, and sees what the earlier ones have marked."""

from collections.abc import Iterable
from importlib import import_module

from fanstyle.cleaning.draft import Draft

# Modules of this folder, each with a function `mark(draft)`.
PASSES = (
    "separators",
    "headings",
    "inline_notes",
    "shared_lines",
    "edge_notes",  # its model is trained on what those above leave, so a change there calls for new training
    "marked_notes",
    "recurring_lines",
    "pen_names",
    "contacts",
)
NOTE_PASSES = ("inline_notes", "shared_lines", "edge_notes", "marked_notes", "recurring_lines")
BEFORE_MODEL = PASSES[: PASSES.index("edge_notes")]


def run_passes(draft: Draft, names: Iterable[str] = PASSES) -> None:
    for name in names:
        if not (draft.keep_notes and name in NOTE_PASSES):
            import_module(f"{__name__}.{name}").mark(draft)

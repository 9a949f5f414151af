"""The passes, in their order. Each marks spans of a draft, and sees what the earlier ones have marked."""

from collections.abc import Iterable, Sequence
from importlib import import_module

from fanstyle.cleaning.draft import Draft

# Modules of this folder, each with a function `mark(draft)`, or `mark_all(drafts)` where that is faster.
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


def run_passes(drafts: Sequence[Draft], names: Iterable[str] = PASSES) -> None:
    for name in names:
        module = import_module(f"{__name__}.{name}")
        due = [draft for draft in drafts if not (draft.keep_notes and name in NOTE_PASSES)]
        if hasattr(module, "mark_all"):
            module.mark_all(due)
        else:
            for draft in due:
                module.mark(draft)

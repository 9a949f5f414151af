"""The splits, results and backgrounds that hold forgotten text. A request to forget records them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Doomed:
    """Paths are relative to the workspace, and each has its name for the user."""

    instances: dict[str, str]
    results: dict[str, str]
    backgrounds: dict[str, list[str] | None]  # the stories that leave each; None if all of it goes

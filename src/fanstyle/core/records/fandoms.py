"""What is one fandom."""

from collections.abc import Sequence


def is_crossover(tags: Sequence[str]) -> bool:
    """Whether a story's own tags name more than one fandom."""
    return len(set(tags)) > 1

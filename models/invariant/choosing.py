"""Which background a training uses. It never holds the texts that are to be told apart."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache as remembered
from pathlib import Path

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.tokens import TOKENS_VERSION
from fanstyle.models.invariant.background import BACKGROUND_FORMAT, SHIPPED, StyleBackground

Labelled = tuple[Sequence[str], Sequence[str], Sequence[str], Sequence[str]]  # texts, authors, domains, works


class SeenByBackgroundError(FanstyleError):
    """A score would be too good: the background was fitted on the same works."""


@remembered
def shipped_background() -> StyleBackground:
    return StyleBackground.load(SHIPPED)


def fit_given(
    given: Labelled, barred_domains: Collection[str], language: str | None, cache: Path | None
) -> StyleBackground | None:
    """None if no author is left with two works, since only those show what moves with the subject."""
    rows = [
        (text, author, work)
        for text, author, domain, work in zip(*given, strict=True)
        if domain not in barred_domains
    ]
    if len({(author, work) for _, author, work in rows}) == len({author for _, author, _ in rows}):
        return None
    texts, authors, works = zip(*rows, strict=True)
    if cache is None:
        return StyleBackground.fit(texts, authors, works, language)
    path = cache / "invariant" / f"{digest(rows, language, BACKGROUND_FORMAT, TOKENS_VERSION)}.npz"
    with suppress(FanstyleError):
        return StyleBackground.load(path)
    fitted = StyleBackground.fit(texts, authors, works, language)
    own = path.with_suffix(f".{os.getpid()}.npz")  # another job may be writing the same background
    fitted.save(own)
    own.replace(path)
    return fitted

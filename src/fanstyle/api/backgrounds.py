"""Fitting a background for `invariant` on a user's corpus."""

import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from fanstyle.api.arguments import PathLike, path_of
from fanstyle.api.writing import changing
from fanstyle.core.errors import FanstyleError
from fanstyle.core.languages import language_code
from fanstyle.core.workspace import Folder, Workspace


@dataclass(frozen=True)
class FittedBackground:
    path: Path
    authors: int
    works: int
    features: int


def fit_background(
    to: PathLike, *, data: Folder = None, language: str = "en", workers: int | None = None
) -> FittedBackground:
    """Learn from the corpus what moves with the subject, for the setting `invariant.background`."""
    from fanstyle.core.quotes import fold_quotes
    from fanstyle.dataset.background import draw_background
    from fanstyle.dataset.texts import read_texts
    from fanstyle.models.invariant.choosing import fit_given
    from fanstyle.models.invariant.fingerprints import fingerprints_of

    path, code = path_of(to), language_code(language)
    if path.suffix != ".npz" or path.is_dir():
        raise FanstyleError(f"{path} is no name for a background. Name a file that ends in .npz.")
    if path.exists() and not _is_background(path):
        raise FanstyleError(f"{path} exists already and is no background, so it stays. Name a new file.")
    with changing(Workspace.open(data)) as workspace:
        rows, stories = draw_background(workspace, code, workers)
        authors, domains, works = ([row[name] for row in rows] for name in ("author", "fandom", "story"))
        fitted = fit_given(
            ([fold_quotes(row["text"]) for row in rows], authors, domains, works), (), code, None
        )
        if not fitted:
            raise FanstyleError(
                f"No author in {workspace.root} has two works of 500 tokens in the language {code}, and a "
                f"background is learnt from such. {workspace.command('stats')} shows the languages."
            )
        replace(fitted, fingerprints=fingerprints_of(text for _, text in read_texts(stories))).save(path)
    return FittedBackground(path, len(set(authors)), len(set(works)), len(fitted.features))


def _is_background(path: Path) -> bool:
    """Of any version."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {"header.npy", "fingerprints.npy"} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return False

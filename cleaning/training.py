"""Trains a note model on labelled chapters, and says how well it does on authors that it has not seen."""

from collections.abc import Sequence
from pathlib import Path

from fanstyle.cleaning.evaluation import Score, Tally, scores, tally
from fanstyle.cleaning.labelled import LabelledChapter, read_labelled
from fanstyle.cleaning.notes.fitting import FOLDS, fit, folds_by_author
from fanstyle.cleaning.notes.model import is_model_file
from fanstyle.core.errors import FanstyleError
from fanstyle.core.progress import progress


def train(paths: Sequence[Path], model_path: Path) -> list[Score]:
    """Write a model fitted to all the chapters, and return the cross-validated scores."""
    if model_path.is_dir() or model_path.resolve() in {path.resolve() for path in paths}:
        raise FanstyleError(f"The model would overwrite {model_path}. Name a new file with --model.")
    if model_path.exists() and not is_model_file(model_path):
        raise FanstyleError(
            f"{model_path} is no note model, and would be lost. Name a new file with --model."
        )
    chapters = [chapter for path in paths for chapter in read_labelled(path)]
    validated = cross_validate(chapters)
    with progress("Training"):
        model = fit(chapters)
    try:
        model.save(model_path)
    except OSError as error:
        raise FanstyleError(
            f"{model_path} cannot be written ({error.strerror}). Name another --model."
        ) from None
    return validated


def cross_validate(chapters: Sequence[LabelledChapter]) -> list[Score]:
    """Each chapter is scored by a model, threshold included, that has seen nothing by its author."""
    authors = {one.author or one.paragraphs for one in chapters if "story" in one.labels and not one.is_prose}
    if len(authors) < FOLDS:
        raise FanstyleError(
            f"Training needs chapters with story paragraphs by at least {FOLDS} authors. Label more chapters."
        )
    labelled, prose = ([one for one in chapters if one.is_prose == kind] for kind in (False, True))
    chapters, folds = labelled + prose, folds_by_author(labelled) + folds_by_author(prose)
    tallies: list[Tally] = []
    with progress("Cross-validating", FOLDS) as bar:
        for fold in range(FOLDS):
            model = fit([chapter for chapter, its in zip(chapters, folds, strict=True) if its != fold])
            tallies += (
                tally(chapter, model) for chapter, its in zip(chapters, folds, strict=True) if its == fold
            )
            bar.advance()
    return scores(tallies)

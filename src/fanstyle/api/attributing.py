"""Attributing a user's own texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.writing import changing
from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.storage.workspace import Folder, Workspace
from fanstyle.core.text.languages import language_code

if TYPE_CHECKING:
    from fanstyle.models.attribution.cross_validation import Accuracy, Trial
    from fanstyle.models.attribution.ranking import Ranking, Reason
    from fanstyle.models.attribution.texts import Work

_CALIBRATED = "invariant"
_LITTLE_TOKENS = 2500  # of a candidate


@dataclass(frozen=True)
class Attribution:
    """The answer for one file."""

    file: str
    author: str  # the likeliest candidate, even if none fits
    scores: dict[str, float]  # of every candidate, the likeliest first
    votes: list[str]  # the likeliest candidate for each passage along the text
    reasons: list[Reason]
    # `no_fit`, `uncalibrated`, `short`, `weak`, `language` or `known`, each with a sentence
    doubts: dict[str, str]


@dataclass(frozen=True)
class Attributed:
    files: list[Attribution]
    accuracy: Accuracy | None  # None if no candidate has two works
    notes: list[str]
    skipped: tuple[Skipped, ...]


def attribute(
    files: PathLike | Iterable[PathLike],
    *,
    known: PathLike,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    system: str = "invariant",
    settings: Mapping[str, object] | None = None,
    language: str | None = None,
    keep_typography: bool = False,
    device: str = "auto",
    calibration: PathLike | None = None,
) -> Attributed:
    """Rank the authors in `known` for each text in `files`. Both may be in any format that `import_` reads.

    `layout` says what the path of a known plain text means, and `columns` maps fields to a table's names.
    `settings` is like `{"invariant.background": "mine.npz"}`. The language is detected unless it is given.
    `calibration` is a file from `study_calibrate`. A ranking proves nothing, even without doubts.
    """
    from fanstyle.api.text_files import language_of, plainly_typed, read_disputed, read_known
    from fanstyle.core.progress import progress
    from fanstyle.models.attribution.calibration import Calibration
    from fanstyle.models.attribution.cross_validation import accuracy_of
    from fanstyle.models.attribution.fitting import Candidates, Declined
    from fanstyle.models.attribution.reliability import doubts_about
    from fanstyle.models.attribution.texts import Originals, training_sample

    chosen = _settings_of(system, settings or {}, device)
    calibrated = Calibration.load(path_of(calibration) if calibration else None)
    with progress("Reading"):
        disputed, unread = read_disputed(map(path_of, listed(files)), columns or {})
        works, skipped = read_known(path_of(known), columns or {}, layout, originals := Originals())
    twins = list(map(originals.of, disputed))
    works = training_sample(works)
    plain_works, plain_disputed = list(map(plainly_typed, works)), list(map(plainly_typed, disputed))
    if not keep_typography:
        works, disputed = plain_works, plain_disputed
    detected = language_of(works)
    language = language_code(language) if language else detected
    ranked = _ranked(system, chosen, works, disputed, language, device)
    candidates = Candidates(calibrated, plain_works, language) if system == _CALIBRATED else None
    no_calibration = Declined("system", f"the system {system} has no calibration, which {_CALIBRATED} has")
    answers = []
    with progress("Weighing doubts", len(disputed)) as done:
        for work, (ranking, reasons), twin in zip(plain_disputed, ranked.answers, twins, strict=True):
            found = language_of([work])
            own_language = language if found == detected else found
            fits = candidates.fits(work, own_language, ranking.author) if candidates else no_calibration
            doubts = doubts_about(work, ranking, fits, ranked.trials)
            if twin:
                doubts["known"] = (
                    f"Much of the text is that of {twin}, which was learnt: the answer shows nothing."
                )
            if "short" not in doubts and found != detected:
                doubts["language"] = (
                    f"The text seems to be in another language ({found}) than the known works."
                )
            answers.append(
                Attribution(work.place, ranking.author, ranking.scores, ranking.votes, reasons, doubts)
            )
            done.advance()
    notes = ranked.notes + _little_text(works)
    return Attributed(answers, accuracy_of(ranked.trials, works), notes, (*skipped, *unread))


def _settings_of(system: str, settings: Mapping[str, object], device: str) -> dict[str, Any]:
    from fanstyle.benchmarks.running.variants import variants_of
    from fanstyle.models.devices import resolve_device

    variant, *others = variants_of([system], settings)
    if any(other.system == variant.system for other in others):
        raise FanstyleError("attribute takes one value for each setting.")
    if not variant.attributes:
        raise FanstyleError(f"The system {system} only verifies pairs, and cannot rank candidates.")
    if device != "auto":
        resolve_device(device)
    return dict(variant.settings)


@dataclass(frozen=True)
class _Ranked:
    answers: list[tuple[Ranking, list[Reason]]]
    trials: list[Trial]
    notes: list[str]


def _ranked(
    system: str, settings: dict[str, Any], works: list[Work], disputed: list[Work], language: str, device: str
) -> _Ranked:
    from fanstyle.core.progress import progress
    from fanstyle.models.attribution.cross_validation import folds_of, trials_of
    from fanstyle.models.attribution.ranking import Ranker
    from fanstyle.models.invariant.system import Invariant
    from fanstyle.models.registry import make_system

    note, folds, answers, trials = None, folds_of(works), [], []
    if system == "invariant":
        named = ((work.place, work.passages) for work in (*works, *disputed))
        settings["background"], note = Invariant(**settings).background_for(named)
    with TemporaryDirectory() as cache, progress("Attributing", len(folds) + 2) as done:
        new_system = partial(make_system, system, settings)
        train = partial(Ranker, new_system, language=language, cache=Path(cache), device=device)
        try:
            ranker = train(works, disputed)
            done.advance()
            for left_out in folds:
                trials += trials_of(train, works, left_out)
                done.advance()
            for work in disputed:
                ranking = ranker.rank(work)
                answers.append((ranking, ranker.reasons(work, ranking)))
                done.advance(1 / len(disputed))
        except FanstyleError:
            raise
        except Exception as error:  # a user's system may raise anything
            raise FanstyleError(
                f"The system {system} failed on these texts ({type(error).__name__}: {error})."
            ) from error
    remark = getattr(ranker.system, "remark", None)
    return _Ranked(answers, trials, [note or f"{system} {remark}."] if note or remark else [])


def _little_text(works: Sequence[Work]) -> list[str]:
    tokens: Counter[str] = Counter()
    for work in works:
        tokens[work.author] += work.tokens
    little = [author for author, count in tokens.items() if count < _LITTLE_TOKENS]
    return [f"There are under {_LITTLE_TOKENS:,} known tokens by {', '.join(little)}."] if little else []


@dataclass(frozen=True)
class FittedBackground:
    path: Path
    authors: int
    works: int
    features: int


def fit_background(
    to: PathLike,
    *,
    data: Folder = None,
    books: PathLike | None = None,
    language: str = "en",
    workers: int | None = None,
) -> FittedBackground:
    """Learn from the corpus what moves with the subject, for the setting `invariant.background`.

    With `books`, a folder that `download_classics(pool=True)` filled, fit the shipped background again.
    """
    from fanstyle.core.text.tokens import fold_quotes
    from fanstyle.dataset.corpus.texts import read_texts
    from fanstyle.dataset.splits.background import draw_background
    from fanstyle.models.invariant.background import StyleBackground, is_background_file
    from fanstyle.models.invariant.fingerprints import fingerprints_of

    path, code = path_of(to), language_code(language)
    if path.suffix != ".npz" or path.is_dir():
        raise FanstyleError(f"{path} is no name for a background. Name a file that ends in .npz.")
    if path.exists() and not is_background_file(path):
        raise FanstyleError(f"{path} exists already and is no background, so it stays. Name a new file.")
    if books is not None:
        if data is not None or code != "en":
            raise FanstyleError(
                "--books takes English books and no workspace. Leave out --data and --language."
            )
        return _fit_on_pool(path, path_of(books))
    with changing(Workspace.open(data)) as workspace:
        rows, stories = draw_background(workspace, code, workers)
        authors, works = ([row[name] for row in rows] for name in ("author", "story"))
        if len(set(zip(authors, works, strict=True))) == len(set(authors)):
            raise FanstyleError(
                f"No author in {workspace.root} has two works of 500 tokens in the language {code}, and a "
                f"background is learnt from such. {workspace.command('stats')} shows the languages."
            )
        fitted = StyleBackground.fit([fold_quotes(row["text"]) for row in rows], authors, works, code)
        replace(fitted, fingerprints=fingerprints_of(text for _, text in read_texts(stories))).save(path)
    return FittedBackground(path, len(set(authors)), len(set(works)), len(fitted.features))


def _fit_on_pool(path: Path, folder: Path) -> FittedBackground:
    from fanstyle.crawler.classics.excerpts import read_excerpts
    from fanstyle.models.invariant.pretraining import pretrained

    excerpts = read_excerpts(folder)
    fitted = pretrained(excerpts)
    fitted.save(path)
    return FittedBackground(path, len(excerpts), sum(map(len, excerpts.values())), len(fitted.features))

"""Attributing a user's own texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.writing import changing
from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.storage.workspace import Folder, Workspace
from fanstyle.core.text.languages import language_code

if TYPE_CHECKING:
    from fanstyle.models.attribution.cross_validation import Accuracy
    from fanstyle.models.attribution.ranking import Reason
    from fanstyle.models.attribution.texts import Work

_LITTLE_TOKENS = 2500  # of a candidate


@dataclass(frozen=True)
class Attribution:
    """The answer for one file."""

    file: str
    author: str  # the likeliest candidate, even if none fits
    scores: dict[str, float]  # of every candidate, the likeliest first
    votes: list[str]  # the likeliest candidate for each passage along the text
    reasons: list[Reason]
    doubts: dict[str, str]  # `short`, `weak`, `no_fit`, `language` or `known`, each with a sentence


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
) -> Attributed:
    """Rank the authors in `known` for each text in `files`. Both may be in any format that `import_` reads.

    `layout` says what the path of a known plain text means, and `columns` maps fields to a table's names.
    `settings` is like `{"invariant.background": "mine.npz"}`. The language is detected unless it is given.
    """
    from fanstyle.api.text_files import plainly_typed, read_disputed, read_known
    from fanstyle.benchmarks.running.variants import variants_of
    from fanstyle.models.attribution.texts import Originals, training_sample
    from fanstyle.models.invariant.system import Invariant

    variant, *others = variants_of([system], settings or {})
    if others:
        raise FanstyleError("attribute takes one value for each setting.")
    disputed, unread = read_disputed(map(path_of, listed(files)), columns or {})
    works, skipped = read_known(path_of(known), columns or {}, layout, originals := Originals())
    twins = list(map(originals.of, disputed))
    works = training_sample(works)
    if not keep_typography:
        works, disputed = list(map(plainly_typed, works)), list(map(plainly_typed, disputed))
    detected = _language_of(works)
    language = language_code(language) if language else detected
    chosen, note = dict(variant.settings), None
    if system == "invariant":
        named = ((work.place, work.passages) for work in (*works, *disputed))
        chosen["background"], note = Invariant(**chosen).background_for(named)
    try:
        done = _answers(system, chosen, works, disputed, language)
    except FanstyleError:
        raise
    except Exception as error:  # a user's system may raise anything
        raise FanstyleError(
            f"The system {system} failed on these texts ({type(error).__name__}: {error})."
        ) from error
    for answer, work, twin in zip(done.files, disputed, twins, strict=True):
        if twin:
            answer.doubts["known"] = (
                f"Much of the text is that of {twin}, which was learnt: the answer shows nothing."
            )
        if "short" not in answer.doubts and (found := _language_of([work])) != detected:
            answer.doubts["language"] = (
                f"The text seems to be in another language ({found}) than the known works."
            )
    notes = [note] if note else done.notes
    return replace(done, notes=notes + _little_text(works), skipped=(*skipped, *unread))


def _answers(
    system: str, settings: Mapping[str, object], works: list[Work], disputed: list[Work], language: str
) -> Attributed:
    from fanstyle.models.attribution.cross_validation import accuracy_of, cross_validate
    from fanstyle.models.attribution.ranking import Ranker
    from fanstyle.models.attribution.reliability import doubts_about
    from fanstyle.models.registry import make_system

    new_system, answers = partial(make_system, system, settings), []
    with TemporaryDirectory() as cache:
        train = partial(Ranker, new_system, language=language, cache=Path(cache))
        ranker, trials = train(works, disputed), cross_validate(train, works)
        for work in disputed:
            ranking = ranker.rank(work)
            reasons, doubts = ranker.reasons(work, ranking), doubts_about(work, ranking, trials)
            answers.append(
                Attribution(work.place, ranking.author, ranking.scores, ranking.votes, reasons, doubts)
            )
    remark = getattr(ranker.system, "remark", None)
    return Attributed(answers, accuracy_of(trials, works), [f"{system} {remark}."] * bool(remark), ())


def _language_of(works: Sequence[Work]) -> str:
    from fanstyle.cleaning.language import detect_language

    return detect_language("\n".join(passage for work in works for passage in work.passages))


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
    to: PathLike, *, data: Folder = None, language: str = "en", workers: int | None = None
) -> FittedBackground:
    """Learn from the corpus what moves with the subject, for the setting `invariant.background`."""
    from fanstyle.core.text.tokens import fold_quotes
    from fanstyle.dataset.corpus.texts import read_texts
    from fanstyle.dataset.splits.background import draw_background
    from fanstyle.models.invariant.background import fit_given, is_background_file
    from fanstyle.models.invariant.fingerprints import fingerprints_of

    path, code = path_of(to), language_code(language)
    if path.suffix != ".npz" or path.is_dir():
        raise FanstyleError(f"{path} is no name for a background. Name a file that ends in .npz.")
    if path.exists() and not is_background_file(path):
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

"""Trains a note model on labelled chapters, and says how well it does on authors that it has not seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression

from fanstyle.cleaning.draft import Draft
from fanstyle.cleaning.notes.crf import Readings
from fanstyle.cleaning.notes.edges import FIRST_REACH, Edges, edges_of
from fanstyle.cleaning.notes.features import BUCKET_BITS, NgramWeights, Wording, readable
from fanstyle.cleaning.notes.model import WORDING_UNIT, NoteModel, is_model_file, load_model
from fanstyle.cleaning.notes.prose_filter import ProseFilter
from fanstyle.cleaning.passes import BEFORE_MODEL, run_passes
from fanstyle.cleaning.training.augmentation import (
    Passage,
    disguise,
    excerpt,
    invented_passages,
    recombine,
    retellings,
)
from fanstyle.cleaning.training.evaluation import Score, Tally, scores, tally
from fanstyle.cleaning.training.labelled import LEAKING_LABELS, LabelledChapter, read_labelled
from fanstyle.cleaning.training.marked import marked_chapters
from fanstyle.cleaning.word_hashes import Floats, Mask
from fanstyle.core.digests import digest, seeded
from fanstyle.core.errors import FanstyleError
from fanstyle.core.progress import progress
from fanstyle.core.storage.workspace import Workspace

FOLDS = 5

_FOLD_SEED = 0
_CHAPTERS_AT_ONCE = 32
_RECOMBINED = 320  # chapters in each fold
_RECOMBINED_WEIGHT = 0.2
_WORDING_C = 20.0
_PENALTY = 3.0
_PROSE_PARAGRAPHS = 6  # of each text of prose, for the prose filter's n-grams
_PROSE_WEIGHT = 0.25
_FILTER_C = 0.1
_FILTER_THRESHOLD = 0.1  # low, so that the prose filter sees more false blocks than it will meet
_THRESHOLDS = np.arange(1, 11) / 20
# Shares of note words left, of story words lost, and of chapters with a leak, that count as equally bad.
_TOLERATED = np.array([0.03, 0.005, 0.04])


def train(sources: Sequence[Path | Workspace], model_path: Path) -> list[Score]:
    """Write a model fitted to all the chapters, and return the cross-validated scores."""
    paths = [source for source in sources if isinstance(source, Path)]
    if model_path.is_dir() or model_path.resolve() in {path.resolve() for path in paths}:
        raise FanstyleError(f"The model would overwrite {model_path}. Name a new file with --model.")
    if model_path.exists() and not is_model_file(model_path):
        raise FanstyleError(
            f"{model_path} is no note model, and would be lost. Name a new file with --model."
        )
    chapters = [
        chapter
        for one in sources
        for chapter in (read_labelled(one) if isinstance(one, Path) else marked_chapters(one))
    ]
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
    placed = list(zip(labelled + prose, folds_by_author(labelled) + folds_by_author(prose), strict=True))
    tallies: list[Tally] = []
    with progress("Cross-validating", FOLDS) as bar:
        for fold in range(FOLDS):
            model = fit([chapter for chapter, its in placed if its != fold])
            tallies += (tally(chapter, model) for chapter, its in placed if its == fold)
            bar.advance()
    return scores(tallies)


@dataclass(frozen=True)
class _Example:
    edges: Edges
    odds: Floats
    prose_filter: ProseFilter  # its n-grams have not seen this text
    blocks: tuple[int, int] | None  # the labelled lengths at the front and the back; None for one long note
    weight: float
    note_words: Floats  # of each paragraph in view
    story_words: Floats
    all_story_words: int


def folds_by_author(chapters: Sequence[LabelledChapter]) -> list[int]:
    """A fold for each chapter. One without an author is taken for the only one by its author."""
    authors = [digest(_FOLD_SEED, chapter.author or chapter.paragraphs) for chapter in chapters]
    folds = {author: rank % FOLDS for rank, author in enumerate(sorted(set(authors)))}
    return [folds[author] for author in authors]


def fit(texts: Sequence[LabelledChapter]) -> NoteModel:
    """With too little prose among the texts to learn a prose filter from, the shipped prose filter stays."""
    chapters, prose = ([one for one in texts if one.is_prose == kind] for kind in (False, True))
    passages = invented_passages()
    folds = [*folds_by_author(chapters), *(number % FOLDS for number in range(len(passages)))]
    prose_folds = folds_by_author(prose)
    learns_filter = len(set(prose_folds)) == FOLDS
    if not learns_filter:
        prose, prose_folds = [], []
    paragraphs = _Paragraphs(chapters, passages, prose, folds + prose_folds)
    examples, prose_examples = [], []
    for fold in range(FOLDS):
        # The later stages must learn how far to trust the n-grams on text that those have not seen.
        model = paragraphs.fit(without_fold=fold)
        real = [one for one, its in zip(chapters, folds, strict=False) if its == fold]
        invented = passages[fold::FOLDS] + retellings()[fold::FOLDS]
        made = recombine(real, invented, _RECOMBINED, seeded("recombine", fold))
        rng = seeded("disguise", fold)
        made += [disguise(one, rng) for one in made[::4]] + [
            disguise(excerpt(one, rng), rng) for one in made[1::2]
        ]
        made += [excerpt(one, rng) for one in made[2:_RECOMBINED:8]]
        for some, weight in ((real, 1.0), (made, _RECOMBINED_WEIGHT)):
            examples += _examples(some, model, weight)
        unseen = [one for one, its in zip(prose, prose_folds, strict=True) if its == fold]
        prose_examples += _examples(unseen, model, _PROSE_WEIGHT)
    named = _fit_boundaries(examples)
    weights = np.array(list(named.values()))
    model = paragraphs.fit()
    if learns_filter:
        prose_filter = replace(model.prose_filter, weights=_fit_filter(examples + prose_examples, weights))
        model = replace(model, prose_filter=prose_filter)
    return replace(model, weights=named, threshold=_best_threshold(examples, weights))


class _Paragraphs:
    """Each paragraph's n-grams, with its kind and its fold."""

    def __init__(
        self,
        chapters: Sequence[LabelledChapter],
        passages: Sequence[Passage],
        prose: Sequence[LabelledChapter],
        folds: list[int],
    ) -> None:
        sources = [one.lines for one in chapters] + [one.lines for one in passages]
        sources += [[(text, "prose") for text in _ends(one.paragraphs)] for one in prose]
        matrices, labels, their_folds = [], [], []
        for fold, source in zip(folds, sources, strict=True):
            if lines := [line for line in source if line[1] in ("story", "prose", *LEAKING_LABELS)]:
                paragraphs, buckets, scales = Wording(readable(text for text, _ in lines)).ngrams()
                shape = (len(lines), 1 << BUCKET_BITS)
                matrices.append(sparse.csr_matrix((scales[paragraphs], (paragraphs, buckets)), shape))
                labels += [label for _, label in lines]
                their_folds += [fold] * len(lines)
        self._ngrams, self._folds = sparse.vstack(matrices, "csr"), np.array(their_folds)
        self._is_note, self._is_prose = np.isin(labels, LEAKING_LABELS), np.isin(labels, "prose")

    def fit(self, without_fold: int = -1) -> NoteModel:
        """A model that has only its n-gram weights so far."""
        seen = self._folds != without_fold
        if self._is_prose.any():
            prose_filter = ProseFilter(
                self._regress(seen, self._is_note), self._regress(seen, self._is_prose), {}
            )
        else:
            prose_filter = load_model().prose_filter
        return NoteModel(self._regress(seen & ~self._is_prose, self._is_note), {}, 0.5, prose_filter)

    def _regress(self, seen: Mask, outcome: Mask) -> NgramWeights:
        regression = LogisticRegression(
            C=_WORDING_C, solver="liblinear", dual=True, tol=0.01, max_iter=1000, random_state=0
        )
        ngrams, outcome = self._ngrams[seen], outcome[seen]
        # N-grams that tell the two kinds apart are penalised less (Wang and Manning 2012).
        within, without = (ngrams[side].getnnz(0) + 1.0 for side in (outcome, ~outcome))
        scales = np.sqrt(np.abs(np.log(within / within.sum() * without.sum() / without)) + 0.25)
        regression.fit(ngrams @ sparse.diags(scales), outcome)
        weights = np.rint(regression.coef_[0] * scales / WORDING_UNIT) * WORDING_UNIT
        return NgramWeights(weights, round(float(regression.intercept_[0]), 3))


def _ends(paragraphs: tuple[str, ...]) -> tuple[str, ...]:
    half = _PROSE_PARAGRAPHS // 2
    return paragraphs[:half] + paragraphs[half:][-half:]


def _examples(chapters: Sequence[LabelledChapter], model: NoteModel, weight: float) -> list[_Example]:
    drafts = [Draft(chapter.as_story(), model) for chapter in chapters]
    run_passes(drafts, BEFORE_MODEL)
    by_reach = defaultdict(list)
    for chapter, draft in zip(chapters, drafts, strict=True):
        if labels := [chapter.labels[number] for number in draft.chapters[0].standing]:
            blocks, reach = (_block_length(labels), _block_length(labels[::-1])), FIRST_REACH
            while reach < max(blocks) + 3:
                reach *= 2
            by_reach[reach].append((chapter, draft, blocks if "story" in labels else None))
    examples = []
    for reach, alike in by_reach.items():
        for start in range(0, len(alike), _CHAPTERS_AT_ONCE):
            some = alike[start : start + _CHAPTERS_AT_ONCE]
            found = edges_of([(draft.chapters[0], draft.story) for _, draft, _ in some], reach)
            for (chapter, _, labelled), edges in zip(some, found, strict=True):
                in_view = np.array([chapter.labels[number] for number in edges.numbers])
                notes, story = (
                    edges.wording.words * np.isin(in_view, one) for one in (LEAKING_LABELS, "story")
                )
                odds, filter_ = model.odds(edges.wording), model.prose_filter
                examples.append(
                    _Example(edges, odds, filter_, labelled, weight, notes, story, chapter.story_words)
                )
    return examples


def _readings(examples: list[_Example]) -> Readings:
    return Readings([one.edges for one in examples], [one.odds for one in examples])


def _block_length(labels: list[str]) -> int:
    return labels.index("story") if "story" in labels else len(labels)


def _fit_boundaries(examples: list[_Example]) -> dict[str, float]:
    readings, shares = _readings(examples), np.array([one.weight for one in examples])
    start = np.zeros(len(readings.names))
    blocks, whole = (np.zeros_like(one) for one in readings.probabilities(start)[:2])
    for number, example in enumerate(examples):
        if example.blocks:
            blocks[[0, 1], number, example.blocks] = example.weight
        else:
            whole[number] = example.weight
    labelled = readings.features(blocks, whole)

    def loss(weights: Floats) -> tuple[float, Floats]:
        blocks, whole, norms = readings.probabilities(weights)
        expected = readings.features(blocks * shares[:, None], whole * shares)
        total = _PENALTY * weights @ weights / 2 - labelled @ weights + shares @ norms
        return float(total), _PENALTY * weights - labelled + expected

    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7, "maxcor": 40}).x
    return dict(zip(readings.names, best.round(3).tolist(), strict=True))


def _fit_filter(examples: list[_Example], boundaries: Floats) -> dict[str, float]:
    rows, is_note, weights = [], [], []
    for one, probabilities in zip(examples, _readings(examples).note_probabilities(boundaries), strict=True):
        for block, features in one.prose_filter.blocks(one.edges, one.odds, probabilities, _FILTER_THRESHOLD):
            rows.append(features)
            is_note.append(one.note_words[block].any())
            weights.append(one.weight)
    if len(set(is_note)) < 2:
        return {"block": 1.0}  # the boundaries were never wrong, so every block passes
    regression = LogisticRegression(C=_FILTER_C, fit_intercept=False, solver="newton-cholesky")
    regression.fit([list(row.values()) for row in rows], is_note, weights)
    return dict(zip(rows[0], regression.coef_[0].round(3).tolist(), strict=True))


def _best_threshold(examples: list[_Example], weights: Floats) -> float:
    """The one with the least sum of squared errors, each kind measured by what is tolerated of it."""
    errors, totals = np.zeros((len(_THRESHOLDS), 3)), np.ones(3)
    for example, probabilities in zip(examples, _readings(examples).note_probabilities(weights), strict=True):
        removed = probabilities > _THRESHOLDS[:, None]
        left = ~removed @ example.note_words
        errors += example.weight * np.column_stack([left, removed @ example.story_words, left > 0])
        totals += example.weight * np.array([example.note_words.sum(), example.all_story_words, 1])
    return float(_THRESHOLDS[np.square(errors / totals / _TOLERATED).sum(1).argmin()])

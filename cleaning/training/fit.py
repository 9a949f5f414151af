"""Trains a note model on labelled chapters, and says how well it does on authors that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression

from fanstyle.cleaning.draft import Draft
from fanstyle.cleaning.notes.crf import Readings, readings
from fanstyle.cleaning.notes.features import BUCKET_BITS, FIRST_REACH, Edges, NgramWeights, Wording, readable
from fanstyle.cleaning.notes.model import WORDING_UNIT, NoteModel, is_model_file, load_model
from fanstyle.cleaning.notes.prose_filter import ProseFilter
from fanstyle.cleaning.passes import BEFORE_MODEL, run_passes
from fanstyle.cleaning.training.augmentation import Passage, disguise, excerpt, invented_passages, recombine
from fanstyle.cleaning.training.evaluation import Score, Tally, scores, tally
from fanstyle.cleaning.training.labelled import LEAKING_LABELS, LabelledChapter, read_labelled
from fanstyle.cleaning.word_hashes import Floats, Mask
from fanstyle.core.digests import digest, seeded
from fanstyle.core.errors import FanstyleError
from fanstyle.core.progress import progress
from fanstyle.core.text.tokens import count_words

FOLDS = 5

_FOLD_SEED = 0
_RECOMBINED = 160  # chapters in each fold
_RECOMBINED_WEIGHT = 0.25
_WORDING_C = 30.0
_PENALTY = 3.0
_PROSE_PARAGRAPHS = 6  # of each text of prose, for the prose filter's n-grams
_PROSE_WEIGHT = 0.25
_FILTER_C = 0.1
_FILTER_THRESHOLD = 0.1  # low, so that the prose filter sees more false blocks than it will meet
_THRESHOLDS = np.arange(1, 11) / 20
# Shares of note words left, of story words lost, and of chapters with a leak, that count as equally bad.
_TOLERATED = np.array([0.04, 0.006, 0.06])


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


@dataclass(frozen=True)
class _Example:
    edges: Edges
    odds: Floats
    prose_filter: ProseFilter  # its n-grams have not seen this text
    readings: Readings
    right: Floats  # the features of the labelled reading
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
        invented = passages[fold::FOLDS]
        made = recombine(real, invented, _RECOMBINED, seeded("recombine", fold))
        rng = seeded("disguise", fold)
        made += [disguise(one, rng) for one in made[::4]] + [
            disguise(excerpt(one, rng), rng) for one in made[1::2]
        ]
        for some, weight in ((real, 1.0), (made, _RECOMBINED_WEIGHT)):
            examples += [example for one in some if (example := _example(one, model, weight))]
        unseen = [one for one, its in zip(prose, prose_folds, strict=True) if its == fold]
        prose_examples += [example for one in unseen if (example := _example(one, model, _PROSE_WEIGHT))]
    weights = _fit_boundaries(examples).round(3)
    model = paragraphs.fit()
    if learns_filter:
        prose_filter = replace(model.prose_filter, weights=_fit_filter(examples + prose_examples, weights))
        model = replace(model, prose_filter=prose_filter)
    return replace(
        model,
        weights=dict(zip(examples[0].readings.names, weights.tolist(), strict=True)),
        threshold=_best_threshold(examples, weights),
    )


class _Paragraphs:
    """Each paragraph's n-grams, with its kind and its fold."""

    def __init__(
        self,
        chapters: Sequence[LabelledChapter],
        passages: Sequence[Passage],
        prose: Sequence[LabelledChapter],
        folds: list[int],
    ) -> None:
        sources = [list(zip(one.paragraphs, one.labels, strict=True)) for one in chapters]
        sources += [one.lines for one in passages]
        sources += [[(text, "prose") for text in _ends(one.paragraphs)] for one in prose]
        matrices, labels, their_folds = [], [], []
        for fold, source in zip(folds, sources, strict=True):
            if lines := [line for line in source if line[1] in ("story", "prose", *LEAKING_LABELS)]:
                paragraphs, buckets, scales = Wording([readable(text) for text, _ in lines]).ngrams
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
        regression.fit(self._ngrams[seen], outcome[seen])
        weights = np.rint(regression.coef_[0] / WORDING_UNIT) * WORDING_UNIT
        return NgramWeights(weights, round(float(regression.intercept_[0]), 3))


def _ends(paragraphs: tuple[str, ...]) -> tuple[str, ...]:
    half = _PROSE_PARAGRAPHS // 2
    return paragraphs[:half] + paragraphs[half:][-half:]


def _example(chapter: LabelledChapter, model: NoteModel, weight: float) -> _Example | None:
    draft = Draft(chapter.as_story(), model)
    run_passes(draft, BEFORE_MODEL)
    (marked,) = draft.chapters
    labels = [chapter.labels[number] for number in marked.standing]
    if not labels:
        return None
    front, back = _block_length(labels), _block_length(labels[::-1])
    reach = FIRST_REACH
    while reach < max(front, back) + 3:
        reach *= 2
    edges = Edges(marked, draft.story, reach)
    odds = model.odds(edges.wording)
    found = readings(edges, odds)
    right = found.front[front] + found.back[back] if "story" in labels else found.whole
    if right is None:
        return None
    in_view = np.array([chapter.labels[number] for number in edges.numbers])
    notes, story = (edges.wording.words * np.isin(in_view, some) for some in (LEAKING_LABELS, "story"))
    paragraphs = zip(chapter.paragraphs, chapter.labels, strict=True)
    all_story = sum(count_words(text) for text, label in paragraphs if label == "story")
    return _Example(edges, odds, model.prose_filter, found, right, weight, notes, story, all_story)


def _block_length(labels: list[str]) -> int:
    return labels.index("story") if "story" in labels else len(labels)


def _fit_boundaries(examples: list[_Example]) -> Floats:
    labelled = sum(example.weight * example.right for example in examples)

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, slope = _PENALTY * weights @ weights / 2 - labelled @ weights, _PENALTY * weights - labelled
        for example in examples:
            found = example.readings
            front, back, whole, norm = found.probabilities(weights)
            expected = front @ found.front + back @ found.back
            total += example.weight * norm
            slope += example.weight * (expected if found.whole is None else expected + whole * found.whole)
        return float(total), slope

    start = np.zeros(len(examples[0].right))
    best: Floats = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5, "maxcor": 40}
    ).x
    return best


def _fit_filter(examples: list[_Example], boundaries: Floats) -> dict[str, float]:
    rows, is_note, weights = [], [], []
    for one in examples:
        probabilities = one.readings.note_probabilities(boundaries)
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
    for example in examples:
        removed = example.readings.note_probabilities(weights) > _THRESHOLDS[:, None]
        left = ~removed @ example.note_words
        errors += example.weight * np.column_stack([left, removed @ example.story_words, left > 0])
        totals += example.weight * np.array([example.note_words.sum(), example.all_story_words, 1])
    return float(_THRESHOLDS[np.square(errors / totals / _TOLERATED).sum(1).argmin()])

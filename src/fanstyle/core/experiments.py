"""The experiments, one record each. Those of Bischoff et al. (section 6) are layouts of cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.sizes import Needs, Sizes

UNKNOWN_AUTHOR = "<UNK>"  # in an open set: none of the candidates

# As shares of the training size. At the paper's 200 chunks: 600 against 10, and 10 to 400 for the curve.
_MAJORITY, _MINORITY = 3, 1 / 20
_CURVE = (1 / 20, 1 / 8, 1 / 4, 1 / 2, 1, 2)


@dataclass(frozen=True)
class Role:
    """What one cell does in an instance."""

    takes: Needs  # chunks for training and validation, and the least for its test
    needs: Needs  # what it must be able to supply
    test: str = "test"


Cell = tuple[str, str, Role]  # an author's, in a fandom


@dataclass(frozen=True)
class Layout:
    """Who supplies what, in which fandom."""

    roles: tuple[dict[int, Role], ...]  # for each author, by the number of the fandom
    equal_tests: bool  # or each cell tests on all that training and validation leave
    train_steps: tuple[int, ...] = ()  # chunks per cell, for a learning curve
    experiment: str = ""  # `layout_of` fills it in

    @property
    def fandoms(self) -> int:
        return 1 + max(fandom for roles in self.roles for fandom in roles)

    @property
    def needs(self) -> list[Needs]:
        """The distinct needs of its cells, the largest first."""
        return sorted({role.needs for roles in self.roles for role in roles.values()}, reverse=True)

    def cells(self, authors: Sequence[str], fandoms: Sequence[str]) -> list[Cell]:
        return [
            (author, fandoms[number], role)
            for author, roles in zip(authors, self.roles, strict=True)
            for number, role in roles.items()
        ]

    @property
    def is_symmetric(self) -> bool:
        """Whether every author does the same in every fandom, so that their order is immaterial."""
        same = dict.fromkeys(range(self.fandoms), self.roles[0].get(0))
        return all(roles == same for roles in self.roles)


@dataclass(frozen=True)
class Experiment:
    """All that the stages know of an experiment. They ask these fields, and never test its name."""

    name: str
    title: str
    description: str
    sampler: Literal["layout", "candidates", "pairs", "leave-one-out", "pan"] = "layout"
    layout: Callable[[Needs, int], Layout] | None = None  # for so many authors
    arrangement: Literal["same", "separate", "unseen"] | None = None  # of the candidates' fandoms
    fold_labels: tuple[str, str] = ("", "")  # the label that a fold holds out, and the one that it keeps
    metric: Literal["macro_accuracy", "macro_f1", "auc"] = "macro_accuracy"
    resampled: Literal["sets of authors", "instances", "test authors"] = "sets of authors"  # for intervals
    is_from_corpus: bool = True  # or its problems are taken and scored as their makers published them
    is_default: bool = False
    is_probe: bool = False  # systems learn the fandom, not the author
    is_curve: bool = False  # each size of the training set has its own score
    is_balanced: bool = False  # the author says nothing about the fandom, so an encoder's vectors are probed
    shows_encoders: bool = False  # the report draws their training and their vectors

    @property
    def is_verification(self) -> bool:
        """Rows 2i and 2i+1 of a split are then a pair: did one author write both?"""
        return self.sampler == "pairs"


def _role(train: int, val: int, test: int, split: str = "test") -> Role:
    return Role((train, val, test), (train, val, test), split)


def _share(train: int, share: float) -> int:
    return max(1, round(train * share))


def _grid(size: int, role: Role) -> tuple[dict[int, Role], ...]:
    return (dict.fromkeys(range(size), role),) * size


def _rotation(size: int, own: Role, swapped: Role) -> tuple[dict[int, Role], ...]:
    return tuple({author: own, (author + 1) % size: swapped} for author in range(size))


def _traditional(needs: Needs, size: int) -> Layout:
    return Layout(_grid(size, _role(*needs)), equal_tests=True)


def _zero_knowledge(needs: Needs, size: int) -> Layout:
    # The swapped cells only test, but they are full cells, as in the paper's count of S2.
    swapped = Role((0, 0, needs[2]), needs, "test_swapped")
    return Layout(_rotation(size, _role(*needs), swapped), equal_tests=False)


def _high_imbalance(needs: Needs, size: int) -> Layout:
    train, val, test = needs
    rare = _role(_share(train, _MINORITY), 0, test, "test_swapped")
    return Layout(_rotation(size, _role(train * _MAJORITY, val, test), rare), equal_tests=False)


def _cross_fandom(needs: Needs, size: int) -> Layout:
    train, val, test = needs
    roles = tuple(known | {size: _role(0, 0, test)} for known in _grid(size, _role(train, val, 0)))
    return Layout(roles, equal_tests=True)


def _probe(needs: Needs, size: int) -> Layout:
    if size != 2:
        raise FanstyleError("A probe trains on one author and tests on another, so it takes no --authors.")
    train, _, test = needs
    roles = tuple({0: role, 1: role} for role in (_role(train, 0, 0), _role(0, 0, test)))
    return Layout(roles, equal_tests=True)


def _learning_curve(needs: Needs, size: int) -> Layout:
    train, val, test = needs
    steps = tuple(sorted({_share(train, share) for share in _CURVE}))
    return Layout(_grid(size, _role(steps[-1], val, test)), equal_tests=True, train_steps=steps)


def _same_fandom(needs: Needs, size: int) -> Layout:
    return Layout(({0: _role(*needs)},) * size, equal_tests=False)


def _separate_fandoms(needs: Needs, size: int) -> Layout:
    return Layout(tuple({author: _role(*needs)} for author in range(size)), equal_tests=False)


def _unseen_fandom(needs: Needs, size: int) -> Layout:
    train, val, test = needs
    roles = tuple({0: _role(0, 0, test), 1 + author: _role(train, val, 0)} for author in range(size))
    return Layout(roles, equal_tests=False)


# In the order of the report.
_ALL = (
    Experiment(
        "traditional",
        "Traditional attribution",
        "Each author is in each fandom, in training and in the test, so the fandom says nothing about the "
        "author.",
        layout=_traditional,
        is_default=True,
        is_balanced=True,
        shows_encoders=True,
    ),
    Experiment(
        "zero-knowledge",
        "Zero-knowledge swapping",
        "Training shows each author in one fandom only, so a system has zero knowledge of how they write "
        "elsewhere. The normal test keeps that pairing; in the swapped test the authors have changed "
        "fandoms.",
        layout=_zero_knowledge,
        is_default=True,
    ),
    Experiment(
        "high-imbalance",
        "High-imbalance swapping",
        "Training shows each author in one fandom, and for a few chunks in another. The normal test is in "
        "the first; the swapped test is in the second.",
        layout=_high_imbalance,
        is_default=True,
        shows_encoders=True,
    ),
    Experiment(
        "cross-fandom",
        "Cross-fandom attribution",
        "Training shows each author in each fandom. The test is in a fandom that training never showed.",
        layout=_cross_fandom,
    ),
    Experiment(
        "same-fandom",
        "Attribution within one fandom",
        "All authors write in one fandom, in training and in the test, so the fandom cannot help.",
        sampler="candidates",
        layout=_same_fandom,
        arrangement="same",
    ),
    Experiment(
        "separate-fandoms",
        "Attribution in separate fandoms",
        "Each author writes in a fandom of their own, in training and in the test, so the fandom is a full "
        "answer.",
        sampler="candidates",
        layout=_separate_fandoms,
        arrangement="separate",
    ),
    Experiment(
        "unseen-fandom",
        "Attribution in an unseen fandom",
        "All authors are tested in one fandom that training never showed. Each trains in another of their "
        "fandoms, and no two in the same one as far as the corpus allows.",
        sampler="candidates",
        layout=_unseen_fandom,
        arrangement="unseen",
    ),
    Experiment(
        "verification",
        "Verification",
        "Did one author write both texts? No test author is in training. In the normal test, pairs by one "
        "author are in one fandom and pairs by two authors in two; in the swapped test it is the other way "
        "round.",
        sampler="pairs",
        metric="auc",
        resampled="test authors",
    ),
    Experiment(
        "probe",
        "Domain probe",
        "The system learns to tell two fandoms apart from one author's text, and is tested on another's. A "
        "score near chance means that it sees little of the fandom. An encoder is frozen, was trained on "
        "other authors and fandoms, and gets a fresh head. The author probe is the control: it learns the "
        "two authors in one fandom and is tested in the other, so an empty vector would score at chance "
        "there too.",
        layout=_probe,
        is_probe=True,
    ),
    Experiment(
        "learning-curve",
        "Learning curve",
        "Traditional attribution with growing training sets. Chunks are counted over all cells.",
        layout=_learning_curve,
        is_curve=True,
    ),
    Experiment(
        "cross-topic",
        "Cross-topic attribution",
        "Each topic is held out in turn: the system is trained on the others and tested on that one.",
        sampler="leave-one-out",
        resampled="instances",
        fold_labels=("fandom", "genre"),
    ),
    Experiment(
        "cross-genre",
        "Cross-genre attribution",
        "Each genre is held out in turn: the system is trained on the others and tested on that one.",
        sampler="leave-one-out",
        resampled="instances",
        fold_labels=("genre", "fandom"),
    ),
    Experiment(
        "pan",
        "PAN's problems",
        "The cross-domain attribution problems of Kestemont et al., with their texts as they are.",
        sampler="pan",
        metric="macro_f1",
        resampled="instances",
        is_from_corpus=False,
    ),
    Experiment(
        "pan-verification",
        "PAN's pairs",
        "Did one author write both texts? These are pairs in the format of PAN 2020 and 2021, with their "
        "texts as they are.",
        sampler="pairs",
        metric="auc",
        resampled="test authors",
        is_from_corpus=False,
    ),
)
KNOWN_EXPERIMENTS = {experiment.name: experiment for experiment in _ALL}
EXPERIMENTS = tuple(experiment.name for experiment in _ALL if experiment.sampler == "layout")
CANDIDATE_EXPERIMENTS = tuple(experiment.name for experiment in _ALL if experiment.arrangement)
DEFAULT_EXPERIMENTS = tuple(experiment.name for experiment in _ALL if experiment.is_default)
S2_EXPERIMENT = "zero-knowledge"  # the paper's count S2 is of its instances
PAN_EXPERIMENT, PAN_PAIRS_EXPERIMENT = "pan", "pan-verification"  # what `sample --from` makes
ENCODER_EXPERIMENT = "traditional"  # a probe reads the encoders that were trained on its instances


def experiment_named(name: str) -> Experiment:
    """Splits that someone else made may be of an experiment that is not known here."""
    return KNOWN_EXPERIMENTS.get(name) or Experiment(name, name, "")


def layout_of(experiment: str, sizes: Sizes, authors: int = 2) -> Layout:
    design = experiment_named(experiment)
    if not (lay_out := design.layout):
        raise FanstyleError(f"There is no experiment {experiment!r}. Choose from {', '.join(EXPERIMENTS)}.")
    most = 100 if design.sampler == "layout" else 10_000
    if not 2 <= authors <= most:
        raise FanstyleError(f"--authors must lie between 2 and {most:,}, and is {authors}.")
    return replace(lay_out(sizes.needs, authors), experiment=experiment)

"""The experiments of Bischoff et al. (section 6) as layouts of cells: who supplies what, in which fandom."""

from collections.abc import Callable
from dataclasses import dataclass

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.sizes import Needs, Sizes

# As shares of the training size. At the paper's 200 chunks: 600 against 10, and 10 to 400 for the curve.
_MAJORITY, _MINORITY = 3, 1 / 20
_CURVE = (1 / 20, 1 / 8, 1 / 4, 1 / 2, 1, 2)


@dataclass(frozen=True)
class Role:
    """What one cell does in an instance."""

    takes: Needs  # chunks for training and validation, and the least for its test
    needs: Needs  # what it must be able to supply
    test: str = "test"


@dataclass(frozen=True)
class Layout:
    experiment: str
    roles: tuple[dict[int, Role], ...]  # for each author, by the number of the fandom
    equal_tests: bool  # or each cell tests on all that training and validation leave
    target: str = "author"
    train_steps: tuple[int, ...] = ()  # chunks per cell, for a learning curve

    @property
    def fandoms(self) -> int:
        return 1 + max(fandom for roles in self.roles for fandom in roles)

    @property
    def needs(self) -> list[Needs]:
        """The distinct needs of its cells, the largest first."""
        return sorted({role.needs for roles in self.roles for role in roles.values()}, reverse=True)

    @property
    def is_symmetric(self) -> bool:
        """Whether every author does the same in every fandom, so that their order is immaterial."""
        same = dict.fromkeys(range(self.fandoms), self.roles[0].get(0))
        return all(roles == same for roles in self.roles)


def _role(train: int, val: int, test: int, split: str = "test") -> Role:
    return Role((train, val, test), (train, val, test), split)


def _share(train: int, share: float) -> int:
    return max(1, round(train * share))


def _grid(size: int, role: Role) -> tuple[dict[int, Role], ...]:
    return (dict.fromkeys(range(size), role),) * size


def _rotation(size: int, own: Role, swapped: Role) -> tuple[dict[int, Role], ...]:
    return tuple({author: own, (author + 1) % size: swapped} for author in range(size))


def _traditional(needs: Needs, size: int) -> Layout:
    return Layout("traditional", _grid(size, _role(*needs)), equal_tests=True)


def _zero_knowledge(needs: Needs, size: int) -> Layout:
    # The swapped cells only test, but they are full cells, as in the paper's count of S2.
    swapped = Role((0, 0, needs[2]), needs, "test_swapped")
    return Layout("zero-knowledge", _rotation(size, _role(*needs), swapped), equal_tests=False)


def _high_imbalance(needs: Needs, size: int) -> Layout:
    train, val, test = needs
    rare = _role(_share(train, _MINORITY), 0, test, "test_swapped")
    return Layout(
        "high-imbalance", _rotation(size, _role(train * _MAJORITY, val, test), rare), equal_tests=False
    )


def _cross_fandom(needs: Needs, size: int) -> Layout:
    train, val, test = needs
    roles = tuple(known | {size: _role(0, 0, test)} for known in _grid(size, _role(train, val, 0)))
    return Layout("cross-fandom", roles, equal_tests=True)


def _probe(needs: Needs, size: int) -> Layout:
    if size != 2:
        raise FanstyleError("A probe trains on one author and tests on another, so it takes no --authors.")
    train, _, test = needs
    roles = tuple({0: role, 1: role} for role in (_role(train, 0, 0), _role(0, 0, test)))
    return Layout("probe", roles, equal_tests=True, target="domain")


def _learning_curve(needs: Needs, size: int) -> Layout:
    train, val, test = needs
    steps = tuple(sorted({_share(train, share) for share in _CURVE}))
    return Layout(
        "learning-curve", _grid(size, _role(steps[-1], val, test)), equal_tests=True, train_steps=steps
    )


_LAYOUTS: dict[str, Callable[[Needs, int], Layout]] = {
    "traditional": _traditional,
    "zero-knowledge": _zero_knowledge,
    "high-imbalance": _high_imbalance,
    "cross-fandom": _cross_fandom,
    "probe": _probe,
    "learning-curve": _learning_curve,
}
EXPERIMENTS = tuple(_LAYOUTS)
DEFAULT_EXPERIMENTS = EXPERIMENTS[:3]


def layout_of(experiment: str, sizes: Sizes, authors: int = 2) -> Layout:
    if experiment not in _LAYOUTS:
        raise FanstyleError(f"There is no experiment {experiment!r}. Choose from {', '.join(EXPERIMENTS)}.")
    if not 2 <= authors <= 100:
        raise FanstyleError(f"--authors must lie between 2 and 100, and is {authors}.")
    return _LAYOUTS[experiment](sizes.needs, authors)

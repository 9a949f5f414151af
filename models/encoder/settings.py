"""What can be set of an encoder. The paper gives the batch size, and no other number."""

from dataclasses import dataclass
from typing import Any, ClassVar

_WEIGHTINGS = ("class", "cell")


@dataclass(kw_only=True)
class Settings:
    """The defaults are the quick preset."""

    prefixes: int = 1  # 1 is Encoder 1
    beta_max: float = 0.5  # 0 switches the adversary off
    beta_smoothing: float = 0.5  # per epoch, which has eight times the steps of the paper's
    weighting: str = "class"
    domain_on_prefixes: bool = False
    restart: bool = False  # a new domain head after every epoch
    erase: bool = False  # after training, take what is left of the domain out of the vectors

    embedding: int = 16  # 0 is the one-hot input
    units: int = 16
    style: int = 32
    token_dropout: float = 0.2
    dropout: float = 0.3

    batch: int = 50
    rate: float = 0.005
    epochs: int = 20
    patience: int = 10
    splice: bool = True
    seed: int = 0

    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {
            **{"embedding": 0, "units": 128, "style": 64, "token_dropout": 0.1, "beta_smoothing": 0.9},
            **{"batch": 400, "rate": 0.001, "epochs": 200, "patience": 20, "splice": False},
        }
    }

    def __post_init__(self) -> None:
        least = {"prefixes": 1, "embedding": 0, "units": 1, "style": 2, "batch": 2, "epochs": 1}
        for name, value in (least | {"patience": 1, "seed": 0}).items():
            if getattr(self, name) < value:
                raise ValueError(f"{name} must be at least {value}")
        for name in ("beta_max", "beta_smoothing", "token_dropout", "dropout", "rate"):
            if not 0 <= getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 0 and below 1")
        if self.weighting not in _WEIGHTINGS:
            raise ValueError(f"weighting must be {' or '.join(_WEIGHTINGS)}")

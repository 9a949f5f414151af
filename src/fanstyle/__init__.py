"""Build cross-fandom authorship corpora, and measure how much of a model's accuracy is topic.

Each command is a function here. These names are the public interface; the modules behind them are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fanstyle.api.attributing import attribute, fit_background
    from fanstyle.api.benchmarking import benchmark, load_encoder
    from fanstyle.api.cleaning import clean, evaluate_cleaner, show_cleaning, train_cleaner
    from fanstyle.api.collecting import crawl, download_classics, import_, plan
    from fanstyle.api.comparing import compare
    from fanstyle.api.corpus import sql, stats
    from fanstyle.api.forgetting import forget
    from fanstyle.api.repairing import repair
    from fanstyle.api.reporting import report
    from fanstyle.api.sampling import build_dataset, count, sample, sweep
    from fanstyle.api.scoring import score
    from fanstyle.api.sharing import export, rebuild, verify
    from fanstyle.api.studies import study_calibrate, study_figure, study_nested, study_strangers
    from fanstyle.core.errors import FanstyleError, SiteRefusedError

__all__ = [
    "FanstyleError",
    "SiteRefusedError",
    "attribute",
    "benchmark",
    "build_dataset",
    "clean",
    "compare",
    "count",
    "crawl",
    "download_classics",
    "evaluate_cleaner",
    "export",
    "fit_background",
    "forget",
    "import_",
    "load_encoder",
    "plan",
    "rebuild",
    "repair",
    "report",
    "sample",
    "score",
    "show_cleaning",
    "sql",
    "stats",
    "study_calibrate",
    "study_figure",
    "study_nested",
    "study_strangers",
    "sweep",
    "train_cleaner",
    "verify",
]

_HOMES = (
    "core.errors",
    "api.attributing",
    "api.cleaning",
    "api.collecting",
    "api.comparing",
    "api.corpus",
    "api.benchmarking",
    "api.forgetting",
    "api.sampling",
    "api.repairing",
    "api.reporting",
    "api.scoring",
    "api.sharing",
    "api.studies",
)

# On first use, so that the command can take Ctrl-C in hand before anything slow is imported.
if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'fanstyle' has no attribute {name!r}")
        homes = (import_module(f"fanstyle.{home}") for home in _HOMES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))

    def __dir__():
        return __all__

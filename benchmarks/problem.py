"""An instance as systems see it: plain texts, and labels that give nothing away."""

from collections import Counter
from functools import cached_property

from fanstyle.core.background import background_rows
from fanstyle.core.files import Row
from fanstyle.core.instances import TEST_SPLITS, Instance
from fanstyle.core.pan import PAN
from fanstyle.core.quotes import fold_quotes
from fanstyle.models.word_lists import WordList, Written, word_list_for


def language_of(instance: Instance) -> str:
    language: str = instance.manifest.get("language") or instance.manifest["sampling"].get("language") or "en"
    return language


class Labels:
    """Classifiers break ties by the labels' order, so they get numbers, which no pseudonym key changes."""

    def __init__(self, instance: Instance, target: str) -> None:
        self.target, self._column = target, "fandom" if target == "domain" else "author"
        classes = instance.manifest[f"{self._column}s"]
        self.names = {f"{self._column} {number}": name for number, name in enumerate(classes)}
        self._labels = {name: label for label, name in self.names.items()}

    def of(self, rows: list[Row]) -> list[str]:
        """In an open set, a name that is no candidate's stays as it is."""
        names: list[str] = [row[self._column] for row in rows]
        return [self._labels.get(name, name) for name in names]


class Problem:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.authors, self.domains = Labels(instance, "author"), Labels(instance, "domain")
        self._word_lists: dict[tuple[tuple[str, int], ...], WordList] = {}

    @cached_property
    def train(self) -> list[Row]:
        return self.instance.rows("train")

    @cached_property
    def validation(self) -> list[Row]:
        return self.instance.rows("validation") if self.instance.has("validation") else []

    @cached_property
    def tests(self) -> dict[str, list[Row]]:
        return {
            test: self.instance.rows(split) for test, split in TEST_SPLITS.items() if self.instance.has(split)
        }

    @property
    def training_sets(self) -> list[list[Row]]:
        """One, or for a learning curve the first so many chunks of each cell."""
        taken: Counter[tuple[str, str]] = Counter()
        ranks = []
        for row in self.train:
            taken[row["author"], row["fandom"]] += 1
            ranks.append(taken[row["author"], row["fandom"]])
        steps = self.instance.manifest["train_steps"] or [len(ranks)]
        return [[row for row, rank in zip(self.train, ranks, strict=True) if rank <= step] for step in steps]

    def word_list(self, train: list[Row]) -> WordList:
        """Counted once for all the systems that learn from these rows."""
        key = tuple((row["story"], row["chunk"]) for row in train)
        if key not in self._word_lists:
            self._word_lists[key] = word_list_for(
                language_of(self.instance),
                self._written(train),
                lambda: self._written(background_rows(self.instance)),
            )
        return self._word_lists[key]

    def _written(self, rows: list[Row]) -> Written:
        return self.texts(rows), [row["author"] for row in rows]

    def texts(self, rows: list[Row]) -> list[str]:
        """PAN's are left as they are, so that scores compare with the published ones."""
        if self.instance.experiment == PAN:
            return [row["text"] for row in rows]
        return [fold_quotes(row["text"]) for row in rows]

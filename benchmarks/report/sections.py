"""What is shown of each table of scores, and in which order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fanstyle.benchmarks.report import wording
from fanstyle.benchmarks.report.published import PAPER_SCORES
from fanstyle.benchmarks.report.tables import (
    Sheet,
    author_sheet,
    comparison_sheet,
    metric_sheets,
    overview_sheet,
    score_sheet,
)
from fanstyle.benchmarks.scoring.comparisons import Comparison, comparisons_of, reference_of
from fanstyle.benchmarks.scoring.score_table import ScoreTable, SystemScores
from fanstyle.models.registry import entry_of


@dataclass(frozen=True)
class Section:
    table: ScoreTable
    title: str
    named_reference: str | None
    paper: bool

    def name(self, part: str = "") -> str:
        """Of its anchor, files and labels."""
        return "-".join(filter(None, (self.table.experiment, part, self.table.sampling_key)))

    @cached_property
    def reference(self) -> SystemScores | None:
        return reference_of(self.table, self.named_reference)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return comparisons_of(self.table, self.reference)

    @property
    def finding(self) -> str:
        return wording.finding(self.table, self.reference, self.comparisons)

    @cached_property
    def scores(self) -> dict[str, Sheet]:
        """By part of the name, like the next."""
        return {"": score_sheet(self.table, paper=self.paper)} | metric_sheets(self.table)

    @cached_property
    def gains(self) -> dict[str, Sheet]:
        sheets = {}
        if self.comparisons:
            sheets["comparisons"] = sheet = comparison_sheet(self.table, self.comparisons)
            sheet.notes.extend(self._choice_of_reference)
        if self.reference and (by_authors := author_sheet(self.table, self.reference)):
            sheets["by-authors"] = by_authors
        return sheets

    @property
    def _choice_of_reference(self) -> list[str]:
        row, asked = self.reference, self.named_reference
        if not row or (asked and row.is_called(asked)):
            return []
        why = (
            "the best baseline on these same scores" if entry_of(row.system).is_baseline else "the first row"
        )
        return [f"{asked} has no results here. " * bool(asked) + f"The reference, {row.name}, is {why}."]


def sections_of(
    tables: Sequence[ScoreTable], reference: str | None = None, paper: bool = False
) -> list[Section]:
    """Within an experiment, a table over all languages comes before those that it pools."""
    by_experiment = defaultdict(list)
    for table in tables:
        by_experiment[table.experiment].append(table)
    sections = []
    for own in by_experiment.values():
        has_languages, seen = len({table.languages for table in own}) > 1, []
        for table in sorted(own, key=lambda table: not table.is_pooled):
            where = "all languages" if table.is_pooled else f"language {''.join(table.languages)}"
            seen.append(title := table.design.title + f", {where}" * has_languages)
            title += f", sampling {seen.count(title)}" * (seen.count(title) > 1)
            sections.append(Section(table, title, reference, paper))
    return sections


def leading(sections: Sequence[Section]) -> Section:
    """The one whose finding opens the report: a swap test if there is one, and on the most instances."""
    return max(sections, key=lambda one: (bool(one.table.rows), one.table.has_swap, len(one.table.scored)))


def overviews(sections: Sequence[Section]) -> dict[str, Sheet]:
    """By name: for each sampling, the experiments of Bischoff et al. that ran on it, if there are several."""
    by_sampling = defaultdict(list)
    for section in sections:
        if section.table.experiment in PAPER_SCORES and section.table.rows:
            by_sampling[section.table.sampling_key].append(section.table)
    return {
        f"overview-{key}": overview_sheet(tables, paper=sections[0].paper)
        for key, tables in by_sampling.items()
        if len(tables) > 1
    }

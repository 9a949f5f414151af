"""What the report says in sentences. Each must be true whatever the scores are."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from fanstyle.benchmarks.scoring.comparisons import Comparison
from fanstyle.benchmarks.scoring.intervals import FEWEST_UNITS, Estimate
from fanstyle.benchmarks.scoring.score_table import (
    BACKGROUND_MARK,
    ELSEWHERE_MARK,
    TRANSDUCTIVE_MARK,
    Extent,
    ScoreTable,
    SystemScores,
)
from fanstyle.models.registry import entry_of

_LEVEL = 0.05


def number(value: float, *, signed: bool = False, digits: int = 1) -> str:
    return f"{value:+z.{digits}f}".replace("-", "−") if signed else f"{value:.{digits}f}"


def probability(p: float | None) -> str:
    return "–" if p is None else f"{p:.3f}" if p >= 0.001 else "<0.001"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def scored_unit(table: ScoreTable) -> str:
    return "pair" if table.design.is_verification else "chunk" if table.is_chunked else "text"


def extent(table: ScoreTable) -> str:
    found = Extent.of(table.scored.values(), _target(table))
    design = table.design
    kind = "test author" if design.is_verification else "author" if design.is_from_corpus else "candidate"
    chunks = counted(found.chunks, f"scored {scored_unit(table)}")
    return listed([counted(found.instances, "instance"), counted(found.authors, kind), chunks])


def sizes(table: ScoreTable) -> str:
    """What was really scored, and then what the sampler was asked for."""
    if not (instances := table.scored.values()):
        return f"Sampled with {table.sampling}."
    tests = [
        _span(one.tests.get((_target(table), test), 0) for one in instances)
        + f" in the {test} test" * table.has_swap
        for test in table.tests
    ]
    candidates = f"{_span(len(one.candidates) for one in instances)} candidates and "
    training = "up to " * table.design.is_curve + _span(one.training for one in instances)
    return (
        f"n = {extent(table)}. An instance has {candidates * (not table.design.is_verification)}{training} "
        f"training {scored_unit(table)}s, and is scored on {listed(tests)}. Sampled with {table.sampling}."
    )


def _target(table: ScoreTable) -> str:
    return "domain" if table.design.is_probe else "author"


def _span(counts: Iterable[int]) -> str:
    distinct = sorted(set(counts))
    return f"{distinct[0]:,}" + f" to {distinct[-1]:,}" * (len(distinct) > 1)


def marks(rows: Sequence[SystemScores]) -> Iterator[str]:
    if any(row.used_background for row in rows):
        yield f"{BACKGROUND_MARK} Also used a background: text by other authors, from outside the instance."
    if any(row.is_transductive for row in rows):
        yield f"{TRANSDUCTIVE_MARK} Used the test texts, without their labels."
    if any(row.is_from_elsewhere for row in rows):
        yield f"{ELSEWHERE_MARK} Predicted outside fanstyle, which cannot tell what the system was given."


def method(table: ScoreTable) -> str:
    if table.design.is_verification:
        units = "test authors, with every pair that holds a text of theirs"
    elif not table.design.is_from_corpus:
        units = "each problem and each candidate's texts, and takes problems to be independent"
    elif table.is_by_author:
        group = "fold" if table.resampled == "instances" else "set of authors"
        units = f"each author's test texts, and each {group}"
    else:
        units = "each author, and each set of authors, with all their instances"
    return f"Brackets hold 95% intervals from a jackknife that leaves out {units}."


def limits(table: ScoreTable) -> Iterator[str]:
    """Where an interval is missing, or says less than it seems to."""
    estimates = [row.interval("normal") for row in table.rows]
    if any(one.low is None for one in estimates):
        units = "tested authors" if table.is_by_author else "sets of authors"
        yield f"Too few {units} for some or all intervals and tests, which take {FEWEST_UNITS} or more."
    if fixed := sorted({author for one in estimates for author in one.fixed_authors}):
        yield f"Every instance has {listed(fixed)}, so the intervals hold only against {listed(fixed)}."
    if any(one.are_instances_fixed for one in estimates):
        held = "this training" if table.design.is_verification else "these fandoms"
        yield f"The intervals say how scores vary with the tested authors, and hold only for {held}."


def not_applicable(table: ScoreTable) -> Iterator[str]:
    """Systems with the same reason share a note."""
    for count, reason in dict.fromkeys(table.not_applicable.values()):
        systems = [system for system, own in table.not_applicable.items() if own == (count, reason)]
        verb = "do" if len(systems) > 1 else "does"
        yield f"{listed(systems)} {verb} not apply to {count} of the instances. {reason}"


def system_lines(rows: Sequence[SystemScores]) -> dict[str, str]:
    lines = {}
    for system in dict.fromkeys(row.system for row in rows):
        own = [row for row in rows if row.system == system]
        if any(row.is_from_elsewhere for row in own):
            line = "Predictions that were made elsewhere for these splits, and scored by fanstyle score."
        else:
            line = entry_of(system).description or "A system of your own, which fanstyle trained and ran."
        if any(row.preset == "quick" for row in own):
            line += " Its quick preset is a smaller network than the published one."
        if any(row.used_background for row in own):
            line += f" Where it is marked {BACKGROUND_MARK}, it also used other authors' text."
        lines[system] = line
    return lines


def finding(table: ScoreTable, reference: SystemScores | None, comparisons: Sequence[Comparison]) -> str:
    """The highest score on the hardest test, and whether it can be told from the reference's."""
    if not table.rows:
        return "No system applied to these instances."
    test, design = table.tests[-1], table.design
    largest = max(row.train_chunks or 0 for row in table.rows)
    rows = [row for row in table.rows if (row.train_chunks or 0) == largest]
    rows = [row for row in rows if row.target == "domain" or not design.is_probe]
    most = max(row.instances for row in rows)
    rivals = [row for row in rows if row.instances == most]
    best = max(rivals, key=lambda row: row.measured[test].mean)
    score = number(best.measured[test].mean)
    tied = [row.marked_name for row in rivals if number(row.measured[test].mean) == score]
    where = "On the swapped test" if table.has_swap else "On the test"
    where = "In telling fandoms apart" if design.is_probe else where
    where = f"With {largest:,} training chunks" if largest else where
    among = f" of the systems that ran on {counted(most, 'instance')}" * (len(rivals) < len(rows))
    what = f"the highest {table.metric}{among}," if len(rivals) > 1 else f"a mean {table.metric} of"
    said = f"{where}, {listed(tied)} {'have' if len(tied) > 1 else 'has'} {what} {score}%"
    if table.has_swap and len(tied) == 1:
        said += f", against {number(best.normal)}% on the normal test"
    said += f" (chance is {table.chance:.3g}%)." if table.chance else "."
    for one in comparisons:
        if one.row is best and one.measure == test and reference and one.reference.name == reference.name:
            said += f" {_verdict(one)}"
    if table.has_swap and (furthest := min(rivals, key=lambda row: row.measured["delta"].mean)) is not best:
        normal, swapped = (number(furthest.measured[test].mean) for test in table.tests)
        if float(swapped) < float(normal):
            said += f" The swap costs {furthest.marked_name} most: it falls from {normal}% to {swapped}%."
    return said


def source_of_gain(table: ScoreTable, reference: SystemScores, sets: Sequence[list[str]]) -> Iterator[str]:
    """How the best other system fares on the sets that are hard for the reference, and on the rest."""
    test = table.tests[-1]
    theirs = reference.measured[test]
    others = [row for row in table.rows if row is not reference and row.instances == len(table.scored)]
    hard = {name for own in sets if fmean(theirs.values[one] for one in own) < theirs.mean for name in own}
    if others and 0 < len(hard) < len(theirs.values):
        best = max(others, key=lambda row: row.measured[test].mean)
        gains = best.measured[test].minus(theirs).values
        low, high = (
            number(fmean(gain for name, gain in gains.items() if (name in hard) == side), signed=True)
            for side in (True, False)
        )
        yield (
            f"In the rows where {reference.name} is under its own mean, which have "
            f"{counted(len(hard), 'instance')}, the gain of {best.name} is {low}. On the other "
            f"{len(gains) - len(hard):,} it is {high}. Chance alone makes some gap, since the "
            "rows were divided by the reference's scores."
        )


def _verdict(comparison: Comparison) -> str:
    gap, p = comparison.difference, comparison.corrected_p
    side = "above" if gap.mean >= 0 else "below"
    said = f"That is {number(abs(gap.mean))} points {side} the reference, {comparison.reference.marked_name}"
    if p is None or gap.p is None:
        return f"{said}, on too few authors to test the difference."
    verdict = "is" if p < _LEVEL else "is not"
    return (
        f"{said}. Corrected for the number of tests, the difference {verdict} significant ({_range(gap)}, "
        f"raw p {_equals(gap.p)}, corrected p {_equals(p)})."
    )


def _range(gap: Estimate) -> str:
    ends = (number(end, signed=True) for end in (gap.low, gap.high) if end is not None)
    return f"95% interval {' to '.join(ends)}"


def _equals(p: float) -> str:
    return f"= {p:.3f}" if p >= 0.001 else "< 0.001"

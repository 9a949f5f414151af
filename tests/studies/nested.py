"""`invariant` against the paper's systems, with each pair's settings chosen on other authors.

    python -m tests.studies.nested WORKSPACE FOLDER [baselines] [invariant] [delta]

The workspace holds zero-knowledge instances. Scores are kept in the folder, and a killed run goes on.
"""

import sys
from functools import partial
from pathlib import Path
from statistics import fmean

from fanstyle.benchmarks.scoring.intervals import estimate
from fanstyle.core.digests import digest
from fanstyle.core.execution import run_units
from fanstyle.core.records.background import background_key
from fanstyle.core.storage.files import read_json, write_json
from fanstyle.models.registry import MODELS_VERSION, default_settings
from tests.studies.baselines import GRIDS, run_baseline
from tests.studies.delta import run_delta
from tests.studies.invariants import FEWER_CHUNKS, GRID, run_invariant
from tests.studies.problems import TESTS, load_table

PARTS = ("baselines", "invariant", "delta")


def run(data, out, parts, workers=None):
    """The rows of all the units that are done, by this run or an earlier one."""
    table = load_table(data, out)
    due = [unit for part in parts for unit in _units(table, part) if not _file(table, out, unit).exists()]
    run_units(partial(_run_unit, data, out), due, label="Studying", workers=workers)
    files = [_file(table, out, unit) for part in PARTS for unit in _units(table, part)]
    return [row for path in files if path.exists() for row in read_json(path)["rows"]]


def nested(rows, pairs):
    """One system's row for each instance, at the setting that does best where neither of its authors is."""
    chosen = {}
    for instance, pair in pairs.items():
        others = [row for row in rows if not set(pairs[row["instance"]]) & set(pair)]

        def merit(row, others=others):
            return sum(other["swapped"] for other in others if other["settings"] == row["settings"])

        chosen[instance] = max((row for row in rows if row["instance"] == instance), key=merit)
    return chosen


def report(rows, pairs):
    systems = {}
    for name in sorted({row["system"] for row in rows}):
        own = [row for row in rows if row["system"] == name]
        if {row["instance"] for row in own} == set(pairs):
            systems[name] = nested(own, pairs)

    def column(name, test):
        return {instance: row[test] for instance, row in systems[name].items()}

    def shown(values):
        found = estimate(values, pairs)
        return f"{found.mean:.1f}" + ("" if found.low is None else f" ({found.low:.1f} to {found.high:.1f})")

    yield "| System | normal | swapped | settings chosen |"
    for name, chosen in systems.items():
        settings = sorted({str(row["settings"] or "default") for row in chosen.values()})
        scores = " | ".join(shown(column(name, test)) for test in TESTS)
        yield f"| {name} | {scores} | {', '.join(settings)} |"
    if "invariant" not in systems or not set(GRIDS) & set(systems):
        return
    best = max(set(GRIDS) & set(systems), key=lambda name: (sum(column(name, "swapped").values()), name))
    compared = [name for name in systems if name.startswith("invariant")]
    for name in compared:
        gains = {one: value - systems[best][one]["swapped"] for one, value in column(name, "swapped").items()}
        yield f"Swapped, {name} less {best}: {shown(gains)}"
    names = [best, *(name for name in compared if "chunks" not in name)]
    yield f"| Pair | instances | {' | '.join(names)} |"
    for pair in sorted(set(pairs.values())):
        own = [instance for instance in pairs if pairs[instance] == pair]
        means = (fmean(systems[name][one]["swapped"] for one in own) for name in names)
        yield f"| {', '.join(pair)} | {len(own)} | {' | '.join(f'{mean:.1f}' for mean in means)} |"


def _units(table, part):
    """Each is a function of the table that gives rows of scores, and its further arguments."""
    if part == "baselines":
        for name, grid in GRIDS.items():
            for settings in [[one] for one in grid] if "k" in grid[0] else [grid]:
                yield run_baseline, name, settings
    else:
        for pair in sorted(set(map(table.pair, table.instances))):
            yield run_invariant if part == "invariant" else run_delta, pair


def _file(table, out, unit):
    work, *inputs = unit
    if work is run_invariant:
        background = background_key(next(iter(table.instances.values())))
        inputs += [GRID, FEWER_CHUNKS, default_settings("invariant"), background]
    return out / f"{work.__name__}-{digest(inputs)}-{MODELS_VERSION}.json"


def _run_unit(data, out, unit):
    table = load_table(data, out)
    write_json(_file(table, out, unit), {"rows": list(unit[0](table, *unit[1:]))})


def main(arguments):
    if len(arguments) < 2 or not set(arguments[2:]) <= set(PARTS):
        sys.exit(__doc__)
    data, out = map(Path, arguments[:2])
    rows, table = run(data, out, arguments[2:]), load_table(data, out)
    print(*report(rows, {instance: table.pair(instance) for instance in table.instances}), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])

"""What the report says of results whose values are known."""

import csv
import io
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest
from lxml import html
from scipy import stats

from fanstyle.api.reporting import write_report
from fanstyle.benchmarks.report.sections import sections_of
from fanstyle.benchmarks.report.table_files import table_files
from fanstyle.benchmarks.scoring.by_author import blocks_of, pair_shifts
from fanstyle.benchmarks.scoring.intervals import Measured, Unit
from fanstyle.benchmarks.scoring.summary import score_tables
from fanstyle.benchmarks.scoring.verification import verification_scores
from fanstyle.cli.reporting import print_report
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.samplings import FoldSampling, PairSampling, PanSampling
from fanstyle.core.storage.workspace import Workspace
from tests.benchmarks.report.stored import SAMPLING, answers, store

pytestmark = pytest.mark.figures

# Of each author's ten chunks in the swapped test, on four instances.
SWAPPED = {
    "svm": (3, 4, 7, 8),
    "invariant-plain": (7, 7, 8, 8),
    "invariant": (9, 8, 9, 9),
    "mine": (5, 5, 5, 6),
}


@pytest.fixture(scope="module")
def swapped(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("swapped"))
    workspace.create(synthetic=False)
    for system, hits in SWAPPED.items():
        given = {
            "used_background": system == "invariant",
            "scored_file": "a.csv" if system == "mine" else None,
        }
        for number, language in enumerate(("en", "en", "en", "fr")):
            pair = f"<b>{number}", f"李{number}"
            tests = {
                "normal": answers(dict.fromkeys(pair, 18), 20),
                "swapped": answers(dict.fromkeys(pair, hits[number])),
            }
            store(
                workspace,
                "zero-knowledge",
                str(number),
                system,
                tests,
                replace(SAMPLING, language=language),
                **given,
            )
    return workspace


def first(workspace, systems=(), reference=None, paper=False):
    return sections_of(score_tables(workspace, systems, reference), reference, paper)[0]


def texts(sheet):
    return [[" ".join([cell.text, *cell.asides]) for cell in row] for row in sheet.rows]


def test_languages_are_pooled_and_the_caption_has_the_sizes_that_were_scored(swapped):
    section = first(swapped)
    assert section.table.languages == ("en", "fr") and section.table.rows[0].swapped == pytest.approx(55)
    caption = section.scores[""].caption
    assert "4 instances, 8 authors and 240 scored chunks" in caption
    assert "40 in the normal test and 20 in the swapped test" in caption


def test_what_a_system_was_given_is_marked_everywhere(swapped, capsys):
    print_report(written := write_report(swapped))
    assert [len(written.tables), len(written.pooled)] == [2, 1]
    page = html.fromstring(written.path.read_bytes())
    names = [row[0].text for row in page.xpath("(//tbody)[1]/tr")]
    assert names == ["svm", "invariant-plain", "invariant ‡", "mine §"]
    assert (
        len(page.xpath("//dd")) == 4
        and not page.xpath("//b")
        and "cannot say what cleaning" in page.text_content()
    )
    assert "invariant ‡" in capsys.readouterr().out
    assert all(r"invariant $\ddagger$" in path.read_text() for path in swapped.tables.glob("*.tex"))
    with (swapped.tables / "scores.csv").open(encoding="utf-8") as file:
        marked = {(row["system"], row["background"]) for row in csv.DictReader(file)}
    assert marked == {(system, str(system == "invariant")) for system in SWAPPED}
    assert sorted(path.suffix for path in swapped.figures.iterdir()) == [".pdf"] * 3 + [".svg"] * 3


def test_a_second_report_replaces_only_its_own_figures(swapped):
    own = swapped.figures / "thesis-20240101.svg"
    own.parent.mkdir(exist_ok=True)
    own.write_text("<svg/>")
    write_report(swapped, ["svm"])
    drawn = [path.read_text() for path in swapped.figures.glob("zero*.svg")]
    assert own.read_text() == "<svg/>" and drawn and not any("invariant" in one for one in drawn)
    own.unlink()


def test_comparisons_have_the_raw_p_and_holms(swapped):
    section = first(swapped)
    rows = list(csv.DictReader(io.StringIO(table_files([section], {})["comparisons.csv"].decode())))
    (row,) = (
        one
        for one in rows
        if (one["system"], one["against"], one["measure"]) == ("invariant", "svm", "swapped")
    )
    assert float(row["p"]) == pytest.approx(
        stats.ttest_rel(SWAPPED["invariant"], SWAPPED["svm"]).pvalue, rel=1e-4
    )
    assert float(row["p_holm"]) > float(row["p"]) and "invariant-plain" in {one["against"] for one in rows}
    assert "invariant ‡ has the highest macro accuracy, 87.5%" in section.finding
    assert (
        "32.5 points above the reference, svm. Corrected for the number of tests, the difference is not"
        in section.finding
    )
    assert "mine § most: it falls from 90.0% to 52.5%" in section.finding


def test_a_reader_sees_where_a_gain_comes_from(swapped):
    sheet = first(swapped, ["invariant"], "svm").gains["by-authors"]
    assert texts(sheet)[0] == ["<b>0 and 李0", "1", "30.0", "90.0 (+60.0)"]
    assert "2 instances, the gain of invariant is +50.0. On the other 2 it is +15.0" in sheet.notes[-1]


def test_the_user_chooses_the_rows_the_reference_and_the_papers_figures(swapped):
    section = first(swapped, ["mine", "svm"], "invariant", paper=True)
    assert [row.system for row in section.table.rows] == ["mine", "svm", "invariant"]
    assert {one.reference.system for one in section.comparisons} == {"invariant"}
    assert [row[3].paper for row in section.scores[""].rows] == ["", "67.4", ""]
    assert not any(cell.paper for row in first(swapped).scores[""].rows for cell in row)
    for choice in ({"systems": ["nb"]}, {"reference": "nb"}):
        with pytest.raises(FanstyleError, match=r"no results of 'nb'.*svm, invariant-plain"):
            first(swapped, **choice)


def test_systems_that_tie_are_all_named(tmp_path):
    for system in ("svm", "nb"):
        store(Workspace(tmp_path), "traditional", "1", system, {"normal": answers({"a": 5, "b": 5})})
    assert "svm and nb have the highest macro accuracy, 50.0%" in first(Workspace(tmp_path)).finding


def test_one_instance_of_many_candidates_has_intervals_by_author(tmp_path):
    hits = {
        system: np.random.default_rng(seed).integers(2, 10, 100)
        for seed, system in enumerate(("svm", "delta"))
    }
    for system, own in hits.items():
        tests = {"normal": answers({f"a{n}": one for n, one in enumerate(own)})}
        store(Workspace(tmp_path), "same-fandom", "1", system, tests)
    section = first(Workspace(tmp_path), reference="svm")
    assert section.comparisons[0].difference.p == pytest.approx(
        stats.ttest_rel(hits["delta"], hits["svm"]).pvalue
    )
    sheet = section.scores[""]
    assert sheet.header[1:] == ["macro accuracy", "top-5 accuracy", "mean reciprocal rank"]
    assert all(cell.interval for cell in sheet.rows[0][1:]) and "only for these fandoms" in sheet.notes[-1]


@pytest.mark.parametrize(
    ("experiment", "sampling", "authors"),
    [("cross-topic", FoldSampling(), 4), ("pan", PanSampling("PAN", "1"), 20)],
)
def test_folds_share_their_authors_and_pans_problems_do_not(tmp_path, experiment, sampling, authors):
    for number in range(5):
        tests = {"normal": answers({"a": 2 + number, "b": 9, "c": 5, "d": 7})}
        store(Workspace(tmp_path), experiment, str(number), "svm", tests, sampling)
    (row,) = first(Workspace(tmp_path)).table.rows
    assert (row.extent.authors, row.interval("normal").groups) == (authors, min(5, authors))


def pairs(rng, authors=30, count=300):
    """Some authors are easier to recognise than others, and some resemble everyone."""
    ease, likeness = rng.normal(1, 0.7, authors), rng.normal(0, 0.35, authors)
    one = rng.integers(authors, size=count)
    other = np.where(np.arange(count) % 2, one, (one + rng.integers(1, authors, count)) % authors)
    scores = np.where(one == other, ease[one], likeness[one] + likeness[other]) + rng.normal(size=count)
    return [
        {"author": f"a{a}", "other_author": f"a{b}", "predicted": "same", "value": value}
        for a, b, value in zip(one, other, (1 / (1 + np.exp(0.5 - scores))).tolist(), strict=True)
    ]


def test_verification_has_every_score_on_both_tests(tmp_path):
    rng = np.random.default_rng(0)
    tests = {"normal": pairs(rng), "swapped": pairs(rng)}
    store(Workspace(tmp_path), "verification", "1", "ngram-cosine", tests, PairSampling(300))
    sheets = first(Workspace(tmp_path)).scores
    assert "1 instance, 30 test authors and 600 scored pairs" in sheets[""].caption
    for test, rows in tests.items():
        assert sheets[test].header[1:] == ["AUC", "c@1", "F0.5u", "F1", "Brier", "Cllr"]
        assert all(cell.interval for cell in sheets[test].rows[0][1:])
        scores = verification_scores(
            [row["author"] == row["other_author"] for row in rows], [row["value"] for row in rows]
        )
        assert sheets[test].rows[0][-1].text == f"{scores['cllr']:.2f}"


def test_intervals_over_test_authors_hold_their_level():
    rng, covered = np.random.default_rng(0), []
    truth = 100 * NormalDist().cdf(1 / np.sqrt(0.7**2 + 2 * 0.35**2 + 2))
    authors = frozenset(f"a{number}" for number in range(30))
    blocks = blocks_of(sorted(authors))
    for _ in range(300):
        rows = pairs(rng)
        same = [row["author"] == row["other_author"] for row in rows]
        auc = 100 * verification_scores(same, [row["value"] for row in rows])["auc"]
        without = {block: auc + 100 * shift for block, shift in pair_shifts(rows, blocks)["auc"].items()}
        found = Measured({"": auc}, {"": Unit(authors, authors)}, {"": 300}, without={"": without}).estimate
        covered.append(found.low <= truth <= found.high)
    assert np.mean(covered) >= 0.92

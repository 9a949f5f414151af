"""Every experiment with the encoders, and what is then stored and shown."""

import csv
import json
import shutil

import pytest
from lxml import html

import fanstyle
from fanstyle.core.records.instances import Instance
from fanstyle.core.storage.parquet import read_rows
from tests.corpora import rows

pytestmark = pytest.mark.figures

RUN = {
    "systems": ["svm", "encoder2", "encoder2-plain"],
    "settings": {"encoder2.epochs": 2, "encoder2-plain.epochs": 2},
    "device": "cpu",
    "workers": 1,
}


@pytest.fixture(scope="module")
def data(tmp_path_factory, _sampled_original):
    folder = shutil.copytree(_sampled_original, tmp_path_factory.mktemp("report") / "data")
    fanstyle.sample(data=folder, experiments=["traditional", "probe"], instances=18, workers=1)
    probe = next(
        one
        for one in map(Instance.read, sorted(folder.glob("splits/probe/*")))
        if one.manifest.encoder_instances
    )
    kept = {probe.folder, folder / "splits" / "traditional" / probe.manifest.encoder_instances[0]}
    for instance in set(folder.glob("splits/*/*")) - kept:
        if not instance.name.endswith(
            ("-01", "-02", "-03") if instance.parent.name == "traditional" else "-01"
        ):
            shutil.rmtree(instance)
    assert not fanstyle.benchmark(data=folder, **RUN).failed
    return folder


@pytest.fixture(scope="module")
def tables(data):
    return {table.experiment: table for table in fanstyle.report(data=data).tables}


@pytest.fixture(scope="module")
def page(data):
    return html.fromstring((data / "results" / "report.html").read_bytes())


def records(data, pattern):
    return [json.loads(path.read_text()) for path in sorted(data.glob(f"results/{pattern}/job.json"))]


def test_the_overview_holds_only_what_ran(page, tables):
    rows = {
        row[0].text: [cell.text_content().strip() for cell in row[1:]]
        for row in page.xpath("(//tbody)[1]/tr")
    }
    svm = tables["zero-knowledge"].rows[0]
    assert [name.split()[0] for name in rows] == ["svm", "encoder2-plain", "encoder2"]
    assert rows["svm"][1:3] == [f"{svm.normal:.1f}", f"{svm.swapped:.1f}"]
    assert rows["encoder2 (quick, epochs=2)"][1] == "n/a" and not page.find_class("paper")


def test_the_page_stands_alone_with_its_figures_reasons_and_warnings(page):
    assert len(page.xpath("//figure//svg")) == 6 + 2 * 2
    assert not page.xpath(
        "//script | //link | //@src | //@*[contains(name(), 'href')][not(starts-with(., '#'))]"
    )
    text = page.text_content()
    assert "encoder2 does not apply to 1 of the instances. Training shows each author in one domain" in text
    assert "Too few" in text and "without its adversary" in text and "Synthetic" not in text
    assert "Cleaning kept" in text


def test_the_csv_holds_the_means_of_the_results(data):
    with (data / "results" / "tables" / "scores.csv").open(encoding="utf-8") as file:
        row = next(csv.DictReader(file))
    query = "SELECT avg(macro_accuracy) FROM results WHERE experiment = 'traditional' AND system = 'svm'"
    assert float(row["low"]) <= float(row["mean"]) == pytest.approx(100 * rows(query, data)[0][0], abs=1e-3)


def test_a_job_records_how_it_was_made_and_keeps_its_encoder(data):
    record = records(data, "traditional/*/encoder2-plain-*")[0]
    instance = Instance.read(data / "splits" / "traditional" / record["instance"])
    assert (record["seed"], record["device"], record["preset"]) == (0, "cpu", "quick")
    assert record["data"] == instance.manifest.data and "torch" in record["versions"]
    (folder,) = data.glob(f"results/traditional/{instance.name}/encoder2-plain-*")
    said = fanstyle.load_encoder(folder).predict([row["text"] for row in instance.rows("test")])
    assert said == [row["predicted"] for row in read_rows(folder / "predictions.parquet")]


def test_probes_read_encoders_that_never_saw_their_authors_or_fandoms(data, tables):
    probing = [record for record in records(data, "probe/*/encoder2*") if record["probed"]]
    assert probing
    for record in probing:
        source = Instance.read(data / "splits" / record["probed"]).manifest
        assert {*source.authors, *source.fandoms}.isdisjoint([*record["authors"], *record["fandoms"]])
    assert [row.target for row in tables["probe"].rows] == ["domain"] * 3 + ["author"] * 3


def test_a_probe_trains_the_encoder_that_it_lacks_and_nothing_else(data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "copy")
    record = next(record for record in records(copy, "probe/*/encoder2*") if record["probed"])
    shutil.rmtree(copy / "results" / record["probed"])
    assert fanstyle.benchmark(data=copy, experiments="probe", **RUN).ran == 2


def test_forgetting_an_author_takes_encoders_their_probes_the_cache_and_the_tables(data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "copy")
    record = next(record for record in records(copy, "probe/*/encoder2*") if record["probed"])
    author = Instance.read(copy / "splits" / record["probed"]).manifest.authors[0]
    erased = fanstyle.forget(data=copy, authors=author)
    assert f"probe/{record['instance']}: {record['system']} ({record['variant']})" in erased.results
    assert not any(author in path.read_text() for path in copy.glob("results/**/*.json"))
    assert not any(copy.glob("cache/*")) and not (copy / "results" / "tables").exists()
    assert (data / "results" / "figures").exists() and not (copy / "results" / "figures").exists()

import fanstyle
from fanstyle.core.records.instances import JOB_RECORD
from fanstyle.core.storage.files import read_json


def test_a_sweep_on_a_swap_experiment(sampled, command, bert):
    settings = [f"model={bert}", "vocabulary=20,50", "epochs=2", "also_epochs=1", "rate=0.1"]
    flags = [flag for setting in settings for flag in ("--set", f"mhc-bert.{setting}")]
    chosen = ["--experiment", "zero-knowledge", "--system", "mhc-bert", "--workers", 1]
    assert command("benchmark", "--data", sampled, *chosen, *flags).status == 0
    rows = fanstyle.sql("FROM results", data=sampled).to_pylist()
    variants = {row["variant"] for row in rows}
    marked = {name for record in sampled.rglob(JOB_RECORD) for name in read_json(record)["transductive"]}
    assert len(variants) == 2 * 2 * 2
    assert marked == {name for name in variants if "normalise=U" in name}
    assert {row["test"] for row in rows} == {"normal", "swapped"}
    assert list((sampled / "cache").rglob("*.safetensors"))

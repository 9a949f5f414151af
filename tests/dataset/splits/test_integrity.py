import pytest

import fanstyle
from fanstyle.core.records.instances import Instance
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.dataset.splits.writer import write_instance


@pytest.fixture
def instance(sampled):
    return Instance.read(min(sampled.glob("splits/zero-knowledge/*")))


def causes(sampled):
    faults = fanstyle.verify(data=sampled, experiments="zero-knowledge", workers=1).faults
    return "\n".join(fault.cause for fault in faults)


def test_what_sample_exports_is_sound(sampled):
    verified = fanstyle.verify(data=sampled, workers=1)
    assert (verified.instances, verified.faults) == (12, ())


def share_a_story(splits):
    splits["test"][0]["story"] = splits["train"][0]["story"]


def copy_a_chunk(splits):
    splits["test"][0]["text"] = splits["train"][0]["text"]


def copy_a_chunk_with_edits(splits):
    words = splits["validation"][0]["text"].upper().split(" ")
    words[30] = "meanwhile"
    splits["test_swapped"][0]["text"] = " ".join(words)


def train_on_a_swapped_cell(splits):
    splits["train"].append(splits["test_swapped"][0] | {"story": "another"})


def lose_a_chunk(splits):
    splits["validation"].pop()


def shorten_a_chunk(splits):
    splits["train"][0]["text"] = "Too short."


def repeat_a_chunk(splits):
    splits["test"].append(splits["test"][0])


@pytest.mark.parametrize(
    ("plant", "expected"),
    [
        (share_a_story, "is in train and test"),
        (copy_a_chunk, "test has 1 near-duplicates"),
        (copy_a_chunk_with_edits, "test_swapped has 1 near-duplicates"),
        (train_on_a_swapped_cell, "and should have none"),
        (lose_a_chunk, "validation has 1 chunks"),
        (shorten_a_chunk, "not 100 tokens long"),
        (repeat_a_chunk, "1 chunks twice"),
    ],
)
def test_a_leak_is_found_even_if_the_manifest_vouches_for_it(sampled, instance, plant, expected):
    splits = {split: instance.rows(split) for split in instance.manifest.splits}
    plant(splits)
    write_instance(instance.folder, instance.manifest, splits)
    assert expected in causes(sampled)
    assert "hash" not in causes(sampled)


def test_an_edited_file_fails_its_hash(sampled, instance):
    write_parquet(instance.path("train"), instance.rows("train")[::-1], SPLIT)
    assert causes(sampled) == "train.parquet does not match its hash in the manifest"


def test_a_cut_file_is_named(sampled, instance, command):
    instance.path("test").write_bytes(instance.path("test").read_bytes()[:100])
    outcome = command("verify", "--data", sampled, "--workers", 1)
    assert outcome.status == 1
    assert f"{instance.path('test')} cannot be read" in outcome.err

import json

import pytest
from msgspec import to_builtins

import fanstyle
from fanstyle.core.records.instances import MANIFEST, Instance, exported_instances
from fanstyle.core.records.samplings import (
    FoldSampling,
    PanSampling,
    Sampling,
    read_sampling,
    stored_sampling,
)
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.workspace import Workspace


@pytest.mark.parametrize(
    "sampling",
    [Sampling(Sizes(), 3), FoldSampling(passages=2, chunk_words=9), PanSampling("whole documents", "ab")],
)
def test_a_sampling_is_read_as_it_was_stored(sampling):
    assert (
        read_sampling(json.loads(json.dumps(stored_sampling(sampling))) | {"rebuilt_from": "x"}) == sampling
    )


def test_a_caption_says_once_that_fandoms_were_merged():
    merged = {"a": "b"}
    for sampling in Sampling(Sizes(), merged_fandoms=merged), FoldSampling(merged_fandoms=merged):
        assert str(read_sampling(stored_sampling(sampling))).count("fandoms merged") == 1


def test_a_record_holds_all_of_its_manifest(sampled):
    for instance in exported_instances(Workspace(sampled)):
        assert to_builtins(instance.manifest) == json.loads((instance.folder / MANIFEST).read_text())


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        ({"authors": "Ann"}, "authors"),
        ({"stories": {"s": {}}}, "sha256"),
        ({"sampling": {"sizes": {"chunk_words": 0}}}, "--chunk-words"),
        ({"sampling": {"sizes": {}, "seed": "x"}}, "seed"),
    ],
)
def test_a_damaged_manifest_is_named_with_the_place(sampled, tmp_path, damage, place):
    manifest = to_builtins(exported_instances(Workspace(sampled))[0].manifest)
    (tmp_path / MANIFEST).write_text(json.dumps(manifest | damage))
    with pytest.raises(fanstyle.FanstyleError, match=f"{MANIFEST} is damaged .*{place}"):
        Instance.read(tmp_path)

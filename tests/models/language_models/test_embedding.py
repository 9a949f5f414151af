import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch.nn.functional import normalize

from fanstyle.benchmarks.running.variants import variants_of
from fanstyle.core.errors import FanstyleError
from fanstyle.models.language_models.embedding import Embedding
from fanstyle.models.language_models.hub import Transformer
from tests.models import tiny


@pytest.fixture
def folder(bert, tmp_path):
    return shutil.copytree(bert, tmp_path / "model")


@pytest.fixture(scope="module")
def states(bert):
    """A text's last layer, from transformers alone."""
    from transformers import AutoModel, AutoTokenizer

    tokeniser, network = AutoTokenizer.from_pretrained(bert), AutoModel.from_pretrained(bert)
    return lambda text: network(**tokeniser(text, return_tensors="pt")).last_hidden_state[0].detach()


def write_modules(folder, **configs):
    listed = [{"path": kind, "type": f"sentence_transformers.models.{kind}"} for kind in configs]
    (folder / "modules.json").write_text(json.dumps(listed))
    for kind, config in configs.items():
        (folder / kind).mkdir()
        (folder / kind / "config.json").write_text(json.dumps(config))


def assert_vectors(folder, texts, expected):
    found = Embedding(model=str(folder)).open().transform(texts)
    np.testing.assert_allclose(found, normalize(torch.stack(expected)), atol=1e-3)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        (None, lambda rows: rows.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda rows: rows[0]),
        ({"pooling_mode": "weightedmean"}, lambda rows: sum(n * row for n, row in enumerate(rows, 1))),
        ({"pooling_mode": ["lasttoken", "max"]}, lambda rows: torch.cat([rows[-1], rows.amax(0)])),
    ],
)
def test_the_models_own_pooling_is_used_and_padding_is_not(folder, states, config, pool):
    if config:
        write_modules(folder, Pooling=config)
    texts = ["of the", "and the of and the , to", ""]
    expected = [pool(states(text)) for text in texts]
    assert_vectors(folder, texts, [*expected[:2], 0 * expected[0]])


def test_a_dense_layer_and_a_prompt_that_is_read_but_not_pooled(folder, states):
    dense = {"activation_function": "torch.nn.modules.activation.Tanh"}
    write_modules(folder, Pooling={"include_prompt": False}, Dense=dense, Normalize={})
    weight = torch.randn(3, tiny.WIDTH, generator=torch.Generator().manual_seed(0))
    save_file({"linear.weight": weight}, folder / "Dense" / "model.safetensors")
    prompts = {"prompts": {"style": "to and "}, "default_prompt_name": "style"}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    assert_vectors(folder, ["of the"], [(weight @ states("to and of the")[3:].mean(0)).tanh()])


def test_a_long_text_is_read_whole_in_the_models_windows(folder, states):
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 5}))
    windows = ["of the and", "to to to", "the"]
    assert_vectors(folder, [" ".join(windows)], [sum(states(window).sum(0) for window in windows)])


def test_a_module_that_cannot_be_run_is_refused(folder):
    write_modules(folder, Pooling={}, LSTM={})
    with pytest.raises(FanstyleError, match="it has a LSTM module"):
        Embedding(model=str(folder)).check()


def test_it_verifies_and_reads_no_cached_text_again(bert, tmp_path, monkeypatch):
    texts, authors = tiny.labelled(range(4))
    places = [(one, other) for one in range(len(texts)) for other in range(one)]
    pairs = [(texts[one], texts[other]) for one, other in places]
    same = np.array([authors[one] == authors[other] for one, other in places])
    Embedding(model=str(bert)).fit(texts, authors, cache=tmp_path)
    monkeypatch.delattr(Transformer, "states")
    answers = Embedding(model=str(bert)).verifier().fit(pairs, same, cache=tmp_path).predict_proba(pairs)
    assert answers[same].mean() > 0.5 > answers[~same].mean()


@pytest.mark.parametrize("system", ["embedding", "mhc-bert"])
def test_a_folder_is_known_by_the_content_of_its_files(folder, system):
    def files():
        return variants_of([system], {f"{system}.model": str(folder)})[0].files

    weights, first = folder / "model.safetensors", files()
    weights.write_bytes(content := weights.read_bytes())
    assert files() == first
    weights.write_bytes(content[:-4] + b"\1\0\0\0")
    assert files() != first

import json
import pickle
import shutil
from pathlib import Path

import h5py
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core.errors import FanstyleError
from fanstyle.models.language_models.elmo import ElmoModel
from fanstyle.models.language_models.hub import HubModel
from fanstyle.models.language_models.ulmfit import UlmfitModel
from fanstyle.models.language_models.words import words
from fanstyle.models.mhc.pretrained import Bert, Elmo, Gpt2, Ulmfit
from tests.models import tiny

TEXT = tiny.labelled([5])[0][0]


def test_bert_reads_consecutive_windows_between_its_marks(bert):
    from transformers import AutoModel, AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(bert)
    body, room = tokeniser(TEXT, add_special_tokens=False)["input_ids"], tiny.WINDOW - 2
    windows = [[2, *body[first : first + room], 3] for first in range(0, len(body), room)]
    encoded = HubModel(str(bert)).encode([TEXT])[0]
    assert len(windows) > 1
    assert encoded.tokens.tolist() == [token for window in windows for token in window]
    last = AutoModel.from_pretrained(bert)(torch.tensor(windows[-1:])).last_hidden_state[0]
    assert torch.allclose(encoded.vectors[-len(last) :].float(), last, atol=2e-3)


def test_gpt2_has_no_marks_and_keeps_every_character(gpt2):
    from transformers import AutoModel, AutoTokenizer

    encoded = HubModel(str(gpt2)).encode([TEXT + "<|endoftext|>"])[0]
    assert AutoTokenizer.from_pretrained(gpt2).decode(encoded.tokens) == TEXT + "<|endoftext|>"
    assert 0 not in encoded.tokens
    second = slice(tiny.WINDOW, 2 * tiny.WINDOW)
    expected = AutoModel.from_pretrained(gpt2)(encoded.tokens[None, second]).last_hidden_state[0]
    assert torch.allclose(encoded.vectors[second].float(), expected, atol=2e-3)


@pytest.mark.parametrize(
    ("kind", "sizes", "window", "width"),
    [
        ("xlnet", {"d_model": 8, "d_head": 8, "d_inner": 8}, 1024, 8),
        ("roberta", {"max_position_embeddings": 66, "intermediate_size": 8}, 64, 8),
        ("opt", {"max_position_embeddings": 64, "ffn_dim": 8, "word_embed_proj_dim": 4}, 64, 4),
        ("t5", {"d_ff": 8}, 1024, 8),
    ],
)
def test_each_kind_of_model_has_its_window_and_width(bert, tmp_path, kind, sizes, window, width):
    from transformers import AutoConfig, AutoModel, T5EncoderModel

    folder = shutil.copytree(bert, tmp_path / kind)
    shape = {"vocab_size": 400, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = AutoConfig.for_model(kind, **shape | sizes)
    (T5EncoderModel if kind == "t5" else AutoModel.from_config)(config).save_pretrained(folder)
    model = HubModel(str(folder))
    long, empty, short, _ = model.encode(["the " * (window - 1), "", "of the", "and of the and"])
    assert long.vectors.shape == (window + 3, width) and long.tokens[window - 1] == 3
    assert empty.vectors.shape == (0, width)
    assert torch.allclose(short.vectors, model.encode(["of the"])[0].vectors, atol=2e-3)  # despite padding


def test_with_case_kept_an_uncased_model_masks_capitalised_words(bert):
    kept, lowered = (
        HubModel(str(bert), keep_case=keep).encode(["The the"])[0].tokens for keep in (True, False)
    )
    assert kept[1] == 1 != kept[2] == lowered[1] == lowered[2]


def test_identity_follows_the_settings_and_the_files(bert, tmp_path):
    folder = str(shutil.copytree(bert, tmp_path / "copy"))
    models = [HubModel(folder), HubModel(folder, layer=0), HubModel(folder, keep_case=True)]
    identities = [str(model.identity) for model in models]
    assert str(HubModel(folder).identity) == identities[0]
    Path(folder, "model.safetensors").write_bytes(b"retrained")
    assert len({*identities, str(HubModel(folder).identity)}) == 4


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", "tokenizer.json"])
def test_an_incomplete_folder_is_named(bert, tmp_path, lost):
    folder = shutil.copytree(bert, tmp_path / "half", ignore=shutil.ignore_patterns(lost))
    with pytest.raises(FanstyleError, match=r"half' cannot be loaded .* https://huggingface\.co"):
        Bert(model=str(folder)).check()


def test_missing_weights_are_not_made_up(bert, tmp_path):
    config = shutil.copytree(bert, tmp_path / "deeper") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(FanstyleError, match=r"its weights lack encoder\.layer\.1"):
        Bert(model=str(config.parent)).check()


def test_a_layer_or_folder_that_does_not_exist(gpt2, tmp_path):
    with pytest.raises(FanstyleError, match="has layers 0 to 1, and no layer 2"):
        Gpt2(model=str(gpt2), layer=2).check()
    with pytest.raises(FanstyleError, match="there is no such folder"):
        Gpt2(model=str(tmp_path / "absent")).check()


def test_without_the_extra(bert, elmo, monkeypatch):
    monkeypatch.setattr("fanstyle.models.language_models.base.find_spec", lambda package: None)
    for system in (Bert(model=str(bert)), Elmo(model=str(elmo))):
        with pytest.raises(FanstyleError, match=r"^This language model needs .*fanstyle\[lm\]"):
            system.check()


@pytest.mark.parametrize(("system", "address"), [(Elmo, "allennlp.s3"), (Ulmfit, "wt103-fwd.tgz")])
def test_without_weights_the_message_says_where_they_are(system, address, tmp_path):
    for folder in ("", tmp_path, tmp_path / "absent"):
        with pytest.raises(FanstyleError, match=address):
            system(model=str(folder)).check()


def test_elmo_matches_allennlps_outputs(shared_data):
    folder = shared_data / "elmo_fixture"
    network = ElmoModel(str(folder)).network
    for number, sentences in enumerate(json.loads((folder / "sentences.json").read_text())):
        states = {}
        with h5py.File(folder / f"lm_embeddings_{number}.hdf5") as expected:
            for place, sentence in enumerate(sentences):
                top = torch.cat(list(torch.tensor(expected[str(place)][()])), dim=1)
                assert (network.layers(sentence.split(), states)[-1] - top).abs().max() < 1e-5
    marks = {"<S>": [256], "</S>": [257]}
    listed = [marks.get(word, word.encode()) for word in (folder / "vocab_test.txt").read_text().split()]
    with h5py.File(folder / "elmo_token_embeddings.hdf5") as expected:
        assert (network.embed(listed) - torch.tensor(expected["embedding"][()])).abs().max() < 1e-5


def test_elmo_starts_afresh_for_every_text(elmo):
    model = ElmoModel(str(elmo))
    first, _, again = model.encode(["a cat, a dog", "Other " + "words" * 20, "a cat, a dog"])
    assert torch.equal(first.vectors, again.vectors)
    assert first.tokens[0] == first.tokens[3] != first.tokens[1]


@pytest.mark.parametrize("layout", [{}, {"wrapped": True}, {"prefix": ""}])
def test_ulmfit_matches_a_plain_lstm_stack(tmp_path, layout, monkeypatch):
    monkeypatch.setattr("fanstyle.models.language_models.ulmfit._STEPS_AT_ONCE", 100)
    listed, embedding, layers = tiny.plain_lstm_stack()
    encoded = UlmfitModel(str(tiny.write_ulmfit(tmp_path, **layout))).encode(["The qwzx and the end" + TEXT])[
        0
    ]
    assert [listed[row] for row in encoded.tokens[:5]] == ["xxbos", "xxmaj", "the", "xxunk", "and"]
    expected = embedding(encoded.tokens)
    for layer in layers:
        expected, _ = layer(expected)
    assert torch.allclose(encoded.vectors.float(), expected, rtol=1e-3, atol=1e-6)  # float16's rounding


@pytest.mark.parametrize("name", ["lstm_fwd.pth", "itos_wt103.pkl"])
def test_pickled_code_is_not_run(ulmfit, name):
    class Toucher:
        def __reduce__(self):
            return open, (str(ulmfit / "ran"), "w")

    with (ulmfit / name).open("wb") as file:
        (torch.save if name.endswith("pth") else pickle.dump)([Toucher()], file)
    with pytest.raises(FanstyleError, match=f"{name} cannot be read"):
        Ulmfit(model=str(ulmfit)).check()
    assert not (ulmfit / "ran").exists()


def test_a_word_list_of_another_model_is_refused(ulmfit):
    for listed, cause in ((["_unk_", "xbos"], "not from fastai 1 or 2"), (["xxbos"], "lists 1 words")):
        (ulmfit / "itos_wt103.pkl").write_bytes(pickle.dumps(listed))
        with pytest.raises(FanstyleError, match=cause):
            Ulmfit(model=str(ulmfit)).check()


def test_a_file_that_was_cut_short_is_named(elmo, ulmfit):
    for system in (Elmo(model=str(elmo)), Ulmfit(model=str(ulmfit))):
        for file in Path(system.model).iterdir():
            whole = file.read_bytes()
            file.write_bytes(whole[: len(whole) // 2])
            with pytest.raises(FanstyleError, match=f"{file.name} cannot be read"):
                system.check()
            file.write_bytes(whole)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't KNOW Anna's", "i do n't xxup know xxmaj anna 's"),
        ("sooooo no no no no.", "s xxrep 5 o xxwrep 4 no ."),
        ("Mr. X&amp;y/z... cannot", "xxmaj mr. x & y / z ... can not"),
        ("at 9:30 o'clock<br />we’ll--go", "at 9:30 o'clock \n we ’ll -- go"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split(" ")


@given(st.text("abnst'’.,-1_é漢 \n", max_size=12))
def test_words_lose_no_character(text):
    tokens = words(text)
    assert {"xxrep", "xxwrep"} & set(tokens) or "".join(tokens) == text.replace(" ", "")

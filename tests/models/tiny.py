"""Tiny language models with random weights, in each published layout."""

import json
import pickle
from collections import Counter
from functools import cache, partial

import numpy as np
import torch

from fanstyle.models.language_models.words import words
from tests.corpora import make_story

WIDTH = 16
WINDOW = 256


@cache
def story_text(author, number, words):
    return make_story(author, 0, number, words).chapters[0].text


def labelled(numbers, words=420):
    pairs = [
        (story_text(author, number, words), f"author {author}")
        for author in (101, 102, 103)
        for number in numbers
    ]
    return [text for text, _ in pairs], [author for _, author in pairs]


def word_list():
    counts = Counter(word for text in labelled(range(2))[0] for word in words(text))
    return [word for word, _ in counts.most_common(300) if word.strip()]


def write_bert(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    listed = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *word_list()]
    BertTokenizer(vocab={word: number for number, word in enumerate(listed)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(listed),
        hidden_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=WIDTH,
        max_position_embeddings=WINDOW,
    )
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    return folder


def write_gpt2(folder):
    from transformers import GPT2Config, GPT2Model, GPT2Tokenizer

    tokeniser = GPT2Tokenizer().train_new_from_iterator(labelled(range(2))[0], 800, show_progress=False)
    tokeniser.save_pretrained(folder)
    sizes = {"n_positions": WINDOW, "n_embd": WIDTH, "n_layer": 1, "n_head": 1}
    torch.manual_seed(0)
    GPT2Model(GPT2Config(vocab_size=len(tokeniser), bos_token_id=0, eos_token_id=0, **sizes)).save_pretrained(
        folder
    )
    return folder


def write_elmo(folder, lstm_layers=1):
    import h5py

    folder.mkdir(parents=True, exist_ok=True)
    characters = {"filters": [[2, 8]], "n_highway": 1, "activation": "relu", "max_characters_per_token": 12}
    lstm = {"n_layers": lstm_layers, "cell_clip": 3, "proj_clip": 3, "use_skip_connections": True}
    (folder / "tiny_options.json").write_text(json.dumps({"char_cnn": characters, "lstm": lstm}))
    shapes = {"char_embed": (261, 4), "CNN/W_cnn_0": (1, 2, 4, 8), "CNN/b_cnn_0": (8,)}
    for group, part in (("CNN_high_0", "carry"), ("CNN_high_0", "transform"), ("CNN_proj", "proj")):
        shapes |= {f"{group}/W_{part}": (8, 8), f"{group}/b_{part}": (8,)}
    for direction in (0, 1):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell0/LSTMCell"
        shapes |= {f"{cell}/W_0": (16, 16), f"{cell}/B": (16,), f"{cell}/W_P_0": (4, 8)}
    random = np.random.default_rng(0)
    with h5py.File(folder / "tiny_weights.hdf5", "w") as stored:
        for name, shape in shapes.items():
            stored[name] = random.normal(0, 0.4, shape).astype("float32")
    return folder


def plain_lstm_stack():
    torch.manual_seed(0)
    listed = ["xxunk", "xxpad", "xxbos", *word_list()]
    layers = [torch.nn.LSTM(*sizes) for sizes in ((WIDTH, 20), (20, 20), (20, WIDTH))]
    return listed, torch.nn.Embedding(len(listed), WIDTH), layers


def write_ulmfit(folder, prefix="0.", wrapped=False):
    folder.mkdir(parents=True, exist_ok=True)
    listed, embedding, layers = plain_lstm_stack()
    weights = {
        f"{prefix}encoder.weight": embedding.weight,
        f"{prefix}encoder_dp.emb.weight": embedding.weight,
    }
    for number, layer in enumerate(layers):
        own = f"{prefix}rnns.{number}"
        weights |= {f"{own}.module.{name}": tensor for name, tensor in layer.state_dict().items()}
        weights[f"{own}.weight_hh_l0_raw"] = layer.weight_hh_l0
        weights[f"{own}.module.weight_hh_l0"] = torch.dropout(layer.weight_hh_l0.detach(), 0.5, True)
    weights["1.decoder.weight"] = embedding.weight
    # The published file is older than torch's zip format.
    content = {"model": weights, "opt": {}} if wrapped else weights
    torch.save(content, folder / "lstm_fwd.pth", _use_new_zipfile_serialization=wrapped)
    (folder / "itos_wt103.pkl").write_bytes(pickle.dumps(listed))
    return folder


WRITERS = {
    "embedding": write_bert,
    "mhc-bert": write_bert,
    "mhc-gpt2": write_gpt2,
    "mhc-elmo": partial(write_elmo, lstm_layers=0),  # its loop over tokens would take seconds
    "mhc-ulmfit": write_ulmfit,
}


def tiny_settings(name, folder):
    """Settings under which a system trains in a moment and downloads nothing."""
    if name == "mhc-rnn":
        return {
            "epochs": 2,
            "repeats": 1,
            "units": 16,
            "depth": 10,
            "batch": 128,
            "leakage": 0.0,
            "rate": 0.3,
        }
    model = {"model": str(WRITERS[name](folder / name))}
    return model if name == "embedding" else model | {"rate": 0.1, "epochs": 2}

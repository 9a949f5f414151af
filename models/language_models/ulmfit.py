"""ULMFiT's forward AWD-LSTM from a fastai 1 or 2 checkpoint. Both files are pickles; neither may run code."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NoReturn

import torch
from torch import Tensor, nn

from fanstyle.models.language_models.base import Encoded, contents, find_file, reading
from fanstyle.models.language_models.words import words

_ADVICE = (
    "For ULMFiT, unpack https://s3.amazonaws.com/fast-ai-modelzoo/wt103-fwd.tgz and name the folder that "
    "holds lstm_fwd.pth and itos_wt103.pkl: --set mhc-ulmfit.model=FOLDER."
)
_STEPS_AT_ONCE = 8192  # cuDNN refuses more than 65,535


@dataclass
class UlmfitModel:
    folder: str
    device: str = "cpu"

    def files(self) -> list[Path]:
        return [self._file("*.pth"), self._file("*.pkl")]

    @cached_property
    def identity(self) -> object:
        return "ulmfit", contents(self.files())

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return list(map(self._encode, texts))

    @torch.no_grad()
    def _encode(self, text: str) -> Encoded:
        (embedding, layers), rows = self._network, self._rows
        tokens = [rows.get(word, 0) for word in ["xxbos", *words(text)]]
        vectors = embedding[tokens]
        for layer in layers:
            state, pieces = None, []
            for piece in torch.split(vectors, _STEPS_AT_ONCE):
                outputs, state = layer(piece, state)
                pieces.append(outputs)
            vectors = torch.cat(pieces)
        return Encoded.of(tokens, vectors)

    def _file(self, pattern: str) -> Path:
        return find_file(self.folder, pattern, _ADVICE)

    @cached_property
    def _network(self) -> tuple[Tensor, list[nn.LSTM]]:
        file = self._file("*.pth")
        with reading(file, _ADVICE):
            try:
                stored = torch.load(file, map_location="cpu", weights_only=True)
            except pickle.UnpicklingError as error:  # torch's message suggests running the code after all
                raise ValueError("it is damaged, or holds code beside its tensors") from error
            # A whole model's names begin with "0."; those of a saved encoder do not.
            weights = {
                name.removeprefix("0."): tensor for name, tensor in stored.get("model", stored).items()
            }
            embedding = weights["encoder.weight"].to(self.device, torch.float32)
            depth = max(1, sum(name.endswith(".weight_ih_l0") for name in weights))
            return embedding, [_lstm(weights, layer).to(self.device) for layer in range(depth)]

    @cached_property
    def _rows(self) -> dict[str, int]:
        file, size = self._file("*.pkl"), len(self._network[0])
        with reading(file, _ADVICE), file.open("rb") as stream:
            listed = _PlainUnpickler(stream).load()
            if not isinstance(listed, list) or not all(isinstance(word, str) for word in listed):
                raise ValueError("it is not a list of words")
            if "xxbos" not in listed:
                raise ValueError("it has no word xxbos, so it is not from fastai 1 or 2")
            if len(listed) != size:
                raise ValueError(f"it lists {len(listed):,} words, and the weights have {size:,}")
            return {word: row for row, word in enumerate(listed)}


def _lstm(weights: dict[str, Tensor], layer: int) -> nn.LSTM:
    own = {
        name: weights[f"rnns.{layer}.module.{name}"] for name in ("weight_ih_l0", "bias_ih_l0", "bias_hh_l0")
    }
    # The module's own copy was saved with dropout applied.
    own["weight_hh_l0"] = weights[f"rnns.{layer}.weight_hh_l0_raw"]
    lstm = nn.LSTM(own["weight_ih_l0"].shape[1], own["weight_hh_l0"].shape[1])
    lstm.load_state_dict(own)
    return lstm


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}, which a list of words does not need")

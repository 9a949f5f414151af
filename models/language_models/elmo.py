"""ELMo from its published options.json and weights.hdf5, in plain torch. The files give every size."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fanstyle.core.decoding import decode
from fanstyle.core.digests import digest
from fanstyle.models.language_models.base import Encoded, contents, find_file, reading, require
from fanstyle.models.language_models.words import words

_ADVICE = (
    "For ELMo, put elmo_2x4096_512_2048cnn_2xhighway_options.json and ..._weights.hdf5 from "
    "https://allennlp.s3.amazonaws.com/models/elmo/2x4096_512_2048cnn_2xhighway/ in a folder, and name it: "
    "--set mhc-elmo.model=FOLDER."
)
_TEXT_START, _TEXT_END, _WORD_START, _WORD_END, _PADDING = range(256, 261)
_WORDS_AT_ONCE = 256  # a word's convolutions take 400 kB

States = dict[tuple[int, int], tuple[Tensor, Tensor]]  # output and cell, by direction and layer


@dataclass
class ElmoModel:
    folder: str
    device: str = "cpu"

    @cached_property
    def identity(self) -> object:
        return "elmo", contents(self.files())

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return list(map(self._encode, texts))

    def _encode(self, text: str) -> Encoded:
        """The mean of the layers, with the whole text as one sequence."""
        tokens = words(text.replace("\n", " "))
        # ELMo has no word list to number the tokens by.
        numbers = (int(digest(token, length=15), 16) for token in tokens)
        return Encoded.of(numbers, self.network.layers(tokens, {}).mean(dim=0))

    def files(self) -> list[Path]:
        return [find_file(self.folder, pattern, _ADVICE) for pattern in ("*options.json", "*weights.hdf5")]

    @cached_property
    def network(self) -> "BiLm":
        require("h5py")
        import h5py

        options_file, weights_file = self.files()
        with reading(options_file, _ADVICE):
            options = json.loads(decode(options_file.read_bytes()))
            characters, lstm = options["char_cnn"], options["lstm"]
        with reading(weights_file, _ADVICE), h5py.File(weights_file, "r") as stored:
            names: list[str] = []
            stored.visit(names.append)
            weights = {
                name: torch.tensor(stored[name][()], dtype=torch.float32, device=self.device)
                for name in names
                if isinstance(stored[name], h5py.Dataset)
            }
        network = BiLm(characters, lstm, weights)
        with reading(Path(self.folder), _ADVICE):
            network.layers(["test"], {})  # fails if the two files are not of one model
        return network


@dataclass(frozen=True)
class BiLm:
    characters: dict[str, Any]
    lstm: dict[str, Any]
    weights: dict[str, Tensor]  # matrices multiply from the right

    def layers(self, tokens: Sequence[str], states: States) -> Tensor:
        """(layers + 1, tokens, 2P). Each LSTM starts from `states`, or from 0, and ends there."""
        embedded = self.embed([[_TEXT_START], *(token.encode() for token in tokens), [_TEXT_END]])
        forward = self._stack(embedded, 0, states)
        backward = self._stack(embedded.flip(0), 1, states).flip(1)
        return torch.cat([forward, backward], dim=2)[:, 1:-1]

    def embed(self, tokens: Sequence[Sequence[int]]) -> Tensor:
        """(tokens, P), from each token's bytes alone."""
        width = self.characters["max_characters_per_token"]
        spelt = [[_WORD_START, *token[: width - 2], _WORD_END] for token in tokens]
        padded = torch.tensor([word + [_PADDING] * (width - len(word)) for word in spelt])
        different, places = torch.unique(padded, dim=0, return_inverse=True)
        return torch.cat([self._convolve(some) for some in different.split(_WORDS_AT_ONCE)])[places]

    def _convolve(self, spelt: Tensor) -> Tensor:
        weights = self.weights
        characters = weights["char_embed"][spelt].transpose(1, 2)  # (words, E, width)
        peaks = [
            torch.conv1d(
                characters, weights[f"CNN/W_cnn_{n}"][0].permute(2, 1, 0), weights[f"CNN/b_cnn_{n}"]
            ).amax(dim=2)
            for n in range(len(self.characters["filters"]))
        ]
        features = {"relu": torch.relu, "tanh": torch.tanh}[self.characters["activation"]](
            torch.cat(peaks, 1)
        )
        for highway in range(self.characters["n_highway"]):
            gate, changed = (
                self._affine(features, f"CNN_high_{highway}", part) for part in ("carry", "transform")
            )
            features = torch.lerp(features, changed.relu(), gate.sigmoid())
        return self._affine(features, "CNN_proj", "proj")

    def _affine(self, inputs: Tensor, group: str, part: str) -> Tensor:
        return inputs @ self.weights[f"{group}/W_{part}"] + self.weights[f"{group}/b_{part}"]

    def _stack(self, embedded: Tensor, direction: int, states: States) -> Tensor:
        layers = [embedded]
        for layer in range(self.lstm["n_layers"]):
            outputs = self._run(layers[-1], direction, layer, states)
            layers.append(outputs + layers[-1] if layer and self.lstm["use_skip_connections"] else outputs)
        return torch.stack(layers)

    def _run(self, inputs: Tensor, direction: int, layer: int, states: States) -> Tensor:
        """A loop, because torch's LSTM cannot clip."""
        group = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        from_input, from_output = self.weights[f"{group}/W_0"].chunk(2)
        projection = self.weights[f"{group}/W_P_0"]
        cell_size, output_size = projection.shape
        at_rest = inputs.new_zeros(output_size), inputs.new_zeros(cell_size)
        output, cell = states.get((direction, layer), at_rest)
        cell_clip, output_clip = self.lstm["cell_clip"], self.lstm["proj_clip"]
        outputs = []
        for drive in inputs @ from_input + self.weights[f"{group}/B"]:
            admit, candidate, forget, show = (drive + output @ from_output).chunk(4)
            cell = (forget + 1).sigmoid() * cell + admit.sigmoid() * candidate.tanh()
            cell = cell.clamp(-cell_clip, cell_clip)
            output = ((show.sigmoid() * cell.tanh()) @ projection).clamp(-output_clip, output_clip)
            outputs.append(output)
        states[direction, layer] = output, cell
        return torch.stack(outputs)

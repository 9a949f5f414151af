"""How a sentence model makes one vector of its tokens' vectors, as its sentence-transformers files say."""

import json
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from fanstyle.core.decoding import decode
from fanstyle.models.language_models.hub import Transformer

Step = Callable[[Tensor], Tensor]


def _weighted_mean(states: Tensor) -> Tensor:
    weights = torch.arange(1.0, len(states) + 1, device=states.device)
    return weights @ states / weights.sum()


# Each mode, with the flag that names it in older files, in the order in which those join several.
_MODES: dict[str, tuple[str, Step]] = {
    "cls": ("cls_token", lambda states: states[0]),
    "max": ("max_tokens", lambda states: states.amax(dim=0)),
    "mean": ("mean_tokens", lambda states: states.mean(dim=0)),
    "mean_sqrt_len_tokens": ("mean_sqrt_len_tokens", lambda states: states.sum(dim=0) / len(states) ** 0.5),
    "weightedmean": ("weightedmean_tokens", _weighted_mean),
    "lasttoken": ("lasttoken", lambda states: states[-1]),
}


class Pooling:
    """A model with no such files gets the mean of its last layer."""

    def __init__(self, transformer: Transformer) -> None:
        self._transformer = transformer
        self.files: list[Path] = []
        self._modes, self.includes_prompt = [_MODES["mean"][1]], True
        self._steps: list[Step] = []
        with transformer.loading():
            modules = self._read("modules.json", [])
            reading = self._read("sentence_bert_config.json", {})
            self.longest: int | None = reading.get("max_seq_length")
            self.lowers_case: bool = reading.get("do_lower_case", False)
            prompts = self._read("config_sentence_transformers.json", {})
            self.prompt: str = prompts.get("prompts", {}).get(prompts.get("default_prompt_name"), "")
            for module in modules:
                self._add(module["type"].rpartition(".")[2], PurePosixPath(module["path"]))

    def __call__(self, states: Tensor) -> Tensor:
        vector = torch.cat([mode(states) for mode in self._modes])
        for step in self._steps:
            vector = step(vector)
        return vector

    def _add(self, kind: str, folder: PurePosixPath) -> None:
        if kind == "Pooling":
            config = self._read(str(folder / "config.json"))
            flagged = [mode for mode, (flag, _) in _MODES.items() if config.get(f"pooling_mode_{flag}")]
            modes = config.get("pooling_mode") or flagged or "mean"
            self._modes = [_MODES[mode][1] for mode in ([modes] if isinstance(modes, str) else modes)]
            self.includes_prompt = config.get("include_prompt", True)
        elif kind == "Dense":
            self._steps.append(self._dense(folder))
        elif kind == "Normalize":
            self._steps.append(lambda vector: functional.normalize(vector, dim=0))
        elif kind != "Transformer":
            raise self._transformer.refusal(f"it has a {kind} module, which fanstyle cannot run")

    def _dense(self, folder: PurePosixPath) -> Step:
        config = self._read(str(folder / "config.json"))
        if config.get("use_residual"):
            raise self._transformer.refusal("it has a residual Dense module, which fanstyle cannot run")
        activation = getattr(nn, config.get("activation_function", "Tanh").rpartition(".")[2])()
        if file := self._find(str(folder / "model.safetensors"), needed=False):
            stored = load_file(file)
        else:
            stored = torch.load(str(self._find(str(folder / "pytorch_model.bin"))), "cpu", weights_only=True)
        weights = {name: part.to(self._transformer.device, torch.float32) for name, part in stored.items()}
        weight, bias = weights["linear.weight"], weights.get("linear.bias")
        return lambda vector: activation(functional.linear(vector, weight, bias))

    def _read(self, name: str, default: object = None) -> Any:
        file = self._find(name, needed=default is None)
        try:
            return json.loads(decode(file.read_bytes())) if file else default
        except ValueError as error:
            raise self._transformer.refusal(f"its {name} is not JSON: {error}") from error

    def _find(self, name: str, needed: bool = True) -> Path | None:
        if file := self._transformer.find(name):
            self.files.append(file)
        elif needed:
            raise self._transformer.refusal(f"it lacks {name}")
        return file

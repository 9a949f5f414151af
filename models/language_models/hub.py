"""BERT, GPT-2 and any other model that `transformers` loads, by its name on the hub or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from fanstyle.core.errors import FanstyleError
from fanstyle.models.language_models.base import Encoded, first_line, require, stamps

_LONGEST_WINDOW = 1024  # GPT-2's; attention over the far longer ones of newer models would fill the memory


@dataclass
class HubModel:
    name: str
    layer: int = -1
    keep_case: bool = False  # even if the model is uncased
    device: str = "cpu"

    def identity(self) -> object:
        return "hub", self._version, self.layer, self.keep_case

    @torch.no_grad()
    def encode(self, text: str) -> Encoded:
        tokens, vectors = [], [torch.empty(0, self._network.config.hidden_size, device=self.device)]
        # One window at a time: none is padded, and a text's vectors do not depend on its neighbours.
        for window in self._windows(text):
            output = self._network(torch.tensor([window], device=self.device), output_hidden_states=True)
            tokens += window
            vectors.append(output.hidden_states[self.layer][0])
        return Encoded.of(tokens, torch.cat(vectors))

    def _windows(self, text: str) -> list[list[int]]:
        """Consecutive, each between the model's own marks, such as [CLS] and [SEP]."""
        split = self._tokeniser(text, return_special_tokens_mask=True, verbose=False)
        own = [place for place, is_mark in enumerate(split["special_tokens_mask"]) if not is_mark]
        if not own:
            return []
        tokens, start, end = split["input_ids"], own[0], own[-1] + 1
        opening, body, closing = tokens[:start], tokens[start:end], tokens[end:]
        positions = getattr(self._network.config, "max_position_embeddings", _LONGEST_WINDOW)
        room = min(positions, self._tokeniser.model_max_length, _LONGEST_WINDOW) - len(opening + closing)
        return [opening + body[first : first + room] + closing for first in range(0, len(body), room)]

    @cached_property
    def _source(self) -> str:
        if not self.name:
            raise self._refusal("the name is empty")
        folder = Path(self.name).expanduser()
        if folder.is_dir():
            return str(folder)
        if folder.is_absolute() or self.name.startswith(".") or len(folder.parts) > 2:
            raise self._refusal("there is no such folder")
        return self.name

    @cached_property
    def _version(self) -> object:
        if Path(self._source).is_dir():
            return stamps(filter(Path.is_file, Path(self._source).iterdir()))
        with self._loading():
            from huggingface_hub import hf_hub_download

            return self.name, Path(hf_hub_download(self.name, "config.json")).parent.name  # the commit

    @cached_property
    def _tokeniser(self) -> Any:
        with self._loading():
            from transformers import AutoTokenizer

            case = {"do_lower_case": False} if self.keep_case else {}
            # A story that spells out "[SEP]" is still text.
            tokeniser = AutoTokenizer.from_pretrained(
                self._source, split_special_tokens=True, trust_remote_code=False, **case
            )
            if len(tokeniser) <= len(tokeniser.all_special_tokens):
                raise self._refusal("the tokeniser's files are missing")
            return tokeniser

    @cached_property
    def _network(self) -> Any:
        with self._loading(), _quietly():
            from transformers import AutoConfig, AutoModel

            config = AutoConfig.from_pretrained(self._source, trust_remote_code=False, use_cache=False)
            if getattr(config, "activation_function", None) == "gelu_new":
                config.activation_function = "gelu_pytorch_tanh"  # the same function in one pass, not eight
            network, report = AutoModel.from_pretrained(
                self._source,
                config=config,
                dtype=torch.float32,
                trust_remote_code=False,
                output_loading_info=True,
            )
            # transformers would fill the gaps with random numbers. No token's vector passes the pooler.
            if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
                raise self._refusal(f"its weights lack {missing[0]}")
        layers = config.num_hidden_layers
        if not -layers - 1 <= self.layer <= layers:
            raise FanstyleError(f"{self.name} has layers 0 to {layers}, and no layer {self.layer}.")
        return (network.get_encoder() if config.is_encoder_decoder else network).to(self.device).eval()

    @contextmanager
    def _loading(self) -> Iterator[None]:
        require("transformers")
        try:
            yield
        except FanstyleError:
            raise
        except Exception as error:  # the hub, the network and each file format have classes of their own
            raise self._refusal(first_line(error)) from error

    def _refusal(self, cause: str) -> FanstyleError:
        return FanstyleError(
            f"The language model {self.name!r} cannot be loaded ({cause}). Set `model` to a name on "
            "https://huggingface.co/models, which is downloaded once, or to a folder with a model's "
            "config.json, weights and tokeniser."
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """Every worker would draw a bar and list the prediction head's weights, which are not needed."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()

"""BERT, GPT-2 and any other model that `transformers` loads, by its name on the hub or from a folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fanstyle.core.errors import FanstyleError
from fanstyle.models.language_models.base import Encoded, contents, first_line, require, rounded

_LONGEST_WINDOW = 1024  # GPT-2's; attention over the far longer ones of newer models would fill the memory
_CPU_BATCH, _GPU_BATCH = 512, 8192  # tokens; a CPU gains nothing from more


@dataclass(frozen=True)
class Transformer:
    """A model's files, tokeniser and network. Each is loaded when it is first needed."""

    name: str
    keep_case: bool = False  # even if the model is uncased
    device: str = "cpu"

    def files(self) -> list[Path]:
        """Those whose content tells one version of the model from another."""
        if self._folder:
            return sorted(file for file in self._folder.glob("[!.]*") if file.is_file())
        with self.loading():
            from huggingface_hub import hf_hub_download

            snapshots = Path(hf_hub_download(self.name, "config.json")).parents[1]
        return [snapshots.parent / "refs" / "main"]  # it holds the commit

    def find(self, name: str) -> Path | None:
        """A file that the model may lack."""
        if self._folder:
            return self._folder / name if (self._folder / name).is_file() else None
        with self.loading():
            from huggingface_hub import hf_hub_download
            from huggingface_hub.errors import EntryNotFoundError

            try:
                return Path(hf_hub_download(self.name, name))
            except EntryNotFoundError:
                return None

    def windows(self, text: str, longest: int | None = None, prompt: str = "") -> list[list[int]]:
        """Consecutive, each with the prompt and between the model's own marks, such as [CLS] and [SEP]."""
        tokens, start, end = self._split(prompt + text)
        start = self.prompt_length(prompt) or start
        opening, body, closing = tokens[:start], tokens[start:end], tokens[end:]
        room = min(longest or self._tokeniser.model_max_length, self._positions) - len(opening + closing)
        if body and room < 1:
            raise FanstyleError(f"The prompt leaves no room for text in the window of {self.name}.")
        return [opening + body[first : first + room] + closing for first in range(0, len(body), max(room, 1))]

    def prompt_length(self, prompt: str) -> int:
        """In tokens, with the marks before it. A space at its end belongs to the text's first token."""
        return self._split(prompt.rstrip())[2]

    @torch.no_grad()
    def states(self, windows: Sequence[list[int]], layer: int = -1) -> Iterator[tuple[int, Tensor]]:
        """Each window's place and its tokens' vectors. Like lengths share a batch, so little is padding."""
        layers = self._network.config.num_hidden_layers
        if not -layers - 1 <= layer <= layers:
            raise FanstyleError(f"{self.name} has layers 0 to {layers}, and no layer {layer}.")
        budget = _CPU_BATCH if self.device == "cpu" else _GPU_BATCH
        waiting = iter(sorted(range(len(windows)), key=lambda place: -len(windows[place])))
        for longest in waiting:
            places = [longest, *islice(waiting, max(0, budget // len(windows[longest]) - 1))]
            padded = pad_sequence([torch.tensor(windows[place]) for place in places], True, -1)
            output = self._network(
                padded.clamp(min=0).to(self.device),
                attention_mask=(padded >= 0).long().to(self.device),
                output_hidden_states=layer != -1,
            )
            states = output.last_hidden_state if layer == -1 else output.hidden_states[layer]
            for place, own in zip(places, states, strict=True):
                yield place, own[: len(windows[place])]

    def nothing(self, layer: int = -1) -> Tensor:
        """The vectors of no tokens. Their width is measured, since OPT's last layer is not `hidden_size`."""
        return next(self.states(self.windows("a"), layer))[1][:0]

    def _split(self, text: str) -> tuple[list[int], int, int]:
        """The tokens, and where the text's own begin and end among the marks."""
        split = self._tokeniser(text, return_special_tokens_mask=True, verbose=False)
        own = [place for place, is_mark in enumerate(split["special_tokens_mask"]) if not is_mark]
        return (split["input_ids"], own[0], own[-1] + 1) if own else ([], 0, 0)

    @cached_property
    def _positions(self) -> int:
        positions: int = getattr(self._network.config, "max_position_embeddings", -1)
        if positions < 0:  # XLNet's way to say that it has no limit
            return _LONGEST_WINDOW
        # RoBERTa and its kin count their positions from after that of the padding.
        table = getattr(getattr(self._network, "embeddings", None), "position_embeddings", None)
        padding: int | None = getattr(table, "padding_idx", None)
        return min(positions if padding is None else positions - padding - 1, _LONGEST_WINDOW)

    @cached_property
    def _folder(self) -> Path | None:
        if not self.name:
            raise self.refusal("the name is empty")
        folder = Path(self.name).expanduser()
        if folder.is_dir():
            return folder
        if folder.is_absolute() or self.name.startswith(".") or len(folder.parts) > 2:
            raise self.refusal("there is no such folder")
        return None

    @cached_property
    def _tokeniser(self) -> Any:
        with self.loading():
            from transformers import AutoTokenizer

            case = {"do_lower_case": False} if self.keep_case else {}
            # A story that spells out "[SEP]" is still text.
            tokeniser = AutoTokenizer.from_pretrained(
                self._folder or self.name, split_special_tokens=True, trust_remote_code=False, **case
            )
            if len(tokeniser) <= len(tokeniser.all_special_tokens):
                raise self.refusal("the tokeniser's files are missing")
            return tokeniser

    @cached_property
    def _network(self) -> Any:
        with self.loading(), _quietly():
            from transformers import AutoConfig, AutoModel

            source = self._folder or self.name
            config = AutoConfig.from_pretrained(source, trust_remote_code=False, use_cache=False)
            if getattr(config, "activation_function", None) == "gelu_new":
                config.activation_function = "gelu_pytorch_tanh"  # the same function in one pass, not eight
            network, report = AutoModel.from_pretrained(
                source, config=config, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        has_halves = hasattr(network, "encoder") and hasattr(network, "decoder")
        unused = ("pooler", "decoder.") if has_halves else ("pooler",)  # no token's vector passes these
        # transformers would fill the gaps with random numbers.
        if missing := sorted(key for key in report["missing_keys"] if not any(one in key for one in unused)):
            raise self.refusal(f"its weights lack {missing[0]}")
        return (network.encoder if has_halves else network).to(self.device).eval()

    @contextmanager
    def loading(self) -> Iterator[None]:
        require("transformers")
        try:
            yield
        except FanstyleError:
            raise
        except Exception as error:  # the hub, the network and each file format have classes of their own
            raise self.refusal(first_line(error)) from error

    def refusal(self, cause: str) -> FanstyleError:
        return FanstyleError(
            f"The language model {self.name!r} cannot be loaded ({cause}). Set `model` to a name on "
            "https://huggingface.co/models, which is downloaded once, or to a folder with a model's "
            "config.json, weights and tokeniser."
        )


class HubModel:
    """A vector for every token, from one layer."""

    def __init__(self, name: str, layer: int = -1, keep_case: bool = False, device: str = "cpu") -> None:
        self.transformer, self.layer = Transformer(name, keep_case, device), layer

    def files(self) -> list[Path]:
        return self.transformer.files()

    @cached_property
    def identity(self) -> object:
        return "hub", contents(self.files()), self.layer, self.transformer.keep_case

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        windows = [self.transformer.windows(text) for text in texts]
        read = self.transformer.states(list(chain(*windows)), self.layer)
        states = {place: rounded(vectors) for place, vectors in read}
        in_order = (states.pop(place) for place in range(len(states)))
        return [
            Encoded.of(
                chain(*own),
                torch.cat([next(in_order) for _ in own] or [self.transformer.nothing(self.layer)]),
            )
            for own in windows
        ]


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

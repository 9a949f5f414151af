"""A trained encoder on disk: JSON and safetensors, so that loading one runs no code."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import read_json, write_json
from fanstyle.core.storage.versions import FORMAT_VERSION, check_format
from fanstyle.models.encoder.data import Vocabulary
from fanstyle.models.encoder.network import Network
from fanstyle.models.encoder.system import Encoder
from fanstyle.models.encoder.training import Epoch
from fanstyle.models.runtime import reproducibly
from fanstyle.models.word_lists import english_word_list

_DESCRIPTION, _WEIGHTS = "encoder.json", "encoder.safetensors"


def save_encoder(encoder: Encoder, folder: Path, names: Mapping[str, str]) -> None:
    """`names` has the author's name for each label that the encoder was trained on."""
    description = {
        "format_version": FORMAT_VERSION,
        "settings": asdict(encoder),
        "authors": [names[label] for label in encoder.classes_],
        "domains": encoder.domains_,
        "length": encoder.network.length,
        "best_epoch": encoder.best_epoch,
        "history": list(map(asdict, encoder.history)),
        "words": encoder.vocabulary.words,
    }
    write_json(folder / _DESCRIPTION, description)
    weights = {name: values.cpu().clone() for name, values in encoder.network.state_dict().items()}
    (folder / _WEIGHTS).write_bytes(save(weights))


def load_encoder(folder: Path, device: str = "cpu") -> Encoder:
    if not (folder / _DESCRIPTION).is_file():
        raise FanstyleError(
            f"{folder} holds no {_DESCRIPTION}. Name a job's folder, like results/traditional/*/encoder2-*."
        )
    stored = read_json(folder / _DESCRIPTION)
    check_format(stored, folder / _DESCRIPTION)
    try:
        encoder = Encoder(**stored["settings"])
        encoder.classes_, encoder.domains_ = stored["authors"], stored["domains"]
        encoder.history = [Epoch(**one) for one in stored["history"]]
        encoder.best_epoch = stored["best_epoch"]
        # Format 1 stored no words: every encoder then read the English ones.
        words = stored.get("words")
        encoder.vocabulary = Vocabulary.of(english_word_list()) if words is None else Vocabulary(words)
        with reproducibly(0, one_thread=False):
            encoder.network = Network(encoder, len(encoder.classes_), len(encoder.domains_), stored["length"])
        encoder.network.load_state_dict(load((folder / _WEIGHTS).read_bytes()))
    except (OSError, LookupError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise FanstyleError(
            f"The encoder in {folder} is damaged ({error}). Delete the folder, and benchmark again."
        ) from error
    encoder.network.to(device)
    return encoder

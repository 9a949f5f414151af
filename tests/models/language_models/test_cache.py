import multiprocessing
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch

from fanstyle.models.language_models.base import Encoded
from fanstyle.models.language_models.cache import VectorCache


@dataclass
class Logging:
    """Notes each text that it is asked for."""

    log: Path
    identity: str = "one"

    def encode(self, texts):
        with self.log.open("a") as log:
            log.write("".join(text + "\n" for text in texts))
        return [Encoded.of(text.encode(), torch.full((len(text), 500), 1e9)) for text in texts]

    def asked(self):
        return self.log.read_text().splitlines()


@pytest.fixture
def model(tmp_path):
    return Logging(tmp_path / "log")


def stored(cache):
    return list(cache.folder.glob("*.safetensors"))


def test_a_text_is_encoded_once_for_each_model(model, tmp_path):
    cache = VectorCache(tmp_path / "cache", 10**6)
    first = cache.encode(model, ["a", "", "bb", "a"])
    again = cache.encode(model, ["bb", ""])
    assert model.asked() == ["a", "", "bb"]
    assert again[0].tokens.tolist() == [98, 98]
    assert torch.equal(again[0].vectors, first[2].vectors)
    assert again[0].vectors.isfinite().all()
    cache.encode(Logging(model.log, "other"), ["a"])
    assert model.asked()[3:] == ["a"]


def test_the_longest_unused_make_room(model, tmp_path):
    cache = VectorCache(tmp_path / "cache", 2500)  # two texts of one token
    cache.encode(model, ["a", "b"])
    for file in stored(cache):
        os.utime(file, (0, 0))
    for texts in (["a", "c", "too large"], ["a", "c"], ["b"]):
        assert len(cache.encode(model, texts)) == len(texts)
    assert model.asked() == ["a", "b", "c", "too large", "b"]
    assert 0 < sum(file.stat().st_size for file in stored(cache)) <= 2500


@pytest.mark.parametrize("kept", [0, 20, 600])
def test_a_damaged_file_is_made_again(model, tmp_path, kept):
    cache = VectorCache(tmp_path / "cache", 10**6)
    cache.encode(model, ["a"])
    os.truncate(stored(cache)[0], kept)
    assert [cache.encode(model, ["a"])[0].tokens.tolist() for _ in range(2)] == [[97], [97]]
    assert model.asked() == ["a", "a"]


def read_all(cache, model, texts, start):
    torch.set_num_threads(1)
    start.wait()
    assert [bytes(text.tokens.tolist()).decode() for text in cache.encode(model, texts)] == texts


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("max_bytes", [10**6, 8000])
def test_two_processes_share_the_work_and_the_cap(model, tmp_path, max_bytes):
    cache, texts = VectorCache(tmp_path / "cache", max_bytes), [str(number) for number in range(150)]
    forking = multiprocessing.get_context("fork")
    arguments = cache, model, texts, forking.Barrier(2)
    processes = [forking.Process(target=read_all, args=arguments) for _ in range(2)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    assert sum(file.stat().st_size for file in stored(cache)) <= max_bytes
    assert max_bytes < 10**6 or sorted(model.asked()) == sorted(texts)

"""The choice of a device, with made-up cards, and the tests that need a real one. `make gpu` runs them."""

import copy

import numpy as np
import pytest
import torch

from fanstyle.core.errors import FanstyleError
from fanstyle.models import devices
from fanstyle.models.encoder import training as training_module
from fanstyle.models.encoder.system import Encoder
from fanstyle.models.language_models.ulmfit import UlmfitModel
from fanstyle.models.registry import make_system
from fanstyle.models.runtime import deterministic_kernels, reproducibly
from tests.models import tiny
from tests.models.encoder.test_network import training
from tests.models.encoder.test_system import practice

PRESENT = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
on_each_gpu = pytest.mark.parametrize(
    "device",
    [
        pytest.param(name, marks=pytest.mark.skipif(not is_here, reason=f"torch finds no {name} GPU here"))
        for name, is_here in PRESENT.items()
    ],
)


@pytest.mark.parametrize(("capability", "build"), [((6, 1), "CUDA 12.6"), ((13, 0), "the newest CUDA")])
def test_a_card_without_kernels_is_passed_over_and_the_build_is_named(monkeypatch, caplog, capability, build):
    def ones(*_, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nAdvice")

    card = {"is_available": True, "device_count": 1, "get_device_capability": capability}
    for name, answer in (card | {"get_device_name": "Card"}).items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(devices, "_first_or_cpu", devices._first_or_cpu.__wrapped__)
    assert devices.resolve_device("auto") == "cpu" and build in caplog.text
    with pytest.raises(FanstyleError, match=f"For the Card, install torch's build for {build}"):
        devices.resolve_device("cuda:0")


def test_work_on_the_cpu_reseeds_no_card(monkeypatch):
    monkeypatch.delattr(torch.cuda, "manual_seed_all")
    before = torch.get_rng_state()
    Encoder(epochs=1).fit(*practice([0]))
    assert torch.equal(torch.get_rng_state(), before)


def test_deterministic_kernels_are_asked_for_on_cuda_and_only_for_the_while():
    with deterministic_kernels("cuda"):
        assert torch.are_deterministic_algorithms_enabled()
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.filterwarnings("ignore:CUDA is not available")
@pytest.mark.parametrize("scaled", [(False, True), (True, False)])
def test_a_checkpoint_resumes_with_or_without_a_scaler(tmp_path, monkeypatch, scaled):
    monkeypatch.setattr(training_module, "_CHECKPOINT_SECONDS", 0)
    runs = [training(epochs=epochs) for epochs in (1, 2)]
    for run, enabled in zip(runs, scaled, strict=True):
        run.scaler = torch.GradScaler("cpu", enabled=enabled)
        run.run(tmp_path / "checkpoint")
    assert runs[1].history[:-1] == runs[0].history


@on_each_gpu
@pytest.mark.parametrize("embedding", [0, 8])
def test_the_encoder_agrees_with_the_cpu_and_learns(device, embedding):
    with reproducibly(0, device, one_thread=True):
        run = training(device, embedding=embedding, epochs=60, splice=False)
        states = copy.deepcopy(run.network).cpu().last_states(run.train.tokens)
        torch.testing.assert_close(run.network.last_states(run.train.tokens).cpu(), states, atol=1e-3, rtol=0)
        run.run()
    assert run.history[-1].author == 1
    if device == "cuda":
        torch.cuda.set_sync_debug_mode("error")
        try:
            run.step(run.train, 0.2)
        finally:
            torch.cuda.set_sync_debug_mode("default")


@on_each_gpu
@pytest.mark.parametrize("direction", [1, -1], ids=["from the CPU", "to the CPU"])
def test_a_training_resumes_on_another_device(device, direction, tmp_path, monkeypatch):
    monkeypatch.setattr(training_module, "_CHECKPOINT_SECONDS", 0)
    first, second = (
        Encoder(epochs=epochs).fit(*practice(range(2)), device=where, checkpoint=tmp_path / "checkpoint")
        for epochs, where in zip((2, 4), ("cpu", device)[::direction], strict=True)
    )
    assert second.history[:2] == first.history and len(second.history) == 4


@on_each_gpu
def test_a_fit_repeats_and_leaves_the_callers_generator(device):
    train, generator = practice(range(2)), torch.get_device_module(device)
    before = generator.get_rng_state()
    one, other = (Encoder(epochs=3).fit(*train, device=device).transform(train[0]) for _ in range(2))
    assert torch.equal(generator.get_rng_state(), before)
    assert device != "cuda" or np.array_equal(one, other)  # MPS has no deterministic kernels to ask for


@on_each_gpu
@pytest.mark.parametrize("name", ["mhc-rnn", *tiny.WRITERS])
def test_a_language_model_agrees_with_the_cpu(device, name, tmp_path):
    settings, asked = tiny.tiny_settings(name, tmp_path), tiny.labelled([9])[0]
    here, there = (
        make_system(name, settings).fit(*tiny.labelled(range(4)), device=where).decision_function(asked)
        for where in ("cpu", device)
    )
    np.testing.assert_allclose(there, here, atol=0.1 * np.ptp(here))


@on_each_gpu
def test_ulmfit_reads_more_steps_than_cudnn_takes(device, ulmfit):
    assert len(UlmfitModel(str(ulmfit), device).encode(["of the " * 35_000])[0].vectors) == 70_001

"""torch's global state, set for one computation and then given back."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


def reseed(seed: int, device: torch.device) -> None:
    """The generators of the CPU and of this device. `torch.manual_seed` would reseed every card's."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)
    elif device.type == "mps":
        torch.mps.manual_seed(seed)


@contextmanager
def reproducibly(seed: int, device: torch.device | str = "cpu", *, one_thread: bool) -> Iterator[None]:
    """One thread is as fast for a narrow network, and makes results independent of `--workers`."""
    threads, device = torch.get_num_threads(), torch.device(device)
    cards, kind = ([], "cuda") if device.type == "cpu" else ([device], device.type)
    with torch.random.fork_rng(cards, device_type=kind), deterministic_kernels(device):
        reseed(seed, device)
        torch.set_num_threads(1 if one_thread else threads)
        torch.set_flush_denormal(True)  # fading gradients would take the processor's slow path
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            torch.set_flush_denormal(False)


@contextmanager
def deterministic_kernels(device: torch.device | str) -> Iterator[None]:
    """CUDA's fastest kernels add in an order that varies between runs. torch warns if it has no other."""
    if torch.device(device).type != "cuda":
        yield
        return
    mode, tunes = torch.get_deterministic_debug_mode(), torch.backends.cudnn.benchmark
    torch.set_deterministic_debug_mode(mode or "warn")
    torch.backends.cudnn.benchmark = False
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(mode)
        torch.backends.cudnn.benchmark = tunes

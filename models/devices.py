"""Where torch computes."""

import logging
from functools import cache

from fanstyle.core.errors import FanstyleError

log = logging.getLogger(__name__)

_OLDEST_IN_CUDA_13 = 7, 5  # compute capability; the V100 has 7.0, and the GTX 1080 6.1


def resolve_device(name: str) -> str:
    """`auto` is CUDA or MPS where one is present and works, and else the CPU."""
    if name == "cpu":
        return name
    import torch

    present = ["cuda", *(f"cuda:{n}" for n in range(torch.cuda.device_count()))] * torch.cuda.is_available()
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name == "auto":
        return _first_or_cpu(present[0])
    if name not in present:
        raise FanstyleError(f"torch finds no device {name!r} here. Choose from auto, {', '.join(present)}.")
    _try_out(name)
    return name


@cache
def _first_or_cpu(device: str) -> str:
    try:
        _try_out(device)
    except FanstyleError as error:
        log.warning(f"{error} The CPU is used instead.")
        return "cpu"
    return device


def _try_out(device: str) -> None:
    """torch calls a card available even if this build has no kernels for it."""
    import torch

    try:
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        advice = ""
        if "no kernel image" in cause:
            is_old = torch.cuda.get_device_capability(device) < _OLDEST_IN_CUDA_13
            advice = (
                f" For the {torch.cuda.get_device_name(device)}, install torch's build for "
                f"{'CUDA 12.6' if is_old else 'the newest CUDA'}: see https://pytorch.org/get-started/locally/."
            )
        raise FanstyleError(
            f"torch {torch.__version__} cannot compute on {device} ({cause}).{advice}"
        ) from error

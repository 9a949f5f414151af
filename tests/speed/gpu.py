"""`make gpu`: the device tests, a step's time, and the main table's encoders in the paper preset.

All goes into one file, which grows as the run goes on, so that a failure leaves something to send too.
"""

import argparse
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import torch

from fanstyle.models.devices import resolve_device

ENCODERS = ("encoder1-plain", "encoder2-plain", "encoder1", "encoder2")
SCORES = """
    SELECT experiment, instance, system, variant, target, test, macro_accuracy, seconds
    FROM results ORDER BY ALL
"""


def stages(data, device):
    """A title and Python's arguments for each."""
    systems = [flag for name in ENCODERS for flag in ("--system", name)]
    benchmark = ["benchmark", "--data", data, "--device", device, "--preset", "paper", *systems]
    return {
        "The device tests": ["-m", "pytest", "-v", "--tb=short", "tests/models/test_devices.py"],
        "A step's time": ["-m", "tests.speed.training"],
        "The encoders in the paper preset": ["-m", "fanstyle", *benchmark],
        "Their scores": ["-m", "fanstyle", "sql", "--data", data, "--format", "csv", SCORES],
    }


def write_report(report, heading, stages):
    """The titles of the stages that failed."""
    failed = []
    with report.open("w", buffering=1) as file:
        print(heading, file=file)
        for title, arguments in stages.items():
            print(f"{title}…", flush=True)
            print(f"\n## {title}\n", file=file)
            if status := subprocess.call([sys.executable, *arguments], stdout=file, stderr=file):
                print(f"This failed with status {status}.", file=file)
                failed.append(title)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a sampled workspace; without one, only look for a GPU")
    data = parser.parse_args().data
    if (device := resolve_device("auto")) == "cpu":
        sys.exit(
            f"make gpu needs a CUDA or Apple GPU, and torch {torch.__version__} finds none that it can use."
        )
    if not data:
        return
    heading = f"fanstyle {version('fanstyle')}, torch {torch.__version__}, {platform.platform()}, {device}"
    if device == "cuda":
        heading += f"\n{torch.cuda.get_device_properties(device)}, cuDNN {torch.backends.cudnn.version()}"
    report = Path(data, "gpu-report.txt")
    failed = write_report(report, heading, stages(data, device))
    print(f"Send back {report}.")
    if failed:
        sys.exit(f"These parts failed, as the file says: {'; '.join(failed)}.")


if __name__ == "__main__":
    main()

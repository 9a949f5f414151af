"""A step of the exact encoder against the literal one-hot LSTM, and trigrams against scikit-learn."""

import time

import torch
from sklearn.feature_extraction.text import CountVectorizer
from torch import nn

from fanstyle.models.baselines.trigrams import TrigramCounter
from fanstyle.models.devices import resolve_device
from fanstyle.models.encoder.data import SIZE, Examples
from fanstyle.models.encoder.network import Network
from fanstyle.models.encoder.settings import Settings
from fanstyle.models.encoder.training import Training
from fanstyle.models.runtime import deterministic_kernels
from tests.corpora import make_story
from tests.speed.measuring import cpu_seconds, show

LENGTH = 500
PAPER = Settings(**Settings.PRESETS["paper"])


class OneHotLstm(nn.Module):
    """The paper's input as it is described. Building the one-hot tensor is not timed."""

    def __init__(self, tokens):
        super().__init__()
        self.lstm = nn.LSTM(SIZE, PAPER.units)
        self.one_hot = torch.zeros(*tokens.T.shape, SIZE, device=tokens.device).scatter_(
            2, tokens.T[..., None], 1
        )

    def forward(self, tokens, stops, dropout):
        return self.lstm(self.one_hot)[0][-1:]


def examples(count, device):
    labels = torch.arange(count, device=device)
    return Examples(torch.randint(SIZE, (count, LENGTH), device=device), labels % 2, labels // 2 % 2)


def seconds(work, device, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        if device != "cpu":
            torch.accelerator.synchronize()
        times.append(time.perf_counter() - started)
    return min(times)


def step_seconds(device, *, literal, mixed):
    batch, network = examples(PAPER.batch, device), Network(PAPER, 2, 2, LENGTH)
    if literal:
        network.lstm = OneHotLstm(batch.tokens)
    training = Training(network.to(device), batch, None, batch.counts(2, 2))
    training.scaler = torch.GradScaler(enabled=mixed)
    with deterministic_kernels(device):
        return seconds(lambda: training.step(batch, 0.1), device, 2 if device == "cpu" else 10)


def instance_seconds(device):
    """A traditional instance at the paper's sizes, if it never stops early."""
    train, settings = examples(800, device), Settings(**PAPER.PRESETS["paper"] | {"patience": PAPER.epochs})
    network = Network(settings, 2, 2, LENGTH).to(device)
    return seconds(Training(network, train, examples(400, device), train.counts(2, 2)).run, device, 1)


def main():
    texts = [make_story(100 + number % 10, number % 4, number).chapters[0].text for number in range(800)]
    theirs = CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False, min_df=5)
    ours = cpu_seconds(lambda: TrigramCounter(5).fit_transform(texts))
    show(
        "Trigram features, times as fast as CountVectorizer",
        cpu_seconds(lambda: theirs.fit_transform(texts)) / ours,
        at_least=4,
    )
    for device in dict.fromkeys(("cpu", resolve_device("auto"))):
        for mixed in (False, True) if device == "cuda" else (False,):
            ours, theirs = (step_seconds(device, literal=literal, mixed=mixed) for literal in (False, True))
            precision = "mixed precision" if mixed else "fp32"
            show(f"A step of the exact encoder on {device} in {precision}, in milliseconds", 1000 * ours)
            show(
                "  times as fast as the one-hot LSTM", theirs / ours, at_least=6 if device == "cpu" else None
            )
        if device != "cpu":
            show("  seconds for an instance of 200 epochs", instance_seconds(device))


if __name__ == "__main__":
    main()

import numpy as np
import pytest
import torch

from fanstyle.models.mhc.character_rnn import CAPITAL, Alphabet, CharacterRnn, simplify
from fanstyle.models.mhc.recurrence import SKIP, Network, Recurrence

KNOWN = ["abcabd" * 9, "badbac" * 9], ["a", "b"]


def small(**settings):
    return CharacterRnn(**{"epochs": 2, "units": 8, "depth": 7, "repeats": 2, "normalise": "none"} | settings)


def test_simplify():
    expected = '"^zoe\u0308\'s" - (77) nooooo ^a^a^a^a^a......'
    assert simplify("“Zoë’s” — [42] noooooooo AAAAAAA……") == expected.replace("^", CAPITAL)


def test_the_rarest_symbols_are_dropped():
    alphabet = Alphabet(["ab" * 60_000, "c"])
    assert alphabet.encode("abcd").tolist() == [0, 1]


def test_the_recurrence_and_its_gradient_match_autograd():
    torch.manual_seed(0)
    drive, start, weight = torch.randn(6, 2, 3, 4), torch.rand(2, 3, 4), torch.randn(2, 4, 4)
    inputs, outer = [drive.requires_grad_(), weight.requires_grad_()], torch.randn(6, 2, 3, 4)
    states = [start]
    for step in drive:
        states.append(((step + states[-1] @ weight).relu() + 1).sqrt() - 1)
    ours, plain = Recurrence.apply(drive, start, weight), torch.stack(states[1:])
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(result, inputs, outer) for result in (ours, plain)))


def test_scoring_and_training_measure_the_same_loss():
    torch.manual_seed(0)
    network = Network(2, 5, 4, 3, torch.Generator())
    for part in network.parameters():
        torch.nn.init.normal_(part)
    targets = torch.tensor([[1, 2, 3], [4, 0, SKIP]])
    states = network.states(torch.randint(5, (2, 3)), network.at_rest(2))
    every_pair = network.losses(states, targets, *torch.ones(2, 3).nonzero().T)
    torch.testing.assert_close(network.all_losses(states, targets).flatten(1), every_pair)


def test_a_score_does_not_depend_on_the_other_texts():
    texts = ["abcabdab", "badbac" * 4, "", "a"]
    together = small().fit(*KNOWN).decision_function(texts)
    system = small().fit(*KNOWN)
    assert np.allclose(together, [system.decision_function([text])[0] for text in texts], atol=1e-5)
    assert not together[2:].any()


def test_heads_specialise_only_as_leakage_decays():
    general = small(leakage=2, leakage_decay=1).fit(*KNOWN).decision_function(KNOWN[0])
    assert general[:, 0] == pytest.approx(general[:, 1], abs=1e-4)
    assert small(leakage=2, leakage_decay=0).fit(*KNOWN).predict(KNOWN[0]) == ["a", "b"]


def test_every_known_text_is_shown():
    texts = ["abcabd" * 3] * 4 + ["ddccaa" * 3]
    one, other = (
        small().fit([*some, "badbac" * 3], [*"aaaaab"]).decision_function(["ddccaa"])
        for some in (texts, texts[:1] * 5)
    )
    assert one[0, 0] > other[0, 0]

import pytest
import torch
from torch.nn.functional import cross_entropy

from fanstyle.models.language_models.base import Encoded
from fanstyle.models.mhc.heads import Examples, Head, commonest, examples, train_head

TOKENS = 12


@pytest.fixture
def known():
    """Only five of the tokens are ever used."""
    vectors = torch.randn(40, 6, generator=torch.Generator().manual_seed(0)).half()
    return Examples(vectors, vectors[:, :5].argmax(dim=1) * 2)


def plain_entropies(start, known, batches):
    """A stock layer and optimiser, with a row for every token."""
    layer = torch.nn.Linear(6, TOKENS)
    layer.load_state_dict({"weight": start.weight, "bias": start.bias})
    optimiser = torch.optim.Adagrad(layer.parameters())
    for batch in batches:
        optimiser.zero_grad()
        cross_entropy(layer(known.vectors[batch].float()), known.targets[batch]).backward()
        optimiser.step()
    return cross_entropy(layer(known.vectors.float()), torch.arange(40) % TOKENS).item()


def trained(known, batch, epochs):
    (head,) = train_head(known, TOKENS, stops=[epochs], batch=batch, rate=0.01, seed=5, device="cpu")
    return head, head.entropy(known.vectors.float(), torch.arange(40) % TOKENS).item()


def test_the_target_is_the_next_token_and_rare_tokens_are_context():
    text = Encoded.of([7, 99, 7, 3, 3, 50], torch.arange(6.0)[:, None])
    vocabulary = commonest([text], 2)
    found = examples([text, Encoded.of([], torch.empty(0, 1)), text], vocabulary)
    assert found.vectors.flatten().tolist() == [1, 2, 3] * 2
    assert vocabulary[found.targets].tolist() == [7, 3, 3] * 2


def test_the_faithful_mode_updates_after_every_token_in_order(known):
    start = Head.random(6, TOKENS, torch.Generator().manual_seed(5))
    expected = plain_entropies(start, known, [[token] for token in range(40)] * 2)
    assert trained(known, batch=1, epochs=2)[1] == pytest.approx(expected, abs=1e-5)


def test_one_row_for_all_unused_tokens_changes_nothing(known):
    start = Head(torch.zeros(TOKENS, 6), torch.zeros(TOKENS), torch.arange(TOKENS), torch.ones(TOKENS))
    head, entropy = trained(known, batch=40, epochs=30)
    assert len(head.weight) == 6
    assert entropy == pytest.approx(plain_entropies(start, known, [slice(None)] * 30), abs=1e-5)
    assert abs(entropy - plain_entropies(start, known, [])) > 0.01


def test_scoring_reads_no_value_on_the_host(known):
    """Tensors on the meta device have no values, so reading one is an error."""
    head = Head.uniform(6, TOKENS, known.targets).copy("meta")
    assert head.entropy(known.vectors.float().to("meta"), known.targets.to("meta")).is_meta

import copy

import pytest
import torch
from torch import nn
from torch.nn import functional

from fanstyle.models.encoder.data import BLANK, OTHER, SIZE, Examples, Vocabulary, windows
from fanstyle.models.encoder.losses import beta_for, class_weights, lower_bound, prefix_loss
from fanstyle.models.encoder.lstm import TokenLstm
from fanstyle.models.encoder.network import Network
from fanstyle.models.encoder.settings import Settings
from fanstyle.models.encoder.training import Training
from fanstyle.models.word_lists import english_word_list

LENGTH = 20


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def training(device="cpu", **settings):
    labels = torch.arange(12)
    examples = [torch.randint(SIZE, (12, LENGTH)), labels % 3, labels % 2]
    network = Network(Settings(**{"dropout": 0, "token_dropout": 0} | settings), 3, 2, LENGTH).to(device)
    counts = Examples(*examples).counts(3, 2).to(device)
    return Training(network, Examples(*(part.to(device) for part in examples)), None, counts)


def test_the_input_has_2001_words_11_marks_and_one_place_for_the_rest():
    assert SIZE == 2013
    token_ids = Vocabulary.of(english_word_list()).ids
    assert token_ids("The of, Zanzibar 1871 THE)") == [1, 2, 2003, OTHER, OTHER, 1, 2012]
    assert token_ids("‘Don’t’") == token_ids('"don\'t"')


def test_long_texts_are_windowed_and_short_ones_padded_in_front():
    rows, owners = windows([[1, 2, 3, 4, 5], [6], [], [7, 8]], 2)
    assert rows.tolist() == [[1, 2], [3, 4], [4, 5], [BLANK, 6], [BLANK, BLANK], [7, 8]]
    assert owners.tolist() == [0, 0, 0, 1, 2, 3]


@pytest.mark.parametrize("way", ["stepwise", "fused"])
def test_the_table_equals_the_one_hot_model_in_output_and_gradient(way):
    ours, literal = TokenLstm(6, 0, LENGTH).double(), nn.LSTM(SIZE, 6).double()
    literal.load_state_dict(ours.lstm.state_dict() | {"weight_ih_l0": ours.table.T})
    tokens, stops, pull = torch.randint(30, (LENGTH, 5)), [3, 3, 11, LENGTH], torch.randn(4, 5, 6)
    tokens[4] = BLANK
    one_hot = functional.one_hot(tokens, SIZE + 1)[..., :SIZE].double()
    expected = literal(one_hot)[0][[stop - 1 for stop in stops]]
    states = getattr(ours, way)(functional.pad(ours.table, (0, 0, 0, 1)), tokens, stops)
    torch.testing.assert_close(states, expected)
    for output in (states, expected):
        (output * pull).sum().backward()
    torch.testing.assert_close(ours.table.grad, literal.weight_ih_l0.grad.T)
    torch.testing.assert_close(ours.lstm.weight_hh_l0.grad, literal.weight_hh_l0.grad)
    torch.testing.assert_close(ours.lstm.bias_ih_l0.grad, literal.bias_ih_l0.grad)
    assert ours.lstm.weight_ih_l0.grad is None


def test_gates_start_with_memories_of_20_to_500_tokens():
    take, keep, new, show = TokenLstm(200, 8, 500).lstm.bias_ih_l0.detach().chunk(4)
    assert 20 <= keep.exp().min() < 40 and 480 < keep.exp().max() <= 500
    assert torch.equal(take, -keep) and not new.any() and not show.any()


@pytest.mark.parametrize(
    ("cells", "says", "expected"),
    [
        ([200, 200, 200, 200], "author", 0.5),
        ([200, 200, 200, 200], "domain", 0.5),
        ([600, 10, 10, 600], "author", 600 / 610),
        ([600, 10, 10, 600], "domain", 1),
        ([200, 0, 0, 200], "author, four times in five", 0.8),
        ([200, 0, 0, 200], "the other author", 0.5),
    ],
)
def test_the_lower_bound(cells, says, expected):
    cell = torch.arange(4).repeat_interleave(torch.tensor(cells))
    authors, domains, errs = cell // 2, cell % 2, (torch.arange(len(cell)) % 5 == 0).long()
    said = {"author": authors, "domain": domains, "the other author": 1 - authors}.get(says, authors ^ errs)
    counts = torch.tensor(cells).view(2, 2).float()
    assert lower_bound(counts, functional.one_hot(said).float(), domains) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("accuracy", "bound", "beta"), [(0.5, 0.5, 0), (0.75, 0.5, 0.25), (1, 0.9836, 0.5), (0.9, 0.9836, 0)]
)
def test_beta(accuracy, bound, beta):
    assert beta_for(accuracy, bound, 0.5) == pytest.approx(beta)


def test_the_loss_weighs_classes_alike_and_longer_prefixes_more():
    logits, authors = torch.randn(3, 4, 2), torch.tensor([0, 0, 0, 1])
    weights = class_weights(torch.tensor([[2.0, 1], [0, 1]]))[0][authors, torch.tensor([0, 0, 1, 1])]
    each = [functional.cross_entropy(prefix, authors, torch.tensor([1 / 3, 1])) for prefix in logits]
    torch.testing.assert_close(
        prefix_loss(logits, authors, weights), (each[0] + 2 * each[1] + 3 * each[2]) / 6
    )


@pytest.mark.parametrize("beta", [0, 0.3])
def test_each_part_gets_the_papers_gradient_and_the_domain_head_always_learns(beta):
    run = training()
    network, batch = run.network, run.train
    styles, authors, _ = network(batch.tokens)
    author_loss = functional.cross_entropy(authors[0], batch.authors)
    domain_loss = functional.cross_entropy(network.domain_head(styles)[0], batch.domains)  # not reversed
    run.loss(batch, beta).backward()
    for weights, loss in (
        (network.lstm.table, (1 - beta) * author_loss - beta * domain_loss),
        (network.author_head[1].weight, (1 - beta) * author_loss),
        (network.domain_head[1].weight, domain_loss),
    ):
        assert weights.grad.any()
        torch.testing.assert_close(weights.grad, torch.autograd.grad(loss, weights, retain_graph=True)[0])


def test_prefixes_are_read_like_short_chunks_and_leave_the_statistics_to_whole_ones():
    two = training(prefixes=4)
    one, tokens = copy.deepcopy(two.network), two.train.tokens
    one.settings.prefixes = 1
    authors = two.network(tokens)[1]
    torch.testing.assert_close(authors[-1:], one(tokens)[1])
    torch.testing.assert_close(two.network.state_dict(), one.state_dict())
    one.length = LENGTH // 4
    torch.testing.assert_close(authors[:1], one(tokens[:, : one.length])[1])


def test_spliced_chunks_stay_in_their_cell():
    labels = torch.arange(24)
    cells = labels % 3 * 2 + labels % 2
    spliced = Examples((100 * cells + labels)[:, None].repeat(1, LENGTH), labels % 3, labels % 2).spliced(2)
    assert (spliced.tokens // 100 == (spliced.authors * 2 + spliced.domains)[:, None]).all()
    assert (spliced.tokens[:, 0] != spliced.tokens[:, -1]).any()


@pytest.mark.parametrize("embedding", [0, 8])
def test_a_step_never_reads_a_value_on_the_host(embedding):
    """Tensors on the meta device have no values, so reading one is an error."""
    run = training("meta", embedding=embedding, prefixes=2, token_dropout=0.1)
    run.step(run.train, 0.2)
    assert run.network.lstm.table.grad.is_meta

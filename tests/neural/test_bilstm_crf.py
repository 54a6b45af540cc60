"""The CRF layer against a list of every path."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch

import postag_lib as pt
from postag_lib.parts.text import Text
from postag_lib.taggers.neural.batches import Batch

TAGS = 3


def path_scores(scores, transitions):
    paths = list(product(range(TAGS), repeat=len(scores)))
    steps = [sum(transitions[step] for step in pairwise([TAGS, *path, TAGS])) for path in paths]
    return paths, torch.stack([scores[range(len(path)), path].sum() + s for path, s in zip(paths, steps)])


@pytest.fixture(params=enumerate([[1], [4], [2, 2], [3, 1, 5, 2]]))
def case(request):
    seed, lengths = request.param
    random = torch.Generator().manual_seed(seed)
    tagger = pt.make_tagger("bilstm-crf", epochs=1, device="cpu").fit([list(zip("abc", "ABC"))])
    transitions = tagger.network_.output.transitions
    transitions.data = 2 * torch.randn(TAGS + 1, TAGS + 1, generator=random)
    scores = (2 * torch.randn(sum(lengths), TAGS, generator=random)).requires_grad_()
    by_sentence = [path_scores(rows, transitions) for rows in scores.split(lengths)]
    return tagger, scores, Batch.of(Text.of([["a"] * length for length in lengths])), by_sentence


def test_the_loss_and_its_gradients(case):
    tagger, scores, batch, by_sentence = case
    chosen = [5 * len(paths) // 7 for paths, _ in by_sentence]
    gold = torch.tensor([tag for i, (paths, _) in zip(chosen, by_sentence) for tag in paths[i]])
    expected = -sum(totals.log_softmax(0)[i] for i, (_, totals) in zip(chosen, by_sentence))
    loss = tagger.loss(scores.log_softmax(1), gold, batch)
    torch.testing.assert_close(loss, expected)
    inputs = scores, tagger.network_.output.transitions
    torch.testing.assert_close(torch.autograd.grad(loss, inputs), torch.autograd.grad(expected, inputs))


def test_the_best_tags_and_their_probabilities(case):
    tagger, scores, batch, by_sentence = case
    best = [tag for paths, totals in by_sentence for tag in paths[totals.argmax()]]
    marginals = [
        np.einsum("p,pit->it", totals.softmax(0).detach(), np.eye(TAGS)[np.array(paths)])
        for paths, totals in by_sentence
    ]
    assert tagger.best_tags(scores.detach().numpy(), batch).tolist() == best
    np.testing.assert_allclose(
        tagger.probabilities(scores.detach().numpy(), batch), np.vstack(marginals), atol=1e-5
    )


def test_with_one_candidate_the_transitions_decide_nothing(case):
    tagger, scores, batch, _ = case
    chosen = tagger.set_params(max_candidates=1).best_tags(scores.detach().numpy(), batch)
    assert chosen.tolist() == scores.argmax(1).tolist()


def test_fixing_one_tag_changes_its_neighbours():
    train = [[(word, tag) for word in "xyx"] for tag in "AB"] * 30
    small = {"word_size": 8, "filters": 4, "hidden_size": 4}
    tagger = pt.make_tagger("bilstm-crf", epochs=10, batch_tokens=18, learning_rate=0.02, **small).fit(train)
    for tag in "AB":
        assert tagger.with_lexicon({"y": tag}).predict([["x", "y", "x"]]) == [[tag] * 3]

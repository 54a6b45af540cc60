"""The decoder against enumeration of every path."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from postag_lib.lattice import (
    Lattice,
    Transitions,
    beam_search,
    first_order,
    forward_backward,
    path_score,
    viterbi,
)

N_STATES = 5


def random_problem(seed, order):
    generator = np.random.default_rng(seed)
    widths = [1, 1, *generator.integers(1, 5, generator.integers(0, 6)), 1]
    states = np.concatenate([generator.choice(N_STATES, width, replace=False) for width in widths])
    scores = generator.normal(0, 2, len(states)).astype(np.float32)
    rows = generator.integers(0, 7, (N_STATES if order == 2 else 1, N_STATES), dtype=np.int32)
    table = generator.normal(0, 2, (7, N_STATES)).astype(np.float32)
    return Lattice(np.cumsum([0, *widths]), states.astype(np.int32), scores), Transitions(rows, table)


def every_path(lattice, transitions):
    starts, states, scores = lattice
    rows, table = transitions
    paths = list(product(*map(range, starts, starts[1:])))
    totals = []
    for path in paths:
        s = states[list(path)]
        steps = [table[rows[a if len(rows) > 1 else 0, b], c] for a, b, c in zip(s, s[1:], s[2:])]
        totals.append(np.sum([*scores[list(path)], *steps], dtype=float))
    return paths, np.array(totals)


@pytest.mark.parametrize("order", [1, 2])
def test_viterbi_finds_the_best_of_all_paths(order):
    for seed in range(100):
        problem = random_problem(seed, order)
        paths, totals = every_path(*problem)
        assert tuple(viterbi(*problem)) == paths[totals.argmax()]
        assert path_score(*problem, viterbi(*problem)) == pytest.approx(totals.max(), abs=1e-5)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("width", [1, 2, 3, 99])
def test_the_beam_keeps_the_best_few_partial_paths(order, width):
    missed = 0
    for seed in range(60):
        (starts, states, scores), (rows, table) = problem = random_problem(seed, order)
        leaving = np.random.default_rng(seed).normal(size=len(scores) * (seed % 2)).astype(np.float32)
        beam = [(0.0, (0, 1))]
        for candidates in map(range, starts[2:], starts[3:]):
            ends = {}  # Of the paths that end alike, only the best can win.
            for (so_far, path), c in product(beam, candidates):
                step = table[rows[states[path[-2]] * (order - 1), states[path[-1]]], states[c]]
                longer = so_far + step + scores[c] + leaving[path[-1] :][:1].sum(), (*path, c)
                ends[longer[1][-order:]] = max(longer, ends.get(longer[1][-order:], longer))
            beam = sorted(ends.values(), reverse=True)[:width]
        assert tuple(beam_search(*problem, width, leaving)) == beam[0][1]
        missed += not len(leaving) and beam[0][1] != tuple(viterbi(*problem))
    assert missed == 0 if width == 99 else width > 1 or missed > 3


def test_a_lattice_is_built_from_plain_tables():
    generator = np.random.default_rng(0)
    scores, table, (start, end) = (generator.normal(size=(n, 3)) for n in (4, 3, 2))
    lattice = Lattice.of(scores.tolist())

    def score(tags):
        return (
            start[tags[0]] + scores[range(4), tags].sum() + table[tags[:-1], tags[1:]].sum() + end[tags[-1]]
        )

    found = lattice.states[viterbi(lattice, Transitions.of(table, start, end))]
    assert tuple(found[2:-1]) == max(product(range(3), repeat=4), key=score)


@pytest.mark.parametrize("order", [1, 2])
def test_forward_backward_sums_over_all_paths(order):
    for seed in range(60):
        lattice, transitions = random_problem(seed, order)
        paths, totals = every_path(lattice, transitions)
        shares = np.exp(totals - logsumexp(totals))

        def probability(*candidates, paths=paths, shares=shares):
            return sum(share for path, share in zip(paths, shares) if set(candidates) <= set(path))

        at = list(map(range, lattice.starts, lattice.starts[1:]))
        expected_steps = [
            probability(*step)
            for a, b, c in zip(at, at[1:], at[2:])
            for step in (product(b, a, c) if order == 2 else product(b, c))
        ]
        log_z, candidates, steps = forward_backward(lattice, transitions)
        assert log_z == pytest.approx(logsumexp(totals))
        assert candidates == pytest.approx([probability(c) for c in range(len(lattice.states))])
        assert steps == pytest.approx(expected_steps)


def test_a_long_unlikely_path_does_not_underflow():
    n = 100_000
    starts = np.cumsum([0, 1, 1, *[2] * n, 1])
    scores = np.array([0, 0, *[-900, -901] * n, 0], np.float32)
    lattice = Lattice(starts, np.array([0, 0, *[0, 1] * n, 0], np.int32), scores)
    transitions = first_order(np.zeros((2, 2), np.float32))
    log_z, candidates, _ = forward_backward(lattice, transitions)
    assert log_z == pytest.approx(n * np.logaddexp(-900, -901))
    assert candidates[2:-1:2] == pytest.approx(1 / (1 + np.exp(-1)))
    assert not lattice.states[viterbi(lattice, transitions)].any()

"""Context layers. `layer(vectors, batch)` turns a vector for each token into a state of `size` numbers."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from postag_lib.taggers.neural.batches import Batch, take
from postag_lib.taggers.neural.recurrence import run_compiled

_MOST_STEPS = 65_535  # cuDNN refuses more in one call.


class Window(nn.Module):
    """One hidden layer over the vectors of a word and of `reach` words on each side."""

    max_length = None  # The cost is linear in the sentence length, so no sentence is split.

    def __init__(self, input_size: int, hidden_size: int, reach: int) -> None:
        super().__init__()
        self.size, self.offsets = hidden_size, np.arange(-reach, reach + 1)
        self.outside = nn.Parameter(torch.zeros(1, input_size))  # Stands for what lies beyond the sentence.
        self.hidden = nn.Linear(len(self.offsets) * input_size, hidden_size)

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        places = batch.place[:, None] + self.offsets
        inside = (places >= 0) & (places < batch.lengths[batch.sentence, None])
        around = np.where(inside, np.arange(len(vectors))[:, None] + self.offsets, len(vectors))
        neighbours = take(torch.cat([vectors, self.outside]), around.ravel())
        return self.hidden(neighbours.view(len(vectors), -1)).relu()


class Recurrent(nn.Module):
    """`cells[0]` reads each sentence forwards and `cells[1]`, if there are two directions, backwards."""

    max_length = None

    def __init__(self, cell: type[nn.Module], input_size: int, hidden_size: int, directions: int = 1) -> None:
        super().__init__()
        self.size, self.directions = directions * hidden_size, directions
        self.cells = nn.ModuleList(cell(input_size, hidden_size) for _ in range(directions))

    def forward(self, vectors: Tensor, batch: Batch, rows: np.ndarray | None = None) -> Tensor:
        """With `rows`, tokens share vectors, which saves work: that of token `i` is `vectors[rows[i]]`."""
        rows = np.arange(len(vectors)) if rows is None else rows
        states = [_run(cell, vectors, rows, step, batch) for cell, step in zip(self.cells, _steps(batch))]
        return torch.cat(states, 1)


class NearRecurrent(nn.Module):
    """A `Recurrent` layer that starts afresh for each token, `reach` words away from it."""

    max_length = None

    def __init__(self, whole: Recurrent, reach: int) -> None:
        super().__init__()
        self.whole, self.reach, self.size, self.directions = whole, reach, whole.size, whole.directions

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        states = []
        for cell, way, step in zip(self.whole.cells, (1, -1), _steps(batch)):
            lengths = np.minimum(step, self.reach) + 1  # Each token ends a short sentence of its own.
            ends, token = np.cumsum(lengths) - 1, np.repeat(np.arange(len(lengths)), lengths)
            away = ends[token] - np.arange(len(token))
            rows, place = token - way * away, lengths[token] - 1 - away
            windows = Batch(lengths, token, place, batch.positions[rows], batch.words[rows])
            states.append(take(_run(cell, vectors, rows, place, windows), ends))
        return torch.cat(states, 1)


def _steps(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Return the step at which each token is read, going forwards and going backwards."""
    return batch.place, batch.lengths[batch.sentence] - 1 - batch.place


def _run(cell: nn.Module, vectors: Tensor, rows: np.ndarray, step: np.ndarray, batch: Batch) -> Tensor:
    can_compile = vectors.is_cpu and type(cell) in (nn.RNN, nn.LSTM, nn.GRU)
    return (run_compiled if can_compile else run_padded)(cell, vectors, rows, step, batch)


def run_padded(cell: nn.Module, vectors: Tensor, rows: np.ndarray, step: np.ndarray, batch: Batch) -> Tensor:
    """Run a torch cell, which reads token `i` at `step[i]`. Padding comes last, where it reaches no word."""
    grid = np.zeros((batch.lengths.max(), len(batch.lengths)), np.int64)
    grid[step, batch.sentence] = rows
    stretches, last = [], None
    for inputs in take(vectors, grid.ravel()).view(*grid.shape, -1).split(_MOST_STEPS):
        states, last = cell(inputs, last)
        stretches.append(states)
    return take(torch.cat(stretches).flatten(0, 1), step * len(batch.lengths) + batch.sentence)


class ResetBeforeGRU(nn.GRU):
    """The GRU as its authors defined it: the reset gate acts before the recurrent matrix, not after."""

    def forward(self, inputs: Tensor, start: Tensor | None = None) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        sizes = [2 * self.hidden_size, self.hidden_size]
        input_weights, recurrent_weights, input_bias, recurrent_bias = self.parameters()
        projected = functional.linear(inputs, input_weights, input_bias + recurrent_bias)
        gate_weights, candidate_weights = recurrent_weights.T.split(sizes, dim=1)
        state = inputs.new_zeros(inputs.shape[1], self.hidden_size) if start is None else start[0]
        states = []
        for to_gates, to_candidate in zip(*projected.split(sizes, dim=2)):
            reset, update = to_gates.addmm(state, gate_weights).sigmoid().chunk(2, dim=1)
            candidate = to_candidate.addmm(reset * state, candidate_weights).tanh()
            state = torch.lerp(candidate, state, update)
            states.append(state)
        return torch.stack(states), state[None]


CELLS = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU, "gru-reset-before": ResetBeforeGRU}

"""The RNN, LSTM and GRU recurrences and their gradients, compiled for a CPU.

They compute what torch's cells do, from the same weights, but without padding or a call per operation. Rows
are tokens, ordered by step and then by sentence, longest sentence first; `sizes` counts each step's rows.
Arrays of states begin with `sizes[0]` more rows: the zeros that each sentence starts from.
"""

from functools import cache
from typing import Any

import numpy as np
import torch
from numpy import ndarray as Array
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from postag_lib.compiling import compiled, inlined
from postag_lib.taggers.neural.batches import Batch, take

RNN, GRU, LSTM = 1, 3, 4  # A cell is known by its number of blocks of weights.
_HALF, _ONE, _SATURATED = np.float32(0.5), np.float32(1), np.float32(7.9)
# tanh as a ratio of polynomials, with the Eigen library's coefficients. Unlike `math.tanh`, it vectorises.
_ABOVE = np.array(
    [-2.7607685e-16, 2.0001879e-13, -8.6046715e-11, 5.1222971e-8, 1.4857224e-5, 6.3726193e-4, 4.8935246e-3],
    "f4",
)
_BELOW = np.array([1.1982584e-6, 1.1853471e-4, 2.2684346e-3, 4.8935252e-3], "f4")


def run_compiled(cell: nn.Module, vectors: Tensor, rows: Array, step: Array, batch: Batch) -> Tensor:
    """Do as `context.run_padded` does, but multiply each distinct vector by the input weights only once."""
    input_weights, weights, input_bias, bias = cell.parameters()
    sizes = np.bincount(step)
    rank = np.argsort(np.argsort(-batch.lengths, kind="stable"))
    packed = (np.cumsum(sizes) - sizes)[step] + rank[batch.sentence]
    packed_rows = np.empty_like(rows)
    packed_rows[packed] = rows
    inputs = nn.functional.linear(vectors, input_weights, input_bias)
    return take(_Recurrence.apply(inputs, weights, bias, packed_rows, sizes), sizes[0] + packed)


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        kept: Any, inputs: Tensor, weights: Tensor, bias: Tensor, rows: Array, sizes: Array
    ) -> Tensor:
        kept.shape, kept.rows, kept.sizes, kept.weights = inputs.shape, rows, sizes, weights.detach().numpy()
        biases = bias.detach().numpy().reshape(-1, weights.shape[1])
        by_block = inputs.detach().numpy().reshape(len(inputs), *biases.shape)
        keep = not torch.is_inference_mode_enabled()
        with _blas().limit(limits=1):
            kept.results = _forward(by_block, rows, sizes, kept.weights.T.copy(), biases, keep)
        return torch.from_numpy(kept.results[0])

    @staticmethod
    def backward(kept: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        sizes, states = kept.sizes, torch.from_numpy(kept.results[0])
        with _blas().limit(limits=1):
            gradients = _backward(d_states.numpy().copy(), sizes, kept.weights, kept.results)
        d_by_token, d_products = (torch.from_numpy(gradient).flatten(1) for gradient in gradients)
        gap = np.repeat(np.append(sizes[0], sizes[:-1]), sizes)  # From each state back to the one before it.
        before = take(states, sizes[0] + np.arange(len(gap)) - gap)
        d_inputs = torch.zeros(kept.shape).index_add_(0, torch.from_numpy(kept.rows), d_by_token)
        return d_inputs, d_products.T @ before, d_products.sum(dim=0), None, None


@cache
def _blas() -> ThreadpoolController:
    """The BLAS that compiled code calls. One step is too little work to share between threads."""
    import scipy.linalg  # noqa: F401 (loads it, so that it can be found)

    return ThreadpoolController().select(user_api="blas")


@inlined
def _tanh(x: np.float32) -> np.float32:
    x = min(max(x, -_SATURATED), _SATURATED)
    above, below = _ABOVE[0], _BELOW[0]
    for i in range(1, len(_ABOVE)):
        above = above * (x * x) + _ABOVE[i]
    for i in range(1, len(_BELOW)):
        below = below * (x * x) + _BELOW[i]
    return x * above / below


@inlined
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * x)


@inlined
def _multiply(rows: Array, matrix: Array, product: Array) -> None:
    if len(rows) == 1:  # BLAS has a quicker routine for one row.
        np.dot(rows[0], matrix, product[0])
    else:
        np.dot(rows, matrix, product)


@compiled
def _forward(
    inputs: Array, rows: Array, sizes: Array, weights: Array, bias: Array, keep: bool
) -> tuple[Array, ...]:
    """Return the states, the gates, and the LSTM's memory or what the GRU's reset gate acted on.

    `inputs[rows[n], block]` is token `n`'s vector times the input weights; `weights` is the recurrent matrix.
    Only `_backward` needs the gates: without `keep`, each step overwrites those of the last.
    """
    cell, units = bias.shape
    states = np.zeros((sizes[0] + len(rows), units), np.float32)
    memory = np.zeros_like(states)
    gates = np.empty((len(rows) if keep else sizes[0], cell, units), np.float32)
    flat_gates = gates.reshape(len(gates), cell * units)
    first = before = 0
    for size in sizes:
        _multiply(states[before : before + size], weights, flat_gates[first * keep : first * keep + size])
        for k in range(size):
            x, n, old, new = inputs[rows[first + k]], first * keep + k, before + k, sizes[0] + first + k
            for block in range(cell):
                if cell == GRU and block == 2:
                    for j in range(units):
                        memory[new, j] = gates[n, 2, j] + bias[2, j]
                    for j in range(units):
                        gates[n, 2, j] = _tanh(x[2, j] + gates[n, 0, j] * memory[new, j])
                elif cell == RNN or block == 2:
                    for j in range(units):
                        gates[n, block, j] = _tanh(x[block, j] + gates[n, block, j] + bias[block, j])
                else:
                    for j in range(units):
                        gates[n, block, j] = _sigmoid(x[block, j] + gates[n, block, j] + bias[block, j])
            if cell == LSTM:  # The blocks are input, forget, candidate, output.
                for j in range(units):
                    memory[new, j] = gates[n, 1, j] * memory[old, j] + gates[n, 0, j] * gates[n, 2, j]
                for j in range(units):
                    states[new, j] = gates[n, 3, j] * _tanh(memory[new, j])
            elif cell == GRU:  # The blocks are reset, update, candidate.
                for j in range(units):
                    states[new, j] = gates[n, 2, j] + gates[n, 1, j] * (states[old, j] - gates[n, 2, j])
            else:
                for j in range(units):
                    states[new, j] = gates[n, 0, j]
        before, first = sizes[0] + first, first + size
    return states, gates, memory


@compiled
def _backward(
    d_states: Array, sizes: Array, weights: Array, results: tuple[Array, ...]
) -> tuple[Array, Array]:
    """Return the gradients of the inputs and of the recurrent products. `d_x` is the gradient of `x`.

    `weights` is the transpose of `_forward`'s, and `results` what that returned. `d_states` is overwritten.
    """
    states, gates, memory = results
    tokens, cell, units = gates.shape
    d_memory = np.zeros_like(memory)
    d_inputs = np.empty_like(gates)
    d_products = np.empty_like(gates) if cell == GRU else d_inputs
    flat_d_products = d_products.reshape(tokens, cell * units)
    carried = np.empty((sizes[0], units), np.float32)
    first = tokens
    for step in range(len(sizes) - 1, -1, -1):
        size = sizes[step]
        first -= size
        before = sizes[0] + first - sizes[max(step - 1, 0)]
        for k in range(size):
            n, old, new = first + k, before + k, sizes[0] + first + k
            g, d_x, d_state = gates[n], d_inputs[n], d_states[new]
            if cell == LSTM:  # Short loops, since the compiler vectorises only those that write few arrays.
                for j in range(units):
                    output, squashed = g[3, j], _tanh(memory[new, j])
                    d_x[3, j] = d_state[j] * squashed * output * (_ONE - output)
                    d_memory[new, j] += d_state[j] * output * (_ONE - squashed * squashed)
                for j in range(units):
                    d_x[0, j] = d_memory[new, j] * g[2, j] * g[0, j] * (_ONE - g[0, j])
                for j in range(units):
                    d_x[1, j] = d_memory[new, j] * memory[old, j] * g[1, j] * (_ONE - g[1, j])
                for j in range(units):
                    d_x[2, j] = d_memory[new, j] * g[0, j] * (_ONE - g[2, j] * g[2, j])
                for j in range(units):
                    d_memory[old, j] = d_memory[new, j] * g[1, j]
            elif cell == GRU:
                for j in range(units):
                    d_x[2, j] = d_state[j] * (_ONE - g[1, j]) * (_ONE - g[2, j] * g[2, j])
                for j in range(units):
                    d_x[1, j] = d_state[j] * (states[old, j] - g[2, j]) * g[1, j] * (_ONE - g[1, j])
                for j in range(units):
                    d_products[n, 2, j] = d_x[2, j] * g[0, j]
                for j in range(units):
                    d_x[0, j] = d_products[n, 2, j] * memory[new, j] * (_ONE - g[0, j])
                for block in range(2):
                    for j in range(units):
                        d_products[n, block, j] = d_x[block, j]
                for j in range(units):
                    d_states[old, j] += d_state[j] * g[1, j]
            else:
                for j in range(units):
                    d_x[0, j] = d_state[j] * (_ONE - g[0, j] * g[0, j])
        _multiply(flat_d_products[first : first + size], weights, carried[:size])
        for k in range(size):
            for j in range(units):
                d_states[before + k, j] += carried[k, j]
    return d_inputs, d_products

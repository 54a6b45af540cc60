"""The one training loop, and the optimiser for tables of embeddings."""

from collections.abc import Callable, Iterator
from functools import partial
from math import isfinite
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import clip_grads_with_norm_, get_total_norm
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR

from postag_lib.errors import InputError
from postag_lib.parts.text import Text
from postag_lib.taggers.neural.batches import Batch, batches
from postag_lib.taggers.neural.runtime import Randomness

_WARM_UP = 0.05  # The share of training over which the learning rate rises.
_LENGTH_JITTER = 0.05  # So that each epoch groups the sentences differently.
_MAX_GRADIENT_NORM = 1.0
_ENOUGH_UPDATES, _SMALLEST_BATCH = 1_500, 200

Losses = Callable[[Tensor, Batch], tuple[Tensor, Tensor]]


def train(
    network: Any,
    text: Text,
    losses: Losses,
    optimisers: list[Optimizer],
    epochs: int,
    batch_tokens: int,
    randomness: Randomness,
) -> Iterator[float]:
    """Minimise the second of `losses(states, batch)`. After each epoch, yield the first, per token."""
    read = network.read(text.words)
    stretch = network.stretch(read, text)
    tokens = int(np.diff(text.spans).sum())
    batch_tokens = min(batch_tokens, max(_SMALLEST_BATCH, tokens * epochs // _ENOUGH_UPDATES))
    random = np.random.default_rng(randomness.seed)
    weights = [tensor for each in optimisers for group in each.param_groups for tensor in group["params"]]
    for epoch in range(epochs):
        network.train()
        jitter = 1 + random.uniform(-_LENGTH_JITTER, _LENGTH_JITTER, len(text.spans))
        in_order = list(batches(text, batch_tokens, stretch * jitter))
        schedules = [LambdaLR(each, partial(_rate, epoch, epochs, len(in_order))) for each in optimisers]
        reported = []
        for chosen in random.permutation(len(in_order)):
            with randomness.turn():
                loss, objective = losses(network(read, in_order[chosen]), in_order[chosen])
                (objective / batch_tokens).backward()
                _clip(weights)
                for optimiser, schedule in zip(optimisers, schedules):
                    optimiser.step()
                    optimiser.zero_grad()
                    schedule.step()
            reported.append(loss.detach())
        network.eval()
        if not isfinite(mean := torch.stack(reported).sum().item() / tokens):
            raise InputError(f"Training diverged in epoch {epoch + 1}. Lower learning_rate.")
        yield mean


def _rate(epoch: int, epochs: int, steps: int, step: int) -> float:
    """The learning rate at a step of an epoch, as a share of its peak."""
    done = (epoch + (step + 0.5) / steps) / epochs
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def _clip(weights: list[Tensor]) -> None:
    """Shorten an exploding gradient. Its length is taken from the dense part: the rest is slow to measure."""
    dense = [tensor.grad for tensor in weights if tensor.grad is not None and not tensor.grad.is_sparse]
    if (norm := get_total_norm(dense)) > _MAX_GRADIENT_NORM:
        clip_grads_with_norm_(weights, _MAX_GRADIENT_NORM, norm, foreach=False)


def optimisers_for(rates: dict[nn.Module, float], table_rate: float, decay: float) -> list[Optimizer]:
    """Give AdaGrad the embeddings whose gradient is sparse, and AdamW the rest, at each layer's own rate."""
    groups, adagrads = [], []
    for layer, rate in rates.items():
        tables: set[Any] = {each.weight for each in layer.modules() if getattr(each, "sparse", False)}
        adagrads += [RowAdagrad(table, table_rate) for table in tables]
        groups.append({"params": [each for each in layer.parameters() if each not in tables], "lr": rate})
    return [AdamW(groups, betas=(0.9, 0.98), weight_decay=decay, fused=True), *adagrads]


class RowAdagrad(Optimizer):
    """AdaGrad with one rate per row of a table. A step touches only the rows that the batch used."""

    def __init__(self, table: Tensor, learning_rate: float) -> None:
        super().__init__([table], {"lr": learning_rate})
        self.table, self.squares = table, table.new_full((len(table),), 1e-9)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        if self.table.grad is not None:
            gradient, rate = self.table.grad.coalesce(), self.param_groups[0]["lr"]
            rows, values = gradient.indices()[0], gradient.values()
            self.squares[rows] += values.square().mean(dim=1)
            self.table.index_add_(0, rows, values * (-rate * self.squares[rows, None].rsqrt()))

"""A network: an encoder, a context layer and an output layer, which scores the tags."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from postag_lib.parts.tagset import Tagset
from postag_lib.parts.text import Text
from postag_lib.taggers.neural.batches import Batch, split_into_windows, take
from postag_lib.taggers.neural.context import Recurrent
from postag_lib.taggers.neural.encoder import dropout

_DEFAULT_MAX_LENGTH = 512  # In tokens. It bounds the quadratic cost of a layer such as self-attention.


class Network(nn.Module):
    """A token's state is the context layer's output, followed by the vector of its own word."""

    def __init__(self, encoder: Any, context: Any, output: nn.Module, dropout: float) -> None:
        super().__init__()
        self.encoder, self.context, self.output, self.dropout = encoder, context, output, dropout

    def read(self, words: list[str]) -> list[Tensor]:
        """Look up the distinct words of a text."""
        read, device = self.encoder.read(words), next(self.parameters()).device
        return [tensor.to(device) for tensor in ([read] if isinstance(read, Tensor) else read)]

    def stretch(self, read: Any, text: Text) -> np.ndarray | float:
        """Return how many places a word of each sentence takes inside the network, on average."""
        return 1.0

    def forward(self, read: Any, batch: Batch, added: Tensor | None = None) -> Tensor:
        """Return the state of each token of the batch. Each row of `added` is added to a token's vector."""
        distinct, rows = np.unique(batch.words, return_inverse=True)
        by_word = self.encoder(*(take(tensor, distinct) for tensor in read))
        vectors = take(by_word, rows)
        vectors = dropout(vectors if added is None else vectors + added, self.dropout, self.training)
        if type(self.context) is Recurrent and not self.training and added is None:  # A word's tokens agree.
            context = self.context(by_word, batch, rows)
        else:
            context = self._apply_context(vectors, batch)
        return torch.cat([dropout(context, self.dropout / 2, self.training), vectors], dim=1)

    def _apply_context(self, vectors: Tensor, batch: Batch) -> Tensor:
        """Run the context layer, in overlapping windows if a sentence is longer than its `max_length`."""
        max_length = getattr(self.context, "max_length", _DEFAULT_MAX_LENGTH)
        if max_length is None or batch.lengths.max() <= max_length:
            return self.context(vectors, batch)
        states = []
        for offset, length in zip(np.flatnonzero(batch.place == 0).tolist(), batch.lengths.tolist()):
            for window, kept in split_into_windows(length, max_length):
                start, stop = offset + window.start, offset + window.stop
                states.append(self.context(vectors[start:stop], batch.extract_span(start, stop))[kept])
        return torch.cat(states)


class TagLayer(nn.Module):
    """A score for each tag. The weights of `NOUN|Case=Dat` are its own plus those of its parts."""

    def __init__(self, size: int, tags: list[str]) -> None:
        super().__init__()
        labels = Tagset(tags).labels
        self.own = nn.Linear(size, len(tags))
        self.parts: nn.Linear | None = None
        if labels.size > len(tags) + 1:
            member = labels.membership().astype(np.float32)
            self.has_part = nn.Buffer(torch.tensor(member[:-1, len(tags) + 1 :]), persistent=False)
            self.parts = nn.Linear(size, self.has_part.shape[1])
            nn.init.zeros_(self.own.weight)

    def forward(self, states: Tensor) -> Tensor:
        scores = self.own(states)
        return scores if self.parts is None else scores.addmm(self.parts(states), self.has_part.T)

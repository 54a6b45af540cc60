"""Batches of sentences of like length, which need little padding."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from postag_lib.parts.text import Text


def take(tensor: Tensor, rows: np.ndarray) -> Tensor:
    """Return `tensor[rows]`, in the way that is quickest to differentiate."""
    return tensor.index_select(0, torch.as_tensor(rows, device=tensor.device))


def split_into_windows(length: int, width: int) -> Iterator[tuple[slice, slice]]:
    """Cover a sequence with overlapping windows. Yield each with its part that has context on both sides."""
    margin = width // 4
    start = done = 0
    while start + width < length:
        yield slice(start, start + width), slice(done - start, width - margin)
        done = start + width - margin
        start = done - margin
    yield slice(start, length), slice(done - start, length - start)


class Batch(NamedTuple):
    """Some sentences of a text. Each array but `lengths` has one item per token, sentence after sentence."""

    lengths: np.ndarray
    sentence: np.ndarray  # Which sentence of the batch the token is in.
    place: np.ndarray  # How many words of its sentence precede it.
    positions: np.ndarray  # Where it is in the text.
    words: np.ndarray  # The number of its word in the text.

    @classmethod
    def of(cls, text: Text, chosen: np.ndarray | slice = slice(None)) -> Self:
        """Make a batch of the chosen sentences of a text, or of all."""
        starts, ends = text.spans[chosen].T
        lengths = ends - starts
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        place = np.arange(len(sentence)) - (np.cumsum(lengths) - lengths)[sentence]
        positions = starts[sentence] + place
        return cls(lengths, sentence, place, positions, text.ids[positions])

    def extract_span(self, start: int, stop: int) -> Self:
        """Return tokens `start:stop` as a batch of one sentence."""
        offsets = np.arange(stop - start)
        tokens = self.positions[start:stop], self.words[start:stop]
        return type(self)(np.array([len(offsets)]), np.zeros_like(offsets), offsets, *tokens)

    def pad(self, rows: Tensor) -> Tensor:
        """Arrange a row for each token by sentence and place, with zeros after the end of each sentence."""
        grid = rows.new_zeros(len(self.lengths), self.lengths.max(), *rows.shape[1:])
        grid[self.sentence, self.place] = rows
        return grid

    def unpad(self, grid: Tensor) -> Tensor:
        """Undo `pad`."""
        return take(grid.flatten(0, 1), self.sentence * grid.shape[1] + self.place)


def batches(text: Text, cells: int, stretch: np.ndarray | float = 1.0) -> Iterator[Batch]:
    """Group sentences so that a batch, once padded, has about `cells` places; a longer sentence is alone.

    Sentences are sorted by their length times `stretch`: how much room each of their words takes.
    """
    lengths = text.spans[:, 1] - text.spans[:, 0]
    order = np.argsort(lengths * stretch, kind="stable")
    first = longest = 0
    for i, length in enumerate(lengths[order].tolist()):
        longest = max(longest, length)
        if i > first and longest * (i + 1 - first) > cells:
            yield Batch.of(text, order[first:i])
            first, longest = i, length
    yield Batch.of(text, order[first:])

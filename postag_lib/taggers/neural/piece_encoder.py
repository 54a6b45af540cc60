"""A Hugging Face encoder over words: words become pieces, and long sentences become windows."""

from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from postag_lib.parts.saving import require
from postag_lib.parts.text import Text
from postag_lib.taggers.neural import int8
from postag_lib.taggers.neural.batches import Batch, split_into_windows, take
from postag_lib.taggers.neural.checkpoints import build_encoder

_LONGEST_WINDOW = 256
_PIECES_AT_EACH_END = 8  # The middle of a longer word is dropped.
_PIECES_AT_ONCE = 1_024  # Few, so that the rows padded together are of like length.
_LARGE = 256  # With shorter vectors than this, fewer bits save little time or room.

Pieces = list[list[int]]  # Those of each of some words.


class PieceEncoder(nn.Module):
    """An encoder and its tokeniser. `marks` numbers the start, end, pad and unknown pieces."""

    def __init__(self, blueprint: dict[str, Any], encoder: Any = None) -> None:
        super().__init__()
        self.encoder = encoder or build_encoder(blueprint["config"])
        config = self.encoder.config
        self.tokeniser, self.marks = Tokenizer.from_str(blueprint["tokeniser"]), blueprint["marks"]
        self.source, self.revision = blueprint["source"], blueprint.get("revision")
        added_tokens = self.tokeniser.get_added_tokens_decoder().items()
        self.special_ids = {index for index, token in added_tokens if token.special} - {self.marks[-1]}
        self.tokeniser.no_padding()
        self.tokeniser.no_truncation()
        numbers = [*self.marks, *self.tokeniser.get_vocab().values()]
        require(
            len(self.marks) == 4 and 0 <= min(numbers) <= max(numbers) < config.vocab_size,
            "a piece has no vector",
        )
        # Most pieces never occur in a tagged corpus, and in XLM-R their vectors are most of the weights.
        self.encoder.get_input_embeddings().requires_grad_(False)
        # RoBERTa reserves two positions, and the start and end marks take two more.
        self.width = min(_LONGEST_WINDOW, config.max_position_embeddings - 4)
        self.size = 2 * config.hidden_size
        self.is_large, self.is_compressed = config.hidden_size >= _LARGE, False
        if blueprint.get("int8"):
            self.compress()

    def compress(self) -> None:
        """Keep the encoder in 8 bits from now on. It can no longer be trained."""
        int8.compress(self.encoder)
        self.is_compressed = True

    def cut(self, words: list[str]) -> Pieces:
        """Cut each word into pieces."""
        self.tokeniser.encode_special_tokens = True  # A word spelled `<pad>` is text like any other.
        by_word = []
        for word in words:
            printable = word.encode(errors="replace").decode()
            pieces = self._tokenize([printable])
            if not self.special_ids.isdisjoint(pieces):  # A unigram vocabulary lists the special tokens too.
                pieces = self._tokenize(list(printable))
            del pieces[_PIECES_AT_EACH_END:-_PIECES_AT_EACH_END]
            by_word.append(pieces or self.marks[-1:])
        return by_word

    def _tokenize(self, words: list[str]) -> list[int]:
        return self.tokeniser.encode(words, is_pretokenized=True, add_special_tokens=False).ids

    def pieces_per_word(self, by_word: Pieces, text: Text) -> np.ndarray:
        """Return the mean for each sentence."""
        pieces_before = np.cumsum(np.append(0, np.array(list(map(len, by_word)))[text.ids]))
        return (np.diff(pieces_before[text.spans]) / np.diff(text.spans).clip(1)).ravel()

    def ends(self, by_word: Pieces, batch: Batch, top: int = 1) -> Tensor:
        """Return the states of each token's first and last pieces, averaged over the `top` layers."""
        by_token = [by_word[word] for word in batch.words.tolist()]
        pieces = list(chain.from_iterable(by_token))
        bounds = np.cumsum([0, *map(len, by_token)])
        sentence_bounds = bounds[np.cumsum([0, *batch.lengths])].tolist()
        rows, kept = [], []
        for start, end in zip(sentence_bounds, sentence_bounds[1:]):
            sentence = pieces[start:end]
            for window, part in split_into_windows(len(sentence), self.width):
                rows.append(sentence[window])
                kept.append(part)
        states = torch.cat([row[part] for row, part in zip(self._encode(rows, top), kept)])
        first_and_last = np.stack([bounds[:-1], bounds[1:] - 1], axis=1).ravel()
        return take(states, first_and_last).view(len(by_token), -1)

    def _encode(self, rows: Pieces, top: int) -> Iterator[Tensor]:
        """Yield the states of each row of pieces, from its first piece on."""
        start, end, pad, _ = self.marks
        device = self.encoder.device
        # Padding changes the last digits of sums, which rounding to 8 bits would magnify.
        for _, group in groupby(rows, lambda row: len(row) if self.is_compressed else None):
            alike = list(group)
            rows_at_once = _PIECES_AT_ONCE // max(map(len, alike))
            for first in range(0, len(alike), rows_at_once):
                some = alike[first : first + rows_at_once]
                longest = max(map(len, some))
                pieces = [[start, *row, end] + [pad] * (longest - len(row)) for row in some]
                real = [[1] * (len(row) + 2) + [0] * (longest - len(row)) for row in some]
                ids, mask = torch.tensor([pieces, real], device=device)
                halved = self.training and self.is_large and device.type == "cpu" and has_bfloat16()
                with torch.autocast("cpu", torch.bfloat16, enabled=halved):
                    output = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=top > 1)
                states = torch.stack(output.hidden_states[-top:]).mean(dim=0) if top > 1 else output[0]
                yield from states[:, 1:].float()


def has_bfloat16() -> bool:
    """Whether the CPU multiplies in bfloat16 itself. torch imitates it on others, slowly."""
    return torch.cpu._is_avx512_bf16_supported()

"""The BiLSTM with a CRF output layer.

Model. The BiLSTM gives word i a score s_i[t] for each tag, and a learned table A scores a step from one tag
to the next. The boundary, numbered after the tags, stands around the sentence as t_0 and t_(n+1).

    P(t_1 ... t_n | words) = exp(sum of s_i[t_i] + sum of A[t_(i-1), t_i]) / Z

Training. As the BiLSTM, with -log of this probability as the loss. The forward algorithm gives Z.

Search. Viterbi, among the `max_candidates` tags of each word that have the highest s_i.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from postag_lib.lattice import Lattice, Transitions, first_order, forward_backward, viterbi
from postag_lib.taggers import register
from postag_lib.taggers.core.fields import setting
from postag_lib.taggers.neural.word_networks import BiLstmTagger

if TYPE_CHECKING:
    from torch import Tensor

    from postag_lib.taggers.neural.batches import Batch


@register("bilstm-crf")
@dataclass(kw_only=True, eq=False)
class BiLstmCrfTagger(BiLstmTagger):
    """A BiLSTM that also scores each pair of neighbouring tags, and chooses a sentence's tags together."""

    #: How many of each word's tags the search considers. Training considers all.
    max_candidates: int = setting(12, least=1)

    version = 1
    tagging_settings = (*BiLstmTagger.tagging_settings, "max_candidates")

    def make_output(self, size: int) -> Any:
        import torch

        layer = super().make_output(size)
        layer.transitions = torch.nn.Parameter(torch.zeros(len(self.tags_) + 1, len(self.tags_) + 1))
        return layer

    def loss(self, log_p: Tensor, gold: Tensor, batch: Batch) -> Tensor:
        import torch

        A, last = self.network_.output.transitions, batch.lengths.cumsum() - 1
        previous = gold.roll(1)
        previous[batch.place == 0] = len(self.tags_)
        gold_score = log_p.gather(1, gold[:, None]).sum() + A[previous, gold].sum() + A[gold[last], -1].sum()

        # alpha[sentence, t] sums the paths so far that end in t. It is rescaled, and Z gathers the scales.
        step, ahead, alphas, scales = A[:-1, :-1].exp(), A[-1, :-1].exp(), [], []
        for weights in batch.pad(log_p).exp().unbind(1):
            alpha = ahead * weights
            scales.append(alpha.sum(dim=1, keepdim=True))
            alphas.append(alpha / scales[-1])
            ahead = alphas[-1] @ step
        endings = batch.unpad(torch.stack(alphas, 1))[last] @ A[:-1, -1].exp()
        log_z = batch.unpad(torch.stack(scales, 1)).log().sum() + endings.log().sum()
        return log_z - gold_score

    def best_tags(self, scores: np.ndarray, batch: Batch) -> np.ndarray:
        lattice, transitions = self._lattice(scores, batch)
        path = lattice.states[viterbi(lattice, transitions)]
        return path[path < len(self.tags_)]

    def probabilities(self, scores: np.ndarray, batch: Batch) -> np.ndarray:
        lattice, transitions = self._lattice(scores, batch)
        of_words, table = lattice.states < len(self.tags_), np.zeros(scores.shape)
        _, of_candidates, _ = forward_backward(lattice, transitions)
        tags = lattice.states[of_words].reshape(len(scores), -1)
        np.put_along_axis(table, tags, of_candidates[of_words].reshape(tags.shape).clip(0, 1), axis=1)
        return table

    def _lattice(self, scores: np.ndarray, batch: Batch) -> tuple[Lattice, Transitions]:
        """Line up each word's candidates, with two boundaries first and one after each sentence."""
        width = min(self.max_candidates, len(self.tags_))
        tags = np.argpartition(-scores, width - 1)[:, :width]
        is_token = np.insert(np.ones(len(scores), bool), [0, 0, *batch.lengths.cumsum()], False)
        lattice = Lattice.of(np.take_along_axis(scores, tags, axis=1), is_token)
        of_words = lattice.states < width  # So far, a state is a column of `tags`.
        lattice.states[of_words], lattice.states[~of_words] = tags.ravel(), len(self.tags_)
        return lattice, first_order(self.network_.output.transitions.numpy(force=True))

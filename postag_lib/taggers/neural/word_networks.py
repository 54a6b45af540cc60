"""The networks that are trained from nothing: the BiLSTM, and those that differ from it in the context layer.

Model. For the words w_1 ... w_n of a sentence, where [a; b] is concatenation:

    e_i = the sum of the embeddings of w_i's parts: itself, its lower case, its shape (`Xx-d` for Catch-22),
          its last 1 to 5 letters and its first 1 to 4
    c_i = relu(max over positions of a convolution of width 5) over w_i's letters, embedded in 24 numbers and
          padded with blanks; a word of over 12 letters is read without its middle
    x_i = [e_i; c_i] + M v_i                        The encoder. v_i is a fixed pretrained vector, if any.
    f_i, m_i = LSTM(x_i, f_(i-1), m_(i-1))          The context layer: two of torch's cells, with memories m
    b_i, m'_i = LSTM'(x_i, b_(i+1), m'_(i+1))       and m', each starting from zeros. h_i = [f_i; b_i].
    s_i = W [h_i; x_i] + a                          The output layer: a score for each tag.
    P(t_i | words) = softmax(s_i)

If tags have parts, the row of W for `NOUN|Case=Dat` is its own row plus those of `NOUN` and `Case=Dat`.

Training. Over a batch of about 800 tokens, in sentences of like length, minimise the sum of

    - 0.97 log P(t_i | words) - 0.03 (the mean over all tags t of log P(t | words))
    - 0.2 log softmax(G f_i)[class of t_(i+1)] - 0.2 log softmax(G' b_i)[class of t_(i-1)]

divided by the batch size. The class of `NOUN|Case=Dat` is `NOUN`, and beyond the sentence it is "boundary".
The linear layers G and G' serve only to curb overfitting. Embeddings of parts start from N(0, 0.1^2), and the
rest as in torch. The gradient is clipped to length 1. AdaGrad updates the embeddings of parts, and AdamW the
rest. The rate rises linearly to `learning_rate`, 0.005, over the first 5% of training, then falls linearly to
zero. The last weights are kept: `dev` is only scored, for `history_`.

For each token, training hides a share `dropout` of x_i and half that share of h_i. For each distinct word of
a batch it draws one u from 0 to 1, and replaces a part seen k times with "unknown" if u > k / (1 + k). It
also replaces each part, independently, with probability 0.1.

Search. None is needed: given the words, the tags are independent, and each word takes the argmax of s_i.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from postag_lib.errors import InputError, check_range
from postag_lib.parts.text import Text
from postag_lib.sentences import TaggedSentence, words_of
from postag_lib.taggers import register
from postag_lib.taggers.core.fields import setting
from postag_lib.taggers.core.validation import checked_sentences
from postag_lib.taggers.neural.base import NeuralTagger
from postag_lib.taggers.neural.frozen_vectors import KINDS, FrozenVectors

if TYPE_CHECKING:  # Methods import what they need, so that listing the taggers does not load torch.
    from torch import Tensor

    from postag_lib.taggers.neural.batches import Batch

_LABEL_SMOOTHING, _NEIGHBOUR_WEIGHT, _WEIGHT_DECAY = 0.03, 0.2, 0.1
_WIDEST_WINDOW = 50
_ADAGRAD_SPEED_UP = 12  # Its steps shrink, so they start larger than Adam's.


@dataclass(kw_only=True, eq=False)
class NetworkTagger(NeuralTagger):
    """An encoder, a context layer and an output layer. In a subclass, any `nn.Module` can be each."""

    #: Whether the encoder sees a word's letters, affixes and shape, or only which word it is.
    characters: bool = True
    #: With `False`, it is handed no affixes and no shape, and must find them in the letters.
    affixes: bool = True
    #: Pretrained vectors: a file, `"sample"` for NLTK's, or `"word2vec"` or `"fasttext"` to train them here.
    vectors: str | os.PathLike[str] | None = None
    #: The size of the embeddings of words and their parts.
    word_size: int = setting(80, least=1)
    #: How many patterns the convolution over letters looks for.
    filters: int = setting(64, least=1)
    #: Units in the context layer, in each direction.
    hidden_size: int = setting(96, least=1)
    #: How many words it sees on each side. By default, the whole sentence.
    window: int | None = setting(None, least=0, most=_WIDEST_WINDOW)
    #: The share of a word's vector that training hides. By default, the smaller the corpus, the more.
    dropout: float | None = None

    version = 2
    family = "recurrent"
    cell: ClassVar[str] = "lstm"
    directions: ClassVar[int] = 2

    def make_encoder(self) -> Any:
        """Make the layer that gives each word a vector."""
        from postag_lib.taggers.neural.encoder import WordEncoder

        return WordEncoder(self.inventory_, self.word_size, self.filters, self.vectors_)

    def make_context(self, size: int) -> Any:
        """Make the layer that gives each token a state, from vectors of `size` numbers."""
        from postag_lib.taggers.neural.context import CELLS, NearRecurrent, Recurrent

        layer = Recurrent(CELLS[self.cell], size, self.hidden_size, self.directions)
        return layer if self.window is None else NearRecurrent(layer, self.window)

    def make_output(self, size: int) -> Any:
        """Make the layer that scores each of `tags_`, from a state and a vector of `size` numbers in all."""
        from postag_lib.taggers.neural.network import TagLayer

        return TagLayer(size, self.tags_)

    def loss(self, log_p: Tensor, gold: Tensor, batch: Batch) -> Tensor:
        """Return -log P(gold tags | words), given the log-softmax of each token's scores."""
        return -log_p.gather(1, gold[:, None]).sum()

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        import torch
        from torch.nn.functional import cross_entropy

        from postag_lib.taggers.neural import encoder, training

        def losses(h_and_x: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
            log_p = network.output(h_and_x).log_softmax(dim=1)
            loss = self.loss(log_p, tags[batch.positions], batch)
            objective = torch.lerp(loss, -log_p.sum() / len(self.tags_), _LABEL_SMOOTHING)
            for direction, (G, step) in enumerate(zip(network.guessers, (1, -1))):
                guess = G(h_and_x.narrow(1, direction * G.in_features, G.in_features))
                neighbour = classes[batch.positions + step]
                objective = objective + _NEIGHBOUR_WEIGHT * cross_entropy(guess, neighbour, reduction="sum")
            return loss, objective

        # More threads barely help at this size, and would make the weights depend on the machine.
        randomness, tokens = self._start_training(threads=1), sum(map(len, train))
        # Eight epochs suit most corpora. A small one needs more, and a large one can do with fewer.
        epochs = self.epochs or min(max(8, round(550_000 / tokens)), max(3, round(5_000_000 / tokens)), 20)
        check_range("dropout", self.dropout or 0, 0.0, 0.95)

        text, gold = Text.tagged(train, self.tagset_)
        tags = torch.as_tensor(gold, device=self.device_).long()
        classes = torch.as_tensor(self.tagset_.word_classes[gold], device=self.device_).long()
        inventory = encoder.take_inventory(text, self.characters, self.affixes)._asdict()
        vectors = FrozenVectors.from_setting(self.vectors, words_of(train), self.random_state)
        self.blueprint_ = {"inventory": inventory, "vectors": vectors and vectors.state()}
        with randomness.turn():
            network = self.network_ = self._build().to(self.device_)
        rate = self.learning_rate
        optimisers = training.optimisers_for({network: rate}, _ADAGRAD_SPEED_UP * rate, _WEIGHT_DECAY)
        run = training.train(network, text, losses, optimisers, epochs, self.batch_tokens, randomness)
        self._run_epochs(run, dev)

    def _build(self) -> Any:
        from torch import nn

        from postag_lib.taggers.neural.encoder import Inventory

        vectors, inventory = self.blueprint_["vectors"], self.blueprint_["inventory"]
        self.inventory_, self.vectors_ = Inventory(**inventory), vectors and FrozenVectors(**vectors)
        # Noise keeps a network from learning a small corpus by heart, but holds it back on a large one.
        noise = np.interp(np.log(self.counts_.total()), np.log([60_000, 800_000]), [0.45, 0.25])
        dropout = round(float(noise), 2) if self.dropout is None else self.dropout
        encoder = self.make_encoder()
        context = self.make_context(encoder.size)
        network = self._joined(encoder, context, self.make_output(context.size + encoder.size), dropout)
        n, classes = getattr(context, "directions", 0), self.tagset_.word_classes[-1] + 1
        network.guessers = nn.ModuleList(nn.Linear(context.size // n, classes) for _ in range(n))
        return network

    def _joined(self, *layers: Any) -> Any:
        from postag_lib.taggers.neural.network import Network

        return Network(*layers)

    @property
    def outside_data(self) -> bool:  # type: ignore[override]
        """Whether it has vectors that were trained on other text."""
        return self.vectors not in (None, *KINDS)

    def word_vectors(self, words: Iterable[str]) -> np.ndarray:
        """Return the encoder's vector for each word. It does not depend on the other words."""
        return self._full_states(words)[:, self.network_.context.size :]

    def states(self, words: Iterable[str]) -> np.ndarray:
        """Return the context layer's state at each word of a sentence: forward units, then backward ones."""
        return self._full_states(words)[:, : self.network_.context.size]

    def _full_states(self, words: Iterable[str]) -> np.ndarray:
        from postag_lib.taggers.neural.batches import Batch

        text = Text.of(self._normalize_sentences(checked_sentences([words])))
        if len(text.words) == 1:
            raise InputError("Give at least one word.")
        return self.network_(self.network_.read(text.words), Batch.of(text)).numpy(force=True)


@register("mlp")
@dataclass(kw_only=True, eq=False)
class MlpTagger(NetworkTagger):
    """A feed-forward network over a window of words."""

    #: How many words it sees on each side.
    window: int = setting(2, least=0, most=_WIDEST_WINDOW)

    family = "perceptron"

    def make_context(self, size: int) -> Any:
        from postag_lib.taggers.neural.context import Window

        return Window(size, self.hidden_size, self.window)


@register("rnn")
class RnnTagger(NetworkTagger):
    """A plain recurrent network that reads from the first word to the last."""

    cell, directions = "rnn", 1


@register("birnn")
class BiRnnTagger(NetworkTagger):
    """Two plain recurrent networks, one in each direction."""

    cell, directions = "rnn", 2


@register("lstm")
class LstmTagger(NetworkTagger):
    """A long short-term memory network that reads from the first word to the last."""

    cell, directions = "lstm", 1


@register("bilstm")
class BiLstmTagger(NetworkTagger):
    """Two LSTMs, one in each direction."""

    cell, directions = "lstm", 2


@register("gru")
@dataclass(kw_only=True, eq=False)
class GruTagger(NetworkTagger):
    """A gated recurrent unit that reads from the first word to the last."""

    #: The reset gate acts `"after"` the recurrent matrix, as in torch, or `"before"`, as first published.
    reset: str = setting("after", among=("after", "before"))

    directions = 1

    @property
    def cell(self) -> str:  # type: ignore[override]
        return "gru" if self.reset == "after" else "gru-reset-before"


@register("bigru")
class BiGruTagger(GruTagger):
    """Two GRUs, one in each direction."""

    directions = 2


@register("bilstm-vectors")
@dataclass(kw_only=True, eq=False)
class BiLstmVectorsTagger(BiLstmTagger):
    """A BiLSTM that is also given pretrained word vectors: by default NLTK's sample, which is English."""

    vectors: str | os.PathLike[str] | None = "sample"

    family = "pretrained"

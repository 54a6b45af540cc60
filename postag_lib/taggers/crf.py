"""The linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

    score(tags) = sum over the words of   lexicon_weight * log P(tag | word), where lexicon_weight is fixed
                                        + weight[feature, tag], for each feature of the word in its context
                                        + weight[previous tag, tag], with a boundary tag at either end
    P(tags | words) = exp(score(tags)) / Z

The features (`parts/features.py`) are the word, its affixes and capitals, the words around it, and their
likeliest tags. P(tag | word) is the lexicon's: the word's counts, plus a guess from its spelling if it is
rare. Only a word's few likeliest tags are its candidates, and Z sums exp(score) over all paths through those.

Training minimises the sum over all sentences of -log P(gold tags | words), plus l2 * (sum of squared
weights). A gold tag that is no candidate is added for training, and scored as the word's weakest. Tagging
finds the path with the best score, by default with Viterbi.
"""

from dataclasses import dataclass

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.lattice import forward_backward, path_score
from postag_lib.parts import Text, Training, Trellis
from postag_lib.parts.adagrad import AdaGrad, minimise, step_down
from postag_lib.parts.gradient import Uses, add_path
from postag_lib.parts.training import Examples, Sentence, scored
from postag_lib.sentences import TaggedSentence, Words
from postag_lib.taggers import LinearTagger, register, setting


@register("crf")
@dataclass(kw_only=True, eq=False)
class CrfTagger(LinearTagger):
    """A conditional random field, trained by AdaGrad from weights of zero.

    Each of 8 `epochs` shuffles the sentences, and takes a step on each, with 0.3 of its features left out
    (`dropout`). A step moves a weight by -rate * slope, where rate = learning_rate / sqrt(0.3 + the sum of
    its squared slopes so far). For the penalty, each weight is divided by 1 + l2 * rate before an epoch and
    after it. Slopes too small to be worth a step are pooled. The model averages the weights at the end of
    each of the last two thirds of the epochs, multiplies those of features by 1 - `dropout`, and rounds them
    to a byte. `history_` has each epoch's loss per token, without the penalty.

    Settings, besides those of `LinearTagger`:
        l2: The strength of the penalty.
        learning_rate: AdaGrad's step size.
    """

    l2: float = setting(0.1, least=0.0)
    learning_rate: float = setting(0.1, least=1e-9)

    version = 2
    family = "crf"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        # Each fifth of the text gets its candidates from the rest, so that training meets unknown words.
        held_out = self.lexicon_.jackknife(text, gold)
        training = Training(text, gold, held_out, self.features, self.lexicon_weight_, self.dropout)
        self.model_, self.history_ = minimise(
            one_pass, training, self.l2, self.learning_rate, self.epochs_, self.random_state
        )

    def trellis(self, sentences: list[Words]) -> Trellis:
        text = Text.of(sentences, self.tagset_)
        return Trellis(text, self.model_.lattice(self.lexicon_.candidates(text)), self.model_.transitions)


@compiled
def loss_and_gradient(sentence: Sentence) -> tuple[float, Uses]:
    """Return -log P(gold | words), and its gradient: expected uses of tags and pairs, less gold uses."""
    log_z, p_tags, p_tag_pairs = forward_backward(sentence.lattice, sentence.transitions)
    gradient = Uses(p_tags, p_tag_pairs)
    add_path(gradient, sentence.lattice, sentence.gold, -1.0)
    return log_z - path_score(sentence.lattice, sentence.transitions, sentence.gold), gradient


@compiled
def one_pass(examples: Examples, order: np.ndarray, seed: int, adagrad: AdaGrad) -> float:
    total = 0.0
    for n in order:
        sentence = scored(examples, n, seed)  # By the weights so far, with a random few features dropped.
        loss, gradient = loss_and_gradient(sentence)
        step_down(adagrad, sentence, gradient)  # A tag's slope goes to the weights of its features.
        total += loss
    return total

"""The maximum-entropy Markov model (Ratnaparkhi 1996; McCallum, Freitag and Pereira 2000).

    P(tags | words) = product over the words of P(tag | previous tag, words)
    P(tag | previous tag, words) = exp(score(tag) + weight[previous tag, tag]) / Z(previous tag)

The scores are the CRF's, but Z sums over one word's candidates only. So a later word cannot count against an
earlier choice that leaves it few options: the label bias. Training minimises -log P(gold tags | words)
+ l2 * (sum of squared weights). Tagging finds the likeliest tags, by Viterbi.
"""

from dataclasses import dataclass

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.lattice import Lattice, Transitions, path_score
from postag_lib.parts import Text, Training, Trellis
from postag_lib.parts.adagrad import AdaGrad, minimise, step_down
from postag_lib.parts.gradient import Uses, add_path, no_uses
from postag_lib.parts.training import Examples, Sentence, scored
from postag_lib.sentences import TaggedSentence, Words
from postag_lib.taggers import LinearTagger, register, setting


@register("memm")
@dataclass(kw_only=True, eq=False)
class MemmTagger(LinearTagger):
    """Logistic regression for each word given the previous tag. Settings and AdaGrad are as for `crf`."""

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
        lattice, transitions = self.model_.lattice(self.lexicon_.candidates(text)), self.model_.transitions
        return Trellis(text, lattice, transitions, leaving=-_log_normalisers(lattice, transitions))


@compiled
def _log_z(lattice: Lattice, transitions: Transitions, i: int, previous: int) -> float:
    """Return log Z for the word at position `i`, after the candidate `previous`."""
    (starts, tags, scores), log_z = lattice, -np.inf
    for candidate in range(starts[i], starts[i + 1]):
        log_z = np.logaddexp(log_z, scores[candidate] + transitions.table[tags[previous], tags[candidate]])
    return log_z


@compiled
def _log_normalisers(lattice: Lattice, transitions: Transitions) -> np.ndarray:
    """Return, for each candidate, the log Z of the word that follows it."""
    log_z = np.zeros(len(lattice.scores), np.float32)
    for i in range(2, len(lattice.starts) - 1):
        for previous in range(lattice.starts[i - 1], lattice.starts[i]):
            log_z[previous] = _log_z(lattice, transitions, i, previous)
    return log_z


@compiled
def loss_and_gradient(sentence: Sentence) -> tuple[float, Uses]:
    """Return -log P(gold tags | words), and its gradient: uses expected after gold, less gold uses."""
    lattice, transitions, gold = sentence.lattice, sentence.transitions, sentence.gold
    (starts, tags, scores), gradient = lattice, no_uses(lattice)
    loss, step = -path_score(lattice, transitions, gold), 0
    for i in range(2, len(gold)):
        log_z = _log_z(lattice, transitions, i, gold[i - 1])
        loss += log_z
        for candidate in range(starts[i], starts[i + 1]):
            score = scores[candidate] + transitions.table[tags[gold[i - 1]], tags[candidate]]
            gradient.candidates[candidate] = np.exp(score - log_z)
        for previous in range(starts[i - 1], starts[i]):
            for candidate in range(starts[i], starts[i + 1]):
                gradient.steps[step] = gradient.candidates[candidate] * (previous == gold[i - 1])
                step += 1
    add_path(gradient, lattice, gold, -1.0)
    return loss, gradient


@compiled
def one_pass(examples: Examples, order: np.ndarray, seed: int, adagrad: AdaGrad) -> float:
    total = 0.0
    for n in order:
        sentence = scored(examples, n, seed)
        loss, gradient = loss_and_gradient(sentence)
        step_down(adagrad, sentence, gradient)
        total += loss
    return total

"""The averaged structured perceptron (Collins 2002), with a margin.

    score(tags) = sum over the words of   lexicon_weight * log P(tag | word), from the lexicon
                                        + weight[feature, tag], for each feature of the word in its context
                                        + weight[previous tag, tag]

Training tags each sentence and, if that is wrong, adds `step` to the weights that the gold tags use and takes
it from those that its own tags use. Tagging finds the best score, by Viterbi.
"""

from dataclasses import dataclass

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.lattice import viterbi
from postag_lib.parts import Text, Training, Trellis
from postag_lib.parts.gradient import add_path, by_weight, no_uses
from postag_lib.parts.training import Examples, scored
from postag_lib.sentences import TaggedSentence, Words
from postag_lib.taggers import LinearTagger, register, setting


@register("perceptron")
@dataclass(kw_only=True, eq=False)
class PerceptronTagger(LinearTagger):
    """Learns from its own mistakes. `history_` has each pass's mistakes per token.

    Settings, besides those of `LinearTagger`:
        averaged: Whether to keep the mean of the weights over all steps, or only the last.
        margin: A gold tag that wins by less than this counts as a mistake.
        step: The size of an update, on the scale of `margin` and of the lexicon's log-probabilities.
    """

    averaged: bool = True
    margin: float = setting(1.0, least=0.0)
    step: float = setting(0.1, least=1e-9)

    version = 2
    family = "perceptron"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        # Each fifth of the text gets its candidates from the rest, so that training meets unknown words.
        held_out = self.lexicon_.jackknife(text, gold)
        training = Training(text, gold, held_out, self.features, self.lexicon_weight_, self.dropout)
        training.handicap_gold(self.margin)
        step, self.history_ = self.step / training.labels_per_tag, []
        # An update made when some share of training has passed is missing from that share of the mean.
        missing = np.zeros_like(training.weights)
        for epoch, (order, seed) in enumerate(training.passes(self.epochs_, self.random_state)):
            passed = (epoch + np.arange(len(order)) / len(order)) / self.epochs_
            mistakes = one_pass(training.examples, order, seed, step, passed, missing)
            self.history_.append(mistakes / training.n_tokens)
        self.model_ = training.model(training.weights - missing if self.averaged else training.weights)

    def trellis(self, sentences: list[Words]) -> Trellis:
        text = Text.of(sentences, self.tagset_)
        return Trellis(text, self.model_.lattice(self.lexicon_.candidates(text)), self.model_.transitions)


@compiled
def one_pass(
    examples: Examples, order: np.ndarray, seed: int, step: float, passed: np.ndarray, missing: np.ndarray
) -> int:
    """Tag and correct each sentence in turn; return how many tags were wrong."""
    total = 0
    for turn, n in enumerate(order):
        sentence = scored(examples, n, seed)  # By the weights so far, with a random few features dropped.
        predicted = viterbi(sentence.lattice, sentence.transitions)
        mistakes = 0
        for i in range(len(predicted)):
            mistakes += predicted[i] != sentence.gold[i]
        if mistakes:
            uses = no_uses(sentence.lattice)
            add_path(uses, sentence.lattice, sentence.gold, 1.0)
            add_path(uses, sentence.lattice, predicted, -1.0)
            weights, (places, lacking) = sentence.weights.values, by_weight(uses, sentence, 0.0)
            for k in range(len(places)):
                weights[places[k]] += step * lacking[k]
                missing[places[k]] += step * lacking[k] * passed[turn]
        total += mistakes
    return total

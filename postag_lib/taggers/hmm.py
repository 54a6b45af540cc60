"""The hidden Markov model: hidden states follow one another, and each emits a word.

    P(words, states) = product over the words of P(state | history) * P(word | state)

A state is a tag, but the commonest words, in any case, have a state for each of their tags (`IN:that`), and
other capitalised words share one for each tag (`NN:<capital>`). The history is the previous state and the
word class of the one before: its tag less any attributes, so `NOUN` for `NOUN|Case=Dat`. A boundary state
stands twice before a sentence, and is predicted once after it.

P(word | state) comes from the lexicon's P(tag | word), by Bayes' rule. That is the word's share of each tag.
For a word seen at most ten times, a guess is added, worth `smoothing` uses: logistic regression on its
spelling. Up to `max_candidates` tags, at least `prune` times as likely as the best, are the word's
candidates.

Training counts. Tagging finds the likeliest path through the candidates, by default with Viterbi.
The guess is discriminative, so this is a hybrid. `hmm_generative.py` has the textbook's form.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from postag_lib.lattice import Transitions
from postag_lib.parts import Counts, States, Text, Trellis, context_keys, tabulate
from postag_lib.sentences import TaggedSentence, Words
from postag_lib.taggers import LatticeTagger, LexiconTagger, learned, register, setting

_CAUTION_WITHIN_CLASS = 3  # Which state of a word class comes next is learned from far fewer examples.


@register("hmm")
@dataclass(kw_only=True, eq=False)
class HmmTagger(LatticeTagger, LexiconTagger):
    """A trigram hidden Markov model. Emissions come from the lexicon, by Bayes' rule.

    Settings, besides those of the lexicon and the search:
        order: How many states a transition looks back: 2 for trigrams, 1 for the textbook's bigrams.
        caution: How much a history yields to a shorter one.
        word_states: Up to so many of the commonest words get states of their own, one for each tag.
        capital_states: Whether capitalised words have their own states.
    """

    order: int = setting(2, least=1, most=2)
    caution: float = setting(5.0, least=1e-6)
    word_states: int = setting(300, least=0)
    capital_states: bool = True
    smoothing: float = 0.3
    prune: float = 0.005
    max_candidates: int | None = 8

    states_: States = learned()
    next_states_: Counts = learned()
    next_classes_: Counts = learned()

    version = 2
    family = "hmm"

    @property
    def note(self) -> str:  # type: ignore[override]
        return "hybrid" if self.guesser == "spelling" else ""

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        self.states_, path = States.learn(text, gold, self.word_states, self.capital_states)
        # The steps are the positions of the words, and of the boundary after each sentence.
        older, previous, state = path[text.steps - 2], path[text.steps - 1], path[text.steps]
        histories = self._histories(older, previous)
        self.next_states_ = Counts.of(histories, state)
        self.next_classes_ = Counts.of(histories, self.states_.classes[state])

    def _histories(self, older: np.ndarray, previous: np.ndarray) -> np.ndarray:
        """List what a transition may depend on, from the most specific to the most general."""
        states = self.states_
        histories = [previous, states.tags[previous]]
        if len(states.class_priors) < len(self.tag_names_):  # Some tags share a word class.
            histories.append(states.classes[previous])
        if self.fitted_.order == 2:  # `fitted_` has the settings as they were at `fit`.
            histories.insert(0, states.classes[older] * len(states) + previous)
        return context_keys(histories)

    def _next_state(self, histories: np.ndarray) -> np.ndarray:
        """P(state | history) = P(word class | history) * P(state | word class, history).

        Witten-Bell smoothing: a history seen n times, followed by d different outcomes, keeps the share
        n / (n + caution * d) for its own frequencies. It leaves the rest to the next shorter history, and the
        last leaves it to the priors. States are smoothed all together, then normalised within each class.
        """
        states, caution = self.states_, self.fitted_.caution
        of_class = self.next_classes_.witten_bell(histories, caution, states.class_priors)
        of_state = self.next_states_.witten_bell(histories, _CAUTION_WITHIN_CLASS * caution, states.priors)
        return states.class_then_state(of_class, of_state)

    @cached_property
    def transitions_(self) -> Transitions:
        """log P(state | the states before), worked out once for all histories."""
        remembered = self.states_.classes * (self.fitted_.order == 2)  # Of the older state.
        return tabulate(self._next_state, self._histories, self.next_states_, remembered, len(self.tags_))

    def trellis(self, sentences: list[Words]) -> Trellis:
        text = Text.of(sentences, self.tagset_)
        candidates = self.lexicon_.candidates(text)  # Each word's likeliest tags, with P(tag | word).
        states = self.states_.of(candidates)  # A word and a tag fix a state, so that is P(state | word) too.
        # Bayes' rule: P(word | state) = P(state | word) / P(state) * P(word), and all paths share P(word).
        emissions = candidates.log_probabilities() - self.states_.log_priors.take(states)
        return Trellis(text, candidates.lattice(emissions, states), self.transitions_, self.states_.tags)

    @cached_property
    def state_names_(self) -> list[str]:
        """Each state's tag, followed by its word if it has one."""
        return self.states_.names(self.vocabulary_)

"""A tagger in the manner of TreeTagger (Schmid 1994): an HMM whose transitions come from a tree.

    P(words, tags) = product over the words of P(tag | the leaf for the two tags before) * P(word | tag)

The tree is grown by information gain. Tagging finds the likeliest tags, by Viterbi.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from postag_lib.explanation import Evidence
from postag_lib.lattice import Transitions
from postag_lib.parts import Counts, States, Text, Tree, Trellis
from postag_lib.sentences import TaggedSentence, Words
from postag_lib.taggers import LatticeTagger, LexiconTagger, learned, register, setting

_MOST_QUESTIONS = 3000  # With thousands of tags, the rarest are not asked about.


@register("tree")
@dataclass(kw_only=True, eq=False)
class TreeTagger(LatticeTagger, LexiconTagger):
    """P(tag | two tags before) from a tree, P(tag | word) from a lexicon and a suffix lexicon, and Viterbi.

    The tree asks whether one of the two tags is a given tag, or has a given part such as `Case=Gen`.
    Settings, besides those of the lexicon and the search:
        min_gain: A question must save so many bits over the training text.
        caution: How much a node yields to its parent (Witten-Bell smoothing). It is multiplied by the
            square root of the number of tags, as counts spread over more tags say less.
        word_states: So many common words have tags of their own, as *be* and *have* do in TreeTagger.
        capital_states: Whether capitalised words do too.
    """

    min_gain: float = setting(30.0, least=0.0)
    caution: float = setting(1.3, least=1e-6)
    word_states: int = setting(50, least=0)
    capital_states: bool = True
    guesser: str = "suffix"
    smoothing: float = 0.3
    prune: float = 0.005
    max_candidates: int | None = 8

    states_: States = learned()
    tree_: Tree = learned()
    leaves_: Counts = learned()

    version = 2
    family = "tree"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        from scipy import sparse

        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        self.states_, path = States.learn(text, gold, self.word_states, self.capital_states)
        shape = (len(self.states_),) * 3
        trigrams = np.ravel_multi_index((path[text.steps - 2], path[text.steps - 1], path[text.steps]), shape)
        distinct, uses = np.unique(trigrams, return_counts=True)
        before, previous, state = np.unravel_index(distinct, shape)
        labels = sparse.csr_matrix(self.states_.labels(), dtype=np.float32)
        answers = sparse.hstack([labels[previous], labels[before]], "csr")
        self.tree_, leaves = Tree.grow(answers, state, uses, "entropy", self.min_gain, _MOST_QUESTIONS)
        self.leaves_ = Counts.of(leaves, state, uses)

    @cached_property
    def node_probabilities_(self) -> np.ndarray:
        """P(next state) at each node, smoothed with its parent's; columns follow `state_names_`."""
        table = self.leaves_.sums(np.arange(len(self.tree_.yes))[:, np.newaxis], len(self.states_))
        forks, caution = self.tree_.forks(), self.fitted_.caution * len(self.tags_) ** 0.5
        for node, yes, no in reversed(forks):
            table[node] = table[yes] + table[no]
        table[0] /= table[0].sum()
        for node, *children in forks:
            for child in children:
                table[child] += caution * np.count_nonzero(table[child]) * table[node]
                table[child] /= table[child].sum()
        return np.maximum(table, np.finfo(np.float32).tiny)

    @cached_property
    def transitions_(self) -> Transitions:
        """Each pair of tags leads to a leaf, and the leaf's row has log P(next tag)."""
        leaves, boundary = self.tree_.leaves_of_pairs(self.states_.labels()), len(self.tags_)
        leaves[:, boundary] = leaves[boundary, boundary]  # What came before belongs to another sentence.
        return Transitions(leaves, np.log(self.node_probabilities_))

    def trellis(self, sentences: list[Words]) -> Trellis:
        text = Text.of(sentences, self.tagset_)
        candidates = self.lexicon_.candidates(text)
        states = self.states_.of(candidates)
        emissions = candidates.log_probabilities() - self.states_.log_priors[states]  # Bayes' rule.
        return Trellis(text, candidates.lattice(emissions, states), self.transitions_, self.states_.tags)

    def _explain(self, words: Words) -> list[Evidence]:
        trellis = self.trellis([words])
        states = trellis.lattice.states[trellis.best_path(self.search, self.beam_width)]
        leaves = self.transitions_.rows[states[trellis.text.tokens - 2], states[trellis.text.tokens - 1]]
        rows = [self.tree_.way_to(leaf, self.question) for leaf in leaves]
        title = "The path through the tree to each transition"
        return [*super()._explain(words), Evidence(title, ("answer", "questions"), rows)]

    def question(self, node: int) -> str:
        """Put a node's question into words, such as `tag[-1]=DT`."""
        names = self.tagset_.label_names + self.state_names_[len(self.tag_names_) :]
        distance, label = divmod(self.tree_.questions[node], len(names))
        return f"tag[{-1 - distance}]={names[label]}"

    @cached_property
    def state_names_(self) -> list[str]:
        """Each state's tag, followed by its word if it has one, as in `IN:that`."""
        return self.states_.names(self.vocabulary_)

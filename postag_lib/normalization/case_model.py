"""The truecasing model: a trigram HMM over case-folded words.

Each state is a part of speech together with a case. P(state | word) comes from the word's counts, and backs
off to the suffixes of rare words. It and the transitions have Witten-Bell smoothing.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any, Self

import numpy as np

from postag_lib.lattice import Transitions, viterbi
from postag_lib.parts.candidates import COLUMNS, empty, enter
from postag_lib.parts.counts import Counts, context_keys
from postag_lib.parts.keys import mix_each, number
from postag_lib.parts.saving import checked, require
from postag_lib.parts.spelling import KIND, LOWER, SUFFIX, spell
from postag_lib.parts.text import BOUNDARY, Text
from postag_lib.parts.transitions import tabulate
from postag_lib.sentences import Words, tag_parts

CASES = LOWER_CASE, TITLE_CASE, UPPER_CASE = range(3)
_MAX_STATES = 120  # Rarer parts of speech share one state for each case.
_MAX_RARE_COUNT, _RARE_WORD_WEIGHT = 10, 0.2  # Words with at most this count train the suffix model.
_MAX_SUFFIX_LENGTH = 5
_WORD_SMOOTHING, _TRANSITION_SMOOTHING = 0.4, 3.0
_PRUNE, _MAX_CANDIDATES = 0.003, 6
_CLASS_PSEUDO_COUNT = 3
_MAX_CLOSED_CLASS_HAPAX_FRACTION = 0.02


def get_case(word: str) -> int:
    """Return `LOWER_CASE`, `UPPER_CASE` for several capitals and no lower-case letter, else `TITLE_CASE`."""
    if word == word.lower():
        return LOWER_CASE
    return UPPER_CASE if word.isupper() and len(word) > 1 else TITLE_CASE


@dataclass(eq=False)
class CaseModel:
    """The counts of the HMM.

    State `s` has the case `cases[s]`; the last state is the boundary. Row `i` of `uses` is a state and how
    often `words[i]` had it. A row of `trigrams` is three states and their count.
    """

    cases: np.ndarray
    words: list[str]
    uses: np.ndarray
    trigrams: np.ndarray

    @classmethod
    def of(cls, text: Text, pairs: list[tuple[str, str]], pair_of: np.ndarray) -> Self:
        """Count a text whose token `i` has the word and tag `pairs[pair_of[i]]`."""
        words, tags = map(list, zip(*pairs))
        class_of = {tag: tag_parts(tag)[0] for tag in set(tags)}
        number_of = {name: n for n, name in enumerate(sorted(set(class_of.values())))}
        classes = np.array([number_of[class_of[tag]] for tag in tags])
        cases = np.fromiter(map(get_case, words), np.int32)
        is_alphabetic = np.array([word[:1].isalpha() for word in words])[pair_of]
        lengths = np.diff(text.spans).ravel()
        sentence_of = np.repeat(np.arange(len(lengths)), lengths)

        # Exclude sentences in a uniform case, unless they are the majority.
        capitals = np.bincount(sentence_of, cases[pair_of] != LOWER_CASE)
        is_mixed_case = (capitals > 0) & (capitals <= 0.75 * np.bincount(sentence_of, is_alphabetic))
        is_mixed_case |= is_mixed_case.mean() < 0.5

        # A sentence-initial word counts as lower case, unless most words of its part of speech are
        # capitalized in other positions, or it always is itself, as "I" is.
        firsts = np.flatnonzero(is_alphabetic)[np.diff(sentence_of[is_alphabetic], prepend=-1) > 0]
        later = np.delete(pair_of, firsts)
        title_case_margins = np.bincount(
            classes[later], np.where(cases[later] == LOWER_CASE, -1, 1), len(class_of)
        )
        may_be_lower, known = (title_case_margins[classes] <= 0) & (cases == TITLE_CASE), set(pairs)
        for i in np.flatnonzero(may_be_lower & (np.bincount(later, minlength=len(words)) > _MAX_RARE_COUNT)):
            may_be_lower[i] = (_to_lower_case(words[i]), tags[i]) in known
        firsts = firsts[may_be_lower[pair_of[firsts]]]
        lowered, indices = np.unique(pair_of[firsts], return_inverse=True)
        pair_of = pair_of.copy()
        pair_of[firsts] = len(words) + indices
        words += [_to_lower_case(words[i]) for i in lowered]
        kinds = np.append(classes * len(CASES) + cases, classes[lowered] * len(CASES) + LOWER_CASE)

        counts = np.bincount(pair_of[is_mixed_case[sentence_of]], minlength=len(words))
        states, case_of_state = _assign_states(kinds, counts)
        path = np.full(len(text.ids), len(case_of_state) - 1)
        path[text.tokens] = states[pair_of]
        trigrams = _count_trigrams(
            path, text.steps[np.repeat(is_mixed_case, lengths + 1)], len(case_of_state)
        )
        uses = np.column_stack([states, counts])[counts > 0].astype(np.int32)
        return cls(case_of_state, list(compress(words, counts.tolist())), uses, trigrams)

    def state(self) -> dict[str, Any]:
        """Return the counts, for a model file."""
        return {"cases": self.cases, "words": self.words, "uses": self.uses, "trigrams": self.trigrams}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Rebuild from `state()`."""
        cases = checked(state["cases"], np.int32, None, least=0, below=len(CASES))
        uses = checked(state["uses"], np.int32, len(state["words"]), 2, least=0)
        trigrams = checked(state["trigrams"], np.int32, None, 4, least=0)
        require(set(map(type, state["words"])) == {str}, "expected words")
        last = max(uses[:, 0].max() + 1, trigrams[:, :3].max())
        require(last == len(cases) - 1 <= len(CASES) + _MAX_STATES, "the states do not match their cases")
        require(uses[:, 1].all() and trigrams[:, 3].all(), "a count is zero")
        return cls(cases, state["words"], uses, trigrams)

    def predict_cases(
        self, sentences: list[Words], typed_odds: list[float]
    ) -> tuple[list[list[int]], list[float]]:
        """Return the case of each word on the Viterbi path, and each sentence's evidence against its input.

        `typed_odds[case]` multiplies the emissions that keep a word typed in `case`. The evidence is the sum
        of -log P(typed case | word) over the words whose case changes.
        """
        text, prior = Text.of(sentences), self._prior
        rows, contexts = (
            np.arange(BOUNDARY + 1, len(text.words)),
            _get_context_keys(text.words[BOUNDARY + 1 :]),
        )
        probabilities = self._states_of_words.witten_bell(contexts, _WORD_SMOOTHING, prior)
        probabilities[:, -1] = 0
        facts = np.empty((len(text.words), len(COLUMNS)), np.int64)
        candidates = empty(text.ids, facts, _MAX_CANDIDATES, len(prior) - 1)
        enter(candidates, rows, probabilities, np.ones(len(rows)), _PRUNE, 0.0)

        emissions = candidates.probabilities / prior.take(candidates.tags)  # Bayes' rule.
        typed = np.fromiter(map(get_case, text.words), np.int32)
        is_typed = self.cases.take(candidates.tags) == typed[:, np.newaxis]
        emissions *= np.where(is_typed, np.array(typed_odds, np.float32)[typed, np.newaxis], 1)
        lattice = candidates.lattice(np.log(emissions, out=emissions, where=emissions > 0))
        cases = self.cases[lattice.states[viterbi(lattice, self._transitions)]]
        surprisals = -np.log((candidates.probabilities * is_typed).sum(axis=1) + _PRUNE)
        evidence = np.add.reduceat(surprisals[text.ids] * (cases != typed[text.ids]), text.spans[:, 0])
        return text.by_sentence(cases), evidence.tolist()

    def apply_case(self, word: str, case: int) -> str:
        """Return `word` in `case`, preferring the corpus's most frequent form: McCoy, not Mccoy."""
        if known := self._spellings.get((_fold_case(word), case)):
            return known
        if case == get_case(word):
            return word
        lower = word[:1] + _to_lower_case(word[1:], self._has_dotless_i)
        return (_to_lower_case(word, self._has_dotless_i), lower[:1].title() + lower[1:], word.upper())[case]

    def get_title_case_surprisal(self, word: str) -> float:
        """Return -log P(title case | word) inside a sentence, or 0 if the word has no other case."""
        return self._word_statistics.get(_fold_case(word), (0.0, False))[0]

    def is_closed_class(self, word: str) -> bool:
        """Test whether the most frequent state of `word` has almost no hapax legomena."""
        return self._word_statistics.get(_fold_case(word), (0.0, False))[1]

    @cached_property
    def _word_statistics(self) -> dict[str, tuple[float, bool]]:
        """A word's rate of title case backs off to the mean rate of the word types of its state."""
        index_of: dict[str, int] = {}
        types = np.array([index_of.setdefault(_fold_case(word), len(index_of)) for word in self.words])
        states, counts = self.uses.T
        is_title = self.cases[states] == TITLE_CASE
        totals, title_counts = np.bincount(types, counts)[types], np.bincount(types, counts * is_title)[types]
        state_rates = (np.bincount(states, title_counts / totals) + 0.1) / (np.bincount(states) + 1)
        rates = (title_counts + _CLASS_PSEUDO_COUNT * state_rates[states]) / (totals + _CLASS_PSEUDO_COUNT)
        hapax_limits = _MAX_CLOSED_CLASS_HAPAX_FRACTION * np.bincount(states, counts)
        is_closed = (np.bincount(states, counts == 1) < hapax_limits)[states]
        rows = np.argsort(counts, kind="stable")  # The most frequent state of each word comes last.
        rows = rows[~is_title[rows]]
        words = map(list(index_of).__getitem__, types[rows].tolist())
        return dict(zip(words, zip((-np.log(rates[rows])).tolist(), is_closed[rows].tolist())))

    @cached_property
    def _spellings(self) -> dict[tuple[str, int], str]:
        rarest_first = np.argsort(self.uses[:, 1], kind="stable")
        words = [self.words[i] for i in rarest_first.tolist()]
        return dict(zip(zip(map(_fold_case, words), self.cases[self.uses[rarest_first, 0]].tolist()), words))

    @cached_property
    def _has_dotless_i(self) -> bool:
        letters = "".join(self.words)
        return letters.count("ı") > letters.count("i") / 10

    @cached_property
    def _prior(self) -> np.ndarray:
        seen = np.bincount(self.trigrams[:, 2], self.trigrams[:, 3], len(self.cases)) + 0.01
        return (seen / seen.sum()).astype(np.float32)

    @cached_property
    def _states_of_words(self) -> Counts:
        """Count the states of each caseless word, and those of each suffix of the rare ones."""
        contexts, (states, counts) = _get_context_keys(self.words), self.uses.T
        _, word = number(contexts[:, 0].copy())
        totals = np.bincount(word, counts)[word]
        weights = np.zeros(contexts.shape, np.float32)
        weights[:, 0], weights[:, 1:] = (
            counts,
            ((totals <= _MAX_RARE_COUNT) * _RARE_WORD_WEIGHT * counts / totals)[:, None],
        )
        rows, columns = np.nonzero(weights)
        return Counts.of(contexts[rows, columns].reshape(-1, 1), states[rows], weights[rows, columns])

    @cached_property
    def _transitions(self) -> Transitions:
        n = len(self.cases)

        def histories(before: np.ndarray, previous: np.ndarray) -> np.ndarray:
            return context_keys([before * n + previous, previous])

        before, previous, state, trigram_counts = self.trigrams.T
        counts = Counts.of(histories(before, previous), state, trigram_counts)
        smoothed = partial(counts.witten_bell, caution=_TRANSITION_SMOOTHING, prior=self._prior)
        return tabulate(smoothed, histories, counts, np.arange(n), n - 1)


def _assign_states(kinds: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Assign a state to the most frequent kinds (`class * 3 + case`). Also return each state's case."""
    totals = np.bincount(kinds, counts)
    common = np.argsort(-totals, kind="stable")[: min(_MAX_STATES, np.count_nonzero(totals))]
    state_of = np.arange(len(totals)) % len(CASES)
    state_of[common] = len(CASES) + np.arange(len(common))
    return state_of[kinds], np.array([*CASES, *common % len(CASES), LOWER_CASE], np.int32)


def _count_trigrams(path: np.ndarray, steps: np.ndarray, n_states: int) -> np.ndarray:
    shape = (n_states,) * 3
    numbered = np.ravel_multi_index((path[steps - 2], path[steps - 1], path[steps]), shape)
    seen, counts = np.unique(numbered, return_counts=True)
    return np.column_stack([*np.unravel_index(seen, shape), counts]).astype(np.int32)


def _get_context_keys(words: list[str]) -> np.ndarray:
    """Return the backoff keys of each word: its case-folded form, its suffixes, then its shape flags."""
    rows = spell(list(map(_fold_case, words)))
    kind, lower = rows[:, KIND : KIND + 1], rows[:, LOWER : LOWER + 1]
    longest_first = np.arange(_MAX_SUFFIX_LENGTH)[::-1]
    suffixes = rows[:, SUFFIX + longest_first]
    keys = mix_each(
        kind.repeat(_MAX_SUFFIX_LENGTH), np.where(suffixes, suffixes, lower + longest_first).ravel()
    )
    return np.concatenate([lower, keys.reshape(suffixes.shape), kind + 1], axis=1)


def _fold_case(word: str) -> str:
    """Fold through upper case, which unifies ß with SS, and the four Turkish forms of i."""
    return word.lower() if word.isascii() else word.replace("İ", "I").replace("’", "'").upper().lower()


def _to_lower_case(word: str, has_dotless_i: bool = False) -> str:
    return (word.replace("I", "ı") if has_dotless_i else word).replace("İ", "i").lower()

"""Truecasing: restore the case of a sentence in UPPER CASE, Title Case or lower case.

Taggers rely on capitals to recognize proper nouns, so a headline misleads them. But names, addresses and
informal text are also written in one case, and truecasing those damages them. A sentence is therefore changed
only on evidence, and needs more where the training corpus has many sentences in that case.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise, repeat
from typing import Any, Self

import numpy as np

from postag_lib.normalization.case_model import CASES, LOWER_CASE, TITLE_CASE, UPPER_CASE, CaseModel
from postag_lib.parts.saving import require
from postag_lib.parts.text import TaggedSentences
from postag_lib.sentences import TaggedSentence, Words, words_of

_MAJORITY_SAMPLE_SIZE, _FREQUENCY_SAMPLE_SIZE = 100, 5_000  # In sentences.
#: A case is fully familiar to the tagger if this fraction of the training sentences have it.
_FAMILIAR_FRACTION = 0.025
# Pairs hold the values for an unseen case and for a fully familiar one. Evidence is surprisal, in nats.
_MIN_EVIDENCE = {LOWER_CASE: (0.0, 3.0), TITLE_CASE: (1.0, 3.0), UPPER_CASE: (0.0, 8.0)}
_ODDS_FOR_TYPED_CASE = {LOWER_CASE: (1.5, 3.0), TITLE_CASE: (1.5, 1.5), UPPER_CASE: (1.5, 1.5)}
#: The title-case surprisal that is no evidence of a headline: for an open-class word, and a closed-class one.
_BASELINE_SURPRISAL = (4.5, 2.5)


def detect_case(words: Words) -> int | None:
    """Return the case of a whole sentence, or `None` if it is mixed."""
    for word in words:  # Nearly every sentence returns here, within a few words.
        if len(word) > 4 and word.islower() and word.isalpha():
            return None if words[0].istitle() or any(other[:1].isupper() for other in words) else LOWER_CASE
    word_count = upper_count = capitalized_count = lower_count = 0
    is_first_capitalized = False
    for word in words:
        if not word[:1].isalpha():
            continue
        if word.islower():
            lower_count += 1
        elif word[0].isupper():
            capitalized_count += 1
            upper_count += word.isupper()
            is_first_capitalized |= not word_count
        word_count += 1
    if upper_count > 0.75 * word_count:
        return UPPER_CASE
    if capitalized_count - is_first_capitalized > max(1, 0.6 * (word_count - 1)):
        return TITLE_CASE
    return LOWER_CASE if not capitalized_count and lower_count > word_count / 2 else None


class Truecaser:
    """Truecases sentences whose case is in `styles`. The model is trained on first use.

    >>> Truecaser.of([[("We", "PRP"), ("met", "VBD"), ("Ann", "NNP")]]).sentences([["WE", "MET", "ANN"]])
    [['We', 'met', 'Ann']]
    """

    def __init__(self, styles: Sequence[int] = (), corpus: tuple[Any, ...] = ()) -> None:
        self.styles, self._corpus = list(styles), corpus

    @classmethod
    def of(cls, sentences: list[TaggedSentence]) -> Self:
        """Build a truecaser for every case but that of the majority of the training `sentences`."""
        sample = words_of(sentences[:: len(sentences) // _MAJORITY_SAMPLE_SIZE + 1])
        letters = "".join(filter(str.isalpha, "".join(chain.from_iterable(sample))[:2000]))
        if sum(map(str.islower, letters.lower())) <= len(letters) / 2:
            return cls()  # The script has no case.
        case_counts = Counter(map(detect_case, sample))
        corpus = sentences if isinstance(sentences, TaggedSentences) else TaggedSentences(sentences)
        styles = [case for case in CASES if case_counts[case] <= len(sample) / 2]
        return cls(styles, (corpus.text, *corpus.numbered))

    @cached_property
    def model(self) -> CaseModel:
        """Predicts the case of each word."""
        return CaseModel.of(*self._corpus)

    @cached_property
    def case_fractions(self) -> list[float]:
        """The fraction of the training sentences in each of `CASES`."""
        text = self._corpus[0]
        words = np.array(text.words, object)[text.ids]
        spans = text.spans[:: len(text.spans) // _FREQUENCY_SAMPLE_SIZE + 1].tolist()
        case_counts = Counter(detect_case(words[start:end].tolist()) for start, end in spans)
        return [case_counts[case] / len(spans) for case in CASES]

    def sentences(self, sentences: list[Words]) -> list[Words]:
        """Truecase sentences, copying only those that change."""
        styles = list(map(detect_case, sentences)) if self.styles else []
        if styles.count(None) == len(styles):
            return sentences
        selected = {
            index: style
            for index, style in enumerate(styles)
            if style is not None
            and style in self.styles
            and (style != TITLE_CASE or self._is_headline(sentences[index]))
        }
        if not selected:
            return sentences

        @lru_cache(None, typed=True)
        def apply_case(word: str, case: int, style: int) -> str:
            return self.model.apply_case(word, case) if _has_case(word, style) else word

        truecased, min_evidence = list(sentences), self._min_evidence
        all_cases, all_evidence = self.model.predict_cases([sentences[i] for i in selected], self._typed_odds)
        for (index, style), cases, evidence in zip(selected.items(), all_cases, all_evidence):
            if style != TITLE_CASE and evidence <= min_evidence[style]:
                continue
            typed = sentences[index]
            words = list(map(apply_case, typed, cases, repeat(style)))
            if style != LOWER_CASE and LOWER_CASE in self.styles:
                first = next(position for position, word in enumerate(typed) if word[:1].isalnum())
                if cases[first] == LOWER_CASE and _has_case(typed[first], style):
                    words[first] = words[first].capitalize()
            truecased[index] = type(typed)(words)
        return truecased

    def state(self) -> dict[str, Any] | None:
        """Return the content for a model file."""
        if not self.styles:
            return None
        return {"styles": self.styles, "case_fractions": self.case_fractions} | self.model.state()

    @classmethod
    def from_state(cls, state: dict[str, Any] | None) -> Self:
        """Rebuild from `state()`. With `None`, no sentence is changed."""
        if state is None:
            return cls()
        require(set(state["styles"]) <= set(CASES), "the truecaser has an unknown case")
        truecaser = cls(state["styles"])
        truecaser.model = CaseModel.from_state(state)
        fractions = truecaser.case_fractions = list(state["case_fractions"])
        is_valid = len(fractions) == len(CASES) and all(0 <= fraction <= 1 for fraction in fractions)
        require(is_valid, "the truecaser's case_fractions are not three values from 0 to 1")
        return truecaser

    @cached_property
    def _min_evidence(self) -> list[float]:
        return self._interpolate_by_familiarity(_MIN_EVIDENCE)

    @cached_property
    def _typed_odds(self) -> list[float]:
        return self._interpolate_by_familiarity(_ODDS_FOR_TYPED_CASE)

    def _interpolate_by_familiarity(self, bounds: dict[int, tuple[float, float]]) -> list[float]:
        fractions = self.case_fractions
        return [float(np.interp(fractions[case], (0, _FAMILIAR_FRACTION), bounds[case])) for case in CASES]

    def _is_headline(self, words: Words) -> bool:
        """Distinguish title case from names: it capitalizes every content word, and words that names lack."""
        is_closed_class = self.model.is_closed_class
        if any(word.isalpha() and word.islower() and not is_closed_class(word) for word in words):
            return False
        evidence = sum(
            max(0.0, self.model.get_title_case_surprisal(word) - _BASELINE_SURPRISAL[is_closed_class(word)])
            for previous, word in pairwise(words)
            if _has_case(word, TITLE_CASE) and (previous[-1:].isalnum() or previous == ",")
        )
        return evidence > self._min_evidence[TITLE_CASE]


def _has_case(word: str, case: int) -> bool:
    """A word that departs from the case of its sentence, such as iPod or a URL, is left as typed."""
    if case == TITLE_CASE:
        return word in (word.title(), word.capitalize()) and word != word.lower()
    return word.islower() if case == LOWER_CASE else word.isupper()

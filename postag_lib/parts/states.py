"""Hidden states that are finer than tags: a common word has a state for each of its tags."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.parts.candidates import Candidates
from postag_lib.parts.keys import KeyIndex, mix, mix_each, number, slot_of
from postag_lib.parts.saving import checked, require
from postag_lib.parts.spelling import CAPITALISED, KIND, LOWER, spell
from postag_lib.parts.tagset import Tagset
from postag_lib.parts.text import BOUNDARY, Text

_LEAST_USES = 50  # A rarer word would make its own states too sparse.


@dataclass(eq=False)
class States:
    """First each tag and the boundary, then tags split by a word or by a capital letter.

    State `s` stands for `tags[s]` and was seen `counts[s]` times. `words` has the key that each split state
    was split by.
    """

    tagset: Tagset
    words: np.ndarray
    tags: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.tags)

    @classmethod
    def learn(cls, text: Text, gold: np.ndarray, n_words: int, capitals: bool) -> tuple[Self, np.ndarray]:
        """Split tags by the `n_words` commonest words and by `capitals`; return each position's state too."""
        lower = np.ascontiguousarray(text.spelling[:, LOWER])
        forms, form_of = number(lower)
        uses = np.bincount(form_of[text.ids[text.tokens]], minlength=len(forms.keys))
        is_common = np.zeros(len(uses), bool)
        is_common[np.argsort(-uses, kind="stable")[:n_words]] = True
        is_common &= uses >= _LEAST_USES
        capital = text.spelling[:, KIND] & CAPITALISED if capitals else 0
        split = np.where(is_common[form_of], lower, capital)[text.ids] * (text.ids != BOUNDARY)

        n_plain, is_split = len(text.tagset) + 1, split != 0
        splits, split_of = number(mix_each(split[is_split], gold[is_split]))
        path = gold.copy()
        path[is_split] = n_plain + split_of
        tags = np.arange(n_plain + len(splits.keys), dtype=np.int32)
        tags[path] = gold
        words = np.zeros(len(splits.keys), np.int64)
        words[split_of] = split[is_split]
        return cls(text.tagset, words, tags, np.bincount(path[text.steps], minlength=len(tags))), path

    def of(self, candidates: Candidates) -> np.ndarray:
        """Give each candidate its word's own state, else its capitalised state, else its plain tag."""
        return _states_of(candidates, self._splits, len(self.tagset) + 1)

    @cached_property
    def priors(self) -> np.ndarray:
        """P(state)."""
        counts = self.counts + 0.1
        return (counts / counts.sum()).astype(np.float32)

    @cached_property
    def log_priors(self) -> np.ndarray:
        """log P(state)."""
        return np.log(self.priors)

    @cached_property
    def classes(self) -> np.ndarray:
        """Each state's word class: its tag, less any attributes."""
        return self.tagset.word_classes[self.tags]

    @cached_property
    def class_priors(self) -> np.ndarray:
        """P(word class)."""
        return np.bincount(self.classes, self.priors).astype(np.float32)

    def class_then_state(self, of_class: np.ndarray, of_state: np.ndarray) -> np.ndarray:
        """Return P(word class) by `of_class`, times P(state | word class) by `of_state`."""
        _rescale(of_state, self.classes, of_class)
        return of_state

    def labels(self) -> np.ndarray:
        """Say which labels each state has: those of its tag, and one of its own if it is split."""
        has = self.tagset.labels.membership()
        return np.hstack([has[self.tags], np.eye(len(self), dtype=bool)[:, len(has) :]])

    def names(self, vocabulary: Iterable[str]) -> list[str]:
        """Name each state by its tag, followed by its word if it has one, as in `IN:that`."""
        words = list(vocabulary)
        word_of = dict(zip(spell(words)[:, LOWER].tolist(), map(str.lower, words))) | {
            CAPITALISED: "<capital>"
        }
        split = zip(self.tagset.names[self.tags[len(self.tagset) + 1 :]], self.words)
        return [*self.tagset.names, *(f"{tag}:{word_of[key]}" for tag, key in split)]

    @cached_property
    def _splits(self) -> KeyIndex:
        return number(mix_each(self.words, self.tags[len(self.tagset) + 1 :]))[0]

    def state(self) -> dict[str, Any]:
        return {"words": self.words, "tags": self.tags, "counts": self.counts}

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> Self:
        words, n_plain = checked(state["words"], np.int64, None), len(tagset) + 1
        tags = checked(state["tags"], np.int32, n_plain + len(words), least=0)
        require(
            (tags[:n_plain] == range(n_plain)).all() and (tags[n_plain:] < len(tagset)).all(), "faulty states"
        )
        return cls(tagset, words, tags, checked(state["counts"], np.int64, len(tags), least=0))


@compiled
def _states_of(candidates: Candidates, splits: KeyIndex, n_plain: int) -> np.ndarray:
    _, facts, sizes, tags, _ = candidates
    keys, slots = splits
    states = tags.copy()
    for w in range(1, len(sizes)):
        for k in range(sizes[w]):
            split = slots[slot_of(keys, slots, mix(facts[w, LOWER], tags[w, k]))]
            if split < 0 and facts[w, KIND] & CAPITALISED:
                split = slots[slot_of(keys, slots, mix(CAPITALISED, tags[w, k]))]
            if split >= 0:
                states[w, k] = n_plain + split
    return states


@compiled
def _rescale(table: np.ndarray, classes: np.ndarray, by_class: np.ndarray) -> None:
    totals = np.empty(by_class.shape[1])
    for row in range(len(table)):
        totals[:] = 0
        for state in range(len(classes)):
            totals[classes[state]] += table[row, state]
        for state in range(len(classes)):
            table[row, state] *= by_class[row, classes[state]] / totals[classes[state]]

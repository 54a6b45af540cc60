"""An ensemble: several taggers are trained on the same sentences, and their probabilities are averaged.

    P(tag of word i | words) = sum over the members of   weight * P_member(tag of word i | words)

A lattice tagger's probabilities come from forward-backward, and a network's from its softmax. The members are
trained apart, each by its own rule. There is no search: each word takes its likeliest tag. It pays because
counts, written features and learned ones go wrong in different places.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from postag_lib.errors import InputError, check_range
from postag_lib.parts import Text
from postag_lib.parts.saving import checked
from postag_lib.sentences import TaggedSentence, Tags, Words
from postag_lib.taggers import Tagger, register
from postag_lib.taggers.core.batches import limit_table_size
from postag_lib.taggers.core.members import (
    restored_member,
    saved_member,
    trained_members,
)

_SMALL_CORPUS = 50_000  # Below so many tokens, networks train quickly and differ most from run to run.
_FOR_SMALL = ("hmm", "crf", "bigru", "bilstm", "bigru"), (3, 5, 4, 4, 4)
_FOR_LARGE = ("hmm", "crf", "bigru"), (1, 1, 2)


@register("ensemble")
@dataclass(kw_only=True, eq=False)
class EnsembleTagger(Tagger):
    """The HMM, the CRF and recurrent networks, averaged. After `fit`, `members_` has the trained taggers."""

    #: Names of lattice taggers and networks. By default, a small corpus gets more networks.
    members: Sequence[str] | None = None
    #: How much each of `members` counts. By default, members that you name count equally.
    weights: Sequence[float] | None = None
    #: Where the networks run, as for any network.
    device: str | None = None

    version = 2
    family = "ensemble"
    randomised = True
    tolerance = 0.003

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        names, weights = self._chosen(sum(map(len, train)))
        self.members_ = trained_members(self, names, train)
        self.weights_ = np.array(weights, float) / sum(weights)

    def _tables(self, sentences: list[Words]) -> Iterator[tuple[Text, np.ndarray]]:
        """Yield some of the text at a time, with the probability of each tag at each of its positions."""
        for some in limit_table_size(sentences, len(self.tags_)):
            text = Text.of(some, self.tagset_)
            table = np.full((len(text.ids), len(self.tags_)), 1e-30)  # A user's lexicon may allow any tag.
            for weight, member in zip(self.weights_, self.members_):
                table[text.tokens] += weight * member._predict_proba(some)
            text.restrict(table, text.ids, forbidden=0)
            yield text, table / table.sum(axis=1, keepdims=True)

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        return [tags for text, p in self._tables(sentences) for tags in text.tags(p.argmax(axis=1))]

    def _predict_proba(self, sentences: list[Words]) -> np.ndarray:
        return np.concatenate([p[text.tokens] for text, p in self._tables(sentences)])

    def _predict_with_confidence(self, sentences: list[Words]) -> tuple[list[Tags], list[list[float]]]:
        tags, confidence = [], []
        for text, p in self._tables(sentences):
            tags += text.tags(p.argmax(axis=1))
            confidence += text.by_sentence(p.max(axis=1))
        return tags, confidence

    def _chosen(self, tokens: int) -> tuple[list[str], Sequence[float]]:
        if self.members is None and self.weights is None:
            usual, shares = _FOR_SMALL if tokens < _SMALL_CORPUS else _FOR_LARGE
            return list(usual), shares
        names = self.members.split(",") if isinstance(self.members, str) else list(self.members or ())
        weights = [1] * len(names) if self.weights is None else np.atleast_1d(self.weights).tolist()
        if not names or len(weights) != len(names):
            raise InputError(
                'An ensemble needs a weight for each member: members=["hmm", "crf"], weights=[1, 2].'
            )
        for weight in weights:
            check_range("A weight", weight, 1e-9, 1e9)
        return names, weights

    @property
    def device_(self) -> str:
        """Where the networks run."""
        return next((member.device_ for member in self.members_ if hasattr(member, "device_")), "cpu")

    def _get_state(self) -> dict[str, Any]:
        return {"members": list(map(saved_member, self.members_)), "weights": self.weights_}

    def _set_state(self, state: dict[str, Any]) -> None:
        self.members_ = [restored_member(self, saved) for saved in state["members"]]
        self.weights_ = checked(state["weights"], np.float64, len(self.members_), least=0)

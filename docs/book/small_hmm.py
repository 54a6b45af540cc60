"""The HMM that the explorer runs in the browser. `static/hmm.js` tags with the numbers exported here."""

from collections.abc import Container
from typing import Any

import numpy as np

from postag_lib.parts import context_keys
from postag_lib.sentences import TaggedSentence
from postag_lib.taggers.hmm_generative import GenerativeHmmTagger

CANDIDATES = 5  # As many as fit across a phone.
_PENN_TAGS = {"(": "-LRB-", ")": "-RRB-"}
_MISTAGGED = set("“”‘’")  # MASC tags curly quotation marks as nouns.


class BigramHmm(GenerativeHmmTagger):
    """`hmm-generative`, looking back one tag, so that a cell of its trellis is a tag and not a pair."""

    def _histories(self, before: np.ndarray, previous: np.ndarray) -> np.ndarray:
        return context_keys([previous, 0 * previous])


def train(sentences: list[TaggedSentence], tagset: Container[str]) -> BigramHmm:
    """Learn from those of MASC's sentences that keep to the Penn tagset."""
    renamed = ([(word, _PENN_TAGS.get(tag, tag)) for word, tag in sentence] for sentence in sentences)
    usable = [s for s in renamed if all(word and word not in _MISTAGGED and tag in tagset for word, tag in s)]
    return BigramHmm(max_candidates=CANDIDATES, recase=False).fit(usable)


def export(hmm: BigramHmm) -> dict[str, Any]:
    """Return the model as JSON values. Tags go by number, and the boundary is last."""
    rows, table = hmm.transitions_
    numbers = hmm.tagset_.numbers
    return {
        "tags": hmm.tags_,
        "logA": table[rows[0]].astype(float).round(5).tolist(),
        "words": [[word, {numbers[t]: n for t, n in uses.items()}] for word, uses in hmm.vocabulary_.items()],
        "theta": hmm.theta_,
        "prune": hmm.prune,
        "candidates": hmm.max_candidates,
    }

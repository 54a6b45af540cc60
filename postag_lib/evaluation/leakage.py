"""Detect evaluation sentences that a fitted tagger was trained on."""

from collections import Counter
from itertools import chain

from postag_lib.sentences import TaggedSentence, words_of
from postag_lib.taggers import Tagger

#: The test splits of real treebanks have up to 8% of their tokens in sentences that also occur in training.
MAX_SEEN_TOKEN_FRACTION = 0.1
#: Unseen text of this size almost surely has a (word, tag) pair that the training data lacks.
_MIN_TOKENS_FOR_COUNT_TEST = 1_000


def find_seen_sentences(tagger: Tagger, sentences: list[TaggedSentence]) -> list[bool] | None:
    """Return, for each of `sentences`, whether `tagger` was trained on it, or None if that is unknown.

    A model file of format 1 has no sentence fingerprints. For it, all `sentences` count as seen if they have
    at least 1,000 tokens and no (word, tag) pair is more frequent in them than in the training data.
    """
    if (seen := tagger.has_seen(words_of(sentences))) is not None:
        return seen
    counts = Counter(chain.from_iterable(sentences))
    is_subset = counts.total() >= _MIN_TOKENS_FOR_COUNT_TEST and counts <= tagger.counts_
    return [True] * len(sentences) if is_subset else None

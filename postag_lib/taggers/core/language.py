"""Whether a corpus is English, which decides what outside data suits it."""

from collections import Counter

from postag_lib.sentences import TaggedSentence

_ENGLISH_ONLY = ("the", "and", "that", "with", "you", "it", "this", "have")
_ENGLISH_SHARE = 0.04


def is_english(sentences: list[TaggedSentence]) -> bool:
    """Say whether common English words make up much of the text."""
    counts = Counter(word.lower() for sentence in sentences for word, _ in sentence)
    return sum(counts[word] for word in _ENGLISH_ONLY) >= _ENGLISH_SHARE * counts.total()

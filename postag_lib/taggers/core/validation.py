"""Checks on what users pass to a tagger. Good input is checked in bulk; only bad input is walked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from itertools import chain, groupby
from operator import itemgetter
from reprlib import repr as short
from typing import Any
from unicodedata import is_normalized, normalize

import numpy as np

from postag_lib.errors import InputError
from postag_lib.parts.text import TaggedSentences
from postag_lib.sentences import (
    MAX_SENTENCE_TOKENS,
    MAX_TAGS,
    MAX_WORD_CHARACTERS,
    UNTAGGED,
    TaggedSentence,
    Words,
    sort_features,
)

_HOW_TO_TAG = (
    'Use tag(["We", "can"]) for one sentence, predict([["We", "can"], ["Go"]]) for several, '
    'or tag_text("We can.") for raw text.'
)
_HOW_TO_FIT = 'Tagged text is a list of sentences, such as [[("We", "PRP"), ("can", "MD")]].'
_HOW_TO_RESTRICT = 'A lexicon maps words to their tags, as in {"can": ["MD", "NN"]}.'


def checked_sentences(sentences: Iterable[Iterable[str]]) -> list[Words]:
    """Return the sentences as lists of strings."""
    lists = _lists(sentences, "words", _HOW_TO_TAG)
    try:
        texts = list(map(" ".join, lists))
    except TypeError:
        word = next(word for word in chain.from_iterable(lists) if not isinstance(word, str))
        raise InputError(f"A word must be a string, not {short(word)}. {_HOW_TO_TAG}") from None
    if max(map(len, texts), default=0) > MAX_WORD_CHARACTERS:
        _check_lengths(lists, chain.from_iterable(lists))
    return lists


def checked_tagged(sentences: Iterable[Any]) -> tuple[TaggedSentences, Counter[tuple[str, str]]]:
    """Return the non-empty sentences with NFC words and sorted features, and each pair's count."""
    lists = TaggedSentences(filter(None, listed(sentences)))
    try:
        pairs, numbers = lists.numbered
    except TypeError:  # The pairs are lists, or hold something that is no string.
        return checked_tagged([_checked_pair(pair) for pair in sentence] for sentence in lists)
    if not _are_pairs_of_strings(pairs):
        pairs = list(map(_checked_pair, pairs))
    words = list(map(itemgetter(0), pairs))
    _check_lengths(lists, words)
    if not is_normalized("NFC", " ".join(words)):
        return checked_tagged([(normalize("NFC", word), tag) for word, tag in sentence] for sentence in lists)
    tags = {tag for _, tag in pairs}
    if any(tag != sort_features(tag) for tag in tags):
        return checked_tagged([(word, sort_features(tag)) for word, tag in sentence] for sentence in lists)
    if (n_tags := len(tags)) > MAX_TAGS:
        raise InputError(
            f"The data has {n_tags:,} distinct tags; the limit is {MAX_TAGS:,}. "
            "The word and tag columns may be swapped."
        )
    return lists, Counter(dict(zip(pairs, np.bincount(numbers).tolist())))


def tagged_runs(sentences: Iterable[Any]) -> tuple[TaggedSentences, Counter[tuple[str, str]]]:
    """As `checked_tagged`, but each run of tagged words in a partly tagged sentence becomes a sentence."""
    lists, counts = checked_tagged(sentences)
    if UNTAGGED not in map(itemgetter(1), counts):
        return lists, counts
    runs = (run for sentence in lists for run in groupby(sentence, lambda pair: pair[1] == UNTAGGED))
    return checked_tagged(list(run) for is_blank, run in runs if not is_blank)


def listed(sentences: Iterable[Any]) -> list[list[Any]]:
    """Return tagged sentences as a list of lists."""
    return _lists(sentences, "(word, tag) pairs", _HOW_TO_FIT)


def paired(words: Iterable[Any], tags: Iterable[Any]) -> list[TaggedSentence]:
    """Join lists of words to lists of tags, which is how scikit-learn passes them."""
    words, tags = _lists(words, "words", _HOW_TO_FIT), _lists(tags, "tags", _HOW_TO_FIT)
    if list(map(len, words)) != list(map(len, tags)):
        raise InputError(f"The words and the tags differ in number. {_HOW_TO_FIT}")
    return [list(zip(*pair)) for pair in zip(words, tags)]


def checked_lexicon(lexicon: Any) -> dict[str, list[str]]:
    """Return a user's lexicon with a sorted list of tags, each with sorted features, for each word."""
    if not isinstance(lexicon, Mapping) or not all(isinstance(word, str) for word in lexicon):
        raise InputError(_HOW_TO_RESTRICT)
    entries = {}
    for word, tags in lexicon.items():
        entries[word] = [tags] if isinstance(tags, str) or not isinstance(tags, Iterable) else list(tags)
        if not entries[word] or not all(isinstance(tag, str) for tag in entries[word]):
            raise InputError(f"The lexicon gives {word!r} no tag. {_HOW_TO_RESTRICT}")
    return {word: sorted(set(map(sort_features, tags))) for word, tags in entries.items()}


def _lists(sentences: Iterable[Any], of: str, advice: str) -> list[list[Any]]:
    outer = _list(sentences, "sentences", advice)
    return [sentence if isinstance(sentence, list) else _list(sentence, of, advice) for sentence in outer]


def _list(items: Any, of: str, advice: str) -> list[Any]:
    if isinstance(items, list):
        return items
    if not isinstance(items, str | bytes | Mapping | Set):
        try:
            iterator = iter(items)
        except TypeError:
            pass
        else:
            return list(iterator)
    raise InputError(f"Expected a list of {of}, but got {short(items)}. {advice}")


def _are_pairs_of_strings(pairs: list[Any]) -> bool:
    return (
        set(map(type, pairs)) == {tuple}
        and set(map(len, pairs)) == {2}
        and set(map(type, chain.from_iterable(pairs))) == {str}
        and all(map(str.strip, set(map(itemgetter(1), pairs))))
    )


def _checked_pair(pair: Any) -> tuple[str, str]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(f"Expected a word with its tag, but got {short(pair)}. {_HOW_TO_FIT}")
    word, tag = pair
    if not isinstance(word, str):
        raise InputError(f"A word must be a string, not {short(word)}. {_HOW_TO_FIT}")
    if not isinstance(tag, str) or not tag.strip():
        raise InputError(f"The word {short(word)} has no tag: found {short(tag)}. {_HOW_TO_FIT}")
    return word, tag


def _check_lengths(sentences: list[list[Any]], words: Iterable[str]) -> None:
    if (longest := max(map(len, sentences), default=0)) > MAX_SENTENCE_TOKENS:
        raise InputError(
            f"A sentence has {longest:,} tokens; the limit is {MAX_SENTENCE_TOKENS:,}. Split it up."
        )
    if len(word := max(words, key=len, default="")) > MAX_WORD_CHARACTERS:
        raise InputError(
            f"The word {short(word)} has {len(word):,} characters; the limit is {MAX_WORD_CHARACTERS:,}."
        )

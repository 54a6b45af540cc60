"""Sentences as one array of word numbers, so that work on a word is done once however often it occurs."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count, repeat
from typing import Any, Self

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.parts.keys import mix
from postag_lib.parts.spelling import spell
from postag_lib.parts.tagset import RestrictedSentence, RestrictedWord, Tagset
from postag_lib.sentences import TaggedSentence, Tags, Words

BOUNDARY = 0  # The number of the word that stands between sentences.
PADDING = 3  # So many boundaries stand there: a feature can look this far without reaching another sentence.
_NO_TAGS = Tagset([])


class TaggedSentences(list[TaggedSentence]):
    """Training sentences that are read once, however many parts want them numbered."""

    @cached_property
    def numbered(self) -> tuple[list[tuple[str, str]], np.ndarray]:
        """The distinct (word, tag) pairs, and which of them each token is."""
        number_of: dict[tuple[str, str], int] = defaultdict(count().__next__)
        numbers = np.fromiter(map(number_of.__getitem__, chain.from_iterable(self)), np.int32)
        return list(number_of), numbers

    @cached_property
    def text(self) -> Text:
        """Their words."""
        pairs, pair_of = self.numbered
        words, firsts = _distinct([word for word, _ in pairs])
        return Text(words, *_number_and_pad(firsts[pair_of], _lengths(self)), _NO_TAGS)


@dataclass(eq=False)
class Text:
    """Position `i` holds `words[ids[i]]`. Each row of `spans` is a sentence's start and end."""

    words: list[str]
    ids: np.ndarray
    spans: np.ndarray
    tagset: Tagset
    has_restricted_words: bool = False

    @classmethod
    def of(cls, sentences: Sequence[Words], tagset: Tagset = _NO_TAGS) -> Self:
        """Number the words of some sentences."""
        if has_restricted_words := RestrictedSentence in map(type, sentences):
            keys, firsts = _distinct(chain.from_iterable(map(_get_word_keys, sentences)))
            words = [key[0] if isinstance(key, tuple) else key for key in keys]
        else:
            words, firsts = _distinct(chain.from_iterable(sentences))
        return cls(words, *_number_and_pad(firsts, _lengths(sentences)), tagset, has_restricted_words)

    @classmethod
    def tagged(cls, sentences: Sequence[TaggedSentence], tagset: Tagset) -> tuple[Text, np.ndarray]:
        """Number tagged sentences; return the number of each position's tag too."""
        listed = sentences if isinstance(sentences, TaggedSentences) else TaggedSentences(sentences)
        (pairs, pair_of), text = listed.numbered, replace(listed.text, tagset=tagset)
        gold = np.full(len(text.ids), len(tagset), np.int32)
        gold[text.tokens] = np.array([tagset.numbers[tag] for _, tag in pairs], np.int32)[pair_of]
        return text, gold

    @cached_property
    def spelling(self) -> np.ndarray:
        """What each word's letters show: a row of `spelling.COLUMNS`."""
        return spell(self.words)

    @cached_property
    def tokens(self) -> np.ndarray:
        """The positions that hold a word."""
        return self.ids.nonzero()[0]

    @cached_property
    def steps(self) -> np.ndarray:
        """The positions that a sentence steps to: its tokens, then the boundary once."""
        is_token = self.ids != BOUNDARY
        return np.flatnonzero(is_token[1:] | is_token[:-1]) + 1

    def per_position(self, values: np.ndarray) -> np.ndarray:
        """Spread one value for each token over the positions, with zeros at the boundaries."""
        spread = np.zeros(len(self.ids), values.dtype)
        spread[self.tokens] = values
        return spread

    def by_sentence(self, values: np.ndarray) -> list[list[Any]]:
        """Cut one value per position into a list per sentence, without the boundaries."""
        flat = values.tolist()
        return [flat[start:end] for start, end in self.spans.tolist()]

    def tags(self, numbers: np.ndarray) -> list[Tags]:
        """Turn a tag's number at each position into the tags of each sentence."""
        return self.by_sentence(self.tagset.names.take(numbers))

    @cached_property
    def restricted(self) -> dict[int, list[int]]:
        """The IDs of the allowed tags, by the ID of each word that has a lexicon entry or is restricted."""
        allowed, numbers, words = self.tagset.allowed, self.tagset.numbers, self.words
        if not allowed and not self.has_restricted_words:
            return {}
        ids = set(compress(count(), map(allowed.keys().__contains__, words))) if allowed else set()
        if self.has_restricted_words:
            ids.update(compress(count(), map(isinstance, words, repeat(RestrictedWord))))
        entries = ((w, allowed.get(words[w])) for w in sorted(ids) if w != BOUNDARY)
        return {w: [numbers[tag] for tag in tags] for w, tags in entries if tags}

    def restrict(self, scores: np.ndarray, words: np.ndarray, forbidden: float = -np.inf) -> np.ndarray:
        """Overwrite the scores of tags that the user's lexicon forbids. Row `i` is for word `words[i]`."""
        if self.restricted:
            for i in np.flatnonzero(np.isin(words, list(self.restricted))):
                allowed = self.restricted[words[i]]
                kept = scores[i, allowed]
                scores[i], scores[i, allowed] = forbidden, kept
        return scores

    def fingerprints(self) -> np.ndarray:
        """Return a 64-bit hash of each sentence's words. Model files hold these."""
        keys = np.array([zlib.crc32(word.encode(errors="surrogatepass")) for word in self.words], np.uint64)
        return _hash_sentences(keys, self.ids, self.spans)


def _get_word_keys(words: Words) -> Iterable[Any]:
    """Keep equal words apart if their allowed tags may differ."""
    if not isinstance(words, RestrictedSentence):
        return words
    return [(word, word.allowed_tags) if isinstance(word, RestrictedWord) else word for word in words]


def _distinct(words: Iterable[Any]) -> tuple[list[Any], np.ndarray]:
    """List the boundary and the distinct words. Also say of each of `words` where it first occurs."""
    first_of: dict[Any, int] = {}
    firsts = np.fromiter(map(first_of.setdefault, words, count()), np.int32)
    return ["", *first_of], firsts


def _lengths(sentences: Iterable[Sized]) -> np.ndarray:
    return np.fromiter(map(len, sentences), np.int64)


@compiled
def _number_and_pad(firsts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ids = np.zeros(len(firsts) + PADDING * (len(lengths) + 1), np.int32)
    spans, number_of = np.empty((len(lengths), 2), np.int64), np.zeros(len(firsts), np.int32)
    token = n_words = 0
    for sentence in range(len(lengths)):
        start = token + PADDING * (sentence + 1)
        spans[sentence, 0], spans[sentence, 1] = start, start + lengths[sentence]
        for i in range(start, start + lengths[sentence]):
            if number_of[firsts[token]] == BOUNDARY:
                n_words += 1
                number_of[firsts[token]] = n_words
            ids[i] = number_of[firsts[token]]
            token += 1
    return ids, spans


@compiled
def _hash_sentences(keys: np.ndarray, ids: np.ndarray, spans: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(spans), np.int64)
    for sentence in range(len(spans)):
        for i in range(spans[sentence, 0], spans[sentence, 1]):
            hashes[sentence] = mix(hashes[sentence], keys[ids[i]])
    return hashes

"""Match the entries of a user's lexicon to normalized tokens."""

from collections.abc import Mapping, Sequence
from unicodedata import normalize

from postag_lib.normalization.characters import INVISIBLE_PATTERN, fold_character
from postag_lib.parts.tagset import RestrictedSentence, RestrictedWord
from postag_lib.sentences import Words


def apply_lexicon(
    typed: list[Words], normalized: list[Words], lexicon: Mapping[str, Sequence[str]]
) -> list[Words]:
    """Attach lexicon entries to normalized sentences, so that an entry restricts its own word and no other.

    A token matches the entry for its typed form. Failing that, it matches the entry for its normalized form
    only if the two differ just in case or encoding: `ﬁrm` is the word `firm`, but `€` is not the word `$`.
    """

    def restrict_word(typed_word: str, word: str) -> str:
        if typed_word is word:
            return word
        tags = lexicon.get(normalize("NFC", typed_word))
        if tags is None and word in lexicon and _fold_word(typed_word) == _fold_word(word):
            tags = lexicon[word]
        if tags is None and (word not in lexicon or isinstance(word, RestrictedWord)):
            return word
        return RestrictedWord.create(word, tags)

    return [
        words if words is typed_words else RestrictedSentence(map(restrict_word, typed_words, words))
        for typed_words, words in zip(typed, normalized)
    ]


def _fold_word(word: str) -> str:
    folded = "".join(map(fold_character, INVISIBLE_PATTERN.sub("", word)))
    return normalize("NFC", folded).replace("’", "'").replace("İ", "I").upper()

"""Rewrite the words that a corpus lacks into the corpus's own spelling."""

import re
import string
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, filterfalse
from unicodedata import category, is_normalized, normalize

from postag_lib.normalization.characters import (
    INVISIBLE_PATTERN,
    CharacterMap,
    fold_character,
    get_punctuation_class,
)
from postag_lib.normalization.quotes import classify_double_quotes, classify_single_quotes
from postag_lib.normalization.symbols import SymbolTags
from postag_lib.parts.tagset import RestrictedSentence, RestrictedWord
from postag_lib.sentences import Words

# A token that the corpus lacks becomes the first token of its group that the corpus has.
_EQUIVALENT_TOKENS = [
    ["``", "“", '"', "„", "«", "‹"],
    ["''", "”", '"', "»", "›"],
    ["`", "‘", "'", "‚"],
    ["'", "’"],
    ["(", "-LRB-"],
    [")", "-RRB-"],
    ["[", "-LSB-", "(", "-LRB-"],
    ["]", "-RSB-", ")", "-RRB-"],
    ["{", "-LCB-", "(", "-LRB-"],
    ["}", "-RCB-", ")", "-RRB-"],
    ["--", "—", "–", "―"],
    ["...", "…"],
    list("$€£¥₹₽₩₺₪₫₴₦₱฿¢"),
]
_QUOTE_PAIRS = [("``", "''"), ("“", "”"), ("„", "“"), ("«", "»")]
_JOINERS = "\u200c\u200d"  # Orthographic in some scripts, unlike the other invisible characters.
_APOSTROPHE = re.compile("['’‘`]")
_HYPHENATED = re.compile(r"[^\W\d_]{2,}-[^\W\d_]{2,}")
_HYPHEN_TO_END = re.compile(r"-[^\t]*")
_DIACRITIC = re.compile("[\u0300-\u036f]")  # The Combining Diacritical Marks block.


class Normalizer:
    """Normalizes tokens, given the `counts` of a corpus's (word, tag) pairs. A known word never changes.

    With `strip_diacritics=False`, foreign diacritics are removed only where a known word results.

    >>> Normalizer({("first", "JJ"): 1, ("-LRB-", "-LRB-"): 1}).sentences([["(", "ﬁrst"]])
    [['-LRB-', 'first']]
    """

    def __init__(self, counts: Mapping[tuple[str, str], int], *, strip_diacritics: bool = True) -> None:
        self._counts = counts
        self._vocabulary = vocabulary = dict.fromkeys(word for word, _ in counts)
        self._character_map = CharacterMap(vocabulary)
        self._unknown_word_map = CharacterMap(vocabulary, strip_diacritics=strip_diacritics)
        self._symbol_tags = SymbolTags(counts)
        self._equivalents: dict[str, str] = {}
        for group in _EQUIVALENT_TOKENS:
            if known := next((token for token in group if token in vocabulary), None):
                for token in filterfalse(vocabulary.__contains__, group):
                    self._equivalents.setdefault(token, known)
        # The direction of a quote matters only if the corpus distinguishes opening from closing.
        self._quotes = next((pair for pair in _QUOTE_PAIRS if all(q in vocabulary for q in pair)), None)
        self._has_penn_single_quotes = "`" in vocabulary and self._quotes == _QUOTE_PAIRS[0]

    def word(self, word: str) -> str:
        """Normalize one word, without context."""
        if word in self._vocabulary:
            return word
        if word in self._equivalents:
            return self._equivalents[word]
        word = self._remove_invisible(normalize("NFC", word))
        for variant in self._generate_variants(word):
            if variant in self._vocabulary:
                return variant
            if variant in self._equivalents:
                return self._equivalents[variant]
        word = _translate(word, self._unknown_word_map)
        if self._is_broken_word(word):
            return word.replace("-", "")
        return self._accented_capitals.get(word, word) if word[:1].isupper() else word

    def sentences(self, sentences: list[Words]) -> list[Words]:
        """Normalize sentences, copying only those that change. Unknown symbols become `RestrictedWord`s."""
        replacements: dict[str, str] = {}
        for word in self._find_candidates(sentences):
            normalized = self.word(word)
            if normalized not in self._vocabulary and (tags := self._symbol_tags.get_tags(normalized)):
                replacements[word] = RestrictedWord.create(normalized, tags)
            elif normalized != word or word == "'":
                replacements[word] = normalized
        if not replacements:
            return sentences
        is_unchanged = replacements.keys().isdisjoint
        return [
            words if is_unchanged(words) else self._replace_words(words, replacements) for words in sentences
        ]

    def _replace_words(self, words: Words, replacements: dict[str, str]) -> Words:
        normalized = list(map(replacements.get, words, words))
        if self._quotes:
            is_closing = classify_double_quotes(words)
            if not any(words[index] in replacements for index in is_closing):
                is_closing = {}
            if self._has_penn_single_quotes:
                is_closing |= classify_single_quotes(words)
            for index in is_closing:
                normalized[index] = self._quotes[is_closing[index]]
        return RestrictedSentence(normalized) if RestrictedWord in map(type, normalized) else normalized

    def _find_candidates(self, sentences: list[Words]) -> set[str]:
        """Return a superset of the words that need normalization, without a Python step for each token."""
        candidates = self._trigger_words.intersection(chain.from_iterable(sentences))
        text = "\t".join(map("\t".join, sentences))
        if "-" in text:
            candidates.update(filter(self._is_broken_word, _find_tokens(_HYPHEN_TO_END, text)))
        if not text.isascii():
            is_composed = is_normalized("NFC", text)
            candidates.update(_find_tokens(self._foreign_to_end, text) if is_composed else text.split("\t"))
        return candidates

    @cached_property
    def _foreign_to_end(self) -> re.Pattern[str]:
        """Matches from an invisible or foreign character to the end of its token."""
        native = INVISIBLE_PATTERN.sub("", "".join(sorted(self._character_map.alphabet - set("‐‑"))))
        return re.compile(rf"[^\x00-\x7f{re.escape(native)}][^\t]*")

    @cached_property
    def _trigger_words(self) -> set[str]:
        """The words that need normalization although the corpus has all their characters."""
        words = {*self._equivalents, *self._accented_capitals, *string.punctuation}
        words.update(filterfalse(str.isalnum, self._character_map.alphabet))
        for word in filter(_APOSTROPHE.search, filterfalse(str.isalnum, self._vocabulary)):
            words.update(_APOSTROPHE.sub(apostrophe, word) for apostrophe in "'’‘`")
        words = set(filterfalse(self._vocabulary.__contains__, words))
        return words | {"'"} if self._has_penn_single_quotes else words

    def _is_broken_word(self, word: str) -> bool:
        """Test whether `word` is a known word with a hyphen inserted, as at the end of a line."""
        joined = word.replace("-", "", 1)
        is_known = joined in self._vocabulary or joined[:1].lower() + joined[1:] in self._vocabulary
        return is_known and _HYPHENATED.fullmatch(word) is not None

    def _generate_variants(self, word: str) -> Iterator[str]:
        """Yield other spellings of `word`, the closest first."""
        yield word
        if not word.isascii():
            yield "".join(map(fold_character, word))
            yield (word := _translate(word, self._character_map))
        if len(word) == 1:
            yield self._character_map.punctuation.get(get_punctuation_class(word) or "", word)
            if category(word) == "Sc":
                yield "$"
        if _APOSTROPHE.search(word) and (len(word) == 1 or word.strip("'’‘`")):
            yield from (_APOSTROPHE.sub(apostrophe, word) for apostrophe in "'’")

    def _remove_invisible(self, word: str) -> str:
        if word in self._vocabulary or not INVISIBLE_PATTERN.search(word):
            return word
        joined = normalize(
            "NFC", INVISIBLE_PATTERN.sub(lambda match: match[0] * (match[0] in _JOINERS), word)
        )
        bare = normalize("NFC", INVISIBLE_PATTERN.sub("", word))
        has_joiners = not self._character_map.alphabet.isdisjoint(_JOINERS)
        keeps_joiners = joined in self._vocabulary or (bare not in self._vocabulary and has_joiners)
        return (joined if keeps_joiners else bare) or word

    @cached_property
    def _accented_capitals(self) -> dict[str, str]:
        """Map `ETE` to `ÉTÉ` and `Etat` to `État`, unless the corpus also has the unaccented word."""
        by_count = sorted((count, word) for (word, _), count in self._counts.items() if not word.isascii())
        words = [word for _, word in by_count if word.isalpha()]
        # One call on the joined words is much faster than a call for each.
        unaccented = normalize("NFC", _DIACRITIC.sub("", normalize("NFD", " ".join(words)))).split()
        capitals = {}
        for word, bare in zip(words, unaccented):
            if bare != word and self._vocabulary.keys().isdisjoint((bare.lower(), bare.capitalize())):
                capitals[bare.upper()] = word.upper()
                capitals[bare[0].upper() + word[1:]] = word[0].upper() + word[1:]
        return {typed: accented for typed, accented in capitals.items() if typed != accented}


def _find_tokens(pattern: re.Pattern[str], text: str) -> list[str]:
    """Extend each match of `pattern` back to the start of its token, in tab-separated `text`."""
    return [text[text.rfind("\t", 0, match.start()) + 1 : match.end()] for match in pattern.finditer(text)]


def _translate(word: str, character_map: CharacterMap) -> str:
    if word.isascii():
        return word
    translated = normalize("NFC", word.translate(character_map)) or word
    return translated.upper() if word.isupper() and len(word) > 1 and translated != word else translated

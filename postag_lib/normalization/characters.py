"""Map the characters that a corpus lacks to equivalents that it has, using the Unicode Character Database.

The tokenizer and the tagger share this mapping. It never changes an ASCII character.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import cache, cached_property
from itertools import chain, filterfalse
from unicodedata import category, combining, normalize

import regex

#: Soft hyphens, zero-width characters and directional formatting.
INVISIBLE = r"[\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
INVISIBLE_PATTERN = regex.compile(INVISIBLE)

#: A letter in at most this fraction of the word types is a loan or an encoding error.
_MAX_RARE_LETTER_FRACTION = 0.0005
_APOSTROPHE_NAME = re.compile(
    r"APOSTROPHE$|^(MODIFIER LETTER )?(PRIME|ACUTE ACCENT|TURNED COMMA|REVERSED COMMA)$|^SINGLE HIGH-REVERSED"
)
_HYPHEN_NAME = re.compile(r"^(SMALL |FULLWIDTH |NON-BREAKING )?HYPHEN(-MINUS)?$|^MINUS SIGN$|^FIGURE DASH$")
_LIGATURE_NAME = re.compile(r"LATIN (?:SMALL|CAPITAL) (?:LIGATURE|LETTER) ([AO]E)")
_TERMINAL_PUNCTUATION = regex.compile(r"\p{Terminal_Punctuation}")
_SENTENCE_TERMINAL = regex.compile(r"\p{Sentence_Terminal}")
_PUNCTUATION_BY_NAME = {"QUESTION": "?", "EXCLAMATION": "!", "SEMICOLON": ";", "COLON": ":", "COMMA": ","}
_WIDTH_VARIANT_TAGS = ("<wide>", "<narrow>", "<small>", "<vertical>")
#: Arabic-script letters with the same glyph, which Unicode does not relate. Uyghur's ae has no presentation
#: form, so documents use the isolated and final forms of heh.
_HOMOGLYPHS = {"\ufee9": "ە", "\ufeea": "ە", "ه": "ھ", "ي": "ی", "ی": "ي", "ك": "ک", "ک": "ك"}


@cache
def fold_character(character: str) -> str:
    """Return the standard encoding of a typographic variant: a ligature, a full-width form, a look-alike."""
    name, general_category = unicodedata.name(character, ""), category(character)
    if _APOSTROPHE_NAME.search(name) and not character.isupper() and general_category not in ("Ll", "Cf"):
        return "'"
    if _HYPHEN_NAME.search(name):
        return "-"
    if name.endswith(("TATWEEL", "LAJANYALAN")):
        return ""
    # NFKC would also turn ½ into three characters, and ™ into a word.
    if (
        general_category[0] == "L"
        or general_category == "Nd"
        or unicodedata.decomposition(character).startswith(_WIDTH_VARIANT_TAGS)
    ) and " " not in (compatible := normalize("NFKC", character).lstrip(" ")):
        return compatible
    return character


def get_punctuation_class(character: str) -> str | None:
    """Return the ASCII character with the function of a terminal punctuation character: `?` for `؟`."""
    if not _TERMINAL_PUNCTUATION.fullmatch(character):
        return None
    for word in unicodedata.name(character, "").split():
        if word in _PUNCTUATION_BY_NAME:
            return _PUNCTUATION_BY_NAME[word]
    return "." if _SENTENCE_TERMINAL.fullmatch(character) else None


class CharacterMap(dict[int, str]):
    """A table for `str.translate`, filled on demand from the distinct `words` of a corpus.

    >>> "ﬁānce？".translate(CharacterMap(["fiancé", "?"]))
    'fiance?'
    """

    def __init__(self, words: Collection[str] = (), *, strip_diacritics: bool = True) -> None:
        self._words, self._strip_diacritics = words, strip_diacritics

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._map_character(chr(code)))

    @cached_property
    def alphabet(self) -> frozenset[str]:
        """The non-ASCII characters of the corpus, in both cases, without its rare letters and diacritics."""
        type_counts = Counter(chain.from_iterable(map(set, filterfalse(str.isascii, self._words))))
        rare_count = _MAX_RARE_LETTER_FRACTION * len(self._words)
        characters = "".join(
            character + character.swapcase() * (character.swapcase().swapcase() == character)
            for character, count in type_counts.items()
            if count > rare_count or category(character)[0] not in "LM"
        )
        return frozenset(filterfalse(str.isascii, characters))

    @cached_property
    def foreign_pattern(self) -> re.Pattern[str]:
        """Matches each character that the table may change."""
        return re.compile(rf"[^\x00-\x7f{re.escape(''.join(sorted(self.alphabet)))}]")

    @cached_property
    def punctuation(self) -> dict[str, str]:
        """The character that the corpus uses for each class of `get_punctuation_class`; ASCII if it can."""
        characters = sorted((word for word in self._words if len(word) == 1), reverse=True)
        return {key: character for character in characters if (key := get_punctuation_class(character))}

    def _is_native(self, text: str) -> bool:
        return all(character.isascii() or character in self.alphabet for character in text)

    def _map_character(self, character: str) -> str:
        if self._is_native(character):
            return character
        folded = fold_character(character)
        for variant in (character, folded):
            if not self._is_native(folded) and _HOMOGLYPHS.get(variant) in self.alphabet:
                return _HOMOGLYPHS[variant]
        if folded != character:
            return normalize("NFC", folded.translate(self))
        if character.isdecimal():
            return str(int(character))
        # The tokenizer must not take another sentence terminal for the period of an abbreviation.
        if (key := get_punctuation_class(character)) and key != ".":
            return self.punctuation.get(key, character)
        if ligature := _LIGATURE_NAME.fullmatch(unicodedata.name(character, "")):
            return ligature[1].capitalize() if character.isupper() else ligature[1].lower()
        return self._remove_diacritics(character) if self._strip_diacritics else character

    def _remove_diacritics(self, character: str) -> str:
        """Keep only the diacritics that the corpus uses on this letter."""
        if combining(character):
            return ""
        letter, *marks = list(normalize("NFD", character))
        if not (character.isalpha() and all(map(combining, marks))):
            return character
        for mark in marks:
            if self._is_native(composed := normalize("NFC", letter + mark)):
                letter = composed
        return letter

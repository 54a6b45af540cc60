"""Choose the tags of a symbol that the corpus lacks, from its tokens of the nearest Unicode class."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import regex

from postag_lib.sentences import tag_parts

#: The symbol tag of both Universal Dependencies and the Penn Treebank.
_SYMBOL_TAG = "SYM"
_MIN_SYMBOL_TYPES = 3
# A token has the first class that matches.
_CLASSES = regex.compile(
    r"(?V1)(?P<number>(?=.*[\p{No}\p{Nl}⁄])[\p{N}⁄/.,]+)"
    r"|(?P<digits>\p{Nd}+)"
    r"|(?P<quote>[\p{Quotation_Mark}`]+)"
    r"|(?P<currency>\p{Sc})"
    r"|(?P<pictograph>(?:\p{So}|\p{Extended_Pictographic}(?<!\p{P})|[0-9#*]\ufe0f?\u20e3)[\p{S}\p{M}\p{Cf}\u20e3]*)"
    r"|(?P<symbol>[\p{S}§¶†‡‰‱%#*][\p{S}\p{M}]*)"
    r"|(?P<opening>\p{Ps})|(?P<closing>\p{Pe})"
    r"|(?P<terminal>\p{Sentence_Terminal}+\ufe0f?)"
    r"|(?P<punctuation>[[\p{P}--[&@]]\p{M}]+(?<=\p{P}))"
)


def get_symbol_class(word: str) -> str | None:
    """Return the name of the class of a token without letters."""
    match = _CLASSES.fullmatch(word)
    return match and match.lastgroup


class SymbolTags:
    """Tags by symbol class, learned from the `counts` of a corpus's (word, tag) pairs."""

    def __init__(self, counts: Mapping[tuple[str, str], int]) -> None:
        self._counts = counts

    def get_tags(self, word: str) -> list[str] | None:
        """Return the tags that an unknown `word` may have, or `None` if its class does not restrict them."""
        symbol_class = get_symbol_class(word)
        if word.isascii() and (len(word) > 1 or symbol_class not in ("symbol", "currency")):
            return None  # ASCII punctuation is left to the tagger's own unknown-word model.
        return self._tags_by_class.get(symbol_class)

    @cached_property
    def _tags_by_class(self) -> dict[str | None, list[str] | None]:
        type_counts: dict[str | None, Counter[str]] = {name: Counter() for name in _CLASSES.groupindex}
        for word, tag in self._counts:
            if not word.isalpha() and (symbol_class := get_symbol_class(word)):
                type_counts[symbol_class][tag_parts(tag)[0]] += 1
        tags_by_pos: dict[str, list[str]] = {}
        for tag in sorted({tag for _, tag in self._counts}):
            tags_by_pos.setdefault(tag_parts(tag)[0], []).append(tag)

        def find_tags(symbol_class: str, min_types: int = 1) -> list[str] | None:
            ranked = type_counts[symbol_class].most_common(1)
            return tags_by_pos[ranked[0][0]] if ranked and ranked[0][1] >= min_types else None

        punctuation = find_tags("punctuation") or find_tags("terminal")
        symbol = tags_by_pos.get(_SYMBOL_TAG) or find_tags("symbol", _MIN_SYMBOL_TYPES) or punctuation
        return {
            "number": find_tags("digits") or symbol,
            "currency": find_tags("currency") or symbol,
            "pictograph": find_tags("pictograph", _MIN_SYMBOL_TYPES) or symbol,
            "symbol": symbol,
            **{name: find_tags(name) or punctuation for name in ("quote", "opening", "closing", "terminal")},
            "punctuation": punctuation,
        }

"""Split the out-of-vocabulary tokens that the character tagger leaves joined to punctuation or a clitic.

A few training tokens, such as `Yahoo!` or `'em`, let the tagger join any word at such a boundary.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import chain

import numpy as np
import regex

from postag_lib.sentences import tag_parts
from postag_lib.splitting.characters import Characters, Role
from postag_lib.splitting.conventions import INSIDE, TOKEN
from postag_lib.splitting.spans import span_keys
from postag_lib.splitting.vocabulary import Vocabulary

_QUOTE = r"['\"‘’“”]"
_SYMBOL = r"[\-\p{S}*_]"
# Each match starts at a token boundary, and ends at one if its group `whole` matches.
_PUNCTUATION = regex.compile(
    rf"[-—.!?,;:'\"‘’“”](?:(?<=[!?])(?<=\p{{L}}.)(?=[^\w\s]*+\s)|(?<={_QUOTE}[,;:])|(?P<whole>"
    rf"(?<!{_SYMBOL}.)(?:(?<=-)--?|(?<=—))(?!{_SYMBOL})|(?<=\p{{Ll}}{{3}}\.)(?=--|—)"
    rf"|(?<=[.,;:!?]{_QUOTE})(?!{_QUOTE})|(?<=(?:(?<!\S)|--|—){_QUOTE})(?=\p{{L}})))"
)
_HYPHENATED_CLITIC = re.compile(r"-(\w-)?([^\W\d_]+)")
_MIN_CLITIC_TYPES = 3
#: A rarer sequence of punctuation is a fragment of a word, or an annotation error.
_MIN_PUNCTUATION_COUNT = 5


class UnknownTokenSplitter:
    """Learns hyphenated clitics from the `counts` of a corpus's (word, tag) pairs."""

    def __init__(self, counts: Mapping[tuple[str, str], int], vocabulary: Vocabulary) -> None:
        self._counts, self._vocabulary = counts, vocabulary

    def split_tokens(
        self, text: str, characters: Characters, tags: np.ndarray, is_fixed: np.ndarray
    ) -> np.ndarray:
        """Return the character `tags` of `text` with the added boundaries. `text` ends with a space."""
        edges: list[int] = []
        for match in _PUNCTUATION.finditer(text):
            edges += match.span()[: 1 if match["whole"] is None else 2]
        if "-" in text and self._clitic_pattern:
            edges += chain.from_iterable(match.span() for match in self._clitic_pattern.finditer(text))
        if not edges:
            return tags
        positions = np.array(edges)
        positions = positions[(tags[positions] == INSIDE) & ~is_fixed[positions]]
        boundaries = np.flatnonzero((tags != INSIDE) | (characters.roles == Role.SPACE))
        following = np.searchsorted(boundaries, positions)
        starts, ends = boundaries[following - 1], boundaries[following]
        counts = self._vocabulary.counts[self._vocabulary.entries(span_keys(characters.folded, starts, ends))]
        is_punctuation = (characters.roles[starts] > Role.DIGIT) & (characters.roles[ends - 1] > Role.DIGIT)
        tags = tags.copy()
        tags[positions[counts < np.where(is_punctuation, _MIN_PUNCTUATION_COUNT, 1)]] = TOKEN
        return tags

    @cached_property
    def _clitic_pattern(self) -> regex.Pattern[str] | None:
        """If the corpus has tokens like French `-il` and `-t-on`, match any word of their part of speech."""
        clitics = [
            (match, tag_parts(tag)[0])
            for word, tag in self._counts
            if word.startswith("-") and (match := _HYPHENATED_CLITIC.fullmatch(word.lower()))
        ]
        if len(clitics) < _MIN_CLITIC_TYPES:
            return None
        words = {(word, tag_parts(tag)[0]) for word, tag in self._counts if word.isalpha() and word.islower()}
        type_counts = Counter(tag for _, tag in {(match[2], tag) for match, tag in clitics} & words)
        clitic_tags = {tag for tag, count in type_counts.items() if count >= _MIN_CLITIC_TYPES}
        if not clitic_tags:
            return None
        forms = {word for word, tag in words if tag in clitic_tags}
        forms |= {match[2] for match, tag in clitics if tag in clitic_tags}
        infixes = {match[1] or "" for match, tag in clitics if tag in clitic_tags} | {""}
        clitic = r"-\L<infixes>\L<forms>\b"
        pattern = rf"(?i){clitic}(?<=\p{{L}}{{2}}{clitic})(?=(?:{clitic}){{,2}}(?![\w\-'’]))"
        return regex.compile(pattern, infixes=infixes, forms=forms)

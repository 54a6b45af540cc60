"""Writing a corpus out as running text, with plausible spacing where it records none."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from postag_lib.splitting.characters import UNSPACED, WIDE_STOPS
from postag_lib.splitting.conventions import CLITIC, FUSED

#: Penn's spellings, and the marks that they stand for.
AS_TYPED = {"``": "“", "''": "”", "`": "‘", "-LRB-": "(", "-RRB-": ")"}
AS_TYPED |= {"-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_CLINGS_LEFT = regex.compile(
    rf"(?i)[\p{{Pe}}\p{{Pf}}\p{{Sentence_Terminal}},;:%…،؛]+|{CLITIC}|[-'’]\p{{L}}{{1,4}}"
)
_CLINGS_RIGHT = regex.compile(r"[\p{Ps}\p{Pi}\p{Sc}¿¡]|\p{Lu}{1,3}\$")
_NEEDS_NO_SPACE = regex.compile(rf"(?V1){UNSPACED}|[{WIDE_STOPS}，、；：「」『』（）《》]")
_ELISION = regex.compile(r"\p{L}{1,7}['’-]")
_ELISION_SHARE = 0.002  # French has far more. In English, such words stand apart: Dunkin' Donuts.


class Original(NamedTuple):
    """A sentence's words, and what its file said of how they were written."""

    words: Sequence[str]
    text: str | None = None
    contractions: Mapping[int, tuple[str, int]] = {}
    opens_paragraph: bool = False


class WrittenSentence(NamedTuple):
    """Tokens, the white space after each, and the position of each one's first word, then of their end."""

    tokens: list[str]
    spaces: list[str]
    firsts: Sequence[int]
    spacing_supplied: bool


def written(sentences: Sequence[Original]) -> list[WrittenSentence]:
    """Find how each sentence was written. A blank line comes before a sentence that opens a paragraph."""
    typist = cache(lambda: _Typist(chain.from_iterable(sentence.words for sentence in sentences)))
    results: list[WrittenSentence] = []
    for sentence in sentences:
        tokens, firsts = _tokens(sentence)
        spaces = _recorded_spaces(tokens, sentence.text)
        if results and results[-1].spaces and sentence.opens_paragraph:
            results[-1].spaces[-1] = "\n\n"
        if spaces is None:
            results.append(WrittenSentence(*typist().typed(tokens), firsts, True))
        else:
            results.append(WrittenSentence(tokens, spaces, firsts, False))
    return results


def _tokens(sentence: Original) -> tuple[list[str], Sequence[int]]:
    tokens = list(sentence.words)
    if not sentence.contractions:
        return tokens, range(len(tokens) + 1)
    firsts = list(range(len(tokens) + 1))
    for first, (form, size) in sorted(sentence.contractions.items(), reverse=True):
        if first + size <= len(tokens):
            tokens[first : first + size], firsts[first : first + size] = [form], [first]
    return tokens, firsts


def _recorded_spaces(tokens: list[str], text: str | None) -> list[str] | None:
    """Read the spaces from a sentence's text, unless it has none or its words were edited since."""
    if text is None:
        return None
    spaces, at = [], 0
    for token in tokens:
        at += len(token)
        start = at
        while text[at : at + 1].isspace():
            at += 1
        spaces.append(text[start:at])
    is_unedited = "".join(map(str.__add__, tokens, spaces)) == text
    return [space and " " for space in spaces] if is_unedited else None


class _Typist:
    """Puts spaces where a writer would have."""

    def __init__(self, words: Iterable[str]) -> None:
        self._counts = Counter(words)
        elisions: Counter[str] = Counter()
        for word in filter(_ELISION.fullmatch, self._counts):
            elisions[word[-1]] += self._counts[word]
        self._eliding = {mark for mark, n in elisions.items() if n > _ELISION_SHARE * self._counts.total()}
        self._clings = {word: self._sides(AS_TYPED.get(word, word)) for word in self._counts}

    def typed(self, words: list[str]) -> tuple[list[str], list[str]]:
        tokens = [AS_TYPED.get(word, word) for word in words]
        sides = [self._clings.get(word, (False, False)) for word in words]
        is_quoting = False
        for i, token in enumerate(tokens):
            if token == '"':
                closes = is_quoting or i == len(tokens) - 1
                sides[i], is_quoting = (closes, not closes), not closes
            elif token == "'":
                sides[i] = (i > 0, i == 0)
            elif i and (tokens[i - 1].lower(), token) in FUSED:
                sides[i] = (True, False)
            elif i and token == "." and tokens[i - 1].endswith("."):  # Penn repeats the period of "Inc."
                tokens[i] = ""
        spaces = ["" if left[1] or right[0] else " " for left, right in pairwise(sides)]
        return tokens, [*spaces, "" if tokens and _NEEDS_NO_SPACE.match(tokens[-1][-1:]) else " "]

    def _sides(self, word: str) -> tuple[bool, bool]:
        """Whether a word clings to the one before it, and to the one after."""
        if word in (
            "-",
            "/",
        ):  # Alone, these are also punctuation: the corpus must seldom have them in words.
            kept = sum(n for other, n in self._counts.items() if word in other[1:-1] and other[0].isalnum())
            return (self._counts[word] > 1.5 * kept,) * 2
        if _NEEDS_NO_SPACE.match(word) or _NEEDS_NO_SPACE.match(word[-1:]):
            return True, True
        if word.isalnum():
            return False, False
        is_elided = word[-1:] in self._eliding and _ELISION.fullmatch(word)
        return bool(_CLINGS_LEFT.fullmatch(word)), bool(is_elided or _CLINGS_RIGHT.fullmatch(word))

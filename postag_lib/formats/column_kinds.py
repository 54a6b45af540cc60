"""Classify the columns of a table by the content of its first rows."""

import re
from collections import Counter
from enum import StrEnum
from itertools import groupby, pairwise
from unicodedata import normalize

from postag_lib.formats.base import BLANKS, PLACEHOLDERS

_COUNT = re.compile(r"(?:\S*\d[-_.:]\w?)??(\d{1,9})(?:\.0)?")  # 3, 3.0, or with its sentence: 7_3, s7.w3.
_PROBABILITY = re.compile(r"0\.\d{3,}|1\.0{3,}")
_SPAN = re.compile(r"O|[BIESLU]-.+")
_LANGUAGE_CODES = frozenset({"en", "eng", "english", "lang1", "univ"})  # Mixed text nearly always has one.
_MANY_ROWS = 200
# From the Universal, Penn and Stuttgart tagsets. They only resolve ambiguity: any other tagset is read too.
_TAGSETS = (
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PRT PUNCT SCONJ SYM VERB X N V "
    "CC CD DT IN JJ MD NN NNP NNS NP PRP PRP$ RB TO UH VB VBD VBG VBN VBP VBZ "
    "ADJA ADJD APPR ART KON NE PPER VAFIN VVFIN VVINF VVPP"
)
_FAMILIAR = frozenset(_TAGSETS.split())


class Kind(StrEnum):
    """What a column holds, in the words of an error message."""

    PLACEHOLDERS = "placeholders"
    POSITIONS = "the words' positions"
    GROUPS = "ids of sentences or texts"
    NUMBERS = "numbers"
    LEMMAS = "lemmas"
    WORDS = "words"
    SPANS = "labels of chunks or names"
    FEW_LABELS = "a few labels, such as language codes"
    LABELS = "labels"
    FAMILIAR_TAGS = "tags"


#: These number the tokens, and say nothing of them.
STRUCTURE = (Kind.POSITIONS, Kind.GROUPS, Kind.NUMBERS, Kind.PLACEHOLDERS)


def classify_column(cells: list[str], words: list[str] | None = None) -> Kind:
    """Classify a column. `words` are those of its rows, if their column is known."""
    values = [cell for cell in cells if cell not in BLANKS]
    counts = Counter(values)
    if len(counts) < 2 and counts.keys() <= PLACEHOLDERS:
        return Kind.PLACEHOLDERS
    if all(map(_PROBABILITY.fullmatch, counts)):
        return Kind.NUMBERS
    if _is_counter(cells):
        return Kind.POSITIONS
    if are_familiar_tags(values):
        return Kind.FAMILIAR_TAGS
    if _is_group_id(values, len(cells), leading=words is None):
        return Kind.GROUPS
    if all(map(str.isdecimal, counts)):
        return Kind.NUMBERS
    if words is None:
        return Kind.WORDS
    if _are_lemmas(cells, words):
        return Kind.LEMMAS
    if all(map(_SPAN.fullmatch, counts)):
        return Kind.SPANS
    if len(values) >= _MANY_ROWS and len(counts) > 0.6 * len(set(words)) > 20:
        return Kind.WORDS
    # No three parts of speech make up so much of a text.
    is_few = sum(count for _, count in counts.most_common(3)) >= 0.8 * len(values)
    is_languages = len(counts) < 15 and not _LANGUAGE_CODES.isdisjoint(map(str.lower, counts))
    return Kind.FEW_LABELS if is_few or is_languages else Kind.LABELS


def check_columns(columns: list[list[str]], word: int, tag: int) -> str | None:
    """Return the reason, if any, why the column `tag`, chosen only by its index, may not hold tags."""
    words, tags = columns[word], columns[tag]
    kind = classify_column(tags, words)
    if kind is Kind.FAMILIAR_TAGS:
        return None
    variety = len(set(tags))
    if _are_swapped(words, tags):
        return f"column {word + 1} seems to hold labels and column {tag + 1} words. They may be swapped"
    if kind in (Kind.LEMMAS, Kind.POSITIONS):
        return f"column {tag + 1} seems to hold {kind}, not tags"
    if len(words) > 2 and classify_column(words) is Kind.POSITIONS:
        return f"column {word + 1} seems to hold {Kind.POSITIONS}, not words"
    for index in range(tag + 1, len(columns)):
        rival = classify_column(columns[index], words) if index != word else None
        is_richer = kind is Kind.FEW_LABELS and len(set(columns[index])) > variety
        if rival is Kind.FAMILIAR_TAGS or (
            rival in (Kind.LABELS, Kind.FEW_LABELS) and (is_richer or kind is Kind.WORDS)
        ):
            return f"column {tag + 1} seems to hold {kind}, and column {index + 1} the tags"
    return None


def starts_with_name(tags: list[str], expected: bool = False) -> bool:
    """A column's name never comes again as a tag. Unless one is `expected`, it must also look unlike them."""
    first, *rest = tags
    if first in rest or are_familiar_tags([first]) or not any(map(str.isalpha, first)):
        return False
    return expected or (len(rest) > 2 and first != first.upper() and "".join(rest).isupper())


def are_familiar_tags(cells: list[str]) -> bool:
    """Return whether most cells that have letters are tags of a well-known tagset."""
    lettered = [cell for cell in cells if any(map(str.isalpha, cell))]
    return 2 * sum(cell.partition("|")[0] in _FAMILIAR for cell in lettered) > len(lettered)


def parse_position(cell: str) -> int | None:
    """Read a word's position in its sentence."""
    count = _COUNT.fullmatch(cell) if len(cell) < 100 else None
    return int(count[1]) if count else None


def _is_counter(cells: list[str]) -> bool:
    numbers = [number for number in map(parse_position, cells) if number is not None]
    if len(numbers) < max(2, 0.95 * len(cells)):
        return False
    rises = sum(after == before + 1 for before, after in pairwise(numbers))
    restarts = sum(after <= min(before, 1) for before, after in pairwise(numbers))
    return rises >= restarts and rises + restarts >= 0.9 * (len(numbers) - 1)


def _is_group_id(values: list[str], rows: int, leading: bool) -> bool:
    """An id holds for a run of rows and never comes back, unless it is a number that starts again."""
    runs = [value for value, _ in groupby(values)]
    is_numbered = all(any(map(str.isdigit, value)) for value in runs)
    is_new = len(set(runs)) == len(runs)
    if not is_numbered:
        return leading and is_new and 3 * len(runs) <= rows
    return len(runs) <= 0.75 * rows and (leading or (is_new and len(runs) > 1))


def _are_swapped(words: list[str], tags: list[str]) -> bool:
    """Tags repeat more than words do. In a few rows that may not show, but tags are often in capitals."""
    type_count, tag_count = len(set(words)), len(set(tags))
    is_repetitive = len(words) >= 10 and tag_count >= 1.5 * type_count > 4
    by_case = (
        tag_count > type_count > 2
        and "".join(words).isupper()
        and 2 * sum(map(str.islower, tags)) > len(tags)
    )
    return is_repetitive or by_case or are_familiar_tags(words)


def _are_lemmas(cells: list[str], words: list[str]) -> bool:
    """A lemma shares most of its letters with its word, in any script."""
    pairs = {(_get_bigrams(word), _get_bigrams(cell)) for word, cell in set(zip(words, cells))}
    pairs = {(word, cell) for word, cell in pairs if word and cell}
    alike = {cell for word, cell in pairs if 2 * len(word & cell) >= len(cell)}
    return len(alike) > max(1, 0.3 * len(pairs))


def _get_bigrams(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(["^", *filter(str.isalpha, normalize("NFD", text[:40].casefold()))]))

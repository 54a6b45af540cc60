"""Contractions: tokens that are written as one and tagged as several words.

Most are cut into pieces that are their words (don't: do n't), or nearly so: edits learned at the joints mend
those (entendelo: entender lo). A table holds the rest (du: de le), and any that can also be one word.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from os.path import commonprefix
from typing import Any, Self

from postag_lib.normalization import CharacterMap
from postag_lib.normalization.text import compose_text, normalize_text
from postag_lib.splitting.characters import folded

Expansion = tuple[str, tuple[str, ...]]
_SHORTEST_STEM = 3
_WITHOUT_ACUTE = str.maketrans("áéíóúÁÉÍÓÚ", "aeiouAEIOU")


@dataclass
class Contractions:
    """Turns a contraction's pieces into its words."""

    #: By folded form: its words in lower case, and how often it stood for them, and for itself.
    table: dict[str, tuple[list[str], int, int]] = field(default_factory=dict)
    #: By the letters around a joint: what to drop from the piece after or before it, and what to add.
    heads: dict[str, tuple[str, str]] = field(default_factory=dict)
    tails: dict[str, tuple[str, str]] = field(default_factory=dict)
    #: How far from the end of a first piece an accent is, if its word loses it (dígame: diga me).
    accents: list[str] = field(default_factory=list)
    #: Marks that are written inside a word and follow it as a word of their own, as Armenian's ՞ does.
    inner_marks: str = ""
    #: Each piece that is not spelled as the word it stands for, with that word and a count.
    stand_ins: list[tuple[str, str, int]] = field(default_factory=list)

    @classmethod
    def learned(
        cls, expansions: Counter[Expansion], words: Counter[str]
    ) -> tuple[Self, dict[Expansion, list[str]]]:
        """Learn from counts of contractions and of other tokens. Also return each contraction's pieces."""
        as_one_word: Counter[str] = Counter()
        for word, count in words.items() if expansions else ():
            as_one_word[folded(word)] += count
        self = cls()
        self.inner_marks = "".join(
            sorted({parts[1] for form, parts in expansions if _moves_mark(form, parts)})
        )
        pieces = {
            (form, parts): [form]
            if self._mark_in(form) or folded(form) in as_one_word
            else _pieces(form, parts)
            for form, parts in expansions
        }
        self._learn_edits([(pieces[key], key[1]) for key in expansions if len(pieces[key]) > 1])

        stand_ins: Counter[tuple[str, str]] = Counter()
        by_form: dict[str, Counter[Expansion]] = defaultdict(Counter)
        for (form, parts), count in expansions.items():
            by_form[folded(form)][form, parts] = count
            for piece, word in zip(pieces[form, parts], parts):
                if folded(piece) != folded(word):
                    stand_ins[piece.lower(), word.lower()] += count
        self.stand_ins = [(*pair, count) for pair, count in stand_ins.items()]
        for key, variants in by_form.items():
            form, parts = commonest = variants.most_common(1)[0][0]
            is_mended = list(map(folded, self.words(pieces[commonest]))) == list(map(folded, parts))
            if not is_mended and ("0" not in key or folded("".join(parts)) == key):
                self.table[key] = [word.lower() for word in parts], variants.total(), as_one_word[key]
        return self, pieces

    def words(self, pieces: list[str], character_map: CharacterMap | None = None) -> list[str]:
        """Return the words of a token that was cut into `pieces`, or that is in the table."""
        form = "".join(pieces)
        normalized, offsets = (
            compose_text(form) if character_map is None else normalize_text(form, character_map)
        )
        if listed := self.table.get(key := folded(normalized)):
            words = listed[0]
            if folded("".join(words)) == key:
                cuts = list(accumulate(map(len, words), initial=0))
                return [form[a:b] for a, b in pairwise(cuts if offsets is None else offsets[cuts]) if a < b]
            if form[1:].isupper():
                return [word.upper() for word in words]
            return [words[0].capitalize() if form[0].isupper() else words[0], *words[1:]]
        if mark := self._mark_in(form):
            return [form.replace(mark, "", 1), mark]
        words = list(pieces)
        if self.accents and _accent(words[0]) in self.accents:
            words[0] = _bare(words[0])
        for i, (left, right) in enumerate(pairwise(pieces) if self.heads or self.tails else ()):
            old, new = self.tails.get(_joint(left, right), ("", ""))
            if words[i].endswith(old):
                words[i] = words[i].removesuffix(old) + new or words[i]
            old, new = self.heads.get(right[:2], ("", ""))
            if right.startswith(old):
                words[i + 1] = new + right.removeprefix(old) or right
        return words

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        table = {form: (list(words), int(n), int(m)) for form, (words, n, m) in state["table"].items()}
        heads, tails = (
            {key: (old, new) for key, (old, new) in state[side].items()} for side in ("heads", "tails")
        )
        stand_ins = [(piece, word, int(count)) for piece, word, count in state["stand_ins"]]
        words = [*table, *(word for words, _, _ in table.values() for word in words or [""])]
        texts = [*words, *sum([*heads.values(), *tails.values()], ()), state["inner_marks"]]
        texts += [text for stand_in in stand_ins for text in stand_in[:2]]
        counts = [count for entry in table.values() for count in entry[1:]] + [
            entry[2] for entry in stand_ins
        ]
        if not (
            all(words) and all(isinstance(t, str) for t in texts) and all(0 <= n < 2**40 for n in counts)
        ):
            raise ValueError("the splitter's contractions are not words with counts")
        return cls(table, heads, tails, list(state["accents"]), state["inner_marks"], stand_ins)

    def _mark_in(self, form: str) -> str:
        return next((mark for mark in self.inner_marks if mark in form[1:]), "")

    def _learn_edits(self, examples: list[tuple[list[str], Sequence[str]]]) -> None:
        heads: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        tails: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        accents: Counter[str] = Counter()
        for pieces, words in examples:
            if accent := _accent(pieces[0]):
                accents[accent] += -1 if _accent(words[0]) else 1
            edits = [_edits(_bare(piece.lower()), _bare(word.lower())) for piece, word in zip(pieces, words)]
            for (left, right), (left_edits, right_edits) in zip(pairwise(pieces), pairwise(edits)):
                tails[_joint(left, right)][left_edits[1]] += 1
                heads[right[:2]][right_edits[0]] += 1
        self.accents = sorted(+accents)
        self.heads, self.tails = (
            {key: edit for key, votes in side.items() if any(edit := votes.most_common(1)[0][0])}
            for side in (heads, tails)
        )


def _bare(word: str) -> str:
    return word.translate(_WITHOUT_ACUTE)


def _accent(word: str) -> str:
    """Say how far from the end of a word its acute accent is, if it has one."""
    return next((str(len(word) - i) for i, (a, b) in enumerate(zip(word, _bare(word))) if a != b), "")


def _joint(left: str, right: str) -> str:
    return f"{left[-1]} {right[:2]}"


def _moves_mark(form: str, words: Sequence[str]) -> bool:
    is_mark = len(words) == 2 and len(words[1]) == 1 and not words[1].isalnum()
    return is_mark and form != "".join(words) and form.replace(words[1], "") == words[0]


def _pieces(form: str, words: Sequence[str]) -> list[str]:
    """Cut a contraction where its words meet, or leave it whole if they cannot be told in it."""
    cuts = list(accumulate(map(len, words[:-1])))
    written, spelled = _bare(folded(form)), _bare(folded("".join(words)))
    if written != spelled:
        if len(commonprefix([written, spelled])) < _SHORTEST_STEM:
            return [form]
        blocks = SequenceMatcher(None, written, spelled).get_matching_blocks()
        cuts = [max(a + min(size, cut - b) for a, b, size in blocks if b < cut) for cut in cuts]
    pieces = [form[a:b] for a, b in pairwise([0, *cuts, len(form)])]
    return pieces if all(pieces) else [form]


def _edits(piece: str, word: str) -> tuple[tuple[str, str], tuple[str, str]]:
    """Return what changes at the start of a piece, and at its end, to make a word of it."""
    if piece == word:
        return ("", ""), ("", "")
    a, b, size = SequenceMatcher(None, piece, word).find_longest_match()
    if not size:
        return (piece, word), ("", "")
    return (piece[:a], word[:b]), (piece[a + size :], word[b + size :])

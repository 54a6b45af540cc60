"""Cutting a chunk, a run of characters between spaces, into pieces, by tagging its characters.

`semi_markov` chooses the tags. One may leave convention only between two shapes of character where the corpus
has left it. So a small corpus changes little, and a mark or script that the corpus lacks is cut as usual.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from postag_lib.parts.saving import checked, require
from postag_lib.splitting.characters import Characters, Role, folded
from postag_lib.splitting.conventions import TOKEN, WORD, usual_tags
from postag_lib.splitting.semi_markov import Chunks, learn, tag_all
from postag_lib.splitting.unknown_tokens import UnknownTokenSplitter
from postag_lib.splitting.vocabulary import Vocabulary
from postag_lib.splitting.windows import Templates, as_saved, no_weights, packed, unpacked

#: Position 0 is the character after the gap.
TEMPLATES = Templates([
    "letter[-1]", "letter[0]", "letter[-2:0]", "letter[-1:1]", "letter[0:2]",
    "letter[-3:0]", "letter[-2:1]", "letter[-1:2]", "letter[0:3]", "letter[-4:0]", "letter[-2:2]",
    "letter[0:4]", "letter[-3:2]", "letter[-1:4]", "letter[0:5]", "letter[-2:4]",
    "usual[0]", "usual[0] role[-1:1]", "usual[0] role[-2:2]", "usual[0] role[-3:3]", "usual[0] shape[-1:1]",
    "shape[-2:2]", "role[-2:0] letter[0]", "letter[-1] role[0:2]", "role[-1] letter[0:3]",
    "letter[-3:0] role[0]", "role[-4:0] shape[0]", "shape[-1] role[0:4]",
])  # fmt: skip
_PASSES, _MOST_TURNS, _STEP = 8, 100_000, 0.1
_PADDING = " " * 4  # Keeps one chunk out of the windows of the next.


@dataclass
class Cutter:
    """Tags the characters of chunks."""

    weights: np.ndarray
    #: Each pair of shapes, with its usual tag, at which the corpus has left convention.
    open_gaps: np.ndarray
    #: The folded training chunks that the weights get wrong, with their tags.
    exceptions: dict[str, bytes]

    @classmethod
    def learned(cls, examples: Counter[tuple[str, bytes]], vocabulary: Vocabulary) -> Self:
        """Learn from counts of chunks with their tags. Each distinct chunk counts once, as most are rare."""
        commonest: dict[str, tuple[str, bytes]] = {}
        totals: Counter[str] = Counter()
        for (chunk, tags), count in examples.most_common():
            commonest.setdefault(key := folded(chunk), (chunk, tags))
            totals[key] += count
        layout = _Layout([chunk for chunk, _ in commonest.values()])
        gold = layout.spread([tags for _, tags in commonest.values()])
        open_gaps = np.unique(layout.gaps[gold != layout.usual])
        chunks = layout.opened(open_gaps)

        weights, delays = no_weights(), np.zeros(len(no_weights()))
        has_choice = np.unique(np.searchsorted(chunks.ends, np.flatnonzero(chunks.rows >= 0)))
        rng = np.random.default_rng(0)
        order = np.concatenate([rng.permutation(has_choice) for _ in range(_PASSES)])[:_MOST_TURNS]
        if len(order):
            own = vocabulary._replace(counts=vocabulary.counts.copy())
            learn(chunks, gold, np.array(list(totals.values())), order, own, weights, delays, _STEP)
        cutter = cls(as_saved(weights - delays / max(len(order), 1)), open_gaps, {})
        found = layout.gathered(cutter._best(chunks, vocabulary))
        cutter.exceptions = {key: g for key, g, f in zip(commonest, layout.gathered(gold), found) if g != f}
        return cutter

    def tags(
        self, vocabulary: Vocabulary, unknown_tokens: UnknownTokenSplitter, chunks: list[str]
    ) -> np.ndarray:
        """Return the tags of all the chunks' characters, end to end."""
        layout = _Layout(chunks)
        tags = self._best(layout.opened(self.open_gaps), vocabulary)
        if not self.exceptions.keys().isdisjoint(keys := folded(" ".join(chunks)).split(" ")):
            tags = layout.spread(list(map(self.exceptions.get, keys, layout.gathered(tags))))
        tags = unknown_tokens.split_tokens(layout.text, layout.characters, tags, layout.is_fixed)
        return tags[layout.characters.roles != Role.SPACE]

    def state(self) -> dict[str, Any]:
        exceptions = {chunk: "".join(map(str, tags)) for chunk, tags in self.exceptions.items()}
        return {"weights": packed(self.weights), "open_gaps": self.open_gaps, "exceptions": exceptions}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        exceptions = {chunk: bytes(map(int, tags)) for chunk, tags in state["exceptions"].items()}
        fit = all(len(chunk) == len(tags) and max(tags) <= WORD for chunk, tags in exceptions.items())
        require(fit, "the splitter's cuts do not fit their words")
        return cls(unpacked(state["weights"]), checked(state["open_gaps"], np.int64, None), exceptions)

    def _best(self, chunks: Chunks, vocabulary: Vocabulary) -> np.ndarray:
        tags = chunks.usual.copy()
        if len(chunks.features):
            tag_all(chunks, vocabulary, self.weights, tags)
        return tags


class _Layout:
    """Chunks laid end to end, with what convention says of each gap."""

    def __init__(self, chunks: Sequence[str]) -> None:
        self.text = text = _PADDING.join([*chunks, ""])
        self.characters = Characters.of(text)
        lengths = np.fromiter(map(len, chunks), np.int64, len(chunks))
        self.ends = np.cumsum(lengths + len(_PADDING)) - len(_PADDING)
        self.starts = self.ends - lengths
        self.usual, self.is_fixed = usual_tags(text, self.characters)
        self.usual[self.starts] = TOKEN
        self.shapes = self.characters.shapes().astype(np.int64)
        self.gaps = (np.roll(self.shapes, 1) << 23) | (self.shapes << 2) | self.usual

    def opened(self, open_gaps: np.ndarray) -> Chunks:
        positions = np.flatnonzero(~self.is_fixed)
        positions = positions[np.isin(self.gaps[positions], open_gaps, kind="sort")]
        rows = np.full(len(self.usual), -1)
        rows[positions] = np.arange(len(positions))
        _, letters, roles = self.characters
        columns = {"letter": letters, "role": roles, "shape": self.shapes, "usual": self.usual}
        features = TEMPLATES.features(columns, positions)
        return Chunks(self.starts, self.ends, letters, roles, self.usual, rows, features)

    def spread(self, tags: list[bytes]) -> np.ndarray:
        """Lay out the tags of each chunk, overruled where convention is fixed."""
        spread = np.frombuffer(bytes(len(_PADDING)).join([*tags, b""]), np.uint8)
        return np.where(self.is_fixed, self.usual, spread)

    def gathered(self, tags: np.ndarray) -> list[bytes]:
        return list(map(tags.tobytes().__getitem__, map(slice, self.starts.tolist(), self.ends.tolist())))

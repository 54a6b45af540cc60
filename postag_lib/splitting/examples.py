"""Turning a corpus into the splitter's training examples."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, chain, filterfalse, pairwise

import numpy as np
import regex

from postag_lib.normalization.text import compose_text
from postag_lib.sentences import TaggedSentence
from postag_lib.splitting.characters import Characters, Role
from postag_lib.splitting.contractions import Contractions, Expansion
from postag_lib.splitting.conventions import FINAL_PERIOD, INSIDE, TOKEN, WORD
from postag_lib.splitting.spacing import Original, written
from postag_lib.splitting.spans import chunks
from postag_lib.splitting.vocabulary import Counts

#: More would make saving a tagger slower, and its splitter hardly better.
MOST_WORDS = 250_000
_RUN = 50
_SHUFFLED_WORDS = 40_000


class Sample:
    """A copy of a corpus or, if it is large, of evenly spread runs of its sentences."""

    def __init__(self, sentences: Sequence[TaggedSentence], most_words: int | None = MOST_WORDS) -> None:
        every = 1 + sum(map(len, sentences)) // most_words if most_words else 1
        runs = (sentences[start : start + _RUN] for start in range(0, len(sentences), _RUN * every))
        kept = list(filter(None, chain.from_iterable(runs)))
        self._words = [pair[0] for sentence in kept for pair in sentence]
        self._lengths = list(map(len, kept))
        self._texts = [getattr(sentence, "text", None) for sentence in kept]
        self._contractions = [dict(getattr(each, "contractions", ())) for each in kept]
        self._openings = [getattr(sentence, "opens_paragraph", False) for sentence in kept]

    def sentences(self) -> list[Original]:
        words = (self._words[a:b] for a, b in pairwise(accumulate(self._lengths, initial=0)))
        return list(map(Original, words, self._texts, self._contractions, self._openings))


def shuffled(counts: Counts) -> list[Original]:
    """Make up a text from counts alone. Its chunks are like real ones, though its sentences are not."""
    words = [word for word, _ in counts]
    size = min(_SHUFFLED_WORDS, sum(counts.values()))
    text = random.Random(0).choices(words, list(counts.values()), k=size) if words else []
    return [Original(text[start : start + 5], opens_paragraph=True) for start in range(0, len(text), 5)]


class Gold:
    """A corpus as running text, with the right tag for each character that is not a space."""

    def __init__(self, sentences: Sequence[Original]) -> None:
        cleaned = cache(lambda word: word if word.isascii() else compose_text(word)[0])
        tokens: list[str] = []
        spaces: list[str] = []
        lasts: list[int] = []
        expansions: dict[int, Expansion] = {}
        for sentence, (own_tokens, own_spaces, firsts, _) in zip(sentences, written(sentences)):
            if sentence.contractions:
                for i, (first, last) in enumerate(pairwise(firsts)):
                    parts = [own_tokens[i], *sentence.words[first:last]] if last - first > 1 else []
                    if parts and all(part.split() == [part] for part in parts):
                        expansions[len(tokens) + i] = cleaned(parts[0]), tuple(map(cleaned, parts[1:]))
            tokens += map(cleaned, own_tokens)
            spaces += own_spaces
            lasts.append(len(tokens) - 1)
        self.text = "".join(chain.from_iterable(zip(tokens, spaces)))
        self.characters = Characters.of(self.text)
        self._is_visible = np.append(self.characters.roles != Role.SPACE, False)
        lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
        widths = lengths + np.fromiter(map(len, spaces), np.int64, len(tokens))
        starts = np.cumsum(widths) - widths

        words_alone = Counter(tokens) - Counter(form for form, _ in expansions.values())
        self.contractions, pieces = Contractions.learned(Counter(expansions.values()), words_alone)
        tags = np.zeros(len(self.text) + 1, np.uint8)
        tags[starts] = TOKEN
        for token, expansion in expansions.items():
            at = starts[token]
            for piece in pieces[expansion][:-1]:
                at += len(piece)
                tags[at] = WORD
        # These mark the first character of a piece, except that a sentence's end is marked on the next one.
        self._marks = {name: np.zeros(len(tags), bool) for name in ("ends", "joins", "expands")}
        self._marks["expands"][starts[list(expansions)]] = True
        self._marks["ends"][starts[np.array(lasts[:-1], np.int64) + 1]] = True
        self._marks["joins"][[match.start() for match in regex.finditer(FINAL_PERIOD, self.text)]] = True
        self._marks["joins"][1:] |= self._is_visible[1:] & ~self._is_visible[:-1]
        self._marks["joins"] &= tags == INSIDE
        tags[self._marks["joins"]] = TOKEN
        self.tags = tags[self._is_visible]
        self.tags[:1] = TOKEN

    def chunks(self, vocabulary: Iterable[str]) -> Counter[tuple[str, bytes]]:
        """Count the chunks with their tags. Each word that has a mark in it also stands alone once."""
        found, tags = chunks(self.characters).strings(self.characters.codes), self.tags.tobytes()
        edges = np.cumsum([0, *map(len, found)]).tolist()
        examples = Counter(zip(found, map(tags.__getitem__, map(slice, edges, edges[1:]))))
        for word in filterfalse(str.isalnum, vocabulary):
            if (word := compose_text(word)[0]).split() == [word]:
                examples[word, bytes([TOKEN]).ljust(len(word), bytes([INSIDE]))] |= 1
        return examples

    def answers(self) -> dict[str, np.ndarray]:
        """Answer the questions of `questions` for each piece."""
        marks = {name: marked[self._is_visible][self.tags != 0] for name, marked in self._marks.items()}
        return {name: marked if name == "expands" else np.roll(marked, -1) for name, marked in marks.items()}

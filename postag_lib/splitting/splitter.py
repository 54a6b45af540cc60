"""The splitter: it learns when first needed, and takes text of any length, a passage at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self

from postag_lib.sentences import TaggedSentence, Words
from postag_lib.splitting.examples import Sample, shuffled
from postag_lib.splitting.model import Cut, Model
from postag_lib.splitting.vocabulary import Counts

PASSAGE_CHARACTERS = 1 << 18
#: A sentence that is longer is cut between words.
MAX_SENTENCE_CHARACTERS = 2_000_000
_TAIL = 2_000


class SplitSentence(NamedTuple):
    """A sentence of raw text. Joined, the `text` of all sentences is the input.

    Word `i` is written from `starts[i]` to `ends[i]` of the whole input, in which `text` begins at `offset`.
    The words of a contraction share its span. `text` ends with the white space that follows the sentence.
    White space that belongs to no sentence comes as a sentence with no words.
    """

    words: Words
    starts: list[int]
    ends: list[int]
    text: str
    offset: int


class Splitter:
    """Splits text as a corpus was split. A blank line always ends a sentence."""

    def __init__(self, counts: Counts, source: Model | Sample | None) -> None:
        self._counts, self._source = counts, source

    @classmethod
    def of(cls, sentences: Sequence[TaggedSentence], counts: Counts | None = None) -> Self:
        """Take note of a corpus, to learn from when first used. `counts` are of its (word, tag) pairs."""
        if counts is None:
            counts = Counter((word, tag) for sentence in sentences for word, tag in sentence)
        return cls(counts, Sample(sentences))

    @classmethod
    def from_state(cls, state: dict[str, Any] | None, counts: Counts) -> Self:
        """Restore a splitter. With no state, it learns what it can from the words in `counts`."""
        try:
            return cls(counts, None if state is None else Model.from_state(state, counts))
        except (AttributeError, KeyError, OverflowError, TypeError) as error:
            raise ValueError(f"the splitter is incomplete ({error!r})") from error

    def state(self) -> dict[str, Any]:
        """Return what was learned, as JSON values and arrays."""
        return self._model.state()

    def split(self, text: str) -> list[Words]:
        """Return the words of each sentence of a text."""
        return [words for passage in self.passages([text]) for words in self.cut(passage).sentences]

    def stream(self, pieces: Iterable[str], *, by_line: bool = False) -> Iterator[SplitSentence]:
        """Yield the sentences of a text that arrives in pieces, which may be cut anywhere.

        With `by_line`, each line is one sentence, and only its words are sought.
        """
        offset = 0
        for passage in self.passages(pieces, by_line=by_line):
            sentences, starts, ends = self.cut(passage, by_line=by_line)
            firsts = list(accumulate(map(len, sentences), initial=0))
            edges = [*starts[firsts[:-1]].tolist(), len(passage)]
            if edges[0]:
                yield SplitSentence([], [], [], passage[: edges[0]], offset)
            all_starts, all_ends = (starts + offset).tolist(), (ends + offset).tolist()
            for words, a, b, start, end in zip(sentences, firsts, firsts[1:], edges, edges[1:]):
                yield SplitSentence(words, all_starts[a:b], all_ends[a:b], passage[start:end], offset + start)
            offset += len(passage)

    def cut(self, passage: str, *, by_line: bool = False) -> Cut:
        """Split one of `passages` in bulk."""
        return self._model.cut(passage, by_line)

    def passages(self, pieces: Iterable[str], *, by_line: bool = False) -> Iterator[str]:
        """Regroup a text into passages of whole sentences, which are the same however it arrived."""
        held: list[str] = []
        n_held, size = 0, PASSAGE_CHARACTERS
        for piece in pieces:
            held.append(piece)
            n_held += len(piece)
            if n_held <= size:
                continue
            text, start = "".join(held), 0
            while len(text) - start > size:
                if length := self._whole_sentences(text[start : start + size], by_line):
                    yield text[start : start + length]
                start += length
                size = PASSAGE_CHARACTERS if length else MAX_SENTENCE_CHARACTERS
            held, n_held = [text[start:]], len(text) - start
        if n_held:
            yield "".join(held)

    def _whole_sentences(self, text: str, by_line: bool) -> int:
        """Return how much of a text that goes on is sure to be whole sentences."""
        if by_line and "\n" in text.rstrip():
            return len(text) - len(text[text.rstrip().rindex("\n") :].lstrip())
        for skipped in (max(len(text) - _TAIL, 0), 0):
            sentences, starts, _ = self.cut(text[skipped:], by_line=by_line)
            # Near either end of the stretch, the splitter lacks the words that it decides by.
            firsts = [n for n in accumulate(map(len, sentences)) if 8 * bool(skipped) <= n < len(starts) - 8]
            if firsts:
                return skipped + int(starts[firsts[-1]])
        if len(starts) and len(text) < MAX_SENTENCE_CHARACTERS:
            return 0
        return len(text) if text[-1].isspace() else int(starts[-1]) or len(text)

    @property
    def _model(self) -> Model:
        source = self._source
        if not isinstance(source, Model):
            sentences = shuffled(self._counts) if source is None else source.sentences()
            source = self._source = Model.learned(sentences, self._counts, in_order=source is not None)
        return source

"""The work on each chunk: tokenize it, tag it and format the result."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from postag_lib.formats import infer_tag_columns, wrap_parse_errors
from postag_lib.formats.chunks import Chunk, Tagging
from postag_lib.formats.text import RawChunk
from postag_lib.formats.writing import format_chunk
from postag_lib.sentences import UNTAGGED, Tags, Words
from postag_lib.taggers import Tagger


class Task(NamedTuple):
    """A chunk and its output format. If `format` is None, it is the input's own, or else TSV."""

    chunk: Chunk
    format: str | None
    is_first: bool


@dataclass
class TaggingJob:
    """The options that a worker needs. `tags` names the CoNLL-U columns for the tags."""

    tagger: Tagger
    tags: str | None
    confidence: bool
    fill: bool

    @cached_property
    def tag_columns(self) -> str:
        return self.tags or infer_tag_columns(self.tagger.tags_)

    def __call__(self, task: Task) -> list[bytes]:
        chunk, format, is_first = task
        with wrap_parse_errors(chunk.file):
            if isinstance(chunk, RawChunk):
                chunk.split(self.tagger.splitter_)
            tags, confidence = self._predict(self.tagger, chunk.sentences)
            if self.fill:
                self._apply_given_tags(chunk, tags, confidence)
            tagging = Tagging(tags, confidence, frozenset(self.tagger.tags_), self.tag_columns, self.fill)
            return format_chunk(chunk, tagging, format, is_first)

    def _predict(self, tagger: Tagger, sentences: list[Words]) -> tuple[Tags, list[float] | None]:
        if not self.confidence:
            return list(chain.from_iterable(tagger.predict(sentences))), None
        pairs = list(chain.from_iterable(tagger.predict_with_confidence(sentences)))
        return [tag for tag, _ in pairs], [p for _, p in pairs]

    def _apply_given_tags(self, chunk: Chunk, tags: Tags, confidence: list[float] | None) -> None:
        """Keep the input's tags. As a lexicon for their own sentence, they also guide its other words."""
        given, tagset = chunk.get_tags(), set(self.tagger.tags_) - {UNTAGGED}
        for words, (first, end) in zip(chunk.sentences, chunk.bounds):
            lexicon: dict[str, Tags] = {}
            for word, tag in zip(words, given[first:end]) if UNTAGGED in given[first:end] else ():
                lexicon.setdefault(word, []).append(tag)
            if lexicon := {word: allowed for word, allowed in lexicon.items() if tagset.issuperset(allowed)}:
                tags[first:end], probabilities = self._predict(self.tagger.with_lexicon(lexicon), [words])
                if confidence and probabilities:
                    confidence[first:end] = probabilities
        for i, tag in enumerate(given):
            if tag != UNTAGGED:
                tags[i] = tag
                if confidence:
                    confidence[i] = 1.0

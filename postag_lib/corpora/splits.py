"""Making a `Corpus` from sentences: with the split that they came with, or with a repeatable one."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from postag_lib.corpora.corpus import SPLITS, Corpus, some_of
from postag_lib.errors import CorpusError
from postag_lib.formats.base import Sentence
from postag_lib.sentences import TaggedSentence

_FEWEST_DOCUMENTS = 3
_PASSAGES = 100


def assemble(name: str, parts: Mapping[str, list[Sentence]], sources: dict[str, str]) -> Corpus:
    """Make a corpus of sentences that are already split. A missing split is empty."""
    train, dev, test = (list[TaggedSentence](parts.get(split, [])) for split in SPLITS)
    documents = {
        split: [sentence.document or "" for sentence in parts.get(split, [])]
        for split in SPLITS
        if any(sentence.document for sentence in parts.get(split, []))
    }
    files = sorted({sentence.file for sentences in parts.values() for sentence in sentences})
    return Corpus(name, train, dev, test, documents, sources, list(map(Path, files)))


def split_up(name: str, sentences: list[Sentence]) -> Corpus:
    """Split 70/10/20 by document or, with too few of those, by passages of consecutive sentences."""
    if len(sentences) < 2:
        raise CorpusError(
            f"{name} has only one sentence, which cannot be split into training and test data. "
            "Are the breaks between sentences missing?"
        )
    number_of = {document: i for i, document in enumerate(dict.fromkeys(s.document for s in sentences), 1)}
    if len(number_of) >= _FEWEST_DOCUMENTS:
        numbers = [number_of[sentence.document] for sentence in sentences]
        unit, labels = "document", [document or "the first" for document in number_of]
    else:
        passages = min(len(sentences), _PASSAGES)
        numbers = [i * passages // len(sentences) + 1 for i in range(len(sentences))]
        unit, labels = "passage", [str(number) for number in range(1, passages + 1)]
        for sentence in sentences:
            sentence.document = None
    parts: dict[str, list[Sentence]] = {split: [] for split in SPLITS}
    for number, sentence in zip(numbers, sentences):
        parts[_split_of(number, len(labels))].append(sentence)
    sources = {}
    for split in SPLITS:
        chosen = [label for number, label in enumerate(labels, 1) if _split_of(number, len(labels)) == split]
        sources[split] = f"{unit}{'s' * (len(chosen) != 1)} {some_of(chosen)}"
    return replace(assemble(name, parts, sources), own_split=True)


def _split_of(number: int, total: int) -> str:
    if total < 10:  # Too few for the usual rule to fill every split.
        return "test" if number == total else "dev" if 1 < number == total - 1 else "train"
    return "test" if number % 5 == 0 else "dev" if number % 10 == 9 else "train"

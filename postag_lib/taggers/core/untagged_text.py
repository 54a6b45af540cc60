"""The text that a teacher tags for its student: finding it, and keeping held-out sentences out of it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from postag_lib.errors import InputError, NotApplicableError
from postag_lib.normalization import Normalizer
from postag_lib.sentences import TaggedSentence, Words, words_of
from postag_lib.splitting import Splitter
from postag_lib.taggers.core.language import is_english
from postag_lib.taggers.core.validation import checked_sentences

#: A file of running text, or sentences as lists of words. `None` is English from NLTK's corpora.
Source = str | os.PathLike[str] | Iterable[Iterable[str]] | None

NOT_ENGLISH = "its own untagged text is English, so another language needs `text`"
_MOST_PER_TAGGED_TOKEN = 5  # Of NLTK's text. More costs the teacher's time, and a CRF gains no more.
_SHARED_RUN = 8  # So many words in a row betray a held-out sentence, however the text was cut.
_NOT_RUNNING_TEXT = (".conll", ".conllu", ".conllx", ".csv", ".json", ".jsonl", ".tsv", ".vrt", ".xml")


def untagged_text(source: Source, train: list[TaggedSentence], held_out: list[TaggedSentence]) -> list[Words]:
    """Return the new sentences of `source`, spelled as `train` spells, less any that `held_out` shows in."""
    from postag_lib.corpora import load_corpus

    counts = Counter(chain.from_iterable(train))
    spelled = Normalizer(counts).sentences
    if source is None:
        if not is_english(train):
            raise NotApplicableError(f"Cannot distil: {NOT_ENGLISH}.")
        sentences = list(_english(_MOST_PER_TAGGED_TOKEN * counts.total()))
        # This newspaper is Penn's too, and repeats itself. `fit` is never shown the test split.
        held_out = [*held_out, *load_corpus("penn").in_file_order()]
    elif isinstance(source, str | os.PathLike):
        sentences = Splitter.of(train, counts).split(_running_text(Path(source).expanduser()))
    else:
        sentences = checked_sentences(source)
    forbidden = set(chain.from_iterable(map(_runs, spelled(words_of(held_out)))))
    known = {(), *map(tuple, words_of(train))}
    distinct = dict.fromkeys(map(tuple, spelled(sentences)))
    new = [list(words) for words in distinct if words not in known and forbidden.isdisjoint(_runs(words))]
    if not new:
        raise InputError("The untagged text has no sentence that the corpus lacks.")
    return new


def _runs(words: Iterable[str]) -> Iterator[str]:
    """List each run of words, or a short sentence whole, without case, spaces or punctuation."""
    bare = list(filter(None, (re.sub(r"\W", "", word.casefold()) for word in words)))
    return ("".join(bare[i : i + _SHARED_RUN]) for i in range(max(1, len(bare) - _SHARED_RUN + 1)))


def _running_text(path: Path) -> str:
    from postag_lib.formats import read_text, strip_compression_suffix, wrap_parse_errors

    if (suffix := strip_compression_suffix(path).suffix.lower()) in _NOT_RUNNING_TEXT:
        raise InputError(f"The untagged text must be running text, but {path} is a {suffix} file.")
    with wrap_parse_errors(path):
        return read_text(path)


def _english(most_tokens: int) -> Iterator[Words]:
    """Yield CoNLL-2000's news, then MASC's many genres. Their tags are not read."""
    from nltk.corpus import conll2000, masc_tagged

    from postag_lib.corpora import nltk_package

    for name, corpus in (("conll2000", conll2000), ("masc_tagged", masc_tagged)):
        nltk_package(name)
        for words in corpus.sents():
            if (most_tokens := most_tokens - len(words)) < 0:
                return
            yield words

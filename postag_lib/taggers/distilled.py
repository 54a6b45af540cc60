"""Distillation: a slow, accurate teacher tags plain text, and a quick student learns from that too.

    teacher = train(tagged sentences)
    student = train(tagged sentences + teacher.tag(untagged text))

The student's model, training rule and search are unchanged, and it tags as quickly as ever. It gains by
meeting words and contexts that the tagged sentences lack. The teacher learns from the training split alone,
and no sentence of the dev or test split stays in the text.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from postag_lib.errors import InputError
from postag_lib.parts.text import TaggedSentences
from postag_lib.sentences import TaggedSentence, sort_features, words_of
from postag_lib.splitting import Splitter
from postag_lib.taggers import Tagger, load_tagger, make_tagger, register, tagger_names
from postag_lib.taggers.core.language import is_english
from postag_lib.taggers.core.untagged_text import NOT_ENGLISH, Source, untagged_text
from postag_lib.taggers.core.validation import checked_tagged
from postag_lib.taggers.crf import CrfTagger
from postag_lib.taggers.neural import BiLstmTagger

if TYPE_CHECKING:
    from postag_lib.corpora import Corpus

#: A tagger's name, a model file, or a tagger. One that is not trained yet learns from the training split.
Teacher = str | os.PathLike[str] | Tagger

_STRAY_SHARE = 0.05  # Of held-out tokens: any two corpora share a few short sentences.


def distil(
    student: str | Tagger,
    corpus: Corpus | Iterable[Iterable[Any]],
    *,
    teacher: Teacher = "transformer",
    text: Source = None,
) -> Tagger:
    """Return a copy of `student`, trained on a corpus and on `text` as `teacher` tags it.

    `corpus` is a `Corpus`, whose dev and test sentences are then kept out of the text, or tagged sentences.
    `text` is a file of running text, or lists of words; by default, English from NLTK's corpora.
    """
    from postag_lib.corpora import Corpus

    student = student.clone() if isinstance(student, Tagger) else make_tagger(student)
    if isinstance(student, Distilled):
        raise InputError(f"{student.name} has a teacher of its own. Set its teacher and text, and call fit.")
    splits = corpus if isinstance(corpus, Corpus) else Corpus("", list(corpus), [], [])  # type: ignore[arg-type]
    taught = _taught(_teacher(teacher, student.random_state), text, splits.train, [*splits.dev, *splits.test])
    student.fit([*splits.train, *taught], dev=splits.dev or None)
    student.splitter_ = Splitter.of(splits.train, student.counts_)  # Only the corpus shows how to split.
    return student


def _taught(
    tagger: Tagger, text: Source, train: list[TaggedSentence], held_out: list[TaggedSentence]
) -> list[TaggedSentence]:
    """Tag the text. All that can be refused is refused before the teacher's long training."""
    checked, counts = checked_tagged(train)
    sentences = untagged_text(text, checked, held_out)
    if not hasattr(tagger, "tags_"):
        return tagger.clone().fit(train).tag_sents(sentences)
    if foreign := sorted(set(map(sort_features, tagger.tags_)) - {tag for _, tag in counts}):
        raise InputError(f"The teacher has tags that the training data lacks: {' '.join(foreign[:10])}")
    known = set(map(tuple, words_of(checked)))
    unseen = [words for words in words_of(held_out) if tuple(words) not in known]
    seen = sum(len(words) for words, has_seen in zip(unseen, tagger.has_seen(unseen) or ()) if has_seen)
    if seen > _STRAY_SHARE * sum(map(len, unseen)):
        raise InputError("The teacher was trained on the dev or test split, which would flatter the student.")
    return tagger.tag_sents(sentences)


def _teacher(teacher: Teacher, seed: int | None) -> Tagger:
    if isinstance(teacher, Tagger):
        return teacher
    looks_like_a_file = Path(teacher).suffix or Path(teacher).exists()
    if isinstance(teacher, str) and (teacher in tagger_names() or not looks_like_a_file):
        return make_tagger(teacher, random_state=seed)
    return load_tagger(teacher)


@dataclass(kw_only=True, eq=False)
class Distilled(Tagger):
    """Put before any tagger among a class's bases, this gives it a teacher. `fit` trains both."""

    #: A tagger's name, or a model file.
    teacher: str | os.PathLike[str] = "transformer"
    #: A file of running text. By default, English from NLTK's corpora.
    text: str | os.PathLike[str] | None = None

    version = 1
    randomised = True
    outside_data = True
    long_run = True

    def make_teacher(self) -> Tagger:
        """Return the teacher: untrained if it is a name, and trained if it is a file."""
        if not all(isinstance(value, str | os.PathLike) for value in (self.teacher, self.text or "")):
            raise InputError("teacher and text take a name or a path. For objects in memory, use pt.distil.")
        return _teacher(self.teacher, self.random_state)

    def lessons(self, train: list[TaggedSentence], held_out: list[TaggedSentence]) -> list[TaggedSentence]:
        """Return the text as the teacher tags it, without the held-out sentences."""
        return _taught(self.make_teacher(), self.text, train, held_out)

    def use_lessons(self, lessons: list[TaggedSentence]) -> None:
        """Have the next `fit` learn from these, and not call the teacher itself."""
        self._lessons = lessons

    def reason_to_skip(self, train: list[TaggedSentence]) -> str | None:
        if self.text is None and not is_english(train):
            return NOT_ENGLISH
        return self.make_teacher().reason_to_skip(train)

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        both = TaggedSentences(
            [*train, *(vars(self).pop("_lessons", None) or self.lessons(train, dev or []))]
        )
        self.fingerprints_ = np.union1d(self.fingerprints_, both.text.fingerprints())  # type: ignore[arg-type]
        super()._fit(both, dev)


@register("crf-distilled")
@dataclass(kw_only=True, eq=False)
class CrfDistilledTagger(Distilled, CrfTagger):
    """The CRF, also trained on text that a teacher has tagged."""

    version = 2
    tolerance = 0.004


@register("bilstm-distilled")
@dataclass(kw_only=True, eq=False)
class BiLstmDistilledTagger(Distilled, BiLstmTagger):
    """The BiLSTM, also trained on text that a teacher has tagged."""

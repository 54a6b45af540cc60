"""Finding the likeliest annotation errors in a corpus.

Each sentence is tagged by a model that never saw it. Where the two disagree, the evidence against the given
tag is a product of three odds, shown as a power of ten:

    1 / (1 - confidence)    how sure the model is of its own tag
    1 / share               how seldom this word, or failing that any, has the given tag in its place
    fit(suggested) / fit(given)    which of the two suits the given tags of the neighbours

Every count leaves out the token in question.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import log10
from typing import Any, NamedTuple

from postag_lib.corpora import Corpus
from postag_lib.errors import InputError, check_range
from postag_lib.sentences import UNTAGGED, TaggedSentence, sort_features, words_of
from postag_lib.taggers import Tagger, make_tagger
from postag_lib.taggers.core.validation import checked_tagged, listed

_LEAST_DOUBT = 5e-4  # A tagger that has pruned all rivals claims to be certain.
_WORD_SMOOTHING = 2.0
_PAIR_SMOOTHING = 0.3
_EDGE = ""


class Suspect(NamedTuple):
    """A tag that may be wrong. `sentence` and `position` count from 0, and `line` from 1."""

    sentence: int
    position: int
    word: str
    tag: str
    suggested: str
    #: The model's probability for `suggested`.
    confidence: float
    #: The strength of the evidence against `tag`. It ranks, and is no probability.
    score: float = 0.0
    #: `None` for a sentence that was not read from a file.
    file: str | None = None
    line: int | None = None


def audit(
    sentences: Iterable[Iterable[Any]] | Corpus, tagger: str | Tagger = "crf", folds: int = 5
) -> list[Suspect]:
    """List the tags that a model trained on the other sentences disputes, the likeliest errors first.

    `tagger` is a name or a tagger with confidence, of which an untrained copy is fitted for each of `folds`.
    A whole `Corpus` is taken as `corpus.in_file_order()`.
    """
    given = listed(sentences.in_file_order() if isinstance(sentences, Corpus) else sentences)
    checked_tagged(given)
    check_range("folds", folds, 2)
    disputed = list(_disputed(given, make_tagger(tagger) if isinstance(tagger, str) else tagger, folds))
    evidence = _Evidence(given, disputed)
    scored = (suspect._replace(score=evidence.against(suspect)) for suspect in disputed)
    return sorted(scored, key=lambda suspect: (-suspect.score, suspect.sentence, suspect.position))


def _disputed(sentences: list[TaggedSentence], tagger: Tagger, folds: int) -> Iterator[Suspect]:
    """The folds take turns, so that a model knows the rest of each sentence's document."""
    tagged = [i for i, sentence in enumerate(sentences) if any(tag != UNTAGGED for _, tag in sentence)]
    if len(tagged) < 2:
        raise InputError("An audit needs at least two tagged sentences, since each is judged by the others.")
    for fold in range(min(folds, len(tagged))):
        model = tagger.clone().fit([sentences[i] for n, i in enumerate(tagged) if n % folds != fold])
        held_out = tagged[fold::folds]
        words = words_of([sentences[i] for i in held_out])
        for i, pairs in zip(held_out, model.predict_with_confidence(words)):
            tags, confidence = zip(*pairs)
            file, lines = getattr(sentences[i], "file", None), getattr(sentences[i], "lines", ())
            for position, (word, tag) in enumerate(sentences[i]):
                if sort_features(tag) not in (UNTAGGED, tags[position]):
                    line = lines[position] if len(lines) == len(tags) else None
                    found = Suspect(
                        i, position, word, sort_features(tag), tags[position], float(confidence[position])
                    )
                    yield found._replace(file=file or None, line=line or None)


class _Evidence:
    def __init__(self, sentences: list[TaggedSentence], disputed: list[Suspect]) -> None:
        sentences = [[(word, sort_features(tag)) for word, tag in sentence] for sentence in sentences]
        self.tags = [[_EDGE, *(tag for _, tag in sentence), _EDGE] for sentence in sentences]
        tokens = [(word.lower(), tag) for sentence in sentences for word, tag in sentence if tag != UNTAGGED]
        self.tokens, self.size = Counter(tokens), len(tokens)
        self.words, self.uses = Counter(word for word, _ in tokens), Counter(tag for _, tag in tokens)
        self.pairs = Counter(pair for tags in self.tags for pair in pairwise(tags))
        self.confusions = Counter((suspect.suggested, suspect.tag) for suspect in disputed)
        self.suggestions = Counter(suspect.suggested for suspect in disputed)

    def against(self, suspect: Suspect) -> float:
        doubt = 1 - suspect.confidence + _LEAST_DOUBT
        fit = self._fit(suspect, suspect.suggested, own=0) / self._fit(suspect, suspect.tag, own=1)
        return log10(fit / (doubt * self._share(suspect)))

    def _share(self, suspect: Suspect) -> float:
        """P(the given tag | the word, and that the suggestion is wrong)."""
        word, tag, suggested = suspect.word.lower(), suspect.tag, suspect.suggested
        of_any = (self.confusions[suggested, tag] - 1 + self.uses[tag] / self.size) / self.suggestions[
            suggested
        ]
        others = self.words[word] - self.tokens[word, suggested] - 1
        return (self.tokens[word, tag] - 1 + _WORD_SMOOTHING * of_any) / (others + _WORD_SMOOTHING)

    def _fit(self, suspect: Suspect, tag: str, own: int) -> float:
        """P(tag | the tag before) * P(the tag after | tag), but for a constant. `own` is left out."""
        before, _, after = self.tags[suspect.sentence][suspect.position : suspect.position + 3]
        into, out_of = (self.pairs[pair] - own + _PAIR_SMOOTHING for pair in ((before, tag), (tag, after)))
        return into * out_of / (self.uses[tag] + _PAIR_SMOOTHING * len(self.uses))

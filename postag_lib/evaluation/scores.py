"""The one scorer."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from reprlib import repr as short
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

import numpy as np

from postag_lib.errors import InputError
from postag_lib.sentences import UNTAGGED, TaggedSentence, Tags, sort_features, tags_of, words_of
from postag_lib.taggers import Tagger
from postag_lib.taggers.core.validation import checked_tagged

if TYPE_CHECKING:
    import pandas as pd

MEASURES = ("accuracy", "known_accuracy", "unknown_accuracy", "ambiguous_accuracy", "sentence_accuracy")


class Mistake(NamedTuple):
    """A wrong tag. `sentence` and `position` count from 0."""

    sentence: int
    position: int
    word: str
    gold: str
    predicted: str
    unknown: bool


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """How well some tags match a corpus's own. Accuracies run from 0 to 1, and are NaN over no tokens.

    `correct`, `unknown` and `ambiguous` hold one truth value for each token that is scored, which a word
    whose gold tag is `_` is not. A word is unknown if training never had it, and ambiguous if training gave
    it more than one tag.
    """

    gold: list[TaggedSentence]
    predicted: list[Tags]
    correct: np.ndarray
    unknown: np.ndarray
    ambiguous: np.ndarray

    @cached_property
    def scored(self) -> np.ndarray:
        """For each token of `gold`, whether it has a tag to be scored against."""
        return np.array([tag != UNTAGGED for sentence in self.gold for _, tag in sentence])

    @property
    def tokens(self) -> int:
        return len(self.correct)

    @property
    def unknown_tokens(self) -> int:
        return int(self.unknown.sum())

    @property
    def ambiguous_tokens(self) -> int:
        return int(self.ambiguous.sum())

    @property
    def accuracy(self) -> float:
        return _share(self.correct)

    @property
    def known_accuracy(self) -> float:
        return _share(self.correct[~self.unknown])

    @property
    def unknown_accuracy(self) -> float:
        return _share(self.correct[self.unknown])

    @property
    def ambiguous_accuracy(self) -> float:
        return _share(self.correct[self.ambiguous])

    @property
    def sentence_accuracy(self) -> float:
        """The share of sentences with no mistake."""
        correct, total = self.counts()
        return _share((correct == total)[total > 0])

    def counts(self, units: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Count the correct tokens, and all tokens, by sentence or by each sentence's number in `units`."""
        units = np.arange(len(self.gold)) if units is None else units
        of_token = np.repeat(units, list(map(len, self.gold)))[self.scored]
        size = units.max() + 1
        return np.bincount(of_token[self.correct], minlength=size), np.bincount(of_token, minlength=size)

    def as_dict(self) -> dict[str, Any]:
        """Return the figures as JSON values: an accuracy over no tokens is None."""
        names = (*MEASURES, "tokens", "unknown_tokens", "ambiguous_tokens")
        return {name: None if math.isnan(value := getattr(self, name)) else value for name in names}

    def per_tag(self) -> pd.DataFrame:
        """Tabulate each tag's gold tokens, precision, recall and F1, commonest first."""
        import pandas as pd

        gold = Counter(tag for *_, tag, _ in self._rows())
        given = Counter(tag for *_, tag in self._rows())
        missed = Counter(mistake.gold for mistake in self._mistakes)
        tags = pd.Index(sorted(gold | given, key=lambda tag: (-gold[tag], tag)), name="tag")
        n_gold, n_given, n_missed = (pd.Series([n[tag] for tag in tags], tags) for n in (gold, given, missed))
        hits = n_gold - n_missed
        f1 = 2 * hits / (n_gold + n_given)
        return pd.DataFrame(
            {"tokens": n_gold, "precision": hits / n_given, "recall": hits / n_gold, "f1": f1}
        )

    def confusions(self, n: int | None = 10) -> pd.DataFrame:
        """Tabulate the `n` commonest pairs of gold and wrong tag, each with its commonest words."""
        import pandas as pd

        words: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for mistake in self._mistakes:
            words[mistake.gold, mistake.predicted][mistake.word] += 1
        commonest = sorted(words, key=lambda pair: (-words[pair].total(), pair))[:n]
        rows = [
            (*pair, words[pair].total(), ", ".join(word for word, _ in words[pair].most_common(3)))
            for pair in commonest
        ]
        return pd.DataFrame(rows, columns=["gold", "predicted", "count", "words"])

    def mistakes(
        self,
        *,
        gold: str | None = None,
        predicted: str | None = None,
        word: str | None = None,
        unknown: bool | None = None,
    ) -> list[Mistake]:
        """List the wrong tags in order, or only those that match every argument given."""
        gold, predicted = (tag and sort_features(tag) for tag in (gold, predicted))
        filters = {"gold": gold, "predicted": predicted, "word": word, "unknown": unknown}
        tests = [(name, value) for name, value in filters.items() if value is not None]
        return [m for m in self._mistakes if all(getattr(m, name) == value for name, value in tests)]

    def __repr__(self) -> str:
        figures = ", ".join(f"{name}={getattr(self, name):.4f}" for name in MEASURES)
        return f"Scores({figures}, tokens={self.tokens})"

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        return [
            Mistake(i, j, word, gold, tag, unknown)
            for (i, j, word, gold, tag), unknown in zip(self._rows(), self.unknown.tolist())
            if tag != gold
        ]

    def _rows(self) -> Iterator[tuple[int, int, str, str, str]]:
        for i, (sentence, tags) in enumerate(zip(self.gold, self.predicted)):
            for j, ((word, gold), tag) in enumerate(zip(sentence, tags)):
                if gold != UNTAGGED:
                    yield i, j, word, gold, tag


def evaluate(tagger: Tagger, sentences: Iterable[Iterable[Any]]) -> Scores:
    """Tag the words of tagged sentences, and score the result."""
    if not isinstance(tagger, Tagger):
        raise InputError("evaluate takes a trained tagger first, as in evaluate(tagger, corpus.test).")
    gold = _checked_gold(sentences)
    words = words_of(gold)
    scores = _score(gold, tagger.predict(words))
    vocabulary = tagger.vocabulary_
    as_in_training = chain.from_iterable(tagger.respeller_.sentences(words))
    n_tags = np.array([len(vocabulary.get(word, ())) for word in as_in_training])[scores.scored]
    return replace(scores, unknown=n_tags == 0, ambiguous=n_tags > 1)


def score(
    sentences: Iterable[Iterable[Any]],
    predicted: Iterable[Iterable[Any]],
    train: Iterable[TaggedSentence] | None = None,
) -> Scores:
    """Score tags, or (word, tag) pairs, from any source. Without `train`, every word counts as known."""
    gold, given = _checked_gold(sentences), [list(items) for items in predicted]
    _require_a_tag_each(gold, given)
    tags = [
        [_tag_of(item, word, i) for (word, _), item in zip(*pair)] for i, pair in enumerate(zip(gold, given))
    ]
    scores = _score(gold, tags)
    if train is None:
        return scores
    tags_of_word = Counter(word for word, tag in checked_tagged(train)[1] if tag != UNTAGGED)
    n_tags = np.array([tags_of_word[word] for sentence in gold for word, _ in sentence])[scores.scored]
    return replace(scores, unknown=n_tags == 0, ambiguous=n_tags > 1)


def fixed_by(before: Scores, after: Scores) -> list[Mistake]:
    """List the mistakes in `before` that `after` gets right."""
    require_same_text(before, after)
    return [m for m in before.mistakes() if after.predicted[m.sentence][m.position] == m.gold]


def require_same_text(first: Scores, second: Scores) -> None:
    """Refuse scores that cannot be set side by side."""
    if first.gold != second.gold:
        raise InputError(
            "The two scores are for different sentences. Evaluate both taggers on the same ones."
        )


def _checked_gold(sentences: Iterable[Iterable[Any]]) -> list[TaggedSentence]:
    if isinstance(sentences, Iterable) and not isinstance(sentences, str):
        sentences = [list(s) if isinstance(s, Iterator) else s for s in sentences]
    checked = checked_tagged(sentences)[0]
    if not any(tag != UNTAGGED for sentence in checked for _, tag in sentence):
        raise InputError("There is nothing to score: give at least one tagged sentence.")
    in_order = iter(checked)  # Empty sentences keep their place, so that sentence numbers hold.
    return [next(in_order) if any(True for _ in sentence) else [] for sentence in sentences]


def _require_a_tag_each(gold: list[TaggedSentence], predicted: list[list[Any]]) -> None:
    if list(map(len, gold)) != list(map(len, predicted)):
        raise InputError("Scoring needs one list of tags for each sentence, and one tag for each token.")


def _tag_of(item: Any, word: str, sentence: int) -> str:
    match item:
        case str():
            return item
        case (str(given), str(tag)) if normalize("NFC", given) == word:
            return tag
    raise InputError(f"Sentence {sentence} has {short(item)} where a tag for {short(word)} belongs.")


def _score(gold: list[TaggedSentence], predicted: list[Tags]) -> Scores:
    # A plug-in may predict None, which counts as an error.
    predicted = [[tag and sort_features(tag) for tag in tags] for tags in predicted]
    pairs = zip(chain.from_iterable(tags_of(gold)), chain.from_iterable(predicted))
    correct = np.array([right == given for right, given in pairs if right != UNTAGGED])
    return Scores(gold, predicted, correct, np.zeros_like(correct), np.zeros_like(correct))


def _share(truths: np.ndarray) -> float:
    return int(truths.sum()) / len(truths) if len(truths) else math.nan

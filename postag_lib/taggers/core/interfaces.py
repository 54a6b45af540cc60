"""What NLTK and scikit-learn ask of a tagger, without importing either until it asks."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from postag_lib.errors import InputError
from postag_lib.sentences import UNTAGGED, Tags, Words, sort_features, words_of
from postag_lib.taggers.core.validation import checked_sentences, checked_tagged, paired


def _sort_sentence_features(sentence: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(word, tag and sort_features(tag)) for word, tag in sentence]


def _from_nltk(name: str) -> Callable[..., Any]:
    def method(self: Any, gold: Iterable[Any], *arguments: Any, **options: Any) -> Any:
        from nltk.tag.api import TaggerI

        adapter = type(
            "Adapter", (TaggerI,), {"tag": lambda _, words: _sort_sentence_features(self.tag(words))}
        )
        return getattr(adapter(), name)(list(map(_sort_sentence_features, gold)), *arguments, **options)

    method.__doc__ = f"NLTK's `TaggerI.{name}`."
    return method


class NltkInterface:
    """Lets a tagger be the `backoff` of an NLTK tagger, and lends it the scoring methods of `TaggerI`."""

    accuracy, confusion, evaluate_per_tag = map(_from_nltk, ["accuracy", "confusion", "evaluate_per_tag"])
    f_measure, precision, recall = map(_from_nltk, ["f_measure", "precision", "recall"])

    @property
    def _taggers(self) -> list[Any]:
        return [self]

    def tag_one(self: Any, tokens: Sequence[str], index: int, history: object = None) -> str:
        """Return one word's tag. NLTK asks for a word at a time, so the last sentence's tags are kept."""
        asked = id(self), list(tokens)  # A copy may tag differently.
        last = vars(self).get("last_tagged_")
        if not last or last[0] != asked:
            last = self.last_tagged_ = asked, self.predict([tokens])[0]
        return last[1][index]

    choose_tag = tag_one


class Predictions(list[Tags]):
    """The tags of each sentence: a list that `cross_val_predict` can concatenate although it is ragged."""

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function is np.concatenate and len(arguments) == 1 and options.get("axis", 0) == 0:
            return np.fromiter(chain.from_iterable(arguments[0]), object)
        return function._implementation(*arguments, **options)  # NumPy's behaviour for any list.


def check_words(sentences: Iterable[Iterable[Any]]) -> list[Words]:
    """As `checked_sentences`, but drop the tags of tagged sentences, which `cross_val_predict` passes."""
    try:
        return checked_sentences(sentences)
    except InputError:
        if not isinstance(sentences, Sequence) or not all(map(_is_tagged, sentences)):
            raise
    return checked_sentences(words_of(list(sentences)))


def _is_tagged(sentence: Any) -> bool:
    return isinstance(sentence, list | tuple) and all(isinstance(t, tuple) and len(t) == 2 for t in sentence)


class SklearnInterface:
    """Lets scikit-learn's searches and cross-validation take a tagger, with tagged sentences as data."""

    def score(self: Any, gold: Iterable[Any], tags: Iterable[Any] | None = None) -> float:
        """Return the accuracy on tagged sentences, or on lists of words with their `tags`."""
        sentences, _ = checked_tagged(gold if tags is None else paired(gold, tags))
        guessed = zip(sentences, self.predict(words_of(sentences)))
        right = [
            tag == (guess and sort_features(guess))
            for pair in guessed
            for (_, tag), guess in zip(*pair)
            if tag != UNTAGGED
        ]
        if not right:
            raise InputError("There is no tagged word to score.")
        return sum(right) / len(right)

    def __sklearn_is_fitted__(self) -> bool:
        return "counts_" in vars(self)

    def __sklearn_clone__(self: Any) -> Any:
        return self.clone()

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        return utils.Tags(estimator_type=None, target_tags=utils.TargetTags(required=False))

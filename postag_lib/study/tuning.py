"""Choosing settings with scikit-learn's search, on splits that keep each document whole."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from postag_lib.corpora.corpus import Corpus
from postag_lib.errors import InputError
from postag_lib.sentences import TaggedSentence
from postag_lib.study.samples import fold_numbers, pooled
from postag_lib.taggers import Tagger, make_tagger


def tuning_split(corpus: Corpus, folds: int | None = None) -> tuple[list[TaggedSentence], Any]:
    """Return the training and dev sentences, and a `cv` for any scikit-learn search. No test text is in them.

    The search learns from `train` and scores on `dev` or, with `folds`, cross-validates on both by document.
    """
    from sklearn.model_selection import PredefinedSplit

    sentences, documents = pooled(corpus, ("train", "dev"))
    if folds is not None:
        return sentences, PredefinedSplit(fold_numbers(len(sentences), documents, folds))
    if not corpus.dev:
        raise InputError(f"The corpus {corpus.name} has no dev sentences. Tune by cross-validation: folds=5.")
    return sentences, PredefinedSplit(np.repeat([-1, 0], [len(corpus.train), len(corpus.dev)]))


def tune(
    tagger: Tagger | str,
    corpus: Corpus,
    settings: Mapping[str, Sequence[Any]],
    *,
    folds: int | None = None,
    jobs: int = 1,
) -> Any:
    """Try every combination of `settings` on `tuning_split`, and return the fitted `GridSearchCV`."""
    from sklearn.model_selection import GridSearchCV

    tagger = make_tagger(tagger) if isinstance(tagger, str) else tagger
    tagger.check_setting_names(settings)
    sentences, cv = tuning_split(corpus, folds)
    return GridSearchCV(tagger, settings, cv=cv, n_jobs=jobs, refit=False, error_score="raise").fit(sentences)

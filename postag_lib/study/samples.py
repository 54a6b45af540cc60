"""Drawing other training and test sets from a corpus."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from postag_lib.corpora.corpus import SPLITS, Corpus
from postag_lib.errors import InputError, check_range, unknown_name
from postag_lib.sentences import TaggedSentence
from postag_lib.taggers.core.validation import checked_tagged

_PASSAGES = 100


def count_tokens(sentences: list[TaggedSentence]) -> int:
    """Count the tokens of some sentences."""
    return sum(map(len, sentences))


def subset(corpus: Corpus, tokens: int) -> Corpus:
    """Keep about `tokens` of the training data, as random sentences. Smaller subsets lie within larger."""
    kept = []
    for i in _shuffled(list(range(len(corpus.train))), 0):
        if tokens <= 0:
            break
        kept.append(i)
        tokens -= len(corpus.train[i])
    documents = {split: names for split, names in corpus.documents.items() if split != "train"}
    return replace(corpus, train=[corpus.train[i] for i in sorted(kept)], documents=documents)


def resplit(corpus: Corpus, random_state: int) -> Corpus:
    """Pool the splits and deal out their documents (else sentences) afresh, as many to each as it had."""
    pooled: list[tuple[str, list[TaggedSentence]]] = []
    sizes = {}
    for split in SPLITS:
        sentences = getattr(corpus, split)
        grouped: dict[str, list[TaggedSentence]] = {}
        for name, sentence in zip(corpus.documents.get(split) or range(len(sentences)), sentences):
            grouped.setdefault(f"{split}/{name}", []).append(sentence)
        pooled += grouped.items()
        sizes[split] = len(grouped)
    dealt = iter(_shuffled(pooled, random_state))
    hands = {split: [next(dealt) for _ in range(size)] for split, size in sizes.items()}
    train, dev, test = ([s for _, sentences in hand for s in sentences] for hand in hands.values())
    documents = {split: [name for name, group in hand for _ in group] for split, hand in hands.items()}
    return replace(corpus, train=train, dev=dev, test=test, documents=documents if corpus.documents else {})


def samples_of(corpus: Corpus, split: str, folds: int | None, needs_train: bool = True) -> list[Corpus]:
    """Return corpora whose `test` is what a comparison scores: one for each fold, or just one."""
    if split not in ("test", "dev"):
        raise unknown_name("split to score", split, ["test", "dev"])
    if folds is not None:
        return folds_of(corpus, folds, split)
    for needed in ("train", split) if needs_train else (split,):
        if not checked_tagged(getattr(corpus, needed))[0]:
            raise InputError(
                f"The corpus {corpus.name} has no {needed} sentences. Try cross-validation: set `folds`."
            )
    if split == "test":
        return [corpus]
    # No tagger is shown the text that it will be scored on, even to watch its progress.
    return [replace(corpus, dev=[], test=corpus.dev, documents={"test": corpus.documents.get("dev", [])})]


def pooled(corpus: Corpus, splits: Sequence[str]) -> tuple[list[TaggedSentence], list[str]]:
    """Return the sentences of some splits, and their documents. A split with none is cut into passages."""
    sentences, documents = [], []
    for split in splits:
        own = getattr(corpus, split)
        sentences += own
        passages = [f"{split}/{i * _PASSAGES // len(own)}" for i in range(len(own))]
        documents += corpus.documents.get(split) or passages
    return sentences, documents if any(corpus.documents.get(split) for split in splits) else []


def fold_numbers(n_sentences: int, documents: Sequence[str], folds: int) -> np.ndarray:
    """Deal whole documents to folds of like size. With too few, each fold is one stretch of the text."""
    check_range("folds", folds, 2, max(2, n_sentences))
    if len(set(documents)) < folds:
        return np.arange(n_sentences) * folds // n_sentences
    sizes, fold_of = [0] * folds, {}
    for name, size in Counter(documents).most_common():
        fold_of[name] = sizes.index(min(sizes))
        sizes[fold_of[name]] += size
    return np.array([fold_of[name] for name in documents])


def folds_of(corpus: Corpus, folds: int, split: str = "test") -> list[Corpus]:
    """Return the corpora that `compare` cross-validates on. With `split="dev"`, no test text is in them."""
    sentences, documents = pooled(corpus, SPLITS[: SPLITS.index(split) + 1])
    numbers = fold_numbers(len(sentences), documents, folds)
    return [
        replace(
            corpus,
            train=list(compress(sentences, numbers != fold)),
            dev=[],
            test=list(compress(sentences, numbers == fold)),
            documents={"test": list(compress(documents, numbers == fold))},
        )
        for fold in range(folds)
    ]


def _shuffled(items: list[Any], random_state: int) -> list[Any]:
    generator = random.Random(random_state)  # Only random() is promised to repeat in every Python.
    return sorted(items, key=lambda _: generator.random())

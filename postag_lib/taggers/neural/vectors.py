"""Word vectors as gensim's `KeyedVectors`: reading them from a file, and training them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from postag_lib.errors import InputError, unknown_name
from postag_lib.files import replacing
from postag_lib.taggers.core.validation import checked_sentences
from postag_lib.taggers.neural.frozen_vectors import KINDS
from postag_lib.taggers.neural.vector_files import WordTable, gensim_models, read_table

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def read_vectors(source: str | os.PathLike[str]) -> KeyedVectors:
    """Read NLTK's word2vec sample (`"sample"`), or a word2vec, GloVe, fastText or Polyglot file."""
    with gensim_models() as models:
        if not isinstance(table := read_table(source), WordTable):
            return table
        vectors = models.KeyedVectors(table.vectors.shape[1])
        vectors.add_vectors(*table)
    return vectors


def train_vectors(
    sentences: Iterable[Iterable[str]],
    kind: str = "word2vec",
    *,
    exclude: Iterable[Iterable[Any]] = (),
    size: int = 100,
    epochs: int = 5,
    random_state: int = 0,
    path: str | os.PathLike[str] | None = None,
) -> KeyedVectors:
    """Train skip-gram vectors on lists of words, leaving out any sentence that is in `exclude`.

    Pass `exclude=corpus.dev + corpus.test`. With a `path` ending in `.bin`, also write a file for `vectors=`.
    """
    if kind not in KINDS:
        raise unknown_name("kind of vectors", kind, KINDS)
    if path is not None and Path(path).suffix != ".bin":
        raise InputError(f"The vectors are written in binary, so the name must end in .bin: got {path}.")
    held_out = set(map(_fingerprint, exclude))
    text = [words for words in checked_sentences(sentences) if words and _fingerprint(words) not in held_out]
    if not text:
        raise InputError("No sentence is left to train vectors on.")
    # A narrow window groups words by grammar more than by topic. Only one worker is repeatable.
    settings = {"sg": 1, "window": 2, "min_count": 1, "workers": 1, "seed": random_state}
    with gensim_models() as models:
        if kind == "fasttext":
            model = models.FastText(text, vector_size=size, epochs=epochs, bucket=100_000, **settings)
        else:
            model = models.Word2Vec(text, vector_size=size, epochs=epochs, **settings)
        if path is not None:
            with replacing(path) as temporary:
                if kind == "fasttext":
                    models.fasttext.save_facebook_model(model, str(temporary))
                else:
                    model.wv.save_word2vec_format(str(temporary), binary=True)
    return model.wv


def _fingerprint(sentence: Iterable[Any]) -> str:
    """What is left of a sentence, tagged or not, without its case and the way it was split into words."""
    return "".join(token if isinstance(token, str) else token[0] for token in sentence).casefold()

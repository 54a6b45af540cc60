"""Pretrained vectors as a tagger keeps them: never trained further, and saved inside the model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from postag_lib.parts.saving import require
from postag_lib.sentences import Words

KINDS = ("word2vec", "fasttext")  # The vectors that can be trained here.
_FNV_OFFSET, _FNV_PRIME = 2_166_136_261, 16_777_619


def hash_subwords(word: str, min_length: int, max_length: int, bucket_count: int) -> list[int]:
    """Return fastText's bucket of each character n-gram of `word`, so that tagging does not need gensim."""
    padded, buckets = f"<{word}>", []
    for start in range(len(padded)):
        digest = _FNV_OFFSET
        for length, character in enumerate(padded[start : start + max_length], 1):
            for byte in memoryview(character.encode(errors="replace")).cast("b"):  # Signed, as in fastText.
                digest = (digest ^ byte) * _FNV_PRIME % 2**32
            if length >= min_length and (length > 1 or 0 < start < len(padded) - 1):
                buckets.append(digest % bucket_count)
    return buckets


@dataclass(eq=False)
class FrozenVectors:
    """Centred vectors of unit variance, in half precision. fastText's also have vectors of sub-words."""

    words: list[str]
    table: np.ndarray
    subwords: np.ndarray | None = None
    subword_lengths: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        for table in [self.table] if self.subwords is None else [self.table, self.subwords]:
            fits = table.size and table.shape[1:] == (self.table.shape[1],)
            require(fits and np.isfinite(table).all(), "faulty pretrained vectors")
        require(len(self.words) == len(self.table), "the pretrained vectors do not match their words")

    @classmethod
    def from_setting(cls, setting: Any, sentences: list[Words], random_state: int | None) -> Self | None:
        """Read the vectors that the setting names, if any, or train them on the sentences."""
        if setting is None:
            return None
        from postag_lib.taggers.neural import vector_files, vectors

        if setting in KINDS:
            source = vectors.train_vectors(sentences, setting, random_state=random_state or 0)
        else:
            source = vector_files.read_table(setting)
        mean = source.vectors.mean(axis=0)
        spread = float(np.sqrt(source.vectors.var(axis=0).mean())) or 1.0

        def standardised(table: np.ndarray) -> np.ndarray:
            return ((table - mean) / spread).astype(np.float16)

        frozen = cls(list(source.index_to_key), standardised(source.vectors))
        if getattr(source, "bucket", 0):
            frozen.subwords = standardised(source.vectors_ngrams)
            frozen.subword_lengths = source.min_n, source.max_n
        return frozen

    def state(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def look_up(self, words: list[str]) -> np.ndarray:
        """Return a row for each word: its own vector, a near relative's, its sub-words' mean, or zeros."""
        rows = np.fromiter(map(self._row, words), np.int64, len(words))
        found = self.table[rows]
        found[rows < 0] = 0
        if self.subwords is not None:
            for i in np.flatnonzero(rows < 0):
                if hashes := hash_subwords(words[i], *self.subword_lengths, len(self.subwords)):
                    found[i] = self.subwords[hashes].mean(axis=0, dtype=np.float32)
        return found

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def _row(self, word: str) -> int:
        for form in (word, word.lower(), word.capitalize(), word.rpartition("-")[2]):
            if form in self._rows:
                return self._rows[form]
        return -1

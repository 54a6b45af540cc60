"""What the taggers on a pretrained encoder share: choosing it, loading it, and showing its pieces."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from postag_lib.errors import NotApplicableError, check_range
from postag_lib.sentences import TaggedSentence
from postag_lib.taggers.core.language import is_english
from postag_lib.taggers.core.validation import checked_sentences
from postag_lib.taggers.neural.base import NeuralTagger

ENGLISH_ENCODER, MULTILINGUAL_ENCODER = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
_PINNED_REVISIONS = {
    ENGLISH_ENCODER: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    MULTILINGUAL_ENCODER: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
_NOT_INSTALLED = "it needs the transformers package: pip install 'transformers>=5'"


def default_encoder(train: list[TaggedSentence]) -> str:
    """Choose the English encoder if common English words make up much of the text."""
    return ENGLISH_ENCODER if is_english(train) else MULTILINGUAL_ENCODER


@dataclass(kw_only=True, eq=False)
class PretrainedTagger(NeuralTagger):
    """A tagger on a pretrained encoder. After `fit`, `encoder_` names it."""

    #: A Hugging Face name or a folder. By default RoBERTa for English text, and XLM-R for any other.
    encoder: str | os.PathLike[str] | None = None
    #: A Hub branch, tag or commit. By default a pinned commit of the two default encoders, else `main`.
    revision: str | None = None
    #: How many of the encoder's layers to keep, from the bottom; `None` keeps all.
    layers: int | None = 8

    family = "pretrained"
    outside_data = True
    long_run = True

    def reason_to_skip(self, train: list[TaggedSentence]) -> str | None:
        return None if find_spec("transformers") else _NOT_INSTALLED

    @property
    def encoder_(self) -> str:
        """The name of the pretrained encoder."""
        return self._piece_encoder.source

    @property
    def revision_(self) -> str | None:
        """The encoder's commit hash on the Hub. `None` for a directory, or a model file that predates it."""
        return self._piece_encoder.revision

    def pieces(self, words: Iterable[str]) -> list[list[str]]:
        """Return the pieces that the encoder sees in place of each word."""
        encoder = self._piece_encoder
        by_word = encoder.cut(checked_sentences([words])[0])
        return [list(map(encoder.tokeniser.id_to_token, pieces)) for pieces in by_word]

    @property
    def _piece_encoder(self) -> Any:
        self._require_fitted()
        return getattr(self.network_, "frozen", self.network_)

    def _load_encoder(self, train: list[TaggedSentence]) -> tuple[Any, dict[str, Any]]:
        check_range("layers", 1 if self.layers is None else self.layers, 1)
        source = default_encoder(train) if self.encoder is None else str(self.encoder)
        revision = self.revision or _PINNED_REVISIONS.get(source)
        return self._imported("checkpoints").load_encoder(source, revision, self.layers)

    def _imported(self, module: str) -> Any:
        if not find_spec("transformers"):
            raise NotApplicableError(f"The {self.name!r} tagger cannot run: {_NOT_INSTALLED}.")
        return import_module(f"postag_lib.taggers.neural.{module}")

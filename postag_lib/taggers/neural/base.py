"""What all neural taggers share: running the training loop, tagging in batches, and saving."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from postag_lib.errors import check_range
from postag_lib.parts.saving import require
from postag_lib.parts.text import Text
from postag_lib.sentences import TaggedSentence, Tags, Words, words_of
from postag_lib.taggers import Tagger
from postag_lib.taggers.core.fields import setting

if TYPE_CHECKING:  # Methods import what they need, so that listing the taggers does not load torch.
    from postag_lib.taggers.neural.batches import Batch
    from postag_lib.taggers.neural.runtime import Randomness

_TAGGING_CELLS = 4_000  # The larger the batch, the more of its tokens share a word.


@dataclass(kw_only=True, eq=False)
class NeuralTagger(Tagger):
    """A tagger that is a network. After `fit`, `history_` has each epoch's loss and dev accuracy."""

    #: Passes over the training data. By default, the smaller the corpus, the more.
    epochs: int | None = None
    #: Tokens per update. A small corpus gets smaller batches, so that it has enough updates.
    batch_tokens: int = setting(800, least=1)
    #: The peak: the rate rises briefly, then falls in a straight line to zero.
    learning_rate: float = setting(0.005, least=0.0, most=1.0)
    #: `"cpu"` or `"cuda"`. By default the `DEVICE` environment variable, else a GPU if there is one.
    device: str | None = None

    randomised = True
    tolerance = 0.004
    if TYPE_CHECKING:
        network_: Any = field(init=False)
        blueprint_: dict[str, Any] = field(init=False)  # All that `_build` needs to make the network.

    def best_tags(self, scores: np.ndarray, batch: Batch) -> np.ndarray:
        """Choose the number of each token's tag, given a row of scores for each token."""
        return scores.argmax(axis=1)

    def probabilities(self, scores: np.ndarray, batch: Batch) -> np.ndarray:
        """Turn a row of scores for each token into the probabilities of its tags."""
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def tag_probabilities(self, words: Iterable[str]) -> list[dict[str, float]]:
        """Return the probability of every tag for each word of a sentence, likeliest first."""
        return self._rank_tags(self.predict_proba([words])[0])

    @property
    def n_parameters_(self) -> int:
        """How many numbers training adjusts."""
        self._require_fitted()
        in_8_bits = sum(getattr(layer, "n_trained", 0) for layer in self.network_.modules())
        return in_8_bits + sum(each.numel() for each in self.network_.parameters() if each.requires_grad)

    def _start_training(self, threads: int | None) -> Randomness:
        from postag_lib.taggers.neural import runtime

        check_range("epochs", 1 if self.epochs is None else self.epochs, 1)
        check_range("random_state", self.random_state or 0, 0, 2**32 - 1)
        self.device_ = runtime.choose_device(self.device)
        return runtime.Randomness(self.random_state, self.device_, threads)

    def _run_epochs(self, losses: Iterable[float], dev: list[TaggedSentence] | None) -> None:
        self.history_: list[dict[str, Any]] = []
        for epoch, loss in enumerate(losses, 1):
            pairs = zip(dev, self.predict(words_of(dev))) if dev else []
            right = [tag == guess for pair in pairs for (_, tag), guess in zip(*pair)]
            self.history_.append(
                {"epoch": epoch, "loss": loss, "dev_accuracy": fmean(right) if dev else None}
            )

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        return self._each_token(sentences, lambda *scored: self.tagset_.names[self.best_tags(*scored)])

    def _predict_proba(self, sentences: list[Words]) -> np.ndarray:
        text = Text.of(sentences, self.tagset_)
        return self._each_position(text, self.probabilities)[text.tokens].astype(np.float32, copy=False)

    def _predict_with_confidence(self, sentences: list[Words]) -> tuple[list[Tags], list[list[float]]]:
        def both(scores: np.ndarray, batch: Batch) -> np.ndarray:
            best = self.best_tags(scores, batch)
            confidence = self.probabilities(scores, batch)[np.arange(len(best)), best]
            return np.column_stack([self.tagset_.names[best], confidence])

        rows = self._each_token(sentences, both)
        return [[tag for tag, _ in row] for row in rows], [[p for _, p in row] for row in rows]

    def _each_token(self, sentences: list[Words], answer: Callable[..., np.ndarray]) -> list[list[Any]]:
        text = Text.of(sentences, self.tagset_)
        return text.by_sentence(self._each_position(text, answer))

    def _each_position(self, text: Text, answer: Callable[..., np.ndarray]) -> np.ndarray:
        """Score the allowed tags, a batch at a time, and gather each `answer(scores, batch)`."""
        answers = None
        for batch, scores in self._scores(text):
            found = answer(text.restrict(scores, batch.words), batch)
            answers = np.zeros((len(text.ids), *found.shape[1:]), found.dtype) if answers is None else answers
            answers[batch.positions] = found
        return np.asarray(answers)

    def _scores(self, text: Text) -> Iterator[tuple[Batch, np.ndarray]]:
        import torch

        from postag_lib.taggers.neural.batches import batches

        read = self.network_.read(text.words)
        for batch in batches(text, _TAGGING_CELLS, self.network_.stretch(read, text)):
            with torch.inference_mode():
                scores = self.network_.output(self.network_(read, batch))
            yield batch, scores.cpu().numpy()

    def _build(self) -> Any:
        raise NotImplementedError

    def _get_state(self) -> dict[str, Any]:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.network_.state_dict().items()}
        return {"blueprint": self.blueprint_, "weights": weights, "history": self.history_}

    def _set_state(self, state: dict[str, Any]) -> None:
        import torch

        from postag_lib.taggers.neural import runtime

        self.device_ = runtime.choose_device(self.device)
        self.blueprint_, self.history_ = state["blueprint"], state["history"]
        require(
            all(np.isfinite(each).all() for each in state["weights"].values()), "a weight is not a number"
        )
        with runtime.Randomness(0, "cpu").turn():  # A new network draws random weights.
            network = self._build()
        network.load_state_dict({name: torch.from_numpy(each) for name, each in state["weights"].items()})
        self.network_ = network.to(self.device_).eval()

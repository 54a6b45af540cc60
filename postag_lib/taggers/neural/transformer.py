"""The tagger that fine-tunes a pretrained encoder."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from postag_lib.parts.text import Text
from postag_lib.sentences import TaggedSentence
from postag_lib.taggers import register
from postag_lib.taggers.core.fields import setting
from postag_lib.taggers.neural.pretrained import PretrainedTagger

if TYPE_CHECKING:
    from torch import Tensor

    from postag_lib.taggers.neural.batches import Batch

_BIG_TAGSET = 200
_FRESH_SPEED_UP = 10  # Layers that start from nothing learn faster than the encoder.
_ADAGRAD_SPEED_UP = 1_000  # The spelling's table learns at about the rate that it has in a word network.
_WEIGHT_DECAY = 0.01
# XLM-R has a whole piece for over 64% of the uses of the commonest words of a language that it has read,
# and for under 50% in one that it has not.
_COMMONEST, _FAMILIAR_SHARE = 100, 0.57
_ENCODER_SHARE = 0.3  # Of a tag's score, in an unfamiliar language.


@register("transformer")
@dataclass(kw_only=True, eq=False)
class TransformerTagger(PretrainedTagger):
    """A pretrained encoder, fine-tuned. A word is tagged from the states of its first and last pieces.

    In a language that the encoder has not read, a BiLSTM is trained too, and their scores are averaged.
    """

    batch_tokens: int = setting(250, least=1)
    learning_rate: float = setting(1e-4, least=0.0, most=1.0)

    version = 2

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        import torch
        from torch.nn.functional import cross_entropy

        from postag_lib.taggers.core.members import trained_members
        from postag_lib.taggers.neural import encoder, training

        def losses(states: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
            loss = cross_entropy(network.output(states), tags[batch.positions], reduction="sum")
            return loss, loss

        randomness = self._start_training(threads=None)
        epochs = self.epochs or min(10, max(2, round(225_000 / sum(map(len, train)))))
        text, gold = Text.tagged(train, self.tagset_)
        tags = torch.as_tensor(gold, device=self.device_).long()
        # A big tagset describes morphology, and pieces often cut through the endings that show it.
        inventory = encoder.take_inventory(text)._asdict() if len(self.tags_) > _BIG_TAGSET else None
        with randomness.turn():
            model, blueprint = self._load_encoder(train)
            self.blueprint_ = blueprint | {"inventory": inventory}
            network = self._build(model)
        self.network_, rate = network.to(self.device_), self.learning_rate
        needs_help = inventory is None and not self._knows_the_language()
        self.bilstm_: Any = trained_members(self, ["bilstm"], train)[0] if needs_help else None
        fresh = filter(None, (network.output, network.speller))
        rates = {network.encoder: rate} | dict.fromkeys(fresh, _FRESH_SPEED_UP * rate)
        optimisers = training.optimisers_for(rates, _ADAGRAD_SPEED_UP * rate, _WEIGHT_DECAY)
        run = training.train(network, text, losses, optimisers, epochs, self.batch_tokens, randomness)
        self._run_epochs(run, dev)
        if network.is_large:
            network.compress()
            self.blueprint_["int8"] = True

    def _knows_the_language(self) -> bool:
        """Judge by whether the encoder has whole pieces for the commonest words."""
        uses = {
            word: sum(tags.values()) for word, tags in self.vocabulary_.items() if any(map(str.isalpha, word))
        }
        common = dict(Counter(uses).most_common(_COMMONEST))
        by_word = self.network_.cut(list(common))
        is_whole = [len(pieces) == 1 and pieces[0] not in self.network_.marks for pieces in by_word]
        return not common or bool(np.average(is_whole, weights=list(common.values())) >= _FAMILIAR_SHARE)

    def _scores(self, text: Text) -> Iterator[tuple[Batch, np.ndarray]]:
        if self.bilstm_ is None:
            yield from super()._scores(text)
            return
        of_bilstm = np.zeros((len(text.ids), len(self.tags_)), np.float32)
        for batch, scores in self.bilstm_._scores(text):
            of_bilstm[batch.positions] = scores
        for batch, scores in super()._scores(text):
            yield batch, _ENCODER_SHARE * scores + (1 - _ENCODER_SHARE) * of_bilstm[batch.positions]

    def _get_state(self) -> dict[str, Any]:
        from postag_lib.taggers.core.members import saved_member

        return super()._get_state() | {"bilstm": self.bilstm_ and saved_member(self.bilstm_)}

    def _set_state(self, state: dict[str, Any]) -> None:
        from postag_lib.taggers.core.members import restored_member

        super()._set_state(state)
        self.bilstm_ = restored_member(self, state["bilstm"]) if state.get("bilstm") else None

    def _build(self, pretrained: Any = None) -> Any:
        networks = self._imported("transformer_networks")
        return networks.TransformerNetwork(self.blueprint_, self.tags_, pretrained)

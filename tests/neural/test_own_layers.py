"""A user's modules as the layers of a network, and saved networks that do not fit together."""

from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import postag_lib as pt
from postag_lib.errors import ModelFileError
from postag_lib.sentences import words_of
from postag_lib.taggers.contract import toy_corpus
from postag_lib.taggers.core import migrations, model_file, registry
from postag_lib.taggers.neural import NetworkTagger

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "models" / "format-1"


class Words(nn.Embedding):
    def __init__(self, vocabulary):
        super().__init__(len(vocabulary) + 1, 12)
        self.size, self.numbers = 12, {word: i for i, word in enumerate(vocabulary, 1)}

    def read(self, words):
        return torch.tensor([self.numbers.get(word, 0) for word in words])


class Convolution(nn.Conv1d):
    size = 16

    def forward(self, vectors, batch):
        return batch.unpad(super().forward(batch.pad(vectors).mT).mT).relu()


class AllMine(NetworkTagger):
    def make_encoder(self):
        return Words(self.vocabulary_)

    def make_context(self, size):
        return Convolution(size, 16, 3, padding="same")

    def make_output(self, size):
        return nn.Sequential(nn.Dropout(0.1), nn.Linear(size, len(self.tags_)))


def test_three_layers_of_ones_own_learn_and_keep_the_contract(monkeypatch):
    pt.tagger_names()
    monkeypatch.setattr(registry, "_classes", dict(registry._classes))
    tagger = pt.register("all-mine")(AllMine)(epochs=60, learning_rate=0.05, dropout=0.1, device="cpu")
    assert pt.evaluate(tagger.fit(toy_corpus()), toy_corpus()).accuracy == 1
    assert "saves_and_loads_or_says_it_cannot" in pt.check_tagger(tagger.set_params(epochs=3))


class SelfAttention(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.size, self.attention = size, nn.MultiheadAttention(size, 1, batch_first=True)

    def forward(self, vectors, batch):
        padded, lengths = batch.pad(vectors), torch.as_tensor(batch.lengths, device=vectors.device)
        assert padded.shape[1] <= 512  # Fail before a quadratic allocation.
        is_padding = torch.arange(padded.shape[1], device=vectors.device) >= lengths[:, None]
        return batch.unpad(self.attention(padded, padded, padded, key_padding_mask=is_padding)[0])


def test_a_self_attention_layer_passes_the_contract():
    class AttentionTagger(NetworkTagger):
        def make_context(self, size):
            return SelfAttention(size)

    assert "tags_the_longest_input" in pt.check_tagger(AttentionTagger(epochs=1, word_size=8, filters=4))


def test_windowing_does_not_change_the_output_of_a_local_layer():
    tagger = AllMine(epochs=1, device="cpu").fit(toy_corpus())
    words = [word for sentence in toy_corpus() for word, _ in sentence] * 8
    sentences = [words[:3], words[:600], words[5:1100], words[:513]]
    windowed = np.concatenate(tagger.predict_proba(sentences))
    tagger.network_.context.max_length = None
    np.testing.assert_allclose(windowed, np.concatenate(tagger.predict_proba(sentences)), atol=1e-6)


def arrays_of(tree):
    for key, value in tree.items():
        if isinstance(value, np.ndarray):
            yield tree, key
        elif isinstance(value, dict):
            yield from arrays_of(value)


@pytest.mark.parametrize("name", ["mlp", "bigru", "bilstm-vectors", "transformer"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda a: a[:-1],
        lambda a: a[None],
        lambda a: np.full(a.shape, np.nan, a.dtype if a.dtype.kind == "f" else float),
    ],
)
def test_each_array_that_does_not_fit_is_refused(name, damage):
    content = model_file.read_model(FORMAT_1 / f"{name}.postag")
    places = list(arrays_of(content["state"]))
    assert len(places) > 5
    for holder, key in places:
        whole, holder[key] = holder[key], damage(holder[key])
        with pytest.raises(ModelFileError, match="damaged"):
            registry.tagger_from(content, "model")
        holder[key] = whole


def test_settings_changed_after_training_do_not_spoil_a_file(tmp_path):
    tagger = pt.make_tagger("gru", epochs=1, reset="before").fit(toy_corpus())
    tagger.set_params(hidden_size=5, reset="after").save(tmp_path / "model")
    text = words_of(toy_corpus())
    assert pt.load_tagger(tmp_path / "model").confidence(text) == tagger.confidence(text)

    old = model_file.read_model(FORMAT_1 / "gru.postag")
    as_trained = dict(old["settings"])
    old["settings"] |= {"hidden_size": 500, "reset": "before" if as_trained["reset"] == "after" else "after"}
    assert migrations.from_format_1(old)["settings"] == as_trained

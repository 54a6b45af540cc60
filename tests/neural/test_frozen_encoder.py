"""The BiLSTM on a frozen encoder, with a tiny one."""

import numpy as np
import pytest
import torch
from tiny_encoder import tiny_encoder

import postag_lib as pt
from postag_lib.parts.text import Text
from postag_lib.taggers.neural import piece_encoder
from postag_lib.taggers.neural.batches import Batch

TRAIN = [
    [("we", "PRP"), ("can", "MD"), ("open", "VB"), ("it", "PRP")],
    [("a", "DT"), ("can", "NN"), ("of", "IN"), ("varnish", "NN")],
    [("zebras", "NNS")],
] * 10
SENTENCES = [[word for word, _ in sentence] for sentence in TRAIN]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"), layers=4)


def test_a_word_gets_the_upper_layers_of_its_ends_from_an_encoder_that_learned_nothing(folder):
    from transformers import AutoModel, AutoTokenizer

    tagger = pt.make_tagger("bilstm-transformer", encoder=folder, device="cpu").fit(TRAIN)
    model = AutoModel.from_pretrained(folder).requires_grad_(False)
    tokeniser, rows = AutoTokenizer.from_pretrained(folder, add_prefix_space=True), []
    for words in SENTENCES:
        read = tokeniser(words, is_split_into_words=True, return_tensors="pt")
        upper = torch.stack(model(**read, output_hidden_states=True).hidden_states[2:]).mean(dim=0)[0]
        rows += [
            upper[[start, end - 1]].ravel() for start, end in map(read.word_to_tokens, range(len(words)))
        ]
    expected = torch.stack(rows)
    expected = 0.2 * (expected - expected.mean(dim=0)) / expected.std(dim=0, correction=0)

    text, frozen = Text.of(SENTENCES), tagger.network_.frozen
    torch.testing.assert_close(frozen(frozen.cut(text.words), Batch.of(text)), expected, atol=1e-3, rtol=0)
    assert pt.evaluate(tagger, TRAIN).accuracy == 1


def test_the_encoder_reads_the_training_text_once(folder):
    read = []

    def count(layer, inputs, output):
        read.extend(inputs[0] if getattr(layer, "num_embeddings", 0) > 250 else ())

    with torch.nn.modules.module.register_module_forward_hook(count):
        pt.make_tagger("bilstm-transformer", encoder=folder, epochs=3).fit(TRAIN, dev=TRAIN)
    assert len(read) == len(TRAIN)


def test_in_8_bits_a_saved_model_gives_the_same_answers_alone_or_in_a_batch(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(piece_encoder, "_LARGE", 64)
    tagger = pt.make_tagger("bilstm-transformer", encoder=folder, epochs=2, device="cpu").fit(TRAIN)
    tagger.save(tmp_path / "model")
    loaded, text = pt.load_tagger(tmp_path / "model", device="cpu"), [*SENTENCES[:3], ["unheard"] * 40]
    assert loaded.network_.frozen.is_compressed
    alone = [loaded.confidence([words])[0] for words in text]
    np.testing.assert_allclose(np.concatenate(alone), np.concatenate(tagger.confidence(text)), atol=1e-5)

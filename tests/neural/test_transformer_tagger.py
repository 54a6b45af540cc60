"""The transformer tagger, on a tiny encoder."""

import pickle
import shutil
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_encoder import tiny_encoder

import postag_lib as pt
from postag_lib.errors import InputError, ModelFileError, NotApplicableError
from postag_lib.parts.text import Text
from postag_lib.taggers.core import model_file, registry
from postag_lib.taggers.neural import int8, piece_encoder, pretrained
from postag_lib.taggers.neural.batches import split_into_windows

TAGS = {"the": "DT", "dog": "NN", "runs": "VBZ", "zebras": "NNS", "quickly": "RB"}
WORDS = list(TAGS)
TRAIN = [
    [(WORDS[(i + i * j + j) % 5], TAGS[WORDS[(i + i * j + j) % 5]]) for j in range(i)] for i in range(1, 25)
]
TRAIN += [list(TAGS.items())[:3]] * 50  # Mostly words that the encoder knows, so that it tags alone.


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    folder = tiny_encoder(tmp_path_factory.mktemp("encoder"))
    trained = pt.make_tagger("transformer", encoder=folder, learning_rate=0.002, epochs=20).fit(TRAIN)
    shutil.rmtree(folder)
    return trained


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, 2_000), st.integers(4, 300))
def test_windows_keep_each_piece_once_with_context_on_both_sides(length, width):
    pieces, kept = range(length), []
    for window, part in split_into_windows(length, width):
        seen = pieces[window]
        assert len(seen) <= width
        assert seen[0] <= max(0, seen[part][0] - width // 4)
        assert seen[-1] >= min(length - 1, seen[part][-1] + width // 4)
        kept += seen[part]
    assert kept == list(pieces)


def test_words_stay_aligned_with_their_pieces_across_windows(tagger):
    words = [word for sentence in TRAIN for word, _ in sentence]
    assert sum(map(len, tagger.pieces(words))) > 10 * tagger.network_.width
    assert tagger.tag(words) == [(word, TAGS[word]) for word in words]


def test_every_word_has_a_few_pieces_and_none_is_a_mark(tagger):
    dog, zebras, pad, empty, long, half = tagger.pieces(["dog", "zebras", "<pad>", "", "z" * 9_999, "\ud83d"])
    assert dog == ["Ġdog"]
    assert "".join(zebras) == "Ġzebras"
    assert "<pad>" not in pad
    assert (len(empty), len(long), bool(half)) == (1, 16, True)


def test_a_saved_model_needs_no_encoder(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    sentences = [["the", "<s>", "unheard"], WORDS]
    assert pt.load_tagger(tmp_path / "model").confidence(sentences) == tagger.confidence(sentences)


def test_an_encoder_with_a_setting_for_each_layer_is_cut_and_loads(tmp_path):
    from transformers import ModernBertConfig, ModernBertModel

    sizes = {"vocab_size": 400, "hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    marks = {f"{mark}_token_id": 1 for mark in ("pad", "bos", "eos", "cls", "sep")}
    folder = tiny_encoder(tmp_path)
    ModernBertModel(ModernBertConfig(num_hidden_layers=4, **sizes, **marks)).save_pretrained(folder)
    tagger = pt.make_tagger("transformer", encoder=folder, layers=2, epochs=1).fit(TRAIN)
    tagger.save(tmp_path / "model")
    assert pt.load_tagger(tmp_path / "model").confidence([WORDS]) == tagger.confidence([WORDS])

    older = model_file.read_model(tmp_path / "model")
    older["state"]["blueprint"]["config"]["layer_types"] *= 2  # Earlier files listed the dropped layers too.
    assert registry.tagger_from(older, "older").confidence([WORDS]) == tagger.confidence([WORDS])


def test_a_file_whose_marks_have_no_vector_is_refused(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    content = model_file.read_model(tmp_path / "model")
    content["state"]["blueprint"]["marks"][3] = 10_000
    with pytest.raises(ModelFileError, match="no vector"):
        registry.tagger_from(content, "model")


@pytest.mark.parametrize("kernel", [True, False])
def test_a_layer_in_8_bits_is_near_the_original_whatever_the_other_rows(kernel, monkeypatch):
    monkeypatch.setattr(int8, "HAS_KERNEL", int8.HAS_KERNEL and kernel)
    random, layer = torch.Generator().manual_seed(0), torch.nn.Linear(256, 32).requires_grad_(False)
    layer.weight.copy_(torch.randn(32, 256, generator=random))
    layer.weight[0] = 1  # With the second row of inputs, the largest sum that there can be.
    inputs = torch.randn(4, 256, generator=random) * torch.tensor([[1], [1], [1e4], [0]])
    inputs[1] = torch.arange(256) > 0
    expected, found = layer(inputs), int8.Int8Linear(layer)(inputs)
    assert ((found - expected).norm(dim=1) < 0.02 * expected.norm(dim=1)).all()


@pytest.mark.parametrize("bfloat16", [False, True])
def test_a_large_encoder_trains_in_the_cpus_best_type_and_is_kept_in_8_bits(
    tagger, bfloat16, tmp_path, monkeypatch
):
    monkeypatch.setattr(piece_encoder, "_LARGE", 64)
    monkeypatch.setattr(piece_encoder, "has_bfloat16", lambda: bfloat16)
    small, types = tagger.clone().set_params(encoder=tiny_encoder(tmp_path), device="cpu"), set()
    with torch.nn.modules.module.register_module_forward_hook(
        lambda *call: types.add(getattr(call[2], "dtype", None))
    ):
        small.fit(TRAIN)
    assert (torch.bfloat16 in types) == bfloat16
    assert pt.evaluate(small, TRAIN).accuracy == 1
    assert small.n_parameters_ == tagger.n_parameters_

    small.save(tmp_path / "small")
    sizes = [sum(each.nbytes for each in t.network_.state_dict().values()) for t in (small, tagger)]
    assert sizes[0] < 0.4 * sizes[1]
    text = [WORDS, ["unheard"], WORDS[::-1], WORDS * 9]
    together = np.concatenate(small.confidence(text))
    for same in (pt.load_tagger(tmp_path / "small", device="cpu"), pickle.loads(pickle.dumps(small))):
        alone = [same.confidence([words])[0] for words in text]
        np.testing.assert_allclose(np.concatenate(alone), together, atol=1e-6)


def test_sentences_are_batched_by_their_pieces(tagger):
    sentences = [["zebras", "zebras"], ["dog"], ["the", "unheard", "dog"]]
    text = Text.of(sentences)
    per_word = [np.mean([len(pieces) for pieces in tagger.pieces(words)]) for words in sentences]
    assert tagger.network_.stretch(tagger.network_.read(text.words), text) == pytest.approx(per_word)
    assert len(set(per_word)) == 3


def test_only_in_a_language_that_the_encoder_has_not_read_does_a_bilstm_help(tagger, tmp_path):
    stems = ["".join(letters) for letters in product("кмст", "аоу", "лнр")]
    train = [[(stem + ending, tag)] for stem in stems for ending, tag in [("сь", "VERB"), ("нь", "NOUN")]]
    # At this rate the encoder learns next to nothing, but the BiLSTM has its own.
    helped = pt.make_tagger("transformer", encoder=tiny_encoder(tmp_path), epochs=1, learning_rate=1e-9)
    helped.fit(train).save(tmp_path / "model")
    loaded = pt.load_tagger(tmp_path / "model")
    unseen = [[stem[::-1] + ending] for stem in stems[:5] for ending in ("сь", "нь")]
    assert loaded.predict(unseen) == [["VERB"], ["NOUN"]] * 5
    assert loaded.confidence(unseen) == helped.confidence(unseen)
    assert tagger.bilstm_ is None


def test_with_a_big_tagset_it_reads_endings_and_saves_them(tmp_path):
    endings = ["".join(pair) for pair in product("abcdefghijklmno", repeat=2)]
    train = [[(stem + ending, ending)] for stem in ("ku", "plo", "sti", "vrax") for ending in endings]
    tagger = pt.make_tagger("transformer", encoder=tiny_encoder(tmp_path), epochs=10).fit(train)
    unseen = [[("wuz" + ending, ending)] for ending in endings]
    tagger.save(tmp_path / "model")
    assert pt.evaluate(pt.load_tagger(tmp_path / "model"), unseen).accuracy > 0.9


@pytest.mark.parametrize(
    ("text", "encoder"),
    [
        ("The dog ran off with it", "roberta-base"),
        ("Der Hund ist in den Garten gelaufen", "xlm-roberta-base"),
        ("Het is of was a is", "xlm-roberta-base"),
    ],
)
def test_the_default_encoder_follows_the_language(text, encoder):
    assert pretrained.default_encoder([[(word, "X") for word in text.split()]]) == f"FacebookAI/{encoder}"


def test_a_folder_without_an_encoder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot load the encoder"):
        pt.make_tagger("transformer", encoder=tmp_path).fit(TRAIN)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    assert "pip install" in pt.make_tagger("transformer").reason_to_skip(TRAIN)
    with pytest.raises(NotApplicableError, match="pip install"):
        pt.make_tagger("transformer").fit(TRAIN)

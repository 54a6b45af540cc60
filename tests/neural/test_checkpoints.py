"""Loading pretrained encoders: corrupt checkpoints, special tokens, revisions, and one real model."""

import os
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tiny_encoder import tiny_encoder
from tokenizers import Tokenizer, models, pre_tokenizers

import postag_lib as pt
from postag_lib.errors import InputError
from postag_lib.study.records import make_record
from postag_lib.taggers.contract import toy_corpus
from postag_lib.taggers.neural import checkpoints, pretrained
from postag_lib.taggers.neural.piece_encoder import PieceEncoder

DISTILBERT = "distilbert/distilbert-base-uncased"
DISTILBERT_COMMIT = "12040accade4e8a0f71eabdb258fecc2e7e948be"


def remove_weights(directory, prefix):
    path = Path(directory, "model.safetensors")
    weights = {name: tensor.clone() for name, tensor in load_file(path).items()}
    assert any(name.startswith(prefix) for name in weights)
    save_file({name: tensor for name, tensor in weights.items() if not name.startswith(prefix)}, path)


@pytest.mark.parametrize("name", ["transformer", "bilstm-transformer"])
def test_a_checkpoint_with_missing_weights_is_rejected(name, tmp_path):
    remove_weights(tiny_encoder(tmp_path), "encoder.layer.0.output.dense")
    with pytest.raises(InputError, match="lacks 2 of the weight tensors .*encoder.layer.0.output.dense"):
        pt.make_tagger(name, encoder=tmp_path).fit(toy_corpus())


@pytest.mark.parametrize("prefix", ["pooler.", "encoder.layer.1."])
def test_unused_weights_may_be_missing(prefix, tmp_path):
    remove_weights(tiny_encoder(tmp_path, layers=2), prefix)
    encoder, description = checkpoints.load_encoder(str(tmp_path), None, 1)
    assert (len(encoder.encoder.layer), description["revision"]) == (1, None)


@pytest.mark.parametrize("file_name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_truncated_file_is_rejected(file_name, tmp_path):
    path = Path(tiny_encoder(tmp_path), file_name)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="Cannot load the encoder"):
        pt.make_tagger("transformer", encoder=tmp_path).fit(toy_corpus())


def test_a_unigram_tokenizer_reads_special_tokens_as_text(tmp_path):
    special_tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]  # XLM-R lists them with a score of 0.
    vocabulary = [(token, 0.0) for token in special_tokens] + [(char, -5.0) for char in "▁<>/padsmk"]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(special_tokens)
    encoder, description = checkpoints.load_encoder(tiny_encoder(tmp_path), None, None)
    words = ["<pad>", "a</s>", "<mask>"]
    subword_ids = PieceEncoder(description | {"tokeniser": tokenizer.to_str()}, encoder).cut(words)
    assert min(map(min, subword_ids)) >= len(special_tokens)
    assert ["".join(map(tokenizer.id_to_token, ids)).replace("▁", "") for ids in subword_ids] == words


@pytest.mark.parametrize("revision", [None, "v2"])
def test_the_default_encoder_is_requested_at_its_pinned_commit(revision, monkeypatch):
    def reject_request(source, file_name, revision):
        raise OSError(f"requested {revision}")

    monkeypatch.setattr(checkpoints, "cached_file", reject_request)
    with pytest.raises(InputError, match=f"requested {revision or '[0-9a-f]{40}'}$"):
        pt.make_tagger("transformer", encoder=pretrained.ENGLISH_ENCODER, revision=revision).fit(toy_corpus())


@pytest.mark.slow
def test_distilbert_trains_saves_and_records_its_commit(tmp_path):
    try:
        hf_hub_download(DISTILBERT, "config.json", revision=DISTILBERT_COMMIT)
    except Exception as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"the Hugging Face Hub is unreachable: {error}")
    penn = pt.load_corpus("penn")
    tagger = pt.make_tagger("transformer", encoder=DISTILBERT, revision=DISTILBERT_COMMIT, layers=1, epochs=2)
    tagger.set_params(learning_rate=5e-4).fit(penn.train[:150]).save(tmp_path / "model")
    loaded = pt.load_tagger(tmp_path / "model")
    baseline = pt.make_tagger("most-frequent").fit(penn.train[:150])
    assert (loaded.encoder_, loaded.revision_) == (DISTILBERT, DISTILBERT_COMMIT)
    scores = pt.evaluate(loaded, penn.dev[:5])
    record = make_record(loaded, pt.Corpus("small", penn.train[:150], [], penn.dev[:5]), scores)
    assert record.libraries[DISTILBERT] == DISTILBERT_COMMIT
    assert loaded.score(penn.dev[:60]) == tagger.score(penn.dev[:60]) > baseline.score(penn.dev[:60])

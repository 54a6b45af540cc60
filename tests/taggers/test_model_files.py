"""Model files: old ones open, bad ones are refused, and a failed save loses nothing."""

import json
import pickle
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import postag_lib as pt
from postag_lib.errors import ModelFileError
from postag_lib.taggers.contract import toy_corpus
from postag_lib.taggers.core import model_file

# Never make these again: they stand for the files that users have kept.
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "models" / "format-1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))
FORMAT_2 = FORMAT_1.with_name("format-2")
EXPECTED_2 = json.loads((FORMAT_2 / "expected.json").read_text(encoding="utf-8"))
FORMAT_3 = FORMAT_1.with_name("format-3")
EXPECTED_3 = json.loads((FORMAT_3 / "expected.json").read_text(encoding="utf-8"))
EVERY_TAGGER = FORMAT_1.with_name("format-3-every-tagger")
EXPECTED_EVERY_TAGGER = json.loads((EVERY_TAGGER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED_3["models"])
def test_a_format_3_file_tags_as_it_did(name):
    tagger, expected = pt.load_tagger(FORMAT_3 / f"{name}.postag"), EXPECTED_3["models"][name]
    assert tagger.predict([EXPECTED_3["words"]]) == [expected["tags"]]
    assert tagger.confidence([EXPECTED_3["words"]])[0] == pytest.approx(expected["confidence"], abs=2e-3)


@pytest.mark.parametrize("name", EXPECTED_EVERY_TAGGER["models"])
def test_a_format_3_file_of_each_tagger_tags_as_it_did(name):
    tagger, sentences = pt.load_tagger(EVERY_TAGGER / f"{name}.postag"), EXPECTED_EVERY_TAGGER["sentences"]
    expected = EXPECTED_EVERY_TAGGER["models"][name]
    assert list(map(" ".join, tagger.predict(sentences))) == expected["tags"]
    if "confidence" in expected:
        confidence = np.concatenate(tagger.confidence(sentences))
        # An 8-bit encoder rounds its activations differently on other processors.
        assert confidence == pytest.approx(
            expected["confidence"], abs=0.02 if name == "transformer" else 2e-3
        )


def test_an_old_model_is_saved_again_without_rounding(tmp_path):
    old, words = pt.load_tagger(FORMAT_1 / "crf.postag"), [EXPECTED["words"]]
    old.save(tmp_path / "again")
    assert pt.load_tagger(tmp_path / "again").confidence(words) == old.confidence(words)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint32, np.int64, np.float16, np.float32])
@pytest.mark.parametrize("shape", [(), (0, 3), (7,), (300, 40)])
def test_any_array_comes_back_as_it_was_and_a_dull_one_takes_little_room(dtype, shape, tmp_path):
    array = np.asarray(np.random.default_rng(0).random(shape) < 0.05, dtype).T
    model_file.write_model(tmp_path / "file", {"array": array})
    back = model_file.read_model(tmp_path / "file")["array"]
    np.testing.assert_array_equal(back, array, strict=True)
    assert back.flags.writeable and back.flags.c_contiguous
    assert (tmp_path / "file").stat().st_size < 400 + array.nbytes / 4


@pytest.mark.parametrize("name", EXPECTED_2["models"])
def test_a_format_2_file_splits_recases_and_tags_as_it_did(name):
    tagger = pt.load_tagger(FORMAT_2 / f"{name}.postag")
    *known, last = tagger.tag_text(EXPECTED_2["text"])
    assert [" ".join(map("/".join, sentence)) for sentence in known] == EXPECTED_2["models"][name]
    assert [word for word, _ in last] == EXPECTED_2["last_words"]  # Its tags are guesses, and close ones.
    assert tagger.has_seen([EXPECTED_2["seen"], EXPECTED_2["seen"][1:]]) == [True, False]


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_format_1_file_tags_as_it_did(name):
    tagger, expected = pt.load_tagger(FORMAT_1 / f"{name}.postag"), EXPECTED["models"][name]
    assert tagger.predict([EXPECTED["words"]]) == [expected["tags"]]
    if "confidence" in expected:
        assert tagger.confidence([EXPECTED["words"]])[0] == pytest.approx(expected["confidence"], abs=2e-3)


@pytest.fixture
def saved(tmp_path):
    pt.make_tagger("hmm", order=1).fit(toy_corpus()).with_lexicon({"can": "JJ"}).save(tmp_path / "hmm.postag")
    return tmp_path / "hmm.postag"


def test_settings_lexicon_and_abbreviations_are_kept(saved):
    tagger = pt.load_tagger(saved)
    assert tagger.order == 1
    assert tagger.tag_text("Mr. Lee can.") == [[("Mr.", "NNP"), ("Lee", "NNP"), ("can", "JJ"), (".", ".")]]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "cut off"),
        (lambda data: data[:300], "cut off"),
        (lambda data: data[:-1], "cut off"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "damaged"),
        (lambda data: pickle.dumps({"a": 1}), "not a postag model"),
        (lambda data: safetensors.numpy.save({"a": np.zeros(3)}), "not a postag model"),
        (lambda data: data.replace(b'"postag_format":"4"', b'"postag_format":"9"'), "newer release"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(saved, damage, message):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(ModelFileError, match=message):
        pt.load_tagger(saved)


def test_any_changed_byte_is_refused_or_harmless(saved):
    data, generator = saved.read_bytes(), np.random.default_rng(0)
    refused = 0
    for place in generator.integers(0, len(data), 300):
        saved.write_bytes(
            data[:place] + bytes([data[place] ^ generator.integers(1, 128)]) + data[place + 1 :]
        )
        try:
            assert pt.load_tagger(saved).tag(["We"]) == [("We", "PRP")]
        except ModelFileError:
            refused += 1
    assert refused > 290


@pytest.mark.parametrize(("change", "message"), [({"version": 99}, "newer"), ({"tagger": "mine"}, "'mine'")])
def test_a_tagger_that_this_release_lacks_is_named(saved, change, message):
    model_file.write_model(saved, model_file.read_model(saved) | change)
    with pytest.raises(ModelFileError, match=message):
        pt.load_tagger(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    before, tagger = saved.read_bytes(), pt.load_tagger(saved)

    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(ModelFileError, match="No space"):
        tagger.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("shape", [[8], [1 << 40], None], ids=["too small", "too large", "description"])
def test_a_model_file_is_not_unpacked_past_its_limit(shape, tmp_path):
    zeros = np.frombuffer(zlib.compress(bytes(60_000_000)), np.uint8)
    description = zlib.compress(json.dumps({"__packed__": ["0", "|u1", shape]}).encode())
    arrays = {"0": zeros, "description": np.frombuffer(description, np.uint8) if shape else zeros}
    metadata = {"postag_format": "3", "crc32": model_file._checksum(arrays)}
    safetensors.numpy.save_file(arrays, tmp_path / "model", metadata)
    tracemalloc.start()
    try:
        with pytest.raises(ModelFileError, match="unpacks? past"):
            pt.load_tagger(tmp_path / "model")
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


def test_arrays_past_the_unpacking_limit_are_saved_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "_MIN_ARRAY_LIMIT", 1_000)
    model_file.write_model(tmp_path / "file", {"a": np.zeros(100_000), "b": np.zeros(100_000)})
    assert [len(array) for array in model_file.read_model(tmp_path / "file").values()] == [100_000] * 2


def test_a_format_3_file_keeps_the_templates_it_was_trained_with(tmp_path):
    tagger = pt.load_tagger(FORMAT_2.with_name("format-3") / "hmm.postag")
    tagger.save(tmp_path / "old.postag")
    pt.make_tagger("hmm").fit(toy_corpus()).save(tmp_path / "new.postag")
    old, new = (pt.load_tagger(tmp_path / f"{name}.postag").splitter_.state() for name in ("old", "new"))
    assert old["judges"]["ends"]["template_count"] == 45 < new["judges"]["ends"]["template_count"]

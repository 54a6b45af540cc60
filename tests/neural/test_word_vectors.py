"""Files of word vectors, training vectors, and taggers that use them."""

import gzip
import json
import logging
import pickle
import struct
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given, settings
from hypothesis import strategies as st

import postag_lib as pt
from postag_lib.errors import InputError
from postag_lib.taggers.neural.frozen_vectors import FrozenVectors, hash_subwords
from postag_lib.taggers.neural.vectors import read_vectors, train_vectors

WORDS = ["the", "café", "7"]
TABLE = np.array([[1, 0.5], [-2, 0.25], [0, 3]], np.float32)
GLOVE = "the 1 0.5\ncafé -2 0.25\n7 0 3\n".encode()
BINARY = b"".join(f"{word} ".encode() + struct.pack("<2f", *row) + b"\n" for word, row in zip(WORDS, TABLE))
FILES = {
    "glove.txt": GLOVE,
    "glove.txt.gz": gzip.compress(GLOVE),
    "notepad.txt": b"\xef\xbb\xbf3 2\r\n" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n",
    "spreadsheet.tsv": GLOVE.replace(b" ", b"\t"),
    "repeat.txt": GLOVE + b"the 5 5\n",
    "repeat.bin": b"4 2\n" + BINARY[:13] + BINARY,
    "word2vec.txt": b"3 2\n" + GLOVE,
    "fasttext.vec": b"3 2\n" + GLOVE.replace(b"\n", b" \n"),
    "word2vec.bin": b"3 2\n" + BINARY,
    "polyglot-2.pkl": pickle.dumps((tuple(WORDS), TABLE), protocol=2),
    "polyglot-4.pkl": pickle.dumps((WORDS, np.asfortranarray(TABLE, ">f8")), protocol=4),
    "polyglot-5.pkl": pickle.dumps((WORDS, TABLE), protocol=5),
}
BROKEN = {
    "empty.txt": b"",
    "words.txt": b"the\ncat\n",
    "prose.txt": b"These are not vectors.\n",
    "ragged.txt": b"the 1 2\ncat 1 2 3\n",
    "short-line.txt": b"the 1 2\ncat 1\n",
    "cut-off.vec": b"4 2\n" + GLOVE,
    "nan.txt": b"the 1 nan\n",
    "short.bin": b"3 2\n" + BINARY[:20],
    "uneven.pkl": pickle.dumps((WORDS[:2], TABLE)),
    "objects.pkl": pickle.dumps((WORDS, TABLE.astype(object))),
    "dict.pkl": pickle.dumps({"the": 1}),
}
MORE = Path(__file__).parents[1] / "fixtures" / "inputs" / "more"
TEXT = [["we", "walked", "home"], ["they", "talked", "late"], ["Held", "out"]]


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_vectors(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    vectors = read_vectors(tmp_path / name)
    assert (vectors.index_to_key, vectors.vectors.tolist()) == (WORDS, TABLE.tolist())


@pytest.mark.parametrize(
    ("name", "expected"), json.loads((MORE / "other.json").read_bytes())["vectors"].items()
)
def test_words_with_spaces_and_tabs_after_words(name, expected):
    vectors = read_vectors(MORE / name)
    assert dict(zip(vectors.index_to_key, vectors.vectors.tolist())) == expected


def test_after_a_tab_a_word_may_end_in_a_number(tmp_path):
    (tmp_path / "vectors").write_text("Route 66\t1 2\nthe\t3 4\n")
    assert read_vectors(tmp_path / "vectors")["Route 66"].tolist() == [1, 2]


def test_gensim_writes_nothing_in_the_programs_log(caplog, tmp_path):
    with caplog.at_level(logging.INFO):
        train_vectors(TEXT, "fasttext", size=4, path=tmp_path / "vectors.bin")
        read_vectors(tmp_path / "vectors.bin")
        logging.getLogger("gensim").info("The program's own use of it.")
    assert caplog.messages == ["The program's own use of it."]


def test_without_gensim_a_text_file_serves_and_training_says_what_to_install():
    script = f"""
import sys
sys.modules["gensim"] = None
import postag_lib as pt
for vectors in ({str(MORE / "spaced_words.glove.txt")!r}, "word2vec"):
    print(pt.make_tagger("mlp", vectors=vectors, epochs=1).fit([[("the", "DT")]]).tag(["fern"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[('fern', 'DT')]\n"
    assert "conda-forge gensim" in done.stderr


def test_polyglot_in_an_archive(tmp_path):
    (tmp_path / "words.pkl").write_bytes(FILES["polyglot-2.pkl"])
    with tarfile.open(tmp_path / "en.tar.bz2", "w:bz2") as archive:
        archive.add(tmp_path / "words.pkl", "en/words.pkl")
    assert read_vectors(tmp_path / "en.tar.bz2")["café"].tolist() == [-2, 0.25]


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_by_name(name, tmp_path):
    (tmp_path / name).write_bytes(BROKEN[name])
    with pytest.raises(InputError, match=name):
        read_vectors(tmp_path / name)


def test_a_pickle_cannot_call_a_function(tmp_path):
    class Creates:
        def __reduce__(self):
            return open, (str(tmp_path / "created"), "w")

    (tmp_path / "vectors.pkl").write_bytes(pickle.dumps((WORDS, Creates())))
    with pytest.raises(InputError, match="asks for .*open"):
        read_vectors(tmp_path / "vectors.pkl")
    assert not (tmp_path / "created").exists()


def test_a_missing_file_lists_the_choices():
    with pytest.raises(InputError, match="'fasttext'"):
        pt.make_tagger("bilstm", vectors="fastext").fit([[("a", "DT")]])


@pytest.mark.parametrize("kind", ["word2vec", "fasttext"])
def test_training_leaves_out_held_out_sentences_and_writes_a_readable_file(kind, tmp_path):
    path = tmp_path / "vectors.bin"
    trained = train_vectors(TEXT, kind, exclude=[[("held", "VBN"), ("out", "RP")]], size=4, path=path)
    assert set(trained.index_to_key) == {*TEXT[0], *TEXT[1]}
    np.testing.assert_allclose(read_vectors(path)["walked"], trained["walked"], atol=1e-6)


def test_an_unseen_word_gets_the_vector_that_fasttext_gives_it(tmp_path):
    trained = train_vectors(TEXT, "fasttext", size=4, path=tmp_path / "vectors.bin")
    centred = trained.vectors - trained.vectors.mean(axis=0)
    expected = (trained["stalked"] - trained.vectors.mean(axis=0)) / centred.std()
    frozen = FrozenVectors.from_setting(tmp_path / "vectors.bin", [], 0)
    np.testing.assert_allclose(frozen.look_up(["stalked"])[0], expected, atol=0.01)


def test_vectors_carry_tags_to_unseen_words_and_are_saved_in_the_model(tmp_path):
    tags = {f"w{i}": "AB"[i % 2] for i in range(60)}
    path = tmp_path / "vectors.txt"
    path.write_text(
        "".join(f"{word} {'1 0 1 0' if tag == 'A' else '0 1 0 1'}\n" for word, tag in tags.items())
    )
    train = [[pair] for pair in list(tags.items())[:50]]
    pt.make_tagger("bilstm-vectors", vectors=path, characters=False).fit(train).save(tmp_path / "model")
    path.unlink()
    unseen = [[word.upper()] for word in list(tags)[50:]]
    assert pt.load_tagger(tmp_path / "model").predict(unseen) == [["A"], ["B"]] * 5


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(max_size=12), st.integers(1, 4), st.integers(0, 3))
def test_subword_hashes_equal_those_of_gensim(word, min_length, extra_length):
    lengths = min_length, min_length + extra_length
    assert hash_subwords(word, *lengths, 2_000_000) == ft_ngram_hashes(word, *lengths, 2_000_000)

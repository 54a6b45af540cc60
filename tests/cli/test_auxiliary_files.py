"""`--lexicon` and `--text` files are read with the shared readers and the command's reader options."""

import gzip
import json
from pathlib import Path

import pytest

import postag_lib as pt

LEXICON = {"can": ["NN", "VB"], "it": ["DT"]}
CONLLU = "".join(
    f"{i}\t{word}\t_\tX\t{tag}\t_\t_\t_\t_\t_\n"
    for i, (word, tag) in enumerate([("can", "NN"), ("can", "VB"), ("it", "DT"), ("We", "_")], 1)
)

pytestmark = pytest.mark.usefixtures("model")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("lexicon", "can\tNN VB\n\nit DT\n", ""),
        ("lexicon.csv", "can\tNN\tVB\nit\tDT\n", ""),
        ("lexicon.tsv", "word\ttag\ncan\tNN VB\nit\tDT\n", ""),
        ("lexicon.csv", "tag,word,note\nNN,can,a tin\nVB,can,\nDT,it,\n", ""),
        ("lexicon.jsonl", '{"tokens": ["can", "can", "it"], "tags": ["NN", "VB", "DT"]}', ""),
        ("lexicon.conllu", CONLLU, "--tags xpos"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lexicon_formats_and_encodings(name, content, options, encoding, postag):
    Path("corpus.txt").write_text(Path("corpus.txt").read_text(), encoding)
    Path(name).write_text(content, encoding)
    options = f"--lexicon {name} --encoding {encoding} {options}"
    postag(f"train most-frequent corpus.txt -o new {options}")
    assert pt.load_tagger("new").user_lexicon == LEXICON
    assert json.loads(postag(f"evaluate model --json {options}", "it/DT".encode(encoding)))["accuracy"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("can\tMDD\n", "Unknown tag for 'can': 'MDD'"),
        ("can\tMD\tNNN\nit\tPRP\tDT\n", "Unknown tag for 'can': 'NNN'"),
        ("can\tMD\nit\n", "lexicon, line 2: the word 'it' has no tag"),
        ("café\tNN\n", "--encoding"),
    ],
)
def test_invalid_lexicon_is_rejected(content, message, postag):
    Path("lexicon").write_text(content, "latin-1")
    assert message in postag("evaluate model --lexicon lexicon", "it/DT", status=1)


@pytest.mark.parametrize("student", ["most-frequent", "crf-distilled"])
@pytest.mark.parametrize(
    ("name", "content", "word_column"),
    [
        ("books.txt", "We see a café.", "Vokabel"),
        ("books.txt.gz", "We see a café.", "1"),
        ("books.csv", "tag,Vokabel\nX,We\nX,see\nX,a\nX,café\nX,.\n", "Vokabel"),
    ],
)
def test_text_formats_and_encodings(student, name, content, word_column, postag):
    header = "word" if word_column.isdecimal() else word_column
    sentences = ("".join(f"{word}\t{tag}\n" for word, tag in s) for s in pt.read_tagged("corpus.txt"))
    Path("corpus.tsv").write_text(f"{header}\ttag\ncafé\tNN\n" + "\n".join(sentences), "latin-1")
    Path(name).write_bytes((gzip.compress if name.endswith(".gz") else bytes)(content.encode("latin-1")))
    options = f"--teacher model --text {name} --words {word_column} --encoding latin-1"
    postag(f"train {student} corpus.tsv {options} -o student")
    assert pt.load_tagger("student").has_seen([["We", "see", "a", "café", "."]]) == [True]


def test_tag_reads_the_lexicon_with_its_encoding(postag):
    Path("lexicon").write_text("it\tDT\n", "utf-16")
    assert postag("tag model --lexicon lexicon --encoding utf-16", "it".encode("utf-16")) == "it\tDT\n\n"

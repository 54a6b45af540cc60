import json
import os
import re
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path

import pytest

import postag_lib as pt
from postag_lib.cli import main

pytestmark = pytest.mark.usefixtures("model")


def test_train_holds_out_the_test_split_unless_told_otherwise(postag):
    corpus = pt.load_corpus("corpus.txt")
    result = json.loads(postag("train most-frequent corpus.txt --set random_state=3 -o new --json"))
    tagger = pt.load_tagger("new")
    assert tagger.random_state == 3
    assert result["split"] == corpus.account and corpus.account in postag.said
    assert result["train_tokens"] == tagger.counts_.total() == sum(map(len, corpus.train))
    assert result["accuracy"] == pt.evaluate(tagger, corpus.test).accuracy
    postag("train most-frequent corpus.txt --all -o new")
    assert pt.load_tagger("new").counts_.total() == len(Path("corpus.txt").read_text().split())


@pytest.mark.parametrize("student", ["crf", "crf-distilled"])
def test_a_student_learns_from_its_teachers_text_but_no_test_sentence(student, postag):
    Path("data").mkdir()
    Path("corpus.txt").rename("data/train.txt")
    Path("data/test.txt").write_text("We/PRP see/VB a/DT fern/NN ./.\n")
    Path("books.txt").write_text("We can see a moss.\n\nWe see a fern.\n")
    postag(f"train {student} data --teacher model --text books.txt -o student")
    sentences = [["We", "can", "see", "a", "moss", "."], ["We", "see", "a", "fern", "."]]
    assert pt.load_tagger("student").has_seen(sentences) == [True, False]


@pytest.mark.parametrize(
    ("command", "stdin", "message"),
    [
        ("tag absent -o old", "", "absent"),
        ("tag corpus.txt -o old", "", "corpus.txt"),
        ("tag model absent -o old", "", "absent: No such file"),
        ("tag model -o old", b"Fine.\n" * 60_000 + b"\xff", "line 60001: this is not UTF-8"),
        ("tag model -o old --format conllu", "# c\n1\ta\n", "standard input, line 2: 2 columns"),
        ("tag model -o old --format tokens", "a\n" + "a " * 100_001, "line 2: .*100,000 tokens"),
        ("tag model -o old --lexicon old", "", "old, line 1"),
        ("tag model -o old --format conllu", "1\ta" + "\t_" * 8 + "\n1\tb" + "\t_" * 8, "line 2: word 1"),
        ("tag model -o old --format conllu", "\n\n1x\ta" + "\t_" * 8, "line 3: '1x' is not"),
        (
            "tag model -o old --fill",
            "We can open it now.",
            "standard input, line 1: --fill takes a partly tagged file",
        ),
        ("tag model -o new.conllu --tags lemma", "We can.", "no column 'lemma'"),
        ("tag model . -o old", "", "name a directory"),
        ("tag model -o .", "", "not a folder"),
        ("train most-frequnt corpus.txt -o old", "", "Did you mean 'most-frequent'"),
        ("train most-frequent corpus.txt --set order -o old", "", "NAME=VALUE"),
        ("train most-frequent corpus.txt -o corpus.txt", "", "would replace the input"),
        ("train most-frequent corpus.txt -o old/model", "", "cannot be written"),
        ("train most-frequent - -o old", "a/X\nb/X c\n", "line 2: the token 'c' has no tag"),
        ("compare corpus.txt --taggers most-frequent --set randomstate=1", "", "mean 'random_state'"),
        ("evaluate model corpus.txt --tags coarse", "", "no column"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_failure_is_one_line_and_changes_no_file(command, stdin, message, postag):
    Path("old").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert re.search(message, postag(command, stdin, status=1))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("command", ["compare", "train", "tag", "evaluate"])
def test_help_has_examples_and_a_wrong_option_is_named(command, postag):
    assert "Examples" in postag(f"{command} --help")
    assert "--wrong" in postag(f"{command} --wrong", status=2)


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
@pytest.mark.parametrize(
    ("command", "input"),
    [
        ("tag model", "model"),
        ("tag model corpus.txt", "corpus.txt"),
        ("tag model --lexicon lexicon.csv", "lexicon.csv"),
        ("tag model --plugin plugin.py", "plugin.py"),
        ("train most-frequent corpus.txt --lexicon lexicon.csv", "lexicon.csv"),
        ("train most-frequent corpus.txt --plugin plugin.py", "plugin.py"),
        ("train bilstm corpus.txt --set vectors=lexicon.csv", "lexicon.csv"),
        ("train most-frequent corpus.txt --teacher model", "model"),
        ("train most-frequent corpus.txt --text lexicon.csv", "lexicon.csv"),
        ("train most-frequent folder", "folder/test.csv"),
        ("train most-frequent folder --all", "folder/test.csv"),
        ("compare folder --taggers most-frequent", "folder/test.csv"),
    ],
)
def test_no_command_overwrites_an_input(command, input, link, postag):
    Path("folder").mkdir()
    files = {"folder/train.csv": "word,tag\na,X\n", "folder/test.csv": "word,tag\nb,X\n"}
    for name, content in (files | {"lexicon.csv": "can\tNN\n", "plugin.py": "x = 1\n"}).items():
        Path(name).write_text(content)
    before = Path(input).read_bytes()
    if link:
        link(input, "link.csv")
    assert "would replace the input" in postag(f"{command} -o {'link.csv' if link else input}", status=1)
    assert Path(input).read_bytes() == before


def test_a_redirected_file_is_an_input_too(monkeypatch, capsys):
    before = Path("corpus.txt").read_text()
    with Path("corpus.txt").open() as stdin, Path("corpus.txt").open("a") as stdout:
        monkeypatch.setattr("sys.stdin", stdin)
        assert main(["tag", "model", "-o", "corpus.txt"]) == 1
        with redirect_stdout(stdout):
            assert main(["tag", "model", "corpus.txt"]) == 1
    assert capsys.readouterr().err.count("would replace the input") == 2
    assert Path("corpus.txt").read_text() == before


def test_version(postag):
    assert postag("--version") == f"postag {version('postag-lib')}\n"


@pytest.mark.parametrize(
    "options", ["-o " + "x" * 300, "-o loop", "-o model/new", "-o new --lexicon lexicon"]
)
def test_invalid_output_or_lexicon_is_rejected_before_training(options, postag, monkeypatch):
    Path("loop").symlink_to("loop")
    Path("lexicon").write_text("can\tMDD\n")
    monkeypatch.setattr(type(pt.make_tagger("hmm")), "_fit", lambda *_: pytest.fail("trained"))
    assert re.search("cannot be written|Unknown tag", postag(f"train hmm corpus.txt {options}", status=1))


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("train hmm latin1.txt -o new", "--encoding"),
        ("compare latin1.txt", "--encoding"),
        ("audit latin1.txt", "--encoding"),
        ("evaluate model latin1.txt", "--encoding"),
        ("tag model latin1.txt", "--encoding"),
        ("train hmm untagged.conllu -o new", "--tags"),
        ("compare corpus.txt --taggers hmm --folds 99", "--folds must be"),
    ],
)
def test_error_names_the_flag(command, flag, postag):
    Path("latin1.txt").write_text("café/NN\n", "latin-1")
    Path("untagged.conllu").write_text("1\ta" + "\t_" * 8 + "\n")
    assert flag in postag(command, status=1)

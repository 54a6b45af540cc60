import json
import shutil
from pathlib import Path

import pytest

ROWS = "the\tDT\ncan\tNN\nrusts\tVBZ\n\nwe\tPRP\ncan\tMD\ngo\tVB\n\n" * 10


def test_each_suspect_has_its_own_file_and_line(model, postag):
    Path("own").mkdir()
    Path("own/train.tsv").write_text(ROWS + "we\tPRP\ncan\tMD\ngo\tVBB\n")
    Path("own/test.tsv").write_text(ROWS.replace("can\tNN", "can\tMD", 1))
    lines = [line.split() for line in postag("audit own").splitlines()]
    assert sorted(lines) == [
        ["own/test.tsv:2:", "MD", "->", "NN", "the", "[can]", "rusts"],
        ["own/train.tsv:83:", "VBB", "->", "VB", "we", "can", "[go]"],
    ]
    assert len(json.loads(postag("audit own --top 1 --json"))) == 1
    assert "Disputed tags: 2, in 123 tokens" in postag.said


def test_standard_input_and_a_clean_file(model, postag):
    assert postag("audit -", ROWS + "we\tDT\ncan\tMD\n").startswith("standard input:81: DT -> PRP")
    assert postag("audit -", ROWS) == ""


def test_unread_files_are_listed(model, postag):
    Path("own").mkdir()
    for name in ("train.tsv", "test.tsv", "test.tsv.bak"):
        Path("own", name).write_text(ROWS)
    postag("audit own")
    assert "test.tsv.bak" in postag.said
    postag("train most-frequent own --all -o new")
    assert "test.tsv.bak" in postag.said


@pytest.mark.parametrize(("directory", "token_count"), [("loop", 25), ("folder-names", 15)])
def test_audit_and_train_read_every_corpus_file(directory, token_count, model, postag):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "inputs" / "tables" / directory, "own")
    postag("audit own")
    assert f"in {token_count} tokens" in postag.said
    assert json.loads(postag("train most-frequent own --all -o new --json"))["train_tokens"] == token_count

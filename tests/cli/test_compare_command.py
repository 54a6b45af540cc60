import json
import re
import sys
from pathlib import Path

import pytest

import postag_lib as pt
from postag_lib.cli import main
from postag_lib.taggers.most_frequent import MostFrequentTagger

CORPUS = "We/PRP can/MD open/VB it/PRP ./.\nMr./NNP Lee/NNP ca/MD n't/RB see/VB a/DT can/NN ./.\n" * 20


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text(CORPUS)


def test_compare_prints_and_exports(postag):
    result = json.loads(postag("compare corpus.txt --taggers most-frequent --json -o ranking.csv"))
    expected = pt.compare("corpus.txt", ["most-frequent"]).table["accuracy"].item()
    assert result["ranking"][0]["accuracy"] == pytest.approx(expected)
    assert "most-frequent" in Path("ranking.csv").read_text()


def test_one_failing_tagger_loses_nothing(monkeypatch, capsys):
    class Broken(MostFrequentTagger):
        name = "broken"

        def _fit(self, train, dev):
            raise RuntimeError("out of luck")

    monkeypatch.setitem(sys.modules["postag_lib.taggers.core.registry"]._classes, "broken", Broken)
    Path("old.csv").write_text("old")
    assert main(["compare", "corpus.txt", "--taggers", "broken,most-frequent", "-o", "old.csv"]) == 1
    output = capsys.readouterr().out
    assert "most-frequent" in output and "out of luck" in output
    assert Path("old.csv").read_text() == "old"


def test_several_corpora_with_seeds_folds_and_predictions(postag):
    Path("other.txt").write_text(CORPUS.replace("can/NN", "tin/NN"))
    Path("a.txt").write_text(CORPUS.replace("We/PRP", "We/NN"))
    Path("b.txt").write_text(Path("other.txt").read_text().replace("/MD", "/VB"))
    given = "--predictions theirs=a.txt --predictions theirs=b.txt"
    design = f"--taggers perceptron --seeds 2 --folds 2 --margin 1 {given}"
    first, second = json.loads(postag(f"compare corpus.txt other.txt {design} --json -o table.tex"))
    assert (first["runs"]["theirs"], second["runs"]["theirs"]) == ([12 / 13], [11 / 13])
    assert first["runs"]["perceptron"] == [1, 1]
    assert r"perceptron & \textbf{100.00 $\pm$ 0.00 (100.00--100.00)}" in Path("table.tex").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--predictions corpus.txt", "LABEL=FILE"),
        ("--predictions a=theirs.csv -o theirs.csv", "would replace the input"),
        ("--predictions a=theirs.csv", "theirs.csv, line 2"),
        ("--split train", "Choose from: test, dev"),
    ],
)
def test_a_faulty_design_is_refused(options, message, capsys):
    Path("theirs.csv").write_text("word,tag\nThey,PRP\ncan,MD\n")
    assert main(["compare", "corpus.txt", "--taggers", "hmm", *options.split()]) == 1
    assert message in capsys.readouterr().err


def test_model_file_is_scored_with_its_tagging_settings(postag):
    pt.make_tagger("most-frequent").fit([[("We", "PRP"), ("a", "X"), ("b", "X")]]).save("foreign")
    command = "compare corpus.txt --taggers most-frequent --model m=foreign --folds 2 --set m.recase=false"
    result = json.loads(postag(f"{command} --json"))
    assert (result["runs"]["m"], result["trained_elsewhere"]) == ([1 / 13], ["m"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model model", "--model takes LABEL=FILE"),
        ("--model m=model --model m=model", "twice"),
        ("--model hmm=model", "labels both"),
        ("--model m=absent", "absent"),
        ("--model m=model --set m.random_state=1", "Unknown setting"),
        ("--model m=model.csv -o model.csv", "would replace the input"),
        ("--model m=model --folds 2", "trained on 40 of the 40 .*, and --folds also"),
    ],
)
def test_invalid_model_option_is_rejected(options, message, postag):
    Path("corpus.txt").write_text("".join(f"We/PRP {i}/CD\n" for i in range(40)))
    for name in ("model", "model.csv"):
        pt.make_tagger("most-frequent").fit(pt.read_tagged("corpus.txt")).save(name)
    assert re.search(message, postag(f"compare corpus.txt --taggers hmm {options}", status=1))

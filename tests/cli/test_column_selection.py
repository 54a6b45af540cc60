"""Commands select the column that matches a model's tags, and never score gold tags as predictions."""

import json
import shutil
from pathlib import Path

import pytest

TABLES = Path(__file__).parents[1] / "fixtures" / "inputs" / "tables"
TOKENS = [("We", "PRP", "B-NP"), ("see", "VB", "B-VP"), ("the", "DT", "B-NP"), ("fern", "NN", "I-NP")]
GOLD = [tag for _, tag, _ in TOKENS]
HALF_CORRECT = ["PRP", "NN", "NN", "NN"]


def make_table(*columns, header="", delimiter="\t"):
    """Return three sentences of `TOKENS`' words, followed by `columns`."""
    rows = "".join(delimiter.join(row) + "\n" for row in zip([word for word, *_ in TOKENS], *columns))
    return header.replace(" ", delimiter) + "\n" * bool(header) + f"{rows}\n" * 3


def make_conllu(upos, xpos, feats=("_",) * 4):
    rows = zip(TOKENS, upos, xpos, feats)
    lines = (f"{i}\t{t[0]}\t{t[0]}\t{u}\t{x}\t{f}\t0\tdep\t_\t_\n" for i, (t, u, x, f) in enumerate(rows, 1))
    return f"{''.join(lines)}\n" * 3


CHUNKS = [chunk for *_, chunk in TOKENS]
CHUNK_FILES = {
    "chunks.txt": make_table(GOLD, CHUNKS, delimiter=" "),
    "chunks.tsv": make_table(GOLD, ["O"] * 4, CHUNKS, header="word pos ner chunk"),
    "chunks.jsonl": f"{json.dumps(dict(zip(['tokens', 'pos_tags', 'chunk_tags'], zip(*TOKENS))))}\n" * 3,
}


@pytest.fixture(autouse=True)
def corpus_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    Path("corpus/train.tsv").write_text("They\tPRP\ngo\tVB\na\tDT\nway\tNN\n")
    Path("corpus/test.tsv").write_text(make_table(GOLD))


@pytest.fixture
def chunk_model(postag):
    postag("train most-frequent - --all -o chunker", "see/B-VP We/B-NP the/B-NP fern/I-NP\n")


def score_predictions(postag, content, options="", name="out.tsv"):
    Path(name).write_text(content)
    return json.loads(postag(f"compare corpus --taggers= --predictions p={name} --json {options}"))["runs"][
        "p"
    ]


@pytest.mark.usefixtures("chunk_model")
@pytest.mark.parametrize("name", CHUNK_FILES)
def test_chunk_model_is_scored_on_the_chunk_column(name, postag):
    Path(name).write_text(CHUNK_FILES[name])
    assert json.loads(postag(f"evaluate chunker {name} --json"))["accuracy"] == 1
    assert "matches the model's tags: --tags" in postag.said
    assert json.loads(postag(f"evaluate chunker {name} --json --tags xpos"))["accuracy"] == 0
    result = json.loads(postag(f"compare {name} --taggers most-frequent --model c=chunker --json"))
    assert result["runs"] == {"c": [1], "most-frequent": [1]}


def test_model_with_a_subset_of_the_chunk_tags(postag):
    postag("train most-frequent - --all -o chunker", "see/B-VP We/B-VP\n")
    assert json.loads(postag("evaluate chunker --json", CHUNK_FILES["chunks.txt"]))["accuracy"] == 0.25


@pytest.mark.usefixtures("chunk_model")
def test_student_is_trained_on_the_teachers_column(postag):
    Path("chunks.txt").write_text(CHUNK_FILES["chunks.txt"])
    Path("raw.txt").write_text("the fern")
    postag("train most-frequent chunks.txt --all --teacher chunker --text raw.txt -o student")
    assert postag("tag student", "fern") == "fern\tI-NP\n\n"


@pytest.mark.parametrize(
    ("name", "third_tag", "expected"), [("output", "DT", 0.5), ("predicted", "JJ", 0.25)]
)
def test_evaluate_does_not_prefer_the_models_own_predictions(name, third_tag, expected, postag):
    postag("train most-frequent - --all -o model", "fern/NN We/PRP see/NN the/DT\n")
    table = make_table(["PRP", "VB", third_tag, "FW"], ["PRP", "NN", "DT", "NN"], header=f"word tag {name}")
    assert json.loads(postag("evaluate model --json", table))["accuracy"] == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (make_table(GOLD, ["NN"] * 4, header="word tag predicted"), 0.25),
        (make_table(GOLD, HALF_CORRECT, header="word gold pred"), 0.5),
        (make_table(GOLD, HALF_CORRECT, header="word tag output"), 0.5),
        (make_table(GOLD, ["PRP", "X", "X", "X"], header="word tag predicted"), 0.25),
        (make_table(GOLD, HALF_CORRECT), 0.5),
        (make_table(HALF_CORRECT, GOLD), 0.5),
        (make_table(GOLD, CHUNKS, HALF_CORRECT), 0.5),
        (make_table(["PRP", "X", "X", "X"]), 0.25),
        (make_conllu(GOLD, HALF_CORRECT), 0.5),
        (make_conllu(["PRON", "VERB", "DET", "NOUN"], HALF_CORRECT), 0.5),
    ],
    ids=range(10),
)
def test_predicted_column_is_scored(content, expected, postag):
    assert score_predictions(postag, content) == [expected]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (make_table(GOLD, ["NN"] * 4, HALF_CORRECT, header="word tag first second"), 0.5),
        (make_table(GOLD, CHUNKS, ["PRP", "X", "X", "X"], header="word tag chunk second"), 0.25),
        (make_table(GOLD, GOLD, HALF_CORRECT, header="word a b second"), 0.5),
    ],
    ids=["two systems", "foreign tags", "unrecognized header"],
)
def test_ambiguous_predictions_need_the_column_option(content, expected, postag):
    assert score_predictions(postag, content, "--predicted-tags second") == [expected]
    assert "--predicted-tags" in postag("compare corpus --taggers= --predictions p=out.tsv", status=1)


def test_corpus_file_is_rejected_as_predictions(postag):
    assert "has the gold tags" in postag(
        "compare corpus --taggers= --predictions p=corpus/test.tsv", status=1
    )


def test_predictions_with_features_are_read_from_two_columns(postag):
    upos, feats = ["PRON", "VERB", "DET", "NOUN"], ["Case=Nom|Number=Plur", "_", "_", "Number=Sing"]
    for split in ("train", "test"):
        Path(f"corpus/{split}.tsv").write_text(make_conllu(upos, GOLD, feats))
    predicted = make_conllu(upos, GOLD, ["Number=Plur|Case=Nom", "_", "_", "Number=Plur"])
    assert score_predictions(postag, predicted, "--tags morph", "out.conllu") == [0.75]


def test_reader_options_apply_to_predictions(postag):
    for name, tags in {"corpus/train.tsv": GOLD, "corpus/test.tsv": GOLD, "out.tsv": HALF_CORRECT}.items():
        Path(name).write_text(make_table(tags, header="Vokabel tag"), "utf-16")
    command = "compare corpus --taggers= --predictions p=out.tsv --words Vokabel --encoding utf-16 --json"
    assert json.loads(postag(command))["runs"] == {"p": [0.5]}
    Path("out.tsv").write_text(make_table(HALF_CORRECT), "utf-16")
    assert json.loads(postag(command))["runs"] == {"p": [0.5]}


def test_table_with_gold_and_predicted_columns(postag):
    shutil.copytree(TABLES / "gold-column", "corpus", dirs_exist_ok=True)
    assert score_predictions(postag, (TABLES / "gold-and-predicted.tsv").read_text()) == [4 / 24]


@pytest.mark.parametrize("suffix", ["tsv", "csv", "conllu", "jsonl"])
def test_output_of_tag_scores_as_its_model(suffix, postag):
    Path("corpus/test.tsv").write_text(make_table(GOLD, header="word tag"))
    postag("train most-frequent - --all -o model", "a/NN b/NN We/PRP\n")
    postag(f"tag model corpus/test.tsv -o out.{suffix} --confidence")
    command = f"compare corpus --taggers= --model m=model --predictions p=out.{suffix} --json"
    assert json.loads(postag(command))["runs"] == {"m": [0.5], "p": [0.5]}

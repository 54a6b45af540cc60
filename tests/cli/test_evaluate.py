import json
from pathlib import Path

import pytest

import postag_lib as pt

SEEN, UNSEEN = "We/PRP can/MD open/VB it/PRP ./.\n", "We/PRP see/VB a/DT can/NN ./.\n"

pytestmark = pytest.mark.usefixtures("model")


def test_figures(postag):
    result = json.loads(postag("evaluate model --json", UNSEEN * 2))
    assert (result["accuracy"], result["notes"], postag.said) == (4 / 5, [], "")
    assert result["confusions"] == [{"gold": "NN", "predicted": "MD", "count": 2, "words": "can"}]
    assert {"tag": "NN", "tokens": 2, "precision": None, "recall": 0, "f1": 0} in result["per_tag"]
    assert "80.00%" in postag("evaluate model", UNSEEN)


def test_the_column_is_the_one_with_the_models_tags(postag):
    row = "1\tferns\t_\tNOUN\tNN|PLU\tNumber=Plur\t0\troot\t_\t_\n\n"
    for tags in ("morph", "xpos+feats", "upos+xpos"):
        postag(f"train most-frequent - --tags {tags} --all -o other", row)
        assert json.loads(postag("evaluate other --json --include-seen", row))["accuracy"] == 1


@pytest.mark.parametrize(
    ("seen", "unseen", "option", "scored", "said"),
    [
        (6, 4, "", 4, "trained on 6 of these 10 sentences. Only the 4 unseen"),
        (6, 4, "--include-seen", 10, "All are scored"),
        (6, 0, "--include-seen", 6, "All are scored"),
        (1, 19, "", 20, "trained on 1 of these 20 sentences. All are scored"),
    ],
)
def test_training_sentences_are_not_scored(seen, unseen, option, scored, said, postag):
    result = json.loads(postag(f"evaluate model --json {option}", SEEN * seen + UNSEEN * unseen))
    assert result["tokens"] == 5 * scored
    assert said in postag.said and said in result["notes"][0]


@pytest.mark.parametrize("option", ["", "--split test"])
def test_nothing_but_training_text_is_refused(option, postag):
    assert "--include-seen" in postag(f"evaluate model corpus.txt {option}", status=1)


def test_a_model_without_a_record_of_its_sentences(postag, monkeypatch):
    monkeypatch.setattr(pt.Tagger, "has_seen", lambda *_: None)
    Path("long.txt").write_text(SEEN * 300)
    postag("train most-frequent long.txt --all -o old")
    assert "--include-seen" in postag("evaluate old long.txt", status=1)
    assert json.loads(postag("evaluate old --json", UNSEEN * 300))["tokens"] == 1_500
    assert "does not record" in postag.said


def test_a_treebank_with_only_test_data_is_scored_whole(postag):
    Path("bank").mkdir()
    Path("bank/xx-test.txt").write_text("".join(f"We/PRP see/VB {n}/CD\n" for n in range(20)))

    def tokens(arguments):
        return json.loads(postag(f"evaluate {arguments} --json"))["tokens"]

    assert tokens("model bank") == tokens("model bank --split test") == 60
    postag("train most-frequent bank -o own")
    assert tokens("own bank") == 18  # The dev and test parts.
    assert tokens("own bank --split test") == 12
    assert pt.load_corpus("bank").account in postag.said


def test_from_raw_text(postag):
    """The model splits off a period that this corpus keeps: 2 of its 4 words match 2 of the 3."""
    rows = [("We", "PRP"), ("can", "NN"), ("see.", "VB")]
    conllu = "".join(f"{i}\t{word}\t_\t_\t{tag}\t_\t_\t_\t_\t_\n" for i, (word, tag) in enumerate(rows, 1))
    conllu = conllu.removesuffix("_\n") + "SpaceAfter=No\n"
    result = json.loads(postag("evaluate model --raw --json --format conllu", conllu))
    assert [result[name] for name in ("words", "sentences", "tags")] == pytest.approx([4 / 7, 1, 2 / 7])
    assert "57.14%" in postag("evaluate model --raw --format conllu", conllu)

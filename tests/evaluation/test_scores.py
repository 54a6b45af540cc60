import math
import random

import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

import postag_lib as pt
from postag_lib.errors import InputError
from postag_lib.evaluation import calibration, fixed_by, score

TRAIN = [[("a", "DT"), ("can", "NN")], [("we", "PRP"), ("can", "MD"), ("can", "MD")], [("-LRB-", "-LRB-")]]
TEST = [[("a", "DT"), ("can", "NN"), ("zork", "NN")], [], [("we", "PRP"), ("can", "MD")], [("frob", "VB")]]


@pytest.fixture
def tagger():
    return pt.make_tagger("most-frequent").fit(TRAIN)


def test_every_accuracy_on_a_worked_example(tagger):
    scores = pt.evaluate(tagger, TEST)
    assert scores.as_dict() == {
        "accuracy": 4 / 6,
        "known_accuracy": 3 / 4,
        "unknown_accuracy": 1 / 2,
        "ambiguous_accuracy": 1 / 2,
        "sentence_accuracy": 1 / 3,
        "tokens": 6,
        "unknown_tokens": 2,
        "ambiguous_tokens": 2,
    }
    assert scores.mistakes() == [(0, 1, "can", "NN", "MD", False), (3, 0, "frob", "VB", "NN", True)]
    assert [mistake.word for mistake in scores.mistakes(unknown=False)] == ["can"]
    assert scores.confusions().to_numpy().tolist() == [["NN", "MD", 1, "can"], ["VB", "NN", 1, "frob"]]


def test_a_respelled_word_is_known_and_no_unknown_word_gives_no_figure(tagger):
    scores = pt.evaluate(tagger, [[("(", "-LRB-")]])
    assert scores.unknown_tokens == 0
    assert math.isnan(scores.unknown_accuracy)
    assert scores.as_dict()["unknown_accuracy"] is None


def test_generators_score_as_lists_do(tagger):
    assert pt.evaluate(tagger, (iter(s) for s in TEST)).mistakes() == pt.evaluate(tagger, TEST).mistakes()


@pytest.mark.parametrize("seed", range(3))
def test_figures_agree_with_scikit_learn(seed):
    generator = random.Random(seed)
    gold, given = generator.choices("ABCD", k=60), generator.choices("ABCE", k=60)
    scores = score(
        [[("w", tag) for tag in gold[:25]], [("w", tag) for tag in gold[25:]]], [given[:25], given[25:]]
    )
    table = scores.per_tag()
    expected = precision_recall_fscore_support(gold, given, labels=list(table.index), zero_division=math.nan)
    assert scores.accuracy == accuracy_score(gold, given)
    for column, values in zip(["precision", "recall", "f1", "tokens"], expected):
        assert table[column].to_numpy() == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize("sentences", [[], [[]], "text", [["a", "can"]], None, [("a", "DT")]])
def test_bad_sentences_are_refused(tagger, sentences):
    with pytest.raises(InputError):
        pt.evaluate(tagger, sentences)


def test_tags_must_line_up_with_tokens():
    with pytest.raises(InputError, match="one tag for each token"):
        score([[("a", "DT"), ("can", "NN")]], [["DT"]])


def test_fixed_by_lists_only_repairs():
    gold = [[("a", "A"), ("b", "B"), ("c", "C")]]
    before, after = score(gold, [["X", "X", "C"]]), score(gold, [["A", "Y", "X"]])
    assert [mistake.word for mistake in fixed_by(before, after)] == ["a"]
    with pytest.raises(InputError, match="different sentences"):
        fixed_by(before, score([[("z", "A")]], [["A"]]))


def test_calibration_on_a_worked_example():
    scores = score([[("w", "A")] * 10], [["B", "A"] + ["A"] * 7 + ["B"]])
    result = calibration([[0.55, 0.55] + [1.0] * 8], scores)
    assert result.error == pytest.approx(0.2 * 0.05 + 0.8 * 0.125)
    assert [result.errors_caught(share) for share in (0, 0.1, 0.2, 0.6, 1)] == pytest.approx(
        [0, 0.25, 0.5, 0.75, 1]
    )


def test_tagged_sentences_score_as_their_tags_do_and_must_have_the_same_words():
    assert score(TEST, TEST).accuracy == 1
    for wrong in (("an", "DT"), None, 3, ("a", "DT", "x")):
        with pytest.raises(InputError, match="Sentence 0 has .* where a tag for 'a' belongs"):
            score([[("a", "DT")]], [[wrong]])


def test_words_that_nobody_has_tagged_are_context_but_are_not_scored(tagger):
    partly = [[("zork", "_"), ("can", "NN"), ("a", "DT")], [("we", "_")], [("frob", "NN"), ("can", "_")]]
    scores = pt.evaluate(tagger, partly)
    assert (scores.tokens, scores.accuracy, scores.unknown_tokens) == (3, 2 / 3, 1)
    assert scores.sentence_accuracy == 1 / 2
    assert scores.mistakes() == [(0, 1, "can", "NN", "MD", False)]
    assert scores.per_tag()["precision"].to_dict() == {"NN": 1, "DT": 1, "MD": 0}
    assert calibration([[0, 0.5, 1], [0], [1, 0]], scores).confidence.tolist() == [0.5, 1, 1]
    with pytest.raises(InputError, match="nothing to score"):
        pt.evaluate(tagger, [[("we", "_")]])

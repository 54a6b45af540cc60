import pytest

import postag_lib as pt
from benchmarks.auditing import plant
from postag_lib.errors import InputError
from postag_lib.sentences import UNTAGGED

CLEAN = [[("the", "DT"), ("can", "NN"), ("rusts", "VBZ")], [("we", "PRP"), ("can", "MD"), ("go", "VB")]] * 10


@pytest.mark.slow
def test_ninety_of_a_hundred_planted_errors_are_among_the_first_two_hundred():
    sentences = pt.load_corpus("penn").train
    right = plant(sentences, "any tag", seed=0)
    found = [s for s in pt.audit(sentences)[:200] if (s.sentence, s.position) in right]
    assert len(found) >= 90
    assert sum(s.suggested == right[s.sentence, s.position] for s in found) >= 85


def test_places_count_empty_and_untagged_sentences_and_blanks_are_no_errors():
    wrong = [("the", "DT"), ("can", "MD"), ("rusts", UNTAGGED)]
    (suspect,) = pt.audit(iter([[], [("go", UNTAGGED)], *CLEAN, wrong]))
    assert suspect[:5] == (22, 1, "can", "MD", "NN")
    assert suspect.file is suspect.line is None


def test_a_trained_tagger_is_left_as_it_was():
    tagger = pt.make_tagger("hmm").fit([[("a", "X")]])
    assert pt.audit(pt.Corpus("c", CLEAN, [], []), tagger, folds=100) == []
    assert tagger.tags_ == ["X"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((CLEAN[:1],), "two tagged"), ((CLEAN, "crf", 1), "folds"), (([["a"], ["b"]],), "its tag")],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        pt.audit(*arguments)

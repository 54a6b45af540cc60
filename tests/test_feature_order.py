"""The order of morphological features does not distinguish tags."""

from itertools import permutations

import pytest

import postag_lib as pt
from postag_lib.evaluation import score, score_raw_text
from postag_lib.sentences import sort_features, tags_of, words_of


@pytest.mark.parametrize("prefix", [[], ["NUM"], ["NN", "UTR", "SIN"], ["NUM", "C=-------------"]])
def test_every_permutation_sorts_to_conllu_order(prefix):
    features = ["Abbr=Yes", "Number=Plur", "Number[psor]=Sing", "NumType=Card"]
    results = {sort_features("|".join([*prefix, *order])) for order in permutations(features)}
    assert results == {"|".join([*prefix, *features])}


def test_multiple_values_and_lowercase_features_are_sorted():
    assert sort_features("PRON|PronType=Rel,Int|Case=Nom") == "PRON|Case=Nom|PronType=Int,Rel"
    assert sort_features("NN|number=sg|case=*") == "NN|case=*|number=sg"


@pytest.mark.parametrize("tag", ["A|B", "B|A", "$(", "|", "||", "=", "=|=", "_", "", "V|b=1|a", "名|詞"])
def test_tag_without_trailing_features_is_unchanged(tag):
    assert sort_features(tag) == tag


SORTED, UNSORTED = "NUM|Number=Plur|NumType=Card", "NUM|NumType=Card|Number=Plur"


def make_sentences(tag):
    return [[("two", tag), ("cats", "B|A")] for _ in range(4)]


class UnsortedTagger(pt.Tagger):
    """Predicts unsorted features, as a plug-in or a model file of an earlier release can."""

    def _fit(self, train, dev):
        pass

    def _predict(self, sentences):
        return [[UNSORTED if word == "two" else "B|A" for word in words] for words in sentences]


@pytest.mark.parametrize("gold_tag", [SORTED, UNSORTED])
@pytest.mark.parametrize("tagger", [UnsortedTagger(), pt.make_tagger("most-frequent")])
def test_feature_order_does_not_affect_any_score(gold_tag, tagger):
    gold = make_sentences(gold_tag)
    tagger.fit(make_sentences(UNSORTED))
    scores = pt.evaluate(tagger, gold)
    assert (scores.accuracy, scores.mistakes(), set(scores.per_tag().index)) == (1, [], {SORTED, "B|A"})
    assert tagger.score(gold) == tagger.accuracy(gold) == 1
    assert score_raw_text(tagger, gold[:1]).tags == 1
    predictions = {"other": tagger.tag_sents(words_of(gold))}
    comparison = pt.compare(pt.Corpus("c", gold, [], gold), [], predictions=predictions, progress=False)
    assert comparison.table["accuracy"].item() == 1


def test_other_tags_are_compared_exactly():
    scores = score(make_sentences(UNSORTED), [["NUM|Number=Sing|NumType=Card", "A|B"]] * 4)
    assert (scores.accuracy, len(scores.mistakes(gold=UNSORTED))) == (0, 4)


def test_training_merges_feature_orders_and_leaves_the_input_unchanged():
    train = make_sentences(SORTED) + make_sentences(UNSORTED)
    tagger = pt.make_tagger("most-frequent").fit(train)
    assert tagger.vocabulary_ == {"two": {SORTED: 8}, "cats": {"B|A": 8}}
    assert train[-1][0] == ("two", UNSORTED)
    assert score(train, tags_of(train), train).ambiguous_tokens == 0
    assert tagger.with_lexicon({"cats": UNSORTED}).predict([["cats"]]) == [[SORTED]]


def test_audit_does_not_dispute_feature_order():
    sentences = make_sentences(SORTED) * 3 + make_sentences(UNSORTED) + [[("two", "B|A"), ("cats", "B|A")]]
    suspects = pt.audit(sentences, "hmm", folds=2)
    assert [(suspect.sentence, suspect.suggested) for suspect in suspects] == [(16, SORTED)]


def test_model_file_with_unsorted_tags_accepts_either_order(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:  # Earlier releases did not sort features.
        patch.setattr("postag_lib.taggers.core.validation.sort_features", str)
        old = pt.make_tagger("most-frequent").fit(make_sentences(UNSORTED))
        old.with_lexicon({"cats": UNSORTED}).save(tmp_path / "model")
    loaded = pt.load_tagger(tmp_path / "model").with_lexicon({"dogs": SORTED})
    assert loaded.predict([["cats", "dogs"]]) == [[UNSORTED, UNSORTED]]
    student = pt.distil("most-frequent", make_sentences(SORTED), teacher=loaded, text=[["dogs"]])
    assert student.predict([["dogs"]]) == [[SORTED]]

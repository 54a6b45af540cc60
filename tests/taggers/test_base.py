"""What the base class and the registry do for every tagger."""

import copy
import gc
import pickle
import subprocess
import sys
from dataclasses import dataclass

import nltk
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, cross_val_predict
from sklearn.utils.validation import check_is_fitted

import postag_lib as pt
from postag_lib.errors import InputError
from postag_lib.sentences import tags_of, words_of
from postag_lib.taggers import learned, setting
from postag_lib.taggers.contract import toy_corpus
from postag_lib.taggers.core import registry


@pytest.fixture(scope="module")
def hmm():
    return pt.make_tagger("hmm").fit(toy_corpus())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: pt.make_tagger("hnm"), "Did you mean 'hmm'"),
        (lambda t: pt.make_tagger("hmm", ordr=1), "Did you mean 'order'"),
        (
            lambda t: t.clone().set_params(order=3).fit(toy_corpus()),
            "order must be a whole number from 1 to 2",
        ),
        (lambda t: t.tag("We can"), "tag_text"),
        (lambda t: t.predict(["We", "can"]), r"predict\(\[\["),
        (lambda t: t.tag(["We", 7]), "must be a string, not 7"),
        (lambda t: t.tag(["a"] * 100_001), "100,001 tokens"),
        (lambda t: t.tag(["a" * 10_001]), "10,001 characters"),
        (lambda t: t.clone().fit([[("N", str(n)) for n in range(5001)]]), "swapped"),
        (lambda t: t.clone().fit([[("We", "PRP"), ("can",)]]), "'can'"),
        (lambda t: t.clone().fit([("We", "PRP")]), "list of sentences"),
        (lambda t: t.with_lexicon({"can": ["MDD"]}), "Did you mean 'MD'"),
        (lambda t: pt.register("hmm")(type("Mine", (pt.Tagger,), {})), "taken"),
    ],
)
def test_errors_name_the_cause(hmm, call, message):
    with pytest.raises(InputError, match=message):
        call(hmm)


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        ('" a " b " c "', "`` a '' b `` c ''"),
        ('said , " Go', "said , `` Go"),
        ('go , " he said', "go , '' he said"),
        ('go . "', "go . ''"),
        ("[ a ] n’t", "-LRB- a -RRB- n't"),
    ],
)
def test_marks_are_spelled_as_in_training(hmm, typed, spelled):
    assert hmm.respeller_.sentences([typed.split()]) == [spelled.split()]


def test_a_corpus_with_decomposed_accents_knows_composed_words():
    tagger = pt.make_tagger("most-frequent").fit([[("e\u0301", "V"), ("x", "NN")]])
    assert tagger.predict([["é", "e\u0301"]]) == [["V", "V"]]


def test_a_call_of_several_batches_keeps_its_order(hmm):
    sentences = [["We", "can"] * 20_000, [], ["a", "can"]] * 8
    assert hmm.predict(sentences) == hmm.predict(sentences[:3]) * 8


@pytest.mark.parametrize("jobs", [2, 5])
def test_threads_give_the_same_tags_in_the_same_order(penn, jobs):
    tagger = pt.make_tagger("hmm").fit(penn.train[:300])
    sentences = [*words_of(penn.train), [], ["WE", "MET", "ANN"]]
    assert tagger.predict(sentences, jobs=jobs) == tagger.predict(sentences)
    assert gc.isenabled()


@pytest.mark.parametrize("jobs", [0, -1, 1.5, None])
def test_a_senseless_number_of_jobs_is_refused(hmm, jobs):
    with pytest.raises(InputError, match="jobs must be a whole number"):
        hmm.predict([["We"]], jobs=jobs)


def test_annotate_scores_once_but_never_skips_a_subclasss_hooks(hmm, monkeypatch):
    class Contrary(type(hmm)):
        def _predict(self, sentences):
            return [["NN"] * len(words) for words in sentences]

    assert [token.tag for token in Contrary().fit(toy_corpus()).annotate("We can")[0]] == ["NN", "NN"]
    calls, trellis = [], hmm.trellis
    monkeypatch.setitem(vars(hmm), "trellis", lambda sentences: calls.append(sentences) or trellis(sentences))
    assert [token.tag for token in hmm.annotate("We can")[0]] == ["PRP", "MD"]
    assert len(calls) == 1


def test_the_order_of_names_ignores_the_order_of_imports():
    first = "import postag_lib.taggers.rules, postag_lib.taggers.distilled, postag_lib.taggers.logistic"
    program = f"{first}, postag_lib as pt; print(*pt.tagger_names())"
    names = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert names[:3] == ["most-frequent", "ngram", "rules"]
    assert names == [name for name in pt.tagger_names() if name in names]


def test_a_lexicon_leaves_the_original_alone(hmm):
    assert hmm.with_lexicon({"We": "NN"}).tag(["We"]) == [("We", "NN")]
    assert hmm.tag(["We"]) == [("We", "PRP")]


def test_scikit_learn_can_clone_every_tagger():
    for name in pt.tagger_names():
        tagger = pt.make_tagger(name, random_state=4)
        assert clone(tagger).get_params() == tagger.get_params()


def test_nltk_takes_our_tagger_as_its_own(hmm):
    front = nltk.UnigramTagger(model={"We": "US"}, backoff=hmm)
    assert front.tag(["We", "can", "open"]) == [("We", "US"), ("can", "MD"), ("open", "VB")]
    assert hmm.accuracy([[("We", "PRP"), ("can", "XX")]]) == 0.5


def test_tagging_imports_nothing_heavy(hmm, tmp_path):
    hmm.save(tmp_path / "hmm.postag")
    script = "import sys, postag_lib as pt; pt.load_tagger('hmm.postag').tag(['We']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert not {"torch", "matplotlib", "pandas", "sklearn", "nltk"} & set(modules)


@pytest.mark.parametrize("trained", [nltk.UnigramTagger, nltk.BigramTagger, nltk.AffixTagger])
def test_nltk_trains_its_taggers_in_front_of_ours(hmm, trained):
    train = [[("We", "PRP"), ("can", "MD"), ("paint", "VB"), ("zorbing", "NEW")]]
    front = trained(train, backoff=hmm)
    assert front.backoff is hmm
    assert front.size() == 1  # It keeps only what its back-off gets wrong.
    assert nltk.TrigramTagger(train, backoff=front).accuracy(train) == 1


def test_scikit_learn_searches_settings():
    train = [[("a", "A"), ("m", "M"), ("x", "P")], [("b", "B"), ("m", "M"), ("x", "Q")]] * 30
    for data in [train], [words_of(train), tags_of(train)]:
        search = GridSearchCV(pt.make_tagger("hmm"), {"order": [1, 2]}, cv=3, error_score="raise").fit(*data)
        assert search.cv_results_["mean_test_score"] == pytest.approx([5 / 6, 1])
        assert search.predict([["b", "m", "x"]]) == [["B", "M", "Q"]]


@dataclass(kw_only=True, eq=False)
class Endings(pt.Tagger):
    lambda_: int = setting(2, least=1)
    tag_of_: dict[str, str] = learned()

    def _fit(self, train, dev):
        self.tag_of_ = {word[-self.lambda_ :]: tag for sentence in train for word, tag in sentence}

    def _predict(self, sentences):
        return [[self.tag_of_.get(word[-self.lambda_ :], self.tags_[0]) for word in s] for s in sentences]

    @property
    def faulty(self):
        return self.mistyped


def test_declared_fields_are_checked_kept_and_saved(tmp_path, monkeypatch):
    monkeypatch.setitem(registry._classes, "endings", Endings)
    monkeypatch.setattr(Endings, "name", "endings")
    with pytest.raises(InputError, match="lambda_ must be a whole number"):
        Endings(lambda_=0).fit(toy_corpus())
    Endings(lambda_=3).fit(toy_corpus()).save(tmp_path / "model")
    loaded = pt.load_tagger(tmp_path / "model")
    assert (loaded.lambda_, loaded.tag(["saint"])) == (3, [("saint", "VB")])
    with pytest.raises(AttributeError, match="mistyped"):
        _ = loaded.faulty


def test_a_tagger_may_learn_under_names_that_the_base_class_offers():
    class Mine(pt.Tagger):
        def _fit(self, train, dev):
            self.tagset_, self.tag_names_, self.seen_, self.fitted_ = ["MD"], {0: 0}, 0, True

        def _predict(self, sentences):
            return [[self.tagset_[self.tag_names_[self.seen_]]] * len(words) for words in sentences]

    tagger = Mine().fit(toy_corpus()).with_lexicon({"We": "PRP"})
    assert tagger.predict([["We", "can"]]) == [["PRP", "MD"]]


def test_a_lexicon_outlives_cloning_and_training(hmm):
    restricted = hmm.with_lexicon({"We": {"NN"}})
    for other in (
        restricted.clone(),
        clone(restricted),
        copy.copy(restricted),
        hmm.clone().with_lexicon({"We": "NN"}),
    ):
        assert other.fit(toy_corpus()).tag(["We"]) == [("We", "NN")]
    with pytest.raises(InputError, match="tag for 'We': 'NN'"):
        restricted.clone().fit([[("We", "PRP")]])


def test_loading_changes_only_settings_for_tagging(hmm, tmp_path):
    copy.copy(hmm).set_params(order=1).save(tmp_path / "model")  # For the next fit, which never came.
    loaded = pt.load_tagger(tmp_path / "model", search="beam", order=2)
    assert (loaded.search, loaded.order) == ("beam", 2)
    for settings, message in ({"order": 1}, "applies to training"), ({"search": "bean"}, "'beam'"):
        with pytest.raises(InputError, match=message):
            pt.load_tagger(tmp_path / "model", **settings)


@pytest.mark.parametrize("name", ["hmm", "hmm-generative", "tree", "crf", "memm", "perceptron"])
def test_only_a_search_that_looks_ahead_escapes_a_garden_path(name):
    train = [[("x", "A"), ("y", "P")]] * 60 + [[("x", "B"), ("z", "Q")]] * 40
    blind = {"features": ["word", "transitions"]} if name in ("crf", "memm", "perceptron") else {}
    tagger = pt.make_tagger(name, **blind).fit(train)
    first = {
        s: tagger.set_params(search=s).predict([["x", "y"], ["x", "z"]])
        for s in ("greedy", "beam", "viterbi")
    }
    assert first["greedy"][0][0] == first["greedy"][1][0]
    # The MEMM's second word has one candidate, whose probability is 1 after either tag: the label bias.
    assert (
        first["beam"] == first["viterbi"] == (first["greedy"] if name == "memm" else [["A", "P"], ["B", "Q"]])
    )


def test_a_model_knows_its_training_sentences(hmm, tmp_path):
    hmm.save(tmp_path / "model")
    seen = words_of(toy_corpus())[12]
    asked = [
        seen,
        [word.replace("é", "e\u0301") for word in seen],
        seen[::-1],
        seen[:-1],
        ["".join(seen)],
        [],
    ]
    assert "café" in seen
    assert pt.load_tagger(tmp_path / "model").has_seen(asked) == [True, True, False, False, False, False]


def test_blank_tags_teach_nothing():
    partly = [[("a", "D"), ("zorb", "_"), ("can", "N")], [("flim", "_")], [("a", "D"), ("can", "N")]]
    tagger = pt.make_tagger("crf").fit(partly)
    assert (tagger.tags_, tagger.vocabulary_) == (["D", "N"], {"a": {"D": 2}, "can": {"N": 2}})
    assert tagger.has_seen(words_of(partly)) == [True, False, True]
    assert tagger.score(partly) == 1
    with pytest.raises(InputError, match="at least one tagged word"):
        tagger.fit(partly[1:2])


@pytest.mark.parametrize("name", ["hmm", "brill"])
def test_annotate_gives_each_word_its_place(name):
    tagger, text = pt.make_tagger(name).fit(toy_corpus()), "  Mr. Lee didn't pay.\n\nWe can."
    sentences = tagger.annotate(text)
    assert [[token[:2] for token in sentence] for sentence in sentences] == tagger.tag_text(text)
    assert [text[token.start : token.end] for token in sentences[0]] == [
        "Mr.",
        "Lee",
        "did",
        "n't",
        "pay",
        ".",
    ]
    expected = [None] * 3 if name == "brill" else tagger.confidence([["We", "can", "."]])[0]
    assert [token.confidence for token in sentences[1]] == expected


@pytest.mark.parametrize("module", ["postag_lib.taggers.mine", "mine"])
@pytest.mark.parametrize("name", ["hmm", "ngram", "window", "most-frequent", "rnn"])
def test_an_overridden_predict_hook_decides_tags_and_confidence(name, module):
    def predict_constant(self, sentences):
        return [["NN"] * len(words) for words in sentences]

    predict_constant.__module__ = module
    cls = type("Mine", (registry.tagger_class(name),), {"_predict": predict_constant, "__module__": module})
    tagger, sentences = cls().fit(toy_corpus()), [["We", "can", "play"]]
    expected = tagger.predict_proba(sentences)[0][:, tagger.tags_.index("NN")]
    tags, confidence = zip(*tagger.predict_with_confidence(sentences)[0])
    assert list(tags) == tagger.predict(sentences)[0] == ["NN"] * 3
    assert list(confidence) == tagger.confidence(sentences)[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", pt.tagger_names())
def test_every_boolean_rejects_a_string(name):
    booleans = [key for key, value in pt.make_tagger(name).get_params().items() if isinstance(value, bool)]
    assert "recase" in booleans
    for key in booleans:
        with pytest.raises(InputError, match=f"{key} must be True or False, not 'no'"):
            pt.make_tagger(name, **{key: "no"}).fit(toy_corpus())


def test_a_redeclared_field_inherits_its_constraints():
    with pytest.raises(InputError, match="word_states .* not -5"):
        pt.make_tagger("syntagmatic", word_states=-5).fit(toy_corpus())


def test_a_tagging_setting_is_validated_when_it_is_set(hmm):
    with pytest.raises(InputError, match="recase must be True or False"):
        hmm.set_params(recase="no")
    assert hmm.recase is True


def test_a_model_saved_with_values_that_are_now_invalid_still_loads():
    tagger = pt.make_tagger("syntagmatic").fit(toy_corpus())
    content = tagger._content()
    content["settings"] |= {"recase": "no", "word_states": -5}
    loaded = registry.tagger_from(content, "model")
    assert loaded.recase is True
    assert loaded.predict([["WE", "CAN", "PLAY"]]) == tagger.predict([["WE", "CAN", "PLAY"]])


def test_predict_proba_of_the_baseline_is_the_relative_frequency():
    tagger = pt.make_tagger("most-frequent").fit([[("a", "X"), ("a", "X"), ("a", "Y"), ("b", "Z")]])
    assert tagger.classes_.tolist() == ["X", "Y", "Z"]
    assert tagger.predict_proba([["a", "unknown"]])[0] == pytest.approx(np.array([[2, 1, 0], [0, 0, 3]]) / 3)
    restricted = tagger.with_lexicon({"b": ["X", "Y"]})
    assert restricted.predict_proba([["b"]])[0].tolist() == [[0.5, 0.5, 0]]


@pytest.mark.parametrize("cv", [KFold(3), LeaveOneOut()])
def test_cross_val_predict_matches_a_manual_loop(cv):
    train, tagger, expected = toy_corpus(), pt.make_tagger("most-frequent"), []
    words, tags = words_of(train), tags_of(train)
    for train_indices, test_indices in cv.split(train):
        fitted = tagger.clone().fit([train[i] for i in train_indices])
        expected += fitted.predict([words[i] for i in test_indices])
    assert cross_val_predict(tagger, words, tags, cv=cv).tolist() == expected
    assert cross_val_predict(tagger, train, cv=cv).tolist() == expected


def test_numpy_otherwise_treats_predictions_as_a_list(hmm):
    predicted = hmm.predict([["We", "can"], ["a", "can"]])
    assert np.array(predicted).shape == np.shape(predicted) == (2, 2)
    assert np.concatenate(predicted).tolist() == ["PRP", "MD", "DT", "NN"]


def test_fit_takes_scikit_learn_keywords(hmm):
    words, tags = words_of(toy_corpus()), tags_of(toy_corpus())
    assert hmm.clone().fit(X=words, y=tags).counts_ == hmm.clone().fit(words, y=tags).counts_ == hmm.counts_
    with pytest.raises(InputError, match="once"):
        hmm.clone().fit(toy_corpus(), X=words)


def test_not_fitted_error_is_that_of_scikit_learn(hmm):
    check_is_fitted(hmm)
    for call in check_is_fitted, lambda tagger: tagger.classes_, lambda tagger: tagger.predict([["We"]]):
        with pytest.raises(NotFittedError) as raised:
            call(hmm.clone())
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), pt.PostagError)

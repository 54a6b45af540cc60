"""`compare` scores a fitted or loaded tagger without training it again."""

import json
from dataclasses import replace

import pytest

import postag_lib as pt
from postag_lib import study
from postag_lib.errors import InputError
from postag_lib.sentences import words_of


def compare(*arguments, **options):
    return pt.compare(*arguments, **options, progress=False)


def fit_baseline(sentences):
    return pt.make_tagger("most-frequent").fit(sentences)


@pytest.fixture
def corpus():
    """Every sentence is distinct."""
    sentences = [[("the", "D"), (f"noun{i}", "N"), ("can", "V"), (f"verb{i % 70}", "V")] for i in range(100)]
    return pt.Corpus("target", sentences[:50], sentences[50:60], sentences[60:])


@pytest.fixture
def model():
    """Tags `the` correctly, and every other word of `corpus` as X, which `corpus` lacks."""
    return fit_baseline([[("the", "D"), ("a", "X"), ("b", "X"), ("c", "X")]])


@pytest.mark.parametrize("options", [{}, {"seeds": 3}, {"folds": 3}, {"split": "dev"}, {"cache": True}])
def test_loaded_model_is_scored_once_and_not_trained(corpus, model, tmp_path, options):
    model.save(tmp_path / "model")
    loaded = pt.load_tagger(tmp_path / "model")
    comparison = compare(corpus, {"foreign": loaded, "retrained": loaded.clone()}, **options)
    table, records = comparison.table, comparison.records
    assert (table["accuracy"]["foreign"], table["runs"]["foreign"]) == (0.25, 1)
    assert table["accuracy"]["retrained"] >= 0.75
    assert table["outside_data"].to_dict() == {"foreign": True, "retrained": False}
    assert (records["foreign"].train_tokens, records["foreign"].timings.train_seconds) == (4, None)
    assert records["foreign"].unknown_tokens == records["retrained"].unknown_tokens
    assert loaded.counts_ == model.counts_


def test_every_export_marks_the_model(corpus, model):
    comparison = compare(corpus, {"foreign": model, "hmm": "hmm"})
    for text in (str(comparison), comparison.to_csv(), comparison.to_latex(), comparison._repr_html_()):
        assert text.count("trained elsewhere") == 1
    assert json.loads(comparison.to_json())["trained_elsewhere"] == ["foreign"]
    assert "75% of the tokens a tag that the gold data lacks, such as X" in str(comparison)
    with pytest.raises(InputError, match="trained elsewhere"):
        study.check(comparison, corpus)


def test_model_is_scored_on_each_corpus(corpus, model):
    other = pt.Corpus("other", [], [], [[("the", "D"), ("z", "X")]])
    comparisons = compare([corpus, other], {"foreign": model})
    assert list(comparisons.table["accuracy"]) == [0.25, 1]
    assert "foreign: trained elsewhere" in comparisons.to_latex()


def test_cache_does_not_confuse_models_with_equal_settings(corpus, model):
    taggers = [model.clone(), model, fit_baseline([[("the", "V")]])]
    accuracies = [compare(corpus, tagger, cache=True).table["accuracy"].item() for tagger in taggers]
    assert accuracies[0] >= 0.75 and accuracies[1:] == [0.25, 0.5]


def test_model_of_the_training_split_equals_one_trained_here(toy):
    assert len(toy.repeated_test_sentences()) > 0.1 * len(toy.test)
    table = compare(toy, [fit_baseline(toy.train), "most-frequent"]).table
    assert set(table.index) == {"most-frequent", "most-frequent(fitted)"}
    assert len(table[["accuracy", "unknown_accuracy", "outside_data"]].drop_duplicates()) == 1


@pytest.mark.parametrize(
    ("seen_split", "options"), [("test", {}), ("dev", {"split": "dev"}), ("train", {"folds": 2})]
)
def test_leakage_is_rejected_before_training(corpus, seen_split, options, capsys):
    with pytest.raises(InputError, match=r"'leaky' was trained on .* of target.*clone\(\)"):
        pt.compare(corpus, {"hmm": "hmm", "leaky": fit_baseline(getattr(corpus, seen_split))}, **options)
    assert capsys.readouterr().err == ""


def test_leakage_threshold_is_a_tenth_of_the_tokens(corpus):
    comparison = compare(corpus, {"m": fit_baseline(corpus.test[:4])})
    assert "Held-out sentences that m was trained on: 4." in comparison.notes
    with pytest.raises(InputError, match="5 of the 40"):
        compare(corpus, {"m": fit_baseline(corpus.test[:5])})


def test_model_without_fingerprints(corpus, model, monkeypatch):
    monkeypatch.setattr(pt.Tagger, "has_seen", lambda *_: None)
    assert "does not record its training sentences" in str(compare(corpus, model))
    large = replace(corpus, test=corpus.test * 7)
    with pytest.raises(InputError, match="was trained on 280"):
        compare(large, fit_baseline(large.test))


def test_failing_model_does_not_lose_other_results(corpus, model, monkeypatch):
    monkeypatch.setattr(model, "_predict", lambda _: 1 / 0)
    comparison = compare(corpus, {"broken": model, "hmm": "hmm"})
    assert (list(comparison.failed), list(comparison.records)) == (["broken"], ["hmm"])


def test_predictions_with_a_foreign_majority_tag_score_as_their_model(corpus, model):
    table = compare(corpus, model, predictions={"file": model.tag_sents(words_of(corpus.test))}).table
    assert table[["accuracy", "unknown_accuracy"]].to_numpy().tolist() == [[0.25, 0]] * 2

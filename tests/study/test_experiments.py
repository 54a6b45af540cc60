"""Seeds, folds, the dev split, several corpora, others' predictions, resuming and tuning."""

import csv
import io
import os
import random
import statistics
from dataclasses import replace

import pytest

import postag_lib as pt
from postag_lib import study
from postag_lib.errors import InputError
from postag_lib.sentences import tags_of
from postag_lib.study import engine
from postag_lib.study.samples import samples_of


class Lucky(pt.Tagger):
    """Right on articles and full stops, and on nouns as often as its random state allows."""

    def _fit(self, train, dev):
        self.generator_ = random.Random(self.random_state)
        self.luck_ = self.generator_.random()

    def _predict(self, sentences):
        def noun(words):
            return "N" if random.Random(" ".join(words)).random() < self.luck_ else "V"

        return [["D", noun(words), "N", "."] for words in sentences]


class Fatal(Lucky):
    def _fit(self, train, dev):
        os._exit(1)


def compare(*arguments, **options):
    return pt.compare(*arguments, **options, progress=False)


@pytest.fixture
def with_documents(toy):
    sizes = {split: len(getattr(toy, split)) for split in ("train", "dev", "test")}
    return replace(toy, documents={s: [f"{s}{int(i**0.7)}" for i in range(n)] for s, n in sizes.items()})


def test_seeds_give_the_mean_and_spread_of_separate_runs_and_a_wider_interval(toy):
    alone = [pt.evaluate(Lucky(random_state=i).fit(toy.train), toy.test).accuracy for i in range(5)]
    once, repeated = (compare(toy, [Lucky(), "most-frequent"], seeds=n).table for n in (1, 5))
    assert repeated["runs"].to_dict() == {"Lucky": 5, "most-frequent": 1}
    expected = statistics.mean(alone), statistics.stdev(alone)
    assert tuple(repeated.loc["Lucky", ["accuracy", "sd"]]) == pytest.approx(expected)
    assert (repeated["high"] - repeated["low"])["Lucky"] > 2 * (once["high"] - once["low"])["Lucky"]


def test_two_seeds_of_one_tagger_differ_when_run_once_and_not_when_repeated(toy):
    twins = [Lucky(random_state=0), Lucky(random_state=31)]
    assert compare(toy, twins).differences["significant"].item()
    assert not compare(toy, twins, seeds=5).differences["significant"].item()


@pytest.mark.parametrize("split", ["test", "dev"])
@pytest.mark.parametrize("folds", [2, 7, 150])
def test_folds_test_each_sentence_once_and_keep_documents_whole(with_documents, split, folds):
    corpus = with_documents
    splits = ("train", "dev", "test")[: 3 if split == "test" else 2]
    document = {
        id(s): name for each in splits for s, name in zip(getattr(corpus, each), corpus.documents[each])
    }
    if folds > len(document):
        with pytest.raises(InputError, match="folds must be"):
            samples_of(corpus, split, folds)
        return
    samples = samples_of(corpus, split, folds)
    assert sorted(id(s) for sample in samples for s in sample.test) == sorted(document)
    for sample in samples:
        assert sample.test and sorted(map(id, sample.train + sample.test)) == sorted(document)
        if folds < 100:
            assert {document[id(s)] for s in sample.train}.isdisjoint(document[id(s)] for s in sample.test)


def test_cross_validation_agrees_with_scikit_learns(toy):
    from sklearn.model_selection import cross_val_score

    expected = cross_val_score(pt.make_tagger("most-frequent"), toy.train + toy.dev + toy.test, cv=4).mean()
    comparison = compare(toy, "most-frequent", folds=4)
    assert comparison.table["accuracy"].item() == pytest.approx(expected)
    assert comparison.scores["most-frequent"].tokens == 800


def test_the_dev_split_is_scored_without_the_test_split(toy):
    expected = pt.evaluate(pt.make_tagger("ngram").fit(toy.train), toy.dev).accuracy
    comparison = compare(replace(toy, test=[]), "ngram", split="dev")
    assert (comparison.table["accuracy"].item(), "80 dev tokens" in str(comparison)) == (expected, True)


def test_several_corpora_make_one_table_with_the_best_of_each_marked(toy):
    nouns = [[(word, tag if tag != "V" else "N") for word, tag in s] for s in toy.test]
    both = compare([toy, replace(toy, test=nouns)], {"luck_y": Lucky(), "ngram": "ngram"})
    assert [(name, each.best) for name, each in both.items()] == [
        ("toy (1)", ["ngram"]),
        ("toy (2)", ["luck_y"]),
    ]
    assert both["toy (1)"].table["accuracy"]["ngram"] == compare(toy, "ngram").table["accuracy"].item()
    [row] = [line for line in both.to_latex().splitlines() if line.startswith(r"luck\_y")]
    assert [r"\textbf" in cell for cell in row.split(" & ")] == [False, False, True]
    rows = list(csv.DictReader(io.StringIO(both.to_csv())))
    assert [(r["corpus"], r["tagger"]) for r in rows if r["best"] == "True"] == [
        ("toy (1)", "ngram"),
        ("toy (2)", "luck_y"),
    ]
    assert all(len(r[column]) <= len("0.1234") for r in rows for column in ("accuracy", "low", "high"))
    assert list(both.differences["corpus"]) == list(both)


def test_equivalence_needs_a_margin_that_the_data_can_bear_out(toy):
    slip = [[*sentence[:3], (".", "N" if i < 2 else ".")] for i, sentence in enumerate(toy.test)]
    comparison = compare(toy, [], predictions={"all": toy.test, "slip": slip}, margin=0.03)
    assert not comparison.difference("all", "slip").significant
    assert [comparison.equivalence("all", "slip", margin).equivalent for margin in (0.005, 0.03)] == [
        False,
        True,
    ]
    assert "within 3 points of all, by equivalence tests: slip." in str(comparison)
    with pytest.raises(InputError, match="0.003"):
        compare(toy, "ngram", margin=0.3)


def conllu(path, sentences):
    rows = ([f"{i}\t{w}\t_\tX\t{t}\t_\t_\t_\t_\t_\n" for i, (w, t) in enumerate(s, 1)] for s in sentences)
    path.write_text("\n".join(map("".join, rows)))
    return path


def test_predictions_score_as_the_tagger_that_made_them(toy, tmp_path):
    tagger = pt.make_tagger("most-frequent").fit(toy.train)
    tagged = [tagger.tag([word for word, _ in s]) for s in toy.test]
    given = {
        "file": conllu(tmp_path / "theirs.conllu", tagged),
        "pairs": tagged,
        "tags": tags_of(tagged),
        "other breaks": [sum(tagged, [])],
        "whole corpus": toy.train + toy.dev + tagged,
        "two runs": [tagged, tagged],
    }
    table = compare(toy, "most-frequent", predictions=given).table
    assert len(table) == 7 and len(table[["accuracy", "unknown_accuracy", "low"]].drop_duplicates()) == 1
    assert table["runs"]["two runs"] == 2 and table["tokens_per_second"][list(given)].isna().all()


@pytest.mark.parametrize("by_fold", [False, True])
def test_predictions_for_folds_cover_the_corpus_in_its_own_order_or_theirs(with_documents, by_fold):
    whole = with_documents.train + with_documents.dev + with_documents.test
    if by_fold:
        whole = [sentence for fold in study.folds_of(with_documents, 3) for sentence in fold.test]
    theirs = [[(word, "D" if tag == "." else tag) for word, tag in sentence] for sentence in whole]
    assert (
        compare(with_documents, [], folds=3, predictions={"theirs": theirs}).table["accuracy"].item() == 0.75
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s[:-1], "they end before 'the' .sentence 60, word 1"),
        (lambda s: s + s[:1], "they go on past its end"),
        (lambda s: [s[0], s[1][1:], *s[2:]], "theirs.conllu, line 6. for 'the' .sentence 2, word 1"),
        (lambda s: s[::-1], "do not line up"),
        (lambda s: [[(word, "Z") for word, _ in one] for one in s], "are not those of toy"),
    ],
)
def test_predictions_that_do_not_line_up_are_refused_before_training(toy, tmp_path, capsys, spoil, message):
    with pytest.raises(InputError, match=message):
        pt.compare(toy, "ngram", predictions={"theirs": conllu(tmp_path / "theirs.conllu", spoil(toy.test))})
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(("cache", "in_all"), [(False, 7 + 6), (True, 7)])
def test_an_interrupted_comparison_resumes_and_a_cached_one_is_not_run_again(toy, monkeypatch, cache, in_all):
    ran, run = [], engine.run

    def interrupted(*arguments):
        ran.append(1)
        if len(ran) == 4:
            raise KeyboardInterrupt
        return run(*arguments)

    monkeypatch.setattr(engine, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        compare(toy, Lucky(), seeds=3, folds=2, cache=cache)
    resumed = compare(toy, Lucky(), seeds=3, folds=2, cache=cache)
    assert len(ran) == 7
    again = compare(toy, Lucky(), seeds=3, folds=2, cache=cache)
    assert len(ran) == in_all
    assert resumed.table.loc[:, :"sentence_accuracy"].equals(again.table.loc[:, :"sentence_accuracy"])


@pytest.mark.slow
def test_a_tagger_that_kills_its_worker_loses_no_other(toy):
    together = compare(toy, {"a": Lucky(), "fatal": Fatal(random_state=None), "b": "most-frequent"}, jobs=2)
    assert together.failed == {"fatal": "Its worker process died, perhaps for want of memory."}
    assert together.table["accuracy"].equals(
        compare(toy, {"a": Lucky(), "b": "most-frequent"}).table["accuracy"]
    )


def test_tuning_scores_on_dev_or_on_whole_documents_and_never_reads_the_test_split(with_documents):
    corpus = replace(with_documents, test=None)
    search = study.tune("ngram", corpus, {"n": [1, 2]})
    on_dev = [
        pt.evaluate(pt.make_tagger("ngram", n=n).fit(corpus.train), corpus.dev).accuracy for n in (1, 2)
    ]
    assert (list(search.cv_results_["mean_test_score"]), search.best_params_) == (on_dev, {"n": 2})
    documents = corpus.documents["train"] + corpus.documents["dev"]
    for learn, held_out in study.tuning_split(corpus, folds=3)[1].split():
        assert {documents[i] for i in learn}.isdisjoint(documents[i] for i in held_out)

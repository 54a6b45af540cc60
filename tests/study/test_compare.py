import csv
import io
import json
import time
from dataclasses import replace

import pandas as pd
import pytest
from threadpoolctl import threadpool_info

import postag_lib as pt
from postag_lib import study
from postag_lib.errors import InputError, NotApplicableError
from postag_lib.study import export
from postag_lib.study.running import default_taggers
from postag_lib.study.timing import Timings
from postag_lib.taggers.most_frequent import MostFrequentTagger


class Constant(pt.Tagger):
    def _fit(self, train, dev):
        pass

    def _predict(self, sentences):
        return [["N"] * len(words) for words in sentences]


class Broken(Constant):
    def _fit(self, train, dev):
        raise RuntimeError("out of\ncheese")


class Fussy(Constant):
    def _fit(self, train, dev):
        raise NotApplicableError("Wrong tags.")


class Costly(Broken):
    def reason_to_skip(self, train):
        return "It would take hours."


class Borrower(Constant):
    outside_data = True


def test_ranking_matches_separate_evaluation_and_loses_nothing_to_a_failure(toy, capsys):
    comparison = pt.compare(toy, [Broken(), Borrower(), Fussy(), Costly(), "most-frequent"])
    alone = pt.evaluate(pt.make_tagger("most-frequent").fit(toy.train), toy.test)
    assert comparison.table["accuracy"].to_dict() == {"most-frequent": alone.accuracy, "Borrower": 0.25}
    assert list(comparison.table["group"]) == ["a", "b"]
    assert comparison.difference("Borrower", "most-frequent").high < 0
    assert comparison.failed == {"Broken": "RuntimeError: out of cheese"}
    assert comparison.left_out == {
        "Fussy": "not applicable: Wrong tags.",
        "Costly": "not applicable: It would take hours.",
    }
    for shown in (str(comparison), comparison.to_latex(), comparison._repr_html_()):
        assert all(text in shown for text in ("Borrower", "outside data", "out of cheese", "Wrong tags."))
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 5)


def test_exports_read_back(toy):
    comparison = pt.compare(toy, {"=1+1": Constant(), "b": Fussy()}, progress=False)
    rows = list(csv.DictReader(io.StringIO(comparison.to_csv())))
    assert [(row["tagger"], row["accuracy"], row["note"]) for row in rows] == [
        ("'=1+1", "0.25", ""),
        ("b", "", "not applicable: Wrong tags."),
    ]
    [ranked] = json.loads(comparison.to_json(), parse_constant=pytest.fail)["ranking"]
    assert (ranked["tagger"], ranked["accuracy"], ranked["model_megabytes"]) == ("=1+1", 0.25, None)


def test_a_comparison_with_no_score_still_prints(toy):
    comparison = pt.compare(toy, [Broken()], progress=False)
    assert "out of cheese" in str(comparison)
    assert json.loads(comparison.to_json())["ranking"] == []
    assert "Broken" in comparison.to_csv()


def test_instances_are_left_untrained_and_labelled_by_their_settings(toy):
    taggers = [pt.make_tagger("hmm", order=1), pt.make_tagger("hmm")]
    assert set(pt.compare(toy, taggers, progress=False).table.index) == {"hmm(order=1)", "hmm(order=2)"}
    assert not hasattr(taggers[0], "tags_")


def test_repeated_test_sentences_are_reported(toy):
    corpus = replace(toy, test=[toy.train[0], [("new", "N")]])
    assert "also occur in training: 1." in str(pt.compare(corpus, "most-frequent", progress=False))


@pytest.mark.parametrize(
    ("taggers", "message"),
    [(["most-frequent", "hmmm"], "'hmm'"), ([], "at least one"), (["hmm", "hmm"], "twice")],
)
def test_bad_taggers_are_refused_before_any_training(toy, taggers, message, capsys):
    with pytest.raises(InputError, match=message):
        pt.compare(toy, taggers)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(("sentences", "groups"), [(5, ["a", "a"]), (6, ["a", "b"])])
def test_a_test_split_too_small_to_decide_anything_is_pointed_out(toy, sentences, groups):
    corpus = replace(toy, test=toy.test[:sentences])
    comparison = pt.compare(corpus, ["most-frequent", Constant()], progress=False)
    assert list(comparison.table["group"]) == groups
    assert ("too small" in str(comparison)) == (groups == ["a", "a"])


def test_an_empty_test_split_is_refused(toy):
    with pytest.raises(InputError, match="no test sentences"):
        pt.compare(replace(toy, test=[]))


def test_the_default_is_every_tagger_but_the_long_runs(monkeypatch):
    monkeypatch.setattr(MostFrequentTagger, "long_run", True)
    left = set(pt.tagger_names()) - set(default_taggers())
    assert {name for name in left if not name.endswith(("distilled", "transformer"))} == {"most-frequent"}


def test_a_users_lexicon_is_kept_and_is_part_of_what_is_cached(toy):
    plain = pt.make_tagger("most-frequent")
    for _ in range(2):
        both = pt.compare(toy, [plain, plain.with_lexicon({"the": "N"})], cache=True, progress=False)
        assert both.difference("most-frequent", "most-frequent(lexicon)").difference == pytest.approx(0.25)


def test_a_note_is_shown_beside_its_tagger(toy, monkeypatch):
    monkeypatch.setattr(Constant, "note", "a hybrid")
    comparison = pt.compare(toy, Constant(), progress=False)
    for shown in (str(comparison), comparison.to_latex(), comparison.to_csv(), comparison._repr_html_()):
        assert "a hybrid" in shown


def test_a_corpus_of_test_data_alone_is_said_to_have_been_split(tmp_path):
    (tmp_path / "pud-test.txt").write_text("a/D can/N\nwe/P can/V\n" * 20)
    comparison = pt.compare(tmp_path / "pud-test.txt", "most-frequent", progress=False)
    assert "has only test data, so it was split here" in str(comparison)


def test_the_shortlist_has_the_frontier_and_the_best_of_each_family(toy):
    comparison = pt.compare(toy, dict.fromkeys("abcde", "most-frequent"), progress=False)
    for rank, (name, speed) in enumerate(zip("abcde", (5, 3, 9, 2, 1))):
        record = comparison.records[name]
        record.correct, record.timings = [max(0, 4 - rank)] * len(record.total), Timings(1, speed, False)
    comparison.taggers["d"] = pt.make_tagger("hmm")
    assert (comparison.frontier(), comparison.shortlist) == (["a", "c"], ["a", "c", "d"])


@pytest.mark.parametrize(("cpu_share", "reported"), [(1.0, True), (0.5, False)])
def test_timing_skips_the_first_fit_uses_one_thread_and_notices_waiting(
    toy, monkeypatch, cpu_share, reported
):
    clock, threads = [0.0], set()

    class Compiling(Constant):
        def _fit(self, train, dev):
            clock[0] += 2 if clock[0] else 100
            threads.clear()
            threads.update(pool["num_threads"] for pool in threadpool_info())

        def _predict(self, sentences):
            clock[0] += 0.5
            return super()._predict(sentences)

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(time, "process_time", lambda: clock[0] * cpu_share)
    comparison = pt.compare(toy, Compiling(), progress=False)
    timings = comparison.records["Compiling"].timings
    # Training includes the first call, in which a tagger may build its tables.
    assert (timings.train_seconds, timings.tokens_per_second, threads) == (2 + 0.5, 480, {1})
    assert comparison.table["tokens_per_second"].notna().all() == reported


def test_words_and_tags_stay_text_in_every_format():
    table = pd.DataFrame({"@tag": ["PRP$", "-LRB-", "<b>|\\x"], "n": [-1, 2, 3]})
    assert study.to_csv(table) == "'@tag,n\nPRP$,-1\n'-LRB-,2\n<b>|\\x,3\n"
    assert r"PRP\$ & -1" in study.to_latex(table)
    assert r"\textless{}b\textgreater{}\textbar{}\textbackslash{}x & 3" in study.to_latex(table)
    assert r"| \<b\>\|\\x | 3 |" in export.to_markdown(table)
    assert "&lt;b&gt;" in export.to_html(table)


def test_subsets_nest_and_new_splits_keep_documents_whole(toy):
    small, large = study.subset(toy, 40), study.subset(toy, 200)
    assert sum(map(len, small.train)) == 40
    assert {id(s) for s in small.train} < {id(s) for s in large.train}
    documents = {
        split: [str(i // 5) for i in range(len(getattr(toy, split)))] for split in ("train", "dev", "test")
    }
    dealt = study.resplit(replace(toy, documents=documents), 1)
    assert sorted(dealt.train + dealt.dev + dealt.test) == sorted(toy.train + toy.dev + toy.test)
    assert set(dealt.documents["test"]).isdisjoint(dealt.documents["train"])
    assert (len(dealt.test), dealt.test != toy.test) == (len(toy.test), True)

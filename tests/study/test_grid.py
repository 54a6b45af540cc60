import os
from pathlib import Path

import pytest

from postag_lib.corpora import load_corpus
from postag_lib.errors import InputError, PostagError
from postag_lib.study import compare, engine, workers
from postag_lib.study.grid import FOLDS, cells, cross_validated
from postag_lib.study.grid_runner import pending, run_grid
from postag_lib.study.results import Cell
from postag_lib.taggers import make_tagger
from postag_lib.taggers.most_frequent import MostFrequentTagger


def write_corpus(path, sentences):
    path.write_text("".join(" ".join(map("/".join, sentence)) + "\n" for sentence in sentences))


@pytest.fixture
def small_grid(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "toy.txt", toy.train + toy.test)
    return [
        Cell("toy.txt", "most-frequent"),
        Cell("toy.txt", "most-frequent", "curves", "40", train_tokens=40),
        Cell("toy.txt", "most-frequent", "splits", "1", split=1),
        Cell("toy.txt", "most-frequent", "splits", "2", split=2),
    ]


def test_the_grid_has_five_states_and_five_splits_and_every_cell_can_be_made():
    grid = cells()
    assert len({cell.name for cell in grid}) == len(grid)
    penn = [cell for cell in grid if (cell.corpus, cell.tagger) == ("penn", "crf")]
    assert {cell.make_tagger().random_state for cell in penn} == set(range(5))
    assert len({cell.split for cell in penn} - {None}) == 5
    assert len(cells(["ewt"], ["crf"], ["main", "states"])) == 3
    for cell in cells(parts=["variants"]):
        assert cell.make_tagger().get_params() != make_tagger(cell.tagger).get_params()
    poor = [cell.make_tagger() for cell in cells(["ewt"], ["crf"], ["variants"])]
    assert [(tagger.random_state, tagger.guesser) for tagger in poor] == [(n, "suffix") for n in range(3)]
    with pytest.raises(InputError, match="'curves'"):
        cells(parts=["curve"])


def test_an_interrupted_run_resumes_with_only_what_is_left(small_grid, results, monkeypatch):
    ran, run = [], engine.run

    def interrupted(tagger, corpus, cache_model):
        ran.append(len(corpus.train))
        if len(ran) == 3:
            raise KeyboardInterrupt
        return run(tagger, corpus)

    monkeypatch.setattr(engine, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_grid(small_grid)
    assert (ran[0], len(pending(small_grid))) == (10, 2)
    assert run_grid(small_grid) == run_grid(small_grid) == {}
    assert (len(ran), pending(small_grid)) == (5, [])
    assert (run_grid(small_grid[:1], again=True), len(ran)) == ({}, 6)
    assert len(list(results.rglob("*.json"))) == len(small_grid) + 1


def test_changed_settings_version_or_data_make_cells_stale(small_grid, toy, monkeypatch):
    run_grid(small_grid)
    assert len(pending([Cell("toy.txt", "most-frequent", settings={"random_state": 3})])) == 1
    with monkeypatch.context() as patch:
        patch.setattr(MostFrequentTagger, "version", 3)
        assert len(pending(small_grid)) == 4
    write_corpus(Path("toy.txt"), toy.train)
    run_grid(small_grid[:1])
    assert set(pending(small_grid)) == set(small_grid[1:])


def test_a_cross_validated_cell_has_the_scores_that_compare_gives(small_grid, monkeypatch):
    monkeypatch.setitem(FOLDS, "toy.txt", 3)
    assert run_grid(cells(["toy.txt"], ["most-frequent"], ["folds"])) == {}
    recorded = cross_validated("toy.txt")
    expected = compare(load_corpus("toy.txt"), ["most-frequent"], folds=3, progress=False)
    assert recorded.records["most-frequent"].correct == expected.records["most-frequent"].correct
    assert (recorded.folds, recorded.left_out["hmm"]) == (3, "not run")


def test_a_corpus_given_by_path_is_recorded_inside_the_results_folder(small_grid, tmp_path, results):
    assert run_grid([Cell(str(tmp_path / "toy.txt"), "most-frequent")]) == {}
    assert len(list(results.rglob("*.json"))) == len(list(tmp_path.rglob("*.json"))) == 2


def test_a_failing_cell_or_missing_corpus_loses_no_other(small_grid):
    bad = [Cell("absent.txt", "most-frequent"), Cell("toy.txt", "hmm", settings={"order": 9})]
    assert set(run_grid(bad + small_grid)) == {"absent.txt", "toy_txt/hmm.json"}
    assert pending(small_grid) == []


@pytest.mark.slow
def test_joblib_and_a_dask_cluster_that_loses_a_worker_give_the_same_scores(
    small_grid, tmp_path, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    died = tmp_path / "died"

    def run_into(folder, **options):
        monkeypatch.setenv("POSTAG_RESULTS", str(tmp_path / folder))
        assert run_grid(small_grid, **options) == {}
        return [cell.look_up() for cell in small_grid]

    def kill_this_worker_once():
        from postag_lib.study import engine

        run = engine.run

        def dying(tagger, corpus, cache_model):
            if not died.exists():
                died.touch()
                os._exit(1)
            return run(tagger, corpus)

        engine.run = dying

    alone, on_joblib = run_into("alone"), run_into("joblib", jobs=2)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        with distributed.Client(cluster) as client:
            client.run(kill_this_worker_once)
        on_dask = run_into("dask", scheduler=cluster.scheduler_address)
    assert died.exists()
    assert len({record.accuracy for record in alone}) > 1
    for records in (on_joblib, on_dask):
        assert [record.correct for record in records] == [record.correct for record in alone]
        assert all(record.timings.shared_cores for record in records)


@pytest.mark.slow
def test_a_cluster_with_no_worker_is_given_up_on(small_grid, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_WORKER_TIMEOUT_SECONDS", 0.5)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        pytest.raises(PostagError, match="has had no worker"),
    ):
        run_grid(small_grid, scheduler=cluster.scheduler_address)

"""The one engine: it trains and scores taggers, here or on workers. `compare` and the grid both use it."""

import json
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from postag_lib import corpora
from postag_lib.corpora.corpus import Corpus
from postag_lib.errors import NotApplicableError, PostagError, check_range
from postag_lib.evaluation import Scores, evaluate, score
from postag_lib.files import replacing
from postag_lib.study.cache import cached
from postag_lib.study.identity import file_checksum, inputs_of, key_of
from postag_lib.study.records import Record, left_out_record, make_record
from postag_lib.study.timing import fit_timed
from postag_lib.study.workers import on_dask, on_joblib
from postag_lib.taggers import Tagger


class Job(NamedTuple):
    """A tagger to train on a corpus's `train`, and score on its `test`. `name` is shown as progress."""

    name: str
    tagger: Tagger
    corpus: Corpus
    #: Whether the model comes from the model cache, and goes into it.
    cache_model: bool = False


class Run(NamedTuple):
    """What a job gave. A tagger that does not suit the corpus has no scores, and its record says why."""

    record: Record
    scores: Scores | None


def run_jobs(
    jobs: Sequence[Job], workers: int = 1, scheduler: str | None = None, progress: bool = True
) -> Iterator[tuple[int, Run | str]]:
    """Yield each job's place in the list with its run, or with an error in words, as the jobs end."""
    check_range("jobs", workers, 1)
    alone = workers == 1 and not scheduler
    # Taken here, since a worker has only a copy of a user's code, and may not have their files.
    inputs = [inputs_of(job.tagger) for job in jobs]
    calls = [partial(_attempt, job, shared_cores=not alone) for job in jobs]
    results = enumerate(call() for call in calls)
    if not alone:
        results = on_dask(calls, scheduler) if scheduler else on_joblib(calls, workers)  # type: ignore[assignment]
    say = partial(print, file=sys.stderr, flush=True) if progress else lambda *_, **__: None
    for done, job in enumerate(jobs, 1):
        if alone:
            say(f"[{done}/{len(jobs)}] {job.name} ...", end=" ")
        place, result = next(results)
        if isinstance(result, Run):
            result.record.inputs = inputs[place]
            outcome = result.record.left_out or f"{result.record.accuracy:.2%}"
        else:
            result = one_line(result) if isinstance(result, BaseException) else result
            outcome = f"failed: {result}"
        say(outcome if alone else f"[{done}/{len(jobs)}] {jobs[place].name} ... {outcome}")
        yield place, result
    list(results)  # Lets the workers be put away.


def run_resuming(
    jobs: Sequence[Job], keep: bool, workers: int, scheduler: str | None, progress: bool
) -> list[Run | str]:
    """Run jobs, and note each on disk as it ends. Unless `keep`, the notes go once all have ended."""
    folder = corpora.cache_folder() / ("runs" if keep else "unfinished")
    distinct = {id(job.corpus): job.corpus for job in jobs}
    texts = {
        i: (corpus.name, corpus.checksum, corpus.documents.get("test")) for i, corpus in distinct.items()
    }
    paths = [
        folder / f"{key_of(job.tagger, texts[id(job.corpus)], _library_checksum())}.json" for job in jobs
    ]
    runs: dict[int, Run | str] = {}
    for place, (job, path) in enumerate(zip(jobs, paths)):
        with suppress(OSError, ValueError, KeyError, TypeError):  # Whatever is amiss, the job runs again.
            runs[place] = _read_run(path, job.corpus)
    if runs and progress:
        print(f"{len(runs)} of {len(jobs)} runs were finished earlier.", file=sys.stderr)
    due = [place for place in range(len(jobs)) if place not in runs]
    for i, run in run_jobs([jobs[place] for place in due], workers, scheduler, progress):
        runs[due[i]] = run
        # A model in the model cache is note enough, and is the newer if a lesson trains it again.
        if isinstance(run, Run) and run.scores and not (jobs[due[i]].cache_model and run.record.model_bytes):
            _write_run(paths[due[i]], run.record, run.scores)
    for path in () if keep else paths:
        with suppress(OSError):
            path.unlink()
    return [runs[place] for place in range(len(jobs))]


def run(tagger: Tagger, corpus: Corpus, cache_model: bool = False) -> Run:
    """Train and score a copy of the tagger."""
    if reason := tagger.reason_to_skip(corpus.train):
        return Run(left_out_record(tagger, corpus, f"not applicable: {reason}"), None)
    try:
        trained = cached(tagger, corpus) if cache_model else fit_timed(tagger.clone(), corpus)
    except NotApplicableError as error:
        return Run(left_out_record(tagger, corpus, f"not applicable: {error}"), None)
    scores = evaluate(trained, corpus.test)
    return Run(make_record(trained, corpus, scores), scores)


def one_line(error: BaseException) -> str:
    """Describe an error in one line."""
    if isinstance(error, BrokenProcessPool) and "Terminated" in type(error).__name__:
        return "Its worker process died, perhaps for want of memory."
    text = str(error) if isinstance(error, PostagError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())


def _attempt(job: Job, shared_cores: bool) -> Run | str:
    try:
        result = run(job.tagger, job.corpus, job.cache_model)
    except Exception as error:  # One tagger's failure must not lose the others' results.
        return one_line(error)
    if shared_cores and result.record.timings:
        result.record.timings = replace(result.record.timings, shared_cores=True)
    return result


def _write_run(path: Path, record: Record, scores: Scores) -> None:
    flags = {name: np.flatnonzero(getattr(scores, name)).tolist() for name in ("unknown", "ambiguous")}
    with suppress(OSError), replacing(path) as temporary:
        temporary.write_text(json.dumps({"record": record.as_dict(), "tags": scores.predicted} | flags))


def _read_run(path: Path, corpus: Corpus) -> Run:
    noted = json.loads(path.read_bytes())
    scores = score(corpus.test, noted["tags"])
    scores.unknown[noted["unknown"]] = scores.ambiguous[noted["ambiguous"]] = True
    return Run(Record.from_dict(noted["record"]), scores)


@cache
def _library_checksum() -> list[str]:
    """A noted run is not tagged again, as a cached model is, so any edit to the library voids it."""
    return list(map(file_checksum, sorted(Path(__file__).parents[1].rglob("*.py"))))

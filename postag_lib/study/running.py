"""`compare`: from corpora and taggers to jobs for the engine, and from their runs to a ranking."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, overload

from postag_lib import corpora
from postag_lib.corpora.corpus import Corpus
from postag_lib.errors import InputError, check_range
from postag_lib.evaluation.significance import check_margin
from postag_lib.study.comparison import Comparison
from postag_lib.study.comparisons import Comparisons
from postag_lib.study.engine import Job, Run, run_resuming
from postag_lib.study.fitted import check_leakage, is_fitted, score_fitted_tagger
from postag_lib.study.identity import is_ours, name_of, settings_of
from postag_lib.study.predictions import Predictions, runs_of, sources_by_corpus
from postag_lib.study.records import pool
from postag_lib.study.samples import samples_of
from postag_lib.taggers import Tagger, make_tagger, tagger_class, tagger_names

Taggers = str | Tagger | Iterable[str | Tagger] | Mapping[str, str | Tagger]
Source = Corpus | str | os.PathLike[str]


@overload
def compare(corpus: Source, taggers: Taggers | None = None, **options: Any) -> Comparison: ...
@overload
def compare(
    corpus: list[Any] | tuple[Source, ...] | Mapping[str, Source],
    taggers: Taggers | None = None,
    **options: Any,
) -> Comparisons: ...
def compare(  # type: ignore[misc]
    corpus: Source | Sequence[Source] | Mapping[str, Source],
    taggers: Taggers | None = None,
    *,
    seeds: int = 1,
    folds: int | None = None,
    split: str = "test",
    predictions: Predictions | None = None,
    predicted_tags: str | None = None,
    margin: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = False,
    progress: bool = True,
) -> Comparison | Comparisons:
    """Train taggers on a corpus and rank them.

    Returns a `study.Comparison`, which prints as the ranking. Its `table` has a row for each tagger, and its
    `differences` one for each pair. A list or dict of corpora gives `study.Comparisons`, by corpus name.

    `taggers` are names or taggers, in a list or under your own labels in a dict; by default, every registered
    one that is not a long run. Copies are trained, under `seeds` random states, and scored on `split`. With
    `folds`, they are cross-validated by document instead: on all the text, or for `split="dev"` on all but
    the test text. `predictions` maps labels to other systems' tagged files, and `predicted_tags` names their
    predicted column where that is ambiguous. With a `margin`, such as 0.003, the notes say which taggers are
    shown to be that close to the best.

    A fitted or loaded tagger is not trained again: it is scored once, as it is, and marked as trained
    elsewhere. It is rejected if it was trained on the scored sentences. Pass its `clone()` to train it.

    The runs are shared among `jobs` processes, or go to a Dask `scheduler`. An interrupted comparison
    resumes; with `cache`, its runs are also kept for later ones. `progress` is shown on standard error.
    """
    check_range("seeds", seeds, 1)
    if margin is not None:
        check_margin(margin)
    only_given = predictions and taggers in ([], (), {})
    chosen = {} if only_given else labelled(default_taggers() if taggers is None else taggers)
    loaded = _loaded(corpus)
    given = sources_by_corpus(predictions or {}, len(loaded))
    for label in chosen.keys() & given[0].keys():
        raise InputError(f"{label!r} labels both a tagger and some predictions. Give them another label.")
    fitted = {label: tagger for label, tagger in chosen.items() if is_fitted(tagger)}
    seeded = {label: _seeded(tagger, seeds) for label, tagger in chosen.items() if label not in fitted}
    samples = [samples_of(each, split, folds, needs_train=bool(seeded)) for each in loaded]
    seen_counts = [
        {label: check_leakage(label, tagger, parts) for label, tagger in fitted.items()} for parts in samples
    ]
    theirs = [  # Before any training, so that a file that does not line up is refused at once.
        {
            label: [runs_of(label, one, each, parts, predicted_tags) for one in some]
            for label, some in sources.items()
        }
        for each, parts, sources in zip(loaded, samples, given)
    ]
    work = [
        Job(
            f"{sample.name}: " * (len(loaded) > 1)
            + label
            + f", seed {tagger.random_state}" * (len(copies) > 1)
            + f", fold {fold}" * bool(folds),
            tagger,
            sample,
            cache_model=cache and tagger is copies[0] and not folds,
        )
        for parts in samples
        for label, copies in seeded.items()
        for tagger in copies
        for fold, sample in enumerate(parts, 1)
    ]
    for each in loaded if progress and not folds else ():
        print(each.account + "\n" if each.files else "", end="", file=sys.stderr)
    runs = iter(run_resuming(work, cache, jobs, scheduler, progress))
    ranked = {}
    for each, parts, others, seen in zip(loaded, samples, theirs, seen_counts):
        overlap = sum(len(sample.repeated_test_sentences()) for sample in parts)
        comparison = Comparison(
            each.name, {}, overlap=overlap, taggers=chosen, split=split, folds=folds, margin=margin
        )
        comparison.own_split = each.account if each.test_only and not folds else None
        for label, copies in seeded.items():
            _enter(comparison, label, [list(islice(runs, len(parts))) for _ in copies], parts)
        comparison.trained_elsewhere = seen
        for label, tagger in fitted.items():
            if progress:
                print(f"Scoring the model {label} on {each.name}", file=sys.stderr, flush=True)
            _enter(comparison, label, [[score_fitted_tagger(tagger, sample) for sample in parts]], parts)
        for label, their_runs in others.items():
            _enter(comparison, label, their_runs, parts)
        ranked[each.name] = comparison
    return ranked[loaded[0].name] if _is_one(corpus) else Comparisons(ranked)


def default_taggers() -> list[str]:
    """List the taggers that a comparison uses unless told otherwise."""
    return [name for name in tagger_names() if not tagger_class(name).long_run]


def labelled(taggers: Taggers) -> dict[str, Tagger]:
    """Give each tagger a label. Taggers of one kind are told apart by the settings in which they differ."""
    given: Any = taggers.values() if isinstance(taggers, Mapping) else taggers
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = [given]
    made = [tagger if isinstance(tagger, Tagger) else make_tagger(tagger) for tagger in given]
    if not made:
        raise InputError("Name at least one tagger, as in ['hmm', 'crf'].")
    labels = list(map(str, taggers)) if isinstance(taggers, Mapping) else [_label(t, made) for t in made]
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(f"The tagger {label!r} is listed twice. Drop one, or label them in a dict.")
    return dict(zip(labels, made))


def _label(tagger: Tagger, among: list[Tagger]) -> str:
    kin = [other for other in among if name_of(other) == name_of(tagger)]
    others = list(map(settings_of, kin))
    own = [f"{k}={v!r}" for k, v in settings_of(tagger).items() if any(o.get(k) != v for o in others)]
    if tagger.user_lexicon and not all(other.user_lexicon for other in kin):
        own.append("lexicon")
    if is_fitted(tagger) and not all(map(is_fitted, kin)):
        own.append("fitted")
    return f"{name_of(tagger)}({', '.join(own)})" if own else name_of(tagger)


def _seeded(tagger: Tagger, seeds: int) -> list[Tagger]:
    """Only of our own taggers is it sure that one with no `randomised` has no randomness."""
    if "random_state" not in tagger.setting_names() or (is_ours(type(tagger)) and not tagger.randomised):
        return [tagger]
    first = tagger.random_state or 0
    return [tagger, *(tagger.clone().set_params(random_state=first + i) for i in range(1, seeds))]


def _is_one(corpus: object) -> bool:
    return isinstance(corpus, Corpus | str | os.PathLike)


def _loaded(corpus: Any) -> list[Corpus]:
    sources = [corpus] if _is_one(corpus) else corpus.values() if isinstance(corpus, Mapping) else corpus
    if not isinstance(sources, Iterable) or not (sources := list(sources)) or not all(map(_is_one, sources)):
        raise InputError("compare takes corpora first: names, paths, or what pt.load_corpus returns.")
    loaded = [source if isinstance(source, Corpus) else corpora.load_corpus(source) for source in sources]
    if isinstance(corpus, Mapping):
        names = list(map(str, corpus))
    else:
        uses = Counter(each.name for each in loaded)
        names = [each.name + f" ({i})" * (uses[each.name] > 1) for i, each in enumerate(loaded, 1)]
    return [replace(each, name=name) for each, name in zip(loaded, names)]


def _enter(comparison: Comparison, label: str, runs: Sequence[Sequence[Any]], samples: list[Corpus]) -> None:
    """Enter a tagger's runs, by seed and then by fold. A mean over only some would mislead."""
    every: list[Run | str] = [run for folds in runs for run in folds]
    if errors := [run for run in every if isinstance(run, str)]:
        comparison.failed[label] = errors[0]
    elif reasons := [run.record.left_out for run in every if isinstance(run, Run) and run.record.left_out]:
        comparison.left_out[label] = reasons[0]
    else:
        (record, scores), *rest = (pool(folds, samples) for folds in runs)
        comparison.records[label], comparison.scores[label] = record, scores
        comparison.repeats[label] = [repeat for repeat, _ in rest]

"""Score a fitted tagger in a comparison without training it again."""

from dataclasses import replace
from itertools import compress

from postag_lib.corpora import Corpus
from postag_lib.errors import InputError
from postag_lib.evaluation.leakage import MAX_SEEN_TOKEN_FRACTION, find_seen_sentences
from postag_lib.study.engine import Run, one_line
from postag_lib.study.predictions import score_external_tags
from postag_lib.study.records import make_record
from postag_lib.study.samples import count_tokens
from postag_lib.study.timing import predict_timed
from postag_lib.taggers import Tagger
from postag_lib.taggers.core.validation import checked_tagged


def is_fitted(tagger: Tagger) -> bool:
    """Return whether `tagger` was trained, or loaded from a model file."""
    return hasattr(tagger, "tags_")


def check_leakage(label: str, tagger: Tagger, samples: list[Corpus]) -> int | None:
    """Raise `InputError` if `tagger` was trained on the test sentences of `samples`.

    Returns the number of seen sentences that are tolerated as repeats, or None if the model cannot tell.
    A sentence that also occurs in its sample's training split is not counted: every ranked tagger sees it.
    """
    held_out = []
    for sample in samples:
        repeated_ids = set(map(id, sample.repeated_test_sentences()))
        held_out += [sentence for sentence in sample.test if id(sentence) not in repeated_ids]
    if (is_seen := find_seen_sentences(tagger, held_out)) is None:
        return None
    seen = list(compress(held_out, is_seen))
    if count_tokens(seen) > MAX_SEEN_TOKEN_FRACTION * count_tokens(held_out):
        scope = ", and `folds` also scores the training split" * (len(samples) > 1)
        raise InputError(
            f"The model {label!r} was trained on {len(seen):,} of the {len(held_out):,} held-out sentences "
            f"of {samples[0].name}{scope}. Score it on other data, or compare an untrained tagger: "
            "its name, or its clone()."
        )
    return len(seen)


def score_fitted_tagger(tagger: Tagger, sample: Corpus) -> Run | str:
    """Score `tagger` on `sample.test`. Returns the error message if tagging fails."""
    try:
        predicted, timings = predict_timed(tagger, sample.test)
        scores = score_external_tags(sample, predicted)
        record = make_record(tagger, sample, scores)
    except Exception as error:  # One tagger's failure must not lose the others' results.
        return one_line(error)
    outside_data = tagger.outside_data or not tagger.counts_ <= checked_tagged(sample.train)[1]
    train_tokens = tagger.counts_.total()
    return Run(replace(record, timings=timings, outside_data=outside_data, train_tokens=train_tokens), scores)

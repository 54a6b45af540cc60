"""A notebook's one call: record its taggers' scores, or check them against the records."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from postag_lib.corpora import CORPUS_NAMES, Corpus, load_corpus
from postag_lib.errors import InputError, PostagError
from postag_lib.evaluation import evaluate
from postag_lib.study.comparison import Comparison
from postag_lib.study.identity import name_of
from postag_lib.study.records import Record, make_record
from postag_lib.study.results import RECORD_VARIABLE, Cell, corpus_facts, write_corpus_facts
from postag_lib.study.running import labelled
from postag_lib.taggers import Tagger


class RecordMismatchError(PostagError, AssertionError):
    """Under test, a fresh score does not agree with its record."""


def check(taggers: Tagger | Iterable[Tagger] | Comparison, corpus: Corpus) -> None:
    """Score trained taggers on the test split, or take a comparison's scores, and hold each to its record.

    Under the notebook runner this writes the record. Under pytest a mismatch is an error. Anywhere else,
    where people change settings, it is only shown.
    """
    if isinstance(taggers, Comparison):
        for name in taggers.trained_elsewhere:
            raise InputError(f"The model {name!r} was trained elsewhere, so the study has no record of it.")
        held = [_hold(record, taggers.taggers[name], corpus) for name, record in taggers.records.items()]
        if all(held):
            _confirm(
                "Each tagger's test accuracy", Path(Cell(corpus.name, "").name).parent, "within tolerance"
            )
        return
    for tagger in labelled(taggers).values():
        record = make_record(tagger, corpus, evaluate(tagger, corpus.test))
        record.corpus_checksum = vars(tagger).get("trained_on_", record.corpus_checksum)
        if _hold(record, tagger, corpus):
            closeness = f"within {100 * tagger.tolerance:g} points" if tagger.tolerance else "exactly"
            _confirm(f"{record.tagger}: test accuracy", Cell(corpus.name, record.tagger).name, closeness)


def within_tolerance(tagger: Tagger | type[Tagger], accuracy: float, recorded: float) -> bool:
    """Say whether two accuracies are as close as this tagger promises."""
    return abs(accuracy - recorded) <= tagger.tolerance + 1e-12


def _hold(fresh: Record, tagger: Tagger, corpus: Corpus) -> bool:
    cell = Cell(corpus.name, name_of(tagger))
    if folder := os.environ.get(RECORD_VARIABLE):
        _record(cell, fresh, corpus, Path(folder))
    elif mismatch := _mismatch(cell, fresh, tagger):
        if _under_test():
            raise RecordMismatchError(mismatch)
        print(mismatch)
        return False
    return True


def _confirm(subject: str, place: Path | str, closeness: str) -> None:
    # nbval holds a cell's output to what the runner left there, and a mismatch has been raised already.
    in_notebook = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if os.environ.get(RECORD_VARIABLE) or (_under_test() and in_notebook):
        print(f"{subject} is recorded in results/{place}.")
    else:
        print(f"{subject} agrees with results/{place} {closeness}.")


def _under_test() -> bool:
    return "PYTEST_VERSION" in os.environ  # Kernels that nbval starts inherit this from pytest.


def _record(cell: Cell, fresh: Record, corpus: Corpus, folder: Path) -> None:
    if reason := fresh.stale_because(cell.make_tagger(), corpus.checksum):
        raise InputError(
            f"The study records default settings on its own corpora. For {cell.tagger}, {reason}."
        )
    if corpus_facts(corpus.name).get("checksum") != fresh.corpus_checksum and _was_edited(corpus):
        raise InputError(f"This copy of {corpus.name} has been edited, so the study does not record it.")
    cell.write(fresh, folder)
    write_corpus_facts(corpus.name, corpus, folder)


def _was_edited(corpus: Corpus) -> bool:
    was_loaded = corpus.name in CORPUS_NAMES and bool(corpus.files)
    return was_loaded and load_corpus(corpus.name).checksum != corpus.checksum


def _mismatch(cell: Cell, fresh: Record, tagger: Tagger) -> str | None:
    accuracy, record = fresh.accuracy or 0, cell.stored()
    opening = f"{cell.tagger}: test accuracy is {accuracy:.2%}"
    if record is None or record.accuracy is None:
        return f"{opening}, but results/{cell.name} holds no score. `make study` records one."
    change = 100 * (accuracy - record.accuracy)
    gap = f"{opening}; results/{cell.name} has {record.accuracy:.2%} ({change:+.2f})"
    if reason := record.stale_because(tagger, fresh.corpus_checksum):
        return f"{gap}, and {reason}."
    if not within_tolerance(tagger, accuracy, record.accuracy):
        return f"{gap}, beyond the tolerance of {100 * tagger.tolerance:g} points."
    return None

"""The folder of committed records: where each lies, and whether it still holds."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from postag_lib.corpora import folders
from postag_lib.corpora.corpus import Corpus
from postag_lib.files import replacing
from postag_lib.study.comparison import Comparison
from postag_lib.study.records import Record
from postag_lib.study.samples import count_tokens
from postag_lib.taggers import Tagger, make_tagger, tagger_class, tagger_names

RESULTS_VARIABLE = "POSTAG_RESULTS"
#: Set by the notebook runner alone: the folder in which new records wait until their notebook succeeds.
RECORD_VARIABLE = "POSTAG_RECORD_TO"
NOT_RUN = "not run"
_GPU_SUFFIX = ".gpu.json"
#: The random states that the study trains each tagger under, where that is more than one.
STATES = {"penn": 5, "ewt": 3, "imst-morph": 3}
VARIANT_STATES = 3


def checkout() -> Path:
    """Find the study that the working directory lies in, else the one this package lies in."""
    return folders.checkout(Path.cwd()) or Path(__file__).parents[2]


def results_folder() -> Path:
    """Return the folder of records."""
    return Path(os.environ.get(RESULTS_VARIABLE) or checkout() / "results")


@dataclass(frozen=True)
class Cell:
    """One run of the study: a tagger with some settings, on a corpus or on a sample of it."""

    corpus: str
    tagger: str
    part: str = "main"
    label: str = ""
    settings: dict[str, Any] = field(default_factory=dict, hash=False)
    split: int | None = None
    train_tokens: int | None = None
    folds: int | None = None

    @property
    def name(self) -> str:
        """The record's place within the results folder."""
        rest = self.tagger if self.part == "main" else f"{self.part}/{self.tagger}-{self.label}"
        return f"{file_name(self.corpus)}/{rest}.json"

    def make_tagger(self) -> Tagger:
        """Make the untrained tagger."""
        return make_tagger(self.tagger, **self.settings)

    def repeats(self) -> list[Cell]:
        """List the cells that train a default tagger, or a variant, under the study's other states."""
        states = {"main": STATES.get(self.corpus, 1), "variants": VARIANT_STATES}.get(self.part, 1)
        part, prefix = ("states", "") if self.part == "main" else (self.part, f"{self.label}-")
        return [
            replace(
                self, part=part, label=f"{prefix}{state}", settings=self.settings | {"random_state": state}
            )
            for state in range(1, states if tagger_class(self.tagger).randomised else 1)
        ]

    def write(self, record: Record, folder: Path) -> None:
        """Put a record in its place. One made on a GPU lies beside the CPU's, and never replaces it."""
        path = folder / self.name
        record.write(path if record.device == "cpu" else path.with_suffix(_GPU_SUFFIX))

    def stored(self) -> Record | None:
        """Read the record: a current one before a stale one, and then the CPU's before a GPU's.

        A notebook that is recording sees its own new records.
        """
        places = filter(None, (os.environ.get(RECORD_VARIABLE), str(results_folder())))
        paths = product([Path(folder, self.name) for folder in places], (".json", _GPU_SUFFIX))
        found = [Record.read(file) for path, suffix in paths if (file := path.with_suffix(suffix)).exists()]
        if len(found) > 1:
            found.sort(key=lambda record: (bool(self.stale_because(record)), record.device != "cpu"))
        return found[0] if found else None

    def stale_because(self, record: Record) -> str | None:
        """Say what has changed since this cell's record was made, if anything has."""
        return record.stale_because(self.make_tagger(), corpus_facts(self.corpus).get("checksum"))

    def look_up(self) -> Record | str:
        """Return the record if it has scores that still hold, and otherwise the reason why not."""
        record = self.stored()
        if record is None:
            return NOT_RUN
        if reason := self.stale_because(record):
            return f"stale: {reason}"
        return record.left_out or record


def read_record(corpus: str, tagger: str) -> Record | None:
    """Return a default tagger's record on a named corpus, or None if it has no scores that still hold."""
    found = Cell(corpus, tagger).look_up()
    return found if isinstance(found, Record) else None


def recorded(corpus: str, stale: bool = False) -> Comparison:
    """Compare the taggers on a named corpus from their records alone. Nothing is trained or loaded.

    With `stale`, a tagger that has changed since its record was made keeps its row, which is marked.
    """
    return comparison_of(corpus, {name: Cell(corpus, name) for name in tagger_names()}, stale)


def comparison_of(corpus: str, cells: dict[str, Cell], stale: bool = False) -> Comparison:
    """Compare labelled cells that share a test set, from their records and those of their repeats."""
    facts = corpus_facts(corpus)
    comparison = Comparison(corpus, {}, overlap=facts.get("overlap"))
    for label, cell in cells.items():
        found, record = cell.look_up(), cell.stored()
        if isinstance(found, str):
            if not (stale and record and record.correct and record.corpus_checksum == facts.get("checksum")):
                comparison.left_out[label] = found
                continue
            comparison.stale[label] = found.removeprefix("stale: ")
        assert record is not None
        comparison.records[label], comparison.taggers[label] = record, cell.make_tagger()
        repeats = (repeat.stored() for repeat in cell.repeats())
        comparison.repeats[label] = [other for other in repeats if other and other.repeats(record)]
    return comparison


def corpus_facts(name: str) -> dict[str, Any]:
    """Return a corpus's checksum and sizes as the study last saw them, so that no one need load it."""
    path = results_folder() / _facts_name(name)
    return json.loads(path.read_bytes()) if path.exists() else {}


def write_corpus_facts(name: str, corpus: Corpus, folder: Path) -> None:
    """Note what a corpus now holds. Records made on other data become stale."""
    facts = {
        "checksum": corpus.checksum,
        "train_tokens": count_tokens(corpus.train),
        "test_tokens": count_tokens(corpus.test),
        "train_tags": len({tag for sentence in corpus.train for _, tag in sentence}),
        "overlap": len(corpus.repeated_test_sentences()),
    }
    with replacing(folder / _facts_name(name)) as temporary:
        temporary.write_text(json.dumps(facts, indent=2) + "\n")


def file_name(corpus: str) -> str:
    """Turn a corpus's name or path into one plain file name."""
    return re.sub(r"[^\w-]", "_", corpus)


def _facts_name(name: str) -> str:
    return f"{file_name(name)}.json"

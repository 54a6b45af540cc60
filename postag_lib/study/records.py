"""The record of one tagger on one corpus, and its file format."""

import json
import platform
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

from postag_lib.corpora.corpus import Corpus
from postag_lib.errors import ModelFileError, PostagError
from postag_lib.evaluation import Scores, units_of
from postag_lib.files import replacing
from postag_lib.study.identity import default_settings, inputs_of, name_of, settings_of
from postag_lib.study.samples import count_tokens
from postag_lib.study.timing import Timings, device_of, timings_of
from postag_lib.taggers import Tagger
from postag_lib.taggers.neural.pretrained import PretrainedTagger

FORMAT = 2  # Format 1 had no `inputs`.
_LIBRARIES = ("postag-lib", "numpy", "numba", "scikit-learn", "python-crfsuite", "torch", "transformers")


class RecordError(PostagError, ValueError):
    """A record cannot be read."""


@dataclass(kw_only=True)
class Record:
    """Test scores, and all that is needed to tell whether they still hold. It has no corpus text.

    `correct` and `total` count tokens in each of the `units` that tests resample. A tagger that does not
    suit the corpus has no scores, and `left_out` says why.
    """

    tagger: str
    corpus: str
    accuracy: float | None = None
    known_accuracy: float | None = None
    unknown_accuracy: float | None = None
    ambiguous_accuracy: float | None = None
    sentence_accuracy: float | None = None
    tokens: int = 0
    unknown_tokens: int = 0
    ambiguous_tokens: int = 0
    train_tokens: int
    left_out: str | None = None
    tagger_version: int
    settings: dict[str, Any]
    inputs: dict[str, str] = field(default_factory=dict)
    random_state: int | None
    outside_data: bool
    corpus_checksum: str
    device: str = "cpu"
    timings: Timings | None = None
    model_bytes: int | None = None
    libraries: dict[str, str] = field(default_factory=dict)
    units: str = ""
    correct: list[int] = field(default_factory=list, repr=False)
    total: list[int] = field(default_factory=list, repr=False)

    def stale_because(self, tagger: Tagger, corpus_checksum: str | None) -> str | None:
        """Say what has changed since the record was made. Without a checksum, the data is not judged."""
        if self.tagger_version != tagger.version:
            return f"the tagger's version went from {self.tagger_version} to {tagger.version}"
        # A setting that the record lacks was added later. A default that moves scores past the tolerance
        # needs a new version of the tagger, or its records run again.
        if changed := _changed(settings_of(tagger), default_settings(tagger) | self.settings):
            return f"the settings differ in {changed}"
        if changed := _changed(inputs_of(tagger), self.inputs):
            return f"the tagger's {changed} changed"
        if corpus_checksum not in (None, self.corpus_checksum):
            return "the corpus has changed"
        return None

    def repeats(self, other: Record) -> bool:
        """Say whether two runs differ in nothing but their random state. Either may lack a newer setting."""
        shared = self.settings.keys() & other.settings.keys() - {"random_state"}
        same = ("tagger_version", "inputs", "corpus_checksum", "total")
        return all(getattr(self, name) == getattr(other, name) for name in same) and all(
            self.settings[name] == other.settings[name] for name in shared
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the record as JSON values."""
        return {"format": FORMAT} | asdict(self)

    def write(self, path: Path) -> None:
        """Write the record, one field to a line so that changes read well."""
        lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in self.as_dict().items()]
        with replacing(path) as temporary:
            temporary.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Record:
        """Undo `as_dict`."""
        own = {name: value for name, value in fields.items() if name != "format"}
        own["timings"] = own["timings"] and Timings(**own["timings"])
        return cls(**own)

    @classmethod
    def read(cls, path: Path) -> Record:
        """Read what `write` wrote."""
        try:
            fields = json.loads(path.read_bytes())
            if (found := fields["format"]) <= FORMAT:
                return cls.from_dict(fields)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise RecordError(
                f"The record {path} is damaged ({error}). Delete it and run it again."
            ) from None
        raise RecordError(f"The record {path} is from a newer release (format {found}). Upgrade postag-lib.")


def make_record(tagger: Tagger, corpus: Corpus, scores: Scores) -> Record:
    """Record a trained tagger's scores on the corpus's test split."""
    encoder = {}
    if isinstance(tagger, PretrainedTagger) and tagger.revision_:
        encoder[tagger.encoder_] = tagger.revision_
    return Record(
        **_identity(tagger, corpus),
        **_measures(scores, corpus.documents.get("test")),
        device=device_of(tagger),
        timings=timings_of(tagger),
        model_bytes=_model_bytes(tagger),
        libraries={"python": platform.python_version(), **dict(_library_versions()), **encoder},
    )


def make_predictions_record(label: str, corpus: Corpus, scores: Scores) -> Record:
    """Record the scores of another system's predictions on the corpus's test split."""
    return Record(
        tagger=label,
        corpus=corpus.name,
        train_tokens=count_tokens(corpus.train),
        tagger_version=0,
        settings={},
        random_state=None,
        outside_data=False,
        corpus_checksum=corpus.checksum,
        **_measures(scores, corpus.documents.get("test")),
    )


def pool(runs: Sequence[tuple[Record, Scores]], folds: Sequence[Corpus]) -> tuple[Record, Scores]:
    """Score the folds of a cross-validation as one test set. Times and sizes are the first fold's."""
    if len(runs) == 1:
        return runs[0]
    parts = [scores for _, scores in runs]
    scores = Scores(
        [sentence for part in parts for sentence in part.gold],
        [tags for part in parts for tags in part.predicted],
        *(np.concatenate([getattr(p, name) for p in parts]) for name in ("correct", "unknown", "ambiguous")),
    )
    documents = [name for fold in folds for name in fold.documents.get("test", ())]
    return replace(runs[0][0], **_measures(scores, documents)), scores


def left_out_record(tagger: Tagger, corpus: Corpus, reason: str) -> Record:
    """Record that a tagger does not suit the corpus."""
    return Record(**_identity(tagger, corpus), left_out=reason)


def _identity(tagger: Tagger, corpus: Corpus) -> dict[str, Any]:
    return {
        "tagger": name_of(tagger),
        "corpus": corpus.name,
        "train_tokens": count_tokens(corpus.train),
        "tagger_version": tagger.version,
        "settings": settings_of(tagger),
        "inputs": inputs_of(tagger),
        "random_state": tagger.random_state,
        "outside_data": tagger.outside_data,
        "corpus_checksum": corpus.checksum,
    }


def _measures(scores: Scores, documents: Sequence[str] | None) -> dict[str, Any]:
    kind, units = units_of(len(scores.gold), documents)
    correct, total = scores.counts(units)
    return scores.as_dict() | {"units": kind, "correct": correct.tolist(), "total": total.tolist()}


def _changed(now: dict[str, Any], then: dict[str, Any]) -> str:
    return ", ".join(name for name in sorted(now | then) if now.get(name, ...) != then.get(name, ...))


def _model_bytes(tagger: Tagger) -> int | None:
    with tempfile.TemporaryDirectory() as folder, suppress(ModelFileError):
        tagger.save(path := Path(folder, "model"))
        return path.stat().st_size
    return None


def _library_versions() -> Iterator[tuple[str, str]]:
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            yield name, version(name)

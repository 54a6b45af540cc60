"""The result of a comparison: the ranking, its statistics, and its printed forms."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from postag_lib.errors import unknown_name
from postag_lib.evaluation import Difference, Equivalence, Ranking, Scores, equivalence, rank
from postag_lib.evaluation.scores import MEASURES
from postag_lib.evaluation.significance import ALPHA, can_tell_apart, holm
from postag_lib.study import export
from postag_lib.study.records import Record
from postag_lib.taggers import Tagger

COSTS = ("train_seconds", "tokens_per_second", "model_megabytes")
_COLUMNS = ("accuracy", "low", "high", "group", *MEASURES[1:], *COSTS, "outside_data", "sd", "runs")
_SHARES = ("low", "high", "sd", *MEASURES)
_FEW_DOCUMENTS = 5


@dataclass(eq=False, repr=False)
class Comparison:
    """Taggers ranked on one test set.

    `records` and `scores` are of each tagger's first run, and `repeats` has the records of any others.
    `scores` holds every predicted tag, unless the comparison was read from records. `left_out` and `failed`
    say why a tagger has no row, and `stale` why a row may be out of date. `overlap` counts the test
    sentences that also occur in training. A row that is not in `taggers` is another system's predictions.
    """

    corpus: str
    records: dict[str, Record]
    left_out: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    scores: dict[str, Scores] = field(default_factory=dict)
    overlap: int | None = None
    repeats: dict[str, list[Record]] = field(default_factory=dict)
    stale: dict[str, str] = field(default_factory=dict)
    taggers: dict[str, Tagger] = field(default_factory=dict)
    split: str = "test"
    folds: int | None = None
    margin: float | None = None
    #: How a corpus of test data alone was split.
    own_split: str | None = None
    #: The taggers that were passed already fitted. Each maps to the number of held-out sentences that it was
    #: trained on, or to None if its model file does not record them.
    trained_elsewhere: dict[str, int | None] = field(default_factory=dict)

    def runs(self, name: str) -> list[Record]:
        """List the records of a tagger's runs, one for each random state."""
        if name not in self.records:
            raise unknown_name("ranked tagger", name, self.records)
        return [self.records[name], *self.repeats.get(name, ())]

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each tagger, best first: means over its runs. Timings on shared cores are NaN."""
        names = pd.Index(list(self._ranking.intervals), name="tagger")
        table = pd.DataFrame([self._row(name) for name in names], names, list(_COLUMNS))
        return table.astype(dict.fromkeys((*_SHARES, *COSTS), float) | {"outside_data": bool, "runs": int})

    @cached_property
    def differences(self) -> pd.DataFrame:
        """One row for each pair, the better tagger first. The p-values are corrected for all the pairs."""
        rows = [(*found, found.significant) for found in self._ranking.differences]
        return pd.DataFrame(rows, columns=[*Difference._fields, "significant"])

    def difference(self, first: str, second: str) -> Difference:
        """Return the accuracy of `first` minus that of `second`, with its interval and corrected p-value."""
        self.runs(first), self.runs(second)
        for found in self._ranking.differences:
            if {found.first, found.second} == {first, second}:
                return found if found.first == first else found.reversed()
        return Difference(first, second, 0.0, 0.0, 0.0, 1.0)

    def equivalence(self, first: str, second: str, margin: float) -> Equivalence:
        """Test whether two taggers are within `margin` of each other: 0.003 is three tenths of a point."""
        return equivalence(self._hits(first), self._hits(second), self.records[first].total, margin)

    @property
    def best(self) -> list[str]:
        """The most accurate tagger, and any whose accuracy prints the same."""
        rounded = (100 * self.table["accuracy"]).map("{:.2f}".format)
        return [name for name, text in rounded.items() if text == rounded.iloc[0]]

    def frontier(self, cost: str = "tokens_per_second") -> list[str]:
        """List the taggers that no other beats on both accuracy and this column of `table`, best first."""
        if cost not in COSTS:
            raise unknown_name("cost", cost, COSTS)
        spent = self.table[cost].dropna() * (-1 if cost == "tokens_per_second" else 1)
        return list(spent.index[spent <= spent.cummin()])

    @property
    def shortlist(self) -> list[str]:
        """The frontier of tagging speed, and the best of each family with and without external data."""
        families = [self.taggers[name].family if name in self.taggers else name for name in self.table.index]
        groups = self.table[["outside_data"]].assign(family=families)
        chosen = {*self.frontier(), *groups.drop_duplicates().index}
        return [name for name in self.table.index if name in chosen]

    @property
    def labels(self) -> dict[str, str]:
        """Each ranked tagger's name with its marks: * for outside data, and † for a stale record."""
        marked = self.table["outside_data"].items()
        return {name: name + "*" * outside + "†" * (name in self.stale) for name, outside in marked}

    @property
    def remarks(self) -> dict[str, str]:
        """What is to be said beside a tagger's name, such as that it is a hybrid."""
        said = {name: self.taggers[name].note if name in self.taggers else "" for name in self.records}
        for name in said.keys() & self.trained_elsewhere.keys():
            said[name] = "; ".join(filter(None, ["trained elsewhere", said[name]]))
        given = [name for name in self.scores if name not in self.taggers]
        return {name: text for name, text in said.items() if text} | dict.fromkeys(given, "tagged elsewhere")

    @property
    def summary(self) -> pd.DataFrame:
        """The ranking as people read it, in per cent."""
        table = self.table
        columns = {"Tagger": pd.Series(self.labels), "Accuracy": 100 * table["accuracy"]}
        if self._is_repeated:
            columns |= {"SD": 100 * table["sd"], "Runs": table["runs"]}
        columns |= {
            "95% interval": pd.Series({name: self._interval(name) for name in table.index}),
            "Group": table["group"],
            "Unknown": 100 * table["unknown_accuracy"],
            "Train (s)": table["train_seconds"],
            "Tokens/s": table["tokens_per_second"].round().astype("Int64"),
        }
        if self.remarks:
            columns["Note"] = pd.Series(self.remarks).reindex(table.index, fill_value="")
        return pd.DataFrame(columns, table.index).reset_index(drop=True)

    @property
    def cells(self) -> dict[str, str]:
        """Each tagger's result in one cell: accuracy, standard deviation over runs, and 95% interval."""
        return {
            name: f"{100 * row['accuracy']:.2f}"
            + f" ± {100 * row['sd']:.2f}" * (row["runs"] > 1)
            + f" ({self._interval(name)})"
            for name, row in self.table.iterrows()
        }

    @property
    def sheet(self) -> pd.DataFrame:
        """`table` for a spreadsheet: shares to four places, the best marked, and notes for any tagger."""
        table = self.table.round(dict.fromkeys(_SHARES, 4) | dict.fromkeys(COSTS, 2)).astype(
            {"runs": "Int64"}
        )
        stale = {name: f"stale: {reason}" for name, reason in self.stale.items()}
        table = table.assign(best=table.index.isin(self.best)).reindex([*table.index, *self._unranked])
        return table.assign(note=pd.Series(self.remarks | stale | self._unranked, dtype=str)).rename_axis(
            "tagger"
        )

    @property
    def notes(self) -> list[str]:
        """What a reader of the ranking needs to know."""
        return [*self._legend(), *self.caveats] if self.records else self.caveats

    @property
    def scope(self) -> str:
        """What was scored."""
        tokens = next(iter(self.records.values())).tokens
        if not self.folds:
            return f"the {tokens:,} {self.split} tokens of {self.corpus}"
        which = "training and dev " * (self.split == "dev")
        return f"the {tokens:,} {which}tokens of {self.corpus}, in {self.folds} folds"

    @property
    def caveats(self) -> list[str]:
        """The notes that bear on the accuracies, in whichever table they stand."""
        reasons = {f"† {name}": f"stale: {reason}" for name, reason in self.stale.items()} | self._unranked
        names_by_reason: dict[str, list[str]] = {}
        for name, reason in reasons.items():
            names_by_reason.setdefault(reason, []).append(name)
        notes = [*self._notes_on_text(), *self._notes_on_runs()] if self.records else []
        return notes + [f"{', '.join(names)}: {reason}" for reason, names in names_by_reason.items()]

    def to_csv(self) -> str:
        """Return `sheet` as CSV."""
        return export.to_csv(self.sheet)

    def to_latex(self) -> str:
        """Return `summary` as a LaTeX table, with the best in bold and the notes as comments."""
        best = [(place, "Accuracy") for place in range(len(self.best))]
        return export.to_latex(self.summary, bold=best, notes=self.notes)

    def to_json(self) -> str:
        """Return the ranking unrounded, every difference, and the reasons for any tagger's absence."""
        ranking = self.table.reset_index().to_json(orient="records", double_precision=15)
        content = {
            "corpus": self.corpus,
            "split": self.split,
            "folds": self.folds,
            "ranking": json.loads(ranking),
            "runs": {name: [run.accuracy for run in self.runs(name)] for name in self.table.index},
            "differences": json.loads(self.differences.to_json(orient="records", double_precision=15)),
            "trained_elsewhere": list(self.trained_elsewhere),
            "left_out": self.left_out,
            "failed": self.failed,
            "test_sentences_in_training": self.overlap,
            "notes": self.notes,
        }
        return json.dumps(content, indent=2, ensure_ascii=False)

    def __repr__(self) -> str:
        return "\n".join([export.to_text(self.summary), "", *self.notes] if self.records else self.notes)

    def _repr_html_(self) -> str:
        notes = "<br>\n".join(map(export.html_text, self.notes))
        return f"{export.to_html(self.summary) if self.records else ''}\n<p>{notes}</p>"

    def _legend(self) -> Iterator[str]:
        first = next(iter(self.records.values()))
        yield f"Accuracy (%) on {self.scope}, and on unknown words alone. Times are for one thread."
        yield (
            "Taggers that share a letter cannot be told apart: paired test over "
            f"{len(first.total):,} {first.units}, at 5%, corrected for the number of pairs."
        )
        if self._is_repeated:
            yield "Scores are means over the runs, and SD is their standard deviation."
        if any(record.timings and record.timings.shared_cores for record in self.records.values()):
            yield "A time is left blank where the run shared its processor cores with other work."

    def _notes_on_text(self) -> Iterator[str]:
        first = next(iter(self.records.values()))
        if self.own_split:
            yield self.own_split
        if not can_tell_apart(sum(map(bool, first.total)), len(self.records)):
            yield f"The {self.split} split is too small for this test to tell any two taggers apart."
        elif first.units == "documents" and 2 * sum(sorted(first.total)[-_FEW_DOCUMENTS:]) > first.tokens:
            share = sum(sorted(first.total)[-_FEW_DOCUMENTS:]) / first.tokens
            yield f"{_FEW_DOCUMENTS} documents hold {share:.0%} of the tokens, so only wide gaps can be told."
        if self.margin:
            best, *rest = self.table.index
            p_values = holm(np.array([self.equivalence(name, best, self.margin).p_value for name in rest]))
            close = ", ".join(name for name, p_value in zip(rest, p_values) if p_value <= ALPHA) or "none"
            yield f"Shown to be within {100 * self.margin:g} points of {best}, by equivalence tests: {close}."
        if self.overlap:
            yield f"Test sentences that also occur in training: {self.overlap:,}."

    def _notes_on_runs(self) -> Iterator[str]:
        if self._is_repeated:
            yield "Intervals and tests cover both the scored text's luck and that of training."
        random = [name for name in self.records if name in self.taggers and self.taggers[name].randomised]
        if once := [
            name for name in random if not (self.repeats.get(name) or name in self.trained_elsewhere)
        ]:
            yield f"Trained once, so the luck of training is not covered: {', '.join(once)}."
        if self.table["outside_data"].any():
            yield "* Also learns from outside data."
        if on_gpu := [f"{name} ({r.device})" for name, r in self.records.items() if r.device != "cpu"]:
            yield f"Not run on a CPU: {', '.join(on_gpu)}."
        for name, scores in self.scores.items():
            if name not in self.taggers and scores.accuracy == 1:
                yield f"{name} has the corpus's own tags. Was the gold column read?"
            if name in self.trained_elsewhere or name not in self.taggers:
                yield from self._generate_external_notes(name, scores)

    def _generate_external_notes(self, name: str, scores: Scores) -> Iterator[str]:
        if (seen_count := self.trained_elsewhere.get(name, 0)) is None:
            yield f"The model file of {name} does not record its training sentences, so leakage is possible."
        elif seen_count:
            yield f"Held-out sentences that {name} was trained on: {seen_count:,}."
        gold_tags = {tag for sentence in scores.gold for _, tag in sentence}
        predicted = Counter(chain.from_iterable(scores.predicted))
        absent = Counter({tag: count for tag, count in predicted.items() if tag not in gold_tags})
        if 2 * absent.total() > predicted.total():
            [(tag, _)] = absent.most_common(1)
            fraction = absent.total() / predicted.total()
            yield f"{name} gives {fraction:.0%} of the tokens a tag that the gold data lacks, such as {tag}."

    @property
    def _is_repeated(self) -> bool:
        return any(self.repeats.values())

    @property
    def _unranked(self) -> dict[str, str]:
        return self.left_out | {name: f"failed: {error}" for name, error in self.failed.items()}

    @cached_property
    def _ranking(self) -> Ranking:
        if not self.records:
            return Ranking({}, [], {})
        total = next(iter(self.records.values())).total
        return rank({name: self._hits(name) for name in self.records}, total)

    def _hits(self, name: str) -> list[list[int]]:
        return [record.correct for record in self.runs(name)]

    def _interval(self, name: str) -> str:
        low, high = self._ranking.intervals[name]
        return "–" if math.isnan(low) else f"{100 * low:.2f}–{100 * high:.2f}"

    def _row(self, name: str) -> dict[str, Any]:
        runs = self.runs(name)
        measured = pd.DataFrame([[getattr(run, m) for m in MEASURES] for run in runs], None, MEASURES, float)
        row = measured.mean().to_dict() | {"sd": measured["accuracy"].std(), "runs": len(runs)}
        row["low"], row["high"] = self._ranking.intervals[name]
        row["group"] = self._ranking.groups[name]
        row["outside_data"] = runs[0].outside_data
        row["model_megabytes"] = runs[0].model_bytes and runs[0].model_bytes / 1e6
        # The study's repeats may be older than its first runs, so the times are the first run's.
        if (timings := runs[0].timings) and not timings.shared_cores:
            row["train_seconds"], row["tokens_per_second"] = timings.train_seconds, timings.tokens_per_second
        return row

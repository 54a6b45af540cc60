"""Comparisons of the same taggers on several corpora, side by side."""

import json
from collections.abc import Iterator, Mapping

import pandas as pd

from postag_lib.errors import unknown_name
from postag_lib.study import export
from postag_lib.study.comparison import Comparison


class Comparisons(Mapping[str, Comparison]):
    """A `Comparison` under each corpus's name, and tables of them all."""

    def __init__(self, by_corpus: Mapping[str, Comparison]) -> None:
        self._by_corpus = dict(by_corpus)

    def __getitem__(self, corpus: str) -> Comparison:
        if corpus not in self._by_corpus:
            raise KeyError(str(unknown_name("corpus", corpus, self._by_corpus)))
        return self._by_corpus[corpus]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_corpus)

    def __len__(self) -> int:
        return len(self._by_corpus)

    @property
    def table(self) -> pd.DataFrame:
        """One row for each corpus and tagger."""
        return self._stacked("table")

    @property
    def differences(self) -> pd.DataFrame:
        """One row for each corpus and pair of taggers. The p-values are corrected within each corpus."""
        return self._stacked("differences").droplevel(1).reset_index()

    @property
    def summary(self) -> pd.DataFrame:
        """Taggers by corpora, as people read it: accuracy in per cent, its spread and its interval."""
        columns = {corpus: each.cells for corpus, each in self.items()}
        names = {name: shown for each in self.values() for name, shown in each.labels.items()}
        accuracy = self.table["accuracy"].groupby("tagger", sort=False).agg(["count", "mean"])
        order = accuracy.sort_values(["count", "mean"], ascending=False).index
        return pd.DataFrame(columns, order).rename(index=names).rename_axis("Tagger")

    @property
    def notes(self) -> list[str]:
        """What a reader of the tables needs to know."""
        corpora_by_note: dict[str, list[str]] = {}
        for corpus, each in self.items():
            for note in [*each.caveats, *(f"{name}: {remark}." for name, remark in each.remarks.items())]:
                corpora_by_note.setdefault(note, []).append(corpus)
        scopes = "; ".join(each.scope for each in self.values() if each.records)
        return [
            f"Accuracy (%) on {scopes}.",
            "Each cell has the mean over runs, ± their standard deviation, and the 95% interval.",
            *(
                note if len(where) == len(self) else f"{', '.join(where)}: {note}"
                for note, where in corpora_by_note.items()
            ),
        ]

    def to_csv(self) -> str:
        """Return `table` as CSV, rounded, with the best on each corpus marked."""
        return export.to_csv(self._stacked("sheet"))

    def to_latex(self) -> str:
        """Return `summary` as a LaTeX table, with each corpus's best in bold and the notes as comments."""
        best = [(each.labels[name], corpus) for corpus, each in self.items() for name in each.best]
        return export.to_latex(self.summary, bold=best, notes=self.notes)

    def to_json(self) -> str:
        """Return a list of what each comparison's `to_json` holds."""
        return json.dumps(
            [json.loads(each.to_json()) for each in self.values()], indent=2, ensure_ascii=False
        )

    def __repr__(self) -> str:
        return "\n\n".join(
            [*(f"{name}\n{each}" for name, each in self.items()), export.to_text(self.summary)]
        )

    def _repr_html_(self) -> str:
        notes = "<br>\n".join(map(export.html_text, self.notes))
        return f"{export.to_html(self.summary)}\n<p>{notes}</p>"

    def _stacked(self, table: str) -> pd.DataFrame:
        return pd.concat({corpus: getattr(each, table) for corpus, each in self.items()}, names=["corpus"])

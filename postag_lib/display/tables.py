"""Tables in which words and tags stay text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from postag_lib.evaluation import Scores, evaluate
from postag_lib.evaluation.scores import MEASURES
from postag_lib.sentences import TaggedSentence
from postag_lib.study import export
from postag_lib.study.running import labelled
from postag_lib.taggers import Tagger

Taggers = Tagger | Iterable[Tagger] | Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class View:
    """Something to look at: HTML in a notebook, plain text anywhere else."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def table(
    values: pd.DataFrame | pd.Series, percent: Iterable[Any] = (), digits: int = 2, index: bool = True
) -> View:
    """Show a table. The columns in `percent`, and those named "...accuracy", go from 0..1 to per cent."""
    frame = pd.DataFrame(values).copy()
    if not len(frame):
        return View("Nothing to show.", "<p>Nothing to show.</p>")
    shares = {*percent, *(name for name in frame if str(name).endswith("accuracy"))}
    for name in shares:
        frame[name] = 100 * frame[name].astype(float)
    frame.columns = pd.Index([_heading(name) + " (%)" * (name in shares) for name in frame])
    if not index:
        frame = frame.reset_index(drop=True)
    return View(export.to_text(frame, digits), export.to_html(frame, digits))


def score_table(taggers: Taggers, sentences: list[TaggedSentence]) -> View:
    """Show trained taggers' accuracy on all words, on known, unknown and ambiguous ones, and on sentences.

    A dict may also hold `Scores` on the same sentences.
    """
    rows = {}
    for label, source in by_label(taggers).items():
        scores = source if isinstance(source, Scores) else evaluate(source, sentences)
        outside = isinstance(source, Tagger) and source.outside_data
        rows[label + " (outside data)" * outside] = [getattr(scores, name) for name in MEASURES]
    columns = ["All words", "Known", "Unknown", "Ambiguous", "Whole sentences"]
    return table(pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("Tagger"), columns)


def confusions(scores: Scores, n: int = 8) -> View:
    """Show the commonest confusions."""
    headings = {"gold": "Corpus's tag", "predicted": "Tagger's tag", "count": "Tokens", "words": "Such as"}
    return table(scores.confusions(n).rename(columns=headings))


def bullets(lines: Iterable[str]) -> View:
    """Show sentences that were put together from results, as a list."""
    lines = list(lines)
    items = "".join(f"<li>{export.html_text(line)}</li>\n" for line in lines)
    return View("\n".join(f"- {line}" for line in lines), f"<ul>\n{items}</ul>")


def by_label(taggers: Taggers) -> dict[str, Any]:
    """Label one tagger or several. A dict has its labels already."""
    return dict(taggers) if isinstance(taggers, Mapping) else labelled(taggers)


def _heading(name: Any) -> str:
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name).replace("_", " ")

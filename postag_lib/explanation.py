"""Why a tagger chose its tags, as plain values. `display` draws them."""

from dataclasses import dataclass
from typing import NamedTuple

from postag_lib.sentences import TaggedSentence

Row = tuple[str | float, ...]


class Evidence(NamedTuple):
    """A table with some rows for each word. In a trellis, `path` has each word's chosen row."""

    title: str
    columns: tuple[str, ...]
    rows: list[list[Row]]
    path: list[int] | None = None


@dataclass(repr=False)
class Explanation:
    """What `Tagger.explain` returns. It prints as text, and shows as a figure or table in a notebook."""

    tagged: TaggedSentence
    evidence: list[Evidence]

    def __repr__(self) -> str:
        from postag_lib.display import explanations

        return explanations.as_text(self)

    def _repr_html_(self) -> str:
        from postag_lib.display import explanations

        return explanations.as_html(self)

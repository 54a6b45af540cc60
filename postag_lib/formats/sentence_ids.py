"""Columns that delimit a table's sentences and documents: IDs that change, and positions that restart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from typing import Any, Self

from postag_lib.formats.base import ParseError, check_length
from postag_lib.formats.column_kinds import Kind, classify_column, parse_position
from postag_lib.formats.rows import BREAK, Break, Row
from postag_lib.sentences import MAX_SENTENCE_TOKENS

_MAX_MEAN_LENGTH = 80  # IDs that span more tokens, on average, are those of documents.


@dataclass
class IdColumns:
    """The indices of the columns of each kind."""

    documents: list[int] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    #: The most sentence boundaries that one of them shows in the sample.
    boundary_count: int = 0

    @classmethod
    def detect(cls, columns: list[list[str]], word: int, tags: Iterable[int]) -> Self:
        """Classify every column of a sample but the words and the tags."""
        ids = cls()
        for i in sorted(set(range(len(columns))) - {word, *tags}):
            kind = classify_column(columns[i], columns[word] if i > word else None)
            count = len(list(groupby(filter(None, columns[i])))) - 1 if kind is Kind.GROUPS else 0
            if kind is Kind.POSITIONS:
                numbers = [number for number in map(parse_position, columns[i]) if number is not None]
                count = sum(after <= min(before, 1) for before, after in pairwise(numbers))
            if count and len(columns[i]) <= _MAX_MEAN_LENGTH * (count + 1):
                (ids.positions if kind is Kind.POSITIONS else ids.sentences).append(i)
                ids.boundary_count = max(ids.boundary_count, count)
            elif kind is Kind.GROUPS and i < word:
                ids.documents = ids.documents or [i]
        return ids

    def add_breaks(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Add a break where an ID changes or a position restarts. A blank ID is that of the row above."""
        last_ids = dict.fromkeys(self.documents + self.sentences, "")
        last_positions = dict.fromkeys(self.positions, -1)
        for line, cells in rows:
            if isinstance(cells, list):
                for i, last_id in last_ids.items():
                    if (value := cells[i].strip()) not in ("", last_id):
                        last_ids[i] = value
                        yield line, Break(value) if i in self.documents else BREAK
                for i, last_position in last_positions.items():
                    if (position := parse_position(cells[i].strip())) is not None:
                        last_positions[i] = position
                        if position <= min(last_position, 1):
                            yield line, BREAK
            yield line, cells

    def restore_order(self, rows: Iterable[Any], column: int, is_sequential: bool) -> Iterator[Row]:
        """Undo a sort, by the positions in `column`. `is_sequential` says that the sentence IDs ascended."""
        runs: list[tuple[str, list[Any], list[float]]] = []  # Each has one ID, its rows and their positions.
        get_id = itemgetter(*self.documents, *self.sentences)
        for key, group in groupby((row for row in rows if type(row[1]) is list), lambda row: get_id(row[1])):
            run = list(islice(group, MAX_SENTENCE_TOKENS + 1))
            if not runs or run[0][1][self.sentences[0]].strip():  # A blank ID is that of the row above.
                runs.append((str(key), [], []))
            _, run_rows, positions = runs[-1]
            run_rows += run
            for _, cells in run:  # An inserted row may have no position.
                position = _parse_number(cells[column])
                positions.append(position if position is not None else positions[-1] if positions else 0)
            check_length(run_rows[0][0], len(run_rows))
        # Concatenated files repeat their IDs, but their positions restart or run on.
        if all(positions == sorted(positions) for _, _, positions in runs) and (
            not is_sequential
            if len({key for key, _, _ in runs}) == len(runs)
            else all(run[2][0] <= 1 for run in runs)
            or all(a[2][-1] + 1 == b[2][0] for a, b in pairwise(runs))
        ):
            return chain.from_iterable(run_rows for _, run_rows, _ in runs)
        ordered: list[Row] = []
        for _, same_id in groupby(sorted(runs, key=lambda run: _get_sort_key(run[0])), itemgetter(0)):
            tokens = sorted(
                chain.from_iterable(zip(positions, run_rows) for _, run_rows, positions in same_id)
            )
            for (a, (above, _)), (b, (line, cells)) in pairwise(tokens):
                if a == b and line != above + 1:
                    cause = f"sentence {cells[self.sentences[0]]} has position {b:g} here and on line {above}"
                    raise ParseError(line, cause)
            ordered += map(itemgetter(1), tokens)
        return iter(ordered)


@lru_cache(1 << 12)
def _parse_number(cell: str) -> float | None:
    return float(cell) if re.fullmatch(r" *[0-9]+(\.[0-9]+)? *", cell) else None


def _get_sort_key(text: str) -> list[str]:
    """Sort `s2` before `s10`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]

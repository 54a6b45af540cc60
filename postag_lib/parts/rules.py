"""Transformation rules: how they are held, matched against a text, and put into words."""

from typing import Any, NamedTuple

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.parts.candidates import Candidates
from postag_lib.parts.saving import checked
from postag_lib.parts.tagset import Tagset
from postag_lib.parts.templates import MOST_FACTS, TAG, Reads, Templates, readable
from postag_lib.parts.text import BOUNDARY, Text

# A rule is one row: change OLD to NEW where TEMPLATE's facts have the VALUES. GAIN is what it earned.
OLD, NEW, TEMPLATE, GAIN, VALUES = range(5)
RULE_SIZE = VALUES + MOST_FACTS


class Rule(NamedTuple):
    """Change `old` to `new` where all the conditions hold. In training it fixed `gain` more than it broke."""

    old: str
    new: str
    conditions: dict[str, str]
    gain: int

    def __str__(self) -> str:
        return f"{self.old} -> {self.new} if " + " and ".join(map("=".join, self.conditions.items()))


class RuleList(NamedTuple):
    """Rules in order, as the rows of `table`."""

    templates: Templates
    table: np.ndarray

    def in_words(self, text: Text, candidates: Candidates) -> list[Rule]:
        """Write the rules out. Keys cannot be turned back into letters, so `text` must have their words."""
        names, described = text.tagset.names, []
        for old, new, t, gain, *values in self.table.tolist():
            conditions = {}
            for fact, column, value in zip(
                self.templates.names[t].split(), self.templates.reads.columns[t], values
            ):
                word = "" if column == TAG else text.words[np.argmax(candidates.facts[:, column] == value)]
                conditions[fact] = readable(column, value, word, names)
            described.append(Rule(names[old], names[new], conditions, gain))
        return described

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> RuleList:
        templates = Templates.of(state["templates"], for_rules=True)
        table = checked(state["table"], np.int64, None, RULE_SIZE)
        checked(table[:, [OLD, NEW]], np.int64, None, 2, least=0, below=len(tagset))
        checked(table[:, TEMPLATE], np.int64, None, least=0, below=len(templates.names))
        return cls(templates, table)


class Draft(NamedTuple):
    """A text with `tags` that rules may change. Tag `t` may go at `positions[starts[t]:starts[t + 1]]`."""

    tags: np.ndarray
    candidates: Candidates
    reads: Reads
    starts: np.ndarray
    positions: np.ndarray
    found: np.ndarray

    @classmethod
    def of(cls, tags: np.ndarray, candidates: Candidates, templates: Templates) -> Draft:
        """Prepare a text for rules that follow `templates`."""
        return cls(
            tags, candidates, templates.reads, *_index(candidates, tags), np.empty(len(tags), np.int32)
        )


@inlined
def value_at(facts: np.ndarray, ids: np.ndarray, tags: np.ndarray, i: int, column: int) -> int:
    """Read a column at a position."""
    return tags[i] if column == TAG else facts[ids[i], column]


@inlined
def matches(rule: np.ndarray, draft: Draft) -> np.ndarray:
    """List the positions where a rule applies, in order. The next call overwrites the list."""
    tags, (ids, facts, _, _, _), (_, sizes, columns, firsts, lasts), starts, positions, found = draft
    old, new, t = rule[OLD], rule[NEW], rule[TEMPLATE]
    # Each test filters the list without a branch, as the processor could not predict one.
    n = 0
    for entry in range(starts[new], starts[new + 1]):
        found[n] = positions[entry]
        n += tags[positions[entry]] == old
    for k in range(sizes[t]):
        column, value, first, last = columns[t, k], rule[VALUES + k], firsts[t, k], lasts[t, k]
        kept = 0
        for j in range(n):
            i = found[j]
            holds = value_at(facts, ids, tags, i + first, column) == value
            for offset in range(first + 1, last + 1):
                holds |= value_at(facts, ids, tags, i + offset, column) == value
            found[kept] = i
            kept += holds
        n = kept
    return found[:n]


@compiled
def _index(candidates: Candidates, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ids, _, sizes, options, _ = candidates
    starts = np.zeros(options[BOUNDARY, 0] + 3, np.int64)
    for i, w in enumerate(ids):
        if sizes[w] > 1 or options[w, 0] != tags[i]:
            for k in range(sizes[w]):
                starts[options[w, k] + 2] += 1
    for tag in range(1, len(starts)):
        starts[tag] += starts[tag - 1]
    positions = np.empty(starts[-1], np.int32)
    for i, w in enumerate(ids):
        if sizes[w] > 1 or options[w, 0] != tags[i]:
            for k in range(sizes[w]):
                positions[starts[options[w, k] + 1]] = i
                starts[options[w, k] + 1] += 1
    return starts, positions

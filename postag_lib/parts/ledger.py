"""Every possible rule's gain (mistakes fixed less mistakes made), kept up to date as tags change.

A rule changes few tags, and only the positions near those need counting again.
"""

import heapq
from typing import NamedTuple

import numpy as np

from postag_lib.compiling import compiled, int64
from postag_lib.parts.keys import mix, slot_of, with_room
from postag_lib.parts.rules import RULE_SIZE, Draft, value_at
from postag_lib.parts.templates import MOST_FACTS
from postag_lib.parts.text import PADDING

_GAIN, _QUEUED = 0, 1  # A rule's gain, and the gain under which it waits in the queue.


class Ledger(NamedTuple):
    """The first `n` of `keys` are rules, with their `gains`. Those that gain `least` or more are queued.

    The queue holds (-gain, template, rule number, old, new, three values): the earlier template wins a tie.
    """

    keys: np.ndarray
    slots: np.ndarray
    gains: np.ndarray
    n: int
    queue: list[tuple[int, int, int, int, int, int, int, int]]
    least: int


@compiled
def count_gains(draft: Draft, gold: np.ndarray, least: int) -> Ledger:
    """Work out the gain of every rule that would change a tag of the draft."""
    keys, slots = with_room(np.empty(0, np.int64), int64(1 << 12))
    queue = [(0, 0, 0, 0, 0, 0, 0, 0)][:0]
    ledger = Ledger(keys, slots, np.zeros((len(keys), 2), np.int32), int64(0), queue, least)
    # Right tags first: with the objections already counted, few rules reach the queue.
    ledger = _tally(ledger, draft, gold, np.flatnonzero(draft.tags == gold), int64(1))
    return _tally(ledger, draft, gold, np.flatnonzero(draft.tags != gold), int64(1))


@compiled
def best_rule(ledger: Ledger) -> np.ndarray:
    """Take out the rule with the highest gain. If none gains enough, return one that gains nothing."""
    while ledger.queue:
        queued, template, number, old, new, a, b, c = heapq.heappop(ledger.queue)
        row = ledger.gains[number]
        if row[_QUEUED] != -queued:  # It was queued again since, with a higher gain.
            continue
        row[_QUEUED] = 0
        if row[_GAIN] >= -queued:
            return np.array((old, new, template, -queued, a, b, c))
        if row[_GAIN] >= ledger.least:
            row[_QUEUED] = row[_GAIN]
            heapq.heappush(ledger.queue, (-int64(row[_GAIN]), template, number, old, new, a, b, c))
    return np.zeros(RULE_SIZE, np.int64)


@compiled
def retag(ledger: Ledger, draft: Draft, gold: np.ndarray, positions: np.ndarray, tag: int) -> Ledger:
    """Give some positions of the draft a new tag, and return the ledger brought up to date."""
    near, n_near, after = np.empty(len(positions) * (2 * PADDING + 1), np.int64), 0, 0
    for changed in positions:
        for i in range(max(after, changed - PADDING), changed + PADDING + 1):
            near[n_near], after = i, i + 1
            n_near += 1
    ledger = _tally(ledger, draft, gold, near[:n_near], int64(-1))
    for changed in positions:
        draft.tags[changed] = tag
    return _tally(ledger, draft, gold, near[:n_near], int64(1))


@compiled
def _tally(ledger: Ledger, draft: Draft, gold: np.ndarray, positions: np.ndarray, sign: int) -> Ledger:
    """Add (or, with `sign` -1, take back) what some positions say of each rule that would change them."""
    keys, slots, gains, n, queue, least = ledger
    tags, (ids, facts, n_candidates, candidates, _), (_, sizes, columns, firsts, lasts), _, _, _ = draft
    rule_keys = np.empty(len(sizes) * (2 * PADDING + 1), np.int64)
    details = np.zeros((len(rule_keys), 1 + MOST_FACTS), np.int64)
    for i in positions:
        w, old = ids[i], int64(tags[i])
        if n_candidates[w] == 1 and candidates[w, 0] == old:
            continue
        n_rules = 0
        for t in range(len(sizes)):
            first_of_template = n_rules
            for shift in range(lasts[t, 0] - firsts[t, 0] + 1):
                key = details[n_rules, 0] = t
                for k in range(MOST_FACTS):
                    at = i + firsts[t, k] + (0 if k else shift)
                    value = value_at(facts, ids, tags, at, columns[t, k]) if k < sizes[t] else 0
                    key, details[n_rules, 1 + k] = mix(key, value), value
                is_new = True  # A value that occurs twice in a range still makes one rule.
                for other in range(first_of_template, n_rules):
                    is_new &= rule_keys[other] != key
                rule_keys[n_rules] = key
                n_rules += is_new
        if n + n_rules * n_candidates[w] > len(keys):
            keys, slots = with_room(keys[:n], 4 * len(keys) + n_rules * n_candidates[w])
            gains = np.concatenate((gains, np.zeros((len(keys) - len(gains), 2), np.int32)))
        for k in range(n_candidates[w]):
            new = int64(candidates[w, k])
            change = sign * (int(new == gold[i]) - int(old == gold[i]))
            for j in range(n_rules if change else 0):
                key = mix(rule_keys[j], old << 32 | new)
                slot = slot_of(keys, slots, key)
                if slots[slot] < 0:
                    slots[slot], keys[n] = n, key
                    n += 1
                number = int64(slots[slot])
                gains[number, _GAIN] += change
                gain = int64(gains[number, _GAIN])
                if gain >= least and gain > gains[number, _QUEUED]:
                    gains[number, _QUEUED] = gain
                    template, a, b, c = details[j]
                    heapq.heappush(queue, (-gain, template, number, old, new, a, b, c))
    return Ledger(keys, slots, gains, n, queue, least)

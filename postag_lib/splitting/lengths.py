"""Choosing sentence ends together, so that sentences have likely lengths.

Judging each place alone assumes that a sentence is as likely to end after any number of characters. Where
stops mark the ends, that does no harm. Where they do not, as in tweets, length is much of the evidence.
"""

import numpy as np

from postag_lib.compiling import compiled

LONGEST = 500
#: A missed end spoils two sentences and a false end one, so less than even odds are enough.
_EAGERNESS = 0.5
_HOPELESS, _CERTAIN = -5.0, 30.0
_BLUR = 0.1
_LOWEST, _HIGHEST = -2.25, 3.0  # An odd length alone never overrules a full stop.


def length_scores(lengths: np.ndarray, share_without_stop: float) -> np.ndarray:
    """Return, for each length, the log of how much likelier it is than in a geometric distribution."""
    seen, times = np.unique(np.maximum(lengths, 1), return_counts=True)
    each = np.arange(1, LONGEST + 1)
    bumps = np.exp(-0.5 * (np.log(each[:, np.newaxis] / seen) / _BLUR) ** 2)
    density = (bumps * times).sum(axis=1) / (each * _BLUR * np.sqrt(2 * np.pi) * len(lengths))
    geometric = np.exp(-each / lengths.mean()) / lengths.mean()
    scores = np.log((density + 1e-30) / (geometric + 1e-30)).clip(_LOWEST, _HIGHEST)
    return (min(1, 2 * share_without_stop) * np.append(0, scores)).astype(np.float32)


def best_ends(log_odds: np.ndarray, places: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Say which tokens end a sentence, given their log-odds and places in the text. +inf forces an end."""
    candidates = np.flatnonzero(log_odds > _HOPELESS)
    gains = np.append(_CERTAIN, np.minimum(log_odds[candidates] + _EAGERNESS, _CERTAIN))
    is_end = np.zeros(len(log_odds), bool)
    is_end[candidates] = _viterbi(
        gains, np.append(0, places[candidates]), scores, np.zeros(len(gains), bool)
    )[1:]
    return is_end


@compiled
def _viterbi(gains: np.ndarray, places: np.ndarray, scores: np.ndarray, is_end: np.ndarray) -> np.ndarray:
    best, came_from = np.zeros(len(gains)), np.zeros(len(gains), np.int64)
    nearest = distant = 0  # Of the ends that are LONGEST or more behind, only the best can matter.
    for end in range(1, len(gains)):
        while places[end] - places[nearest] >= LONGEST:
            distant = nearest if best[nearest] > best[distant] else distant
            nearest += 1
        came_from[end], top = distant, best[distant] + scores[min(places[end] - places[distant], LONGEST)]
        for start in range(nearest, end):
            if best[start] + scores[places[end] - places[start]] > top:
                came_from[end], top = start, best[start] + scores[places[end] - places[start]]
        best[end] = top + gains[end]
        if gains[end] == _CERTAIN:
            nearest = distant = end
    end = len(gains) - 1
    while end > 0:
        is_end[end], end = True, came_from[end]
    return is_end

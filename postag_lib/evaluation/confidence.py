"""Whether a tagger's confidence can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from postag_lib.errors import InputError
from postag_lib.evaluation.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)  # Finer towards 1, where most tokens lie.


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """Each token's confidence, and whether its tag was right."""

    confidence: np.ndarray
    correct: np.ndarray

    @property
    def bins(self) -> pd.DataFrame:
        """Tokens grouped by confidence: their number, mean confidence and accuracy."""
        import pandas as pd

        tokens = pd.DataFrame({"confidence": self.confidence, "correct": self.correct})
        return tokens.groupby(np.digitize(self.confidence, _EDGES)).agg(
            tokens=("correct", "size"), confidence=("confidence", "mean"), accuracy=("correct", "mean")
        )

    @property
    def error(self) -> float:
        """The expected calibration error: the gap between confidence and accuracy, averaged over tokens."""
        bins = self.bins
        return float(np.average((bins["confidence"] - bins["accuracy"]).abs(), weights=bins["tokens"]))

    def errors_caught(self, share: float) -> float:
        """Return the share of all errors that lie in the least confident `share` of tokens."""
        if not 0 <= share <= 1:
            raise InputError(f"The share of tokens to check runs from 0 to 1, not {share}.")
        if self.correct.all():
            return math.nan
        # Errors are spread evenly over tokens of equal confidence, so their order plays no part.
        _, level, tokens = np.unique(self.confidence, return_inverse=True, return_counts=True)
        errors = np.bincount(level, weights=~self.correct)
        checked, caught = (np.r_[0, counts.cumsum()] / counts.sum() for counts in (tokens, errors))
        return float(np.interp(share, checked, caught))


def calibration(confidence: Sequence[Sequence[float]], scores: Scores) -> Calibration:
    """Set what `Tagger.confidence` returned beside the scores for the same sentences."""
    if list(map(len, confidence)) != list(map(len, scores.gold)):
        raise InputError("Calibration needs one confidence for each token that was scored.")
    return Calibration(np.fromiter(chain.from_iterable(confidence), float)[scores.scored], scores.correct)

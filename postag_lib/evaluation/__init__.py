"""Scores, errors, significance and calibration, from gold and predicted tags."""

from postag_lib.evaluation.auditing import Suspect, audit
from postag_lib.evaluation.confidence import Calibration, calibration
from postag_lib.evaluation.raw_text import RawTextScores, score_raw_text
from postag_lib.evaluation.scores import Mistake, Scores, evaluate, fixed_by, score
from postag_lib.evaluation.significance import (
    Difference,
    Equivalence,
    Ranking,
    equivalence,
    paired,
    rank,
    units_of,
)

__all__ = [
    "Calibration",
    "Difference",
    "Equivalence",
    "Mistake",
    "Ranking",
    "RawTextScores",
    "Scores",
    "Suspect",
    "audit",
    "calibration",
    "equivalence",
    "evaluate",
    "fixed_by",
    "paired",
    "rank",
    "score",
    "score_raw_text",
    "units_of",
]

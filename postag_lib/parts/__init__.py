"""The parts that taggers are made of. Each takes and gives plain values, and can be saved and checked."""

from postag_lib.parts.candidates import Candidates
from postag_lib.parts.counts import Counts, context_keys
from postag_lib.parts.lexicon import Lexicon
from postag_lib.parts.linear import LinearModel, SparseModel
from postag_lib.parts.rules import RuleList
from postag_lib.parts.states import States
from postag_lib.parts.tagset import Tagset
from postag_lib.parts.templates import Templates
from postag_lib.parts.text import Text
from postag_lib.parts.training import Training
from postag_lib.parts.transitions import tabulate
from postag_lib.parts.trees import Questions, Tree
from postag_lib.parts.trellis import Trellis

__all__ = [
    "Candidates",
    "Counts",
    "Lexicon",
    "LinearModel",
    "Questions",
    "RuleList",
    "SparseModel",
    "States",
    "Tagset",
    "Templates",
    "Text",
    "Training",
    "Tree",
    "Trellis",
    "context_keys",
    "tabulate",
]

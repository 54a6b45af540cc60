"""How often the paired test errs, by simulation: `python -m benchmarks.error_rates`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from postag_lib import study
from postag_lib.evaluation import equivalence, rank
from postag_lib.study.export import to_markdown

TRIALS = 500
DOCUMENT_SD = 0.005  # Each tagger has good and bad documents.
DESIGNS = [(1, 0.0), (5, 0.0), (1, 0.005), (2, 0.005), (3, 0.005), (5, 0.005)]  # Runs, and their own SD.
GAP = 0.02


def trials(total: np.ndarray, gap: float, runs: int, run_sd: float) -> Iterator[list[np.ndarray]]:
    """Yield two taggers' correct tokens, by run and document."""
    generator = np.random.default_rng(0)
    for _ in range(TRIALS):
        luck = generator.normal(0, DOCUMENT_SD, (2, 1, len(total))) + generator.normal(
            0, run_sd, (2, runs, 1)
        )
        yield list(generator.binomial(total, luck + np.reshape([0.9 + gap, 0.9], (2, 1, 1))))


def rates(total: np.ndarray, runs: int, run_sd: float) -> dict[str, float]:
    """Count, in per cent, gaps found where there is none and where there is one, and false equivalence."""
    equal, apart = (list(trials(total, gap, runs, run_sd)) for gap in (0, GAP))
    outcomes = {
        "False alarms": [rank({"a": a, "b": b}, total).differences[0].significant for a, b in equal],
        "Power": [rank({"a": a, "b": b}, total).differences[0].significant for a, b in apart],
        "False equivalence": [equivalence(a, b, total, GAP).equivalent for a, b in apart],
    }
    return {name: 100 * np.mean(found) for name, found in outcomes.items()}


if __name__ == "__main__":
    sizes = {
        name: np.array(study.recorded(name, stale=True).records["crf"].total)
        for name in ("penn", "imst-morph")
    }
    rows = [
        {"Documents": name, "Runs": runs, "SD of training": 100 * run_sd} | rates(total, runs, run_sd)
        for name, total in sizes.items()
        for runs, run_sd in DESIGNS
    ]
    print(to_markdown(pd.DataFrame(rows), digits=1))

"""The compiled recurrences against torch's cells: `python -m benchmarks.recurrence`."""

from collections.abc import Callable
from time import process_time
from typing import Any
from unittest.mock import patch

import torch

import postag_lib as pt
from postag_lib.sentences import words_of
from postag_lib.taggers.neural import context

_REPEATS = 3


def slowdowns(name: str, corpus: pt.Corpus) -> dict[str, float]:
    """Divide the processor time of each job with torch's cells by its time with the compiled ones."""
    tagger, text = pt.make_tagger(name, epochs=1, device="cpu"), words_of(corpus.dev)
    jobs = {
        "training": lambda: tagger.fit(corpus.train[:600]),
        "tagging": lambda: tagger.predict(text),
        "one sentence a call": lambda: [tagger.tag(words) for words in text[:200]],
    }
    ratios = {}
    # The batches are as large as in a full run, whatever the number of epochs.
    with patch("postag_lib.taggers.neural.training._ENOUGH_UPDATES", 1):
        for label, job in jobs.items():
            pairs = [
                (_seconds(job, context.run_padded), _seconds(job, context.run_compiled))
                for _ in range(_REPEATS)
            ]
            torchs, ours = map(min, zip(*pairs))
            ratios[label] = torchs / ours
    return ratios


def _seconds(job: Callable[[], Any], run: Callable[..., Any]) -> float:
    with patch.object(context, "run_compiled", run):
        start = process_time()
        job()
        return process_time() - start


if __name__ == "__main__":
    torch.set_num_threads(1)
    penn = pt.load_corpus("penn")
    for name in ("birnn", "bilstm", "bigru"):
        print(name, *(f"{label} {ratio:.2f}x" for label, ratio in slowdowns(name, penn).items()), sep="  ")

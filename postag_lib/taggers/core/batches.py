"""Answering a call of any size in batches, which bound the memory and can share several cores."""

from collections.abc import Callable, Iterator
from itertools import chain

from postag_lib.collector import collector_paused
from postag_lib.sentences import Words

#: Gives a value for each word of some sentences, none of them empty.
type Answer[Value] = Callable[[list[Words]], list[list[Value]]]

_FEW_TOKENS, _MOST_TOKENS = 5_000, 250_000
_MAX_TABLE_SIZE = 2_000_000
_BATCHES_A_JOB = 2  # Threads then take turns at the steps that only one can do at a time.


def in_batches[Value](answer: Answer[Value], sentences: list[Words], jobs: int) -> list[list[Value]]:
    """Return the values of every sentence, in order."""
    tokens = sum(map(len, sentences))
    if 0 < tokens <= _FEW_TOKENS and all(sentences):
        return answer(sentences)

    def unhindered(batch: list[Words]) -> list[list[Value]]:
        with collector_paused():
            return answer(batch)

    if jobs == 1:
        answers = list(map(unhindered, _batches(sentences, _MOST_TOKENS)))
    else:
        from concurrent.futures import ThreadPoolExecutor

        size = min(max(tokens // (_BATCHES_A_JOB * jobs), _FEW_TOKENS), _MOST_TOKENS)
        with ThreadPoolExecutor(jobs) as threads:
            answers = list(threads.map(unhindered, _batches(sentences, size)))
    in_order = chain.from_iterable(answers)
    return [next(in_order) if words else [] for words in sentences]


def limit_table_size(sentences: list[Words], tag_count: int) -> Iterator[list[Words]]:
    """Split sentences into batches whose (n_tokens, tag_count) probability tables have a bounded size."""
    return _batches(sentences, _MAX_TABLE_SIZE // tag_count)


def _batches(sentences: list[Words], size: int) -> Iterator[list[Words]]:
    batch: list[Words] = []
    tokens = 0
    for words in filter(None, sentences):
        batch.append(words)
        tokens += len(words)
        if tokens >= size:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch

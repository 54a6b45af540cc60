"""Select the column of a corpus that has a model's tags, for the commands that take both."""

from collections.abc import Callable, Iterable

from postag_lib.cli import terminal
from postag_lib.errors import CorpusError
from postag_lib.formats import infer_tag_columns
from postag_lib.sentences import TaggedSentence, sort_features
from postag_lib.taggers import Tagger


def read_matching_column[Data](
    read_data: Callable[..., Data],
    get_sentences: Callable[[Data], list[TaggedSentence]],
    models: Iterable[Tagger],
    quiet: bool = False,
) -> Data:
    """Return `read_data(tags=column)` for the column whose tags best match those of `models`.

    The default column is replaced only by a much better match. Otherwise a column that holds a model's own
    predictions would be preferred to the gold one.
    """
    from postag_lib.evaluation.columns import (
        PREDICTED_COLUMN_NAMES,
        list_columns,
        measure_overlap,
        read_columns,
    )

    def read(column: str | None) -> Data:
        return read_data(tags=column)

    tagset = {sort_features(tag) for model in models for tag in model.tags_}
    if not tagset:
        return read(None)

    def count_shared_tags(candidate: tuple[str | None, Data]) -> int:
        return measure_overlap(get_sentences(candidate[1]), tagset).shared_tag_count

    candidates: list[tuple[str | None, Data]] = [*read_columns(read, [infer_tag_columns(tagset)])]
    try:
        candidates.insert(0, (None, read(None)))
    except CorpusError:
        if not candidates:
            raise
    column, data = max(candidates, key=count_shared_tags)
    overlap = measure_overlap(get_sentences(data), tagset)
    if min(overlap.type_coverage, overlap.token_coverage) < 0.5:
        predicted = [get_sentences(found) for _, found in read_columns(read, PREDICTED_COLUMN_NAMES)]
        others = (c for c in read_columns(read, list_columns(read)) if get_sentences(c[1]) not in predicted)
        best = max(others, key=count_shared_tags, default=(column, data))
        shared_count, _, token_coverage = measure_overlap(get_sentences(best[1]), tagset)
        is_match = max(token_coverage, shared_count / len(tagset)) >= 0.5
        if is_match and shared_count > 2 * overlap.shared_tag_count:
            column, data = best
    if column:
        terminal.say(f"Reading the column that matches the model's tags: --tags {column}", quiet)
    return data

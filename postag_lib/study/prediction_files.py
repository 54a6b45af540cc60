"""Read another system's predictions from a file that may also have the gold tags."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from postag_lib.corpora import Corpus, read_tagged
from postag_lib.errors import CorpusError, InputError
from postag_lib.evaluation.columns import PREDICTED_COLUMN_NAMES, list_columns, measure_overlap, read_columns
from postag_lib.sentences import UNTAGGED, TaggedSentence, sort_features, tags_of

_JOINED_COLUMNS = ("morph", "xpos+feats", "upos+xpos", "upos+xpos+feats", "ppos+pfeats")
#: A column has the tagset of the corpus if that covers this fraction of its tokens, or of its distinct tags.
_MIN_COVERAGE = 0.9
_HOW_TO_SELECT = "Select the predicted column with `predicted_tags`."

type _Column = str | None


def read_predictions(
    path: str | os.PathLike[str],
    corpus: Corpus,
    align: Callable[[list[TaggedSentence]], list[TaggedSentence]],
    gold: list[TaggedSentence],
    reader_options: dict[str, str | None],
) -> list[TaggedSentence]:
    """Return the predicted column of `path`, as `align` maps it to the sentences of `gold`.

    `reader_options` are `read_tagged`'s. `tags` names the predicted column; without it, the column is
    selected here. `words` and `format` describe the corpus, so they apply only if they also fit this file.
    """
    errors = []
    words, format = reader_options.get("words"), reader_options.get("format")
    for word_column, file_format in dict.fromkeys([(words, format), (words, None), (None, None)]):
        read = partial(read_tagged, path, **reader_options | {"words": word_column, "format": file_format})
        try:
            if reader_options.get("tags"):
                return align(read())
            columns = _read_candidates(read, align)
        except (CorpusError, InputError) as error:
            errors.append(error)
        else:
            return _select_column(Path(path).expanduser(), columns, corpus, gold)
    # An alignment error is the more informative: it shows that the file could be read.
    failure = next((error for error in errors if isinstance(error, InputError)), errors[-1])
    raise type(failure)(str(failure).replace("`tags`", "`predicted_tags`"))


def get_tagset(corpus: Corpus) -> set[str]:
    """Return the tags of all splits of `corpus`, with sorted features."""
    tags = chain.from_iterable(tags_of([*corpus.train, *corpus.dev, *corpus.test]))
    return set(map(sort_features, tags)) - {UNTAGGED}


def _read_candidates(
    read_file: Callable[..., list[TaggedSentence]],
    align: Callable[[list[TaggedSentence]], list[TaggedSentence]],
) -> dict[_Column, list[TaggedSentence]]:
    """Read and align a column that is named as predicted or, if there is none, every column."""

    def read(column: _Column) -> list[TaggedSentence]:
        return read_file(tags=column)

    for column, sentences in read_columns(read, PREDICTED_COLUMN_NAMES):
        return {column: align(sentences)}
    candidates: dict[_Column, list[TaggedSentence]] = {}
    for name, sentences in read_columns(read, [None, *list_columns(read), *_JOINED_COLUMNS]):
        with suppress(InputError):
            if (aligned := align(sentences)) not in candidates.values():
                candidates[name] = aligned
    return candidates or {None: align(read(None))}  # Raises the default column's error.


def _select_column(
    path: Path, columns: dict[_Column, list[TaggedSentence]], corpus: Corpus, gold: list[TaggedSentence]
) -> list[TaggedSentence]:
    """Return the one column that has the corpus's tagset and is not a copy of `gold`."""
    gold_columns = [column for column, sentences in columns.items() if _has_same_tags(gold, sentences)]
    is_corpus_file = any(file.exists() and path.samefile(file) for file in corpus.files)
    if len(columns) == 1 and not is_corpus_file:
        return next(iter(columns.values()))
    tagset = get_tagset(corpus)
    overlaps = {column: measure_overlap(sentences, tagset) for column, sentences in columns.items()}
    # If the corpus's tags have features, a column of bare word classes is only a part of a tag.
    needs_features = any("|" in tag for tag in chain.from_iterable(tags_of(gold)))
    joined = [name for name, s in columns.items() if any("|" in tag for tag in chain(*tags_of(s)))]
    eligible = [name for name in (needs_features and joined) or columns if name not in gold_columns]
    matches = [name for name in eligible if overlaps[name].token_coverage >= _MIN_COVERAGE]
    if not matches and not gold_columns:
        return columns[max(eligible, key=lambda name: overlaps[name].shared_tag_count)]
    if not matches and not is_corpus_file:
        matches = [name for name in eligible if overlaps[name].type_coverage >= _MIN_COVERAGE]
    if len(matches) == 1:
        return columns[matches[0]]
    if matches:
        names = ", ".join(name or "the default" for name in matches)
        raise InputError(f"{path} has several columns that could be predictions: {names}. {_HOW_TO_SELECT}")
    raise InputError(f"{path} has the gold tags, and no other column with that tagset. {_HOW_TO_SELECT}")


def _has_same_tags(gold: list[TaggedSentence], predicted: list[TaggedSentence]) -> bool:
    pairs = zip(chain.from_iterable(gold), chain.from_iterable(predicted))
    return all(
        tag == UNTAGGED or sort_features(tag) == sort_features(other) for (_, tag), (_, other) in pairs
    )

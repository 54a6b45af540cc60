"""Other systems' tags, checked against the corpus's words and scored as our own taggers' are."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import Any
from unicodedata import normalize

from postag_lib.corpora import Corpus
from postag_lib.errors import InputError
from postag_lib.evaluation import Scores, evaluate, score
from postag_lib.sentences import TaggedSentence, Tags, sort_features, tags_of
from postag_lib.study.engine import Run
from postag_lib.study.prediction_files import get_tagset, read_predictions
from postag_lib.study.records import make_predictions_record
from postag_lib.taggers import make_tagger


@dataclass(frozen=True)
class PredictionFile:
    """A file of predictions, with keyword arguments for `read_tagged`."""

    path: str | os.PathLike[str]
    reader_options: dict[str, str | None]


#: A tagged file, or a list of sentences, each of (word, tag) pairs or of tags alone.
Source = str | os.PathLike[str] | PredictionFile | Sequence[Sequence[Any]]
Predictions = Mapping[str, Source | Sequence[Source]]


def sources_by_corpus(predictions: Predictions, n_corpora: int) -> list[dict[str, list[Source]]]:
    """Several files under one label are one for each corpus or, with one corpus, runs of the same system."""
    if not isinstance(predictions, Mapping):
        raise InputError('Give predictions under labels, as in predictions={"udpipe": "tagged.conllu"}.')
    dealt: list[dict[str, list[Source]]] = [{} for _ in range(n_corpora)]
    for label, given in predictions.items():
        sources: Any = [given] if _is_one_source(given) else list(given)  # type: ignore[arg-type]
        if n_corpora > 1 and len(sources) != n_corpora:
            raise InputError(f"{label!r} needs predictions for each of the {n_corpora} corpora, in order.")
        for i, source in enumerate(sources):
            dealt[i % n_corpora].setdefault(str(label), []).append(source)
    return dealt


def runs_of(
    label: str, source: Source, corpus: Corpus, samples: list[Corpus], predicted_tags: str | None
) -> list[Run]:
    """Score the predictions on each sample's test text. They cover that text, or else the whole corpus."""
    scored = [sentence for sample in samples for sentence in sample.test]
    is_scored = set(map(id, scored))
    in_order = [s for s in (*corpus.train, *corpus.dev, *corpus.test) if id(s) in is_scored]
    whole = corpus.in_file_order()
    texts = [scored, in_order, [s for s in whole if id(s) in is_scored], whole]

    def align(sentences: Iterable[Any]) -> list[TaggedSentence]:
        tags = _aligned(label, [s if isinstance(s, list) else list(s) for s in sentences], texts)
        return [[(word, tag) for (word, _), tag in zip(s, tags[id(s)])] for s in scored]

    if isinstance(source, str | os.PathLike):
        source = PredictionFile(source, {})
    if isinstance(source, PredictionFile):
        reader_options = source.reader_options | {"tags": predicted_tags}
        predicted = tags_of(read_predictions(source.path, corpus, align, scored, reader_options))
    else:
        predicted = tags_of(align(source))
    remaining = iter(predicted)
    runs = [_make_run(label, sample, list(islice(remaining, len(sample.test)))) for sample in samples]
    if get_tagset(corpus).isdisjoint(map(sort_features, chain.from_iterable(predicted))):
        raise InputError(
            f"The tags of {label!r}, such as {next(chain.from_iterable(predicted))!r}, are not those of "
            f"{corpus.name}: the two tagsets have no tag in common."
        )
    return runs


def score_external_tags(sample: Corpus, predicted: list[Tags]) -> Scores:
    """Score `predicted` on `sample.test`. Unknown and ambiguous words are defined by `sample.train`."""
    scores = score(sample.test, predicted, train=[])
    if not any(sample.train):
        return scores
    # The baseline normalizes words as every tagger does, so the masks are the same in all rows.
    baseline = evaluate(make_tagger("most-frequent").fit(sample.train), sample.test)
    return replace(scores, unknown=baseline.unknown, ambiguous=baseline.ambiguous)


def _is_one_source(given: Any) -> bool:
    """Several sources are paths, or lie a level deeper than one source's (word, tag) pairs."""
    depth = 0
    while isinstance(given, list | tuple) and any(given):
        given, depth = next(filter(None, given)), depth + 1
    return depth not in (1, 4)


def _aligned(label: str, given: list[Any], texts: list[list[TaggedSentence]]) -> dict[int, Tags]:
    """Find the text that has the same words, and return the tags given to each of its sentences, by `id`."""
    items = list(chain.from_iterable(given))
    if all(
        isinstance(item, str) for item in items
    ):  # With no words to check, sentences must match in length.
        given = list(score(texts[0], given).predicted)
        return dict(zip(map(id, texts[0]), given))
    if not all(
        isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str) for item in items
    ):
        raise InputError(f"The predictions {label!r} must be a file, or sentences of (word, tag) pairs.")
    faults = []
    for text in texts:
        if not (fault := next(_faults(given, text), None)):
            tags = (tag for _, tag in items)
            return {id(sentence): list(islice(tags, len(sentence))) for sentence in text}
        faults.append(fault)
    raise InputError(
        f"The predictions {label!r} do not line up with the corpus: {max(faults)[1]}. "
        "The other system must tag the corpus's own words, in order."
    )


def _faults(given: list[Any], text: list[TaggedSentence]) -> Iterator[tuple[int, str]]:
    """Yield each word that differs, with its number. Where sentences are cut does not matter."""
    for i, (theirs, ours) in enumerate(zip_longest(_words(given), _words(text))):
        if theirs is None:
            yield i, f"they end before {ours[0]!r} ({_place(*ours[1:])})"
        elif ours is None:
            yield i, f"they go on past its end, with {theirs[0]!r} ({_place(*theirs[1:])})"
        elif theirs[0] != ours[0]:
            yield i, f"they have {theirs[0]!r} ({_place(*theirs[1:])}) for {ours[0]!r} ({_place(*ours[1:])})"


def _words(sentences: Iterable[TaggedSentence]) -> Iterator[tuple[str, TaggedSentence, int, int]]:
    for number, sentence in enumerate(sentences, 1):
        for position, (word, _) in enumerate(sentence):
            yield normalize("NFC", word), sentence, number, position


def _place(sentence: Any, number: int, position: int) -> str:
    if position < len(getattr(sentence, "lines", ())):
        return f"{sentence.file}, line {sentence.lines[position]}"
    return f"sentence {number}, word {position + 1}"


def _make_run(label: str, sample: Corpus, predicted: list[Tags]) -> Run:
    scores = score_external_tags(sample, predicted)
    return Run(make_predictions_record(label, sample, scores), scores)

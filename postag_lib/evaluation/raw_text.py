"""Scores from raw text, where the words and sentences found need not be the gold ones.

The definitions are those of UD's scorer, from the CoNLL 2018 shared task.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from postag_lib.errors import InputError
from postag_lib.sentences import UNTAGGED, TaggedSentence, Token, sort_features
from postag_lib.splitting.examples import Sample
from postag_lib.splitting.spacing import written


@dataclass(frozen=True)
class RawTextScores:
    """F1, from 0 to 1. A tag is right only if its word is."""

    words: float
    sentences: float
    tags: float
    #: Whether the corpus records no spacing, so that its text was written out with plausible spacing.
    spacing_supplied: bool = False


class RawText(NamedTuple):
    """Running text, and its gold sentences."""

    text: str
    sentences: list[list[Token]]
    spacing_supplied: bool


def raw_text_of(sentences: Iterable[TaggedSentence]) -> RawText:
    """Write tagged sentences out as running text, with a blank line between paragraphs."""
    tagged = [sentence for sentence in sentences if sentence]
    as_written = written(Sample(tagged, most_words=None).sentences())
    parts, gold, at = [], [], 0
    for sentence, (tokens, spaces, firsts, _) in zip(tagged, as_written):
        words = []
        for token, space, (first, last) in zip(tokens, spaces, pairwise(firsts)):
            if token:
                words += [Token(word, tag, None, at, at + len(token)) for word, tag in sentence[first:last]]
            parts.append(token + space)
            at += len(parts[-1])
        gold.append(words)
    return RawText("".join(parts), gold, any(sentence.spacing_supplied for sentence in as_written))


def score_raw_text(tagger: Any, sentences: Iterable[TaggedSentence]) -> RawTextScores:
    """Give a tagger the running text of gold sentences, and score the words, sentences and tags it finds."""
    text, gold, spacing_supplied = raw_text_of(sentences)
    if not gold:
        raise InputError("There is nothing to score: no gold sentence has a word.")
    scores = score_tokens(gold, tagger.annotate(text))
    return RawTextScores(scores.words, scores.sentences, scores.tags, spacing_supplied)


def score_tokens(gold: Sequence[list[Token]], found: Sequence[list[Token]]) -> RawTextScores:
    """Compare two annotations of one text. A gold word that is untagged does not count towards `tags`."""
    gold_spans, found_spans = ({(s[0].start, s[-1].end) for s in side if s} for side in (gold, found))
    gold_words, found_words = _words(gold), _words(found)
    pairs = list(_aligned(gold_words, found_words))
    n_words = len(gold_words) + len(found_words)
    n_untagged = sum(word.tag == UNTAGGED for word in gold_words) + sum(g.tag == UNTAGGED for g, _ in pairs)
    return RawTextScores(
        words=_f1(len(pairs), n_words),
        sentences=_f1(len(gold_spans & found_spans), len(gold_spans) + len(found_spans)),
        tags=_f1(sum(g.tag == f.tag != UNTAGGED for g, f in pairs), n_words - n_untagged),
    )


def _f1(right: int, gold_and_found: int) -> float:
    return 2 * right / gold_and_found if gold_and_found else 0.0


class _Word(NamedTuple):
    start: int
    end: int
    in_contraction: bool
    form: str
    tag: str


def _words(sentences: Sequence[list[Token]]) -> list[_Word]:
    tokens = [token for sentence in sentences for token in sentence]
    shared = {a.start for a, b in pairwise(tokens) if a.start == b.start}
    return [
        _Word(t.start, t.end, t.start in shared, t.word.lower(), t.tag and sort_features(t.tag))
        for t in tokens
    ]


def _aligned(gold: list[_Word], found: list[_Word]) -> Iterator[tuple[_Word, _Word]]:
    """Pair words by their spans or, where either side has a contraction, by their forms."""
    g = f = 0
    while g < len(gold) and f < len(found):
        if gold[g].in_contraction or found[f].in_contraction:
            end = (gold[g] if gold[g].in_contraction else found[f]).end
            if not found[f].in_contraction and found[f].start < gold[g].start:
                f += 1
            elif not gold[g].in_contraction and gold[g].start < found[f].start:
                g += 1
            first_g, first_f = g, f
            while _is_within(gold, g, end) or _is_within(found, f, end):
                if g < len(gold) and (f == len(found) or gold[g].start <= found[f].start):
                    word, g = gold[g], g + 1
                else:
                    word, f = found[f], f + 1
                end = max(end, word.end) if word.in_contraction else end
            yield from _common_forms(gold[first_g:g], found[first_f:f])
        elif gold[g][:2] == found[f][:2]:
            yield gold[g], found[f]
            g, f = g + 1, f + 1
        elif gold[g].start <= found[f].start:
            g += 1
        else:
            f += 1


def _is_within(words: list[_Word], i: int, end: int) -> bool:
    return i < len(words) and (words[i].start < end if words[i].in_contraction else words[i].end <= end)


def _common_forms(gold: list[_Word], found: list[_Word]) -> Iterator[tuple[_Word, _Word]]:
    """Pair the words of the longest common subsequence of forms."""
    longest = [[0] * (len(found) + 1) for _ in range(len(gold) + 1)]
    for g in reversed(range(len(gold))):
        for f in reversed(range(len(found))):
            both = longest[g + 1][f + 1] + (gold[g].form == found[f].form)
            longest[g][f] = max(both, longest[g + 1][f], longest[g][f + 1])
    g = f = 0
    while g < len(gold) and f < len(found):
        if gold[g].form == found[f].form:
            yield gold[g], found[f]
            g, f = g + 1, f + 1
        elif longest[g][f] == longest[g + 1][f]:
            g += 1
        else:
            f += 1

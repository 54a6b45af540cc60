"""Sentences with their tags aligned beneath the words."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.cells import cell_len

from postag_lib.corpora import Corpus, load_corpus
from postag_lib.display.tables import Taggers, View, by_label
from postag_lib.errors import InputError, NotApplicableError
from postag_lib.evaluation import Mistake, evaluate
from postag_lib.sentences import TaggedSentence, Tags, Words
from postag_lib.study import cached
from postag_lib.study.export import html_text
from postag_lib.study.running import default_taggers, labelled
from postag_lib.taggers import Tagger

_LINE_WIDTH = 84
_SHORTEST_EXAMPLE = 7  # Shorter sentences are mostly headings.
_MISTAKES_KEY = "mistakes are in [brackets]"

Row = list[tuple[str, bool]]  # Each cell's text, and whether it is marked.


def tagged(sentence: Sequence[Any], taggers: Taggers | None = None, title: str = "") -> View:
    """Show words, or (word, tag) pairs, above the tags of each tagger. A dict may also hold lists of tags."""
    if isinstance(sentence, str):
        raise InputError(
            'tagged takes a list, as in tagged(["We", "can"], tagger). For text, use every_tagger.'
        )
    words = [item if isinstance(item, str) else item[0] for item in sentence]
    gold = [item[1] for item in sentence if not isinstance(item, str)] or None
    rows = _predictions(words, taggers or {})
    if gold and any(tags != gold for tags in rows.values()):
        title = f"{title}; {_MISTAKES_KEY}" if title else _MISTAKES_KEY.capitalize()
    return _aligned(words, ([("corpus", gold)] if gold else []) + list(rows.items()), gold, title)


def examples(found: Iterable[Mistake], sentences: list[TaggedSentence], taggers: Taggers, n: int = 3) -> View:
    """Show the shortest full sentences that hold the given mistakes, each about a different word."""

    def awkwardness(mistake: Mistake) -> tuple[bool, int]:
        length = len(sentences[mistake.sentence])
        return length < _SHORTEST_EXAMPLE, length

    chosen: list[Mistake] = []
    for mistake in sorted(found, key=awkwardness):
        if len(chosen) < n and all(mistake.sentence != m.sentence and mistake.word != m.word for m in chosen):
            chosen.append(mistake)
    views = [tagged(sentences[m.sentence], taggers, f"Sentence {m.sentence}: see “{m.word}”") for m in chosen]
    return _stacked(views) if views else View("No such mistake.", "<p>No such mistake.</p>")


def mistakes(taggers: Taggers, sentences: list[TaggedSentence], n: int = 3, **filters: Any) -> View:
    """Show sentences that the first tagger gets wrong. `filters` are those of `Scores.mistakes`."""
    trained = by_label(taggers)
    scores = evaluate(next(iter(trained.values())), sentences)
    return examples(scores.mistakes(**filters), sentences, trained, n)


def every_tagger(text: str, corpus: Corpus | str = "penn", taggers: Iterable[str] | None = None) -> View:
    """Tag any text with every tagger. Models come from the cache, and are trained first if it lacks them."""
    corpus = load_corpus(corpus) if isinstance(corpus, str) else corpus
    trained = {}
    for label, tagger in labelled(default_taggers() if taggers is None else taggers).items():
        try:
            if not tagger.reason_to_skip(corpus.train):
                trained[label + " (outside data)" * tagger.outside_data] = cached(tagger, corpus)
        except NotApplicableError:
            continue
    if not trained:
        raise NotApplicableError(f"None of these taggers suits the corpus {corpus.name}.")
    views = []
    for sentence in next(iter(trained.values())).tag_text(text):
        words = [word for word, _ in sentence]
        rows = _predictions(words, trained)
        majority = [Counter(column).most_common(1)[0][0] for column in zip(*rows.values())]
        title = "Tags that differ from the commonest choice are in [brackets]"
        views.append(_aligned(words, list(rows.items()), majority, title))
    return _stacked(views)


def _predictions(words: Words, taggers: Taggers) -> dict[str, Tags]:
    rows = {
        label: source.predict([words])[0] if isinstance(source, Tagger) else list(source)
        for label, source in by_label(taggers).items()
    }
    for label, tags in rows.items():
        if len(tags) != len(words):
            raise InputError(f"{label!r} has {len(tags)} tags for {len(words)} words.")
    return rows


def _aligned(words: Words, rows: list[tuple[str, Tags]], expected: Tags | None, title: str) -> View:
    """Lay out preformatted text: it needs no styles, which GitHub strips, and MathJax leaves it alone."""
    grid: list[Row] = [[("", False), *((word, False) for word in words)]]
    for label, tags in rows:
        cells = [
            (tag, False) if tag == due else (f"[{tag}]", True) for tag, due in zip(tags, expected or tags)
        ]
        grid.append([(label, False), *cells])
    grid = [[(" ".join(str(text).split()), marked) for text, marked in row] for row in grid]
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*grid)]

    def lines(as_html: bool) -> Iterator[str]:
        for columns in _wrapped(widths):
            for row in grid:
                yield " ".join(_cell(*row[i], widths[i], as_html) for i in columns).rstrip()
            yield ""

    text, marked_up = ("\n".join(lines(as_html)).rstrip() for as_html in (False, True))
    heading = f"<p><i>{html_text(title)}</i></p>" if title else ""
    block = f'<pre class="tex2jax_ignore" style="white-space:pre;overflow-x:auto">{marked_up}</pre>'
    return View(f"{title}\n{text}" if title else text, heading + block)


def _wrapped(widths: list[int]) -> list[list[int]]:
    """Split the columns into lines. Column 0, the labels, starts each."""
    lines, used = [[0]], widths[0]
    for i, width in enumerate(widths[1:], 1):
        if used + 1 + width > _LINE_WIDTH and len(lines[-1]) > 1:
            lines.append([0])
            used = widths[0]
        lines[-1].append(i)
        used += 1 + width
    return lines


def _cell(text: str, marked: bool, width: int, as_html: bool) -> str:
    shown = html.escape(text) if as_html else text
    if as_html and marked:
        shown = f'<b style="color:#D55E00">{shown}</b>'
    return shown + " " * (width - cell_len(text))


def _stacked(views: list[View]) -> View:
    return View("\n\n".join(view.text for view in views), "\n".join(view.html for view in views))

"""One sentence on each line, as word/TAG, word_TAG, word|TAG or word\\TAG."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain
from reprlib import repr as short

from postag_lib.formats.base import TOKEN, ParseError, Sentence, check_length, split_tokens
from postag_lib.formats.column_kinds import are_familiar_tags
from postag_lib.formats.markup import SENTENCE_ELEMENTS, Markup, unwrap_sentences
from postag_lib.formats.registry import Match, register
from postag_lib.formats.rows import MARKERS, Break, Layout, Row, add_punctuation_breaks, read_rows
from postag_lib.formats.source import Source
from postag_lib.sentences import UNTAGGED, TaggedSentence

#: The brackets of chunks and the rules between paragraphs, in Penn's tagged text.
PENN_MARK = re.compile(r"\[|\]|={3,}")
_SEPARATORS = "/\\_|"
_MIN_COLUMN_LINES = 100  # So many lines of one token each are not sentences.
_COMPOUND_END = re.compile(r"(.+/\w++)((?:\]/?[\w-]*+)+)")
_LINE_ID = re.compile(r"\d{8}(-\d{2,3}){3}/m")  # As in the People's Daily corpus.


def detect_separator(source: Source) -> str | None:
    """Return the separator that the most tokens have, if more than half of them have it."""
    return _detect_separator(tuple(source.sample), source.tags == "ignored")


@lru_cache(maxsize=1)  # Each of several formats calls it.
def _detect_separator(lines: tuple[str, ...], may_be_prose: bool) -> str | None:
    rows = [[token for token in TOKEN.findall(line) if not PENN_MARK.fullmatch(token)] for line in lines]
    rows = [row for row in rows if row]
    tokens = list(chain.from_iterable(rows))
    counts = {mark: sum(_is_tagged(token, mark) for token in tokens if mark in token) for mark in _SEPARATORS}
    separator = max(counts, key=counts.__getitem__)
    # In a table, every tag may have a separator, but the words that start the rows do not.
    if 2 * counts[separator] <= len(tokens) or 2 * sum(separator in row[0] for row in rows) < len(rows):
        return None
    if may_be_prose:  # Paths, dates and identifiers also have separators.
        words, _, tags = zip(*(token.rpartition(separator) for token in tokens))
        is_text = len(rows) < len(tokens) > 7 and 4 * sum(separator in word for word in words) < len(words)
        is_text = is_text and (
            separator == "/" or any(not word.isalnum() for word in words if len(word) == 1)
        )
        is_tagset = len(set(tags)) < len(tags) < 2 * sum(tag[:1].isalpha() for tag in tags)
        if not (all(words) and len(tags) > 1 and ((is_text and is_tagset) or are_familiar_tags(list(tags)))):
            return None
    return separator


def _is_tagged(token: str, separator: str) -> bool:
    """In a partly tagged file, `word_` has a blank tag, but `word/_` is not word_TAG."""
    return separator in token[1:-1] or (token[-1] == separator and token[-2:-1].isalnum())


def split_token(line: int, token: str, separator: str) -> tuple[str, str]:
    """Split a token at its last separator. A blank tag gives `UNTAGGED`."""
    word, found, tag = token.removesuffix(UNTAGGED if token.endswith("__") else "").rpartition(separator)
    if not found:
        raise ParseError(line, f"the token {short(token)} has no tag")
    if not word:
        raise ParseError(line, f"the tag {short(tag)} has no word")
    return word, tag.strip() or UNTAGGED


def read_inline(source: Source, separator: str) -> Iterator[Sentence]:
    """Read lines of tokens, each a word and a tag joined by `separator`."""
    source.columns.require_defaults()
    head = unwrap_sentences(source.head)
    markup = Markup(head)
    sample = list(markup.iter_content(enumerate(head.strip().split("\n"), 1)))
    rows = [TOKEN.findall(text) for _, text in sample if isinstance(text, str)]
    tokens = dict.fromkeys(part for row in rows for token in row for part in _split_at_bars(token, separator))
    if len(tokens) > 3 and sum(separator in t.rpartition(separator)[0][1:-1] for t in tokens) > 0.75 * len(
        tokens
    ):
        cause = f"most tokens have three fields or more, as in {next(iter(tokens))!r}. Save them as columns"
        raise ParseError(1, cause)
    counts = {mark: sum(_is_tagged(token, mark) for token in tokens) for mark in {"/", "_", separator}}
    if source.format is None and len(set(counts.values())) == 1:
        raise ParseError(1, "this could be word/tag or word_tag. Set `format` to one of them")
    lines = _iter_lines(source, markup, separator)
    is_column = all(len(row) == 1 for row in rows)
    is_marked = markup.marks_sentences and (is_column or markup.sentence_elements == SENTENCE_ELEMENTS)
    if is_marked or (is_column and len(rows) >= _MIN_COLUMN_LINES):  # A sentence spans lines.
        layout = Layout(("word", "xpos"), 0, (1,))
        cells: Iterator[Row] = (
            (line, item if isinstance(item, Break) else list(item))
            for line, pairs in lines
            for item in ([pairs] if isinstance(pairs, Break) else pairs)
        )
        yield from read_rows(
            cells if len(rows) < len(sample) else add_punctuation_breaks(cells, layout), layout
        )
        return
    document = None
    for line, pairs in lines:
        if isinstance(pairs, Break):
            document = pairs.document or document
        elif pairs:
            yield Sentence(pairs, [line] * len(pairs), document)


def _iter_lines(
    source: Source, markup: Markup, separator: str
) -> Iterator[tuple[int, TaggedSentence | Break]]:
    @lru_cache(1 << 17)  # Equal tokens share their pairs, which saves time and memory.
    def parse(token: str) -> TaggedSentence:
        if (half := token[: len(token) // 2]) in MARKERS and token == half + separator + half:
            return []
        return [split_token(line, part, separator) for part in _split_at_bars(token, separator)]

    lines = ((line, unwrap_sentences(text)) for line, text in source.iter_lines(max_size=None))
    for line, text in markup.iter_content(lines):
        if isinstance(text, Break):
            yield line, text
            continue
        tokens = split_tokens(text)
        check_length(line, len(tokens))
        if separator == "/" and "]" in text:
            _remove_compound_brackets(tokens)
        yield line, list(chain.from_iterable(map(parse, tokens[bool(_LINE_ID.fullmatch(tokens[0])) :])))


def _remove_compound_brackets(tokens: list[str]) -> None:
    """Reduce `[a/n b/n]nt` to `a/n b/n`, in place."""
    opened: list[int] = []
    for i, token in enumerate(tokens):
        opened += [i] * (len(prefix := token.rpartition("/")[0][:-1]) - len(prefix.lstrip("[")))
        if opened and (end := _COMPOUND_END.fullmatch(token)) and (opened[-1] < i or "/" not in end[2]):
            tokens[i] = end[1]
            for _ in range(min(end[2].count("]"), len(opened))):
                first = opened.pop()
                tokens[first] = tokens[first][1:]


def _split_at_bars(token: str, separator: str) -> list[str]:
    """Split a compound, `a/n|b/n`, into its words. A tag `A|B` and a URL stay whole."""
    parts = token.split("|")
    is_compound = len(parts) > 1 and all(p.count(separator) == 1 and separator in p[1:-1] for p in parts)
    return parts if is_compound else [token]


def _match(source: Source, separator: str) -> int:
    return Match.MOST_TOKENS * (detect_separator(source) == separator)


for _mark in _SEPARATORS:
    register(f"word{_mark}tag", match=partial(_match, separator=_mark))(partial(read_inline, separator=_mark))

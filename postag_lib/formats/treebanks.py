"""Row formats with fixed columns: CoNLL-2012, NEGRA export, WebAnno TSV 3 and MeCab."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from reprlib import repr as short

from postag_lib.formats.base import ParseError, Sentence
from postag_lib.formats.registry import register
from postag_lib.formats.rows import BREAK, SPACES, TABS, Break, Dialect, Layout, Row, read_rows
from postag_lib.formats.source import Source

_NEGRA_PHRASE = re.compile(r"#([5-9][0-9]{2}|[0-9]{4,})")
_WEBANNO_SUBTOKEN = re.compile(r"[0-9]+-[0-9]+\.[0-9]+")
_WEBANNO_RESERVED = r"(->|[][\\|_;*])"


@register("conll2012", match=r"\A# ?begin document", suffixes=[".gold_conll", ".v4_gold_conll"])
def read_conll2012(source: Source) -> Iterator[Sentence]:
    """Read OntoNotes' rows: a document's name and part, then a word's position, form and tag."""

    def iter_rows() -> Iterator[Row]:
        document = None
        for line, text in source.iter_lines():
            if not (cells := SPACES.split(text)) or text[0] == "#":
                yield line, BREAK
                continue
            if cells[0] != document:
                yield line, Break(document := cells[0])
            yield line, cells

    layout = Layout(("document", "part", "position", "word", "xpos", ""), dialect=SPACES)
    source.layout = layout.select(source.columns, "word", "xpos")
    return read_rows(iter_rows(), source.layout)


@register("negra", match=r"^#(FORMAT|BOS) +[0-9]", suffixes=[".export"])
def read_negra(source: Source) -> Iterator[Sentence]:
    """Read the words between each `#BOS` and `#EOS`, in version 3 or 4."""
    if version := re.search(r"^#FORMAT[ \t]+([34])", source.head, re.MULTILINE):
        has_lemma = version[1] == "4"
    else:  # Secondary edges add two cells each, so the number of cells is even if there is a lemma.
        rows = _iter_negra_rows(enumerate(source.head.split("\n"), 1))
        has_lemma = next((len(cells) for _, cells in rows if isinstance(cells, list)), 0) % 2 == 0
    dialect = Dialect("\t", is_aligned=True) if "\t" in source.head else SPACES
    layout = Layout(("word", *["lemma"] * has_lemma, "xpos", "feats", "edge", "parent"), dialect=dialect)
    source.layout = layout.select(source.columns, "word", "xpos")
    return read_rows(_iter_negra_rows(source.iter_lines()), source.layout)


def _iter_negra_rows(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    block, block_line = None, 0
    for line, text in lines:
        text = re.split(r"(?:^|\s)%%", text, maxsplit=1)[0].strip(" \t")
        if not text.strip():
            continue
        keyword, *arguments = text.split()
        if keyword in ("#BOS", "#BOT"):
            if block:
                break
            block, block_line = keyword, line
            yield line, Break(f"origin {arguments[3]}") if keyword == "#BOS" and arguments[3:] else BREAK
        elif block and keyword == block.replace("B", "E"):
            block = None
        elif block == "#BOS" and not _NEGRA_PHRASE.fullmatch(keyword):
            yield line, re.split(r"\t+" if "\t" in text else " +", text)
        elif not block and keyword != "#FORMAT":
            raise ParseError(line, f"{short(keyword)} is outside #BOS and #EOS")
    if block:
        raise ParseError(block_line, f"this {block} is never closed by {block.replace('B', 'E')}")


@register("webanno", match=r"\A#FORMAT=WebAnno TSV 3")
def read_webanno(source: Source) -> Iterator[Sentence]:
    """After a token's ID, offsets and word, each feature of each declared layer has a column."""

    def iter_rows() -> Iterator[Row]:
        for line, text in source.iter_lines():
            if not text.strip():
                yield line, BREAK
            elif text[0] != "#" and not _WEBANNO_SUBTOKEN.match(text):
                cells = text.split("\t")
                values = (re.sub(r"(?<!\\)\[[0-9]+\]", "", cell) for cell in cells[3:])  # A span's ID.
                cells[3:] = ("" if value == "*" else value for value in values)  # No value yet.
                yield line, [re.sub(rf"\\{_WEBANNO_RESERVED}", r"\1", cell) for cell in cells]

    names = ["id", "offsets", "word"]
    for declaration in re.findall(r"^#T_(?:SP|CH|RL)=(.*)", source.head, re.MULTILINE):
        layer, *features = declaration.strip().split("|")
        # Most layers call their one feature `value`, so its column takes the layer's name.
        names += [layer.rpartition(".")[2] if name in ("value", "") else name for name in features or [""]]
    options = source.columns
    if "coarseValue" in names and str(options.tags).lower() in ("upos", "coarse"):
        options = type(options)(options.words, "coarseValue")
    has_tags = "PosValue" in names or options.tags is not None
    if not has_tags and source.tags != "ignored":
        raise ParseError(1, f"no layer has PosValue. Set `tags` to one of: {', '.join(names[3:])}")
    encode_tag = partial(re.sub, _WEBANNO_RESERVED, r"\\\1")
    layout = Layout(tuple(names), is_ragged=False, dialect=TABS, encode_tag=encode_tag)
    layout = layout.select(options, "word", "PosValue" if has_tags else None)
    source.layout = layout if has_tags else None
    return read_rows(iter_rows(), layout)


@register("mecab", match=r"^[^\t\n]+\t[^\t\n,]+,.*\n+EOS *$", suffixes=[".mecab"])
def read_mecab(source: Source) -> Iterator[Sentence]:
    """Read a word, a tab and comma-separated features, the tag first. `EOS` ends a sentence."""

    def iter_rows() -> Iterator[Row]:
        for line, text in source.iter_lines():
            word, tab, features = text.partition("\t")
            if text.strip() in ("", "EOS"):
                yield line, BREAK
            elif tab or not text.startswith(("* ", "# ")):  # CaboCha adds such lines.
                yield line, [word, *("" if cell == "*" else cell for cell in features.split(",") if tab)]

    layout = Layout(("word", "xpos", *[""] * 30), min_width=2)
    return read_rows(iter_rows(), layout.select(source.columns, "word", "xpos"))

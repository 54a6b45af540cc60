"""XML with an element for each token: TIGER, TEI, the BNC, Alpino, FLEx and similar. No tree is built."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from xml.parsers import expat

from postag_lib.formats.base import ParseError, Sentence, check_words
from postag_lib.formats.markup import BLOCK_ELEMENTS, DOCUMENT_ELEMENTS, SENTENCE_ELEMENTS
from postag_lib.formats.penn import MAX_BRACKET_DEPTH
from postag_lib.formats.registry import Match, register
from postag_lib.formats.rows import BREAK, Break, Layout, Row, add_punctuation_breaks, read_rows
from postag_lib.formats.source import MAX_ROW_CHARACTERS, Source
from postag_lib.sentences import MAX_SENTENCE_TOKENS

_TOKENS = ("t", "w", "c", "pc", "tok", "token", "word", "wf", "punc", "node")
_SENTENCES = SENTENCE_ELEMENTS | {"terminals", "alpino_ds"}
_DOCUMENTS = DOCUMENT_ELEMENTS - {"text"} | {"subcorpus", "tei", "bncdoc", "interlinear-text"}
# The usual names of a token's fields, the preferred first. The BNC's punctuation has `c5` but no `pos`.
_TAG_FIELDS = ("c5", "pos", "postag", "xpos", "upos", "tag", "part-of-speech", "msd", "ana", "type")
_TOKEN_ELEMENT = re.compile(
    rf"<(\w+:)?({'|'.join(_TOKENS[:-1])})(\s+[\w:-]+\s*=|>\s*+[^\n]{{0,200}}?</)|<alpino_ds|<interlinear-text"
)
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n\s*")
_SAMPLE_EVENTS = 2_000

#: A line number, with the fields of the token or the boundary that starts there.
type _Event = tuple[int, dict[str, str] | Break]


class _Parser:
    """A token's fields are its attributes and the texts of its children. Its word is its own text."""

    def __init__(self) -> None:
        self.events: list[_Event] = []
        self.stack: list[str] = []
        self.token: dict[str, str] | None = None
        self.token_depth = self.child_start = 0
        self.text, self.item_type = "", ""
        self.stray_text: tuple[int, str] | None = None
        self.has_tokens = self.marks_sentences = False
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._on_start
        self.parser.EndElementHandler = self._on_end
        self.parser.CharacterDataHandler = self._on_text
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._reject_entity

    def parse(self, blocks: Iterable[str]) -> Iterator[_Event]:
        for block in chain(blocks, [None]):
            try:
                self.parser.Parse(block or "", block is None)
            except expat.ExpatError as error:
                cause = f"the XML is malformed or cut off ({expat.ErrorString(error.code)})"
                raise ParseError(error.lineno, cause) from None
            complete_count = len(self.events) - (self.token is not None)
            yield from self.events[:complete_count]
            del self.events[:complete_count]

    def _on_start(self, element: str, attributes: dict[str, str]) -> None:
        name, line = element.rpartition(":")[2].lower(), self.parser.CurrentLineNumber
        if self.stack[-1:] == ["phrases"]:  # FLEx calls a sentence `phrase` or, in some versions, `word`.
            name = "s"
        elif name == "sentence" and "alpino_ds" in self.stack:  # It repeats the words as text.
            name = "comment"
        self.stack.append(name)
        if len(self.stack) > MAX_BRACKET_DEPTH:
            raise ParseError(line, f"elements are nested past the limit of {MAX_BRACKET_DEPTH:,} deep")
        if self.token is not None:
            self.child_start, self.item_type = len(self.text), attributes.get("type", "")
            if "class" in attributes:  # As in FoLiA's <pos class="N"/>.
                self.token.setdefault(name, attributes["class"])
        elif name in _TOKENS and len(self.stack) > 1 and (name not in ("t", "node") or "word" in attributes):
            self.token, self.token_depth, self.text = attributes, len(self.stack), ""
            self.events.append((line, attributes))
        elif name in _DOCUMENTS:
            self.events.append((line, Break(attributes.get("name") or f"line {line}")))
        else:
            self._add_boundary(name)

    def _on_end(self, _: str) -> None:
        name = self.stack.pop()
        if self.token is None:
            self._add_boundary(name)
        elif len(self.stack) >= self.token_depth:
            if name == "item" and len(self.stack) == self.token_depth:  # FLEx. Deeper items are morphemes'.
                name = "word" if self.item_type in ("txt", "punct") else self.item_type
                self.token |= {"pos": "punct"} if self.item_type == "punct" else {}
            if name in ("word", "form", "lemma", *_TAG_FIELDS):
                self.token.setdefault(name, self.text[self.child_start :].strip())
        else:
            if "word" not in self.token:
                self.token["word"] = self.token.get("form", _LINE_BREAK.sub("", self.text).strip(" \t"))
            if not self.token["word"] and name in ("c", "pc", "token"):  # A space, or an empty node.
                self.events.pop()
            self.token, self.has_tokens = None, True

    def _add_boundary(self, name: str) -> None:
        if name in _SENTENCES:
            if self.stray_text and self.has_tokens:
                line, text = self.stray_text
                raise ParseError(line, f"the text {text!r} is in no token's element")
            self.marks_sentences, self.stray_text, self.has_tokens = True, None, False
        elif name not in BLOCK_ELEMENTS or not _SENTENCES.isdisjoint(self.stack[-9:]):
            return
        self.events.append((self.parser.CurrentLineNumber, BREAK))

    def _on_text(self, text: str) -> None:
        if self.token is not None:
            self.text += text
            if len(self.text) > MAX_ROW_CHARACTERS // 8:
                check_words(self.parser.CurrentLineNumber, [self.text])
        elif self.stack[-1] in _SENTENCES and not text.isspace():
            self.stray_text = self.stray_text or (self.parser.CurrentLineNumber, text.strip()[:30])

    def _reject_entity(self, name: str, *_: object) -> None:
        # An entity can expand without bound, or include another file that would be silently omitted.
        raise ParseError(self.parser.CurrentLineNumber, f"the XML declares an entity, {name!r}. Expand it")


def _sort_by_position(events: Iterable[_Event]) -> Iterator[_Event]:
    """Alpino lists words in the order of the tree, and gives each one's position in `begin`."""
    for _, run in groupby(events, lambda event: isinstance(event[1], Break)):
        tokens = islice(run, MAX_SENTENCE_TOKENS + 1)
        yield from sorted(
            tokens, key=lambda e: e[1].get("begin", "").zfill(9) if isinstance(e[1], dict) else ""
        )


def _match(source: Source) -> int:
    is_xml = source.head.lstrip().startswith("<")
    if is_xml and _TOKEN_ELEMENT.search(source.head):
        return Match.MARKED
    is_vertical = any("\t" in line.strip() and line.lstrip()[0] != "<" for line in source.sample)
    is_declared = source.suffix == ".xml" or source.head.startswith("<?xml")
    return Match.SHAPE * (is_xml and is_declared and not is_vertical and source.tags != "ignored")


@register("xml", "tiger-xml", match=_match, suffixes=[".xml", ".flextext"])
def read_xml(source: Source) -> Iterator[Sentence]:
    """Read the tokens of each sentence, at any depth. The first tokens determine the fields."""
    parser = _Parser()
    events = parser.parse(source.blocks)
    sample = list(islice(events, _SAMPLE_EVENTS))
    fields = dict.fromkeys(field for _, token in sample if isinstance(token, dict) for field in token)
    if not fields:
        raise ParseError(1, "the XML has no element for each token, such as <w>, <t> or <token>")
    tag = next((field for field in _TAG_FIELDS if field in fields), "pos")
    # As an option, `morph` keeps its meaning: the tag with its morphology.
    columns = {"word": "word", tag: tag, "feats": "morph" if "morph" in fields else "msd"}
    columns |= {field: field for field in fields if field != "morph"}
    layout = Layout(tuple(columns)).select(source.columns, "word", tag)
    events = _sort_by_position(chain(sample, events)) if "begin" in fields else chain(sample, events)
    rows: Iterator[Row] = (
        (line, token if isinstance(token, Break) else [token.get(field, "") for field in columns.values()])
        for line, token in events
    )
    return read_rows(rows if parser.marks_sentences else add_punctuation_breaks(rows, layout), layout)

"""Lines of markup between tokens, such as `<s>` and `<doc id="7">`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from postag_lib.formats.rows import BREAK, Break

_MARKUP = re.compile(
    r"""<(?P<closes>/?)(?P<name>[^\W\d][\w:.-]*+)(?:[ =](?:"[^"\t]*+"|[^<>\t])*+|/)?>|<[!?][^\t]*>"""
)
_WRAPPED_LINE = re.compile(r"^ *<s(?: [^<>\n]*)?>(?!.<s>)(.*)</s> *$", re.MULTILINE)
_ENTITY = re.compile("&(amp|lt|gt|quot|apos);")
_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

SENTENCE_ELEMENTS = frozenset({"s", "sentence", "sent"})
DOCUMENT_ELEMENTS = frozenset({"text", "doc", "document", "article"})
#: These end a sentence, but may contain many.
BLOCK_ELEMENTS = frozenset({"p", "paragraph", "head", "div", "chapter", "section", "body", "file", "corpus"})
#: Ends a sentence as `BREAK` does, but is distinct from a blank line.
MARKUP_BREAK = Break("")


def classify(
    line: str, sentence_elements: Collection[str] = SENTENCE_ELEMENTS
) -> Literal["sentence", "block", "document", "other"] | None:
    """Return what a line of markup delimits, or None if the line is not markup."""
    if "<" not in line or not (markup := _MARKUP.fullmatch(line.strip())):
        return None
    name = (markup["name"] or "").lower()
    if name in sentence_elements:
        return "sentence"
    if name in DOCUMENT_ELEMENTS:
        return "block" if markup["closes"] else "document"
    return "block" if name in BLOCK_ELEMENTS else "other"


class Markup:
    """The markup that the start of a file uses."""

    def __init__(self, head: str) -> None:
        lines = head.split("\n") if "<" in head else []
        self.is_present = any(map(classify, lines))
        self.sentence_elements = _find_sentence_elements(lines if self.is_present else [])
        self.marks_sentences = any(classify(line, self.sentence_elements) == "sentence" for line in lines)

    def iter_content(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str | Break]]:
        """Replace each blank line and each boundary with a `Break`, and drop other markup."""
        for line, text in lines:
            if not text or text.isspace():
                yield line, BREAK
            elif "<" not in text or not (kind := classify(text, self.sentence_elements)):
                yield line, text
            elif kind != "other":
                yield line, Break(f"line {line}") if kind == "document" else MARKUP_BREAK


def _find_sentence_elements(lines: Iterable[str]) -> frozenset[str]:
    """Return the usual elements and, if none occurs, also any repeated element that encloses every token."""
    counts: Counter[str] = Counter()
    open_elements: set[str] = set()
    enclosing: set[str] | None = None
    for line in filter(None, map(str.strip, lines)):
        if not (markup := _MARKUP.fullmatch(line)):
            if not line.startswith("#"):  # It may be a comment.
                enclosing = set(open_elements) if enclosing is None else enclosing & open_elements
        elif (name := (markup["name"] or "").lower()) in SENTENCE_ELEMENTS:
            return SENTENCE_ELEMENTS
        elif markup["closes"]:
            open_elements.discard(name)
        elif name and not line.endswith("/>"):
            open_elements.add(name)
            counts[name] += 1
    repeated = {name for name in enclosing or () if counts[name] > 1}
    return SENTENCE_ELEMENTS | (repeated - DOCUMENT_ELEMENTS - BLOCK_ELEMENTS)


def unwrap_sentences(text: str) -> str:
    """Remove the `<s>` and `</s>` around each line that has both."""
    return _WRAPPED_LINE.sub(r"\1", text) if "</s>" in text else text


def unescape_entities(text: str) -> str:
    """Decode XML's five entities. A bare `&` stays."""
    return _ENTITY.sub(lambda entity: _CHARACTERS[entity[1]], text) if "&" in text else text

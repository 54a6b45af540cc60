"""The Penn Treebank's two formats: bracketed trees (.mrg) and tagged text (.pos)."""

import re
from collections.abc import Iterator
from functools import lru_cache
from reprlib import repr as short

from postag_lib.formats.base import TOKEN, ParseError, Sentence, check_length
from postag_lib.formats.inline import PENN_MARK, detect_separator, split_token
from postag_lib.formats.registry import Match, register
from postag_lib.formats.rows import CLOSING
from postag_lib.formats.source import Source
from postag_lib.formats.streams import normalize_newlines, resegment
from postag_lib.sentences import TaggedSentence

MAX_BRACKET_DEPTH = 1_000
_EMPTY_TAGS = ("-NONE-", "-DFL-")  # Traces, and Switchboard's disfluency markers.
_METADATA_LABELS = ("CODE", "METADATA")
_LEAF = re.compile(r"\([^\s()]++ ++[^\s()]++( ++[^\s()]++)? *+\)")
_TREE_TOKEN = (
    r"(?P<banner>^\*x\*.*)"  # The copyright notice of the full Treebank.
    r"|(?P<leaf>\(\s*+(?P<tag>[^\s()]++)\s++(?P<word>[^\s()]++){lemma}\s*+\))"
    r"|(?P<childless>\(\s*+[^\s()]++\s*+\))"
    r"|(?P<open>\(\s*+(?P<label>[^\s()]*+))"
    r"|(?P<close>\))"
    r"|(?P<stray>[^\s()]++)"
)
#: The historical corpora and AnCora have no -NONE-: a trace stands directly under its phrase's label.
_UNTAGGED_TRACES = re.compile(r"\((CODE \S|ID \S*\d\S*\)\s*\)|[^\s()]+ \*(T\d*|ICH|pro|PRO|con|exp|arb|0)\*)")
_TRACE = re.compile(r"0|\*([\w?]*\*)?([-=]\d+)?")
_LITERAL_TAG = re.compile(r"NUM|CD$|Z|SYM|PUNC|F[a-z]|\W")  # Under these, `0` and `*` are words.


@lru_cache(1 << 16)
def _decode(word: str, tag: str) -> tuple[str, str]:
    """Undo the Treebank's escapes, and take the first tag where its annotators gave several."""
    return word.replace("\\/", "/").replace("\\*", "*"), tag.partition("|")[0] or tag


def _match_trees(source: Source) -> int:
    if not (source.sample and source.sample[0].lstrip().startswith("(")):
        return Match.NONE
    leaf_count = len(_LEAF.findall(source.head))
    if source.tags == "ignored":  # Prose may also start with a parenthesis.
        is_nested = re.match(r"\s*\(\s*[^\s()]*\s*\(", "".join(source.sample[:3]))
        return Match.SHAPE * bool(is_nested and 10 * leaf_count > len(source.head.split()))
    return Match.SHAPE * bool(leaf_count)


@register("penn-trees", match=_match_trees, suffixes=[".mrg", ".psd", ".tbf"])
def read_trees(source: Source) -> Iterator[Sentence]:
    """Read the leaves of each balanced tree, without traces and metadata. No tree is built."""
    source.columns.require_defaults()
    lemmas = _LEAF.findall(source.head)
    lemma = r"(?:\s++[^\s()]++)?" if 2 * lemmas.count("") < len(lemmas) else ""
    pattern = re.compile(_TREE_TOKEN.format(lemma=lemma), re.ASCII | re.MULTILINE)
    has_untagged_traces = "-NONE-" not in source.head and _UNTAGGED_TRACES.search(source.head)
    tokens: TaggedSentence = []
    lines: list[int] = []
    depth, tree_line, metadata_depth = 0, 1, 0
    for line, text in resegment(source.blocks, lambda block: block.rfind(")") + 1):
        text, offset = normalize_newlines(text), 0
        for match in pattern.finditer(text):
            kind = match.lastgroup
            if depth == 0 or kind == "leaf":
                line += text.count("\n", offset, offset := match.start())
                tree_line = tree_line if depth else line
            if kind == "leaf":
                word, tag = match["word"], match["tag"]
                is_empty = has_untagged_traces and (
                    tag in ("ID", "CODE") or (_TRACE.fullmatch(word) and not _LITERAL_TAG.match(tag))
                )
                if not (is_empty or metadata_depth or tag in _EMPTY_TAGS):
                    tokens.append(_decode(word, tag))
                    lines.append(line)
            elif kind == "open" and depth + 1 < MAX_BRACKET_DEPTH:  # The leaves are one deeper.
                if depth and not match["label"] and text[match.start() - 1] == "\n":
                    raise ParseError(tree_line, "the bracket that opens this tree is never closed")
                depth += 1
                metadata_depth = metadata_depth or depth * (match["label"] in _METADATA_LABELS)
            elif kind == "close" and depth:
                metadata_depth *= depth > metadata_depth
                depth -= 1
            elif kind != "banner":
                raise ParseError(
                    line + text.count("\n", offset, match.start()), _describe_error(match, depth)
                )
            if depth == 0 and tokens:
                yield Sentence(tokens, lines)
                tokens, lines = [], []
        check_length(tree_line, len(tokens))
    if depth:
        raise ParseError(tree_line, "the bracket that opens this tree is never closed")


def _describe_error(match: re.Match[str], depth: int) -> str:
    return {
        "open": f"brackets are nested past the limit of {MAX_BRACKET_DEPTH:,} deep",
        "close": "a closing bracket has no opening one",
        "childless": f"{short(match[0])} lacks a word or a tag",
        "stray": f"the token {short(match[0])} has no tag{'' if depth else ', and is outside any tree'}",
    }[str(match.lastgroup)]


def _match_tagged(source: Source) -> int:
    lines = source.sample
    has_marks = any(line.startswith(("[ ", "===")) and PENN_MARK.fullmatch(line.split()[0]) for line in lines)
    end_count = sum(bool(re.search(r"/\.( +\W*(/\W+|-R.B-\S*))*$", line[-50:])) for line in lines)
    is_wrapped = source.suffix == ".pos" and "/." in source.head and 2 * end_count <= len(lines)
    return Match.MARKED * ((has_marks or is_wrapped) and detect_separator(source) == "/")


@register("penn-tagged", match=_match_tagged)
def read_tagged_text(source: Source) -> Iterator[Sentence]:
    """Read word/TAG with chunk brackets. A sentence ends at a rule of `=`, or after a `.` outside a chunk."""
    source.columns.require_defaults()
    is_line_based = "/." not in source.head and "===" not in source.head
    tokens: TaggedSentence = []
    lines: list[int] = []
    chunk_line, has_ended = None, False
    for line, text in source.iter_lines(max_size=None):
        for token in () if text.startswith("*x*") else (match[0] for match in TOKEN.finditer(text)):
            is_rule = token.startswith("===") and not token.strip("=")
            if chunk_line and (is_rule or token == "["):
                raise ParseError(chunk_line, "a chunk's bracket is never closed")
            if token == "]" and not chunk_line:
                raise ParseError(line, "a closing bracket has no opening one")
            if tokens and (is_rule or (has_ended and not CLOSING.fullmatch(token.rpartition("/")[0]))):
                yield Sentence(tokens, lines)
                tokens, lines, has_ended = [], [], False
            if token in ("[", "]"):
                chunk_line = line if token == "[" else None
            elif not is_rule:
                word, tag = split_token(line, token, "/")
                if word.endswith("\\") and word != "\\":  # The slash is escaped, so it belongs to the word.
                    raise ParseError(line, f"the token {short(token)} has no tag")
                if tag not in _EMPTY_TAGS:
                    lines.append(line)
                    tokens.append(_decode(word, tag))
                    check_length(lines[0], len(lines))
                has_ended |= tag == "." and not chunk_line
        has_ended |= is_line_based and bool(tokens) and not chunk_line
    if chunk_line:
        raise ParseError(chunk_line, "a chunk's bracket is never closed")
    if tokens:
        yield Sentence(tokens, lines)

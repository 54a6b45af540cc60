"""JSON: sentences on a line each, or in an array. A sentence has parallel lists, or is a list of tokens."""

import json
import re
from collections.abc import Iterator
from reprlib import repr as short
from sys import intern
from typing import Any

from postag_lib.formats import streams
from postag_lib.formats.base import ParseError, Sentence, check_length, join_tag
from postag_lib.formats.registry import Match, register
from postag_lib.formats.source import Source
from postag_lib.sentences import UNTAGGED

_WORD_KEYS = ("tokens", "words", "word", "form", "token", "sentence", "text")
_TAG_KEYS = ("tags", "pos_tags", "pos", "upos", "xpos", "tag", "labels", "label")
_SIGNATURE = re.compile(r'\s*(\[\s*)*(\{\s*"[^"\t\n]*"\s*:|\[\s*\[\s*"[^\t\n]*?"\s*,)')
_TOKEN_LIST = re.compile(rf'"({"|".join(_WORD_KEYS)})"\s*:\s*\[|\A\s*(\[\s*){{2}}|"(word|form|token)"\s*:')
_SEPARATOR = re.compile(r"[\s,]*")
_ARRAY_START = re.compile(r'\[\s*(\[\s*"|\{)?')
_MAX_ARRAY_DEPTH, _LOOKAHEAD_CHARACTERS = 3, 1 << 12
_EXPECTED = 'expected a sentence, as in {"tokens": ["Go"], "tags": ["VB"]} or [["Go", "VB"]]'


def _match(source: Source) -> int:
    has_tokens = source.tags != "ignored" or source.columns.words or _TOKEN_LIST.search(source.head)
    return Match.SIGNATURE * bool(_SIGNATURE.match(source.head) and has_tokens)


@register("jsonl", "json", match=_match, suffixes=[".jsonl", ".json"])
def read_json(source: Source) -> Iterator[Sentence]:
    """Read each sentence. The first determines which keys are read."""
    keys: list[str] = []
    for line, value in _iter_values(source.blocks):
        record = _to_columns(line, value)
        keys = keys or _select_keys(line, record, source)
        words, *columns = (_get_strings(line, record, key) for key in keys)
        if any(len(column) != len(words) for column in columns):
            counts = " but ".join(f"{len(record[key])} {key}" for key in keys)
            raise ParseError(line, f"there are {counts}")
        if None in record[keys[0]]:
            raise ParseError(line, f"{keys[0]!r} has null for a word")
        if words:
            tags = map(join_tag, *columns) if columns else [UNTAGGED] * len(words)
            document = record.get("doc_id", record.get("document"))
            name = str(document) if isinstance(document, str | int) else None
            yield Sentence(zip(map(intern, words), tags), [line] * len(words), name)


def _iter_values(blocks: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """Yield each sentence's line and value. An array of sentences is entered, and never decoded whole."""
    decode = json.JSONDecoder().raw_decode
    text, offset, line, depth = "", 0, 1, 0

    def read_more() -> bool:
        nonlocal text, offset
        parts = [text[offset:]]
        while len(parts[0]) < streams.MAX_SENTENCE_CHARACTERS and (block := next(blocks, None)) is not None:
            parts.append(block)
            if sum(map(len, parts)) > 2 * len(parts[0]):  # Doubling keeps the retries linear.
                break
        text, offset = ("".join(parts), 0) if parts[1:] else (text, offset)
        return len(parts) > 1

    while True:
        if len(text) - offset < _LOOKAHEAD_CHARACTERS and read_more():
            continue
        if (end := _SEPARATOR.match(text, offset).end()) == offset:  # type: ignore[union-attr]
            if offset == len(text):
                break
            array = _ARRAY_START.match(text, offset) if depth < _MAX_ARRAY_DEPTH else None
            try:
                if depth and text[offset] == "]":
                    depth, end = depth - 1, offset + 1
                elif array and not (
                    array[1] and (array[1] != "{" or _is_token(decode(text, array.start(1))[0]))
                ):
                    depth, end = depth + 1, offset + 1
                else:
                    value, end = decode(text, offset)
                    yield line, value
            except (ValueError, RecursionError) as error:
                if read_more():
                    continue
                cause = getattr(error, "msg", "it is too deep or too long")
                limit = f", or is past the limit of {streams.MAX_SENTENCE_CHARACTERS:,} characters"
                limit *= len(text) - offset >= streams.MAX_SENTENCE_CHARACTERS
                raise ParseError(line, f"this is not valid JSON ({cause}){limit}") from None
        line += streams.normalize_newlines(text[offset:end]).count("\n")
        offset = end
    if depth:
        raise ParseError(line, "this is not valid JSON (an array is never closed)")


def _is_token(value: Any) -> bool:
    if isinstance(value, dict):
        has_list = any(isinstance(value.get(key), list) for key in (*_WORD_KEYS, *_TAG_KEYS))
        return not has_list and any(key in value for key in _WORD_KEYS)
    return isinstance(value, list) and bool(value) and isinstance(value[0], str)


def _to_columns(line: int, value: Any) -> dict[str, Any]:
    """Convert a list of tokens to parallel lists."""
    if isinstance(value, dict):
        tokens = value.get(_find_key(_WORD_KEYS, value))
        is_nested = isinstance(tokens, list) and tokens and _is_token(tokens[0])
        return _to_columns(line, tokens) if is_nested else value
    if isinstance(value, list) and all(isinstance(token, dict) for token in value):
        keys = dict.fromkeys(key for token in value for key in token)
        return {key: [token.get(key) for token in value] for key in keys}
    if isinstance(value, list) and all(isinstance(token, list) and len(token) == 2 for token in value):
        return {"tokens": [word for word, _ in value], "tags": [tag for _, tag in value]}
    raise ParseError(line, _EXPECTED)


def _find_key(keys: tuple[str, ...], record: dict[str, Any]) -> str:
    return next((key for key in keys if isinstance(record.get(key), list)), keys[0])


def _select_keys(line: int, record: dict[str, Any], source: Source) -> list[str]:
    try:
        word = source.columns.resolve_words(_find_key(_WORD_KEYS, record), record)
        if source.tags == "ignored":
            return [word]
        return [word, *source.columns.resolve_tags(_find_key(_TAG_KEYS, record), record)]
    except ParseError as error:
        raise ParseError(line, error.cause, error.columns) from None


def _get_strings(line: int, record: dict[str, Any], key: str) -> list[str]:
    """An integer label is spelled in digits, and null is blank."""
    values = record.get(key)
    if not isinstance(values, list) or not (types := set(map(type, values))) <= {str, int, type(None)}:
        raise ParseError(line, f"{key!r} must be a list of strings, not {short(values)}")
    check_length(line, len(values))
    strings = values if types == {str} else ["" if value is None else str(value) for value in values]
    if re.search("[\0\ud800-\udfff]", "".join(strings)):
        raise ParseError(line, f"{key!r} has NUL or half of a surrogate pair, which is not text")
    return strings

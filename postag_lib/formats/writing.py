"""Writing tagged sentences as TSV, CoNLL-U, CSV or JSON Lines."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, compress, count, pairwise
from operator import ne
from pathlib import Path
from reprlib import repr as short
from typing import Any

from postag_lib.errors import InputError, unknown_name
from postag_lib.files import replacing
from postag_lib.formats.base import BLANKS, PARAGRAPH_BREAK, ColumnOptions, wrap_parse_errors
from postag_lib.formats.chunks import Chunk, SentenceChunk, Tagging, escape_misc, format_misc, join_misc
from postag_lib.formats.containers import BINARY_SUFFIXES
from postag_lib.formats.spreadsheets import escape_csv_formula, quote_tsv_cell
from postag_lib.formats.streams import BOM, open_file, strip_compression_suffix
from postag_lib.formats.tag_columns import infer_tag_columns, split_tags
from postag_lib.formats.text import TextChunk

OUTPUT_FORMATS = ("tsv", "conllu", "csv", "jsonl")
#: A placeholder for a sentence's number, which a worker cannot know. No input contains this character.
_NUMBER = "\0"
_TAG_COLUMNS = ("upos", "xpos", "feats")
_LINE_BREAK_OR_TAB = re.compile(r"[\t\r\n]")


def write_tagged(
    sentences: Iterable[Sequence[Sequence[Any]]],
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    tags: str | None = None,
) -> None:
    """Write sentences of (word, tag) pairs, or of `annotate`'s tokens, to a UTF-8 file.

    `format` is `"tsv"`, `"conllu"`, `"csv"` or `"jsonl"`; by default it follows the extension, else is TSV.
    `tags` names the CoNLL-U columns for the tags, as in `"xpos+feats"`; by default it follows the tagset.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Call write_tagged(sentences, path). `path` cannot be {short(path)}.")
    format = resolve_output_format(format, path := Path(path).expanduser()) or "tsv"
    chunk = SentenceChunk(tagged=[_check_sentence(s, format) for s in sentences if s])
    tagset = frozenset(all_tags := chunk.get_tags())
    tagging = Tagging(all_tags, None, tagset, tags or infer_tag_columns(tagset or {"_"}))
    with wrap_parse_errors(path), replacing(path) as temporary, open_file(temporary, "wb") as file:
        pieces = format_chunk(chunk, tagging, format, with_header=True)
        file.write(BOM.encode() * (format == "csv"))
        file.writelines(number_sentences(pieces))


def _check_sentence(sentence: Any, format: str) -> Any:
    for token in sentence:
        if isinstance(token, str) or not isinstance(token, Sequence) or len(token) < 2:
            raise InputError(f"`sentences` must be lists of (word, tag) pairs, but one has {short(token)}.")
        for text in token[:2]:
            if not (isinstance(text, str) and text) or "\0" in text:
                raise InputError(f"Words and tags must be non-empty strings without NUL, not {short(text)}.")
            if format != "jsonl" and len(token) == 2 and re.search(r"[\t\r\n]|^ | $", text):
                raise InputError(f"{format} cannot hold the whitespace in {short(text)}. Write jsonl.")
    return sentence if all(len(token) == 2 for token in sentence) else [token[:2] for token in sentence]


def resolve_output_format(format: str | None, path: Path | None) -> str | None:
    """Return `format`, else the format that the extension of `path` names, else None."""
    if format not in (None, *OUTPUT_FORMATS):
        raise unknown_name("output format", format, OUTPUT_FORMATS)
    suffix = strip_compression_suffix(path).suffix.lower() if path else ""
    if suffix in BINARY_SUFFIXES:
        raise InputError(f"Cannot write a {suffix} file. Use one of .{', .'.join(OUTPUT_FORMATS)}.")
    return format or {".json": "jsonl"}.get(suffix) or (suffix[1:] if suffix[1:] in OUTPUT_FORMATS else None)


def format_chunk(chunk: Chunk, tagging: Tagging, format: str | None, with_header: bool) -> list[bytes]:
    """Return a chunk's output as pieces of UTF-8, for `number_sentences`. `json` has only tokens and tags."""
    if (own := chunk.get_own_format(format)) and format in (None, own.name):
        return [chunk.rewrite(tagging, format)]
    if format == "conllu":
        pieces = _format_conllu(chunk, tagging)
    elif format == "csv":
        pieces = _format_csv(chunk, tagging, with_header)
    elif format in ("tsv", None):
        pieces = [_format_tsv(chunk, tagging, with_header)]
    else:
        pieces = [_format_json_lines(chunk, tagging, is_brief=format == "json")]
    return list(map(str.encode, pieces))


def number_sentences(pieces: Iterable[bytes]) -> Iterable[bytes]:
    """Fill in the sentence numbers in the pieces of one file."""
    numbers, placeholder = count(1), _NUMBER.encode()
    return (p.replace(placeholder, b"%d" % next(numbers)) if placeholder in p else p for p in pieces)


def _get_row_words(chunk: Chunk, quote: Callable[[str], str]) -> list[str]:
    """Apply `quote` to the words. A token of raw text may span a line break, but a row cannot."""
    cells = {w: quote(" ".join(w.split()) if _LINE_BREAK_OR_TAB.search(w) else w) for w in set(chunk.words)}
    return list(map(cells.__getitem__, chunk.words))


def _format_tsv(chunk: Chunk, tagging: Tagging, with_header: bool) -> str:
    columns = {} if tagging.confidence is None else {"confidence": map("{:.4f}".format, tagging.confidence)}
    others = chunk.get_columns(tagging) if tagging.is_fill else {}
    header = "\t".join(["word", "tag", *columns, *others]) + "\n" if others and with_header else ""
    cells = map("\t".join, zip(tagging.tags, *columns.values(), *others.values()))
    endings = list(map(cache("\t{}\n".format), cells if columns or others else tagging.tags))
    for _, end in chunk.bounds:
        endings[end - 1] += "\n"
    parts = endings * 2  # Assigning slices is much faster than joining each row.
    text = "\0".join(chunk.words)
    is_plain = not any(map(text.__contains__, "\t\r\n")) and not re.search('"[^\0"]*+"', text)
    parts[0::2], parts[1::2] = chunk.words if is_plain else _get_row_words(chunk, quote_tsv_cell), endings
    return header + "".join(parts)


def _format_json_lines(chunk: Chunk, tagging: Tagging, is_brief: bool) -> str:
    is_text = isinstance(chunk, TextChunk)
    columns: dict[str, list] = {"tokens": chunk.words, "tags": tagging.tags}
    if tagging.confidence is not None:
        columns["confidence"] = [round(p, 4) for p in tagging.confidence]
    for name, values in ({} if is_text and is_brief else chunk.get_columns(tagging)).items():
        columns.setdefault(name + "s" * is_text, values)
    attributes = {} if is_text else chunk.get_surface().attributes
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = []
    for first, end in chunk.bounds:
        record: dict[str, Any] = {name: column[first:end] for name, column in columns.items()}
        if isinstance(chunk, TextChunk) and not is_brief:
            starts = chunk.spans[0]
            record["text"] = chunk.text[first and starts[first] : starts[end] if end < len(starts) else None]
        if attributes and any(misc := [attributes.get(i, {}) for i in range(first, end)]):
            record["original_misc" if "misc" in record else "misc"] = misc
        lines.append(encode(record) + "\n")
    # `str.splitlines`, among others, would take these for line breaks.
    return re.sub("[\x85\u2028\u2029]", lambda match: escape_misc(match[0]), "".join(lines))


def _format_csv(chunk: Chunk, tagging: Tagging, with_header: bool) -> list[str]:
    words, surface, escape = chunk.words, chunk.get_surface(), cache(escape_csv_formula)
    for i in compress(count(), map(ne, _get_row_words(chunk, str), surface.forms)):
        if form := surface.forms[i]:
            surface.attributes.setdefault(i, {})["Written"] = form
    columns: dict[str, list] = {
        "sentence": [_NUMBER] * len(words),
        "position": list(chain.from_iterable(range(1, len(words) + 1) for words in chunk.sentences)),
        "word": _get_row_words(chunk, escape_csv_formula),
        "tag": list(map(escape, tagging.tags)),
    }
    if tagging.confidence is not None:
        columns["confidence"] = list(map("{:.4f}".format, tagging.confidence))
    for name, values in chunk.get_columns(tagging).items():
        is_new = name not in columns
        columns[name if is_new else f"original_{name}"] = (
            values if isinstance(chunk, TextChunk) else list(map(escape, values))
        )
    misc = format_misc(surface)
    columns["misc"] = list(map(join_misc, zip(columns["misc"], misc))) if "misc" in columns else misc
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([list(map(escape, columns))] * with_header)
    offsets = [0, file.tell()]
    for first, end in chunk.bounds:
        writer.writerows(zip(*(column[first:end] for column in columns.values())))
        offsets.append(file.tell())
    text = file.getvalue()
    return [text[start:end] for start, end in pairwise(offsets)]


def _format_conllu(chunk: Chunk, tagging: Tagging) -> list[str]:
    """LEMMA and the syntactic columns are `_`."""
    columns = ColumnOptions(tags=tagging.columns).resolve_tags("upos", _TAG_COLUMNS)
    middles = {
        tag: "\t_\t{}\t{}\t{}\t_\t_\t_\t".format(*(dict(zip(columns, row)).get(c, "_") for c in _TAG_COLUMNS))
        for tag, row in split_tags(tagging.tagset.union(tagging.tags), tuple(columns)).items()
    }
    forms, spaces, attributes, multiword_sizes, paragraph_starts = surface = chunk.get_surface()
    # A FORM may contain no whitespace but single spaces.
    changed = {
        form: plain for form in set(forms) if form and (plain := " ".join(form.split()) or "_") != form
    }
    for i, form in enumerate(forms if changed else ()):
        if form in changed:
            forms[i], attributes.setdefault(i, {})["SpacesInToken"] = changed[form], form
    misc = format_misc(surface)
    for name, values in ({} if isinstance(chunk, TextChunk) else chunk.get_columns(tagging)).items():
        prefix, escape = ("", str) if name == "misc" else (f"{escape_misc(name)}=", escape_misc)
        misc = [m if v in BLANKS else join_misc([m, prefix + escape(v)]) for m, v in zip(misc, values)]
    numbers = list(map(str, range(1, max(map(len, chunk.sentences), default=0) + 1)))
    ids, words = list(chain.from_iterable(numbers[: len(words)] for words in chunk.sentences)), list(forms)
    for i, size in multiword_sizes.items():  # The range's row is prefixed to its first word's.
        ids[i] = f"{ids[i]}-{ids[i + size - 1]}\t{forms[i]}" + "\t_" * 7 + f"\t{misc[i] or '_'}\n{ids[i]}"
        words[i : i + size], misc[i] = chunk.words[i : i + size], ""
    if tagging.confidence is not None:
        misc = [f"Confidence={p:.4f}|{rest}".rstrip("|") for p, rest in zip(tagging.confidence, misc)]
    rows = [
        f"{n}\t{w}{middles[tag]}{rest or '_'}\n" for n, w, tag, rest in zip(ids, words, tagging.tags, misc)
    ]
    pieces = [form + " " if space else form for form, space in zip(forms, spaces)]
    sentences, space_before = [], ""
    for first, end in chunk.bounds:
        paragraph = "# newpar\n" if first in paragraph_starts or PARAGRAPH_BREAK.search(space_before) else ""
        text = "".join(pieces[first:end]).rstrip()
        sentences.append(f"{paragraph}# sent_id = {_NUMBER}\n# text = {text}\n{''.join(rows[first:end])}\n")
        space_before = next(spaces[i] for i in range(end - 1, -1, -1) if forms[i])
    return sentences

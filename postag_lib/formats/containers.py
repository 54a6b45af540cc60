"""Parquet, Hugging Face datasets and Excel workbooks, converted to JSON Lines or TSV as they are read."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time, timedelta
from importlib import import_module
from itertools import batched, chain, islice
from typing import Any, BinaryIO
from zipfile import ZipFile

from postag_lib.formats.base import ColumnOptions, ParseError, check_length
from postag_lib.formats.header import WORD_NAMES, normalize_name
from postag_lib.formats.spreadsheets import format_tsv_row

BINARY_SUFFIXES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".xlsx", ".xls", ".ods", ".docx", ".parquet")
_BATCH_SIZE = 256
_MAX_EXPANSION, _MIN_LIMIT_BYTES = 100, 1 << 25  # A real workbook's XML compresses about tenfold.


def get_converter(prefix: bytes, suffix: str) -> Callable[[BinaryIO, ColumnOptions], Iterator[str]] | None:
    """Return the converter for a file that starts with `prefix`, or None for text."""
    if prefix.startswith(b"PAR1\x15"):
        return _convert_parquet
    if prefix.startswith(b"PK\x03\x04") and suffix not in (".zip", ".ods", ".docx"):
        return _convert_workbook
    if suffix in BINARY_SUFFIXES and b"\0" in prefix:
        raise ParseError(
            None, f"a {suffix} file cannot be read. Unpack it, or save it as .xlsx or plain text"
        )
    return None


def convert_records(records: Iterable[dict[str, Any]], features: dict[str, Any]) -> Iterator[str]:
    """Yield JSON Lines if a record is a sentence, else TSV. `features` is a Hugging Face schema."""
    is_nested = None
    for batch in batched(records, _BATCH_SIZE, strict=False):
        rows = [_decode_labels(record, features) for record in batch]
        if is_nested is None:
            is_nested = any(isinstance(value, list | dict) for row in rows for value in row.values())
            yield "" if is_nested else format_tsv_row(rows[0]) + "\n"
        for row in rows:
            yield (json.dumps(row, default=str) if is_nested else format_tsv_row(row.values())) + "\n"


def _decode_labels(value: Any, feature: Any) -> Any:
    """Replace each index of a `ClassLabel` with its name. A negative index means no label."""
    feature = feature[0] if isinstance(feature, list) else feature
    if not isinstance(feature, dict) or feature.get("_type") == "Value":
        return value
    feature = feature.get("feature", feature)
    if isinstance(value, list):
        return [_decode_labels(item, feature) for item in value]
    if isinstance(value, dict):
        return {key: _decode_labels(item, feature.get(key)) for key, item in value.items()}
    if isinstance(value, int) and value < len(feature.get("names") or ()):
        return feature.get("names", {})[value] if value >= 0 else None
    return value


def _import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ParseError(None, f"reading it needs {module}: pip install 'postag-lib[{extra}]'") from None


def _convert_parquet(stream: BinaryIO, _: ColumnOptions) -> Iterator[str]:
    parquet = _import_extra("pyarrow.parquet", "parquet")
    try:
        file = parquet.ParquetFile(stream)
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            for column in map(group.column, range(group.num_columns)):
                check_length(1, column.num_values // max(group.num_rows, 1))
        schema = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        records = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(_BATCH_SIZE))
        yield from convert_records(records, schema.get("info", {}).get("features", {}))
    except (OSError, ValueError, NotImplementedError) as error:
        raise ParseError(None, f"the Parquet file is corrupt ({error})") from None


def _convert_workbook(stream: BinaryIO, columns: ColumnOptions) -> Iterator[str]:
    """Convert the sheets whose first rows name a word column or, if none does, all of them."""
    openpyxl = _import_extra("openpyxl", "xlsx")
    names = {*WORD_NAMES, normalize_name(str(columns.words))}

    def find_word_column(sheet: Any) -> int | None:
        sheet.reset_dimensions()  # Some programs write wrong ones.
        rows = (row for row in islice(sheet.values, 10) if len(row) > 1)
        return next((i for row in rows for i, c in enumerate(row) if normalize_name(str(c)) in names), None)

    try:
        for member in ZipFile(stream).infolist():
            if member.file_size > max(_MAX_EXPANSION * member.compress_size, _MIN_LIMIT_BYTES):
                raise ParseError(None, f"it unpacks past the limit of {_MAX_EXPANSION} times its size")
        sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
        word_columns = {sheet: find_word_column(sheet) for sheet in sheets}
        width = 0
        for index, sheet in enumerate([s for s in sheets if word_columns[s] is not None] or sheets):
            yield "\n" * bool(index)
            for line, row in enumerate(sheet.values, 1):
                width = max(width, len(row))
                word = next(iter(row[word_columns[sheet] or 0 :]), None)
                if isinstance(word, date | time | timedelta):
                    raise ParseError(line, f"the spreadsheet converted a word to {word}. Retype it as text")
                yield format_tsv_row([*row, *[None] * (width - len(row))]) + "\n"
    except ParseError:
        raise
    except Exception as error:  # openpyxl passes on the errors of zipfile, zlib and its XML parser.
        raise ParseError(
            None, f"this is a .xlsx file that is corrupt, or another archive ({error})"
        ) from None

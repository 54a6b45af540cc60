"""File formats: one detector and, for each format, one streaming reader and writer."""

from postag_lib.formats.base import ParseError, wrap_parse_errors
from postag_lib.formats.reading import FORMATS, read_tagged, read_text, read_untagged
from postag_lib.formats.registry import register_format
from postag_lib.formats.spreadsheets import escape_csv_formula, unescape_csv_formula
from postag_lib.formats.streams import open_file, strip_compression_suffix
from postag_lib.formats.tag_columns import infer_tag_columns
from postag_lib.formats.writing import write_tagged

__all__ = [
    "FORMATS",
    "ParseError",
    "escape_csv_formula",
    "infer_tag_columns",
    "open_file",
    "read_tagged",
    "read_text",
    "read_untagged",
    "register_format",
    "strip_compression_suffix",
    "unescape_csv_formula",
    "wrap_parse_errors",
    "write_tagged",
]

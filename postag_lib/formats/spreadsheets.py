"""How spreadsheets read and write cells: formulas in CSV, and quotes in TSV."""

import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'* *[-=+@\t\r\n]")  # Also after apostrophes, so that escaping is reversible.
_QUOTED = re.compile(r'"(?=.*(?:[,;]|"").*")((?:[^"]|"")++)"')


def escape_csv_formula(cell: str) -> str:
    """Prefix an apostrophe to a cell that a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape_csv_formula(cell: str) -> str:
    """Undo `escape_csv_formula`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def unquote_tsv_cell(cell: str) -> str:
    """Remove the quotes that Excel adds to a cell with a separator or a quote. Other quotes are data."""
    match = _QUOTED.fullmatch(cell) if cell.endswith('"') else None
    return match[1].replace('""', '"') if match else cell


def format_tsv_row(values: Iterable[object]) -> str:
    """Join values with tabs. None is blank, and a tab or line break becomes a space."""
    cells = ("" if value is None else re.sub(r"[\t\r\n]+", " ", str(value)) for value in values)
    return "\t".join(map(quote_tsv_cell, cells))


def quote_tsv_cell(cell: str) -> str:
    """Quote a cell only if `unquote_tsv_cell` would change it."""
    return cell if unquote_tsv_cell(cell) == cell else '"' + cell.replace('"', '""') + '"'

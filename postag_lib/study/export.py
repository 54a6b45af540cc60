"""Writing tables so that words and tags stay text."""

import html
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from postag_lib.formats import escape_csv_formula

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*`'"}  # Options to \\, and ligatures.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "–": "--", "†": r"\dag{}"}
)


def to_csv(table: pd.DataFrame) -> str:
    """Return CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def as_text(value: Any) -> Any:
        return escape_csv_formula(value) if isinstance(value, str) else value

    return flat(table).map(as_text).rename(columns=as_text).to_csv(index=False, lineterminator="\n")


def to_latex(
    table: pd.DataFrame, digits: int = 2, bold: Iterable[tuple[Any, Any]] = (), notes: Iterable[str] = ()
) -> str:
    """Return a LaTeX `tabular`, for the booktabs package. `bold` names cells by row and column."""
    columns = flat(table)
    header, *rows = ([text.translate(_LATEX) for text in row] for row in _rows(columns, digits))
    for row, column in bold:
        i, j = table.index.get_loc(row), table.columns.get_loc(column) - len(table.columns)
        rows[i][j] = rf"\textbf{{{rows[i][j]}}}"
    alignment = "".join("r" if right else "l" for right in _numeric(columns))
    latex = pd.DataFrame(rows, columns=header).to_latex(index=False, column_format=alignment, escape=False)
    comments = "".join(f"% {' '.join(note.split())}\n" for note in notes)
    return latex + comments


def to_text(table: pd.DataFrame, digits: int = 2) -> str:
    """Return aligned columns for a terminal."""
    table = flat(table)
    rows = _rows(table, digits)
    widths = [max(map(len, column)) for column in zip(*rows)]
    pads = [str.rjust if right else str.ljust for right in _numeric(table)]
    lines = ("  ".join(pad(text, width) for pad, text, width in zip(pads, row, widths)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def to_markdown(table: pd.DataFrame, digits: int = 2) -> str:
    """Return a Markdown table."""
    table = flat(table)
    header, *rows = ([markdown_text(text) for text in row] for row in _rows(table, digits))
    rule = ["--:" if right else "---" for right in _numeric(table)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def markdown_text(text: str) -> str:
    """Escape one line of text for Markdown."""
    return re.sub(r"([\\`*_\[\]<>|$~&#])", r"\\\1", " ".join(text.split()))


def to_html(table: pd.DataFrame, digits: int = 2) -> str:
    """Return an HTML table that needs no styles, and in which MathJax finds no formula."""
    table = flat(table)
    header, *rows = _rows(table, digits)
    sides = ["" if right else ' style="text-align:left"' for right in _numeric(table)]

    def line(texts: list[str], tag: str) -> str:
        cells = (f"<{tag}{side}>{html_text(text)}</{tag}>" for text, side in zip(texts, sides))
        return f"<tr>{''.join(cells)}</tr>\n"

    body = "".join(line(row, "td") for row in rows)
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto"><table class="dataframe">\n'
        f"<thead>{line(header, 'th')}</thead><tbody>\n{body}</tbody></table></div>"
    )


def html_text(text: str) -> str:
    """Escape text for HTML. MathJax pairs no delimiters across elements, so each gets one of its own."""
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """Turn the index into columns, unless it only counts the rows."""
    if isinstance(table.index, pd.RangeIndex) and table.index.name is None:
        return table
    return table.reset_index(names=[name or "" for name in table.index.names], allow_duplicates=True)


def cell_text(value: Any, digits: int = 2) -> str:
    """Write one value of a table for people to read."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_integer(value):
        return f"{value:,}"
    return f"{value:,.{digits}f}" if pd.api.types.is_float(value) else str(value)


def _rows(table: pd.DataFrame, digits: int) -> list[list[str]]:
    header = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in table]
    return [header, *([cell_text(value, digits) for value in row] for row in table.itertuples(index=False))]


def _numeric(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]

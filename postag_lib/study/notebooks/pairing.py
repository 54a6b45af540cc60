"""Keeping a notebook and its jupytext source the same."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from postag_lib.files import replacing
from postag_lib.study.notebooks.folding import fold_for_jupyter

_CELLS_WHEN_RUN = "postag_cells"
# JupyterLab refuses a notebook that is newer than its source and differs from it, even in blank lines.
_KEPT = ("tags", "lines_to_next_cell")


def notebook_of(source: Path) -> Path:
    """Return where the executed twin of `src/NN_name.py` lies."""
    return source.parents[1] / f"{source.stem}.ipynb"


def content(notebook: NotebookNode) -> list[tuple[str, str, list[str]]]:
    """Return what an author wrote: each cell's kind, text and tags."""
    return [(c.cell_type, c.source.strip(), c.metadata.get("tags", [])) for c in _own_cells(notebook)]


def sync(source: Path, backups: Path) -> NotebookNode:
    """Carry an edit made in the notebook into its source, and return the cells to run.

    `jupytext --sync` trusts modification times, which a checkout sets at random. A notebook here remembers
    the cells that it was run with, so times matter only when both files have changed since.
    """
    path = notebook_of(source)
    written = jupytext.read(source)
    if not path.exists():
        return written
    notebook = nbformat.read(path, as_version=4)
    when_run = notebook.metadata.get(_CELLS_WHEN_RUN)
    if _checksum(notebook) in (when_run, _checksum(written)):
        return written
    if _checksum(written) != when_run:
        older = min(path, source, key=lambda file: file.stat().st_mtime)
        backups.mkdir(parents=True, exist_ok=True)
        kept = shutil.copy(older, backups)
        print(
            f"Both files of {source.stem} were edited. The newer runs; the older is in {kept}.",
            file=sys.stderr,
        )
        if older == path:
            return written
    written.cells = _own_cells(notebook)
    written.metadata.jupytext["cell_metadata_filter"] = "tags,-all"
    with replacing(source) as temporary:
        temporary.write_text(jupytext.writes(written, fmt="py:percent"), encoding="utf-8")
    return jupytext.read(source)


def write_clean(notebook: NotebookNode, path: Path, keep_parameters: bool = False) -> None:
    """Write an executed notebook without whatever differs from one run to the next."""
    cells = notebook.cells if keep_parameters else _own_cells(notebook)
    for i, cell in enumerate(cells):
        cell.id = f"cell-{i}"
        cell.metadata = {key: value for key, value in cell.metadata.items() if key in _KEPT and value != []}
        if alt := " ".join(filter(None, map(alt_text, figures(cell)))):
            cell.metadata["mystnb"] = {"image": {"alt": alt}}  # myst-nb reads it from the cell alone.
        fold_for_jupyter(cell)
    metadata = {
        "jupytext": {"cell_metadata_filter": "tags,-all", "notebook_metadata_filter": "-all"},
        "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
        _CELLS_WHEN_RUN: _checksum(notebook),
    }
    with replacing(path) as temporary:
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), temporary)


def figures(cell: NotebookNode) -> list[NotebookNode]:
    """List a cell's outputs that are pictures."""
    return [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]


def alt_text(figure: NotebookNode) -> str:
    """Return a picture's alt text, which is empty if it has none."""
    return figure.metadata.get("image/png", {}).get("alt", "")


def _own_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]


def _checksum(notebook: NotebookNode) -> str:
    return hashlib.sha256(json.dumps(content(notebook)).encode()).hexdigest()[:16]

"""Cells that run like any other, but are folded away in JupyterLab and in the book. A tag says which."""

from nbformat import NotebookNode

#: Plotting and other code whose output is for the reader.
HIDE_INPUT = "hide-input"
#: Asserts that hold the prose to the results.
HIDE_CELL = "hide-cell"
#: Asserts on the cell above, which handouts leave blank.
CHECK = "check"
#: The answer to an exercise, in code or in prose. JupyterLab shows its first line, so that is a heading.
SOLUTION = "solution"

_HOLDS = {
    HIDE_INPUT: "the code",
    HIDE_CELL: "the checks",
    CHECK: "the check",
    SOLUTION: "the solution's code",
}


def fold_tag(cell: NotebookNode) -> str | None:
    """Return the tag that folds a cell, if it has one."""
    return next((tag for tag in cell.metadata.get("tags", []) if tag in _HOLDS), None)


def fold_for_jupyter(cell: NotebookNode) -> None:
    """Add the metadata that JupyterLab reads."""
    if tag := fold_tag(cell):
        cell.metadata["jupyter"] = {"source_hidden": True}
        if tag == SOLUTION and cell.cell_type == "code":
            cell.metadata["jupyter"]["outputs_hidden"] = cell.metadata["collapsed"] = True


def fold_for_book(cell: NotebookNode) -> None:
    """Add the tag and labels that myst-nb reads. It folds only code, so prose goes into `<details>`."""
    if not (tag := fold_tag(cell)):
        return
    if cell.cell_type == "code":
        labels = {"code_prompt_show": f"Show {_HOLDS[tag]}", "code_prompt_hide": f"Hide {_HOLDS[tag]}"}
        cell.metadata["mystnb"] = {**cell.metadata.get("mystnb", {}), **labels}
        if tag in (CHECK, SOLUTION):
            cell.metadata["tags"].append(HIDE_CELL)
    else:
        heading, _, answer = cell.source.partition("\n")
        cell.source = f"<details><summary>{heading.strip('*')}</summary>\n\n{answer}\n\n</details>"

"""Notebooks for students: the lessons without their solutions, and with the heart of each tagger to write."""

import ast
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from postag_lib.study.notebooks.folding import CHECK, SOLUTION
from postag_lib.study.notebooks.pairing import write_clean

#: The bodies of the functions in a cell with this tag are left for the student to write.
BLANK = "blank"

_HOW_TO = (
    "**This is a handout.** Write each function that raises `NotImplementedError`, then run the folded cell "
    "beneath it, which says whether yours is right. The exercises at the end have room for your answers."
)


def write_handouts(lessons: list[Path], folder: Path) -> None:
    """Write each lesson's handout into a folder two levels below the checkout."""
    for source in lessons:
        write_clean(handout(jupytext.read(source)), folder / f"{source.stem}.ipynb")


def handout(lesson: NotebookNode) -> NotebookNode:
    """Make a lesson's handout, with no outputs."""
    cells, to_write = [], ""
    for cell in lesson.cells:
        source, tags = cell.source, cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            if SOLUTION in tags:
                heading = source.partition("\n")[0].strip("*")
                cells.append(nbformat.v4.new_code_cell(f"# {heading}: write yours here."))
            else:
                cells.append(nbformat.v4.new_markdown_cell(source.replace("](../", "](../../")))
        elif SOLUTION not in tags:
            if BLANK in tags:
                source, to_write = _blanked(source)
            elif CHECK in tags:
                source = f'# Run this to check your {to_write}.\n{source}\nprint("Right: {to_write}.")'
            cells.append(nbformat.v4.new_code_cell(source, metadata={"tags": tags}))
    cells.insert(1, nbformat.v4.new_markdown_cell(_HOW_TO))
    return nbformat.v4.new_notebook(cells=cells)


def _blanked(code: str) -> tuple[str, str]:
    """Keep the signature and docstring of each function or method that has a docstring; name those too."""
    lines, tree = code.split("\n"), ast.parse(code)
    members = [m for node in tree.body for m in (node.body if isinstance(node, ast.ClassDef) else [node])]
    functions = [m for m in members if isinstance(m, ast.FunctionDef) and ast.get_docstring(m)]
    for function in reversed(functions):
        docstring = function.body[0]
        gap = " " * docstring.col_offset + 'raise NotImplementedError("Write this function.")'
        lines[docstring.end_lineno : function.end_lineno] = [gap]
    return "\n".join(lines), " and ".join(function.name for function in functions)

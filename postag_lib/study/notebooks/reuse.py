"""A lesson's code for later lessons to build on, so that it is written once, where the reader meets it."""

from types import ModuleType

import jupytext

from postag_lib.study.results import checkout

#: Cells with this tag define things and show nothing.
REUSED = "reused"


def code_of(lesson: str) -> ModuleType:
    """Run the cells that a lesson, such as "07_rnn", marks as reused, and return what they define."""
    source, module = checkout() / "notebooks" / "src" / f"{lesson}.py", ModuleType(lesson)
    for cell in jupytext.read(source).cells:
        if REUSED in cell.metadata.get("tags", []):
            exec(compile(cell.source, f"<{lesson}>", "exec"), vars(module))
    return module

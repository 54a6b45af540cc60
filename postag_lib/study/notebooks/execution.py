"""Executing one notebook with papermill."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from ipykernel.kernelspec import get_kernel_dict
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from postag_lib.errors import PostagError


class NotebookError(PostagError, RuntimeError):
    """A notebook did not run to its end."""


def execute(
    notebook: NotebookNode,
    failed_copy: Path,
    cwd: Path,
    environment: dict[str, str],
    parameters: dict[str, Any] | None = None,
    progress: bool = True,
) -> NotebookNode:
    """Run a notebook in a fresh kernel. One that fails is left at `failed_copy`, with its traceback."""

    class OwnKernel(AsyncKernelManager):
        """This interpreter, whichever kernels the user has installed."""

        @property
        def kernel_spec(self) -> KernelSpec:
            return KernelSpec(**get_kernel_dict(extra_arguments=["--log-level=ERROR"]))

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options | {"env": environment})

    with tempfile.TemporaryDirectory() as folder:
        given, executed = Path(folder, "in.ipynb"), Path(folder, "out.ipynb")
        nbformat.write(notebook, given)
        try:
            return papermill.execute_notebook(
                given,
                executed,
                parameters,
                kernel_name="python3",
                language="python",
                cwd=cwd,
                progress_bar=progress and sys.stderr.isatty() and {"leave": False},
                start_timeout=300,
                kernel_manager_class=OwnKernel,
                coalesce_streams=True,
            )
        except (papermill.PapermillExecutionError, DeadKernelError) as error:
            failed_copy.parent.mkdir(parents=True, exist_ok=True)
            failed_copy.write_bytes(executed.read_bytes())
            where = _failed_cell(nbformat.read(executed, as_version=4))
            cause = (
                "The kernel died" if isinstance(error, DeadKernelError) else f"{error.ename}: {error.evalue}"
            )
            raise NotebookError(
                f"{failed_copy.stem} failed in {where}. {cause.rstrip(' :.')}. See {failed_copy}."
            ) from None


def _failed_cell(notebook: NotebookNode) -> str:
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    started = [cell for cell in code if cell.metadata.get("papermill", {}).get("start_time")]
    opening = started[-1].source.strip().partition("\n")[0] if started else ""
    return f"code cell {len(started)}, which begins `{opening}`"

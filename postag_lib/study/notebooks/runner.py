"""From notebook sources to executed notebooks, records, and the README's ranking."""

import base64
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import jupytext
import nbformat
from joblib import Parallel, cpu_count, delayed

from postag_lib.errors import InputError, unknown_name
from postag_lib.files import replacing
from postag_lib.study import export
from postag_lib.study.checking import within_tolerance
from postag_lib.study.notebooks.execution import execute
from postag_lib.study.notebooks.pairing import content, figures, notebook_of, sync, write_clean
from postag_lib.study.records import Record
from postag_lib.study.results import RECORD_VARIABLE, checkout, file_name, recorded, results_folder
from postag_lib.study.running import compare
from postag_lib.taggers import tagger_class

STUDY_CORPUS = "penn"
COMPARISON = "20_comparison"
_DEFAULT_JOBS = 2  # More would often train the same model: a lesson opens with the last one's tagger.
_README_FIGURE_TAG = "readme-figure"
_STUDY_ONLY_TAG = "study-only"  # What the comparison notebook says of Penn alone.
_RANKING = re.compile(r"(?<=<!-- ranking -->).*?(?=<!-- /ranking -->)", re.DOTALL)


class _Run(NamedTuple):
    source: Path
    executed: nbformat.NotebookNode
    seconds: float
    #: What the notebook's file held when the run began.
    before: Any


def run_notebooks(names: Sequence[str] = (), jobs: int | None = None) -> None:
    """Run the notebooks whose names begin as given, or all of them, and keep what each produces."""
    sources = _sources(names)
    jobs = jobs or min(_DEFAULT_JOBS, cpu_count(only_physical_cores=True))
    print(f"Notebooks to run: {len(sources)}, up to {jobs} at a time.", file=sys.stderr, flush=True)
    flagged: list[str] = []
    with tempfile.TemporaryDirectory() as waiting:
        for i, run in enumerate(_run_all(sources, Path(waiting), jobs), 1):
            print(f"[{i}/{len(sources)}] {run.source.stem}: {run.seconds:.0f} s", file=sys.stderr, flush=True)
            flagged += _keep(run, Path(waiting, run.source.stem))
    if any(source.stem == COMPARISON for source in sources):
        print(f"\n{recorded(STUDY_CORPUS, stale=True)}")
    if flagged:
        print(f"\nBeyond tolerance of the earlier record: {', '.join(flagged)}.")


def run_comparison(corpus: str, taggers: str | None = None) -> Path:
    """Execute the comparison notebook for any corpus, under build/. The study's own files are only read."""
    [source] = _sources([COMPARISON])
    # Training happens here, where its progress can be seen. The notebook finds the models in the cache.
    comparison = compare(corpus, taggers.split(",") if taggers else None, cache=True)
    print(comparison, flush=True)
    notebook = jupytext.read(source)
    notebook.cells = [cell for cell in notebook.cells if _STUDY_ONLY_TAG not in cell.metadata.get("tags", [])]
    folder = checkout() / "build" / "compare" / file_name(comparison.corpus)
    parameters = {"CORPUS": corpus, "TAGGERS": taggers, "EXPORT_TO": os.path.relpath(folder)}
    executed = execute(notebook, _failed(source), Path.cwd(), dict(os.environ), parameters)
    write_clean(executed, path := folder / f"{COMPARISON}.ipynb", keep_parameters=True)
    return path


def update_readme(comparison: nbformat.NotebookNode) -> None:
    """Copy the recorded ranking into the README, and the comparison notebook's figure into docs/."""
    root = checkout()
    text, found = _RANKING.subn(
        lambda _: ranking_markdown(), (root / "README.md").read_text(encoding="utf-8")
    )
    if not found:
        print("README.md has no <!-- ranking --> and <!-- /ranking --> to fill.", file=sys.stderr)
    with replacing(root / "README.md") as temporary:
        temporary.write_text(text, encoding="utf-8")
    for cell in comparison.cells:
        for figure in figures(cell) if _README_FIGURE_TAG in cell.metadata.get("tags", []) else ():
            with replacing(root / "docs" / "accuracy_against_speed.png") as temporary:
                temporary.write_bytes(base64.b64decode(figure.data["image/png"]))


def ranking_markdown() -> str:
    """Write the recorded ranking as Markdown: the shortlist, and folded beneath it all the rest."""
    comparison = recorded(STUDY_CORPUS, stale=True)
    summary, short = comparison.summary, comparison.table.index.isin(comparison.shortlist)
    first, *notes = (export.markdown_text(note.rstrip(".")) + "." for note in comparison.notes)
    brief = summary[short].drop(columns=["SD", "Runs", "Train (s)"], errors="ignore").reset_index(drop=True)
    marks = [note for note in notes if note.startswith(("\\*", "†"))]
    parts = [
        export.to_markdown(brief),
        " ".join([first, "These are the best of each family, and the best for their speed.", *marks]),
        f"<details><summary>All {len(summary)} taggers, and how they were compared</summary>",
        export.to_markdown(summary),
        " ".join(note for note in notes if note not in marks),
        "</details>",
    ]
    return "\n" + "\n\n".join(parts) + "\n"


def lessons() -> list[Path]:
    """List the sources of the lessons, which come before the comparison."""
    return [source for source in _sources(()) if source.stem < COMPARISON]


def _sources(names: Sequence[str]) -> list[Path]:
    sources = sorted((checkout() / "notebooks" / "src").glob("[0-9]*.py"))
    if not sources:
        raise InputError("There is no notebooks/src here. Run this inside a checkout of the study.")
    openings = tuple(Path(name).stem for name in names)
    for opening in openings:
        if not any(source.stem.startswith(opening) for source in sources):
            raise unknown_name("notebook", opening, [source.stem for source in sources])
    return [source for source in sources if not names or source.stem.startswith(openings)]


def _run_all(sources: list[Path], waiting: Path, jobs: int) -> Iterator[_Run]:
    """Start notebooks in order. The comparison records what no lesson has, and later ones read it all."""
    for _, group in groupby(
        sources, key=lambda source: (source.stem >= COMPARISON, source.stem > COMPARISON)
    ):
        stage = list(group)
        workers = min(jobs, len(stage))
        parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(_run)(source, waiting / source.stem, workers == 1) for source in stage)


def _run(source: Path, records: Path, progress: bool) -> _Run:
    start = time.perf_counter()
    before = _written_in(notebook_of(source))
    notebook = sync(source, backups=_replaced())
    records.mkdir()
    environment = os.environ | {RECORD_VARIABLE: str(records)}
    executed = execute(notebook, _failed(source), notebook_of(source).parent, environment, progress=progress)
    return _Run(source, executed, time.perf_counter() - start, before)


def _keep(run: _Run, records: Path) -> list[str]:
    """Only when a notebook has succeeded do it and its records take their places."""
    flagged = [new.stem for new in sorted(records.glob("*/*.json")) if not _report(new)]
    for new in records.rglob("*.json"):
        with replacing(results_folder() / new.relative_to(records)) as temporary:
            temporary.write_bytes(new.read_bytes())
    notebook = notebook_of(run.source)
    if _written_in(notebook) != run.before or _written_in(run.source) != content(run.executed):
        notebook = _replaced() / f"{run.source.stem}-executed.ipynb"
        print(f"{run.source.stem} was edited while it ran. Your edit stands; the run is in {notebook}.")
        write_clean(run.executed, notebook)
    else:
        write_clean(run.executed, notebook)
        run.source.touch()  # JupyterLab will not open a pair whose notebook is newer than its source.
    _failed(run.source).unlink(missing_ok=True)
    if run.source.stem == COMPARISON:
        update_readme(run.executed)
    return flagged


def _report(path: Path) -> bool:
    """Print a new score beside the committed one, and say whether they agree."""
    new = Record.read(path)
    committed = results_folder() / path.parent.name / path.name
    if committed.exists() and committed.read_bytes() == path.read_bytes():
        return True  # The comparison has recorded it again, from the model that its lesson left.
    old = Record.read(committed).accuracy if committed.exists() else None
    line, agrees = f"    {new.tagger}: {new.accuracy:.2%} (no earlier record)", True
    if old is not None and new.accuracy is not None:
        agrees = within_tolerance(tagger_class(new.tagger), new.accuracy, old)
        line = f"    {new.tagger}: {new.accuracy:.2%} (recorded: {old:.2%})"
    print(line if agrees else f"{line}  BEYOND TOLERANCE", flush=True)
    return agrees


def _written_in(path: Path) -> Any:
    try:
        return content(jupytext.read(path))
    except OSError, ValueError:  # Not there, or in the middle of being saved.
        return path.exists()


def _replaced() -> Path:
    return checkout() / "build" / "replaced"


def _failed(source: Path) -> Path:
    return checkout() / "build" / "failed" / f"{source.stem}.ipynb"

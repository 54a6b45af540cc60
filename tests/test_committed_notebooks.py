"""What holds for every committed notebook. nbval would pass one that has no outputs at all."""

import json
import re
from pathlib import Path

import jupytext
import nbformat
import pytest

from postag_lib import make_tagger, study
from postag_lib.study.notebooks.pairing import alt_text, content, figures, notebook_of
from postag_lib.study.notebooks.runner import STUDY_CORPUS, ranking_markdown

ROOT = Path(__file__).parents[1]
SOURCES = sorted((ROOT / "notebooks" / "src").glob("*.py"))
MACHINE_PATH = re.compile(r"(?<![\w.])/(home|Users|root|tmp|work|usr|opt|var)/|site-packages|[A-Z]:\\\\Users")


@pytest.fixture(params=SOURCES, ids=lambda source: source.stem)
def source(request):
    return request.param


@pytest.fixture
def notebook(source):
    return nbformat.read(notebook_of(source), as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_every_notebook_has_a_source():
    assert sorted((ROOT / "notebooks").glob("*.ipynb")) == list(map(notebook_of, SOURCES)) != []


def test_it_matches_its_source(source, notebook):
    assert content(notebook) == content(jupytext.read(source))


def test_jupyterlab_opens_it_even_if_a_checkout_made_it_newer_than_its_source(source, notebook):
    assert jupytext.writes(notebook, fmt="py:percent") == source.read_text(encoding="utf-8")


def test_it_was_run_once_from_top_to_bottom(notebook):
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert any(cell.outputs for cell in cells)
    assert not any("injected-parameters" in cell.metadata.get("tags", []) for cell in cells)


def test_it_is_under_a_megabyte(source):
    assert notebook_of(source).stat().st_size < 1_000_000


def test_every_figure_has_alt_text(notebook):
    assert all(alt_text(figure) for cell in notebook.cells for figure in figures(cell))


def test_outputs_hold_no_error_warning_or_machine_path(notebook):
    for output in (output for cell in code_cells(notebook) for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr", output
        text = [output.get("text"), *(v for kind, v in output.get("data", {}).items() if "text" in kind)]
        assert not MACHINE_PATH.search(json.dumps(text))


def test_nbval_compares_the_output_of_every_check(notebook):
    for cell in code_cells(notebook):
        if re.search(r"^study\.check\(", cell.source, re.MULTILINE):
            assert "nbval-check-output" in cell.metadata.get("tags", [])


def test_every_tagger_but_the_long_runs_has_a_current_record():
    own = {name for name in study.default_taggers() if make_tagger(name).family != "other"}
    assert {name: why for name, why in study.recorded(STUDY_CORPUS).left_out.items() if name in own} == {}


def test_the_readme_shows_the_recorded_ranking():
    table = ranking_markdown().strip().split("\n\n")[0]
    assert table in (ROOT / "README.md").read_text(encoding="utf-8")

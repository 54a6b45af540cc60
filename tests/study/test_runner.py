import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import jupytext
import nbformat
import pytest

from postag_lib.study.notebooks.pairing import content, notebook_of, sync, write_clean
from postag_lib.study.records import Record

ROOT = Path(__file__).parents[2]
LESSON = """# %% tags=["parameters"]
CORPUS, TAGGERS, EXPORT_TO = "penn", None, None

# %% tags=["readme-figure"]
import postag_lib as pt
from postag_lib import display, study

sentences = [[("a", "DT"), ("can", "NN")], [("can", "MD")]]
corpus = pt.Corpus("penn", sentences, [], sentences)
display.show(display.figure()[0], alt="Empty axes.")
study.check(pt.make_tagger("most-frequent").fit(sentences), corpus)
"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "notebooks" / "src" / "20_comparison.py"
    path.parent.mkdir(parents=True)
    path.write_text("# %%\nx = 1\n")
    return path


def edit_notebook(source, text):
    notebook = nbformat.read(notebook_of(source), as_version=4)
    notebook.cells[0].source = text
    nbformat.write(notebook, notebook_of(source))


@pytest.mark.parametrize("older", ["source", "notebook"])
@pytest.mark.parametrize("edited", ["source", "notebook"])
def test_an_edit_to_either_file_survives_whatever_the_times(source, tmp_path, edited, older):
    write_clean(sync(source, tmp_path / "kept"), notebook_of(source))
    if edited == "source":
        source.write_text("# %%\nx = 2\n")
    else:
        edit_notebook(source, "x = 2")
    os.utime(source if older == "source" else notebook_of(source), (0, 0))
    assert content(sync(source, tmp_path / "kept")) == [("code", "x = 2", [])]
    assert source.read_text() == "# %%\nx = 2\n"


def test_when_both_were_edited_the_newer_runs_and_the_older_is_kept(source, tmp_path):
    write_clean(jupytext.read(source), notebook_of(source))
    source.write_text("# %%\nx = 2\n")
    os.utime(source, (0, 0))
    edit_notebook(source, "x = 3")
    assert sync(source, tmp_path / "kept").cells[0].source == "x = 3"
    assert "x = 2" in (tmp_path / "kept" / source.name).read_text()


def python(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_VERSION"}
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.mark.slow
def test_the_runner_records_repeats_itself_and_keeps_everything_on_failure(source, tmp_path, results):
    source.write_text(LESSON)
    (tmp_path / "README.md").write_text("Before\n<!-- ranking -->old<!-- /ranking -->\nAfter\n")
    command = ("-m", "postag_lib.study", "notebooks")
    first = python(tmp_path, *command)
    assert "most-frequent: 66.67% (no earlier record)" in first.stdout, first.stderr
    readme = (tmp_path / "README.md").read_text()
    assert "| most-frequent | 66.67 |" in readme and readme.endswith("<!-- /ranking -->\nAfter\n")
    assert (tmp_path / "docs" / "accuracy_against_speed.png").read_bytes().startswith(b"\x89PNG")
    notebook = notebook_of(source).read_text()
    assert json.loads(notebook)["cells"][1]["metadata"]["mystnb"] == {"image": {"alt": "Empty axes."}}

    path = results / "penn" / "most-frequent.json"
    replace(Record.read(path), accuracy=0.5).write(path)
    source.write_text(LESSON + "\n# %%\n1 / 0\n")
    failed = python(tmp_path, *command)
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert "20_comparison failed in code cell 3, which begins `1 / 0`. ZeroDivisionError" in failed.stderr
    assert (Record.read(path).accuracy, notebook_of(source).read_text()) == (0.5, notebook)

    source.write_text(LESSON)
    assert "66.67% (recorded: 50.00%)  BEYOND TOLERANCE" in python(tmp_path, *command).stdout
    assert notebook_of(source).read_text() == notebook


@pytest.mark.slow
@pytest.mark.parametrize("edited", ["20_comparison.ipynb", "src/20_comparison.py"])
def test_an_edit_saved_while_the_notebook_runs_is_what_runs_next(source, tmp_path, edited):
    edit = (
        f"path = pathlib.Path({edited!r})\npath.write_text(path.read_text().replace('x = ' + '1', 'x = 2'))"
    )
    source.write_text(f"# %%\nx = 1\n\n# %%\nimport pathlib\n{edit}\n")
    write_clean(jupytext.read(source), notebook_of(source))
    (tmp_path / "README.md").write_text("")
    done = python(tmp_path, "-m", "postag_lib.study", "notebooks")
    assert "was edited while it ran" in done.stdout, done.stderr
    assert sync(source, tmp_path / "kept").cells[0].source == "x = 2"


@pytest.mark.slow
def test_lessons_run_side_by_side_and_the_comparison_waits_for_their_records(source, tmp_path, results):
    meet = """
import pathlib, time
pathlib.Path("{own}").touch()
for _ in range(1200):
    if pathlib.Path("{other}").exists():
        break
    time.sleep(0.1)
assert pathlib.Path("{other}").exists()
"""
    source.with_name("01_a.py").write_text(LESSON + meet.format(own="a", other="b"))
    source.with_name("02_b.py").write_text("# %%" + meet.format(own="b", other="a"))
    record = results / "penn" / "most-frequent.json"
    source.write_text(f"# %%\nimport pathlib\nassert pathlib.Path({str(record)!r}).exists()\n")
    (tmp_path / "README.md").write_text("")
    done = python(tmp_path, "-m", "postag_lib.study", "notebooks", "--jobs", "2")
    assert done.returncode == 0, done.stderr
    assert "[3/3] 20_comparison" in done.stderr


@pytest.mark.slow
def test_plain_nbval_fails_when_the_record_is_a_point_off(tmp_path, results):
    shutil.copytree(ROOT / "results" / "penn", results / "penn")
    path = results / "penn" / "hmm.json"
    record = Record.read(path)
    replace(record, accuracy=record.accuracy - 0.01).write(path)
    options = ("--nbval-lax", "--nbval-current-env", "-p", "no:cacheprovider")
    outcome = python(tmp_path, "-m", "pytest", *options, str(ROOT / "notebooks" / "04_hmm.ipynb"))
    assert "(+1.00), beyond the tolerance" in outcome.stdout
    assert outcome.returncode == 1 and " 1 failed," in outcome.stdout

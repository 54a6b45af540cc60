"""The project's own files agree with each other, and the manual's examples run."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

import postag_lib as pt
from benchmarks import report
from postag_lib.taggers import tagger_class

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_version_files_agree():
    conda = dict(re.findall(r"- (\w+)=([\d.]+)", (ROOT / "environment.yml").read_text()))
    lock = tomllib.loads((ROOT / "uv.lock").read_text())
    locked = {package["name"]: package["version"] for package in lock["package"]}
    python = (ROOT / ".python-version").read_text().strip()
    assert conda == {"python": python, "gensim": locked["gensim"]}
    assert lock["requires-python"] == f">={python}"


def test_the_lock_file_names_only_the_public_index():
    locations = re.findall(r'(?:registry|url|path) = "((?:\w+://)?[^/"]*)', (ROOT / "uv.lock").read_text())
    assert set(locations) == {"https://pypi.org", "https://files.pythonhosted.org"}


@pytest.mark.parametrize(
    ("conda", "expected"),
    [("conda", "--override-channels --channel conda-forge"), ("", 'create_environment.py "{}/.venv"')],
)
def test_make_requests_the_conda_packages_with_or_without_a_conda(conda, expected, tmp_path):
    for name in ("environment.yml", ".python-version", "pyproject.toml", "uv.lock"):
        shutil.copy(ROOT / name, tmp_path)
    make = ["make", "--dry-run", "--file", ROOT / "Makefile", "setup", f"CONDA={conda}"]
    commands = subprocess.check_output(make, cwd=tmp_path, text=True)
    packages = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"][:-1]  # Last is pip's.
    assert " ".join([expected.format(tmp_path), *map(repr, packages)]) + "\n" in commands


def test_the_benchmark_page_shows_the_kept_figures():
    assert report.page() == report.PAGE.read_text(encoding="utf-8")


def test_the_manual_lists_every_tagger_of_ours():
    page = (ROOT / "docs" / "taggers.md").read_text(encoding="utf-8")
    listed = {
        name
        for row in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
        for name in re.findall("`(.+?)`", row)
    }
    ours = {name for name in pt.tagger_names() if tagger_class(name).family != "other"}
    assert len(ours) > 20 and ours <= listed


def test_every_make_target_in_the_manual_exists():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    targets = set(re.findall(r"(?:`|^)make ([a-z-]+)(?=[`\n]| +[A-Z#])", text, re.MULTILINE))
    assert {"study", "test"} <= targets
    subprocess.run(["make", "--dry-run", *targets, "CORPUS=x"], cwd=ROOT, check=True, capture_output=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") + blocks(p, "sh")], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    # make and git build or fetch this project; the rest of the shell examples run as they stand.
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    shell = "\n".join(line for line in lines if not line.startswith(("make ", "git ", "pip ")))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in [sys.executable, "example.py"], ["bash", "-e", "-c", shell]:
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_make_compare_runs_the_comparison_notebook_on_a_file(tmp_path):
    sentences = pt.load_corpus("penn").train[:300]
    corpus_path = tmp_path / "make-compare-test.tsv"
    corpus_path.write_text("\n\n".join("\n".join(map("\t".join, s)) for s in sentences), encoding="utf-8")
    make = ["make", "--old-file", "setup", "compare", f"CORPUS={corpus_path}", "ARGS=--taggers ngram,hmm"]
    output = subprocess.check_output(make, cwd=ROOT, text=True)
    notebook_path = Path(re.search("The notebook is (.*)", output)[1])
    notebook = notebook_path.read_text(encoding="utf-8")
    shutil.rmtree(notebook_path.parent)
    corpus = pt.load_corpus(corpus_path)
    accuracy = pt.make_tagger("hmm").fit(corpus.train).score(corpus.test)
    assert notebook_path.is_relative_to(ROOT / "build")
    assert f"{100 * accuracy:.2f}" in notebook

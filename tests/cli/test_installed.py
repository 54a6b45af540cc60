"""The package as a user installs it: in a new environment, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from postag_lib.corpora import data_folder
from postag_lib.corpora.nltk_packages import package_folder

ROOT = Path(__file__).parents[2]
TAGGER = """
from postag_lib.taggers import Tagger, register

@register("{name}")
class Constant(Tagger):
    def _fit(self, train, dev):
        self.tag_ = train[0][0][1]

    def _predict(self, sentences):
        return [[self.tag_] * len(words) for words in sentences]
"""
PLUG_IN = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "other-taggers"
version = "1"
entry-points."postag_lib.taggers".constant = "other_taggers"
"""

pytestmark = pytest.mark.slow


class Environment:
    """A new virtual environment and home. It borrows the dependencies, but not the package, from this one."""

    def __init__(self, folder):
        self.home = folder / "home"
        self.home.mkdir()
        venv.create(folder / "venv", symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", vars={"base": folder / "venv"})
        self.scripts = Path(paths["scripts"])
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        self.variables = {
            k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "XDG", "POSTAG"))
        }
        self.variables |= {"HOME": str(self.home), "NLTK_DATA": str(data_folder() / "nltk_data")}

    def run(self, program, *arguments):
        command = [self.scripts / program, *arguments]
        result = subprocess.run(command, cwd=self.home, env=self.variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def install(self, *sources):
        options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
        self.run("python", "-m", "pip", "install", *options, *sources)

    def accuracies(self, corpus, taggers):
        result = json.loads(self.run("postag", "compare", corpus, "--taggers", taggers, "--json"))
        return {row["tagger"]: row["accuracy"] for row in result["ranking"]}


@pytest.fixture
def source(tmp_path):
    """Copy the working tree, so that the tests see what is not yet committed."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "postag_lib", tmp_path / "source" / "postag_lib", ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "source")
    return tmp_path / "source"


@pytest.fixture
def environment(tmp_path):
    package_folder("treebank")
    environment = Environment(tmp_path)
    (environment.home / "own.txt").write_text("We/PRP can/MD\n" * 20)
    return environment


def check_installation(environment, extra_tagger):
    assert environment.accuracies("own.txt", f"most-frequent,{extra_tagger}") == {
        "most-frequent": 1,
        extra_tagger: 0.5,
    }
    assert environment.accuracies("penn", "most-frequent")["most-frequent"] > 0.8
    script = "import postag_lib.corpora as c; print(c.data_folder(), c.cache_folder(), sep='\\n')"
    data, cache = map(Path, environment.run("python", "-c", script).splitlines())
    assert data.is_relative_to(environment.home) and cache.is_relative_to(environment.home)
    assert (data / "nltk_data" / "corpora" / "treebank").is_dir()


def test_a_wheel_with_a_plug_in_from_another_package(source, environment, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True)
    (tmp_path / "other" / "other_taggers").mkdir(parents=True)
    (tmp_path / "other" / "other_taggers" / "__init__.py").write_text(TAGGER.format(name="plugged-in"))
    (tmp_path / "other" / "pyproject.toml").write_text(PLUG_IN)
    environment.install(*source.glob("dist/*.whl"), tmp_path / "other")
    check_installation(environment, "plugged-in")


def test_a_git_url_with_one_new_file_among_the_taggers(source, environment):
    (source / "postag_lib" / "taggers" / "constant.py").write_text(TAGGER.format(name="new-file"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add a tagger"]):
        subprocess.run([*git, *arguments], cwd=source, check=True, capture_output=True)
    environment.install(f"git+{source.as_uri()}")
    check_installation(environment, "new-file")
    assert "new-file" in environment.run("postag", "list")

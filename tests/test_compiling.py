"""The compile cache never serves old machine code, and never stops a program."""

import importlib
import json
import os
import pkgutil
import subprocess
import sys

import numpy as np
import pytest

import postag_lib as pt
from postag_lib import compiling

HELPER = """
from typing import NamedTuple
import numba
import numpy as np
from postag_lib.compiling import compiled, inlined

STEP = 1
SHIFT = 10
TABLE = np.array([100, 0])

class Pair(NamedTuple):
    first: int
    second: int

@inlined
def innermost(x):
    return x + STEP

@compiled
def inner(x, extra=1000):
    return innermost(x) + TABLE[0] + extra + 10_000

@numba.extending.register_jitable
def foreign(x):
    return x + 5
"""
CALLER = """
import edited_helper
from edited_helper import Pair, compiled, foreign, inner

@compiled
def outer(x):
    return inner(x) + edited_helper.SHIFT

@compiled
def first_of(pair):
    return pair.first

@compiled
def calls_foreign(x):
    return foreign(x)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(folder, tmp_path, monkeypatch):
    """Import a user's two files afresh, as the next run of their program would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(old="", new=""):
        assert old in HELPER
        for name, source in [("edited_helper", HELPER.replace(old, new)), ("edited_caller", CALLER)]:
            (tmp_path / f"{name}.py").write_text(source)
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("edited_caller")

    return run


def was_loaded(function):
    return bool(function.stats.cache_hits) and not function.stats.cache_misses


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("x + STEP", "x - STEP", 11_109),
        ("STEP = 1", "STEP = 2", 11_112),
        ("SHIFT = 10", "SHIFT = 20", 11_121),
        ("[100, 0]", "[200, 0]", 11_211),
        ("extra=1000", "extra=2000", 12_111),
        ("10_000", "20_000", 21_111),
    ],
)
def test_an_edit_in_another_file_takes_effect(run, old, new, expected):
    assert run().outer(0) == 11_111
    assert run(old, new).outer(0) == expected


def test_a_comment_costs_no_compiling(run):
    run().outer(0)
    outer = run("STEP = 1", "# One.\nSTEP = 1").outer
    assert outer(0) == 11_111
    assert was_loaded(outer)


def test_reordered_fields_take_effect(run):
    for edit in [(), ("first: int\n    second: int", "second: int\n    first: int")]:
        module = run(*edit)
        assert module.first_of(module.Pair(first=1, second=2)) == 1


def test_code_that_cannot_be_followed_is_never_kept(run):
    assert run().calls_foreign(0) == 5
    assert run("x + 5", "x + 6").calls_foreign(0) == 6


def test_a_constant_changed_after_compiling_does_not_reach_later_runs(run):
    module = run()
    module.inner(0)
    module.edited_helper.STEP = 2
    module.outer(0)
    assert run("STEP = 1", "STEP = 2").outer(0) == 11_112


def test_versions_compiled_by_separate_processes_keep_apart_in_one(run, tmp_path):
    edits = {11_111: (), 11_112: ("STEP = 1", "STEP = 2")}
    for edit in edits.values():
        run(*edit)
        program = f"import sys; sys.path.append({str(tmp_path)!r}); import edited_caller as c; c.outer(0)"
        subprocess.run([sys.executable, "-B", "-c", program], check=True)
    for expected, edit in edits.items():
        outer = run(*edit).outer
        assert outer(0) == expected
        assert was_loaded(outer)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 0xFF
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:100])


def make_a_pipe(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize("damage", [flip_a_byte, cut_short, make_a_pipe])
def test_a_damaged_cache_is_mended(run, folder, damage):
    run().outer(0)
    for path in list(folder.iterdir()):
        damage(path)
    for is_mended in (False, True):
        outer = run().outer
        assert outer(0) == 11_111
        assert was_loaded(outer) == is_mended


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_an_unwritable_cache_stops_nothing_and_a_terminal_is_told(
    run, folder, capsys, monkeypatch, on_a_terminal
):
    folder.write_text("A file is in the way.")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_a_terminal)
    compiling._say_once.cache_clear()
    assert run().outer(0) == 11_111
    said = capsys.readouterr().err
    assert (said.count("Compiling"), said.count("NUMBA_CACHE_DIR")) == (on_a_terminal, on_a_terminal)


def test_old_versions_are_removed(folder, monkeypatch):
    monkeypatch.setattr(compiling, "_VERSIONS_KEPT", 2)

    def adding(step):
        return compiling.compiled(lambda x: x + step)

    assert [adding(np.int64(step))(1) for step in range(4)] == [1, 2, 3, 4]
    assert len(list(folder.iterdir())) == 2


def test_all_of_the_librarys_compiled_code_can_be_kept():
    names = [module.name for module in pkgutil.walk_packages(pt.__path__, "postag_lib.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    caches = [getattr(value, "_cache", None) for module in modules for value in vars(module).values()]
    digests = {cache.digest() for cache in caches if isinstance(cache, compiling._Cache)}
    assert len(digests) > 20


def test_saved_code_runs_in_a_process_that_has_compiled_nothing(folder, tmp_path):
    program = tmp_path / "program.py"
    program.write_text("""
import numpy as np
from postag_lib.compiling import compiled

@compiled
def varied(word, table):
    print(word.upper(), {word: 1}[word], np.argmax(table @ table), np.random.rand() < 1)

varied("can", np.eye(2))
print(len(varied.stats.cache_hits))
""")
    said = [subprocess.check_output([sys.executable, program], text=True).split() for _ in range(2)]
    assert said == [["CAN", "1", "0", "True", hits] for hits in "01"]


@pytest.mark.slow
def test_taggers_give_the_same_results_with_jit_disabled():
    script = """
import json
import postag_lib as pt
from postag_lib.taggers.contract import toy_corpus

results, words = {}, ["Zorbs", "can", "play", "the", "flimmed", "paint", "."]
for name in "ngram brill window tree hmm hmm-generative memm crf perceptron lstm".split():
    tagger = pt.make_tagger(name, **({"epochs": 1, "hidden_size": 4} if name == "lstm" else {}))
    tagger.fit(toy_corpus())
    results[name] = tagger.predict([words]), [] if name == "brill" else tagger.confidence([words])[0]
results["raw text"] = tagger.tag_text("Mr. Lee didn't pay. WE CAN OPEN IT."), []
print(json.dumps(results))
"""
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script]
    compiled, interpreted = (
        json.loads(subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": disabled}))
        for disabled in "01"
    )
    for name, (tags, confidence) in compiled.items():
        assert interpreted[name] == [tags, pytest.approx(confidence, abs=0.01)], name

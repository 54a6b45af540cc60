"""No cached model, noted run or record is taken for anything that has been edited, or is spoiled by it."""

import copy
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

import postag_lib as pt
from postag_lib import study
from postag_lib.cli.plugins import load_plugins
from postag_lib.errors import InputError
from postag_lib.study import checking
from postag_lib.study.identity import inputs_of, key_of
from postag_lib.study.results import RECORD_VARIABLE
from postag_lib.taggers.core import registry

PLUGIN = """
import functools, re
import postag_lib as pt

TAGS, OPENERS, DOT = {"the": "D"}, {"the", "a", "an"}, re.compile("[.]")


@functools.cache
def guess(word, otherwise="N"):
    return "." if DOT.match(word) else otherwise


class Base(pt.Tagger):
    def _fit(self, train, dev):
        self.tag_of_ = {w: TAGS[w] if w in OPENERS else self.other(w) for s in train for w, _ in s}


@pt.register("mine")
class Mine(Base):
    other = staticmethod(guess)

    def _predict(self, sentences):
        return [[self.tag_of_.get(word, "V") for word in words] for words in sentences]

    def _get_state(self):
        return self.tag_of_

    def _set_state(self, state):
        self.tag_of_ = state
"""


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    pt.tagger_names()
    monkeypatch.setattr(registry, "_classes", dict(registry._classes))

    def load(text):
        (tmp_path / "mine.py").write_text(text)
        load_plugins([tmp_path / "mine.py"])

    return load


def record(tagger, corpus, results, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv(RECORD_VARIABLE, str(results))
        study.check(tagger, corpus)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"D"', '"N"'),
        ('otherwise="N"', 'otherwise="D"'),
        ("[.]", "[!]"),
        ('"the", "a"', '"a"'),
        ("w in O", "0 in O"),
    ],
)
def test_an_edit_to_anything_that_a_users_tagger_calls_is_noticed(
    plug_in, toy, results, monkeypatch, old, new
):
    def accuracies():
        compared = pt.compare(toy, "mine", seeds=2, cache=True, progress=False).runs("mine")
        fresh = pt.evaluate(pt.make_tagger("mine").fit(toy.train), toy.test).accuracy
        return {
            fresh,
            pt.evaluate(study.cached("mine", toy), toy.test).accuracy,
            *(r.accuracy for r in compared),
        }

    plug_in(PLUGIN)
    [before] = accuracies()
    record(study.cached("mine", toy), toy, results, monkeypatch)
    plug_in(f"# A comment changes nothing.\n{PLUGIN}")
    assert study.read_record("toy", "mine").accuracy == before
    plug_in(PLUGIN.replace(old, new))
    [after] = accuracies()
    assert after != before
    assert study.recorded("toy").left_out["mine"] == "stale: the tagger's code changed"


def test_unedited_code_has_the_same_checksum_in_every_process(tmp_path):
    imports = "from postag_lib.study.identity import key_of"
    script = f"{PLUGIN}\n{imports}\nprint(key_of(Mine()), key_of(pt.make_tagger('crf')))"
    environments = [os.environ | {"PYTHONHASHSEED": seed} for seed in "12"]
    assert (
        len({subprocess.check_output([sys.executable, "-c", script], env=env) for env in environments}) == 1
    )


def test_reading_annotations_does_not_change_a_key():
    class Annotated(pt.Tagger):
        order: int = 2

    before = key_of(Annotated())
    assert Annotated.__annotations__ == {"order": int}  # The first read caches them in the class.
    assert key_of(Annotated()) == before


@pytest.mark.slow
def test_compiling_a_tagger_does_not_change_its_key():
    script = """
import postag_lib as pt
from postag_lib.study.identity import key_of

taggers = [pt.make_tagger(name) for name in ("hmm-generative", "crf", "memm", "brill")]
before = list(map(key_of, taggers))
for tagger in taggers:
    tagger.fit([[("a", "D"), ("can", "N")], [("can", "V")]] * 9).tag_text("A can.")
assert list(map(key_of, taggers)) == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@dataclass(kw_only=True)
class FromFile(pt.Tagger):
    file: str = ""

    def _fit(self, train, dev):
        with open(self.file) as file:  # noqa: PTH123
            self.tag_ = file.read()

    def _predict(self, sentences):
        return [[self.tag_] * len(words) for words in sentences]


def test_a_file_in_a_setting_counts_by_its_content(toy, tmp_path):
    path = tmp_path / "vectors" / "file.txt"
    path.parent.mkdir()
    seen = []
    for tag in "NXN":
        path.write_text(tag)
        os.utime(path, (0, 0))
        [ranked] = pt.compare(toy, FromFile(file=str(path)), cache=True, progress=False).records.values()
        assert ranked.accuracy == 0.25 * (tag == "N")
        seen.append(
            [inputs_of(pt.make_tagger("bilstm", vectors=given))["vectors"] for given in (path, path.parent)]
        )
    assert seen[0] == seen[2] and set(seen[0]).isdisjoint(seen[1])


def test_a_corpus_edited_in_place_spoils_nothing(toy, results, monkeypatch):
    original = copy.deepcopy(toy)
    right = pt.evaluate(study.cached("most-frequent", toy), toy.test).accuracy
    for sentence in toy.train:
        sentence[0] = ("the", "N")
    spoiled = study.cached("most-frequent", toy)
    assert pt.evaluate(spoiled, toy.test).accuracy < right
    assert pt.evaluate(study.cached("most-frequent", original), toy.test).accuracy == right
    with pytest.raises(InputError, match="the corpus has changed"):
        record(spoiled, original, results, monkeypatch)
    toy.name, toy.files = "penn", ["wsj_0001.mrg"]
    monkeypatch.setattr(checking, "load_corpus", lambda name: original)
    with pytest.raises(InputError, match="has been edited"):
        record(spoiled, toy, results, monkeypatch)
    assert not results.exists()

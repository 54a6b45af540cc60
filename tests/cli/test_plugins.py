import json
import sys
from pathlib import Path

import joblib
import pytest

import postag_lib as pt

PLUG_IN = """
import postag_lib as pt

@pt.register("constant")
class Constant(pt.Tagger):
    def _fit(self, train, dev):
        self.tag_ = train[0][0][1]

    def _predict(self, sentences):
        return [[self.tag_] * len(words) for words in sentences]

    def _get_state(self):
        return {"tag": self.tag_}

    def _set_state(self, state):
        self.tag_ = state["tag"]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pt.tagger_names()
    registry = sys.modules[pt.register.__module__]
    monkeypatch.setattr(registry, "_classes", dict(registry._classes))
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("random.py").write_text(PLUG_IN)
    Path("corpus.txt").write_text("".join(f"We/PRP {i}/CD\n" for i in range(40)))


def test_a_plug_in_serves_every_command(postag):
    assert "constant" not in postag("list")
    assert "constant" in postag("list --plugin random.py")
    postag("train constant corpus.txt -o model --plugin random.py")
    assert postag("tag model --plugin random.py", "Go") == "Go\tPRP\n\n"
    assert json.loads(postag("evaluate model --json --plugin random.py", "a/PRP b/CD"))["accuracy"] == 0.5
    assert "constant" in postag("compare corpus.txt --taggers constant --plugin random.py")


@pytest.mark.slow
def test_a_plug_ins_tagger_can_be_sent_to_another_process(postag):
    Path("random.py").rename("mine.py")  # A new worker would import it in place of Python's own.
    postag("list --plugin mine.py")
    tagger = pt.make_tagger("constant").fit([[("a", "X")]])
    assert joblib.Parallel(2)([joblib.delayed(tagger.tag)(["b"])]) == [[("b", "X")]]


def test_a_broken_plug_in_is_named_with_its_line(postag):
    Path("broken.py").write_text("import json\n1 / 0\n")
    assert "broken.py, line 2 failed: ZeroDivisionError" in postag("list --plugin broken.py", status=1)
    assert "absent.py: No such file" in postag("list --plugin absent.py", status=1)


@pytest.mark.parametrize(
    ("old", "new", "message", "max_fit_size"),
    [
        ("_get_state", "unused", "cannot be saved: declare", 0),
        ("_set_state", "unused", "define _set_state", 0),
        ('{"tag": self.tag_}', '{"tag": {self.tag_}}', "a set is neither", 20),
        ('state["tag"]', 'state["typo"]', "lacks 'typo'", 20),
    ],
)
def test_unsavable_plugin_is_rejected_before_training(old, new, message, max_fit_size, postag):
    logging_fit = "print(len(train), file=sys.stderr); self.tag_ = train"
    Path("mine.py").write_text(
        "import sys" + PLUG_IN.replace(old, new).replace("self.tag_ = train", logging_fit)
    )
    *fit_sizes, error = postag(
        "train constant corpus.txt --all -o model --plugin mine.py", status=1
    ).splitlines()
    assert message in error
    assert max(map(int, fit_sizes), default=0) == max_fit_size
    assert not Path("model").exists()

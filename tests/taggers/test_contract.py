"""One contract for every registered tagger."""

import os
import random
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from tiny_encoder import tiny_encoder

import postag_lib as pt
from postag_lib.taggers.contract import CHECKS, ContractError, toy_corpus


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    @cache
    def train(name):
        tagger = pt.make_tagger(name)
        if name.endswith("transformer"):
            tagger.set_params(encoder=str(tiny_encoder(tmp_path_factory.mktemp("encoder"))))
        if name.endswith("-distilled"):
            text = tmp_path_factory.mktemp("text") / "text.txt"
            text.write_text("They saw it. Mr. Lee will open a new café.", encoding="utf-8")
            tagger.set_params(teacher="ngram", text=str(text))
        if tagger.family in ("recurrent", "pretrained") or name == "mlp":
            tagger.set_params(epochs=3)
        return tagger.fit(toy_corpus())

    return train


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("name", pt.tagger_names())
def test_contract(trained, name, check):
    check(trained(name))


class Constant(pt.Tagger):
    def _fit(self, train, dev):
        self.tag_ = train[0][0][1]

    def _predict(self, sentences):
        return [[self.tag_] * len(words) for words in sentences]


class InventsTags(Constant):
    def _predict(self, sentences):
        return [["NEW"] * len(words) for words in sentences]


class PeeksAtTheBatch(Constant):
    def _predict(self, sentences):
        return [[self.tags_[len(sentences) % len(self.tags_)]] * len(words) for words in sentences]


class UsesGlobalRandomness(Constant):
    def _fit(self, train, dev):
        self.tag_ = random.choice(self.tags_)


class LosesProbabilities(Constant):
    def _fit(self, train, dev):
        super()._fit(train, dev)
        self.probability_ = 0.9

    def _confidence(self, sentences):
        return [[vars(self).get("probability_", 0.5)] * len(words) for words in sentences]

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "probability_"}


class UnnormalizedProbabilities(Constant):
    def _predict_proba(self, sentences):
        return np.full((sum(map(len, sentences)), len(self.tags_)), 0.5)


def test_the_smallest_tagger_keeps_the_contract():
    assert len(pt.check_tagger(Constant)) == len(CHECKS)


@pytest.mark.parametrize(
    ("faulty", "check"),
    [
        (InventsTags, "tags_any_token"),
        (PeeksAtTheBatch, "batch"),
        (UsesGlobalRandomness, "fits_afresh"),
        (LosesProbabilities, "other probabilities"),
        (UnnormalizedProbabilities, "sum to 1"),
    ],
)
def test_the_contract_catches_faults(faulty, check):
    with pytest.raises(ContractError, match=check):
        pt.check_tagger(faulty)


@pytest.mark.slow
def test_another_process_learns_the_same_model(tmp_path):
    names = [
        "most-frequent",
        "ngram",
        "brill",
        "window",
        "tree",
        "hmm",
        "hmm-generative",
        "memm",
        "crf",
        "crf-lbfgs",
        "perceptron",
        "gru",
    ]
    script = f"""
import postag_lib as pt
from postag_lib.taggers.contract import toy_corpus
for name in {names}:
    tagger = pt.make_tagger(name, random_state=3).fit(toy_corpus())
    text = [["Zorbs", "can", "play", "the", "flimmed", "paint"]]
    print(tagger.predict(text), name == "brill" or tagger.confidence(text))
"""
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed, "TMPDIR": str(tmp_path)}
        )
        for seed in "12"
    ]
    assert outputs[0] == outputs[1]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]

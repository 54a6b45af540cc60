import random

import pytest

import postag_lib as pt
from postag_lib import corpora


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    """Keep every test away from the real records and the real model cache."""
    monkeypatch.setenv("POSTAG_RESULTS", str(tmp_path / "results"))
    monkeypatch.setattr(corpora, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "results"


@pytest.fixture
def toy():
    generator = random.Random(0)

    def sentence():
        noun = generator.choice(["can", "play", f"thing{generator.randrange(200)}"])
        verb = generator.choice(["can", "play", f"do{generator.randrange(200)}ed"])
        return [("the", "D"), (noun, "N"), (verb, "V"), (".", ".")]

    return pt.Corpus("toy", *([sentence() for _ in range(n)] for n in (120, 20, 60)))

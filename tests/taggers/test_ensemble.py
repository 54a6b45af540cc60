"""The ensemble is the weighted mean of its members, as each would be if trained alone."""

import numpy as np
import pytest

import postag_lib as pt
from postag_lib.errors import InputError, ModelFileError
from postag_lib.sentences import words_of
from postag_lib.taggers.contract import toy_corpus
from postag_lib.taggers.core import batches
from postag_lib.taggers.core.model_file import read_model, write_model


@pytest.fixture(scope="module")
def ensemble(penn):
    return pt.make_tagger("ensemble", members=["hmm", "mlp"], weights=[1, 3], random_state=5).fit(
        penn.train[:40]
    )


def test_it_averages_members_that_were_trained_alone(ensemble, penn):
    hmm, mlp = (pt.make_tagger(name, random_state=6).fit(penn.train[:40]) for name in ("hmm", "mlp"))
    for words in words_of(penn.train[40:50]):
        spelled = hmm.respeller_.sentences([words])
        theirs = [[row[tag] for tag in mlp.tags_] for row in mlp.tag_probabilities(words)]
        mean = (hmm.trellis(spelled).tag_probabilities() + 3 * np.array(theirs)) / 4
        assert ensemble.predict([words]) == [[mlp.tags_[best] for best in mean.argmax(axis=1)]]
        assert ensemble.confidence([words])[0] == pytest.approx(mean.max(axis=1), abs=1e-4)


def test_small_portions_give_the_same_tags(ensemble, penn, monkeypatch):
    whole = ensemble.predict(words_of(penn.dev[:50]))
    monkeypatch.setattr(batches, "_MAX_TABLE_SIZE", 2000)
    assert ensemble.predict(words_of(penn.dev[:50])) == whole


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"members": ["hmm", "cfr"]}, "tagger 'cfr'"),
        ({"members": ["hmm", "brill"]}, "not 'brill'"),
        ({"members": ["bilstm-vectors"]}, "outside data"),
        ({"members": []}, "a weight for each member"),
        ({"weights": [1, 2]}, "a weight for each member"),
        ({"members": "hmm,crf", "weights": [1, -1]}, "A weight must be"),
    ],
)
def test_errors_name_the_cause(settings, message):
    with pytest.raises(InputError, match=message):
        pt.make_tagger("ensemble", **settings).fit(toy_corpus())


def test_a_file_that_lacks_a_member_is_refused(ensemble, tmp_path):
    ensemble.save(path := tmp_path / "model.postag")
    content = read_model(path)
    content["state"]["members"].pop()
    write_model(path, content)
    with pytest.raises(ModelFileError):
        pt.load_tagger(path)

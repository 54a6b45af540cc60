"""What `explain` says agrees with how the tags were chosen, and words stay text when it is shown."""

from functools import cache

import numpy as np
import pytest

import postag_lib as pt
from postag_lib.lattice import path_score

WORDS = ["They", "have", "planned", "to", "report", "that", "zorbs", "close", "."]


@pytest.fixture(scope="module")
def trained(penn):
    return cache(lambda name: pt.make_tagger(name).fit(penn.train[:600]))


@pytest.mark.parametrize("name", ["hmm", "hmm-generative", "tree", "crf", "memm", "perceptron"])
def test_a_trellis_shows_the_chosen_path_with_its_scores(trained, name):
    tagger = trained(name)
    _, _, rows, path = tagger.explain(WORDS).evidence[0]
    states, scores, steps, probabilities = zip(*(column[k] for column, k in zip(rows, path)))
    assert [state.rsplit(":", 1)[0] for state in states] == tagger.predict([WORDS])[0]
    assert list(probabilities) == pytest.approx(tagger.confidence([WORDS])[0])

    trellis = tagger.trellis([WORDS])
    best = trellis.best_path()[: 3 + len(WORDS)]  # Three boundaries come first.
    before = path_score(trellis.lattice, trellis.transitions, best[:3])
    whole = path_score(trellis.lattice, trellis.transitions, best)
    assert sum(scores) + sum(steps) == pytest.approx(whole - before, abs=1e-4)


def test_the_heaviest_features_are_differences_of_weights(trained):
    tagger = trained("crf")
    explanation = tagger.explain(WORDS)
    rows = explanation.evidence[1].rows[WORDS.index("zorbs")]
    tag = dict(explanation.tagged)["zorbs"]
    assert len(rows) == 5
    assert (np.diff([abs(weight) for *_, weight in rows]) <= 0).all()
    for rival, feature, weight in rows:
        ours, theirs = (tagger.feature_weights([WORDS], t).get(feature, 0) for t in (tag, rival))
        assert weight == pytest.approx(ours - theirs, abs=1e-6)


def test_brills_rules_lead_from_the_first_guess_to_the_tag(trained):
    tagger = trained("brill")
    explanation = tagger.explain(WORDS)
    rows = explanation.evidence[0].rows
    assert max(map(len, rows)) > 1
    for (_, final), (_, tag), (_, *fired) in zip(explanation.tagged, tagger.first_rules(0).tag(WORDS), rows):
        for number, _ in fired:
            rule = tagger.rules_[int(number) - 1]
            assert rule.old == tag
            tag = rule.new
        assert tag == final


def test_a_path_through_a_tree_starts_at_its_root():
    tagger = pt.make_tagger("window", features=["suffix1"]).fit([[("as", "A"), ("ab", "B")]] * 20)
    first, second = tagger.explain(["is", "ob"]).evidence[0].rows
    asked = tagger.question(0)
    assert (first, second)[asked == "suffix1=b"] == [("yes", asked)]
    assert (second, first)[asked == "suffix1=b"] == [("no", asked)]


def test_other_taggers_list_the_likeliest_tags():
    tagger = pt.make_tagger("most-frequent").fit([[("a", "X")] * 3 + [("a", "Y")]])
    assert tagger.explain(["a"]).evidence[0].rows == [[("X", 0.75), ("Y", 0.25)]]


@pytest.mark.parametrize("name", ["hmm", "crf", "brill", "ngram", "rules"])
def test_words_stay_text_when_shown(trained, name):
    explanation = trained(name).explain(["<script>", "$x^$"])
    assert "<script>/" in str(explanation)
    html = explanation._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert ("<img" in html) == (name in ("hmm", "crf"))

"""Truecasing restores sentences in a uniform case, and leaves ordinary text alone."""

import json
import operator
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import postag_lib as pt
from postag_lib.errors import ModelFileError
from postag_lib.normalization import Truecaser
from postag_lib.sentences import tags_of, words_of
from postag_lib.taggers.contract import toy_corpus
from postag_lib.taggers.core.model_file import read_model, write_model

STYLES = [str.upper, str.title, str.capitalize, str.lower]
OTHER = json.loads(
    (Path(__file__).parents[1] / "fixtures/inputs/more/other.json").read_text(encoding="utf-8")
)


@pytest.fixture(scope="module")
def corpus():
    return pt.load_corpus("penn")


@pytest.fixture(scope="module", params=["hmm", "crf"])
def tagger(corpus, request):
    return pt.make_tagger(request.param).fit(corpus.train)


def parse_tagged(*lines):
    return [[tuple(token.split("/")) for token in line.split()] for line in lines]


@pytest.mark.parametrize(
    ("text", "like"),
    [
        ("PRICES ROSE SHARPLY IN THE LAST QUARTER.", "Prices rose sharply in the last quarter."),
        ("Small Firms Are Paying More For Loans.", "Small firms are paying more for loans."),
        ("john smith (a banker) lives in japan.", "John Smith (a banker) lives in Japan."),
        ("The com\u00adpanies re\u00adported prof\u00adits.", "The companies reported profits."),
        ("i think i can sell it.", "I think I can sell it."),
        ("We\u200b sold the\u200b old boat.", "We sold the old boat."),
    ],
)
def test_raw_text_gets_the_tags_of_its_usual_spelling(tagger, text, like):
    assert tags_of(tagger.tag_text(text)) == tags_of(tagger.tag_text(like))


@pytest.mark.parametrize("case", OTHER["same_tags"], ids=lambda case: case["why"])
def test_at_most_one_word_that_may_be_a_name_gets_another_tag(tagger, case):
    got, usual = (sum(tags_of(tagger.tag_text(case[name])), []) for name in ("text", "like"))
    assert [pair for pair in zip(got, usual, strict=True) if pair[0] != pair[1]] in ([], [("NNP", "NN")])


@pytest.mark.parametrize("style", STYLES)
def test_forced_case_costs_little(tagger, corpus, style):
    forced = [[(style(word), tag) for word, tag in sentence] for sentence in corpus.dev]
    assert tagger.score(forced) > 0.93
    assert tagger.clone().set_params(recase=False).fit(corpus.train[:500]).score(forced) < 0.87


def test_ordinary_text_loses_nothing(tagger, corpus):
    assert tagger.score(corpus.dev) >= tagger.clone().set_params(recase=False).fit(corpus.train).score(
        corpus.dev
    )


@pytest.mark.parametrize(
    "text",
    [
        "Zorb Investment Partners",
        "United Steel Workers sued American Home Products",
        "United Steel Workers said American Home Products",
        "Federal Home Loan Bank Board",
        "Bank of New York and Pacific Gas & Electric Co.",
    ],
)
def test_names_are_not_truecased(tagger, text):
    assert tagger.truecaser_.sentences([text.split()]) == [text.split()]


@pytest.mark.parametrize("text", ["Investors Sold Bonds Yesterday", "Small Firms Are Paying More for Loans"])
def test_headlines_are_truecased(tagger, text):
    assert tagger.truecaser_.sentences([text.split()]) == [text.capitalize().split()]


def test_a_case_that_is_frequent_in_training_needs_more_evidence(corpus):
    informal = [[(word.lower(), tag) for word, tag in sentence] for sentence in corpus.train[:150]]
    formal_truecaser, informal_truecaser = map(Truecaser.of, (corpus.train, informal + corpus.train))
    typed = [[word.lower() for word in words] for words in words_of(corpus.dev)]
    formal_count, informal_count = (
        sum(map(operator.ne, typed, truecaser.sentences(typed)))
        for truecaser in (formal_truecaser, informal_truecaser)
    )
    assert formal_count / 2 < informal_count < formal_count
    restored = Truecaser.from_state(informal_truecaser.state())
    assert restored.sentences(typed) == informal_truecaser.sentences(typed)


def test_a_users_lexicon_is_never_overridden(tagger):
    restricted = tagger.with_lexicon({"WILL": "NN", "plant": "VB"})
    tags = dict(restricted.tag(["THE", "BOARD", "WILL", "SELL", "THE", "PLANT"]))
    assert (tags["WILL"], tags["PLANT"]) == ("NN", "VB")


@pytest.mark.parametrize(
    ("lines", "typed", "expected"),
    [
        (["Die/D große/A Straße/N endet/V"], "DIE GROSSE STRASSE ENDET", "Die große Straße endet"),
        (["Bu/D ılık/A içki/N İzmir/P kızı/N"], "BU ILIK İÇKİ İZMİR KIRI", "Bu ılık içki İzmir kırı"),
        (["Ο/D καλός/A Νίκος/P τρέχει/V"], "Ο ΚΑΛΌΣ ΝΊΚΟΣ ΤΡΈΧΕΙ", "Ο καλός Νίκος τρέχει"),
        (["They/P asked/V McCoy/N"] * 50, "They Asked Mccoy", "They asked McCoy"),
        (
            ["They/P asked/V about/I it/P"],
            "THEY ASKED ABOUT IT http://a.b/C IT",
            "They asked about it http://a.b/C it",
        ),
        (["they/P asked/V ann/N"], "THEY ASKED ANN", "they asked ann"),
        (["THEY/P ASKED/V ANN/N"], "they asked ann", "THEY ASKED ANN"),
        (["我们/P 喜欢/V 看/V nba/N"], "看 NBA", "看 NBA"),
    ],
)
def test_case_is_restored_as_the_corpus_has_it(lines, typed, expected):
    assert Truecaser.of(parse_tagged(*lines)).sentences([typed.split()]) == [expected.split()]


def test_any_words_come_back_changed_only_in_case_and_whatever_the_batch():
    rng = random.Random(0)
    pool = ["", " ", ".", "5", "亀", "zorb", "a", "paint", "Lee", "we", "n't", "ǆ", "x\0y"]
    for _ in range(30):
        styles = rng.choices([*STYLES, str], k=6)
        text = [[style(word) for word in rng.choices(pool, k=rng.randint(1, 6))] for style in styles]
        truecaser = Truecaser.of([[(word, rng.choice("AB")) for word in words] for words in text[:2]])
        recased = truecaser.sentences(text)
        assert recased == [truecaser.sentences([words])[0] for words in text]
        assert str(recased).lower() == str(text).lower()


def test_the_truecaser_is_saved_pickled_and_can_be_switched_off(tagger, corpus, tmp_path):
    upper_case = [[word.upper() for word in words] for words in words_of(corpus.dev[:30])]
    tagger.save(path := tmp_path / "model.postag")
    expected = tagger.predict(upper_case)
    assert (
        pt.load_tagger(path).predict(upper_case)
        == pickle.loads(pickle.dumps(tagger)).predict(upper_case)
        == expected
    )
    assert pt.load_tagger(path, recase=False).predict(upper_case) != expected


@pytest.mark.parametrize("name", ["cases", "uses", "trigrams"])
@pytest.mark.parametrize("corrupt", [lambda a: a + np.int32(99), lambda a: -a, lambda a: a[:0]])
def test_corrupt_counts_are_rejected(tmp_path, name, corrupt):
    pt.make_tagger("most-frequent").fit(toy_corpus()).save(path := tmp_path / "model.postag")
    content = read_model(path)
    content["recaser"][name] = corrupt(content["recaser"][name])
    write_model(path, content)
    with pytest.raises(ModelFileError):
        pt.load_tagger(path)

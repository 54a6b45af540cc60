"""Variant spellings are tagged like the corpus's own, and words are returned as typed."""

import pickle
import random
import unicodedata
from collections import Counter

import numpy as np
import pytest

import postag_lib as pt
from postag_lib.normalization import Normalizer
from postag_lib.sentences import words_of
from postag_lib.taggers.contract import toy_corpus


def make_normalizer(words, **settings):
    return Normalizer(Counter((word, "X") for word in words.split()), **settings)


@pytest.fixture(scope="module")
def penn():
    return pt.load_corpus("penn")


@pytest.fixture(scope="module")
def tagger(penn):
    return pt.make_tagger("hmm").fit(penn.train)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("said » we can « and „ we will “ .", "said `` we can '' and `` we will '' ."),
        ("said « we can » and ” we will ” .", "said `` we can '' and `` we will '' ."),
        ("we can » , he said , « and will", "we can '' , he said , `` and will"),
        ("» We can", "`` We can"),
        ("we will . “", "we will . ''"),
        ("it ' a success ' today", "it `` a success '' today"),
        ("says ' no ' and ‚ never ‘", "says `` no '' and `` never ''"),
        ("‘ the boys ’ toys ’", "`` the boys ' toys ''"),
        ("the boys ' and girls ' toys", "the boys ' and girls ' toys"),
        ("` yes ' and ` no '", "` yes ' and ` no '"),
        ("€ 5 or £ 4", "$ 5 or $ 4"),
        ("com\u00adpa\u200cnies \u200bWe\ufeff \u200b", "companies We \u200b"),
        ("cafe\u00ad\u0301", "café"),
    ],
)
def test_penn_punctuation(typed, expected):
    assert make_normalizer("`` '' ` ' $ é").sentences([typed.split()]) == [expected.split()]


def test_corpus_quotes_and_joiners_are_kept():
    normalizer = make_normalizer("„ “ می\u200cروم")
    assert normalizer.sentences([["»", "a", "«"], ["„", "a", "“"]]) == [["„", "a", "“"]] * 2
    assert normalizer.word("می\u200cرو\u200fی") == "می\u200cروی"


@pytest.mark.parametrize(
    ("vocabulary", "typed", "expected"),
    [
        (
            "first",
            "ﬁrst oﬀer muſt ＩＢＭ １２．５ ٣ Cæsar CÆSAR",
            "first offer must IBM 12.5 3 Caesar CAESAR",
        ),
        ("amo", "amō vidēs ā\u0306b", "amo vides ab"),
        ("amo amō vidēs", "amō amo nōn", "amō amo nōn"),
        ("été", "étè ế", "éte é"),
        ("مەن سەن", "ﻣەﻥ ﻣﻪﻥ ســەن مَەن", "مەن مەن سەن مەن"),
        ("ﻣﻦ من", "ﻣﻦ من", "ﻣﻦ من"),
        ("n't 's", "n´t nʼt n’t n`t ′s ‘s", "n't n't n't n't 's 's"),
        ("l’ eau", "l' lʼ", "l’ l’"),
        ("-t-il -", "‑t‑il − ‐", "-t-il - -"),
        ("? . , !", "？ ؟ 。 । ، ！", "? ? . . , !"),
        ("؟ ، .", "? ， ？", "؟ ، ؟"),
        ("été État à a", "ETE Etat A ete", "ÉTÉ État A ete"),
        ("καλός", "ΚΑΛΟΣ", "ΚΑΛΌΣ"),
        (
            "committee re-creation recreation",
            "commit-tee Commit-tee re-creation well-known",
            "committee Committee re-creation well-known",
        ),
        ("$ --", "₿ ―", "$ --"),
        ("a", "½ ™ m²", "½ ™ m²"),
    ],
)
def test_variant_spellings(vocabulary, typed, expected):
    assert make_normalizer(vocabulary).sentences([typed.split()]) == [expected.split()]


def test_diacritics_of_unknown_words_can_be_kept():
    normalizer = make_normalizer("cafe", strip_diacritics=False)
    assert normalizer.sentences([["café", "ﬁancé"]]) == [["cafe", "fiancé"]]


def test_every_compatibility_letter_is_normalized_as_nfkc_does():
    letters = [
        character
        for character in map(chr, [*range(0xFB00, 0xFB07), *range(0xFB50, 0xFEFD), *range(0x1D400, 0x1D6A4)])
        if character.isalpha() and unicodedata.normalize("NFKC", character).isalpha()
    ]
    expected = [unicodedata.normalize("NFKC", letter) for letter in letters]
    assert len(letters) > 1000
    assert make_normalizer(" ".join(expected)).sentences([letters]) == [expected]


@pytest.mark.parametrize(
    "replacements",
    [
        {"fi": "ﬁ", "fl": "ﬂ", "ff": "ﬀ", "s": "ſ"},
        {"a": "ā", "e": "ē", "o": "ō"},
        {"'s": "´s", "'t": "ʼt", "1": "１"},
    ],
)
def test_variant_text_gets_the_tags_of_plain_text(tagger, penn, replacements):
    def rewrite_word(word):
        for old, new in replacements.items():
            word = word.replace(old, new)
        return word

    plain = words_of(penn.dev)
    variant = [list(map(rewrite_word, words)) for words in plain]
    assert variant != plain
    assert tagger.tag_sents(variant) == [list(zip(*pair)) for pair in zip(variant, tagger.predict(plain))]


@pytest.mark.parametrize("name", ["most-frequent", "rules", "window", "hmm", "crf"])
def test_unseen_symbols_get_the_tag_of_their_unicode_class(name):
    extra = [("+", "SYM"), (";", ":")]
    tagger = pt.make_tagger(name).fit([*toy_corpus(), extra])
    expected = dict.fromkeys(["😀", "👍🏽", "👩\u200d👧", "🇬🇧", "1️⃣", "°", "™", "→", "§", "~"], "SYM")
    expected |= dict.fromkeys(["½", "3¾", "②", "Ⅳ"], "CD") | {"•": ":", "‼": "."}
    predicted = tagger.predict([["We", "can", symbol, "it"] for symbol in expected])
    assert dict(zip(expected, (tags[2] for tags in predicted))) == expected


def test_symbols_are_punctuation_without_a_symbol_tag(tagger):
    assert "SYM" not in tagger.tags_
    assert tagger.predict([["It", "was", "°", "and", "😀"]])[0][2::2] == [":", ":"]


@pytest.fixture(scope="module", params=["most-frequent", "ngram", "window", "hmm", "crf", "crf-lbfgs"])
def toy_tagger(request):
    return pt.make_tagger(request.param).fit(toy_corpus())


@pytest.mark.parametrize(
    ("entry", "other"),
    [("€", "$"), ("$", "€"), ("€", "£"), ("[", "("), ("(", "-LRB-"), ("-LRB-", "["), ("“", "``"), ("``", "“")]
    + [("pāint", "paint"), ("paint", "pāint"), ("ｐaint", "paint"), (".", "。"), ("😀", "🙂"), ("½", "¼")],
)
def test_a_lexicon_entry_restricts_only_its_own_word(toy_tagger, entry, other):
    restricted = toy_tagger.with_lexicon({entry: "RB"})
    batch = [["We", "pay", other, "5"], ["We", "pay", entry, "5"]]
    expected = toy_tagger.predict(batch)[0]
    assert expected[2] != "RB"
    assert restricted.predict(batch)[0] == expected
    assert restricted.predict_with_confidence(batch)[1][2] == ("RB", pytest.approx(1))
    assert restricted.confidence(batch)[0] == pytest.approx(toy_tagger.confidence(batch)[0])
    assert np.allclose(restricted.predict_proba(batch)[0], toy_tagger.predict_proba(batch)[0])
    assert str(restricted.explain(batch[0])) == str(toy_tagger.explain(batch[0]))
    own_tag, other_tag = restricted.predict([[entry, "5", "We", "pay", other, "5"]])[0][::4]
    assert own_tag == "RB" != other_tag


def test_a_lexicon_entry_covers_other_encodings_of_its_word(toy_tagger):
    restricted = toy_tagger.with_lexicon({"first": "MD", "cafe\u0301": "RB", "n't": "JJ"})
    assert restricted.predict([["ﬁrst", "fir\u00adst", "café", "n’t"]]) == [["MD", "MD", "RB", "JJ"]]


def test_any_characters_are_tagged_independently_of_the_batch(tagger):
    rng = random.Random(0)
    alphabet = [*"aA'`-. \n1\0\ud800", *map(chr, rng.sample(range(0x80, 0x3400), 400)), *"\u0301\u200dـﷺﹰ😀"]
    weights = [30 if character.isascii() else 1 for character in alphabet]
    sentences = [
        ["".join(rng.choices(alphabet, weights, k=rng.randint(0, 3))) for _ in range(4)] for _ in range(400)
    ]
    predicted = tagger.predict(sentences)
    assert predicted == [tagger.predict([words])[0] for words in sentences]
    assert predicted == pickle.loads(pickle.dumps(tagger)).predict(sentences)

"""What a splitter learns from a corpus's sentences, and what it keeps whatever the corpus."""

import copy
import json
import pickle
import random
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import postag_lib as pt
from postag_lib.evaluation import score_raw_text
from postag_lib.sentences import MAX_WORD_CHARACTERS, FileSentence
from postag_lib.splitting import Splitter, splitter

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs" / "more"


def sentence(line):
    """Read `Il|, parle du=de+le 5_000`: a bar is a cut with no space, and _ is a space within a word."""
    result = FileSentence()
    result.text, result.contractions = "", {}
    for chunk in line.split():
        for token in chunk.replace("_", " ").split("|"):
            form, _, words = token.partition("=")
            if words:
                result.contractions[len(result)] = form, words.count("+") + 1
            result += [(word, "X") for word in (words.split("+") if words else [form])]
            result.text += form
        result.text += " " * (not line.endswith("。"))
    return result


def learned(*lines):
    return Splitter.of([sentence(line) for line in lines])


def shown(sentences):
    return " | ".join(" ".join(word.replace(" ", "_") for word in words) for words in sentences)


def made_up_words(n, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choice("bdgkmpst") + rng.choice("aeiou") for _ in range(3)) for _ in range(n)]


NOUNS = made_up_words(60)
FRENCH = [
    line
    for noun in NOUNS
    for line in (
        f"Il parle du=de+le {noun}|.",
        f"Il voit des {noun}|.",
        f"Il parle des=de+les 12_000 {noun}|.",
    )
]


@pytest.fixture(scope="module")
def french():
    return learned(*FRENCH)


@pytest.fixture(scope="module")
def penn():
    return pt.make_tagger("most-frequent").fit(pt.load_corpus("penn").train)


def test_context_decides_contractions_and_words_with_spaces(french):
    found = french.split("Du pain. Il voit des chats. Il parle des 40 500 chats. DU PAIN")
    assert shown(found) == "De le pain . | Il voit des chats . | Il parle de les 40_500 chats . | DE LE PAIN"


def test_the_words_of_a_contraction_share_its_span(french):
    (found,) = french.stream(["parle d\u00adu pain"])
    assert list(zip(found.words, found.starts, found.ends)) == [
        ("parle", 0, 5),
        ("de", 6, 9),
        ("le", 6, 9),
        ("pain", 10, 14),
    ]


def test_no_word_holds_a_line_break_or_tab(french):
    assert shown(french.split("des 12\n000 chats, des 12\t000")).count("12 000") == 2


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("{0}nya={0}+nya", "rumahnya rumah", "rumah nya rumah"),
        ("{0}lo={0}r+lo", "entendelo entende", "entender lo entende"),
        ("d\u00ed{0}me=di{0}+me", "d\u00edxesesame", "dixesesa me"),
        ("{0}\u055en={0}n+\u055e", "i\u055enq", "inq \u055e"),
    ],
)
def test_contractions_that_the_corpus_lacks_follow_its_pattern(pattern, text, expected):
    corpus = [f"{pattern.format(a)} {b}|." for a, b in zip(NOUNS, made_up_words(60, seed=1))]
    assert shown(learned(*corpus).split(text)) == expected


@pytest.mark.parametrize("records_spacing", [True, False])
def test_a_script_without_spaces(records_spacing):
    rng = random.Random(0)
    words = ["".join(chr(0x4E00 + rng.randrange(300)) for _ in range(rng.randint(1, 3))) for _ in range(100)]
    corpus = [sentence("|".join([*rng.choices(words, k=8), "。"])) for _ in range(220)]
    corpus = corpus if records_spacing else list(map(list, corpus))
    scores = score_raw_text(pt.make_tagger("most-frequent").fit(corpus[:200]), corpus[200:])
    assert scores.words > 0.98
    assert scores.sentences == 1


def test_a_corpus_may_end_sentences_at_other_marks():
    corpus = [" ".join(made_up_words(1 + seed % 6, seed)) + "|;" for seed in range(60)]
    assert len(learned(*corpus).split("venimus vidimus; vicimus ita est;")) == 2


@pytest.mark.parametrize("n_sentences", [5, 59])
def test_a_corpus_with_no_stops_adds_no_ends_to_text_that_has_them(n_sentences):
    unstopped = learned(*(f"the {noun} barks" for noun in NOUNS[:n_sentences] * 10))
    assert len(unstopped.split("the dog barks the cat barks. the end.")) == 2


def test_a_corpus_with_spaces_before_its_punctuation_still_cuts_it_from_words():
    spaced = learned(*(f"{a} , {b} ." for a, b in zip(NOUNS, NOUNS[1:])))
    assert shown(spaced.split("veni, vidi. vici.")) == "veni , vidi . | vici ."


@pytest.mark.parametrize("case", json.loads((INPUTS / "raw.json").read_text("utf-8")), ids=lambda c: c["why"])
def test_tokens_that_a_penn_model_keeps_whole(penn, case):
    sentences = penn.splitter_.split(case["text"])
    assert set(case["tokens"]) <= {word for words in sentences for word in words}


@pytest.mark.parametrize(
    "whole",
    [
        "https://a.org/b-c/d_(e)?f=1,2&g[]=it's#h",
        "https://zh.wikipedia.org/wiki/北京",
        "t.co/a-B3",
        "www.a-b.fr",
        "a.b-c+d@e-f.co.uk",
        "@a_b",
        "#été2031",
        ":-(",
        ":D",
        "<3",
        "^_^",
        "👩‍👩‍👧",
        "🇬🇧",
    ],
)
def test_addresses_and_faces_stay_whole_in_a_corpus_that_cuts_at_every_mark(whole):
    cutting = learned(
        *(f"{noun}|{mark}|{noun} {mark}|{noun}" for noun in NOUNS[:9] for mark in "-/.@#:(^<?&")
    )
    assert cutting.split(f"see {whole}, then")[0][1:3] == [whole, ","]


def test_ordinals_are_learned_from_four_sentences():
    (case,) = json.loads((INPUTS / "other.json").read_text("utf-8"))["train_then_split"]
    found = Splitter.of(pt.read_tagged(INPUTS / case["train"])).split(case["text"])
    assert shown(found) == "Am 7. Mai feiern wir . | Der 40. Gast zahlt nichts ."


@pytest.mark.parametrize("change", [str.lower, str.upper, str.title])
def test_case_does_not_move_the_ends_of_plain_sentences(penn, change):
    text = (
        "It drizzled. The bank raised its rates again. Small firms are paying more for the loans they need."
    )
    assert list(map(len, penn.splitter_.split(change(text)))) == [3, 7, 11]


@pytest.mark.parametrize(
    "expected",
    [
        "It is No. 1 here . | We said no . | They left .",
        "ACME CORP. SOLD IT . | MR. LEE OF ACME CORP. IS GLAD .",
    ],
)
def test_abbreviations_are_known_in_any_case_but_not_taken_for_words(penn, expected):
    text = expected.replace(" |", "").replace(" .", ".")
    for each in (penn.splitter_, Splitter.from_state(None, penn.counts_)):
        assert shown(each.split(text)) == expected


def test_invisible_characters_and_loose_accents_change_no_cut(penn):
    rng = random.Random(0)
    text = "Mr. Léon can't pay $3.50 (5%). “Why?” he asked Acme Corp. today. See #café."
    for _ in range(50):
        typed = "".join(
            unicodedata.normalize(rng.choice(["NFC", "NFD"]), letter)
            + rng.choice(["", "", "\u00ad", "\u200b"])
            for letter in text
        )
        found = shown(penn.splitter_.split("\ufeff" + typed))
        seen = unicodedata.normalize("NFC", found.translate(dict.fromkeys([0xAD, 0x200B, 0xFEFF])))
        assert seen == shown(penn.splitter_.split(text))


def test_penn_is_split_as_its_annotators_did(penn):
    scores = score_raw_text(penn, pt.load_corpus("penn").dev)
    assert scores.spacing_supplied
    assert scores.words > 0.998
    assert scores.sentences > 0.95


@pytest.mark.parametrize("by_line", [False, True])
def test_a_stream_gives_back_its_text_however_it_arrives(french, monkeypatch, by_line):
    monkeypatch.setattr(splitter, "PASSAGE_CHARACTERS", 100)
    monkeypatch.setattr(splitter, "MAX_SENTENCE_CHARACTERS", 300)
    rng = random.Random(0)
    parts = [*'a.,!"( \n\t。亀\u0301\u200b\x1c\u2029\ud800', " du ", "12 000", " Il ", ". ", "\n\n", " " * 90]
    for _ in range(60):
        text = "".join(rng.choices(parts, [rng.random() ** 4 for _ in parts], k=rng.randint(0, 400)))
        found = list(french.stream([text], by_line=by_line))
        assert "".join(each.text for each in found) == text
        assert list(french.stream(text, by_line=by_line)) == found
        spans = sorted({span for each in found for span in zip(each.starts, each.ends)})
        assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
        for each in found:
            assert text.startswith(each.text, each.offset)
            for word, start, end in zip(each.words, each.starts, each.ends, strict=True):
                assert word == text[start:end] or each.starts.count(start) == 2


def test_long_text_is_split_as_its_parts_are(french, monkeypatch):
    monkeypatch.setattr(splitter, "PASSAGE_CHARACTERS", 3000)
    part = "Il parle du pain. Il voit des chats. "
    assert french.split(part * 400) == french.split(part) * 400
    lines = [each.words for each in french.stream([f"{part}\n" * 400], by_line=True)]
    assert lines == [sum(french.split(part), [])] * 400


@pytest.mark.parametrize("unit", [" ", "\n", "a", "a.", "亀", "12 000 ", "\u0301"])
def test_text_with_no_end_in_sight_is_not_held_back(french, monkeypatch, unit):
    monkeypatch.setattr(splitter, "PASSAGE_CHARACTERS", 10_000)
    monkeypatch.setattr(splitter, "MAX_SENTENCE_CHARACTERS", 30_000)
    pieces = iter([unit * 1000] * 100)
    first = next(french.stream(pieces))
    assert len(list(pieces)) >= 69
    assert all(len(word) <= MAX_WORD_CHARACTERS for word in first.words)


def test_a_splitter_is_the_same_when_copied_or_saved_or_when_its_corpus_is_edited(french, tmp_path):
    text = "Il voit des chats. Il parle des 40 500 chats du roi."
    corpus = list(map(sentence, FRENCH))
    tagger = pt.make_tagger("most-frequent").fit(corpus)
    for each in corpus:
        each.contractions.clear()
        each[:] = [("edited", "X")]
    copies = [copy.deepcopy(tagger), pickle.loads(pickle.dumps(tagger))]
    tagger.save(tmp_path / "model")
    for each in [*copies, pt.load_tagger(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))]:
        assert each.splitter_.split(text) == french.split(text)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("cutter weights places", np.array([1 << 30], np.int32)),
        ("cutter weights values", np.zeros(3)),
        ("cutter exceptions", {"abc": "10"}),
        ("cutter exceptions", {"abc": "107"}),
        ("judges ends weights", {"places": np.array([-1], np.int32), "values": np.ones(1, np.float16)}),
        (
            "judges ends weights",
            {"places": np.array([1], np.int32), "values": np.full(1, np.nan, np.float16)},
        ),
        ("judges", {}),
        ("judges ends template_count", 999),
        ("length_scores", np.zeros(7, np.float32)),
        ("contractions table", {"du": [[], 1, 0]}),
        ("contractions table", {"du": [["de", 5], 1, 0]}),
        ("contractions stand_ins", [["du", "de", -4]]),
    ],
)
def test_a_state_whose_parts_do_not_fit_is_refused(french, path, value):
    part = state = french.state()
    *outer, last = path.split()
    for name in outer:
        part = part[name]
    part[last] = value
    with pytest.raises(ValueError):
        Splitter.from_state(state, Counter({("du", "X"): 1}))


def test_any_corpus_gives_a_splitter_that_can_be_saved():
    rng = random.Random(0)
    parts = [*"aaabbİß0.'-\"。亀 \n\t\u0301\u200b\u055e\u0958", "``", "n't", "é", "du"]

    def word():
        return "".join(rng.choices(parts, k=rng.choice([0, 1, 1, 2, 3, 5])))

    for _ in range(100):
        corpus = [
            FileSentence((word(), "X") for _ in range(rng.randint(0, 4)))
            for _ in range(rng.choice([1, 3, 80]))
        ]
        for each in corpus:
            each.opens_paragraph = rng.random() < 0.3
            if each and rng.random() < 0.4:
                form = rng.choice([word(), "".join(w for w, _ in each[:2]), each[0][0] + word()])
                each.contractions = {0: (form, rng.randint(1, 3))}
            each.text = rng.choice([None, "edited", "".join(w + rng.choice(["", " "]) for w, _ in each)])
        counts = Counter(pair for each in corpus for pair in each)
        text = " ".join(
            [*(word() for _ in range(30)), *(c[0] for s in corpus for c in s.contractions.values())]
        )
        for original in (Splitter.of(corpus), Splitter.from_state(None, counts)):
            found = original.split(text)
            assert Splitter.from_state(original.state(), counts).split(text) == found
            assert all(w.strip() == w != "" and "\n" not in w and "\t" not in w for s in found for w in s)

"""Splitting by a model that knows only the counts of its words, as those in files of format 1 do."""

import copy
import pickle
import random
from collections import Counter

import pytest

import postag_lib as pt
from postag_lib.sentences import MAX_SENTENCE_TOKENS
from postag_lib.splitting import Splitter


def splitter(corpus_text):
    return Splitter.from_state(None, Counter((word, "X") for word in corpus_text.split() * 10))


def shown(sentences):
    return " | ".join(map(" ".join, sentences))


PENN = splitter("Mr. U.S. No. No No the ca n't 's $ 5 % well-known AT&T ... .")
BROWN = splitter("can't dog's cannot $5 5% .")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We can't. Really.", "We ca n't . | Really ."),
        (
            "Mr. Lee’s AT&T stock (cheap) cost $3.50, up 5%.",
            "Mr. Lee ’s AT&T stock ( cheap ) cost $ 3.50 , up 5 % .",
        ),
        ('"Why?" he asked. “Stop.” We did', '" Why ? " he asked . | “ Stop . ” | We did'),
        ("No. 1 in the U.S. The end. No.", "No. 1 in the U.S. | The end . | No ."),
        ("J. R. Lee of the U.S. Navy, e.g. here", "J. R. Lee of the U.S. Navy , e.g. here"),
        ("Well... maybe. in 1990. It ended", "Well ... maybe . | in 1990 . | It ended"),
        ("A title\r\n\r\nOne\nline", "A title | One line"),
        ("Done . '' Next", "Done . '' | Next"),
        ("See https://a.org/b?c=1, or a.b@c.org.", "See https://a.org/b?c=1 , or a.b@c.org ."),
        ("¿Qué? यह है। كيف؟ ok👍🏽", "¿ Qué ? | यह है । | كيف ؟ | ok 👍🏽"),
        (" \n ", ""),
    ],
)
def test_penn_style(text, expected):
    assert shown(PENN.split(text)) == expected


@pytest.mark.parametrize(
    ("split", "text", "expected"),
    [
        (
            BROWN,
            "We can't, Fred's won’t, I cannot: $12 is 3%.",
            "We can't , Fred's won’t , I cannot : $12 is 3% .",
        ),
        (BROWN, "Mr. Lee", "Mr . | Lee"),
        (splitter("well - known e-mail - - -"), "well-known e-mail 555-1234", "well - known e-mail 555-1234"),
        (splitter("l' eau aujourd'hui"), "L’île aujourd'hui", "L’ île aujourd'hui"),
        (splitter("泳ぐ はい"), "亀が泳ぐ。「はい。」カメ", "亀 が 泳ぐ 。 | 「 はい 。 」 | カメ"),
        (splitter(" ".join(f"{n}." for n in range(32))), "Am 3. Mai 1990. Dann", "Am 3. Mai 1990 . | Dann"),
        (splitter("pág."), "pa\u0301g. Dos", "pa\u0301g. Dos"),
    ],
)
def test_the_corpus_decides(split, text, expected):
    assert shown(split.split(text)) == expected


def test_no_character_is_lost_or_changed_however_the_text_arrives():
    rng = random.Random(0)
    parts = [
        *"ab.,!?'\"`()$5-/@’“…。」亀é\u0301\u200b🍵 \n\t\u00a0",
        "''",
        "n't",
        "Mr.",
        "www.",
        "cannot",
        "\n\n",
    ]
    for _ in range(300):
        text = "".join(rng.choices(parts, k=rng.randint(0, 25)))
        for split in (PENN, BROWN):
            sentences = split.split(text)
            assert "".join(map("".join, sentences)) == "".join(text.split())
            assert all(words and all(words) for words in sentences)
            assert [s.words for s in split.stream(text) if s.words] == sentences  # A character at a time.


def test_text_with_no_stops_is_cut_at_the_longest_sentence():
    assert list(map(len, PENN.split("a " * (MAX_SENTENCE_TOKENS + 5)))) == [MAX_SENTENCE_TOKENS, 5]


def test_a_tagger_that_has_split_text_can_still_be_copied():
    tagger = pt.make_tagger("most-frequent").fit([[("Dr.", "NNP"), ("Who", "WP")]])
    expected = [[("Dr.", "NNP"), ("Who", "WP")]]
    assert tagger.tag_text("Dr. Who") == expected
    assert pickle.loads(pickle.dumps(tagger)).tag_text("Dr. Who") == expected
    assert copy.deepcopy(tagger).tag_text("Dr. Who") == expected

"""Tokenization and sentence segmentation of variant spellings, wrapped lines and fiction."""

import random

import pytest

import postag_lib as pt
from postag_lib.sentences import FileSentence
from postag_lib.splitting import Splitter


def parse_sentence(line, opens_paragraph=False):
    """Read `word/TAG` tokens; `|` separates tokens that have no space between them."""
    chunks = [[token.partition("/") for token in chunk.split("|")] for chunk in line.split()]
    sentence = FileSentence((word, tag or "X") for chunk in chunks for word, _, tag in chunk)
    sentence.text = "".join("".join(word for word, _, _ in chunk) + " " for chunk in chunks)
    sentence.opens_paragraph = opens_paragraph
    return sentence


def format_sentences(sentences):
    return " | ".join(map(" ".join, sentences))


@pytest.fixture(scope="module")
def penn():
    return pt.make_tagger("hmm").fit(pt.load_corpus("penn").train)


@pytest.fixture(scope="module")
def chinese():
    """Every sentence is a paragraph, as in the PUD treebanks."""
    rng = random.Random(0)
    words = ["政府", "宣布", "經濟", "政策", "作者", "老師", "電影"]
    lines = ["|".join([*rng.choices(words, k=6), "。"]) for _ in range(100)] + ["作者|？|老師|。"]
    return Splitter.of([parse_sentence(line, opens_paragraph=True) for line in lines])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We don´t think itʼs Lee`s ﬁrm.", "We do n´t think it ʼs Lee `s ﬁrm ."),
        ("It is well‑known, at ２．７５％.", "It is well‑known , at ２．７５ ％ ."),
        ("Why？He left؟ Yes। No。So", "Why ？ | He left ؟ | Yes । | No 。 | So"),
        ("She was tired--and sat--'Nay!' it said--", "She was tired -- and sat -- ' Nay ! ' it said --"),
        ("No more riddles.--I know.", "No more riddles . | -- I know ."),
        ("'Who is Dinah?' said the Lory. 'A cat.'", "' Who is Dinah ? ' said the Lory . | ' A cat . '"),
        ("The commit-\ntee was well-\r\n  known.", "The commit-tee was well-known ."),
        ("The com\u00ad\npany saw pre-\nand post-war sales", "The com\u00adpany saw pre- and post-war sales"),
        ("The com-\n\npany", "The com- | pany"),
    ],
)
def test_penn_tokenization(penn, text, expected):
    assert format_sentences(penn.splitter_.split(text)) == expected


def test_a_word_broken_across_lines_has_one_span_and_its_usual_tag(penn):
    text = "The com-\npanies re-\n  ported prof-\nits."
    (tokens,) = penn.annotate(text)
    assert [text[t.start : t.end] for t in tokens] == [
        "The",
        "com-\npanies",
        "re-\n  ported",
        "prof-\nits",
        ".",
    ]
    assert [token.tag for token in tokens] == ["DT", "NNS", "VBD", "NNS", "."]


def test_lines_are_not_joined_when_each_is_a_sentence(penn):
    assert len(list(penn.splitter_.stream(["The com-\npany"], by_line=True))) == 2


def test_a_compound_broken_at_its_hyphen_is_split_as_the_corpus_splits_it():
    splitter = Splitter.of(
        [parse_sentence(f"a {head}|-|known thing") for head in ("well", "long", "ill")] * 40
    )
    (sentence,) = splitter.stream(["well-\nknown"])
    assert list(zip(sentence.words, sentence.starts, sentence.ends)) == [
        ("well", 0, 4),
        ("-", 4, 5),
        ("known", 6, 11),
    ]


def test_every_pronoun_can_be_a_hyphenated_clitic():
    lines = [
        f"{pronoun}/PRON dort/VERB" for pronoun in ("il", "elle", "ils", "elles", "on", "vous", "le", "moi")
    ]
    lines += [
        "dort|-il/PRON",
        "dort|-elle/PRON",
        "va|-t-il/PRON",
        "vont|-ils/PRON",
        "un rendez-vous",
        "porte-clé",
    ]
    splitter = Splitter.of(list(map(parse_sentence, lines)))
    found = splitter.split("Chantent-elles chante‑t‑on donne-le-moi rendez-vous porte-avion")
    assert format_sentences(found) == "Chantent -elles chante ‑t‑on donne -le -moi rendez-vous porte-avion"


def test_a_known_token_does_not_join_other_words_to_its_punctuation():
    splitter = Splitter.of(list(map(parse_sentence, ["Yahoo! saw 'em", "Wham! got 'im"])))
    found = splitter.split("Yahoo! saw 'em 'curiouser and curiouser!")
    assert sum(found, []) == ["Yahoo!", "saw", "'em", "'", "curiouser", "and", "curiouser", "!"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("作者宣布？老師宣布。政府", "作者 宣布 ？ | 老師 宣布 。 | 政府"),
        ("老師宣布《政府！作者》電影。", "老師 宣布 《 政府 ！ 作者 》 電影 。"),
        ("政府宣布經\n濟政\r\n策。", "政府 宣布 經濟 政策 。"),
    ],
)
def test_chinese_tokenization(chinese, text, expected):
    assert format_sentences(chinese.split(text)) == expected


def test_spans_cover_the_input_whatever_is_normalized(penn):
    rng = random.Random(0)
    parts = [*"aé ．？ﬁﬃſ´ـﷺﹰ½—'\"!經\u0304\u0301\u00ad\u200b\n\r", "com-\n", "pany", "--", " ", "\ud800"]
    for _ in range(500):
        text = "".join(rng.choices(parts, k=rng.randint(1, 12)))
        sentences = list(penn.splitter_.stream([text]))
        assert "".join(sentence.text for sentence in sentences) == text
        tokens = [token for s in sentences for token in zip(s.words, s.starts, s.ends)]
        assert "".join(word for word, _, _ in tokens) == "".join(text.split())
        assert all(word and word == "".join(text[start:end].split()) for word, start, end in tokens)

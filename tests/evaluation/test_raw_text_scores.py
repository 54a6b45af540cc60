import io
import random
from itertools import groupby, pairwise

import pytest
from udtools import udeval

import postag_lib as pt
from postag_lib.errors import InputError
from postag_lib.evaluation import score_raw_text
from postag_lib.evaluation.raw_text import raw_text_of, score_tokens
from postag_lib.sentences import UNTAGGED, Token


def random_annotation(text, rng):
    sentences = [[]]
    cuts = [0, *(i for i in range(1, len(text)) if rng.random() < 0.6), len(text)]
    for start, end in pairwise(cuts):
        words = rng.choices("aAb", k=rng.randint(2, 3)) if rng.random() < 0.3 else [text[start:end]]
        sentences[-1] += [Token(word, rng.choice("XY"), None, start, end) for word in words]
        sentences += [[]] if rng.random() < 0.4 else []
    return list(filter(None, sentences))


def as_ud(text, sentences):
    lines = []
    for sentence in sentences:
        for (start, end), group in groupby(enumerate(sentence, 1), lambda item: item[1][3:]):
            words = list(group)
            if len(words) > 1:
                lines.append(f"{words[0][0]}-{words[-1][0]}\t{text[start:end]}" + "\t_" * 8)
            lines += [f"{i}\t{token.word}\t_\t{token.tag}\t_\t_\t{i - 1}\tdep\t_\t_" for i, token in words]
        lines.append("")
    return udeval.load_conllu(io.StringIO("\n".join(lines) + "\n"), "", {})


def test_scores_are_those_of_uds_scorer():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices("ab", k=rng.randint(1, 20)))
        gold, found = random_annotation(text, rng), random_annotation(text, rng)
        ours, theirs = score_tokens(gold, found), udeval.evaluate(as_ud(text, gold), as_ud(text, found))
        expected = [theirs[name].f1 for name in ("Words", "Sentences", "UPOS")]
        assert [ours.words, ours.sentences, ours.tags] == pytest.approx(expected)


def test_a_treebanks_text_is_rebuilt_with_its_spacing_and_paragraphs(tmp_path):
    rows = ["1-2 Du _ _", "1 De ADP _", "2 le DET _", "3 pain NOUN SpaceAfter=No", "4 . PUNCT _"]
    block = "".join("{}\t{}\t_\t{}\t_\t_\t_\t_\t_\t{}\n".format(*row.split()) for row in rows)
    (tmp_path / "a.conllu").write_text(f"{block}\n{block}\n# newpar\n{block}\n")
    text, gold, spacing_supplied = raw_text_of(pt.read_tagged(tmp_path / "a.conllu"))
    assert (text, spacing_supplied) == ("Du pain. Du pain.\n\nDu pain. ", False)
    assert [(token.word, token.start, token.end) for token in gold[1][:2]] == [("De", 9, 11), ("le", 9, 11)]


def test_a_corpus_with_no_spacing_is_written_as_a_typist_would():
    words = "`` We ca n't pay -LRB- $ 5 , or 3 % -RRB- , '' said Acme Inc. ."
    text, _, spacing_supplied = raw_text_of([[(word, "X") for word in words.split()]])
    assert (text, spacing_supplied) == ("“We can't pay ($5, or 3%),” said Acme Inc. ", True)


def test_untagged_gold_words_count_as_words_but_not_as_tags():
    tagger = pt.make_tagger("most-frequent").fit([[("a", "X"), ("b", "Y")]])
    scores = score_raw_text(tagger, [[("a", "X"), ("b", UNTAGGED), ("b", "X")]])
    assert (scores.words, scores.sentences, scores.tags) == (1, 1, 0.5)
    with pytest.raises(InputError, match="nothing to score"):
        score_raw_text(tagger, [[]])

"""Writing then reading gives the same sentences; damage gives our own error and nothing worse."""

import csv
import io
import json
import random
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest

import postag_lib as pt
from postag_lib.corpora import nltk_package
from postag_lib.errors import CorpusError

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"
LETTERS = "abXY09_/#\"',;.<>&|%$=[]{}()é亀🍵\u0301\u00a0\u2028"
TAGS = ["NN", "VB", "PRP$", "$,", "``", "名詞", ",", "-LRB-", "#", "NA"]


def rows(row, end="\n"):
    return lambda text: "".join(
        "".join(row.format(i=i, w=w, t=t) + "\n" for i, (w, t) in enumerate(s, 1)) + end for s in text
    )


def lines(token, line="{}\n"):
    return lambda text: "".join(line.format(" ".join(token.format(w=w, t=t) for w, t in s)) for s in text)


def as_csv(text):
    output = io.StringIO()
    table = [(n, word, tag) for n, sentence in enumerate(text) for word, tag in sentence]
    csv.writer(output).writerows([("sentence", "word", "pos"), *table])
    return output.getvalue()


def as_xml(text):
    terminals = ("".join(f"<t word={quoteattr(w)} pos={quoteattr(t)}/>" for w, t in s) for s in text)
    return f"<corpus>{''.join(f'<s><terminals>{t}</terminals></s>' for t in terminals)}</corpus>"


def as_json_lines(text):
    records = ({"tokens": [w for w, _ in s], "tags": [t for _, t in s]} for s in text)
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


#: How to write each format, and the characters that it has no way to write.
WRITERS = {
    "conllu": (lambda text: "# comment\n" + rows("{i}\t{w}\t_\t{t}\t_\t_\t0\t_\t_\t_")(text), ""),
    "conllx": (rows("{i}\t{w}\t_\t_\t{t}\t_\t0\t_\t_\t_"), ""),
    "conll2009": (rows("7_{i}\t{w}\t_\t_\t{t}" + "\t_" * 10), ""),
    "conll2000": (rows("{w} {t} O"), ""),
    "tsv": (rows("{w}\t{t}"), ""),
    "vertical": (rows("{w}\t{t}\t<unknown>", end="</s>\n<s>\n"), ""),
    "negra": (
        lambda text: "".join("#BOS 1\n" + rows("{w}\t{t}\t--\t--\t0", "#EOS 1\n")([s]) for s in text),
        "%",
    ),
    "penn-trees": (lines("({t} {w})", "( (S {}) )\n"), "()"),
    "penn-tagged": (lines("{w}/{t}", "[ {} ]\n=====\n"), ""),
    "word/tag": (lines("{w}/{t}"), ""),
    "word_tag": (lines("{w}_{t}"), ""),
    "csv": (as_csv, ""),
    "tiger-xml": (as_xml, ""),
    "jsonl": (as_json_lines, ""),
}


@pytest.mark.parametrize("format", WRITERS)
def test_what_is_written_is_read(format, tmp_path):
    write, unwritable = WRITERS[format]
    letters = [letter for letter in LETTERS if letter not in unwritable]
    rng = random.Random(format)
    for _ in range(60):
        text = [
            [("".join(rng.choices(letters, k=rng.randint(1, 4))), rng.choice(TAGS)) for _ in range(length)]
            for length in rng.choices(range(1, 9), k=rng.randint(3, 6))
        ]
        (tmp_path / "file").write_bytes(write(text).encode())
        assert pt.read_tagged(tmp_path / "file", format=format) == text
        assert pt.read_tagged(tmp_path / "file") == text


#: Tables with no header: each row, what follows a sentence, and the refusal if there is one.
TABLES = [
    ("{i}\t{w}\t{t}", "", None),
    ("s{s} {w} {t}", "", None),
    ("text{d}\t{s}\t{i}\t{w}\t{t}", "", None),
    ("{w}\t{t}\t{lemma}", "\n", None),
    ("{w}\t{t}\t{language}", "\n", None),
    ("{w}\t{lemma}\t{t}", "\n", "lemmas"),
    ("{i} {w} {lemma} {t}", "\n", "lemmas"),
    ("{w}\t{language}\t{t}", "\n", "language codes"),
    ("{w}\t{i}\t{t}", "\n", "positions"),
    ("{t}\t{w}", "\n", "swapped"),
]


@pytest.mark.parametrize(("row", "end", "refusal"), TABLES)
@pytest.mark.parametrize("respell", [str, lambda tag: "x" + tag[::-1].lower()], ids=["familiar", "unknown"])
def test_the_columns_of_real_text_are_told_apart(row, end, refusal, respell, tmp_path):
    rng = random.Random(row)
    real = pt.read_tagged(nltk_package("treebank") / "combined" / "wsj_0003.mrg")
    for size in (4, 30):
        text = [[(word, respell(tag)) for word, tag in sentence] for sentence in real[:size]]
        with (tmp_path / "file").open("w") as file:
            for s, sentence in enumerate(text):
                for i, (w, t) in enumerate(sentence):
                    language = rng.choices(["hi", "en", "univ", "ne"], [10, 6, 3, 1])[0]
                    lemma = w.lower()[:4] + "a"
                    print(
                        row.format(d=s // 9, s=s % 9, i=i, w=w, t=t, lemma=lemma, language=language),
                        file=file,
                    )
                file.write(end)
        if refusal:
            with pytest.raises(CorpusError, match=refusal):
                pt.read_tagged(tmp_path / "file")
        else:
            assert pt.read_tagged(tmp_path / "file") == text


SAMPLES = [
    f + name
    for f in ("", "more/", "corpus_layouts/")
    for name in json.loads((INPUTS / f / "expected.json").read_bytes())
]


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_sentences_or_our_own_error(name, tmp_path):
    rng = random.Random(name)
    insertions = [b"", b"", *(bytes([byte]) for byte in b'\n\t "()[]<>/_#,{\\\0\xff1'), b"\n\n"]
    refused = 0
    for attempt in range(120):
        content = (INPUTS / name).read_bytes()
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(content) + 1)
            content = content[:start] + rng.choice(insertions) + content[start + rng.choice([0, 1, 9, 999]) :]
        path = tmp_path / (Path(name).name if attempt % 2 else "nameless")
        path.write_bytes(content)
        try:
            sentences = pt.read_tagged(path)
        except CorpusError as error:
            assert str(path) in str(error)
            refused += 1
        else:
            assert sentences and all(sentence and all(tag for _, tag in sentence) for sentence in sentences)
    assert refused

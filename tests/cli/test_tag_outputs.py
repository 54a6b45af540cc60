"""What `postag tag` writes: each format is valid, and the text can be rebuilt from it."""

import csv
import io
import json
import re
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from udtools import Validator

import postag_lib as pt
from postag_lib.formats import streams
from postag_lib.formats.spreadsheets import unescape_csv_formula
from postag_lib.splitting import splitter

FRENCH = """# text = Il parle du chat.
1	Il	_	PRON	_	_	_	_	_	_
2	parle	_	VERB	_	_	_	_	_	_
3-4	du	_	_	_	_	_	_	_	_
3	de	_	ADP	_	_	_	_	_	_
4	le	_	DET	_	_	_	_	_	_
5	chat	_	NOUN	_	_	_	_	_	SpaceAfter=No
6	.	_	PUNCT	_	_	_	_	_	_

# text = Il voit 10 000 chats.
1	Il	_	PRON	_	_	_	_	_	_
2	voit	_	VERB	_	_	_	_	_	_
3	10 000	_	NUM	_	_	_	_	_	_
4	chats	_	NOUN	_	_	_	_	_	SpaceAfter=No
5	.	_	PUNCT	_	_	_	_	_	_

"""
PARTS = [
    "Il",
    "parle",
    "du",
    "chat",
    "10 000",
    "10\xa0000",
    ".",
    ". Il ",
    "!",
    "=1+1",
    "'=",
    "-",
    "@a",
    "#",
    "_",
]
PARTS += [
    "|",
    "\\s",
    '"',
    ",",
    " ",
    " ",
    " ",
    "  ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "\u2028",
    "\u200b",
    "\x85",
]
TEXTS = (
    st.lists(
        st.sampled_from(PARTS) | st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=30
    )
    .map("".join)
    .filter(lambda text: any(map(str.isalnum, text)))
)
FORMATS = st.sampled_from(["text", "lines", "tokens"])
quick = settings(
    max_examples=80,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture(autouse=True)
def french(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 24)
    monkeypatch.setattr(splitter, "PASSAGE_CHARACTERS", 24)
    Path("french.conllu").write_text(FRENCH * 30)
    pt.make_tagger("most-frequent").fit(pt.read_tagged("french.conllu")).save("french")


def attributes(misc):
    escapes = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}

    def plain(value):
        return re.sub(
            r"\\(u....|.)", lambda found: escapes.get(found[1]) or chr(int(found[1][1:], 16)), value
        )

    return {name: plain(value) for name, _, value in (item.partition("=") for item in misc.split("|"))}


def as_written(form, misc):
    found = attributes(misc)
    after = found.get("SpacesAfter", "" if "SpaceAfter" in found else " ")
    return found.get("SpacesBefore", "") + found.get("SpacesInToken", found.get("Written", form)) + after


def text_of_conllu(conllu):
    text = ""
    for sentence in conllu.split("\n\n"):
        covered = 0
        for row in (line.split("\t") for line in sentence.split("\n") if line[:1].isdigit()):
            first, _, last = row[0].partition("-")
            if int(first) > covered:
                text += as_written(row[1], row[9])
                covered = int(last or first)
    return text


def faults(conllu):
    """Run UD's validator. It checks text and spacing only in a tree, so each word gets a head."""

    def with_head(row):
        head = int(row[1]) - 1
        return f"{row[1]}{row[2]}\t{head}\t{'dep' if head else 'root'}"

    tree = re.sub(r"(?m)^([0-9]+)((?:\t[^\t\n]*){5})\t_\t_", with_head, conllu)
    found = ""
    for level, content in ((1, conllu), (2, tree)):
        Path("checked.conllu").write_text(content, newline="")
        report = io.StringIO()
        if not Validator(lang="ud", level=level, output=report).validate_files(["checked.conllu"]).passed():
            found += report.getvalue() or "failed"
    return found


@quick
@given(TEXTS, FORMATS)
@example("\n Il parle du\tchat.Il voit 10\xa0000 chats.\r\n\r\nIl parle du", "text")
def test_the_text_can_be_rebuilt_from_each_output(postag, text, format):
    def output(name):
        postag(f"tag french --format {format} --confidence --jobs 1 -o {name}", text)
        return Path(name).read_bytes().decode("utf-8-sig")

    assert text_of_conllu(output("out.conllu")) == text

    records = list(map(json.loads, output("out.jsonl").splitlines()))
    assert "".join(record["text"] for record in records) == text

    rows = list(csv.DictReader(io.StringIO(output("out.csv"), newline="")))
    tokens = {(int(row["start"]), int(row["end"])): row for row in reversed(rows)}  # A contraction's first.
    assert (
        "".join(
            as_written(unescape_csv_formula(row["word"]), row["misc"]) for _, row in sorted(tokens.items())
        )
        == text
    )
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())

    spans = [span for record in records for span in zip(record["starts"], record["ends"])]
    assert spans == [(int(row["start"]), int(row["end"])) for row in rows]
    for (start, end), row in tokens.items():
        assert text[start:end] == attributes(row["misc"]).get("Written", unescape_csv_formula(row["word"]))


@settings(quick, max_examples=25)
@given(TEXTS, FORMATS)
@example("\n Il parle du\tchat.Il voit 10\xa0000 chats.\r\n\r\nIl parle du", "text")
def test_conllu_from_text_passes_the_validator(postag, text, format):
    text = normalize("NFC", text)
    assert not faults(postag(f"tag french --format {format} --to conllu --confidence --jobs 1", text))


def test_the_validator_sees_a_fault(postag):
    conllu = postag("tag french --to conllu --format text", "Il parle.")
    assert "missing-spaceafter" in faults(conllu.replace("SpaceAfter=No", "_"))


def test_a_contraction_gets_a_range(postag):
    expected = FRENCH.replace("# text = Il p", "# newpar\n# sent_id = 1\n# text = Il p")
    expected = expected.replace("# text = Il v", "# sent_id = 2\n# text = Il v")
    assert postag("tag french --to conllu", "Il parle du chat. Il voit 10 000 chats. ") == expected


def test_spans_are_those_of_annotate(postag):
    text = "Il parle du chat.\n\nIl voit 10 000 chats. " * 5
    rows = csv.DictReader(io.StringIO(postag("tag french --to csv", text)))
    tokens = [token for sentence in pt.load_tagger("french").annotate(text) for token in sentence]
    found = [(row["word"], row["tag"], int(row["start"]), int(row["end"])) for row in rows]
    assert found == [(token.word, token.tag, token.start, token.end) for token in tokens]


def test_csv_numbers_sentences_and_words(postag):
    assert postag("tag french --format tokens --to csv", "Il voit\nchat\n") == (
        "sentence,position,word,tag,start,end,misc\n"
        "1,1,Il,PRON,0,2,\n1,2,voit,VERB,3,7,SpacesAfter=\\n\n2,1,chat,NOUN,8,12,SpacesAfter=\\n\n"
    )


@pytest.mark.parametrize(
    ("tags", "option", "cells"),
    [
        (["NOUN", "VERB"], "", "NOUN _ _"),
        (["NOUN", "VERB", "ADJ", "ADP", "CONJ", "PRT", "."], "", "_ NOUN _"),  # As the corpus `german` has.
        (["NOUN|Case=Nom|Number=Sing", "ADP"], "", "NOUN _ Case=Nom|Number=Sing"),
        (["NUM|NumType=Card|Number=Plur", "ADP"], "", "NUM _ Number=Plur|NumType=Card"),
        (["NOUN|Case=Nom", "ADP"], "--tags upos", "NOUN _ _"),
        (["NOUN|NN|UTR|Case=Nom", "ADP|PP"], "", "NOUN NN|UTR Case=Nom"),
        (["NN|UTR|SIN", "PP"], "", "_ NN|UTR|SIN _"),
        (["NN|UTR|SIN|Case=Nom", "PP"], "", "_ NN|UTR|SIN Case=Nom"),
        (["NN|UTR|SIN", "PP|Case=Nom"], "--tags xpos+feats", "_ NN|UTR|SIN _"),
        (["N|gen=m|Number[psor]=Sing", "C=---"], "--tags fine+morph", "_ N|gen=m Number[psor]=Sing"),
        (["NN|case=nom|number=sg", "ART"], "", "_ NN case=nom|number=sg"),
        (["proper noun", "verb"], "", "_ proper_noun _"),
    ],
)
def test_each_part_of_a_tag_goes_to_its_column(tags, option, cells, postag):
    pt.make_tagger("most-frequent").fit([[(f"w{i}", tag) for i, tag in enumerate(tags)]]).save("model")
    row = "\t".join(["1", "w0", "_", *cells.split(), "_", "_", "_", "_"])
    assert row + "\n" in postag(f"tag model --format vertical --to conllu {option}", "w0\n")
    assert postag(f"tag model --format conllu {option}", "1\tw0" + "\t_" * 8) == row

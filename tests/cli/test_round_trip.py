"""The annotator's loop: what `postag tag` and `write_tagged` write is read back, and no column is lost."""

import csv
import io
import json
import random
import shutil
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import postag_lib as pt
from postag_lib.errors import InputError
from postag_lib.formats import read_untagged
from postag_lib.sentences import words_of

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"
EXPECTED = {
    directory + name: words_of(sentences)
    for directory in ("", "more/", "corpus_layouts/")
    for name, sentences in json.loads((INPUTS / directory / "expected.json").read_bytes()).items()
}
TAGS = ["NN", "VB", "DT", "-LRB-", "''", "PRP$", ","]
AWKWARD_WORDS = (
    'mill rye word tag EOS NA 007 1,000 - -- =1+1 @lee \'= \'s " "," "a" , ; | # #1 _ < <s> &amp; . ( 亀'
)
WORDS = st.sampled_from([*AWKWARD_WORDS.split(), "10\xa0000"]) | st.text(
    "ab'\"=-,#\\é", min_size=1, max_size=4
)
TEXTS = st.lists(st.lists(WORDS, min_size=1, max_size=6), min_size=1, max_size=4).map(
    lambda sentences: [["The", "old", "mill", "grinds"], *sentences]
)
quick = settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def tagger():
    """A model, in the file `awkward`, whose tags include some that a spreadsheet would run."""
    words = ["The", "old", "grinds", *AWKWARD_WORDS.split()]
    sentence = [*zip(words, ["DT", "NN", "VB", "NN", *TAGS * 9]), ("(", "-LRB-"), ("(", "-LRB-")]
    tagger = pt.make_tagger("most-frequent").fit([sentence])
    tagger.save("awkward")
    return tagger


def read_csv(name):
    return list(csv.reader(io.StringIO(Path(name).read_text(encoding="utf-8-sig"))))


@quick
@given(TEXTS, st.sampled_from(["tsv", "conllu", "csv", "jsonl", "csv.zst"]))
def test_every_output_is_read_back(postag, tagger, sentences, extension):
    expected = tagger.tag_sents(sentences)
    postag(f"tag awkward --format tokens --confidence -o a.{extension}", "\n".join(map(" ".join, sentences)))
    pt.write_tagged(expected, f"b.{extension}")
    assert pt.read_tagged(f"a.{extension}") == pt.read_tagged(f"b.{extension}") == expected
    postag(f"tag awkward b.{extension} -o c.{extension}")
    assert pt.read_tagged(f"c.{extension}") == expected


@quick
@given(TEXTS, st.randoms(), st.sampled_from(",;\t"), st.sampled_from(["tsv", "csv", "jsonl", "conllu"]))
def test_an_edited_spreadsheet_is_read_back_and_filled(postag, tagger, sentences, rng, delimiter, extension):
    postag("tag awkward --format tokens --confidence -o a.csv", "\n".join(map(" ".join, sentences)))
    header, *rows = read_csv("a.csv")
    for i, row in enumerate(rows):
        row[3] = "" if i > 3 and rng.random() < 0.3 else row[3]
        row.append(f"note{i}x")
    key = rng.randrange(len(header))
    rows.sort(key=lambda row: row[key], reverse=rng.random() < 0.5)
    order = rng.sample(range(len(header) + 1), k=len(header) + 1)
    with Path("edited.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [[r[i] for i in order] for r in [[*header, "n"], *rows]]
        )
    assert words_of(pt.read_tagged("edited.csv")) == sentences
    postag(f"tag awkward edited.csv --fill -o done.{extension}")
    assert pt.read_tagged(f"done.{extension}") == tagger.tag_sents(sentences)
    assert all(f"note{i}x" in Path(f"done.{extension}").read_text() for i in range(len(rows)))


def test_a_sorted_workbook_is_filled(postag, tagger):
    postag("tag awkward --format tokens -o a.csv", "The mill (\n- rye\n")
    header, *rows = read_csv("a.csv")
    workbook = openpyxl.Workbook()
    for row in [header, *([*row[:3], None, *row[4:]] for row in random.Random(0).sample(rows, 5))]:
        workbook.active.append(row)
    workbook.save("a.xlsx")
    postag("tag awkward a.xlsx --fill -o done.csv")
    assert pt.read_tagged("done.csv") == pt.read_tagged("a.csv")
    assert "Cannot write a .xlsx file" in postag("tag awkward a.xlsx -o done.xlsx", status=1)


@pytest.mark.parametrize("name", EXPECTED)
def test_tag_reads_the_words_that_read_tagged_reads(name, postag, model):
    output = postag(f"tag model {INPUTS / name} --json")
    assert [json.loads(line)["tokens"] for line in output.splitlines()] == EXPECTED[name]
    assert read_untagged(INPUTS / name, model.splitter_.split) == EXPECTED[name]


@pytest.mark.parametrize("extension", ["out", "tsv", "csv"])
def test_fill_keeps_every_given_tag(extension, postag):
    for name in [name for name in EXPECTED if "conllu" not in name]:
        postag(f"tag model {INPUTS / name} --fill -o done.{extension}")
        assert pt.read_tagged(f"done.{extension}") == pt.read_tagged(INPUTS / name), name


@pytest.mark.parametrize("options", ["", "--confidence"])
@pytest.mark.parametrize("extension", ["txt", "tsv", "csv"])
def test_fill_keeps_every_column(extension, options, postag):
    postag(f"tag model {INPUTS}/tables/fill-columns.txt --fill {options} -o done.{extension}")
    assert pt.read_tagged(f"done.{extension}")[0][1] == ("mills", "NN")
    assert pt.read_tagged(f"done.{extension}", words="lemma", tags="note")[0][:2] == [
        ("the", "ok"),
        ("mill", "ask Ann"),
    ]


def test_a_filled_tag_is_escaped_and_read_back(postag, tagger):
    postag(f"tag awkward {INPUTS}/tables/fill-guard.csv --fill -o done.csv")
    assert read_csv("done.csv")[3] == ["(", "'-LRB-"]
    assert pt.read_tagged("done.csv")[0][2] == ("(", "-LRB-")


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("a.csv", "word\nThe\n(\n", "", "word,tag\nThe,DT\n(,'-LRB-\n"),
        ("a.csv", "id,word\n1,The\n2,(\n", "--to tsv", "id\tword\ttag\n1\tThe\tDT\n2\t(\t-LRB-\n"),
        ("a.tsv", "id\tword\n1\tThe\n", "--fill", "id\tword\ttag\n1\tThe\tDT\n"),
        ("a.tsv", "Nr\tVokabel\n1\tThe\n", "--words Vokabel", "Nr\tVokabel\ttag\n1\tThe\tDT\n"),
        ("a.csv", 'word;note\r\nThe;"a\nb"\r\nold;\r\n', "", 'word;tag;note\r\nThe;DT;"a\nb"\r\nold;NN;\r\n'),
    ],
)
def test_a_table_without_tags_gains_a_column(name, content, options, expected, postag, tagger):
    Path(name).write_text(content)
    assert postag(f"tag awkward {name} {options}") == expected


def test_tags_go_in_the_right_column(postag, model):
    def tag(name, options=""):
        return postag(f"tag model {INPUTS}/tables/{name} {options}")

    assert tag("header-id.tsv").startswith("id\tword\ttag\n1\tThe\t") and "\n5\t.\t.\n" in tag(
        "header-id.tsv"
    )
    assert tag("fill-comments.tsv", "--fill").startswith("# sent_id = 1\nThe\t")
    assert "_\n" not in tag("fill-comments.tsv", "--fill")
    assert tag("gold-and-predicted.tsv").startswith("word\ttag\toriginal_tag\tpredicted\n")
    the, mills, grind = model.predict([["The", "mills", "grind"]])[0]
    template = (INPUTS / "tables" / "fill.conll09").read_text().replace("NOUN", "_")
    template = "\n".join(line.replace("_", "{}", 1) for line in template.split("\n"))
    assert tag("fill.conll09") == template.format(the, mills, grind)
    assert tag("fill.conll09", "--fill") == template.format(the, "NOUN", grind)
    row = "{}\t{}\t{}\t_\t{}\t_\t_\t_\t_\t_\r".format
    the, mill = model.predict([["The", "mill"]])[0]
    assert tag("cr.conllu") == f"# sent_id = 1\r{row(1, 'The', 'the', the)}{row(2, 'mill', 'mill', mill)}\r"


@pytest.mark.parametrize(
    "text",
    [
        *((INPUTS / "tables" / name).read_text() for name in ("dots.txt", "zh2.txt", "zh-lines.txt")),
        "It rained all day. We stayed in. Nobody came .",
        "It rained, we stayed .\nNobody came (again) .\n",
        "ab cd . ef gh . ij .\n\nkl mn . op .\n",
        "(see below) We can (not) open it.\n",
        "and/or\n",
        "Word games\nBig dogs\nRed cats\n",
        "Text, images and more\nHello, world\n",
        "my_var old_var new_var a_b c_d e_f g_var h_var\n",
        "/usr/bin /usr/lib\n",
        "Word, tag, and more: we can.\nYou can, too, now.\n",
        "id,text\n1,We can open it.\n2,You can too.\n",
        '{"text": "We can open it."}\n',
        "Dear Lee\nWe can\nThank you\n",
        "Hello,\n\nThanks.\n",
    ],
    ids=lambda text: text[:12],
)
def test_raw_text_is_the_default(text, postag):
    assert postag("tag model", text) == postag("tag model --format text", text)


def test_the_tokenizer_decides_for_a_script_without_spaces(postag):
    words = ["天氣", "很", "好", "我們", "去", "公園"]
    sentences = [random.Random(seed).sample(words, 4) for seed in range(60)]
    row = "{}\t{}\t_\tX\t_\t_\t_\t_\t_\tSpaceAfter=No\n".format
    Path("zh.conllu").write_text("\n".join("".join(map(row, range(1, 5), s)) for s in sentences))
    pt.make_tagger("most-frequent").fit(pt.read_tagged("zh.conllu")).save("zh")
    assert postag("tag zh", "天氣很好\n我們去公園\n").split()[::2] == words
    postag("tag zh", "\n".join(words))
    assert "as vertical" in postag.said


def test_write_tagged_keeps_spacing_multiword_tokens_and_paragraphs(model):
    shutil.copy(INPUTS / "ranges_empty_nodes.conllu", "a.conllu")
    pt.write_tagged(original := pt.read_tagged("a.conllu", tags="morph"), "b.conllu")
    copy = pt.read_tagged("b.conllu", tags="morph")
    assert copy == original and any(s.contractions for s in copy)
    for name in ("text", "contractions", "opens_paragraph"):
        assert [getattr(s, name) for s in copy] == [getattr(s, name) for s in original]
    pt.write_tagged(model.annotate("We can."), "c.tsv")
    assert Path("c.tsv").read_text() == "We\tPRP\ncan\tMD\n.\t.\n\n"


@pytest.mark.parametrize(
    ("sentences", "message"),
    [([["We", "can"]], "pairs"), ([[("a\tb", "X")]], "Write jsonl"), ([[("a", None)]], "strings")],
)
def test_write_tagged_rejects_bad_input_and_keeps_the_old_file(sentences, message):
    Path("a.tsv").write_text("old")
    with pytest.raises(InputError, match=message):
        pt.write_tagged(sentences, "a.tsv")
    assert Path("a.tsv").read_text() == "old"

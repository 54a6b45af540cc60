"""What `postag tag` reads, and how it streams."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import tracemalloc
from collections import Counter
from compression import zstd
from pathlib import Path

import pytest

import postag_lib as pt
from postag_lib.cli import main
from postag_lib.cli.tagging.workers import map_ordered
from postag_lib.formats import streams
from postag_lib.splitting import splitter

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"
ROWS = "We\tPRP\ncan\tMD\n.\t.\n\nMr.\tNNP\nLee\tNNP\nca\tMD\nn't\tRB\n.\t.\n\n"
COMMAND = [sys.executable, "-m", "postag_lib.cli"]
MARKED_UP = '<doc id="1">\n<s>\nWe\ncan\n<g/>\n.\n</s>\n<s>\n<name>\nLee\n</name>\n&lt;\n<\n</s>\n</doc>\n'

pytestmark = pytest.mark.usefixtures("model")


TEXTS = {
    "text": "\ufeffWe can. Mr.\r\nLee can't.",
    "tokens": "We  can .\r\n\r\nMr. Lee\tca n't .",
    "vertical": "We\ncan\n.\n \n\nMr.\nLee\nca\nn't\n.\n",
}


@pytest.mark.parametrize("format", TEXTS)
def test_tag_reads_each_format(format, postag, any_block_size):
    assert postag(f"tag model --format {format}", TEXTS[format]) == ROWS


@pytest.mark.parametrize(
    ("start", "format"),
    [
        *((text, format) for format, text in TEXTS.items()),
        (ROWS, "tsv"),
        (MARKED_UP, "vertical"),
        ("We\tPRP\ncan\n.\t_\n", "tsv"),
        ("1\tWe can.\n2\tWe can't.\n", "lines"),
        ("1\t亀が泳ぐ。\n2\t泳ぐ。\n", "lines"),
        ("<p>\nWe can, and you can.\n</p>\n", "text"),
        ("亀が泳ぐ。\n泳ぐ。\n", "text"),
    ],
)
def test_the_detected_format_is_named_on_stderr(start, format, postag):
    postag("tag model", start)
    assert postag.said == f"Reading standard input as {format}. To override, set --format.\n"
    postag("tag model --quiet", start)
    assert not postag.said


def test_tag_with_json_confidence_lexicon_and_encoding(postag):
    assert postag("tag model", "") == ""
    assert postag("tag model --confidence", "can") == "can\tMD\t0.5000\n\n"
    assert postag("tag model --encoding latin-1", b"caf\xe9") == "café\tNN\n\n"
    Path("lexicon").write_text("can\tNN VB\n")
    expected = {"tokens": ["a", "can"], "tags": ["DT", "NN"], "confidence": [1, 1]}
    assert json.loads(postag("tag model --json --confidence --lexicon lexicon", "a can")) == expected


@pytest.mark.parametrize("name", [path.name for path in sorted(INPUTS.glob("*.conllu*"))])
def test_tagging_conllu_changes_only_its_tag_column(name, postag, any_block_size):
    original = (INPUTS / name).read_bytes()
    Path(name).write_bytes(original)
    postag(f"tag model {name} -o tagged")
    column = 1 if name.endswith("conllup") else 4

    def other_cells(content):
        rows = [line.split(b"\t") for line in content.split(b"\n")]
        return [row[:column] + row[column + 1 :] for row in rows]

    assert other_cells(Path("tagged").read_bytes()) == other_cells(original)
    words = [[word for word, _ in sentence] for sentence in pt.read_tagged(name)]
    assert pt.read_tagged("tagged", tags="xpos") == pt.load_tagger("model").tag_sents(words)
    assert [json.loads(line)["tokens"] for line in postag(f"tag model {name} --json").splitlines()] == words


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig"])
def test_conllu_keeps_its_encoding(encoding, postag, any_block_size):
    rows = "1\tcafé\t_\t_\t_\t_\t_\t_\t_\t_\n2\tWe\t_\t_\t_\t_\t_\t_\t_\t_\n\n" * 3
    postag(f"tag model --format conllu --encoding {encoding} -o out", rows.encode(encoding))
    assert Path("out").read_bytes() == postag("tag model --format conllu", rows).encode(encoding)


def test_lines_are_sentences(postag, any_block_size):
    output = postag("tag model --format lines --json", "We can. We can\r\n\nMr. Lee\nWe can")
    sentences = [json.loads(line)["tokens"] for line in output.splitlines()]
    assert sentences == [["We", "can", ".", "We", "can"], ["Mr.", "Lee"], ["We", "can"]]


@pytest.mark.parametrize("to", ["", "--json", "--to csv", "--to conllu"])
@pytest.mark.parametrize(
    "text",
    [
        "1\tThe ferry left at noon.\n2\tGulls followed it for miles.\n3\tNobody fed them.\n",
        "09:14\tfern\tis the shop open today\n09:15\tmoss\tyes until five\n",
        "09:14\tfern\thello\n09:15\tmoss\tyes\n",
        "1\tq\tw\tÿ\tz\tk\tj\tx\ty\tz\n2\tq\tw\tÿ\tz\tk\tj\tx\ty\tz\n",  # Ten columns, but no CoNLL-U.
        "We\ncan\n\n" * 3_000 + "a late line\twith £ prose\n<end/>\n",
        "We\n&amp;\nLee\n",
        MARKED_UP.replace("&lt;", "&"),
    ],
    ids=lambda text: text[:12],
)
def test_a_guessed_format_drops_no_character(text, to, postag):
    assert not Counter("".join(text.split())) - Counter(postag(f"tag model {to}", text))


def test_markup_is_kept_and_not_tagged(postag, any_block_size):
    assert postag("tag model --format vertical", MARKED_UP) == (
        '<doc id="1">\n<s>\nWe\tPRP\ncan\tMD\n<g/>\n.\t.\n</s>\n\n'
        "<s>\n<name>\nLee\tNNP\n</name>\n&lt;\t{0}\n<\t{0}\n</s>\n</doc>\n\n"
    ).format(pt.load_tagger("model").predict([["<"]])[0][0])
    records = list(map(json.loads, postag("tag model --format vertical --json", MARKED_UP).splitlines()))
    assert [record["tokens"] for record in records] == [["We", "can", "."], ["Lee", "<", "<"]]
    assert records[1]["misc"] == [{"MarkupAfter": "</name>"}, {}, {"MarkupAfter": "</s>\n</doc>"}]
    assert "# text = We can.\n" in postag("tag model --format vertical --to conllu", MARKED_UP)


def test_other_columns_are_dropped_only_on_request(postag):
    assert postag("tag model", "We\twe\ncan\tcan\n") == "We\tPRP\twe\ncan\tMD\tcan\n\n"
    assert postag("tag model", "1\tWe\n2\tcan\n3\t.\n") == "1\tWe\tPRP\n2\tcan\tMD\n3\t.\t.\n\n"
    assert postag("tag model --format vertical", "We\twe\ncan\tcan\n") == "We\tPRP\ncan\tMD\n\n"


def test_given_tags_stay_and_guide_the_blanks(postag):
    corpus = [[("x", "A"), ("y", "A2")]] * 20 + [[("x", "B"), ("y", "B2")]] * 10
    pt.make_tagger("hmm").fit(corpus).save("hmm")
    rows = "x\t{}\ny\t{}\tnote\n\nx\t{}\ny\t{}\n\nx\tNEW\ny\t{}\n\n"
    filled = rows.format("A", "A2", "B", "B2", "A2")
    assert postag("tag hmm --fill --format vertical", rows.format("_", "", "B", "_", "")) == filled

    conllu = "1\tx\t_\t_\t{}\t_\t_\t_\t_\t_\r\n2\ty\t_\t_\t{}\t_\t_\t_\t_\t_\r\n\r\n" * 3
    given, filled = ("_", "B2", "_", "_", "NEW", "_"), ("B", "B2", "A", "A2", "NEW", "A2")
    assert postag("tag hmm --fill", conllu.format(*given)) == conllu.format(*filled)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.tsv", "We\tPRP\ncan\t{}\n\nLee\t{}\n.\t.\n\n"),
        ("a.tsv", "1\tWe\tPRP\n2\tcan\t{}\n3\tsee\tVB\n\n1\tLee\t{}\n2\t.\t.\n"),
        ("a.tsv", "word\tpos\nWe\tPRP\ncan\t{}\n\nLee\t{}\n.\t.\n"),
        ("a.txt", "We PRP B-NP\ncan {} B-VP\n\nLee {} B-NP\n. . O\n"),
        (
            "a.csv",
            '\ufeffsentence,word,tag,note\r\n1,We,PRP,\r\n1,can,{},"a, b"\r\n2,Lee,{},\r\n2,".",.,\r\n',
        ),
    ],
)
def test_filling_a_table_changes_only_its_blanks(name, table, postag):
    Path(name).write_bytes(table.format("_", "" if name == "a.csv" else "_").encode())
    postag(f"tag model {name} --fill -o new-{name}")
    assert Path(f"new-{name}").read_bytes().decode() == table.format("MD", "NNP")


def test_filling_any_other_format_gives_rows(postag):
    assert postag("tag model --fill", "We/X can/_ ./.\n") == "We\tX\ncan\tMD\n.\t.\n\n"


def test_compressed_files(postag):
    Path("a.txt.gz").write_bytes(gzip.compress(b"We can."))
    postag("tag model a.txt.gz -o a.conllu.gz")
    assert b"# text = We can.\n" in gzip.decompress(Path("a.conllu.gz").read_bytes())
    postag("tag model a.conllu.gz -o b.conllu.zst")
    assert b"# text = We can.\n" in zstd.decompress(Path("b.conllu.zst").read_bytes())
    assert pt.read_tagged("b.conllu.zst", tags="xpos") == [[("We", "PRP"), ("can", "MD"), (".", ".")]]
    Path("cut.gz").write_bytes(Path("a.txt.gz").read_bytes()[:-9])
    assert "cut.gz: it cannot be read" in postag("tag model cut.gz", status=1)


def test_a_folder_gives_a_folder(postag):
    conllu = "1\tWe\t_\t_\t{}\t_\t_\t_\t_\t_\n\n"
    texts = {"a.txt": "We can.", "deep/b.conllu": conllu.format("_"), "empty.txt": "", ".hidden": "\0"}
    Path("in/deep").mkdir(parents=True)
    for name, text in texts.items():
        Path("in", name).write_text(text)

    def contents(folder):
        return {
            p.relative_to(folder).as_posix(): p.read_text() for p in Path(folder).rglob("*") if p.is_file()
        }

    postag("tag model in -o out")
    expected = {"a.tsv": "We\tPRP\ncan\tMD\n.\t.\n\n", "deep/b.conllu": conllu.format("PRP"), "empty.tsv": ""}
    assert contents("out") == expected
    assert "would replace the input" in postag("tag model in -o in", status=1)
    assert contents("in") == texts

    Path("in/a.txt").write_text("Lee")
    Path("in/z.pdf").write_bytes(b"\xff")
    assert "z.pdf, line 1" in postag("tag model in -o out", status=1)
    assert contents("out") == expected

    Path("in/z.pdf").rename("in/a.md").write_text("We")
    postag("tag model in -o tables --to csv")
    assert contents("tables").keys() == {"a.md.csv", "a.txt.csv", "deep/b.csv", "empty.csv"}


@pytest.mark.parametrize("to", ["tsv", "conllu", "csv", "jsonl"])
def test_neither_cores_nor_cuts_change_the_output(to, postag, monkeypatch):
    parts = ["We can. ", "Mr. Lee can't.\n", "Open it ", "\n\n", "We see a can! ", '"We can." ']
    text = "".join(random.Random(0).choices(parts, k=1_500))
    whole = postag(f"tag model --to {to}", text)
    monkeypatch.setattr(splitter, "PASSAGE_CHARACTERS", 700)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 700)
    assert postag(f"tag model --to {to} --jobs 1", text) == whole
    assert postag(f"tag model --to {to} --jobs 2", text) == whole


def test_long_blank_stretches_are_kept(postag, monkeypatch):
    monkeypatch.setattr(splitter, "PASSAGE_CHARACTERS", 50)
    monkeypatch.setattr(splitter, "MAX_SENTENCE_CHARACTERS", 200)
    text = " " * 900 + "We can." + "\n" * 900 + "We see." + " " * 900
    records = map(json.loads, postag("tag model --format text --to jsonl", text).splitlines())
    assert "".join(record["text"] for record in records) == text


def test_a_workers_error_names_its_line(postag, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 700)
    text = ("1\tWe" + "\t_" * 8 + "\n\n") * 2_000 + "1\tWe\n"
    assert "standard input, line 4001: 2 columns" in postag("tag model --jobs 2 -o out", text, status=1)


@pytest.mark.slow
def test_workers_are_other_processes_and_may_die():
    parent = os.getpid()
    numbers, processes = zip(*map_ordered(lambda n: (n, os.getpid()), range(30), jobs=2))
    assert numbers == tuple(range(30)) and parent not in processes[1:]
    with pytest.raises(pt.PostagError, match="worker process died"):
        list(map_ordered(lambda n: os.getpid() != parent and os._exit(1), range(30), jobs=2))


@pytest.mark.parametrize(
    "sentence",
    ["We can. ", "We can .\n", "We\ncan\n\n", "1\tWe" + "\t_" * 8 + "\n\n"],
    ids=[*TEXTS, "conllu"],
)
def test_memory_does_not_grow_with_the_input(sentence, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 2_000)
    monkeypatch.setattr(splitter, "PASSAGE_CHARACTERS", 2_000)
    monkeypatch.setattr("postag_lib.formats.source.HEAD_CHARACTERS", 2_000)
    monkeypatch.setattr("postag_lib.formats.row_chunks.CHUNK_TOKENS", 500)

    def peak(sentences):
        Path("text").write_text(sentence * sentences)
        tracemalloc.start()
        try:
            assert main(["tag", "model", "text", "-o", "tagged", "--jobs", "1"]) == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # Imports happen here.
    assert peak(20_000) < peak(2_000) + 100_000


@pytest.mark.slow
@pytest.mark.parametrize("interrupt", [False, True])
def test_a_closed_pipe_or_ctrl_c_prints_nothing(interrupt):
    Path("text").write_text("We can .\n" * 400_000)

    def heed_ctrl_c():  # A background job, as in CI, ignores it, and so would its children.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*COMMAND, "tag", "model", "text", "--jobs", "2", "-q"]
    with subprocess.Popen(command, stdout=-1, stderr=-1, preexec_fn=heed_ctrl_c) as process:
        assert process.stdout.readline() == b"We\tPRP\n"
        if interrupt:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == (130 if interrupt else 1)


@pytest.mark.slow
@pytest.mark.parametrize("hook", ["before", "after_in_parent", "after_in_child"])
def test_interrupt_during_fork_exits_and_leaves_no_worker(hook):
    Path("text").write_text("We can .\n" * 400_000)
    script = (
        "import os, signal, sys, postag_lib.cli\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"os.register_at_fork({hook}=lambda: os.killpg(0, signal.SIGINT))\n"
        "sys.exit(postag_lib.cli.main('tag model text -o out -q --jobs 2'.split()))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=-1, start_new_session=True) as process:
        assert process.communicate(timeout=120)[1] == b""
    assert process.returncode == 130 and not Path("out").exists()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.slow
def test_tagging_tokens_imports_nothing_heavy():
    script = "import sys, postag_lib.cli as c; c.main(['tag', 'model']); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], input="We can .", text=True)
    assert output.startswith("We\tPRP")
    assert not {"torch", "pandas", "matplotlib", "sklearn", "nltk"} & set(output.split())

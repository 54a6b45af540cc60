"""From raw text: the panel beside UDPipe 2's published scores, and speed beside UDPipe 1's tokeniser."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import postag_lib as pt
from postag_lib.cli import main
from postag_lib.corpora import PANEL
from postag_lib.splitting import Splitter

#: Test scores for release 2.15, from docs/models_ud215.md on the branch udpipe-2 of github.com/ufal/udpipe.
_PUBLISHED = Path(__file__).with_name("udpipe2.csv")
_TIMED = "ud:Maltese-MUDT"
#: UDPipe's default is 100. Its network, and so its speed in splitting, is the same after any number.
_UDPIPE_EPOCHS = 1


def _file(corpus: pt.Corpus, split: str) -> str:
    return next(file for file in corpus.files if f"-{split}" in file.name).read_text(encoding="utf-8")


def _text(conllu: str, paragraph_break: str = "\n\n") -> str:
    """Join a file's `# text` lines, so that the input does not pass through our own reader."""
    parts = []
    for block in conllu.strip().split("\n\n"):
        opens_paragraph = re.search(r"^# new(par|doc)\b", block, re.MULTILINE)
        parts += paragraph_break if opens_paragraph else " ", re.findall(r"(?m)^# text = ?(.*)", block)[0]
    return "".join(parts[1:])


def _tag(tagger: pt.Tagger, text: str) -> str:
    """Run `postag tag` with its default options, format detection included, and return its CoNLL-U."""
    with TemporaryDirectory() as directory:
        model, source, output = (Path(directory, name) for name in ("model", "in.txt", "out.conllu"))
        tagger.save(model)
        source.write_text(text, encoding="utf-8")
        if status := main(["tag", str(model), str(source), "-o", str(output)]):
            raise RuntimeError(f"postag tag exited with status {status}")
        conllu = output.read_text(encoding="utf-8")
    # UD's scorer requires a tree, so each word depends on the first.
    word_row = re.compile(r"^([0-9]+)((?:\t[^\t\n]*){5})\t_\t_", re.MULTILINE)
    return word_row.sub(lambda row: f"{row[1]}{row[2]}\t{int(row[1] != '1')}\tdep", conllu)


def _scores(gold: str, found: str) -> dict[str, float]:
    from udtools import udeval

    gold_ud = udeval.load_conllu(io.StringIO(gold), "gold", {})
    found_ud = udeval.load_conllu(io.StringIO(found), "found", {})
    scores = udeval.evaluate(gold_ud, found_ud)
    return {name.lower(): round(100 * scores[name].f1, 2) for name in ("Words", "Sentences", "UPOS")}


def panel() -> dict[str, Any]:
    with _PUBLISHED.open(encoding="utf-8") as file:
        published = {row.pop("treebank"): row for row in csv.DictReader(file)}
    rows = {}
    for name in PANEL:
        corpus, treebank = pt.load_corpus(name), name.removeprefix("ud:")
        gold = _file(corpus, "test")
        text, unbroken = _text(gold), _text(gold, paragraph_break=" ")
        crf = pt.make_tagger("crf").fit(corpus.train, corpus.dev)
        row = rows[treebank] = {
            "udpipe2": {key: float(published[treebank][key]) for key in ("words", "sentences", "upos")},
            "learned": _scores(gold, _tag(crf, text)),
            "one paragraph": _scores(gold, _tag(crf, unbroken)),
            "gold words": {"upos": round(100 * pt.evaluate(crf, corpus.test).accuracy, 2)},
        }
        crf.splitter_ = Splitter.from_state(None, crf.counts_)
        row["counts only"] = _scores(gold, _tag(crf, text))
        print(treebank, row, file=sys.stderr)
    return rows


def _seconds(action: Callable[[], object]) -> tuple[float, Any]:
    start = process_time()
    result = action()
    return process_time() - start, result


def speed() -> dict[str, Any]:
    """Train each on one treebank, and split its test text with a freshly loaded model: best of five."""
    from ufal import udpipe

    def sentences(reader: Any, text: str) -> Any:
        reader.setText(text)
        read = udpipe.Sentences()
        while reader.nextSentence(sentence := udpipe.Sentence()):
            read.append(sentence)
        return read

    corpus = pt.load_corpus(_TIMED)
    text, n_words = _text(_file(corpus, "test")), sum(map(len, corpus.test))

    def row(training: float, splitting: list[float]) -> dict[str, float]:
        return {"training, s": training, "thousand words a second": n_words / min(splitting) / 1000}

    Splitter.of(corpus.dev).split(text)  # Loads the compiled code.
    counts = Counter(pair for sentence in corpus.train for pair in sentence)
    training, state = _seconds(lambda: Splitter.of(corpus.train).state())
    fresh = [Splitter.from_state(state, counts) for _ in range(5)]
    for splitter in fresh:
        splitter.split("a")  # Finishes loading.
    ours = row(training, [_seconds(partial(splitter.split, text))[0] for splitter in fresh])

    train, dev = (
        sentences(udpipe.InputFormat.newConlluInputFormat(), _file(corpus, s)) for s in ("train", "dev")
    )
    options = f"epochs={_UDPIPE_EPOCHS}", "none", "none"
    training, saved = _seconds(lambda: udpipe.Trainer.train("morphodita_parsito", train, dev, *options))
    with TemporaryDirectory() as folder:
        Path(folder, "model").write_bytes(saved)
        model = udpipe.Model.load(str(Path(folder, "model")))

    def split() -> None:
        tokeniser, sentence = model.newTokenizer(""), udpipe.Sentence()
        tokeniser.setText(text)
        while tokeniser.nextSentence(sentence):
            pass

    return {
        "Splitter": ours,
        f"udpipe, {_UDPIPE_EPOCHS} of 100 epochs": row(training, [_seconds(split)[0] for _ in range(5)]),
    }

import io
from pathlib import Path

import pytest

import postag_lib as pt
from postag_lib.cli import main
from postag_lib.formats import streams

CORPUS = "We/PRP can/MD open/VB it/PRP ./.\nMr./NNP Lee/NNP ca/MD n't/RB see/VB a/DT can/NN ./.\n" * 20


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Work in a new folder that has `corpus.txt`, and a `model` trained on it."""
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text(CORPUS)
    tagger = pt.make_tagger("most-frequent").fit(pt.read_tagged("corpus.txt"))
    tagger.save("model")
    return tagger


@pytest.fixture(params=[7, 40, 1 << 18])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", request.param)
    monkeypatch.setattr("postag_lib.formats.row_chunks.CHUNK_TOKENS", request.param // 7)


@pytest.fixture
def postag(capsysbinary, monkeypatch):
    """Run a command, check its exit status, and return its output or, if it fails, its one line.

    What it last wrote on standard error is in `postag.said`.
    """

    def run(command, stdin="", status=0):
        content = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        found = main(command.split())
        output, run.said = (text.decode() for text in capsysbinary.readouterr())
        assert found == status, run.said
        assert not status or run.said.count("postag:") == 1
        return run.said if status else output

    return run

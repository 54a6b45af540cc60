import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

import postag_lib as pt
from postag_lib.corpora import SPLITS, nltk_package
from postag_lib.errors import CorpusError

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"


def sizes(corpus):
    return [sum(map(len, getattr(corpus, split))) for split in SPLITS]


def first_words(corpus):
    return [[sentence[0][0] for sentence in getattr(corpus, split)] for split in SPLITS]


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(content)
    return path


@pytest.mark.parametrize(
    ("name", "tokens", "tags"),
    [
        ("penn", [67_781, 10_191, 16_112], 45),
        pytest.param("brown", [813_624, 115_661, 231_907], 182, marks=pytest.mark.slow),
        ("german", [264_906, 12_215, 16_339], 12),
        ("ewt", [204_577, 25_147, 25_094], 17),
        ("ewt-xpos", [204_577, 25_147, 25_094], 49),
        ("imst-morph", [37_522, 10_542, 10_032], 1_128),
    ],
)
def test_named_corpora_have_their_published_sizes(name, tokens, tags):
    if name.startswith(("ewt", "imst")) and not os.environ.get("POSTAG_CORPORA"):
        pytest.skip("needs a copy of the UD treebanks in POSTAG_CORPORA")
    corpus = pt.load_corpus(name)
    assert sizes(corpus) == tokens
    assert len({tag for split in SPLITS for s in getattr(corpus, split) for _, tag in s}) == tags


def test_penn_agrees_with_nltks_reader():
    from nltk.corpus import treebank

    nltk_package("treebank")
    corpus = pt.load_corpus("penn")
    files = sorted(treebank.fileids())[8::10]
    expected = [
        [(re.sub(r"\\", "", w), t) for w, t in s if t != "-NONE-"] for s in treebank.tagged_sents(files)
    ]
    assert corpus.dev == expected
    assert sorted(set(corpus.documents["dev"])) == files
    assert [len(corpus.documents[split]) for split in SPLITS] == [len(getattr(corpus, s)) for s in SPLITS]


def test_real_conll2000_and_tiger_xml_agree_with_other_readers():
    from xml.etree import ElementTree

    from nltk.corpus import conll2000

    assert pt.read_tagged(nltk_package("conll2000") / "test.txt") == list(conll2000.tagged_sents("test.txt"))
    path = nltk_package("smultron") / "smultron_de_banana.xml"
    sentences = ElementTree.parse(path).iter("s")
    assert pt.read_tagged(path) == [[(t.get("word"), t.get("pos")) for t in s.iter("t")] for s in sentences]
    assert ("Bananen-Zertifizierungsprogramm", "NN|NEUTR") in pt.read_tagged(path, tags="morph")[0]


@pytest.mark.parametrize(
    "names",
    [
        ("x-train.txt", "x-dev.txt", "x-test.txt"),
        ("Training.txt", "validation.txt", "myTest.txt"),
        ("train-greatest.tsv", "dev-latest.tsv", "test-devanagari.tsv"),
        ("training_data/train.txt", "training_data/dev.txt", "training_data/test.txt"),
        ("train.txt", "dev.txt", "eval.txt"),
        ("train.txt", "eval.txt", "test.txt"),
        ("eval_train.txt", "eval_dev.txt", "eval_test.txt"),
        ("eng.train", "eng.testa", "eng.testb"),
        ("train/latest.txt", "dev/b.txt", "test/trains.txt"),
    ],
)
def test_file_names_give_the_split(names, tmp_path):
    files = dict(zip(names, ["a\tX", "b\tX", "c\tX"])) | {
        "README.md": "Hello",
        ".git/x": "?",
        "not-to-release/train": "?",
    }
    assert first_words(pt.load_corpus(folder_of(tmp_path, files))) == [["a"], ["b"], ["c"]]


def test_a_folder_with_only_some_splits(tmp_path):
    for other in ("test", "dev"):
        folder = folder_of(tmp_path / other, {"train.txt": "a/X", f"{other}.txt": "b/X"})
        assert first_words(pt.load_corpus(folder)) == [["a"], [], ["b"]]
    folder = folder_of(tmp_path / "one", {"train.txt": "b/X\nc/X", "more.txt": "a/X"})
    assert first_words(pt.load_corpus(folder)) == [["a"], ["b"], ["c"]]
    with pytest.warns(UserWarning, match="more.txt"):
        corpus = pt.load_corpus(folder_of(folder, {"test.txt": "d/X"}))
    assert first_words(corpus) == [["b", "c"], [], ["d"]]


SPLIT = {"train.txt": "a/X b/X", "dev.txt": "c/X", "test.txt": "d/X"}


@pytest.mark.parametrize(
    "copy",
    ["test.txt.bak", "test.txt~", "test.pred.txt", "test - Copy.txt", "test.out", "predictions/test.txt"],
)
def test_copies_and_predictions_are_left_out_and_named(copy, tmp_path):
    corpus = pt.load_corpus(folder_of(tmp_path / "own", SPLIT | {copy: "d/Y"}))
    assert corpus.test == [[("d", "X")]]
    assert corpus.account == (
        "own: train has 2 tokens from train.txt; dev has 1 token from dev.txt; "
        f"test has 1 token from test.txt. Left out: {copy} (a copy or a prediction)."
    )
    assert corpus.files == sorted(tmp_path / "own" / name for name in SPLIT)
    assert not corpus.own_split


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("test.crf.txt", "e/X", "test.crf.txt may be more data, or a version of test.txt"),
        ("test (1).txt", "d/Y", "has the same words as"),
        ("train+dev.txt", "e/X", "named both dev and train"),
        ("crf-predicted-test.txt", "e/X", "named as a tagger's output"),
        ("eval.txt", "e/X", "could be dev or test"),
    ],
)
def test_an_unclear_split_is_refused(name, content, cause, tmp_path):
    with pytest.raises(CorpusError, match=cause):
        pt.load_corpus(folder_of(tmp_path, SPLIT | {name: content}))


def test_a_split_may_have_several_files(tmp_path):
    names = ["train-a", "train-b", "dev1", "dev2", "news-test", "web-test"]
    corpus = pt.load_corpus(folder_of(tmp_path, {f"{name}.txt": f"{name}/X" for name in names}))
    assert first_words(corpus) == [names[:2], names[2:4], names[4:]]


def test_documents_are_not_taken_for_splits_or_copies(tmp_path):
    names = ["constraints", "devanagari", "latest", "old-man"]
    corpus = pt.load_corpus(folder_of(tmp_path / "own", {f"{name}.txt": f"{name}/X" for name in names}))
    assert corpus.account == (
        "own has no split, so it was split here: train has 2 tokens from documents constraints.txt, "
        "devanagari.txt; dev has 1 token from document latest.txt; "
        "test has 1 token from document old-man.txt."
    )
    assert corpus.own_split and not corpus.test_only


def test_a_treebank_with_only_a_test_file_can_be_had_whole(tmp_path):
    folder_of(tmp_path, {"xx-ud-test.txt": "".join(f"w{i}/X ./.\n" for i in range(30))})
    corpus = pt.load_corpus(tmp_path)
    assert corpus.test_only and corpus.own_split and "only test data" in corpus.account
    assert corpus.in_file_order() == pt.read_tagged(tmp_path / "xx-ud-test.txt")


@pytest.mark.parametrize("as_folder", [True, False])
def test_documents_are_never_split(as_folder, tmp_path):
    documents = {f"{n:02}.txt": f"d{n} X\n\nd{n} Y\n\n" for n in range(1, 13)}
    (tmp_path / "one.txt").write_text("".join(f"-DOCSTART- X\n\n{text}" for text in documents.values()))
    corpus = pt.load_corpus(folder_of(tmp_path / "many", documents) if as_folder else tmp_path / "one.txt")
    assert first_words(corpus)[1:] == [["d9", "d9"], ["d5", "d5", "d10", "d10"]]
    assert len(set(corpus.documents["train"])) == 9


@pytest.mark.parametrize("n", [2, 3, 9, 10, 57, 1000])
def test_without_documents_every_sentence_lands_in_one_split(n, tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"{i}/X\n./.\n".replace("\n", " ", 1) for i in range(n)))
    corpus = pt.load_corpus(tmp_path / "a.txt")
    assert sorted(int(word) for words in first_words(corpus) for word in words) == list(range(n))
    assert corpus.train and corpus.test and not corpus.documents
    assert n < 1000 or sizes(corpus) == [1400, 200, 400]


def test_the_full_penn_treebank_has_its_usual_sections(tmp_path):
    sections = ["00", "18", "19", "21", "22", "24"]
    files = {f"parsed/mrg/wsj/{n}/WSJ_{n}01.MRG": f"( (S (CD {n})) )" for n in sections}
    files |= {"tagged/pos/wsj/00/wsj_0001.pos": "other/JJ", "parsed/mrg/wsj/MERGE.LOG": "?"}
    assert first_words(pt.load_corpus(folder_of(tmp_path, files))) == [
        ["00", "18"],
        ["19", "21"],
        ["22", "24"],
    ]


def test_tiger_is_the_users_own_copy(tmp_path, monkeypatch):
    monkeypatch.setattr("postag_lib.corpora.named.corpus_folders", lambda: [tmp_path])
    with pytest.raises(CorpusError, match="uni-stuttgart.de"):
        pt.load_corpus("tiger")
    (tmp_path / "tiger_release.conll09").write_bytes((INPUTS / "tiger.conll09").read_bytes())
    corpus = pt.load_corpus("tiger", tags="morph")
    assert (corpus.name, corpus.train[0][3]) == ("tiger-morph", ("früh", "ADJD|degree=pos"))


def test_checksum_and_repeated_sentences():
    a, b = [("a", "X")], [("b", "X")]
    corpus = pt.Corpus("c", [a], [b], [[("a", "Y")], b])
    assert corpus.repeated_test_sentences() == [[("a", "Y")]]
    assert corpus.checksum == replace(corpus, name="other").checksum
    assert corpus.checksum != replace(corpus, train=[a, b], dev=[]).checksum
    before = corpus.checksum
    corpus.train[0][0] = ("a", "Z")
    assert corpus.checksum != before


def test_what_cannot_be_loaded_says_why(tmp_path):
    with pytest.raises(CorpusError, match="Did you mean 'penn'"):
        pt.load_corpus("pen")
    with pytest.raises(CorpusError, match="no corpus files"):
        pt.load_corpus(tmp_path)
    with pytest.raises(CorpusError, match="only one sentence"):
        pt.load_corpus(folder_of(tmp_path, {"a.txt": "a/X"}))


def test_content_decides_whether_a_file_is_part_of_the_corpus(tmp_path):
    assert sum(sizes(pt.load_corpus(INPUTS / "tables" / "folder-names"))) == 15
    assert sum(sizes(pt.load_corpus(INPUTS / "tables" / "loop"))) == 9 + 16
    files = {
        "train.tsv": "a\tX\n\nb\tX\n",
        "README.md": "Hello world",
        "notes.txt": "No tags in here at all.",
    }
    corpus = pt.load_corpus(folder_of(tmp_path, files))
    assert sum(sizes(corpus)) == 2
    assert "README.md (not a corpus file), notes.txt (line 1: this is not tagged text" in corpus.account

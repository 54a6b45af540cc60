"""Downloads, from a server on loopback and from stand-ins for NLTK's downloader and conda-forge."""

import hashlib
import shutil
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import postag_lib as pt
from postag_lib.corpora import PANEL, conda_forge, folders, nltk_package, nltk_packages, ud
from postag_lib.errors import CorpusError

ROW = "1\t{}\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n"
FILES = {f"xx-ud-{split}.conllu": ROW.format(split) for split in ("train", "dev", "test")}


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """Make an empty checkout."""
    (tmp_path / "notebooks" / "src").mkdir(parents=True)
    (tmp_path / "data").mkdir()
    monkeypatch.setattr(folders, "_ROOT", tmp_path)
    monkeypatch.delenv("POSTAG_CORPORA", raising=False)
    return tmp_path / "data"


@pytest.fixture
def served(tmp_path, monkeypatch):
    folder = tmp_path / "served"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("POSTAG_UD_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_a_pinned_treebank_is_checked_and_kept(served, data, monkeypatch):
    release = served / "UD_English-EWT" / "raw" / "r2.16"
    release.mkdir(parents=True)
    checksums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in FILES.items()}
    monkeypatch.setitem(ud._SHA256, "UD_English-EWT", checksums)
    for name, text in FILES.items():
        (release / name).write_bytes(text.replace("test", "changed").encode())
    with pytest.raises(CorpusError, match="SHA256"):
        pt.load_corpus("ewt")
    assert not list(data.iterdir())

    (release / "xx-ud-test.conllu").write_bytes(FILES["xx-ud-test.conllu"].encode())
    assert pt.load_corpus("ewt").test == [[("test", "NOUN")]]
    shutil.rmtree(release)
    assert pt.load_corpus("ewt-xpos").test == [[("test", "NN")]]


@pytest.mark.parametrize("name", [PANEL[-1], "ud:Chinese-PUD"])
def test_the_panel_and_pud_are_pinned_too(name, served):
    repository = name.replace("ud:", "UD_")
    release = served / repository / "raw" / "r2.16"
    release.mkdir(parents=True)
    for file in ud._SHA256[repository]:
        (release / file).write_text(ROW.format("changed"))
    with pytest.raises(CorpusError, match="SHA256"):
        pt.load_corpus(name)
    assert len(PANEL) == 20 and "ud:Chinese-PUD" not in PANEL


def test_any_treebank_comes_from_its_release_archive(served, data):
    tags = served / "UD_Made_Up-XX" / "archive" / "refs" / "tags"
    tags.mkdir(parents=True)
    with zipfile.ZipFile(tags / "r2.16.zip", "w") as archive:
        for name, text in (FILES | {"not-to-release/old-train.conllu": "?"}).items():
            archive.writestr(f"UD_Made_Up-XX-r2.16/{name}", text)
    assert pt.load_corpus("ud:Made_Up-XX").train == [[("train", "NOUN")]]
    assert {path.name for path in (data / "UD_Made_Up-XX").iterdir()} == set(FILES)
    with pytest.raises(CorpusError, match="POSTAG_CORPORA"):
        pt.load_corpus("ud:Absent-XX")
    with pytest.raises(CorpusError, match="ud:English-EWT"):
        pt.load_corpus("ud:../english")


def test_the_users_folder_comes_first(served, tmp_path, monkeypatch):
    (tmp_path / "UD_English-EWT").mkdir()
    for name, text in FILES.items():
        (tmp_path / "UD_English-EWT" / name).write_text(text)
    monkeypatch.setenv("POSTAG_CORPORA", str(tmp_path))
    assert pt.load_corpus("ewt").dev == [[("dev", "NOUN")]]


@pytest.fixture
def nltk_path(tmp_path, monkeypatch):
    """Give NLTK an empty path, and cut off both of the sources of its data."""

    def unreachable(archive):
        raise ConnectionError("no route")

    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "own")])
    monkeypatch.setattr("nltk.download", lambda *_, **__: False)
    monkeypatch.setattr(conda_forge, "_download", unreachable)
    return tmp_path / "own"


def make_packages(root, names):
    for name in names:
        folder = root / nltk_packages.PACKAGES.get(name, "corpora") / name
        folder.mkdir(parents=True)
        (folder / "README").write_text(name)


def test_data_on_nltks_path_is_made_readable_for_nltk(nltk_path, tmp_path):
    import nltk

    make_packages(nltk_path, ["brown"])
    (nltk_path / "corpora/brown/README").chmod(0o664)
    (tmp_path / "link").hardlink_to(nltk_path / "corpora/brown/README")
    nltk_package("brown")
    with nltk.data.find("corpora/brown/README").open() as file:
        assert file.read() == b"brown"


def test_nltks_downloader_comes_next(nltk_path, tmp_path, monkeypatch):
    def download(name, folder, **_):
        make_packages(tmp_path / "server", [name])
        return shutil.make_archive(f"{folder}/corpora/{name}", "zip", tmp_path / "server/corpora")

    monkeypatch.setattr("nltk.download", download)
    assert (nltk_package("conll2000") / "README").read_text() == "conll2000"


def test_nltks_advice_about_a_proxy_is_shown(nltk_path, monkeypatch, capsys):
    def refuse(*_, print_error_to, **__):
        print("[nltk_data] Refusing a proxied\n[nltk_data]     fetch: opt in.", file=print_error_to)

    def without_rattler(archive):
        raise ModuleNotFoundError

    monkeypatch.setattr("nltk.download", refuse)
    monkeypatch.setattr(conda_forge, "_download", without_rattler)
    with pytest.raises(CorpusError, match="Refusing a proxied fetch: opt in.*the extra `conda-forge`"):
        nltk_package("treebank")
    assert "Refusing a proxied fetch" in capsys.readouterr().err


def test_conda_forge_comes_last_and_only_once(nltk_path, tmp_path, data, monkeypatch):
    with pytest.raises(CorpusError, match="NLTK_DATA.*no route"):
        nltk_package("treebank")
    make_packages(tmp_path / "package", [*nltk_packages.PACKAGES, "brown_tei"])
    package = tmp_path / "package.tar.bz2"
    with tarfile.open(package, "w:bz2") as archive:
        archive.add(tmp_path / "package", "lib/nltk_data")
    monkeypatch.setattr(conda_forge, "_download", partial(shutil.copy, package))
    with pytest.raises(CorpusError, match="wrong checksum"):
        nltk_package("treebank")

    monkeypatch.setattr(conda_forge, "_SHA256", hashlib.sha256(package.read_bytes()).hexdigest())
    nltk_package("treebank")
    package.unlink()
    assert (nltk_package("word2vec_sample") / "README").read_text() == "word2vec_sample"
    assert {path.name for path in data.glob("nltk_data/*/*")} == set(nltk_packages.PACKAGES)

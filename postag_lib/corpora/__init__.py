"""Tagged corpora: file formats, named corpora, splits and downloads."""

from postag_lib.corpora.corpus import SPLITS, Corpus
from postag_lib.corpora.folders import cache_folder, data_folder
from postag_lib.corpora.named import CORPUS_NAMES, load_corpus
from postag_lib.corpora.nltk_packages import nltk_package
from postag_lib.corpora.ud import PANEL
from postag_lib.formats import FORMATS, read_tagged, register_format

__all__ = [
    "CORPUS_NAMES",
    "FORMATS",
    "PANEL",
    "SPLITS",
    "Corpus",
    "cache_folder",
    "data_folder",
    "load_corpus",
    "nltk_package",
    "read_tagged",
    "register_format",
]

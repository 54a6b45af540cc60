"""Part-of-speech taggers of every classic family, and a fair way to compare them."""

from importlib import import_module
from typing import Any

from postag_lib.collector import collector_paused

# Each name is imported on first use, so that tagging does not wait for pandas, NLTK or torch.
_MODULE_OF = {
    "Corpus": "corpora",
    "load_corpus": "corpora",
    "read_tagged": "formats",
    "write_tagged": "formats",
    "Tagger": "taggers",
    "load_tagger": "taggers",
    "make_tagger": "taggers",
    "register": "taggers",
    "tagger_names": "taggers",
    "check_tagger": "taggers.contract",
    "distil": "taggers.distilled",
    "audit": "evaluation",
    "evaluate": "evaluation",
    "compare": "study",
    "PostagError": "errors",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with collector_paused():
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

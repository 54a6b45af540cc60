"""Trained models, kept so that one notebook can use another's tagger."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from postag_lib import corpora
from postag_lib.corpora.corpus import Corpus
from postag_lib.errors import ModelFileError
from postag_lib.files import replacing
from postag_lib.study.identity import key_of, name_of
from postag_lib.study.timing import Timings, fit_timed
from postag_lib.taggers import Tagger, load_tagger, make_tagger


def train(tagger: Tagger | str, corpus: Corpus) -> Tagger:
    """Train a tagger afresh and time it. The model replaces any like it in the cache."""
    tagger, checksum = make_tagger(tagger) if isinstance(tagger, str) else tagger, corpus.checksum
    path = _path(tagger, checksum)
    vars(fit_timed(tagger, corpus))["trained_on_"] = checksum
    # Each file appears whole, so at worst two processes both train. Not every tagger can be saved.
    with suppress(ModelFileError, OSError):
        tagger.save(path)
        with replacing(path.with_suffix(".json")) as temporary:
            temporary.write_text(json.dumps(asdict(vars(tagger)["timings_"])))
    return tagger


def cached(tagger: Tagger | str, corpus: Corpus, **settings: Any) -> Tagger:
    """Return a tagger trained on the corpus, from the cache if it is there."""
    wanted = (
        make_tagger(tagger, **settings) if isinstance(tagger, str) else tagger.clone().set_params(**settings)
    )
    path = _path(wanted, checksum := corpus.checksum)
    try:
        timings = Timings(**json.loads(path.with_suffix(".json").read_bytes()))
        device = {name: value for name, value in wanted.get_params().items() if name == "device"}
        found = load_tagger(path, **device)
    except OSError, ValueError, TypeError:
        return train(wanted, corpus)
    if type(found) is not type(wanted):  # Its name has since been given to other code.
        return train(wanted, corpus)
    vars(found).update(wanted.get_params(), timings_=timings, trained_on_=checksum)
    return found


def _path(tagger: Tagger, corpus_checksum: str) -> Path:
    return corpora.cache_folder() / "models" / f"{name_of(tagger)}-{key_of(tagger, corpus_checksum)}.postag"

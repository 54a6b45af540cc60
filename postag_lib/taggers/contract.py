"""What every tagger must do, as checks that can be run on any of them: `pt.check_tagger("mine")`."""

import copy
import pickle
import random
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from postag_lib import errors
from postag_lib.errors import InputError, ModelFileError, NotApplicableError, PostagError
from postag_lib.sentences import MAX_SENTENCE_TOKENS, MAX_WORD_CHARACTERS, TaggedSentence, words_of
from postag_lib.taggers import Tagger, load_tagger, make_tagger
from postag_lib.taggers.core.fields import learned_types


class ContractError(PostagError, AssertionError):
    """A tagger breaks the contract."""


def toy_corpus() -> list[TaggedSentence]:
    """Make a few dozen made-up sentences with Penn tags."""
    subjects = ["We/PRP", "They/PRP", "The/DT café/NN", "Mr./NNP Lee/NNP"]
    predicates = [
        "can/MD open/VB it/PRP",
        "opened/VBD a/DT can/NN of/IN paint/NN",
        "saw/VBD a/DT new/JJ play/NN",
        "will/MD play/VB -LRB-/-LRB- gladly/RB -RRB-/-RRB-",
        "said/VBD ``/`` paint/VB it/PRP ''/''",
        "did/VBD n't/RB pay/VB $/$ 5/CD",
    ]
    lines = [f"{subject} {predicate} ./." for subject in subjects for predicate in predicates]
    return [[(word, tag) for word, tag in (token.split("/") for token in line.split())] for line in lines]


def check_tagger(tagger: str | type[Tagger] | Tagger) -> list[str]:
    """Run every check on a name, a class or a tagger, and list them; raise `ContractError` on a failure."""
    untrained = (
        make_tagger(tagger) if isinstance(tagger, str) else tagger() if isinstance(tagger, type) else tagger
    )
    trained = untrained.clone().fit(toy_corpus())
    failures = []
    for check in CHECKS:
        try:
            check(trained)
        except Exception as error:
            failures.append(f"- {check.__name__}: {type(error).__name__}: {error}")
    if failures:
        raise ContractError("\n".join([f"{type(trained).__name__} breaks the contract:", *failures]))
    return [check.__name__ for check in CHECKS]


# The one-word sentences catch a tagger that lets one sentence's last tag decide the next one's first.
_TEXT = [
    *words_of(toy_corpus())[::5],
    ["Zorbs", "can", "flimmed", "the", "play"],
    *([word] for word in ("a", "can", "We", "can", "new", "play", "will", "play", "of", "zorb")),
]


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ContractError(otherwise)


def _refuses(error: type[Exception], call: Callable[[Any], object], argument: Any) -> None:
    with suppress(error):
        call(argument)
        raise ContractError(f"{argument!r} was accepted")


def _tags_everything(tagger: Tagger, sentences: list[list[str]]) -> None:
    predicted = tagger.predict(sentences)
    _require(list(map(len, predicted)) == list(map(len, sentences)), "there must be one tag for each token")
    strange = {tag for tags in predicted for tag in tags} - set(tagger.tags_)
    _require(not strange, f"the tags {strange} were not in the training data")


def _check_same_output(restored: Tagger, original: Tagger, subject: str) -> None:
    _require(restored.predict(_TEXT) == original.predict(_TEXT), f"{subject} gives other tags")
    try:
        expected = np.concatenate(original.confidence(_TEXT))
    except NotApplicableError:
        return
    actual = np.concatenate(restored.confidence(_TEXT))
    _require(np.allclose(actual, expected, atol=1e-4), f"{subject} gives other probabilities")


def keeps_empty_sentences_in_place(tagger: Tagger) -> None:
    _require(tagger.predict([]) == [] and tagger.tag([]) == [], "no input must give no output")
    _tags_everything(tagger, [[], ["can"], [], []])


def tags_any_token(tagger: Tagger) -> None:
    odd = ["", " ", "a b", "a\tb", "\0", "🙂", "Ελλάς", "İ", "किताब", "亀", "-"]
    _tags_everything(tagger, [odd, *([word] for word in odd)])


def refuses_bad_input(tagger: Tagger) -> None:
    for sentences in ("We can", ["We", "can"], [["We", None]], [[3]], None):
        _refuses(InputError, tagger.predict, sentences)
    unusable: list[Any] = [[], [[]], [["We"]], [[("We", None)]], [[("We", "")]]]
    for train in unusable:
        _refuses(InputError, tagger.clone().fit, train)
    _refuses(errors.NotFittedError, tagger.clone().predict, [["We"]])


def takes_any_iterable(tagger: Tagger) -> None:
    _require(tagger.predict(map(tuple, _TEXT)) == tagger.predict(_TEXT), "tuples must be tagged as lists are")


def learns_from_almost_nothing(tagger: Tagger) -> None:
    _tags_everything(tagger.clone().fit(toy_corpus()[:1], dev=[[("new", "UNSEEN")]]), _TEXT)
    _tags_everything(tagger.clone().fit([[("one", "DT")]]), _TEXT)


def ignores_the_rest_of_the_batch(tagger: Tagger) -> None:
    alone = [tagger.predict([words])[0] for words in _TEXT]
    _require(alone == tagger.predict(_TEXT) == tagger.predict(_TEXT[::-1])[::-1], "tags depend on the batch")


def tags_the_longest_input(tagger: Tagger) -> None:
    longest = (_TEXT[0] * MAX_SENTENCE_TOKENS)[:MAX_SENTENCE_TOKENS]
    _tags_everything(
        tagger, [*_TEXT, longest, [f"zorb{n}x" for n in range(1000)], ["z" * MAX_WORD_CHARACTERS]]
    )


def reads_marks_as_the_corpus_spelled_them(tagger: Tagger) -> None:
    typed = ["The", "cafe\u0301", "did", "n’t", "(", '"', "paint", '"', ")", "“", "it", "”"]
    spelled = ["The", "café", "did", "n't", "-LRB-", "``", "paint", "''", "-RRB-", "``", "it", "''"]
    _require(tagger.tag(typed) == list(zip(typed, tagger.predict([spelled])[0])), "spelling changed the tags")


def keeps_any_tag_exactly(tagger: Tagger) -> None:
    odd = {"NN": "名詞", "DT": "$(", "VB": "A|B", "VBD": "A|C=d e", "MD": "|", "PRP": "<s>"}
    train = [[(word, odd.get(tag, tag)) for word, tag in sentence] for sentence in toy_corpus()]
    with suppress(NotApplicableError):
        _tags_everything(tagger.clone().fit(train), _TEXT)


def fits_afresh_and_changes_nothing_else(tagger: Tagger) -> None:
    train, generators = toy_corpus(), pickle.dumps((random.getstate(), np.random.get_state()))
    again = tagger.clone().fit([[("can", "UH"), ("Zorbs", "UH")]]).fit(train)
    _require(again.predict(_TEXT) == tagger.predict(_TEXT), "the same data and settings gave another model")
    _require(train == toy_corpus(), "fit changed the caller's lists")
    _require("random_state" in tagger.get_params(), "the constructor must take random_state")
    after = pickle.dumps((random.getstate(), np.random.get_state()))
    _require(after == generators, "fit used a global random generator; use self.random_state")


def obeys_a_lexicon(tagger: Tagger) -> None:
    restricted = tagger.with_lexicon({"can": ["JJ", "RB"], "Zorbs": "IN"})
    zorbs, can, *_ = restricted.predict([["Zorbs", "can", "open"]])[0]
    _require(zorbs == "IN" and can in ("JJ", "RB"), "a word got a tag that the lexicon forbids")
    dollar, euro = (["We", "pay", sign, "5"] for sign in "$€")  # Normalization makes them equal.
    for own, other in ((dollar, euro), (euro, dollar)):
        own_tags, other_tags = tagger.with_lexicon({own[2]: "IN"}).predict([own, other])
        _require(own_tags[2] == "IN", f"{own[2]!r} got a tag that the lexicon forbids")
        _require([other_tags] == tagger.predict([other]), f"an entry for {own[2]!r} changed {other[2]!r}")


def gives_probabilities_or_says_it_cannot(tagger: Tagger) -> None:
    cls = type(tagger)
    if cls._confidence is Tagger._confidence and cls._predict_proba is Tagger._predict_proba:
        _refuses(NotApplicableError, tagger.confidence, _TEXT)
    else:
        confidence = tagger.confidence(_TEXT)
        _require(all(0 <= p <= 1 for row in confidence for p in row), "confidence must lie between 0 and 1")
        apart = [list(zip(*rows)) for rows in zip(tagger.predict(_TEXT), confidence)]
        _require(tagger.predict_with_confidence(_TEXT) == apart, "predict_with_confidence disagrees")


def check_predict_proba(tagger: Tagger) -> None:
    if type(tagger)._predict_proba is Tagger._predict_proba:
        _refuses(NotApplicableError, tagger.predict_proba, _TEXT)
        return
    sentences, columns = [[], *_TEXT], {tag: i for i, tag in enumerate(tagger.classes_)}
    tables = tagger.predict_proba(sentences)
    shapes = [(len(words), len(columns)) for words in sentences]
    _require([table.shape for table in tables] == shapes, "predict_proba must give (n_words, n_tags) arrays")
    table = np.concatenate(tables)
    _require(table.min() >= 0 and np.allclose(table.sum(axis=1), 1, atol=1e-4), "each row must sum to 1")
    tags, confidence = zip(*chain.from_iterable(tagger.predict_with_confidence(sentences)))
    predicted = table[np.arange(len(table)), [columns[tag] for tag in tags]]
    if type(tagger)._confidence is Tagger._confidence:
        _require(np.allclose(predicted, confidence, atol=1e-4), "predict_proba disagrees with confidence")


def survives_copying(tagger: Tagger) -> None:
    _check_same_output(copy.deepcopy(tagger), tagger, "a deep copy")
    if "<locals>" not in type(tagger).__qualname__:  # pickle cannot name a class made inside a function.
        _check_same_output(pickle.loads(pickle.dumps(tagger)), tagger, "the unpickled tagger")


def saves_and_loads_or_says_it_cannot(tagger: Tagger) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "modèle.postag")
        if not tagger.name or (type(tagger)._get_state is Tagger._get_state and not learned_types(tagger)):
            _refuses(ModelFileError, tagger.save, path)
        else:
            tagger.save(path)
            _check_same_output(load_tagger(path), tagger, "the loaded model")


CHECKS = [
    keeps_empty_sentences_in_place,
    tags_any_token,
    refuses_bad_input,
    takes_any_iterable,
    learns_from_almost_nothing,
    ignores_the_rest_of_the_batch,
    tags_the_longest_input,
    reads_marks_as_the_corpus_spelled_them,
    keeps_any_tag_exactly,
    fits_afresh_and_changes_nothing_else,
    obeys_a_lexicon,
    gives_probabilities_or_says_it_cannot,
    check_predict_proba,
    survives_copying,
    saves_and_loads_or_says_it_cannot,
]

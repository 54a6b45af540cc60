"""The base class of every tagger."""

import copy
import inspect
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, repeat, starmap
from operator import itemgetter
from types import SimpleNamespace
from typing import Any, ClassVar, Self
from unicodedata import is_normalized, normalize

import numpy as np

from postag_lib.collector import collector_paused
from postag_lib.errors import InputError, NotApplicableError, check_range, unknown_name
from postag_lib.explanation import Evidence, Explanation, Row
from postag_lib.normalization import Normalizer, Truecaser
from postag_lib.normalization.lexicon import apply_lexicon
from postag_lib.parts.tagset import AllowedTags, RestrictedSentence, Tagset
from postag_lib.parts.text import TaggedSentences, Text
from postag_lib.sentences import UNTAGGED, TaggedSentence, Tags, Token, Words, sort_features
from postag_lib.splitting import Splitter
from postag_lib.taggers.core import validation
from postag_lib.taggers.core.batches import Answer, in_batches, limit_table_size
from postag_lib.taggers.core.fields import check_settings
from postag_lib.taggers.core.interfaces import NltkInterface, Predictions, SklearnInterface, check_words
from postag_lib.taggers.core.model_file import write_model
from postag_lib.taggers.core.saving import Saving
from postag_lib.taggers.core.validation import checked_sentences

_LIKELIEST = 3
_PREDICTION_HOOKS = {"_predict", "_confidence", "_predict_proba", "_predict_with_confidence"}


@dataclass(kw_only=True, eq=False)
class Tagger(Saving, NltkInterface, SklearnInterface):
    """A part-of-speech tagger.

    A subclass writes `_fit` and `_predict`, and takes its settings in its constructor. It may add
    `_predict_proba` (or only `_confidence`) and `_explain`. These hooks receive validated lists with no empty
    sentence, and must not modify them. Fitted attributes end in `_`; `learned()` fields are saved.
    """

    random_state: int | None = 0
    #: Whether a sentence in capitals, title case or lower case has its case restored before it is tagged.
    recase: bool = True

    name: ClassVar[str] = ""
    #: Raised when a change alters what the tagger learns, which makes its recorded results stale.
    version: ClassVar[int] = 1
    family: ClassVar[str] = "other"
    #: How far accuracy (0 to 1) may be from its record. Counting models must match exactly.
    tolerance: ClassVar[float] = 0.0
    #: Whether `random_state` changes what is learned.
    randomised: ClassVar[bool] = False
    #: Whether it learns from anything besides the training corpus.
    outside_data: ClassVar[bool] = False
    #: Whether it trains for so long that only `make study-all` runs it.
    long_run: ClassVar[bool] = False
    #: What a table of results should say beside its name.
    note: ClassVar[str] = ""
    #: The settings that take effect without training again, and that `load_tagger` may therefore change.
    tagging_settings: ClassVar[tuple[str, ...]] = ("device", "recase")

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define _fit(self, train, dev).")

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        raise NotImplementedError(f"{type(self).__name__} must define _predict(self, sentences).")

    def _predict_proba(self, sentences: list[Words]) -> np.ndarray:
        """Return P(tag | sentence) for the tokens of all sentences, with shape (n_tokens, n_tags)."""
        raise NotApplicableError(f"The {self._label} tagger has no probabilities or scores. Try 'crf'.")

    def _confidence(self, sentences: list[Words]) -> list[list[float]]:
        """Return the probability of each predicted tag."""
        confidence = []
        for batch in limit_table_size(sentences, len(self.tags_)):
            rows, tag_ids = iter(self._predict_proba(batch)), self._tagset.numbers
            for tags in self._predict_allowed(batch):
                confidence.append([float(row[tag_ids[tag]]) for tag, row in zip(tags, rows)])
        return confidence

    def _predict_with_confidence(self, sentences: list[Words]) -> tuple[list[Tags], list[list[float]]]:
        """Call both hooks. A subclass may compute both results from one scoring pass."""
        confidence = self._confidence(sentences)
        return self._predict(sentences), confidence

    def _explain(self, words: Words) -> list[Evidence]:
        title, columns = "The likeliest tags", ("tag", "probability")
        rows: list[list[Row]]
        with suppress(NotApplicableError):
            ranked = self._rank_tags(self._predict_proba([words]))
            rows = [[(tag, p) for tag, p in islice(tags.items(), _LIKELIEST) if p > 0] for tags in ranked]
            return [Evidence(title, columns, rows)]
        with suppress(NotApplicableError):
            return [Evidence(title, columns, [[pair] for pair in self._pairs_allowed([words])[0]])]
        rows = [list(Counter(self.vocabulary_.get(word)).most_common(_LIKELIEST)) for word in words]
        return [Evidence("Each word's commonest tags in training", ("tag", "uses"), rows)]

    def _rank_tags(self, probabilities: np.ndarray) -> list[dict[str, float]]:
        """Convert each row of `probabilities` to a dict, with the most probable tag first."""
        return [dict(Counter(dict(zip(self.tags_, row))).most_common()) for row in probabilities.tolist()]

    def reason_to_skip(self, train: list[TaggedSentence]) -> str | None:
        """Say why a comparison on this training data should leave the tagger out, if it should."""
        return None

    def fit(
        self,
        train: Iterable[Iterable[Any]] | None = None,
        dev: Iterable[Iterable[Any]] | None = None,
        *,
        X: Iterable[Iterable[Any]] | None = None,
        y: Iterable[Iterable[str]] | None = None,
    ) -> Self:
        """Train from scratch on sentences of (word, tag) pairs. `dev` is held-out data for monitoring.

        A token whose tag is `_` is unlabelled, and is not trained on. As in scikit-learn, words and tags may
        be passed separately: `fit(words, tags)` or `fit(X=words, y=tags)`.
        """
        if (train is None) == (X is None):
            raise InputError("fit takes the training data once: fit(train) or fit(X=words, y=tags).")
        given = validation.listed(X if train is None else train)  # type: ignore[arg-type]
        if y is not None:
            given = validation.paired(given, y)
        elif dev is not None and isinstance(next(filter(None, given), [None])[0], str):
            given, dev = validation.paired(given, dev), None
        whole, counts = validation.checked_tagged(given)
        sentences = whole
        if UNTAGGED in map(itemgetter(1), counts):
            whole = TaggedSentences(s for s in whole if any(tag != UNTAGGED for _, tag in s))
            sentences, counts = validation.tagged_runs(whole)
        if not sentences:
            raise InputError("The training data is empty: fit needs at least one tagged word.")
        held_out = None if dev is None else validation.tagged_runs(dev)[0] or None
        check_settings(self)
        check_range("random_state", getattr(self, "random_state", None) or 0, 0)
        before = dict(vars(self))
        try:
            self._start_afresh(counts)
            restricted = self._restricted_tagset()  # A faulty lexicon is refused before the wait.
            self.splitter_ = Splitter.of(list(filter(None, given)), counts)
            self.truecaser_ = Truecaser.of(sentences)
            self.training_text_ = whole.text
            self._fit(sentences, held_out)
            self._use(restricted)
        except BaseException:  # A failed or interrupted fit leaves the tagger as it was.
            self.__dict__ = before
            raise
        return self

    def predict(self, sentences: Iterable[Iterable[str]], *, jobs: int = 1) -> list[Tags]:
        """Return the tags of each sentence, given as a list of words. `jobs` threads share a large call."""
        if jobs != 1:
            check_range("jobs", jobs, 1)
            jobs = 1 if hasattr(self, "device_") else jobs  # A network has threads of its own.
        return Predictions(self._run(self._predict_allowed, check_words(sentences), jobs))

    def predict_proba(self, sentences: Iterable[Iterable[str]]) -> list[np.ndarray]:
        """Return P(tag | sentence): an array (n_words, n_tags) per sentence; columns follow `classes_`."""

        def split_by_sentence(batch: list[Words]) -> list[Any]:
            return np.split(self._predict_proba(batch), np.cumsum(list(map(len, batch)))[:-1])

        tables = self._run(split_by_sentence, check_words(sentences))
        return [np.asarray(table, np.float32).reshape(-1, len(self.tags_)) for table in tables]

    def confidence(self, sentences: Iterable[Iterable[str]]) -> list[list[float]]:
        """Return the probability of each tag that `predict` gives."""
        return self._run(lambda batch: self._call_both_hooks(batch)[1], checked_sentences(sentences))

    def predict_with_confidence(self, sentences: Iterable[Iterable[str]]) -> list[list[tuple[str, float]]]:
        """Return each tag with its probability. This is quicker than `predict` and then `confidence`."""
        return self._run(self._pairs_allowed, checked_sentences(sentences))

    def tag(self, tokens: Iterable[str]) -> TaggedSentence:
        """Return one sentence as (word, tag) pairs."""
        lists = checked_sentences([tokens])
        return list(zip(lists[0], self._run(self._predict_allowed, lists)[0]))

    def tag_sents(self, sentences: Iterable[Iterable[str]]) -> list[TaggedSentence]:
        """Return each sentence as (word, tag) pairs."""
        lists = checked_sentences(sentences)
        predicted = self._run(self._predict_allowed, lists)
        with collector_paused():
            return list(map(list, map(zip, lists, predicted)))

    def tag_text(self, text: str) -> list[TaggedSentence]:
        """Split raw text into sentences and words as the training corpus was split, and tag them."""
        self._require_raw_text(text)
        return self.tag_sents(self.splitter_.split(text))

    def annotate(self, text: str) -> list[list[Token]]:
        """As `tag_text`, but each token also has its confidence, or `None`, and its place in `text`."""
        self._require_raw_text(text)
        sentences = [sentence for sentence in self.splitter_.stream([text]) if sentence.words]
        words = [sentence.words for sentence in sentences]
        columns: Iterable[Iterable[Any]]
        try:
            columns = starmap(zip, self.predict_with_confidence(words))
        except NotApplicableError:
            columns = ((tags, repeat(None)) for tags in self.predict(words))
        with collector_paused():
            return [list(map(Token, s.words, *two, s.starts, s.ends)) for s, two in zip(sentences, columns)]

    def explain(self, words: Iterable[str]) -> Explanation:
        """Say why a sentence gets its tags. The answer prints as text, and draws itself in a notebook."""
        tagged = self.tag(words)
        normalized = self._normalize_sentences([[word for word, _ in tagged]])
        return Explanation(tagged, self._explain(normalized[0]) if tagged else [])

    def has_seen(self, sentences: Iterable[Iterable[str]]) -> list[bool] | None:
        """Say of each sentence whether training had its words. A file of format 1 cannot, and gives None."""
        self._require_fitted()
        if self.fingerprints_ is None:
            return None
        lists = [
            words if is_normalized("NFC", " ".join(words)) else [normalize("NFC", word) for word in words]
            for words in checked_sentences(sentences)
        ]
        return np.isin(Text.of(lists).fingerprints(), self.fingerprints_).tolist()

    @property
    def user_lexicon(self) -> dict[str, list[str]]:
        """What `with_lexicon` was given. `fit`, `clone` and `save` keep it."""
        return vars(self).get("_user_lexicon", {})

    def with_lexicon(self, lexicon: Mapping[str, str | Iterable[str]]) -> Self:
        """Return a copy that gives each word in `lexicon` only the tags listed for it."""
        restricted = copy.copy(self)
        restricted._user_lexicon = self.user_lexicon | validation.checked_lexicon(lexicon)
        if "counts_" in vars(self):
            restricted._use(restricted._restricted_tagset())
        return restricted

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the trained tagger to one file, for `load_tagger`."""
        write_model(path, self._content())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings, as scikit-learn does."""
        return {name: getattr(self, name) for name in self.setting_names()}

    def set_params(self, **settings: Any) -> Self:
        """Change settings for the next `fit`. Those in `tagging_settings` need no new training."""
        self.check_setting_names(settings)
        updated = copy.copy(self)
        vars(updated).update(settings)
        check_settings(updated, settings.keys() & self.tagging_settings)  # No `fit` need follow.
        vars(self).update(settings)
        return self

    def clone(self) -> Self:
        """Return an untrained tagger with the same settings and user's lexicon."""
        untrained = type(self)(**self.get_params())
        return untrained.with_lexicon(self.user_lexicon) if self.user_lexicon else untrained

    @classmethod
    def setting_names(cls) -> list[str]:
        """List the names that the constructor takes."""
        parameters = inspect.signature(cls).parameters.values()
        return [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]

    @classmethod
    def check_setting_names(cls, names: Iterable[str]) -> None:
        """Refuse a setting that the constructor does not take."""
        valid = cls.setting_names()
        for name in names:
            if name not in valid:
                raise unknown_name(f"{cls.name or cls.__name__} setting", name, valid)

    @cached_property
    def vocabulary_(self) -> dict[str, dict[str, int]]:
        """Each training word, with how often it had each tag."""
        self._require_fitted()
        vocabulary: dict[str, dict[str, int]] = {}
        for (word, tag), count in self.counts_.items():
            vocabulary.setdefault(word, {})[tag] = count
        return vocabulary

    @cached_property
    def classes_(self) -> np.ndarray:
        """The tags, sorted: the columns of `predict_proba`."""
        self._require_fitted()
        return np.array(self.tags_, object)

    @cached_property
    def fingerprints_(self) -> np.ndarray | None:
        """The fingerprints of the training sentences."""
        return np.unique(self.training_text_.fingerprints())

    @cached_property
    def respeller_(self) -> Normalizer:
        """The normalizer, which rewrites words in the training corpus's spelling."""
        self._require_fitted()
        return Normalizer(self.counts_, strip_diacritics=not self.outside_data)

    # Cached, so that a subclass may still use these names for what it learns.
    @cached_property
    def fitted_(self) -> SimpleNamespace:
        """The settings as they were at `fit`. Tagging reads these, since `set_params` is for the next fit."""
        return self._settings

    @cached_property
    def tagset_(self) -> Tagset:
        """The tags by number, with the user's lexicon."""
        return self._tagset

    @cached_property
    def tag_names_(self) -> np.ndarray:
        """The tags by number, the boundary last."""
        return self._tagset.names

    @property
    def allowed_tags_(self) -> Mapping[str, Sequence[str]]:
        """The allowed tags of a word that `_predict` receives: its lexicon entry, or a symbol's tags."""
        return self._tagset.allowed

    @property
    def _label(self) -> str:
        return repr(self.name or type(self).__name__)

    def _require_fitted(self) -> None:
        if "counts_" not in vars(self):
            from postag_lib.errors import NotFittedError  # Imports scikit-learn.

            raise NotFittedError(f"The {self._label} tagger is not trained yet: call fit(train) first.")

    def _require_raw_text(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError('Raw text is one string, as in tag_text("We can."). For words, use tag.')
        self._require_fitted()

    def _start_afresh(self, counts: Counter[tuple[str, str]]) -> None:
        settings = self.get_params()
        for name in [name for name in vars(self) if name.endswith("_") and name not in settings]:
            delattr(self, name)
        self.counts_, self._settings = counts, SimpleNamespace(**settings)
        self.tags_ = sorted({tag for _, tag in counts})
        self._tagset = Tagset(self.tags_)

    def _use(self, tagset: Tagset) -> None:
        if vars(self).get("tagset_") is self._tagset:
            del self.tagset_
        self._tagset = tagset

    def _restricted_tagset(self) -> Tagset:
        if self.user_lexicon:  # A model of an earlier release may have tags with unsorted features.
            model_tags = {sort_features(tag): tag for tag in self.tags_}
            self._user_lexicon = {
                word: sorted({model_tags.get(sort_features(tag), tag) for tag in tags})
                for word, tags in self.user_lexicon.items()
            }
        for word, tags in self.user_lexicon.items():
            for tag in set(tags) - self._tagset.numbers.keys():
                raise unknown_name(f"tag for {word!r}:", tag, self.tags_)
        allowed = AllowedTags((normalize("NFC", word), tags) for word, tags in self.user_lexicon.items())
        return Tagset(self.tags_, allowed) if allowed else self._tagset

    def _normalize_sentences(self, sentences: list[Words], *, truecase: bool = True) -> list[Words]:
        """Return the words as the hooks receive them."""
        normalized = self.respeller_.sentences(sentences)
        if truecase and self.recase:
            normalized = self.truecaser_.sentences(normalized)
        lexicon = self._tagset.allowed
        return apply_lexicon(sentences, normalized, lexicon) if lexicon else normalized

    def _run[Value](self, hook: Answer[Value], sentences: list[Words], jobs: int = 1) -> list[list[Value]]:
        def answer(batch: list[Words]) -> list[list[Value]]:
            values = list(hook(self._normalize_sentences(batch)))
            if list(map(len, values)) != list(map(len, batch)):
                raise InputError(f"The {self._label} tagger did not return one value for each token.")
            return values

        self._require_fitted()
        return in_batches(answer, sentences, jobs)

    def _predict_allowed(self, sentences: list[Words]) -> list[Tags]:
        return self._allowed(sentences, self._predict(sentences))

    def _call_both_hooks(self, sentences: list[Words]) -> tuple[list[Tags], list[list[float]]]:
        """Use a one-pass `_predict_with_confidence`, unless a subclass overrides another hook."""
        owner = next(cls for cls in type(self).__mro__ if not _PREDICTION_HOOKS.isdisjoint(vars(cls)))
        return vars(owner).get("_predict_with_confidence", Tagger._predict_with_confidence)(self, sentences)

    def _pairs_allowed(self, sentences: list[Words]) -> list[list[tuple[str, float]]]:
        tags, confidence = self._call_both_hooks(sentences)
        return list(map(list, map(zip, self._allowed(sentences, tags), confidence)))

    def _allowed(self, sentences: list[Words], predicted: list[Tags]) -> list[Tags]:
        """Overrule a tagger that does not itself consult the user's lexicon."""
        entries = self._tagset.allowed.keys()
        if not entries and RestrictedSentence not in map(type, sentences):
            return predicted
        return [
            list(map(self._allowed_tag, words, tags))
            if isinstance(words, RestrictedSentence) or (entries and not entries.isdisjoint(words))
            else tags
            for words, tags in zip(sentences, predicted)
        ]

    def _allowed_tag(self, word: str, tag: str) -> str:
        allowed = self._tagset.allowed.get(word)
        if allowed is None or tag in allowed:
            return tag
        return max(allowed, key=lambda other: self.counts_[word, other])

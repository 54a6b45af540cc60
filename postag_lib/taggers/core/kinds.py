"""What taggers of a kind have in common: settings, and ways to look inside. No method of tagging is here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from postag_lib.explanation import Evidence, Row
from postag_lib.lattice import Transitions
from postag_lib.parts import Lexicon, LinearModel, SparseModel, Text, Trellis
from postag_lib.parts.features import ALL_FEATURES
from postag_lib.parts.trellis import SEARCHES
from postag_lib.sentences import Tags, Words
from postag_lib.taggers.core.base import Tagger
from postag_lib.taggers.core.fields import learned, setting
from postag_lib.taggers.core.validation import checked_sentences

_FEATURES_SHOWN = 5


@dataclass(kw_only=True, eq=False)
class LexiconTagger(Tagger):
    """A tagger that starts from a `Lexicon` of P(tag | word).

    Settings:
        guesser: How rare and unknown words are guessed: "spelling", "suffix" or "blind".
        smoothing: How many uses of a rare word that guess is worth.
        prune: A tag less than this times as likely as a word's best is no candidate.
        max_candidates: The most that a word may have. `prune=0, max_candidates=None` is exact search.
    """

    guesser: str = "spelling"
    smoothing: float = 0.5
    prune: float = 0.002
    max_candidates: int | None = 12

    lexicon_: Lexicon = learned()

    def _learn_lexicon(self, text: Text, gold: np.ndarray) -> Lexicon:
        return Lexicon.learn(text, gold, self.guesser, self.smoothing, self.prune, self.max_candidates)

    def _set_state(self, state: dict[str, Any]) -> None:
        super()._set_state(state)
        words = dict.fromkeys(word for word, _ in self.counts_)
        self.lexicon_ = replace(self.lexicon_, vocabulary=list(words))

    def tag_probabilities(self, word: str) -> dict[str, float]:
        """Return the lexicon's candidates for a word, with P(tag | word), likeliest first."""
        text = Text.of(self._normalize_sentences([[word]], truecase=False), self.tagset_)
        _, _, sizes, tags, probabilities = self.lexicon_.candidates(text)
        return {self.tags_[tag]: float(p) for tag, p in zip(tags[1, : sizes[1]], probabilities[1])}


@dataclass(kw_only=True, eq=False)
class LatticeTagger(Tagger):
    """A tagger that scores candidates and transitions in a `Trellis`, and searches it.

    Settings, which take effect without training again:
        search: "viterbi" finds the best path; "beam" keeps a few paths; "greedy" decides word by word.
        beam_width: How many paths the beam keeps.
    """

    search: str = setting("viterbi", among=SEARCHES)
    beam_width: int = setting(4, least=1)

    tagging_settings = (*Tagger.tagging_settings, "search", "beam_width")

    def trellis(self, sentences: list[Words]) -> Trellis:
        """Score the candidates of some sentences, whose words are spelled as in training."""
        raise NotImplementedError

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        return self.trellis(sentences).best_tags(self.search, self.beam_width)

    def _predict_proba(self, sentences: list[Words]) -> np.ndarray:
        return self.trellis(sentences).tag_probabilities()

    def _predict_with_confidence(self, sentences: list[Words]) -> tuple[list[Tags], list[list[float]]]:
        trellis = self.trellis(sentences)
        text, path = trellis.text, trellis.best_path(self.search, self.beam_width)
        return text.tags(trellis.tags(path)), text.by_sentence(trellis.probabilities()[path])

    def _explain(self, words: Words) -> list[Evidence]:
        trellis = self.trellis([words])
        names = list(getattr(self, "state_names_", self.tag_names_))
        return [trellis.evidence(trellis.best_path(self.search, self.beam_width), names)]


@dataclass(kw_only=True, eq=False)
class FeatureTagger(LatticeTagger, LexiconTagger):
    """A tagger whose scores are sums of feature weights.

    Settings, besides those of the lexicon and the search:
        features: Groups from `FEATURE_GROUPS`, "transitions", and any templates of your own.
    """

    features: Sequence[str] = ALL_FEATURES

    model_: LinearModel | SparseModel = learned()

    @property
    def transitions_(self) -> Transitions:
        """The weight of each tag after each other; the boundary comes last."""
        return self.model_.transitions

    def feature_weights(self, sentences: list[Words], tag: str) -> dict[str, float]:
        """Return the weight, for one tag, of each feature that occurs in some sentences."""
        text = Text.of(self._normalize_sentences(checked_sentences(sentences)), self.tagset_)
        candidates, templates = self.lexicon_.candidates(text), self.model_.templates
        keys, first = np.unique(templates.keys(candidates, text.tokens), return_index=True)
        rows, columns = np.divmod(first, len(templates.names))
        found = zip(columns, text.tokens[rows], self.model_.weights_of(keys, self.tagset_.number(tag)))
        return {templates.describe(t, text, candidates, i): float(weight) for t, i, weight in found if weight}

    def _explain(self, words: Words) -> list[Evidence]:
        trellis, model = self.trellis([words]), self.model_
        text, (starts, tags, scores) = trellis.text, trellis.lattice
        candidates, path = self.lexicon_.candidates(text), trellis.best_path(self.search, self.beam_width)
        probabilities, rows = trellis.probabilities(), list[list[Row]]()
        for i, keys in zip(text.tokens, model.templates.keys(candidates, text.tokens)):
            rivals = [c for c in range(starts[i], starts[i + 1]) if c != path[i] and np.isfinite(scores[c])]
            rival = tags[max(rivals, key=probabilities.__getitem__, default=path[i])]
            lead = model.weights_of(keys, tags[path[i]]) - model.weights_of(keys, rival)
            heaviest = [t for t in np.argsort(-abs(lead), kind="stable")[:_FEATURES_SHOWN] if lead[t]]
            said = [model.templates.describe(t, text, candidates, i) for t in heaviest]
            rows.append([(self.tags_[rival], name, float(lead[t])) for name, t in zip(said, heaviest)])
        title = "The heaviest features: how much each favours the chosen tag over its closest rival"
        return [*super()._explain(words), Evidence(title, ("rival", "feature", "weight"), rows)]


@dataclass(kw_only=True, eq=False)
class LinearTagger(FeatureTagger):
    """A `FeatureTagger` that is trained a sentence at a time. `history_` has a figure for each pass.

    Settings, besides those of `FeatureTagger`:
        lexicon_weight: The fixed weight of log P(tag | word), which the learned weights correct.
        epochs: Passes over the training text.
        dropout: The share of a token's features hidden in each training step.

    By default `lexicon_weight`, `epochs` and `prune` are 0.35, 8 and 0.001. Where the tags spell out
    morphology, a word's spelling says more and its context less, and they are 0.7, 5 and 0.02.
    """

    lexicon_weight: float | None = setting(None, least=0.0)
    epochs: int | None = setting(None, least=1)
    dropout: float = setting(0.3, least=0.0, most=0.9)
    prune: float | None = None  # type: ignore[assignment]

    model_: LinearModel = learned()
    history_: list[float] = learned()

    randomised = True
    tolerance = 0.001

    @property
    def lexicon_weight_(self) -> float:
        """`lexicon_weight`, or else its default for these tags."""
        return self._or_default(self.fitted_.lexicon_weight, 0.35, for_morphology=0.7)

    @property
    def epochs_(self) -> int:
        """`epochs`, or else its default for these tags."""
        return self._or_default(self.fitted_.epochs, 8, for_morphology=5)

    def _learn_lexicon(self, text: Text, gold: np.ndarray) -> Lexicon:
        prune = self._or_default(self.prune, 0.001, for_morphology=0.02)
        return Lexicon.learn(text, gold, self.guesser, self.smoothing, prune, self.max_candidates)

    def _or_default[Number: (int, float)](
        self, value: Number | None, usual: Number, for_morphology: Number
    ) -> Number:
        if value is not None:
            return value
        return for_morphology if self.tagset_.labels.are_mostly_parts() else usual

    @property
    def weights_(self) -> np.ndarray:
        """All the weights, in one array."""
        values, _, _, pairs, unit, pair_unit = self.model_.weights
        return np.r_[values[:pairs] * np.float32(unit), values[pairs:] * np.float32(pair_unit)]

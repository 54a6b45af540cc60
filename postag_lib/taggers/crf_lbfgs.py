"""The model of `crf.py`, with every tag a candidate, trained to its optimum by CRFsuite.

Decoding finds the highest-scoring path through the candidate tags, by default with Viterbi.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from postag_lib.lattice import Lattice
from postag_lib.parts import Counts, SparseModel, Text, Trellis
from postag_lib.parts.features import FEATURE_GROUPS, templates_of
from postag_lib.parts.keys import number
from postag_lib.sentences import TaggedSentence, Words
from postag_lib.taggers import FeatureTagger, learned, register, setting

_STEPS_PER_HOUR = 2e12  # Pairs of tags at a token that CRFsuite gets through; a rough measure, on one core.


@register("crf-lbfgs")
@dataclass(kw_only=True, eq=False)
class CrfLbfgsTagger(FeatureTagger):
    """Minimises -log P(gold tags | words) + `l2` * (sum of squared weights) exactly, with sklearn-crfsuite.

    It takes at most `iterations` steps of L-BFGS. Tag pairs are always among the features. The lexicon
    supplies features, and prunes nothing.
    """

    features: Sequence[str] = tuple(FEATURE_GROUPS)
    l2: float = setting(1.0, least=0.0)
    iterations: int = setting(60, least=1)

    model_: SparseModel = learned()

    version = 2
    family = "crf"
    tolerance = 0.001

    def reason_to_skip(self, train: list[TaggedSentence]) -> str | None:
        n_tags = len({tag for sentence in train for _, tag in sentence})
        if sum(map(len, train)) * n_tags**2 * self.iterations < _STEPS_PER_HOUR / 2:
            return None
        return (
            f"exact training weighs all {n_tags:,}² pairs of tags at every token, which would take too long"
        )

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        from sklearn_crfsuite import CRF

        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        templates = templates_of(self.features)
        keys = templates.keys(self.lexicon_.jackknife(text, gold), text.tokens)
        # CRFsuite takes names. Numbers are names that none of its formats can mangle.
        features, numbers = number(keys.ravel())
        names = np.array(list(map(str, range(len(features.keys)))), object)
        sentences = np.split(numbers.reshape(keys.shape), np.cumsum(list(map(len, train)))[:-1])
        with TemporaryDirectory() as folder:
            crf = CRF(
                c1=0,
                c2=self.l2,
                max_iterations=self.iterations,
                all_possible_transitions=True,
                model_filename=str(Path(folder, "model")),
            )
            crf.fit((names[sentence].tolist() for sentence in sentences), text.by_sentence(gold.astype(str)))
            of_features, of_pairs = crf.state_features_, crf.transition_features_
            crf.tagger_.close()
        which = np.array([(int(feature), int(tag)) for feature, tag in of_features], np.int32).reshape(-1, 2)
        weights = Counts.of(
            features.keys[which[:, :1]], which[:, 1], np.fromiter(of_features.values(), float)
        )
        pairs = np.zeros((len(self.tags_) + 1,) * 2, np.float32)
        for (a, b), weight in of_pairs.items():
            pairs[int(a), int(b)] = weight
        self.model_ = SparseModel(templates, weights, pairs)

    def trellis(self, sentences: list[Words]) -> Trellis:
        text = Text.of(sentences, self.tagset_)
        scores = self.model_.scores(self.lexicon_.candidates(text), text.tokens)
        lattice = Lattice.of(text.restrict(scores, text.ids[text.tokens]), is_token=text.ids > 0)
        return Trellis(text, lattice, self.model_.transitions)

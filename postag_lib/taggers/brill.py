"""Brill's transformation-based tagger (1995): a first guess, then a list of learned corrections.

The lexicon gives each word a few candidate tags, from its counts and, if it is rare, those of its endings.
The first guess is the likeliest. A rule says: change tag OLD to NEW where some conditions hold, and NEW is a
candidate. A template names what the conditions read: `lower tag[-1]` gives rules such as "NN -> VB if the
word is *play* and the tag before is TO". Beyond a sentence's edge, words and tags are a boundary, `<s>`.

Training tags its text with the first guess, then takes the rule with the highest gain (wrong tags made right,
less right tags made wrong), applies it, and repeats. In a tie the earlier template wins, then the rule that
was met first. Tagging applies the same rules in the same order. There is no search.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.errors import check_range
from postag_lib.explanation import Evidence, Row
from postag_lib.parts import Candidates, RuleList, Templates, Text
from postag_lib.parts.candidates import BEST, SEEN
from postag_lib.parts.ledger import best_rule, count_gains, retag
from postag_lib.parts.rules import GAIN, NEW, RULE_SIZE, Draft, Rule, matches
from postag_lib.sentences import TaggedSentence, Tags, Words
from postag_lib.taggers import LexiconTagger, learned, register, setting
from postag_lib.taggers.most_frequent import noun_tag

#: `tag[-3,-1]` is "one of the three tags before". `lower` is the word in lower case, `class` its two
#: likeliest tags, and `kind` says whether it has capitals, digits or a hyphen.
CONTEXT_TEMPLATES = (
    *("tag[-1]", "tag[1]", "tag[-2]", "tag[2]", "tag[-2,-1]", "tag[1,2]", "tag[-3,-1]", "tag[1,3]"),
    *("tag[-1] tag[1]", "tag[-2] tag[-1]", "tag[1] tag[2]"),
    *("lower[-1]", "lower[1]", "lower[-2,-1]", "lower[1,2]"),
    *("lower tag[-1]", "lower tag[1]", "lower lower[-1]", "lower lower[1]", "lower tag[2]"),
    *("lower tag[-1] tag[1]", "lower tag[1] tag[2]"),
    *("class tag[-1]", "class tag[1]", "class tag[-1] tag[1]", "kind tag[-1]", "kind tag[1]"),
)
#: `seen` is 0 for an unknown word, then 1, 2-3, 4-7 or more uses, so these can single out unknown words or
#: rare ones. `shape` is `Xx-d` for Catch-22. `lower_form`, `last_part` and `stem2` are the commonest tag of a
#: related word: this one in lower case, after its last hyphen, or less two letters.
UNKNOWN_WORD_TEMPLATES = (
    *("seen kind", "seen shape", "seen lower_form", "seen kind lower_form", "seen last_part"),
    *("seen suffix1", "seen suffix2", "seen suffix3", "seen suffix4", "seen prefix2"),
    *("seen stem1 suffix1", "seen stem2 suffix2", "seen stem3 suffix3", "seen kind suffix1"),
    *("seen tag[-1]", "seen tag[1]", "seen kind tag[-1]"),
)


@register("brill")
@dataclass(kw_only=True, eq=False)
class BrillTagger(LexiconTagger):
    """Starts from each word's likeliest tag, then applies rules in the order in which they were learned.

    Settings, besides the lexicon's:
        templates: The forms that rules may take.
        unknown: An unknown word starts as a "noun", as Brill's did, or with the guesser's "guess".
        max_rules, min_gain: Learning stops at so many rules, or when the best would gain less.
    """

    templates: Sequence[str] = CONTEXT_TEMPLATES + UNKNOWN_WORD_TEMPLATES
    unknown: str = setting("guess", among=("noun", "guess"))
    max_rules: int = setting(2000, least=0)
    min_gain: int = setting(3, least=1)
    guesser: str = "suffix"
    prune: float = 0.02
    max_candidates: int | None = 4

    rule_list_: RuleList = learned()

    family = "brill"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        # Each fifth of the text gets its candidates from the rest, so that training meets unknown words.
        held_out = self.lexicon_.jackknife(text, gold)
        templates = Templates.of(self.templates, for_rules=True)
        draft = self._first_guess(held_out, templates)
        self.rule_list_ = RuleList(templates, learn_rules(draft, gold, self.max_rules, self.min_gain))

    def _first_guess(self, candidates: Candidates, templates: Templates) -> Draft:
        first = candidates.facts[:, BEST].astype(np.int32)  # For each distinct word.
        if self.fitted_.unknown == "noun":  # `fitted_` has the settings as they were at `fit`.
            first[candidates.facts[:, SEEN] == 0] = self.noun_
        return Draft.of(first[candidates.ids], candidates, templates)

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        text = Text.of(sentences, self.tagset_)
        draft = self._first_guess(self.lexicon_.candidates(text), self.rule_list_.templates)
        _apply(self.rule_list_.table, draft)
        return text.tags(draft.tags)

    def _explain(self, words: Words) -> list[Evidence]:
        text, (templates, table) = Text.of([words], self.tagset_), self.rule_list_
        draft = self._first_guess(self.lexicon_.candidates(text), templates)
        rows: list[list[Row]] = [[("", f"starts as {tag}")] for tag in text.tags(draft.tags)[0]]
        for r in range(len(table)):
            before = draft.tags.copy()
            _apply(table[r : r + 1], draft)
            for token in np.flatnonzero((draft.tags != before)[text.tokens]):
                rows[token].append((str(r + 1), str(self.rules_[r])))
        return [Evidence("The first guess, and the rules that fired", ("rule", "change"), rows)]

    @cached_property
    def noun_(self) -> int:
        """The number of the tag for nouns."""
        return self.tagset_.numbers[noun_tag(self)]

    @cached_property
    def rules_(self) -> list[Rule]:
        """The rules in order, in words."""
        text = Text.of([list(self.vocabulary_)], self.tagset_)
        return self.rule_list_.in_words(text, self.lexicon_.candidates(text))

    def first_rules(self, n: int) -> Self:
        """Return a copy that stops after its first `n` rules."""
        self._require_fitted()
        check_range("n", n, 0)
        shorter = copy.copy(self)
        shorter.rule_list_ = self.rule_list_._replace(table=self.rule_list_.table[:n])
        vars(shorter).pop("rules_", None)
        return shorter


@compiled
def learn_rules(draft: Draft, gold: np.ndarray, max_rules: int, min_gain: int) -> np.ndarray:
    """Take the best rule, apply it to the draft, and repeat. Return the rules as rows."""
    rules = np.empty((min(max_rules, len(gold)), RULE_SIZE), np.int64)
    gains = count_gains(draft, gold, min_gain)  # Of every rule that the templates can make.
    for n in range(len(rules)):
        rule = best_rule(gains)
        if rule[GAIN] < min_gain:
            return rules[:n].copy()
        for k in range(RULE_SIZE):
            rules[n, k] = rule[k]
        # This changes the draft's tags, and counts again the gains that they affect.
        gains = retag(gains, draft, gold, matches(rule, draft), rule[NEW])
    return rules


@compiled
def _apply(rules: np.ndarray, draft: Draft) -> None:
    for rule in rules:
        for i in matches(rule, draft):  # All are found first, so a rule never sees its own changes.
            draft.tags[i] = rule[NEW]

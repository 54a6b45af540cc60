"""A lexicon and written rules for Penn tags, in the manner of the first taggers. Nothing is counted."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from postag_lib.errors import NotApplicableError
from postag_lib.sentences import TaggedSentence, Tags, Words
from postag_lib.taggers import Tagger, register

#: Every Penn tag. Where no rule decides, a word gets the one of its tags that comes first here.
PREFERENCE = """
    , . : `` '' -LRB- -RRB- ( ) $ # TO CC MD PRP$ PRP WP WP$ WRB IN DT WDT POS CD NN NNS VBD VBZ JJ RB
    JJR JJS VBG VBN VB VBP NNP NNPS RP RBR RBS PDT EX UH FW LS SYM
""".split()  # noqa: SIM905
#: An unknown word may have the tags of the first pattern that it matches.
UNKNOWN_WORDS = [
    (r"^[\d.,/:]*\d", "CD"),
    (r"^[A-Z]", "NNP"),
    (r"-", "JJ"),
    (r"ly$", "RB"),
    (r"ing$", "VBG"),
    (r"ed$", "VBD VBN"),
    (r"(able|ible|ous|ful|ive|less|al|ic)$", "JJ"),
    (r"[^s]s$", "NNS VBZ"),
    (r"", "NN VB"),
]
_HAVE_OR_BE = "has have had having 've is are was were be been being 're"
_LEAST_PENN_SHARE = 0.9


class Rule(NamedTuple):
    """Choose the first of `choose` that the word may have, if the token `offset` away is one of `near`.

    `near` lists tags and lower-case words. A word to the right counts only once it has a single tag.
    """

    says: str
    offset: int
    near: str
    choose: str


RULES = [
    Rule("An article is a determiner, whatever else the lexicon lists", 0, "a an the", "DT"),
    Rule("Before a noun, a pronoun is possessive, and a modifier an adjective", 1, "NN NNS", "PRP$ DT JJ"),
    Rule("After an article or possessive, a noun", -1, "DT PRP$ POS", "NN NNS JJ JJS JJR NNP VBN"),
    Rule("After a modal or 'to', a bare verb", -1, "MD TO n't", "VB"),
    Rule("After 'have' or 'be', a participle", -1, _HAVE_OR_BE, "VBN VBG"),
    Rule("After a personal pronoun, a finite verb", -1, "PRP WP WDT EX", "MD VBZ VBD VBP"),
    Rule("After an adjective, a noun", -1, "JJ JJR JJS", "NN NNS"),
    Rule("After a preposition, 'that' and the like are determiners", -1, "IN", "DT VBG"),
    Rule("Before 'by', a participle", 1, "by", "VBN"),
    Rule(
        "Before a verb, 'that' is a relative pronoun and 'there' existential", 1, "MD VBZ VBD VBP", "WDT EX"
    ),
    Rule("Before an article, a preposition or a verb", 1, "the a an", "IN VBZ VBD VBG VB"),
    Rule("Before an adjective, an adverb", 1, "JJ", "RBR RBS RB"),
    Rule("After a plural noun, a plural verb", -1, "NNS", "VBP"),
    Rule("Beside a name, a name", -1, "NNP", "NNP NNPS"),
    Rule("Before a name, a name", 1, "NNP", "DT IN NNP"),
]


@register("rules")
@dataclass(kw_only=True, eq=False)
class RuleTagger(Tagger):
    """Tags from left to right: the first of `RULES` that applies decides. Training just lists words' tags."""

    family = "baseline"

    def reason_to_skip(self, train: list[TaggedSentence]) -> str | None:
        penn = set(PREFERENCE)
        is_penn = [tag in penn for sentence in train for _, tag in sentence]
        return (
            None
            if sum(is_penn) >= _LEAST_PENN_SHARE * len(is_penn)
            else "its rules are written for Penn tags"
        )

    def possible_tags(self, word: str) -> Collection[str]:
        """List the tags that a word may have."""
        if listed := self.allowed_tags_.get(word) or self.vocabulary_.get(word):
            return listed
        guessed = next(tags for pattern, tags in UNKNOWN_WORDS if re.search(pattern, word))
        return [tag for tag in guessed.split() if tag in self.tags_] or self.tags_

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        if reason := self.reason_to_skip(train):
            raise NotApplicableError(
                f"The 'rules' tagger is not applicable: {reason}, and this corpus has others."
            )

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        rules = [(rule.offset, set(rule.near.split()), rule.choose.split()) for rule in RULES]
        tagged = []
        for words in sentences:
            possible = [self.possible_tags(word) for word in words]
            tags = [next(iter(options)) if len(options) == 1 else "" for options in possible]
            for i, options in enumerate(possible):
                if not tags[i]:
                    wishes = [
                        tag
                        for offset, near, choose in rules
                        if 0 <= i + offset < len(words)
                        and near & {tags[i + offset], words[i + offset].lower()}
                        for tag in choose
                    ]
                    tags[i] = next((tag for tag in wishes + PREFERENCE if tag in options), min(options))
            tagged.append(tags)
        return tagged

    def _get_state(self) -> dict[str, Any]:
        return {}

    def _set_state(self, state: dict[str, Any]) -> None:
        """The vocabulary, which every model file has, is all that this tagger learns."""

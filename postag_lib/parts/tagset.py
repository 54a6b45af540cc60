"""The tags by number, their parts, and the tags that a user's lexicon allows a word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from postag_lib.errors import unknown_name
from postag_lib.sentences import tag_parts


class Labels(NamedTuple):
    """What carries weights for tag `t`: `labels[starts[t]:starts[t + 1]]`, the tag itself coming first.

    The rest are its parts, so what is learned of `NOUN|Case=Dat` helps other nouns and other datives.
    """

    starts: np.ndarray
    labels: np.ndarray
    size: int

    def per_tag(self) -> float:
        """Return the mean number of labels that a tag has."""
        return len(self.labels) / (len(self.starts) - 1)

    def are_mostly_parts(self) -> bool:
        """Say whether the tags spell out morphology, with several attributes each."""
        return self.per_tag() > 4

    def membership(self) -> np.ndarray:
        """Say, for each tag and then the boundary, which labels it has."""
        has = np.zeros((len(self.starts) - 1, self.size), bool)
        has[np.repeat(np.arange(len(has)), np.diff(self.starts)), self.labels] = True
        return has


class RestrictedWord(str):
    """A normalized word that carries its own `allowed_tags`, which override the lexicon. `None` allows all.

    Normalization merges spellings, such as `€` and `$`, whose allowed tags may differ.
    """

    allowed_tags: tuple[str, ...] | None

    @classmethod
    def create(cls, word: str, allowed_tags: Sequence[str] | None) -> Self:
        restricted = cls(word)
        restricted.allowed_tags = None if allowed_tags is None else tuple(allowed_tags)
        return restricted


class RestrictedSentence(list[str]):
    """A sentence that contains a `RestrictedWord`. The type saves a check of every token of a batch."""


class AllowedTags(dict[str, Sequence[str]]):
    """A user's lexicon, in which a `RestrictedWord` has its own `allowed_tags` as its entry."""

    def get(self, word: str, default: Any = None) -> Any:
        if isinstance(word, RestrictedWord):
            return word.allowed_tags or default
        return super().get(word, default)

    def __contains__(self, word: Any) -> bool:
        return self.get(word) is not None

    def __getitem__(self, word: str) -> Sequence[str]:
        if (tags := self.get(word)) is None:
            raise KeyError(word)
        return tags


@dataclass(frozen=True)
class Tagset:
    """Numbers `tags` from 0. The next number, `len(tagset)`, is the boundary between sentences.

    `allowed` is the user's lexicon: the only tags that some words may have.
    """

    tags: Sequence[str]
    allowed: Mapping[str, Sequence[str]] = field(default_factory=AllowedTags)

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def names(self) -> np.ndarray:
        """The tags by number, the boundary last."""
        return np.array([*self.tags, "<s>"], object)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each tag."""
        return {tag: i for i, tag in enumerate(self.tags)}

    def number(self, tag: str) -> int:
        """Return the number of a tag that a user typed."""
        if tag not in self.numbers:
            raise unknown_name("tag", tag, self.tags)
        return self.numbers[tag]

    @cached_property
    def label_names(self) -> list[str]:
        """The tags, then the boundary, then the parts of tags."""
        parts = {part for tag in self.tags if len(parts := tag_parts(tag)) > 1 for part in parts}
        return [*self.names, *sorted(parts)]

    @cached_property
    def labels(self) -> Labels:
        """Each tag's labels, numbered as in `label_names`."""
        of_part = {name: i for i, name in enumerate(self.label_names) if i > len(self)}
        rows = [[i, *(of_part[p] for p in tag_parts(tag) if p in of_part)] for i, tag in enumerate(self.tags)]
        rows.append([len(self)])
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        return Labels(starts, np.fromiter(chain.from_iterable(rows), np.int32), len(self.label_names))

    @cached_property
    def word_classes(self) -> np.ndarray:
        """The number of each tag's first part, such as `NOUN`; the boundary has a class of its own."""
        _, of_tag = np.unique([tag_parts(tag)[0] for tag in self.tags], return_inverse=True)
        return np.append(of_tag, of_tag.max() + 1).astype(np.int32)

"""A tagged corpus in three splits."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from postag_lib.sentences import TaggedSentence, words_of

SPLITS = ("train", "dev", "test")


@dataclass
class Corpus:
    """Tagged sentences, split into `train`, `dev` and `test`.

    `documents` maps a split's name to the document of each of its sentences, where the source has documents.
    """

    name: str
    train: list[TaggedSentence] = field(repr=False)
    dev: list[TaggedSentence] = field(repr=False)
    test: list[TaggedSentence] = field(repr=False)
    documents: dict[str, list[str]] = field(default_factory=dict, repr=False)
    #: In words, what went into each split.
    sources: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    #: The files that were read, and the others in the same directory, each as "name (reason)".
    files: list[Path] = field(default_factory=list, repr=False, compare=False)
    left_out: list[str] = field(default_factory=list, repr=False, compare=False)
    #: Whether the split was made on loading, because the source has none.
    own_split: bool = field(default=False, repr=False, compare=False)
    #: Whether the whole source is named as test data, so that a model trained elsewhere is scored on all.
    test_only: bool = field(default=False, repr=False, compare=False)

    @property
    def checksum(self) -> str:
        """SHA-256 of the words and tags of each split, as they are now."""
        splits = json.dumps([self.train, self.dev, self.test], check_circular=False)
        return hashlib.sha256(splits.encode()).hexdigest()

    @property
    def account(self) -> str:
        """One line on which files or documents went where, and how many tokens each split has."""
        parts = []
        for split in SPLITS:
            tokens = sum(map(len, getattr(self, split)))
            source = f" from {self.sources[split]}" if split in self.sources else ""
            parts.append(
                f"{split} has {tokens:,} token{'s' * (tokens != 1)}{source}" if tokens else f"no {split}"
            )
        how = " has only test data, so it was" if self.test_only else " has no split, so it was"
        start = f"{self.name}{how} split here" if self.own_split else self.name
        end = f" Left out: {some_of(self.left_out, 20)}." if self.left_out else ""
        return f"{start}: {'; '.join(parts)}.{end}"

    def in_file_order(self) -> list[TaggedSentence]:
        """List the sentences of all three splits, as they stood in their files."""
        return sorted(
            [*self.train, *self.dev, *self.test],
            key=lambda sentence: (getattr(sentence, "file", ""), *getattr(sentence, "lines", ())[:1]),
        )

    def repeated_test_sentences(self) -> list[TaggedSentence]:
        """List the test sentences whose words also occur as a training sentence, which flatters a score."""
        seen = set(map(tuple, words_of(self.train)))
        return [sentence for sentence, words in zip(self.test, words_of(self.test)) if tuple(words) in seen]


def some_of(names: list[str], most: int = 4) -> str:
    """List names, or the first few and the number of the rest."""
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 2])} and {len(names) - most + 2:,} more"

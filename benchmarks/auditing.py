"""`python -m benchmarks.auditing CORPUS...` plants errors, and prints how many `pt.audit` finds."""

import random
import sys
from statistics import mean

import postag_lib as pt
from postag_lib.sentences import TaggedSentence

KINDS = ("any tag", "by frequency", "the word's own")
PLANTED, READ, SEEDS = 100, 200, 3


def plant(sentences: list[TaggedSentence], kind: str, seed: int) -> dict[tuple[int, int], str]:
    """Change some tags in place, and return the right tag of each by its sentence and position."""
    rng = random.Random(seed)
    tokens = [token for sentence in sentences for token in sentence]
    places = [(i, j) for i, sentence in enumerate(sentences) for j in range(len(sentence))]
    rng.shuffle(places)
    right: dict[tuple[int, int], str] = {}
    for i, j in places:
        word, tag = sentences[i][j]
        wrong = [t for w, t in tokens if t != tag and (w == word or kind != "the word's own")]
        if wrong:
            right[i, j] = tag
            sentences[i][j] = word, rng.choice(wrong if kind == "by frequency" else sorted(set(wrong)))
        if len(right) == PLANTED:
            break
    return right


def found(corpus: str, kind: str, seed: int) -> tuple[int, int]:
    """Count the planted errors at the top of the audit, and at the top by confidence alone."""
    sentences = pt.load_corpus(corpus).train
    right = plant(sentences, kind, seed)
    suspects = pt.audit(sentences)
    rankings = suspects, sorted(suspects, key=lambda suspect: -suspect.confidence)
    ours, plain = (sum((s.sentence, s.position) in right for s in ranking[:READ]) for ranking in rankings)
    return ours, plain


if __name__ == "__main__":
    for corpus in sys.argv[1:] or ["penn"]:
        for kind in KINDS:
            ours, plain = zip(*(found(corpus, kind, seed) for seed in range(SEEDS)))
            print(
                f"{corpus}, {kind}: {mean(ours):.0f} {ours}; by confidence alone {mean(plain):.0f}",
                flush=True,
            )

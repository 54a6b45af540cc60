"""Trees of yes-or-no questions: grown by scikit-learn, kept as plain arrays, and walked."""

import warnings
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.explanation import Row
from postag_lib.parts.candidates import Candidates
from postag_lib.parts.keys import number
from postag_lib.parts.saving import checked, require
from postag_lib.parts.templates import Templates
from postag_lib.parts.text import Text

LEAF = -1
_MOST_TAGS = 1500  # Weighing a question takes a step for each tag, so rarer ones count as one.


class Questions(NamedTuple):
    """Question `q`, in words `texts[q]`, asks whether template `asks[q, 0]` has the key `asks[q, 1]`."""

    templates: Templates
    asks: np.ndarray
    texts: list[str]

    @classmethod
    def commonest(
        cls, templates: Templates, text: Text, candidates: Candidates, n: int
    ) -> tuple[Questions, Any]:
        """Ask about a text's `n` commonest features; also return a sparse matrix of its tokens' answers."""
        from scipy import sparse

        keys = templates.keys(candidates, text.tokens)
        _, numbers = number(keys.ravel())
        offered = np.argsort(-np.bincount(numbers), kind="stable")[:n]
        row_starts = np.arange(0, keys.size + 1, keys.shape[1])
        answers = sparse.csr_matrix((np.ones(keys.size, np.float32), numbers, row_starts))[:, offered]
        rows, asked = np.divmod(np.unique(numbers, return_index=True)[1][offered], keys.shape[1])
        texts = [templates.describe(t, text, candidates, i) for t, i in zip(asked, text.tokens[rows])]
        return cls(templates, np.column_stack([asked, keys[rows, asked]]), texts), answers

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: object) -> Questions:
        templates, asks = (
            Templates.of(state["templates"]),
            checked(state["asks"], np.int64, len(state["texts"]), 2),
        )
        checked(asks[:, 0], np.int64, None, least=0, below=len(templates.names))
        return cls(templates, asks, state["texts"])


class Tree(NamedTuple):
    """Node `n` asks question number `questions[n]`, then goes to `yes[n]` or `no[n]`.

    Node 0 is the root, and parents come before children. `tokens[n]` training tokens reached the node, most
    often with the tag `commonest[n]`. A leaf has `LEAF` as its children.
    """

    questions: np.ndarray
    yes: np.ndarray
    no: np.ndarray
    tokens: np.ndarray
    commonest: np.ndarray

    @classmethod
    def grow(
        cls,
        answers: Any,
        tags: np.ndarray,
        weights: np.ndarray,
        criterion: str,
        min_gain: float,
        most_questions: int | None = None,
    ) -> tuple[Tree, np.ndarray]:
        """Fit a sparse matrix of 0 and 1; return the tree, and each row's leaf as a column.

        Each node asks what most lowers the "entropy" or "gini", summed over tokens, if that gains `min_gain`.
        It chooses among the `most_questions` that are most often answered with yes.
        """
        from sklearn.tree import DecisionTreeClassifier

        offered = _commonest(answers.T @ weights, most_questions)
        kept = _commonest(np.bincount(tags, weights), _MOST_TAGS)
        answers, tags = answers[:, offered], np.where(np.isin(tags, kept), tags, -1)
        # The seed only breaks ties between equally good questions.
        least = min_gain / weights.sum()
        classifier = DecisionTreeClassifier(criterion=criterion, min_impurity_decrease=least, random_state=0)
        with warnings.catch_warnings():  # With many tags and little text, it suspects a regression problem.
            warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
            fitted = classifier.fit(answers, tags, sample_weight=weights).tree_
        pooled = int(classifier.classes_[0] < 0)  # That class comes first, and is no tag.
        commonest = classifier.classes_[pooled + fitted.value[:, 0, pooled:].argmax(axis=1)]
        questions = np.where(fitted.feature < 0, fitted.feature, offered[fitted.feature.clip(0)])
        arrays = questions, fitted.children_right, fitted.children_left, fitted.weighted_n_node_samples
        tree = cls(*(array.astype(np.int64) for array in (*arrays, commonest)))
        return tree, classifier.apply(answers)[:, np.newaxis]

    def forks(self) -> list[tuple[int, int, int]]:
        """List each node that asks a question, with its two children. Parents come first."""
        inner = np.flatnonzero(self.yes != LEAF)
        return list(zip(inner.tolist(), self.yes[inner].tolist(), self.no[inner].tolist()))

    def leaves(self, questions: Questions, candidates: Candidates, positions: np.ndarray) -> np.ndarray:
        """Answer the questions at each position, and return the leaf that it reaches."""
        require(self.questions.max() < len(questions.asks), "the tree asks an unknown question")
        return _descend(self, questions.asks, questions.templates.keys(candidates, positions))

    def leaves_of_pairs(self, answers: np.ndarray) -> np.ndarray:
        """Return the leaf `[a, b]` for every two rows of `answers`. Questions on `b` are numbered first."""
        leaves = np.empty((len(answers), len(answers)), np.int32)
        every, by_question = np.arange(len(answers)), answers.T.copy()
        waiting = [(0, every, every)]  # A node, and the rows that reach it as a and as b.
        while waiting:
            node, a, b = waiting.pop()
            if self.yes[node] == LEAF:
                leaves[a[:, np.newaxis], b] = node
                continue
            is_on_a, question = divmod(self.questions[node], len(by_question))
            says_yes = by_question[question, a if is_on_a else b]
            for child, reaching in (self.yes[node], says_yes), (self.no[node], ~says_yes):
                waiting.append((child, a[reaching], b) if is_on_a else (child, a, b[reaching]))
        return leaves

    def way_to(self, leaf: int, question: Callable[[int], str]) -> list[Row]:
        """List the questions and answers from the root to a leaf. Like answers in a run share a row."""
        way, node = [], leaf
        while node:
            parent = int(np.argmax((self.yes == node) | (self.no == node)))
            way.append((question(parent), "yes" if self.yes[parent] == node else "no"))
            node = parent
        runs = ((answer, [asked for asked, _ in run]) for answer, run in groupby(way[::-1], itemgetter(1)))
        return [
            (answer, ", ".join(asked[:3]) + f" and {len(asked) - 3} more" * (len(asked) > 3))
            for answer, asked in runs
        ]

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: object) -> Tree:
        tree = cls(*(checked(state[name], np.int64, len(state["yes"])) for name in cls._fields))
        forks = tree.forks()
        children = sorted(child for _, yes, no in forks for child in (yes, no))
        require([0, *children] == list(range(len(tree.yes))), "the nodes do not form a tree")
        require(all(n < min(yes, no) and tree.questions[n] >= 0 for n, yes, no in forks), "a faulty node")
        return tree


def _commonest(uses: np.ndarray, most: int | None) -> np.ndarray:
    return np.sort(np.argsort(-uses, kind="stable")[:most])


@compiled
def _descend(tree: Tree, asks: np.ndarray, keys: np.ndarray) -> np.ndarray:
    questions, yes, no = tree.questions, tree.yes, tree.no
    leaves = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        node = 0
        while yes[node] != LEAF:
            asked = questions[node]
            node = yes[node] if keys[row, asks[asked, 0]] == asks[asked, 1] else no[node]
        leaves[row] = node
    return leaves

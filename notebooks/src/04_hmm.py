# %% [markdown]
# # Hidden Markov models: the best sequence of all
#
# The last lesson multiplied some probabilities and tried every sequence of tags. Why is that the right
# product? And how can we find the best sequence for a real sentence, where there are too many to try?
#
# The **hidden Markov model** (HMM) answers the first question, and the Viterbi algorithm the second. We build
# the whole tagger. The library's are in [`hmm_generative.py`](../postag_lib/taggers/hmm_generative.py) and
# [`hmm.py`](../postag_lib/taggers/hmm.py).

# %%
import math
from collections import Counter, defaultdict
from itertools import pairwise, product

import numpy as np
import pandas as pd
from IPython.display import display as show

import postag_lib as pt
from postag_lib import display, lattice, study
from postag_lib.evaluation import fixed_by, score

corpus = pt.load_corpus("penn")  # Each of its sentences is a list of (word, tag) pairs.

# %% tags=["hide-input"]
EXAMPLES = [  # The running examples, each word with its right tag.
    "We/PRP need/VBP a/DT can/NN of/IN paint/NN ./.",
    "We/PRP can/MD open/VB it/PRP ./.",
    "They/PRP saw/VBD a/DT new/JJ play/NN ./.",
    "She/PRP blorfed/VBD the/DT wugs/NNS ./.",
]
examples = [[tuple(token.split("/")) for token in line.split()] for line in EXAMPLES]

# %% [markdown]
# ## Where the tree fails
#
# `tree` still stumbles over unknown words, even plain plurals. Once we see exactly where such a word enters
# the model, we can put a better guess there.

# %% tags=["hide-input"]
tree = study.cached("tree", corpus)
tree_dev = pt.evaluate(tree, corpus.dev)
opening = [m for m in tree_dev.mistakes(gold="NNS", predicted="NN", unknown=True) if m.word.endswith("s")]
assert opening
display.examples(opening, corpus.dev, tree, n=1)

# %% [markdown]
# ## A story about how sentences are made
#
# Imagine a machine that writes. It is always in some **state**, which for now is a tag. It moves to a new
# state at random, **emits** a word that suits the state, and moves again, until it reaches the boundary
# `<s>`. We see the words, and the states are **hidden**. The story makes two assumptions:
#
# - The next tag depends only on the present one. This is the **Markov** assumption. The **transition**
#   probability $A(s, t)$ is the chance that tag $t$ follows tag $s$.
# - A word depends only on its own tag. The **emission** probability $B(t, w)$ is the chance that tag $t$
#   emits word $w$.
#
# So the chance that the machine makes the tags $t_1 \dots t_n$ *and* the words $w_1 \dots w_n$ is
#
# $$P(\mathbf{t}, \mathbf{w}) = \left[\prod_{i=1}^{n} A(t_{i-1}, t_i) \, B(t_i, w_i)\right] A(t_n, t_{n+1}),$$
#
# where bold $\mathbf{t}$ and $\mathbf{w}$ stand for the whole sequences, and $t_0$ and $t_{n+1}$ are the
# boundary. A model of this **joint** probability is called **generative**, since it could generate text. To
# tag is to ask which tags most probably made the words that we see.
#
# ## By hand
#
# Here is a toy language with three tags and four words. We made the numbers up. Each row sums to one. We
# shall number the tags in order, with the boundary last, so that `A[-1]` is the start of a sentence and `A[:,
# -1]` its end.

# %%
TOY_TAGS, TOY_WORDS = ["Det", "Noun", "Verb"], ["the", "paint", "can", "leaks"]
toy_A = np.array(
    [
        [0.01, 0.90, 0.08, 0.01],
        [0.05, 0.25, 0.40, 0.30],
        [0.50, 0.20, 0.05, 0.25],
        [0.60, 0.30, 0.09, 0.01],
    ]
)
toy_B = np.array(
    [
        [0.97, 0.01, 0.01, 0.01],
        [0.01, 0.45, 0.34, 0.20],
        [0.01, 0.14, 0.35, 0.50],
    ]
)

# %% tags=["hide-input"]
assert np.allclose(toy_A.sum(axis=1), 1) and np.allclose(toy_B.sum(axis=1), 1)
show(display.table(pd.DataFrame(toy_A, [*TOY_TAGS, "<s>"], [*TOY_TAGS, "<s>"]).rename_axis("A: from")))
show(display.table(pd.DataFrame(toy_B, TOY_TAGS, TOY_WORDS).rename_axis("B: tag")))


# %% [markdown]
# Our sentence is *the paint can leaks*. A sequence of tags is a **path**, and here there are only $3^4$.


# %%
def joint(path):
    transitions = math.prod(toy_A[s, t] for s, t in pairwise([-1, *path, -1]))
    return transitions * math.prod(toy_B[t, i] for i, t in enumerate(path))


paths = list(product(range(3), repeat=4))
best_path = list(max(paths, key=joint))
[TOY_TAGS[t] for t in best_path]


# %% [markdown]
# ## Viterbi
#
# Finding the best path is called **decoding**. With $K$ tags and $n$ words we cannot list all $K^n$ paths,
# and we need not. The best path to any tag must continue a best path to one of the tags before it. So at each
# word we keep just one path per tag.
#
# A long product of probabilities would round to zero, so we add their logarithms. Let $v_i(t)$ be the log
# probability of the best path that ends at word $i$ with tag $t$. Then
#
# $$v_i(t) = \log B(t, w_i) + \max_s \big[ v_{i-1}(s) + \log A(s, t) \big].$$
#
# The first word comes from the boundary, and after the last we add the step back to it. For each cell we also
# note which $s$ won: its **back-pointer**. Following those from the best last tag gives the path, backwards.
# Building answers from the stored answers to smaller problems is **dynamic programming**, and this takes
# about $nK^2$ steps.


# %% tags=["blank"]
def viterbi(log_B, log_A):
    """Return the best path, as a list of tag numbers.

    log_B[i, t] scores tag t at word i. log_A[s, t] scores t after s, and has the boundary last.
    """
    v, pointers = log_A[-1, :-1] + log_B[0], []
    for emission in log_B[1:]:
        through = v[:, None] + log_A[:-1, :-1]  # [s, t]: to s, and on to t.
        pointers.append(through.argmax(axis=0))
        v = through.max(axis=0) + emission
    path = [(v + log_A[:-1, -1]).argmax()]
    for back in reversed(pointers):
        path.append(back[path[-1]])
    return path[::-1]


# %% tags=["check"]
assert list(viterbi(np.log(toy_B.T), np.log(toy_A))) == best_path, "The toy sentence is wrong."
generator = np.random.default_rng(0)
for n in [1, 2, 3, 5] * 5:
    e, a = generator.normal(size=(n, 3)), generator.normal(size=(4, 4))
    totals = {p: e[range(n), p].sum() + a[(-1, *p), (*p, -1)].sum() for p in product(range(3), repeat=n)}
    assert tuple(viterbi(e, a)) == max(totals, key=totals.get), "Did you count both boundary steps?"

# %% [markdown]
# The grid of words and tags is called a **trellis**, or **lattice**. Each cell below shows $v_i(t)$, with its
# back-pointer as a line.

# %% tags=["hide-input"]
fig, ax = display.figure(height=3.2)
cells = {}
for i, t in product(range(4), range(3)):
    ways = {
        (*p, t): np.log(toy_A[(-1, *p), (*p, t)] * toy_B[(*p, t), range(i + 1)]).sum()
        for p in product(range(3), repeat=i)
    }
    way = max(ways, key=ways.get)
    cells[i, t] = ways[way]
    colour, width = (display.OKABE_ITO["blue"], 3) if t == best_path[i] else ("#BBBBBB", 1)
    if i:
        ax.plot([i - 1, i], way[-2:], color=colour, linewidth=width)
    box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour, "linewidth": width}
    ax.text(i, t, f"{ways[way]:.2f}", ha="center", va="center", bbox=box)
ax.set(xticks=range(4), xticklabels=TOY_WORDS, yticks=range(3), yticklabels=TOY_TAGS)
ax.set(xlim=(-0.4, 3.4), ylim=(2.4, -0.4), xlabel="Word", ylabel="Tag")
ax.grid(False)
display.show(
    fig,
    alt="A trellis of four words and three tags. The best path, drawn thick, is Det, Noun, Noun, Verb. "
    "At the word can, it passes through Noun although Verb has the higher value there.",
)
assert cells[2, 2] > cells[2, 1] and best_path == [0, 1, 1, 2]

# %% [markdown]
# Look at *can*. After three words the verb is ahead, and a tagger that chose from left to right would commit
# itself. Viterbi keeps the noun alive, and *leaks* proves it right.
#
# ## The whole tagger
#
# Now for real $A$ and $B$. Training is counting: $c(s, t)$ is how often tag $t$ follows $s$, and $c(t, w)$
# how often word $w$ has tag $t$. Likewise, $c(t)$ counts the tag itself.

# %%
TAGS = sorted({tag for sentence in corpus.train for _, tag in sentence})
K, number = len(TAGS), {tag: t for t, tag in enumerate(TAGS)}

pair_counts, word_counts = np.zeros((K + 1, K + 1)), defaultdict(lambda: np.zeros(K))
for sentence in corpus.train:
    for s, t in pairwise([-1, *(number[tag] for _, tag in sentence), -1]):
        pair_counts[s, t] += 1
    for word, tag in sentence:
        word_counts[word][number[tag]] += 1
word_counts, tag_counts = dict(word_counts), pair_counts.sum(axis=1)[:-1]
print(f"{(pair_counts == 0).mean():.0%} of tag pairs never occur.")

# %% [markdown]
# ### Transitions
#
# The plain share $c(s, t) / c(s)$ is the **maximum-likelihood estimate**. It gives an unseen pair the
# probability zero, and one zero rules out a whole path. So we **smooth**: pretend that every pair was seen
# $\kappa$ times more. This is **additive smoothing**, and we take $\kappa = 0.1$.
#
# $$A(s, t) = \frac{c(s, t) + \kappa}{c(s) + \kappa \, (K + 1)}.$$

# %%
A = (pair_counts + 0.1) / (pair_counts + 0.1).sum(axis=1, keepdims=True)
log_A = np.log(A)

# %% tags=["hide-input"]
shown = ["<s>", "DT", "JJ", "NN", "NNS", "NNP", "IN", "PRP", "MD", "TO", "VB", "VBD", "VBZ", "VBN"]
named_A = pd.DataFrame(A, [*TAGS, "<s>"], [*TAGS, "<s>"])
fig = display.heat_map(named_A.loc[shown, shown], "A(s, t)", "Next tag, t", "Tag, s")
display.show(
    fig,
    alt="A heat map of transition probabilities between common tags. Most cells are dark. The bright ones "
    "include a base verb after a modal or to, and a noun after a determiner or an adjective.",
)
assert list(named_A.loc[["MD", "TO", "DT", "JJ"]].idxmax(axis=1)) == ["VB", "VB", "NN", "NN"]

# %% [markdown]
# The bright cells are grammar: a verb after a modal or *to*, a noun after a determiner or an adjective.
#
# ### Emissions
#
# The maximum-likelihood emission is $B(t, w) = c(t, w) / c(t)$. Mind its direction: it is the share of
# *modals* that are *can*, not the share of *can*s that are modals.

# %%
can = pd.Series(word_counts["can"] / tag_counts, TAGS)
can[["MD", "NN", "VB"]].round(5).to_dict()


# %% [markdown]
# Zeros are worse here. An unknown word has no count under any tag, so every path through its sentence would
# be impossible. We need a guess $G(t \mid w)$ at the tag of a word from its spelling alone.
#
# Unknown words resemble rare ones, so we learn from the words seen at most ten times. We sort them into ever
# narrower groups: by **shape** (a digit? a capital? a hyphen?), then also by the last letter, the last two,
# and the last three.


# %%
def groups(word):
    shape = any(map(str.isdigit, word)), word[0].isupper(), "-" in word
    return [shape, *((shape, word[-n:]) for n in (1, 2, 3))]


rare = {word: counts for word, counts in word_counts.items() if counts.sum() <= 10}
group_counts = defaultdict(lambda: np.zeros(K))
for word, counts in rare.items():
    for group in groups(word):
        group_counts[group] += counts
any_rare = sum(rare.values()) + 0.1  # So that no tag is impossible.
blind = any_rare / any_rare.sum()  # The guess that ignores the spelling.


# %% [markdown]
# Narrow groups are sharp but small. So we **back off**, as in lesson 1: start from the tags of all rare
# words, and let each group's counts refine the guess so far. That guess counts as five sightings.


# %%
def guess(word):
    G = blind
    for group in groups(word):
        G = (group_counts[group] + 5 * G) / (group_counts[group].sum() + 5)
    return G


pd.Series(guess("blorfed"), TAGS).nlargest(3).round(2).to_dict()


# %% [markdown]
# Now we can smooth the emissions. Give *every* word half a sighting more, shared among the tags as its
# spelling suggests:
#
# $$B(t, w) \propto \frac{c(t, w) + 0.5 \, G(t \mid w)}{c(t)}.$$
#
# A common word hardly notices. A rare word gains tags that it happened not to have. An unknown word gets
# $G(t \mid w) / c(t)$, which is **Bayes' rule**, $P(w \mid t) = P(t \mid w) \, P(w) / P(t)$, but for a factor
# that all tags share. Such a factor multiplies every path alike, so it never changes the winner.


# %% tags=["blank"]
def log_emissions(words, G=guess):
    """Return log B, with a row for each word and a column for each tag."""
    return np.log([(word_counts.get(word, 0) + 0.5 * G(word)) / tag_counts for word in words])


# %% tags=["check"]
known, unknown = np.exp(log_emissions(["can", "blorfed"]))
modals = [word for s in corpus.train for word, tag in s if tag == "MD"]
assert np.isclose(known[number["MD"]], modals.count("can") / len(modals), rtol=0.01), "Divide by c(t)."
assert np.allclose(unknown * tag_counts, guess("blorfed") / 2), "An unknown word has half a sighting."


# %% [markdown]
# That is all: a tagger is `viterbi` on these emissions and transitions. We score it on dev, blind to spelling
# and not, beside the library's two HMMs.


# %%
def hmm_tags(words, search=viterbi, G=guess):
    return [TAGS[t] for t in search(log_emissions(words, G), log_A)]


def on_dev(**options):
    predicted = [hmm_tags([word for word, _ in s], **options) for s in corpus.dev]
    return score(corpus.dev, predicted, corpus.train)


ours, ours_blind = on_dev(), on_dev(G=lambda word: blind)
generative, hmm = study.train("hmm-generative", corpus), study.train("hmm", corpus)
rows = {"ours, blind": ours_blind, "ours": ours, "hmm-generative": generative, "hmm": hmm}
display.score_table(rows, corpus.dev)

# %% tags=["hide-cell"]
dev = pt.evaluate(hmm, corpus.dev)
assert ours.accuracy > ours_blind.accuracy + 0.02
assert ours.accuracy > pt.evaluate(generative, corpus.dev).accuracy - 0.007
assert dev.unknown_accuracy > ours.unknown_accuracy and dev.accuracy > ours.accuracy

transitions = lattice.first_order(log_A.astype(np.float32))  # The library's decoder finds the same paths.
for sentence, tags in zip(corpus.dev[:50], ours.predicted):
    grid = lattice.Lattice.of(log_emissions([word for word, _ in sentence]))
    assert [TAGS[t] for t in grid.states[lattice.viterbi(grid, transitions)][2:-1]] == tags


# %% [markdown]
# Spelling matters most, and with it our few lines hold their own against `hmm-generative`, which follows
# Thorsten Brants's TnT. That has one advantage: a transition looks back two tags, so it is a **trigram**, or
# second-order, HMM, where ours is a **bigram** one. But its guess knows nothing of digits or hyphens, and it
# never gives a known word a new tag. `hmm` is a trigram model too. It gives the commonest words, and
# capitalised ones, states of their own, as `tree` does. And its guess weighs endings, beginnings, capitals
# and related words together.
#
# ### A beam
#
# Viterbi extends all $K$ paths at every word, though most are hopeless. **Beam search** extends only the best
# few. A beam of one is **greedy** decoding, which never goes back on a choice.


# %% tags=["blank"]
def beam(log_B, log_A, width):
    """Like viterbi, but after each word keep only the best paths to the `width` best tags."""
    kept, totals = [[-1]], np.zeros(1)
    tags = [-1]  # Where each kept path ends.
    for emission in log_B:
        through = totals[:, None] + log_A[tags, :-1] + emission  # [kept path, next tag]
        v, pointers = through.max(axis=0), through.argmax(axis=0)
        tags = np.argsort(-v)[:width]
        kept, totals = [[*kept[pointers[t]], t] for t in tags], v[tags]
    return kept[np.argmax(totals + log_A[tags, -1])][1:]


# %% tags=["check"]
assert list(beam(np.log(toy_B.T), np.log(toy_A), 1)) == [0, 1, 2, 1], "Greedy takes can for a verb."
for n in [1, 2, 3, 5] * 5:
    e, a = generator.normal(size=(n, 3)), generator.normal(size=(4, 4))
    assert list(beam(e, a, 3)) == list(viterbi(e, a)), "A beam that keeps every tag is Viterbi."

# %%
beams = {f"beam of {k}": on_dev(search=lambda B, A, k=k: beam(B, A, k)) for k in (1, 2, 4)}
display.score_table({**beams, "Viterbi": ours}, corpus.dev)

# %% tags=["hide-cell"]
assert beams["beam of 1"].accuracy < ours.accuracy - 0.005
assert abs(beams["beam of 4"].accuracy - ours.accuracy) < 0.001

# %% [markdown]
# Greedy decoding costs something, but a handful of paths is as good as all of them. The library's taggers
# offer the same choice, as `search="greedy"`, `"beam"` or `"viterbi"`.
#
# ## How sure is it? Forward–backward
#
# For the chance that *can* is a noun, we must add up all the paths through its cell. Put a sum in place of
# Viterbi's max, and we get the **forward** probability $\alpha_i(t)$ of the words up to $i$, ending in tag
# $t$. The **backward** probability $\beta_i(t)$ is that of the remaining words, given that tag.
#
# $$\alpha_i(t) = B(t, w_i) \sum_s \alpha_{i-1}(s) \, A(s, t),$$
#
# $$\beta_i(t) = \sum_u A(t, u) \, B(u, w_{i+1}) \, \beta_{i+1}(u).$$
#
# They start from $\alpha_1(t) = A(\text{start}, t) \, B(t, w_1)$ and $\beta_n(t) = A(t, \text{end})$.
# Their product covers every path through the cell. Divide by the sum over all paths, and we have the
# **posterior** $P(t_i = t \mid \mathbf{w})$. In the code, `@` multiplies by a matrix, which does the sums.

# %%
alpha, beta = [toy_A[-1, :-1] * toy_B[:, 0]], [toy_A[:-1, -1]]
for i in 1, 2, 3:
    alpha.append(toy_B[:, i] * (alpha[-1] @ toy_A[:-1, :-1]))
for i in 3, 2, 1:
    beta.insert(0, toy_A[:-1, :-1] @ (toy_B[:, i] * beta[0]))
posterior = np.multiply(alpha, beta) / (alpha[-1] @ beta[-1])
display.table(pd.DataFrame(posterior, TOY_WORDS, TOY_TAGS))

# %% tags=["hide-cell"]
for i, t in product(range(4), range(3)):
    assert np.isclose(posterior[i, t], sum(joint(p) for p in paths if p[i] == t) / sum(map(joint, paths)))

# %% [markdown]
# A tagger's `confidence` method reports this number, and `explain` draws it in a real trellis. Each box has a
# state, its emission score and its posterior; the line has the transition scores of the best path. Unlikely
# tags were **pruned**, dropped before the search.

# %%
generative.explain(["They", "saw", "a", "new", "play", "."])

# %% [markdown]
# ## Experiment: bigrams against trigrams
#
# Trigrams see more, but have far more probabilities to estimate. We expect them to need more text. Here is
# `hmm` with plain tags as its states, and `order` set to 1 and to 2.

# %% tags=["hide-input"]
sizes = [1_000, 3_000, 10_000, 30_000, sum(map(len, corpus.train))]
curves = pd.DataFrame(index=sizes)
for label, order in ("Bigram", 1), ("Trigram", 2):
    plain = {"order": order, "word_states": 0, "capital_states": False}
    trained = [study.cached("hmm", study.subset(corpus, tokens=size), **plain) for size in sizes]
    curves[label] = [100 * pt.evaluate(tagger, corpus.dev).accuracy for tagger in trained]
lead = curves["Trigram"] - curves["Bigram"]

fig, ax = display.figure(height=3)
ax.axhline(0, color="black", linewidth=0.8)
ax.plot(lead, "o-", color=display.colour("hmm"))
ax.set(
    xscale="log", xlabel="Training tokens (log scale)", ylabel="Trigram's lead on dev\n(points of accuracy)"
)
ax.xaxis.set_major_formatter("{x:,.0f}")
display.show(
    fig,
    alt="The trigram model's lead over the bigram model against training size. "
    "It is negative with the least text, then rises, and stays under a point.",
)
assert lead.iloc[0] < 0 < lead.iloc[-1] and lead.abs().max() < 1

# %% [markdown]
# With very little text the bigram model wins. With more, the second tag of context pays, though less than a
# point. Now back to the opening sentence, and the running examples.

# %% tags=["hide-input"]
mended = [mistake for mistake in fixed_by(tree_dev, dev) if mistake in opening]
assert len(mended) > len(opening) / 2 and pt.evaluate(hmm, examples).accuracy == 1
print(f"Of the {len(opening)} unknown plurals that tree took for singulars, hmm mends {len(mended)}.")
show(display.examples(opening, corpus.dev, [tree, hmm], n=1))
for example in examples:
    show(display.tagged(example, {"ours": hmm_tags([word for word, _ in example]), "hmm": hmm}))

# %% [markdown]
# ## The test score

# %%
display.score_table([tree, generative, hmm], corpus.test)

# %% tags=["hide-cell"]
assert pt.evaluate(hmm, corpus.test).accuracy > pt.evaluate(tree, corpus.test).accuracy + 0.003

# %% tags=["nbval-check-output"]
study.check([generative, hmm], corpus)

# %% [markdown]
# ## What is still wrong

# %%
display.confusions(pt.evaluate(hmm, corpus.dev), n=6)

# %% [markdown]
# Some of these are exceptions that hold for one word in one setting. An adjective fits well before a noun,
# but this corpus usually makes *chief* a noun in *chief executive*.

# %% tags=["hide-input"]
usual = Counter(t for s in corpus.train for (w, t), (u, _) in pairwise(s) if (w, u) == ("chief", "executive"))
assert usual["NN"] > usual["JJ"] and dev.mistakes(word="chief", gold="NN")
display.mistakes(hmm, corpus.dev, n=1, word="chief", gold="NN")

# %% [markdown]
# We would like to throw more clues at such words: the word, its capital, its suffix, its prefix, the words on
# either side. But a generative model must say how all of them are generated, and they **overlap**. It can
# model how they depend on each other, which takes a count for every combination. Or it can assume that they
# are independent given the tag, and multiply. That assumption is called **naive Bayes**.
#
# Let us try it on three clues that plainly overlap: a word ends in *-g*, in *-ng* and in *-ing*.

# %% tags=["hide-input"]
types = pd.DataFrame([(w, t) for w, tags in hmm.vocabulary_.items() for t in tags], columns=["word", "tag"])
belief, naive = types["tag"].value_counts(), {}
for ending in "g", "ng", "ing":
    has_it = types["word"].str.endswith(ending)
    belief = belief * has_it.groupby(types["tag"]).mean()  # Multiply by P(clue | tag).
    naive[f"+ ends in -{ending}"] = belief["VBG"] / belief.sum(), (types["tag"][has_it] == "VBG").mean()

believed, counted = naive["+ ends in -ing"]
assert believed > 0.99 and counted < 0.8
display.table(pd.DataFrame(naive, ["P(VBG), naive Bayes", "P(VBG), counted"]).T, digits=3)

# %% [markdown]
# Naive Bayes hears the same news three times and becomes all but certain, and hard for any context to sway.
# Our own guess escaped by using one chain of nested clues. That of `hmm` escapes because it is not
# generative: it borrows the method of the next lesson, for one word at a time. That lesson applies it to the
# whole sentence.
#
# ## Takeaways
#
# - An HMM is a joint model: tags follow tags, and tags emit words. Training is counting and smoothing, and
#   the guess at unknown words matters most.
# - Viterbi finds the best path, and forward–backward each tag's probability, in time linear in the length.
# - Its weakness is evidence that overlaps, which it must either model or count twice.
#
# ## Exercises
#
# 1. Smooth our transitions with $\kappa$ of 0.000001 and of 1,000. Which extreme costs more?
# 2. Is `hmm.confidence` any use? Compare the accuracy on tokens above and below 0.9.
# 3. A generative model can generate. Draw tags from `A`, and a word for each from the counts. What does the
#    text tell you about the model's two assumptions?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Too much costs far more, since it washes out the context. Too little costs only a little with this much
# text: the pairs that training lacks are rare in dev too.

# %% tags=["solution"]
by_kappa = {}
for kappa in 1e-6, 1000:
    smoothed = np.log((pair_counts + kappa) / (pair_counts + kappa).sum(axis=1, keepdims=True))
    by_kappa[f"κ = {kappa:g}"] = on_dev(search=lambda B, _, A=smoothed: viterbi(B, A))

little, much = by_kappa.values()
assert 0 < ours.accuracy - little.accuracy < 0.005 and much.accuracy < ours.accuracy - 0.005
display.score_table(by_kappa, corpus.dev)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# Very much so. A small share of the tokens holds most of the mistakes, so a person who checks the output
# knows where to look.

# %% tags=["solution"]
sure = np.concatenate(hmm.confidence([[word for word, _ in s] for s in corpus.dev])) > 0.9
assert sure.mean() > 0.85 and (~dev.correct[~sure]).sum() > (~dev.correct[sure]).sum()
groups = pd.Series(dev.correct).groupby(np.where(sure, "Above 0.9", "The rest"))
display.table(groups.agg(tokens="size", accuracy="mean"))

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# Neighbouring tags fit, and the whole is nonsense. Nothing ties a word to any other word, or a tag to
# anything but the last tag. A poor model of English can still be a good tagger.

# %% tags=["solution"]
vocabulary, B = list(word_counts), (np.array(list(word_counts.values())) / tag_counts).T
for _ in range(3):
    t, written = -1, []
    while (t := generator.choice(K + 1, p=A[t])) < K:
        written.append(vocabulary[generator.choice(len(vocabulary), p=B[t])])
    print(*written[:20])

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("viterbi1967", "church1988", "rabiner1989", "brants2000")

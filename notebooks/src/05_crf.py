# %% [markdown]
# # Conditional random fields: weighing every clue
#
# An HMM must explain how the words were generated, and so cannot use clues that overlap. But a tagger is
# always *given* the words. Why model them at all?
#
# A **discriminative** model describes only $P(\text{tags} \mid \text{words})$, and may then look at the words
# in any way it likes. We build three, each a small change to the one before: logistic regression for one
# token, the maximum-entropy Markov model, and the **conditional random field** (CRF). The library's are in
# [`logistic.py`](../postag_lib/taggers/logistic.py), [`memm.py`](../postag_lib/taggers/memm.py) and
# [`crf.py`](../postag_lib/taggers/crf.py).

# %%
from itertools import product

import numpy as np
import pandas as pd
from IPython.display import display as show

import postag_lib as pt
from postag_lib import display, lattice, study
from postag_lib.evaluation import fixed_by, paired, score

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
# ## Where the HMM fails
#
# The HMM cannot learn that *chief* is usually tagged as a noun before *executive*. In its story each word is
# emitted by its own tag, with no regard to the word next door.

# %% tags=["hide-input"]
hmm = study.cached("hmm", corpus)
hmm_dev = pt.evaluate(hmm, corpus.dev)
opening = hmm_dev.mistakes(word="chief", gold="NN")
assert opening
display.examples(opening, corpus.dev, hmm, n=1)


# %% [markdown]
# ## Step 1: logistic regression
#
# Forget sequences for now, and tag one token. A **feature** is a fact about it, written as a string, and a
# **template** is a kind of feature, such as "the last two letters". We begin with the word's own spelling.
# These features overlap freely.


# %%
def spelling(words, i):
    word, lower = words[i], words[i].lower()
    shape = (
        f"capital={word[0].isupper()} first={i == 0} digit={any(map(str.isdigit, word))} dash={'-' in word}"
    )
    suffixes = [f"suffix{n}={lower[-n:]}" for n in (1, 2, 3)]
    return [f"word={lower}", shape, *suffixes, f"prefix={word[:2]}"]


spelling(["a", "new", "play"], 2)


# %% [markdown]
# Each feature $f$ has a **weight** $W[f, t]$ for each tag $t$: positive if it speaks for that tag, and
# negative if against. A tag's **score** at word $i$ adds up the weights of the features there. To turn scores
# into probabilities, make them positive with $\exp$ and divide by their total. This is called **softmax**,
# and the model is **logistic regression**, or a *maximum-entropy* classifier.
#
# $$S_i(t) = \sum_{f \text{ at } i} W[f, t], \qquad
# P_i(t) = \frac{\exp S_i(t)}{\sum_u \exp S_i(u)}.$$


# %%
def softmax(scores):
    positive = np.exp(scores - scores.max(axis=-1, keepdims=True))  # The shift only prevents overflow.
    return positive / positive.sum(axis=-1, keepdims=True)


softmax(np.array([2.0, 1.0, -1.0])).round(2)

# %% [markdown]
# We number the tags, with the boundary `<s>` as 0, and the features. A sentence becomes a table `rows`, with
# a line of feature numbers for each word, so that `W[rows].sum(axis=1)` is all its scores $S$. A feature that
# training never had gets row 0, whose weights stay zero.

# %%
TAGS = ["<s>", *sorted({tag for sentence in corpus.train for _, tag in sentence})]
K = len(TAGS)


def encode(features):
    """Return train and dev as lists of (rows, gold tag numbers), and the number of each feature."""
    number = {None: 0}

    def encoded(sentence, row_of):
        words = [word for word, _ in sentence]
        rows = [[row_of(f) for f in features(words, i)] for i in range(len(words))]
        return np.array(rows), np.array([TAGS.index(tag) for _, tag in sentence])

    train = [encoded(s, lambda f: number.setdefault(f, len(number))) for s in corpus.train]
    return train, [encoded(s, lambda f: number.get(f, 0)) for s in corpus.dev], number


train, dev, number = encode(spelling)


# %% [markdown]
# ### Learning the weights
#
# We want the gold tags to be probable. So we minimise a **loss**: the negative **log-likelihood**,
# $-\log P(\text{gold tags})$, summed over the corpus, plus an **L2 penalty** $\lambda \sum W^2$ that
# discourages large weights.
#
# The loss's slopes along all the weights are its **gradient**. For one token, $-\log P_i(\text{gold})$ is
# $\log \sum_u \exp S_i(u) - S_i(\text{gold})$, whose slope along the score of tag $t$ is
#
# $$\frac{\partial L}{\partial S_i(t)} = P_i(t) - [t \text{ is gold}].$$
#
# The brackets mean 1 if true and otherwise 0. Read it as **expected less observed**: a tag that got too much
# probability should score less. A score is a sum of weights, so each of those weights has the same slope.
# (The argument `T` is for step 2. Here its slope is zero.)


# %% tags=["blank"]
def logistic_gradient(S, T, gold):
    """Return the slopes of the loss along the scores S[i, t], and 0 for those along T."""
    return softmax(S) - np.eye(K)[gold], 0


# %% tags=["check"]
generator = np.random.default_rng(0)


def agrees_with_nudging(gradient, loss):
    """Move the scores a little, and see whether the loss changes as the gradient says."""
    S, dS, T, dT = (generator.normal(size=shape) for shape in [(3, K), (3, K), (K, K), (K, K)])
    gold = np.array([5, 5, 5]) if generator.random() < 0.5 else generator.integers(1, K, 3)
    along_S, along_T = gradient(S, T, gold)
    change = loss(S + 1e-6 * dS, T + 1e-6 * dT, gold) - loss(S - 1e-6 * dS, T - 1e-6 * dT, gold)
    return np.isclose(change / 2e-6, (along_S * dS).sum() + (along_T * dT).sum(), atol=1e-5)


def local_loss(scores, gold):
    return (np.logaddexp.reduce(scores, axis=1) - scores[range(len(gold)), gold]).sum()


assert all(agrees_with_nudging(logistic_gradient, lambda S, T, gold: local_loss(S, gold)) for _ in range(6))


# %% [markdown]
# **Gradient descent** takes small steps against the gradient; the size of a step is the **learning rate**. We
# step after every sentence, in random order, which is **stochastic** gradient descent. A pass over the corpus
# is an **epoch**. After each, we take the penalty's step, whose slope is $2 \lambda W$, and shrink the rate.
# The loss of all three models is **convex**, a bowl with one lowest point, so it is safe to start from zero.


# %%
def fit(gradient, train, n_features, epochs=3, penalty=0.1):
    W, T, shuffler = np.zeros((n_features, K)), np.zeros((K, K)), np.random.default_rng(0)
    for epoch in range(1, epochs + 1):
        rate = 0.3 / epoch
        for n in shuffler.permutation(len(train)):
            rows, gold = train[n]
            along_S, along_T = gradient(W[rows].sum(axis=1), T, gold)
            for features, step in zip(rows, rate * along_S):  # Word by word, since words share features.
                W[features] -= step
            T -= rate * along_T
        W, T = W * (1 - rate * 2 * penalty), T * (1 - rate * 2 * penalty)
    return W, T


def on_dev(decode, W, T, dev=dev):
    predicted = [[TAGS[t] for t in decode(W[rows].sum(axis=1), T)] for rows, _ in dev]
    return score(corpus.dev, predicted, corpus.train)


# %%
our_logistic = fit(logistic_gradient, train, len(number))
ours = {"logistic": on_dev(lambda S, T: S.argmax(axis=1), *our_logistic)}
display.score_table(ours, corpus.dev)


# %% [markdown]
# Unknown words need no special treatment: their other features speak for them. But this tagger has no
# context.
#
# ## Step 2: the previous tag
#
# Add one more feature, the previous tag $s$, with its weights in a table $T[s, t]$. Multiply the tokens'
# probabilities, and we have a **maximum-entropy Markov model** (MEMM):
#
# $$P(\mathbf{t} \mid \mathbf{w}) = \prod_i \frac{\exp \big( S_i(t_i) + T[t_{i-1}, t_i] \big)}
# {\sum_u \exp \big( S_i(u) + T[t_{i-1}, u] \big)}.$$
#
# In training the previous tag is the gold one, so the gradient is the one that we have.


# %%
def memm_gradient(S, T, gold):
    previous = np.r_[0, gold[:-1]]
    along_S, _ = logistic_gradient(S + T[previous], T, gold)
    return along_S, np.eye(K)[previous].T @ along_S  # Each word's slopes go to its previous tag's row.


# %% tags=["hide-cell"]
for _ in range(6):
    assert agrees_with_nudging(memm_gradient, lambda S, T, gold: local_loss(S + T[[0, *gold[:-1]]], gold))


# %% [markdown]
# In tagging it is not known, so we need last lesson's Viterbi. This version takes `steps[i, s, t]`, the log
# score of tag $t$ at word $i$ after tag $s$, and starts from the boundary. This time there is no step back
# to the boundary at the end. It is numbered like any tag, and training learns never to choose it for a word.


# %%
def viterbi(steps):
    v, pointers = steps[0, 0], []
    for step in steps[1:]:
        through = v[:, None] + step
        pointers.append(through.argmax(axis=0))
        v = through.max(axis=0)
    path = [v.argmax()]
    for back in reversed(pointers):
        path.append(back[path[-1]])
    return path[::-1]


def memm_steps(S, T):
    return np.log(softmax(S[:, None, :] + T))


our_memm = fit(memm_gradient, train, len(number))
ours["MEMM"] = on_dev(lambda S, T: viterbi(memm_steps(S, T)), *our_memm)
display.score_table(ours, corpus.dev)

# %% tags=["hide-cell"]
assert ours["MEMM"].accuracy > ours["logistic"].accuracy + 0.01


# %% [markdown]
# ### Label bias
#
# Better, but the MEMM has a flaw. *That* is a relative pronoun (`WDT`) in *the news that will come*, and a
# conjunction (`IN`) in *the news that he left*. The next word tells us. Can the MEMM hear it? Here is the
# probability of its step to *will*, under each choice for *that*.


# %%
def scores_of(words, W):
    return W[[[number.get(f, 0) for f in spelling(words, i)] for i in range(len(words))]].sum(axis=1)


WDT, IN, MD = map(TAGS.index, ["WDT", "IN", "MD"])
step = np.exp(memm_steps(scores_of(["that", "will"], our_memm[0]), our_memm[1])[1])
print(f"P(will is a modal): {step[WDT, MD]:.2f} after WDT, {step[IN, MD]:.2f} after IN")

# %% tags=["hide-cell"]
assert min(step[WDT, MD], step[IN, MD]) > 0.8

# %% [markdown]
# A modal almost never follows `IN`, yet the step costs little. Each step's probabilities must sum to one, and
# *will* can hardly be anything else, so it gets nearly all of them whatever came before. A word has no way to
# say "I do not fit here; the last tag must be wrong". This is **label bias**, and it comes from normalising
# **locally**, at each word.
#
# ## Step 3: the CRF
#
# The cure is to normalise once, **globally**. Keep the same scores, add them along the path, and take one
# softmax over all paths:
#
# $$\text{score}(\mathbf{t}) = \sum_i \big( S_i(t_i) + T[t_{i-1}, t_i] \big),$$
#
# $$P(\mathbf{t} \mid \mathbf{w}) = \frac{\exp \text{score}(\mathbf{t})}{Z}, \qquad
# Z = \sum_{\mathbf{t}'} \exp \text{score}(\mathbf{t}').$$
#
# This is the **linear-chain CRF**. A bad pair of tags now lowers the whole path. Papers write the score as a
# weighted sum of **feature functions** $f_k(t_{i-1}, t_i, \mathbf{w}, i)$, each 1 or 0; every cell of our $W$
# and $T$ is the weight of one.
#
# Decoding needs no $Z$, since all paths share it: it is Viterbi on the raw scores. Training does need this
# **normaliser**, or *partition function*, a sum over $K^n$ paths. Last lesson's forward pass computes it,
# with $M_i[s, t] = \exp(S_i(t) + T[s, t])$ in place of transition times emission:
#
# $$\alpha_i(t) = \sum_s \alpha_{i-1}(s) \, M_i[s, t], \qquad Z = \sum_t \alpha_n(t).$$
#
# It starts from $\alpha_0$, which is 1 at the boundary and 0 elsewhere. For three words we can check that
# against all the paths.

# %%
S, T = scores_of(["that", "he", "left"], our_memm[0]), our_memm[1]
M = np.exp(S[:, None, :] + T)
by_listing = sum(M[0, 0, a] * M[1, a, b] * M[2, b, c] for a, b, c in product(range(K), repeat=3))
by_forward_pass = (M[0, 0] @ M[1] @ M[2]).sum()
print(f"Z over {K**3:,} paths: {by_listing:.6g}. By the forward pass: {by_forward_pass:.6g}.")

# %% tags=["hide-cell"]
assert np.isclose(by_listing, by_forward_pass)


# %% [markdown]
# ### The CRF's gradient
#
# The loss is $\log Z - \text{score}(\text{gold})$, and its gradient is again expected less observed. Only the
# expectation is new. It needs the **marginal** probability that a path uses the pair $s, t$ at word $i$:
# everything before, times the step, times everything after.
#
# $$P(t_{i-1} = s, \, t_i = t \mid \mathbf{w}) \propto \alpha_{i-1}(s) \, M_i[s, t] \, \beta_i(t),$$
#
# where the backward pass starts from $\beta_n = 1$ and has $\beta_{i-1}(s) = \sum_t M_i[s, t] \, \beta_i(t)$.
# Long products would overflow. But each word's marginals are scaled to sum to one in the end, so we may
# rescale every $\alpha$ and $\beta$ as we go.


# %% tags=["blank"]
def marginals(M):
    """Return P[i, s, t], the probability of tag t at word i after tag s. Paths start from tag 0."""
    before, after = np.zeros((len(M), K)), np.ones((len(M), K))  # Alpha before word i, and beta at it.
    before[0, 0] = 1
    for i in range(1, len(M)):
        alpha, beta = before[i - 1] @ M[i - 1], M[-i] @ after[-i]
        before[i], after[-i - 1] = alpha / alpha.sum(), beta / beta.sum()
    P = before[:, :, None] * M * after[:, None, :]
    return P / P.sum(axis=(1, 2), keepdims=True)


# %% tags=["check"]
every_path = np.einsum("a,ab,bc->abc", M[0, 0], M[1], M[2]) / by_listing
assert np.allclose(marginals(M)[0, 0], every_path.sum(axis=(1, 2))), "The first word follows tag 0."
assert np.allclose(marginals(M)[1:], [every_path.sum(axis=2), every_path.sum(axis=0)])
assert np.isfinite(marginals(np.tile(M, (200, 1, 1)))).all(), "Rescale, or a long sentence overflows."


# %% [markdown]
# Take away 1 for each gold pair. Summed over the previous tag, that is the slope along $S$; summed over the
# words, the slope along $T$.


# %% tags=["blank"]
def crf_gradient(S, T, gold):
    """Return the slopes of the CRF's loss along S[i, t] and along T[s, t]."""
    slopes = marginals(np.exp(S)[:, None, :] * np.exp(T))
    slopes[range(len(gold)), np.r_[0, gold[:-1]], gold] -= 1
    return slopes.sum(axis=1), slopes.sum(axis=0)


# %% tags=["check"]
def global_loss(S, T, gold):
    totals = (T[0] + S[0])[:, None, None] + (T + S[1])[:, :, None] + (T + S[2])  # Of every path.
    return np.logaddexp.reduce(totals.ravel()) - totals[tuple(gold)]


assert all(agrees_with_nudging(crf_gradient, global_loss) for _ in range(6))


# %%
def crf_decode(S, T):
    return viterbi(S[:, None, :] + T)


our_crf = fit(crf_gradient, train, len(number))
ours["CRF"] = on_dev(crf_decode, *our_crf)
display.score_table(ours, corpus.dev)

# %% tags=["hide-cell"]
assert ours["CRF"].accuracy > ours["MEMM"].accuracy + 0.003
for rows, _ in dev[:20]:  # Given the same scores, the library computes the same marginals.
    S, T = our_crf[0][rows].sum(axis=1), our_crf[1]
    _, theirs, _ = lattice.forward_backward(lattice.Lattice.of(S), lattice.Transitions.of(T, start=T[0]))
    assert np.allclose(theirs[2:-1], marginals(np.exp(S[:, None, :] + T)).sum(axis=1).ravel(), atol=1e-3)

# %% [markdown]
# The same features and the same training, and the CRF is ahead. Is the label bias gone? Here is each model's
# probability that *that* is a relative pronoun.

# %% tags=["hide-input"]
is_relative = {}
for line in "the news that will come", "the news that he left":
    local = np.exp(memm_steps(scores_of(line.split(), our_memm[0]), our_memm[1]))
    whole = np.exp(scores_of(line.split(), our_crf[0])[:, None, :] + our_crf[1])
    is_relative[line] = {"MEMM": marginals(local)[2, :, WDT].sum(), "CRF": marginals(whole)[2, :, WDT].sum()}

will, he = is_relative.values()
assert np.isclose(will["MEMM"], he["MEMM"]) and will["CRF"] > 0.8 > 0.5 > he["CRF"]
display.table(pd.DataFrame(is_relative).T)


# %% [markdown]
# The MEMM's two numbers are identical: later words cannot move it. The CRF listens.
#
# ### Features of the neighbours
#
# A discriminative model may look at any word, so we can also tell it about the neighbours directly.


# %%
def in_context(words, i):
    before = words[i - 1].lower() if i else "<s>"
    after = words[i + 1].lower() if i + 1 < len(words) else "<s>"
    around = [f"before={before}", f"after={after}", f"after ends={after[-2:]}"]
    return [*spelling(words, i), *around, f"word and after={words[i].lower()} {after}"]


rich_train, rich_dev, rich_number = encode(in_context)
W, T = fit(crf_gradient, rich_train, len(rich_number))
rich = on_dev(crf_decode, W, T, rich_dev)

# %% tags=["hide-input"]
fig, axes = display.figure(7, 4.8, nrows=3, sharex=True)
for ax, tag in zip(axes, ["VBN", "NNS", "NNP"]):
    heaviest = pd.Series(W[1:, TAGS.index(tag)], list(rich_number)[1:]).nlargest(5)[::-1]
    ax.barh(list(map(display.plain, heaviest.index)), heaviest, color=display.colour("crf"))
    ax.set_title(f"Features that favour {tag}", loc="left")
axes[-1].set(xlabel="Weight")
display.show(
    fig,
    alt="Bars of the five heaviest weights for participles, plurals and names. "
    "The ending -ed favours a participle, -s a plural, and a capital a name.",
)
top = {tag: list(rich_number)[W[:, TAGS.index(tag)].argmax()] for tag in ("NNS", "NNP")}
assert top["NNS"] == "suffix1=s" and top["NNP"].startswith("capital=True")
assert W[rich_number["suffix2=ed"], TAGS.index("VBN")] > 1

# %% [markdown]
# The heaviest weights are the rules that Brill's learner found, but now they can be weighed against each
# other.
#
# ## The library's four
#
# They share dozens of templates, among them the commonest tags of the neighbours. `logistic`, `memm` and
# `crf` weigh only the lexicon's candidates, and learn corrections to its $\log P(t \mid w)$. Each weight has
# its own learning rate (**AdaGrad**), and each step hides some features at random, so that no weight leans on
# another (**dropout**). `crf-lbfgs` is the textbook's CRF, trained by the program CRFsuite: its method,
# **L-BFGS**, reads the whole corpus for each step and estimates the bowl's curvature.

# %%
library = {name: study.train(name, corpus) for name in ("logistic", "memm", "crf", "crf-lbfgs")}
display.score_table({"our CRF, with neighbours": rich, **library}, corpus.dev)

# %% tags=["hide-cell"]
crf, on_library_dev = library["crf"], {name: pt.evaluate(t, corpus.dev) for name, t in library.items()}
three = [on_library_dev[name].accuracy for name in ("logistic", "memm", "crf")]
assert ours["CRF"].accuracy < rich.accuracy < min(three) and max(three) - min(three) < 0.004
assert on_library_dev["crf"].accuracy - rich.accuracy < 0.015

# %% [markdown]
# The extra features and the lexicon explain their lead over ours. And with such features the three models
# nearly meet: one that already sees the next word loses little to label bias. Now the opening sentence, and
# the running examples.

# %% tags=["hide-input"]
mended = [mistake for mistake in fixed_by(hmm_dev, on_library_dev["crf"]) if mistake in opening]
print(f"Of the {len(opening)} uses of “chief” that hmm got wrong, crf mends {len(mended)}.")
show(display.examples(opening, corpus.dev, [hmm, crf], n=1))
for example in examples:
    show(display.tagged(example, crf))
assert len(mended) > len(opening) / 2 and pt.evaluate(crf, examples).accuracy == 1

# %% [markdown]
# ## Experiment: which features matter?
#
# Switching parts off to see what they were worth is called **ablation**. We give `crf` the word alone, and
# add one group of features at a time. `transitions` is our $T$, and `lexicon` is clues such as a neighbour's
# commonest tag. To be quick we train on 20,000 tokens. We expect **affixes**, which are prefixes and
# suffixes, to do much for unknown words.

# %% tags=["hide-input"]
part = study.subset(corpus, tokens=20_000)
GROUPS = ["word", "transitions", "capitals", "affixes", "context", "lexicon"]
PLAIN = {"guesser": "blind", "dropout": 0.0}

ladder = {
    "+ " * bool(n) + group: study.cached("crf", part, features=GROUPS[: n + 1], **PLAIN)
    for n, group in enumerate(GROUPS)
}
ladder["+ spelling guesser, dropout (default)"] = study.cached("crf", part)

results = pd.DataFrame(
    [pt.evaluate(tagger, corpus.dev).as_dict() for tagger in ladder.values()], list(ladder)
)
results = results[["accuracy", "known_accuracy", "unknown_accuracy"]]

gain = results.diff()
assert set(gain["unknown_accuracy"].nlargest(2).index) <= {"+ transitions", "+ capitals", "+ affixes"}
assert gain.loc["+ affixes", "unknown_accuracy"] > 0.1 and gain.loc["+ context", "accuracy"] < 0.01
display.table(results)

# %% [markdown]
# Affixes do a great deal for unknown words. Neighbouring words add little once the tag pairs are in: there is
# too little text to learn much about particular pairs of words.
#
# ### The penalty
#
# With no penalty, a CRF can give a rare feature a huge weight in order to fit one token. With too much, it
# can learn nothing. We expect a peak between, and look for it with the exact trainer on a very small corpus.

# %% tags=["hide-input"]
tiny = study.subset(corpus, tokens=2_000)
sweep = {}
for penalty in 0.01, 0.1, 1.0, 10.0, 100.0:
    tagger = study.cached("crf-lbfgs", tiny, l2=penalty, iterations=40)
    sweep[penalty] = [100 * pt.evaluate(tagger, split).accuracy for split in (tiny.train, corpus.dev)]
sweep = pd.DataFrame(sweep, ["Training text", "Dev"]).T

fig, ax = display.figure(height=3.2)
for label, style in ("Training text", "s--"), ("Dev", "o-"):
    ax.plot(sweep[label], style, color=display.colour("crf"), label=label)
ax.set(xscale="log", xlabel="Penalty λ (log scale)", ylabel="Accuracy (%)")
ax.xaxis.set_major_formatter("{x:g}")
ax.legend()
display.show(
    fig,
    alt="Accuracy against the penalty, on training and dev text. Both are level for weak penalties, "
    "with training far above dev, and both fall for strong ones.",
)
assert sweep["Dev"].max() - sweep["Dev"][0.01] < 1 and sweep["Dev"].max() - sweep["Dev"][100.0] > 5
assert sweep["Training text"][0.01] > sweep["Dev"][0.01] + 5

# %% [markdown]
# That is only half of what the textbook predicts. A strong penalty does ruin the model. A weak one lets it
# fit its training text far better than new text, yet costs almost nothing on dev. Accuracy asks only which
# tag comes first, and not whether the model is too sure of it.
#
# ## The test score

# %% tags=["hide-input"]
test = {name: pt.evaluate(tagger, corpus.test) for name, tagger in {"hmm": hmm, **library}.items()}
assert test["crf"].accuracy > test["hmm"].accuracy
assert abs(test["crf"].accuracy - test["crf-lbfgs"].accuracy) < 0.005
gap = paired(test["crf"], test["hmm"])
difference, low, high = 100 * gap.difference, 100 * gap.low, 100 * gap.high
print(f"crf less hmm: {difference:+.2f} points (95% interval {low:+.2f} to {high:+.2f})")
display.score_table(test, corpus.test)

# %% tags=["nbval-check-output"]
study.check(list(library.values()), corpus)

# %% [markdown]
# The two CRFs are close. `crf` is ahead of `hmm`, but not by much, since that HMM guesses unknown words by
# logistic regression. The **95% interval** shows how far the gap might move on another sample of text;
# [lesson 20](20_comparison.ipynb) explains it.
#
# ## What is still wrong

# %%
display.confusions(pt.evaluate(library["crf"], corpus.dev), n=6)

# %% tags=["hide-cell"]
assert set(on_library_dev["crf"].confusions(1).loc[0, ["gold", "predicted"]]) == {"NN", "JJ"}

# %% [markdown]
# Telling nouns from adjectives is the hardest part. In front of another noun either will do, and the answer
# depends on *this* word together with *that* one. A CRF only adds weights up. It knows a combination of clues
# only if a person wrote a template for it, as we did for a word and the next. The next lesson meets a model
# that makes its own.
#
# ## Takeaways
#
# - A discriminative model scores tags by a sum of weights, so its features may overlap freely. Its gradient
#   is expected counts less observed counts.
# - An MEMM normalises at each word, and suffers label bias. A CRF normalises over whole paths, by
#   forward–backward.
# - The loss is convex, so training is dependable. The craft lies in choosing the features.
#
# ## Exercises
#
# 1. Use `crf.explain` to see why *play* is a noun in *They saw a new play*.
# 2. Decode our MEMM greedily, taking the best tag at each word. Do the same with our first CRF. Which loses
#    more, and why?
# 3. Show that an HMM is a CRF: which $S$ and $T$ give the same $P(\mathbf{t} \mid \mathbf{w})$?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# The trellis shows the candidates, and the table the features that most favour each chosen tag over its
# rival.

# %% tags=["solution"]
crf.explain(["They", "saw", "a", "new", "play", "."])


# %% [markdown] tags=["solution"]
# **Solution 2**
#
# The CRF. It has learned to let later words settle earlier tags, and greedy decoding takes that away. The
# MEMM never relied on it.


# %% tags=["solution"]
def greedy(S, T):
    path = [0]
    for scores in S:
        path.append((scores + T[path[-1]]).argmax())
    return path[1:]


models = {"MEMM": our_memm, "CRF": our_crf}
lost = {name: ours[name].accuracy - on_dev(greedy, *model).accuracy for name, model in models.items()}
assert lost["CRF"] > 2 * lost["MEMM"]
print(", ".join(f"the {name} loses {100 * share:.2f} points" for name, share in lost.items()))

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# Take $T[s, t] = \log A(s, t)$ and $S_i(t) = \log B(t, w_i)$, and add the step to the boundary to the last
# word's $S$. Then $\exp \text{score}(\mathbf{t})$ is the HMM's joint probability, $Z$ is $P(\mathbf{w})$, and
# their ratio is $P(\mathbf{t} \mid \mathbf{w})$. So a CRF can express any such HMM. The difference is that
# its weights need not be log probabilities, and are trained to tell paths apart.

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("ratnaparkhi1996", "mccallum2000", "lafferty2001", "duchi2011")

# %% [markdown]
# # Perceptrons: from one neuron to a network
#
# A CRF adds up the weights of features that a person designed. This lesson asks two questions. Can such
# weights be learned more simply, with no probabilities at all? And can a model design the features too?
#
# Both answers come from the **artificial neuron**, and we build a tagger for each. The library's are in
# [`perceptron.py`](../postag_lib/taggers/perceptron.py) and
# [`word_networks.py`](../postag_lib/taggers/neural/word_networks.py).

# %%
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from IPython.display import display as show
from sklearn.linear_model import LogisticRegression, Perceptron

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import score

corpus = pt.load_corpus("penn")  # Each of its sentences is a list of (word, tag) pairs.

# %% tags=["hide-input"]
EXAMPLES = [  # The running examples, each word with its right tag.
    "We/PRP need/VBP a/DT can/NN of/IN paint/NN ./.",
    "We/PRP can/MD open/VB it/PRP ./.",
    "They/PRP saw/VBD a/DT new/JJ play/NN ./.",
    "She/PRP blorfed/VBD the/DT wugs/NNS ./.",
]
examples = [[tuple(token.split("/")) for token in line.split()] for line in EXAMPLES]

# %% tags=["hide-input"]
fig, ax = display.figure(7, 2.7)
ax.set(xlim=(-0.5, 8.3), ylim=(-1.6, 1.6), aspect="equal")
ax.axis("off")
purple = display.colour("perceptron")


def node(x, y, text, shape="circle", fill="white"):
    box = {"boxstyle": f"{shape},pad=0.45", "facecolor": fill, "edgecolor": purple, "linewidth": 1.5}
    ax.text(x, y, text, ha="center", va="center", fontsize=14, bbox=box)


def arrow(start, end, label=""):
    ax.annotate(
        "", end, start, arrowprops={"arrowstyle": "-|>", "color": "black", "shrinkA": 19, "shrinkB": 21}
    )
    ax.text(*(0.55 * np.array(start) + 0.45 * np.array(end) + [0, 0.12]), label, ha="center", fontsize=12)


for j, y in enumerate([1.0, 0.0, -1.0], 1):
    node(0, y, f"$x_{j}$")
    arrow((0, y), (3, 0), rf"$\theta_{j}$")
ax.text(3, 1.25, "bias $b$", ha="center", fontsize=12)
ax.annotate("", (3, 0.4), (3, 1.15), arrowprops={"arrowstyle": "-|>", "color": "black"})
node(3, 0, r"$\Sigma$", fill="#F6E3EE")
node(5.4, 0, "$g$", "round", "#F6E3EE")
node(7.6, 0, "$y$")
arrow((3, 0), (5.4, 0), "$z$")
arrow((5.4, 0), (7.6, 0))
for x, name in (0, "inputs"), (1.4, "weights"), (3, "weighted sum"), (5.4, "activation"), (7.6, "output"):
    ax.text(x, -1.7, name, ha="center", color="#555555")
display.show(
    fig,
    alt="A neuron. Three inputs x, each times its weight theta, are summed with a bias b. "
    "The sum z passes through the activation g to give the output y.",
)


# %% [markdown]
# ## The neuron
#
# A nerve cell receives signals from others through its branching dendrites. Some excite it and some inhibit
# it. If the balance passes a threshold, it fires a pulse down its axon to the next cells.
#
# In 1943 Warren McCulloch and Walter Pitts reduced this to arithmetic. In today's notation, a neuron has
# inputs $x_j$, a weight $\theta_j$ for each, and a **bias** $b$, which is the threshold with its sign
# changed. It passes their **weighted sum** through an **activation function** $g$:
#
# $$y = g\Big(\sum_j \theta_j x_j + b\Big).$$
#
# Their $g$ was a **step**: 1 if the sum is positive, and otherwise 0. With weights set by hand, such neurons
# do logic.


# %%
def step(z):
    return np.where(z > 0, 1, 0)


X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
AND, OR = step(X @ [1, 1] - 1.5), step(X @ [1, 1] - 0.5)  # `@` takes each row's weighted sum.
print("AND:", AND, "OR:", OR)

# %% tags=["hide-cell"]
assert list(AND) == [0, 0, 0, 1] and list(OR) == [0, 1, 1, 1]

# %% [markdown]
# A step is flat almost everywhere, so it has no slope for gradient descent to follow. Later networks use
# activations that do. With $z$ for the weighted sum, they are the **sigmoid** $1 / (1 + e^{-z})$, its cousin
# **tanh**, and the **ReLU** (rectified linear unit) $\max(0, z)$.

# %% tags=["hide-input"]
z = np.linspace(-3, 3, 601)
activations = {"Step": step(z), "Sigmoid": 1 / (1 + np.exp(-z)), "tanh": np.tanh(z), "ReLU": np.maximum(0, z)}
fig, axes = display.figure(8, 2.3, ncols=4, sharey=True)
for ax, (name, y) in zip(axes, activations.items()):
    ax.plot(z, y, color=display.colour("perceptron"), linewidth=2)
    ax.set(title=name, xlabel="Weighted sum, z", ylim=(-1.2, 2))
axes[0].set(ylabel="Output, g(z)")
display.show(
    fig,
    alt="Four activation functions. The step jumps from zero to one, and the sigmoid rises smoothly between "
    "them. Tanh rises from minus one to one. ReLU is zero and then climbs in a straight line.",
)

# %% [markdown]
# ## Where a sum of weights fails
#
# Logistic regression is such a neuron, and there are things that it cannot learn. An English verb **agrees**
# with its subject: just one of the two ends in *-s*. So *bite* can be the verb in *dogs bite* and *dog
# bites*, but not in *dog bite* or *dogs bites*. Give the model both clues, and ask.

# %%
phrases = ["dog bite", "dog bites", "dogs bite", "dogs bites"]  # The rows of X: which word ends in -s?
XOR = np.array([0, 1, 1, 0])
one_neuron = LogisticRegression().fit(X, XOR).predict_proba(X)[:, 1]
display.table(pd.DataFrame({"Can be a verb": XOR, "The model's probability": one_neuron}, phrases))

# %% tags=["hide-cell"]
assert np.allclose(one_neuron, 0.5)


# %% [markdown]
# It has learned nothing. "One or the other but not both" is called **XOR**, and neither clue says anything
# alone. We shall see why a neuron cannot do it, and mend that. First, what one neuron *can* do.

# %% [markdown]
# ## The perceptron
#
# Frank Rosenblatt's **perceptron** (1958) learns its weights. Show it an example $x$ whose right answer is
# $y$. If its own answer $\hat y$ is right, do nothing. If not, move the weights towards the right answer:
#
# $$\theta \leftarrow \theta + (y - \hat y) \, x, \qquad b \leftarrow b + (y - \hat y).$$


# %%
def rosenblatt(points, answers, passes):
    """Return the weights, with the bias last, at the start and after each mistake."""
    history = [np.array([0.0, 1.0, 0.0])]  # Any start will do.
    for _, (point, y) in product(range(passes), zip(points, answers)):
        x = np.append(point, 1)
        if error := y - step(history[-1] @ x):
            history.append(history[-1] + error * x)
    return history


# %% [markdown]
# With two inputs, the points whose weighted sum is zero make a straight line, the **decision boundary**. Each
# mistake swings it round.

# %% tags=["hide-input"]
points = np.random.default_rng(0).uniform(-1, 1, (40, 2))
points = points[np.abs(points @ [1, -0.5] - 0.2) > 0.12]  # Leave a gap between the classes.
answers = step(points @ [1, -0.5] - 0.2)
history = rosenblatt(points, answers, passes=20)

theirs = Perceptron(max_iter=20, tol=None, shuffle=False)  # The same rule, in scikit-learn.
theirs.fit(points, answers, coef_init=np.array([[0.0, 1.0]]))
assert np.allclose(history[-1], [*theirs.coef_[0], *theirs.intercept_])
assert (step(points @ history[-1][:2] + history[-1][2]) == answers).all()


def draw(ax, points, answers, weighted_sum, title, limits=(-1.1, 1.1)):
    grid = np.stack(np.meshgrid(*[np.linspace(*limits, 300)] * 2), axis=-1)
    ax.contourf(*grid.transpose(2, 0, 1), weighted_sum(grid), [0, np.inf], colors="#CFE6F5")
    for answer, marker, colour in (1, "o", "blue"), (0, "x", "red"):
        ax.plot(*points[answers == answer].T, marker, color=display.OKABE_ITO[colour])
    ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1], aspect="equal")
    ax.grid(False)


fig, axes = display.figure(8, 2.9, ncols=3)
for ax, n in zip(axes, [0, 2, len(history) - 1]):
    draw(ax, points, answers, lambda x, w=history[n]: x @ w[:2] + w[2], f"After {n} mistakes")
display.show(
    fig,
    alt="Dots and crosses in a plane, with the region where the perceptron fires shaded, at three stages of "
    "learning. At the last stage the shading holds all the dots and none of the crosses.",
)

# %% [markdown]
# The neuron fires in the shaded region, and the dots are where it should. Classes that a line can divide (or,
# with more inputs, a flat surface) are **linearly separable**. For those, the rule is proved to stop after a
# finite number of mistakes.
#
# ## The structured perceptron
#
# Michael Collins (2002) applied the rule to whole sequences. Keep the CRF's scores: a weight $W[f, t]$ for
# each feature and tag, and $T[s, t]$ for each pair of tags. The folded cell repeats what we built in the last
# lesson: the features, `train` and `dev` as lists of (feature numbers, gold tags), and Viterbi.

# %% tags=["hide-input"]
TAGS = ["<s>", *sorted({tag for sentence in corpus.train for _, tag in sentence})]
K = len(TAGS)


def spelling(words, i):
    word, lower = words[i], words[i].lower()
    shape = (
        f"capital={word[0].isupper()} first={i == 0} digit={any(map(str.isdigit, word))} dash={'-' in word}"
    )
    suffixes = [f"suffix{n}={lower[-n:]}" for n in (1, 2, 3)]
    return [f"word={lower}", shape, *suffixes, f"prefix={word[:2]}"]


def in_context(words, i):
    before = words[i - 1].lower() if i else "<s>"
    after = words[i + 1].lower() if i + 1 < len(words) else "<s>"
    around = [f"before={before}", f"after={after}", f"after ends={after[-2:]}"]
    return [*spelling(words, i), *around, f"word and after={words[i].lower()} {after}"]


def encode(features, least=1):
    """Return train, dev and the number of features. Those seen fewer than `least` times are number 0."""
    found = [
        [[features(words, i) for i in range(len(words))] for words in ([w for w, _ in s] for s in part)]
        for part in (corpus.train, corpus.dev)
    ]
    uses = Counter(f for sentence in found[0] for token in sentence for f in token)
    number = {f: n for n, f in enumerate((f for f in uses if uses[f] >= least), 1)}
    train, dev = (
        [
            (
                np.array([[number.get(f, 0) for f in fs] for fs in tokens]),
                np.array([TAGS.index(t) for _, t in s]),
            )
            for tokens, s in zip(features_of, part)
        ]
        for features_of, part in zip(found, (corpus.train, corpus.dev))
    )
    return train, dev, len(number) + 1


def viterbi(S, T):
    """Return the best path, given the scores S[i, t] of each word's tags."""
    v, pointers = T[0] + S[0], []
    for scores in S[1:]:
        through = v[:, None] + T
        pointers.append(through.argmax(axis=0))
        v = through[pointers[-1], np.arange(K)] + scores
    path = [v.argmax()]
    for back in reversed(pointers):
        path.append(back[path[-1]])
    return np.array(path[::-1])


def on_dev(paths):
    return score(corpus.dev, [[TAGS[t] for t in path] for path in paths], corpus.train)


train, dev, n_features = encode(in_context)


# %% [markdown]
# Tag a sentence. If the guess is not the gold path, make a **structured update**: add 1 to every weight that
# the gold path uses, and take 1 from every weight that the guess uses. Where they agree, the two cancel. This
# is the CRF's gradient step, with the single best path in place of the expectation over all paths.


# %% tags=["blank"]
def update(W, T, rows, gold, guess, size):
    """Add `size` to the weights of the gold path, and take it from the guess's. Paths start from tag 0."""
    for path, change in (gold, size), (guess, -size):
        np.add.at(W, (rows, path[:, None]), change)  # Unlike +=, this counts a repeated feature twice.
        np.add.at(T, (np.r_[0, path[:-1]], path), change)


# %% tags=["check"]
small_W, small_T = np.zeros((3, 3)), np.zeros((3, 3))
update(small_W, small_T, np.array([[1], [1], [2]]), np.array([1, 1, 1]), np.array([2, 2, 1]), 0.5)
assert small_W.tolist() == [[0, 0, 0], [0, 1, -1], [0, 0, 0]], "A feature that occurs twice counts twice."
assert small_T.tolist() == [[0, 0.5, -0.5], [0, 1, 0], [0, -0.5, -0.5]], "The first tag follows tag 0."


# %% [markdown]
# Real text is not quite separable, so the weights never settle: the last few sentences always tug at them.
# The **averaged** perceptron trains in the same way, but in the end uses the mean of its weights over all the
# steps. Summing them at every step would be slow. Instead, note that an update made after $k$ of $N$ steps is
# missing from $k / N$ of the mean. We keep a second table of updates times $k$, and subtract it.


# %%
def perceptron_epochs(epochs):
    W, T, late_W, late_T = (np.zeros((n, K)) for n in (n_features, K, n_features, K))
    shuffler, k = np.random.default_rng(0), 0
    for _ in range(epochs):
        mistakes = 0
        for n in shuffler.permutation(len(train)):
            rows, gold = train[n]
            guess = viterbi(W[rows].sum(axis=1), T)
            if (guess != gold).any():
                update(W, T, rows, gold, guess, 1)
                update(late_W, late_T, rows, gold, guess, k)
            mistakes, k = mistakes + (guess != gold).sum(), k + 1
        yield mistakes, {"Last weights": (W, T), "Averaged weights": (W - late_W / k, T - late_T / k)}


# %% [markdown]
# We expect the averaged weights to be steadier and better, and score both after each epoch.

# %%
wrong, curves = [], []
for mistakes, models in perceptron_epochs(4):
    wrong.append(100 * mistakes / sum(map(len, corpus.train)))
    curves.append(
        {name: on_dev(viterbi(W[rows].sum(axis=1), T) for rows, _ in dev) for name, (W, T) in models.items()}
    )

# %% tags=["hide-input"]
accuracy = pd.DataFrame([{name: 100 * s.accuracy for name, s in c.items()} for c in curves], range(1, 5))
fig, (left, right) = display.figure(8, 3.1, ncols=2)
left.plot(accuracy.index, wrong, "o-", color=purple)
left.set(xlabel="Epoch", ylabel="Training tokens wrong (%)", ylim=(0, None), xticks=accuracy.index)
for label, style in ("Averaged weights", "o-"), ("Last weights", "s--"):
    right.plot(accuracy[label], style, color=purple, label=label)
right.set(xlabel="Epoch", ylabel="Dev accuracy (%)", xticks=accuracy.index)
right.legend(loc="lower right")
display.show(
    fig,
    alt="Left: mistakes on the training text fall with each epoch, without reaching zero. "
    "Right: averaged weights beat the last weights on dev after any number of epochs.",
)
assert 0 < wrong[-1] < wrong[0] / 3 and (accuracy["Averaged weights"] > accuracy["Last weights"]).all()

# %% [markdown]
# Averaging wins every time. The library's `perceptron` has the features, lexicon and dropout of its `crf`,
# which explain its lead over ours. It also has a **margin**: the gold path must win by a clear amount, or it
# counts as a mistake.

# %%
perceptron, ours = study.train("perceptron", corpus), curves[-1]["Averaged weights"]
display.score_table({"ours": ours, "perceptron": perceptron}, corpus.dev)

# %% tags=["hide-cell"]
assert 0 < pt.evaluate(perceptron, corpus.dev).accuracy - ours.accuracy < 0.015


# %% [markdown]
# ## A hidden layer
#
# Back to XOR, which is not linearly separable: no line has $(0, 1)$ and $(1, 0)$ on one side, and $(0, 0)$
# and $(1, 1)$ on the other. The CRF's way out is for a person to add a feature, "both end in *-s*". The other
# is to put a **hidden layer** of neurons, or **units**, between the inputs and the output:
#
# $$h = \operatorname{ReLU}(x U + b), \qquad P = \operatorname{softmax}(h V + c).$$
#
# Each column of the matrix $U$ holds one unit's weights. The second half is logistic regression, whose
# features $h$ are now learned. This is a **multi-layer perceptron** (MLP), or **feed-forward network**.
#
# We train it by gradient descent on $-\log P(\text{gold})$. The slope along the output scores is, as before,
# expected less observed. The **chain rule** says that slopes multiply along a chain of steps, so we pass that
# slope back through $V$, through the ReLU (whose slope is 1 where it fires, and otherwise 0), and through
# $U$. This is **backpropagation**. A weight's slope is its input times the slope at its output.


# %%
def forward(x, U, b, V, c):
    h = np.maximum(0, x @ U + b)  # x has a row for each example.
    scores = h @ V + c
    P = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return h, P / P.sum(axis=-1, keepdims=True)


def layers(inputs, units, outputs, generator):
    """Start from random weights: equal units would all learn the same thing."""
    U, V = (generator.normal(0, n**-0.5, (n, m)) for n, m in [(inputs, units), (units, outputs)])
    return [U, np.zeros(units), V, np.zeros(outputs)]


# %% tags=["blank"]
def backward(x, gold, U, b, V, c):
    """Return the slopes of the loss, summed over the rows of x: along x, and along [U, b, V, c]."""
    h, P = forward(x, U, b, V, c)
    at_scores = P - np.eye(len(c))[gold]
    at_units = (at_scores @ V.T) * (h > 0)
    return at_units @ U.T, [x.T @ at_units, at_units.sum(axis=0), h.T @ at_scores, at_scores.sum(axis=0)]


# %% tags=["check"]
generator = np.random.default_rng(0)
values, right = [generator.normal(size=(4, 3)), *layers(3, 5, 2, generator)], [0, 1, 1, 0]
along_x, along_weights = backward(values[0], right, *values[1:])
for n, (name, slope) in enumerate(zip("xUbVc", [along_x, *along_weights], strict=True)):
    nudge = 1e-6 * generator.normal(size=values[n].shape)
    up, down = (
        -np.log(forward(*values[:n], values[n] + d, *values[n + 1 :])[1][range(4), right]).sum()
        for d in (nudge, -nudge)
    )
    assert np.isclose(1e6 * (up - down) / 2, 1e6 * (slope * nudge).sum()), f"The slope along {name} is wrong."

# %%
small = layers(2, 8, 2, np.random.default_rng(1))
for _ in range(1000):
    for weights, slope in zip(small, backward(X, XOR, *small)[1]):
        weights -= 0.1 * slope
with_layer = forward(X, *small)[1][:, 1]
display.table(pd.DataFrame({"Can be a verb": XOR, "One neuron": one_neuron, "Network": with_layer}, phrases))

# %% tags=["hide-cell"]
assert np.allclose(with_layer, XOR, atol=0.05)

# %% tags=["hide-input"]
attempts = rosenblatt(X, XOR, passes=100)
assert not any((step(X @ w[:2] + w[2]) == XOR).all() for w in attempts)

fig, (left, right) = display.figure(6, 3, ncols=2)
w = attempts[-1] - [0, 0, 0.5]  # The same answers, with the boundary moved off the points.
draw(left, X, XOR, lambda x: x @ w[:2] + w[2], "One neuron", (-0.4, 1.4))
draw(right, X, XOR, lambda x: forward(x, *small)[1][..., 1] - 0.5, "With a hidden layer", (-0.4, 1.4))
display.show(
    fig,
    alt="The four points of XOR. One neuron's straight boundary gets some wrong. "
    "The network with a hidden layer shades a region that holds just the two dots.",
)

# %% [markdown]
# The network has learned agreement, by bending the boundary. The price is a loss that is no longer convex, so
# the random start matters.
#
# ## The window network
#
# To tag with it, we need words as numbers. Give each spelling feature a **vector**, or **embedding**: a row
# of 32 numbers in a table $E$, learned with the other weights. A word's vector is the sum of its features'
# vectors. The input $x$ is the vectors of a window of three words, end to end. Features seen only once share
# row 0, which so learns to stand for the unknown; the edge of the sentence has a row of its own.

# %%
spelled_train, spelled_dev, edge = encode(spelling, least=2)


def windows(rows):
    padded = np.pad(rows, [(1, 1), (0, 0)], constant_values=edge)
    return np.stack([padded[:-2], padded[1:-1], padded[2:]], axis=1)  # Token, place, feature.


def inputs(window, E):
    return E[window].sum(axis=2).reshape(len(window), -1)


# %% [markdown]
# Training is the same loop. The slope along $x$ goes on back to each vector that was summed into it.

# %%
shuffler = np.random.default_rng(0)
E, network = shuffler.normal(0, 0.1, (edge + 1, 32)), layers(3 * 32, 64, K, shuffler)
for epoch in range(1, 4):
    rate = 0.02 / epoch
    for n in shuffler.permutation(len(spelled_train)):
        rows, gold = spelled_train[n]
        window = windows(rows)
        along_x, along_weights = backward(inputs(window, E), gold, *network)
        for weights, slope in zip(network, along_weights):
            weights -= rate * slope
        np.add.at(E, window, -rate * along_x.reshape(len(window), 3, 1, 32))

our_network = on_dev(forward(inputs(windows(rows), E), *network)[1].argmax(axis=1) for rows, _ in spelled_dev)
mlp = study.train("mlp", corpus)
display.score_table({"our perceptron": ours, "our network": our_network, "mlp": mlp}, corpus.dev)

# %% tags=["hide-cell"]
mlp_dev = pt.evaluate(mlp, corpus.dev)
assert abs(our_network.accuracy - ours.accuracy) < 0.01 and 0 < mlp_dev.accuracy - our_network.accuracy < 0.02

# %% [markdown]
# With no templates for context and no Viterbi, our network comes within a point of our perceptron. The
# library's `mlp` is the same design, with a five-word window, more units, vectors that also read a word
# letter by letter, dropout and longer training.
#
# ### Has it invented features?
#
# Take some facts about a token's neighbours that a person might have written templates for, and look for the
# unit that best tracks each. **Correlation** runs from −1 to 1, with 0 for no linear relation; we take its
# size. But the best of 64 units will track almost anything a little, and the neighbours are in the input
# already. So our control is an *untrained* hidden layer on the same inputs.

# %% tags=["hide-input"]
x = np.concatenate([inputs(windows(rows), E) for rows, _ in spelled_dev])
before = pd.Series([tag for s in corpus.dev for _, tag in [("", "<s>"), *s[:-1]]])
after = pd.Series([tag for s in corpus.dev for _, tag in [*s[1:], ("", "<s>")]])
facts = {
    "After an article or possessive": before.isin(["DT", "PRP$"]),
    "After a modal or “to”": before.isin(["MD", "TO"]),
    "Before a noun": after.isin(["NN", "NNS"]),
    "Before a name": after.isin(["NNP"]),
}


def best_match(weights):
    units = forward(x, *weights)[0]
    units = units[:, units.std(axis=0) > 0]
    return pd.Series({name: abs(np.corrcoef(fact, units.T)[0, 1:]).max() for name, fact in facts.items()})


untrained = sum(best_match(layers(3 * 32, 64, K, shuffler)) for _ in range(5)) / 5
matches = pd.DataFrame({"Best trained unit": best_match(network), "Best untrained unit": untrained})
trained, by_chance = matches.mean()
assert matches.max(axis=None) < 0.8 and 0.6 * trained < by_chance < trained
display.table(matches)

# %% [markdown]
# Without the control these correlations would look impressive. On average the trained units are a little
# ahead, but random ones get most of the way, and no unit is a clean copy of any fact. So the network has not
# simply rediscovered our templates. Whatever it has learned is spread over many units: a **distributed
# representation**. Here are the running examples.

# %% tags=["hide-input"]
for example in examples:
    show(display.tagged(example, [perceptron, mlp]))
assert pt.evaluate(mlp, examples[:1]).mistakes(word="can")

# %% [markdown]
# The network misses the tin *can*, which the HMM and the CRF got right. Training has *can* as a noun just
# once. Those taggers have a table of tag pairs, which says outright that a modal does not follow an article.
# The network has no such table, and must learn that from the words alone.
#
# ## The test score

# %%
crf = study.cached("crf", corpus)
display.score_table([crf, perceptron, mlp], corpus.test)

# %% tags=["hide-cell"]
test = {tagger.name: pt.evaluate(tagger, corpus.test).accuracy for tagger in (crf, perceptron, mlp)}
assert abs(test["perceptron"] - test["crf"]) < 0.003 and abs(test["mlp"] - test["crf"]) < 0.008

# %% tags=["nbval-check-output"]
study.check([perceptron, mlp], corpus)

# %% [markdown]
# The perceptron is about level with the CRF: given the same features, the learning rule hardly matters. The
# network comes close to both.
#
# ## What is still wrong

# %%
display.confusions(pt.evaluate(mlp, corpus.dev), n=6)

# %% tags=["hide-cell"]
assert {"NN", "JJ"} in [set(pair) for pair in mlp_dev.confusions(3)[["gold", "predicted"]].to_numpy()]

# %% [markdown]
# Nouns and adjectives are still a trouble, but another mistake is more instructive. Whether a verb is a
# participle (`VBN`) is often decided by a form of *have* or *be*, and that may lie outside the window. No
# amount of training can cure that. In these two sentences *reported* needs different tags, but its window is
# the same. So the network must give it the same tag in both, and be wrong in one.

# %% tags=["hide-input"]
pair = {
    "VBN": "The company has , despite the strike , reported a profit .",
    "VBD": "The company , despite the strike , reported a profit .",
}
given = {right: dict(mlp.tag(line.split()))["reported"] for right, line in pair.items()}
assert given["VBN"] == given["VBD"]
for right, line in pair.items():
    show(display.tagged(line.split(), mlp, f"“reported” should be {right}"))

# %% [markdown]
# A wider window only moves the edge. The next lesson gives the network a memory instead.
#
# ## Takeaways
#
# - A neuron is a weighted sum and an activation. Alone, it can only draw a flat boundary.
# - The averaged structured perceptron learns from its mistakes, and matches the CRF with simpler arithmetic.
# - A hidden layer learns its own features, but only from what lies inside its window.
#
# ## Exercises
#
# 1. Train `perceptron` without tag pairs, so that it decides each token alone. How much does it lose?
# 2. Build XOR by hand from three step neurons. Hint: use `AND` and `OR`.
# 3. Take the ReLU out of our XOR network. Show that what is left is a single neuron.

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Very little, against the textbook's expectation. Its other features include the neighbours' commonest tags,
# which say most of what the tag pairs would.

# %% tags=["solution"]
alone = study.cached("perceptron", corpus, features=[f for f in perceptron.features if f != "transitions"])
assert abs(pt.evaluate(alone, corpus.dev).accuracy - pt.evaluate(perceptron, corpus.dev).accuracy) < 0.004
display.score_table({"whole sequences": perceptron, "token by token": alone}, corpus.dev)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# XOR is "`OR` but not `AND`". Those two neurons are the hidden layer.

# %% tags=["solution"]
by_logic = step(np.column_stack([OR, AND]) @ [1, -1] - 0.5)
assert (by_logic == XOR).all()
by_logic.tolist()

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# $(x U + b) V + c = x (U V) + (b V + c)$, which is one weighted sum for each output. Without an activation
# between them, any number of layers collapses into one, and XOR is out of reach again.

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("mcculloch1943", "rosenblatt1958", "rumelhart1986", "collins2002", "collobert2011")

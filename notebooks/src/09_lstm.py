# %% [markdown]
# # Long short-term memory: gates that keep and forget
#
# A plain RNN rewrites its whole state at every word, and its gradient fades within a few steps. The **long
# short-term memory** network (LSTM) adds a store that changes only when the network chooses. Does it remember
# further, and does a tagger need it to?
#
# The library's code is in [`word_networks.py`](../postag_lib/taggers/neural/word_networks.py).

# %% tags=["reused"]
import copy

import numpy as np
import torch
from IPython.display import display as show
from torch import nn

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import fixed_by, paired
from postag_lib.study.notebooks.reuse import code_of

lesson7 = code_of("07_rnn")  # What we wrote there: Rnn, Network, train and the rest.
corpus = lesson7.corpus

# %% tags=["hide-input"]
nodes = {
    "old c": (0, 3.4, "$c_{t-1}$", "text"),
    "old h": (0, 0, "$h_{t-1}$", "text"),
    "x": (1, -0.9, "$x_t$", "text"),
    "keep": (1.8, 3.4, r"$\odot$", "circle"),
    "write": (4.6, 2.2, r"$\odot$", "circle"),
    "add": (4.6, 3.4, "$+$", "circle"),
    "squash": (7.3, 2.3, "tanh", "text"),
    "show": (7.3, 1, r"$\odot$", "circle"),
    "c": (8.7, 3.4, "$c_t$", "text"),
    "h": (8.7, 1, "$h_t$", "text"),
    "memory": (3.2, 3.65, "memory cell", "note"),
}
arrows = [("old c", "keep"), ("keep", "add"), ("add", "c"), ("x", (1, 0)), ("f", "keep"), ("g", "write")]
arrows += [("i", (3.2, 2.2), "write"), ("write", "add"), ((7.3, 3.4), "squash"), ("squash", "show")]
arrows += [("o", "show"), ("show", "h")]
for gate, at, role in ("f", 1.8, "forget"), ("i", 3.2, "input"), ("g", 4.6, "candidate"), ("o", 6, "output"):
    nodes[gate], nodes[role] = (at, 1, f"${gate}_t$", "box"), (at, -0.25, role, "note")
    arrows.append(("old h", (at, 0), gate))
display.show(
    display.diagram(nodes, arrows),
    alt="The LSTM's cell. The old state and the word feed the gates f, i and o and the candidate g. Along "
    "the top, the memory c is multiplied by f and gains i times g. Its tanh, times o, is the new state h.",
)

# %% [markdown]
# This is one step of an LSTM. Each box is a small layer that reads the word and the old state. Notice the
# straight line along the top: the memory crosses the cell without passing through any box.
#
# ## Where the plain cell fails
#
# To test memory alone, we make up a language. A sentence starts with *she* or *has*, goes on with random
# adverbs, and ends in *opened*. That is a past tense (`VBD`) after *she* and a past participle (`VBN`) after
# *has*. The *gap* is the number of adverbs.

# %% tags=["reused"]
ADVERBS = ["really", "never", "often", "just", "also", "once", "soon", "still"]


def made_up(gap, random):
    """Return two sentences that differ only in the first word and the last tag."""
    adverbs = [(ADVERBS[i], "RB") for i in random.integers(len(ADVERBS), size=gap)]
    return [("she", "PRP"), *adverbs, ("opened", "VBD")], [("has", "VBZ"), *adverbs, ("opened", "VBN")]


# %% [markdown]
# We train the network of lesson 7, with 24 units, on gaps from zero up to some limit. Then we score the last
# word of new sentences at that limit. Without memory, a tagger gets half of them right.


# %% tags=["reused"]
def memory_test(make_context, gap, seed=0):
    torch.manual_seed(seed)
    random, network = np.random.default_rng(seed), lesson7.Network(make_context(lesson7.D, 24))
    lesson7.train(network, [s for _ in range(160) for s in made_up(random.integers(gap + 1), random)], 8)
    new = [s for _ in range(50) for s in made_up(gap, random)]
    predicted = lesson7.predict(network, [[word for word, _ in s] for s in new])
    return network, np.mean([tags[-1] == s[-1][1] for tags, s in zip(predicted, new)])


# %% tags=["hide-input"]
def show_pair(networks):
    for sentence in made_up(12, np.random.default_rng(1)):
        words = [word for word, _ in sentence]
        show(display.tagged(sentence, {name: lesson7.predict(n, [words])[0] for name, n in networks.items()}))


plain, accuracy = memory_test(lesson7.Rnn, gap=12)
assert accuracy < 0.8
print(f"With a gap of 12, the RNN gets the verb right {accuracy:.0%} of the time.")
show_pair({"Rnn": plain})


# %% [markdown]
# The rule could hardly be simpler, and the RNN has not found it. To change one thing at a time, this lesson
# goes back to one direction, and changes only the cell.
#
# ## A memory with gates
#
# Beside its state $h_t$, an LSTM keeps a **memory cell** $c_t$ of the same size. Three **gates** control it.
# A gate is a vector of numbers between 0 (shut) and 1 (open), made by the sigmoid
# $\sigma(z) = 1 / (1 + e^{-z})$ from the word's vector $x_t$ and the old state. With $\odot$ for multiplying
# unit by unit, the six equations are:
#
# $$\begin{aligned}
# i_t &= \sigma(W_i x_t + U_i h_{t-1} + b_i) && \text{input gate: how much to write} \\
# f_t &= \sigma(W_f x_t + U_f h_{t-1} + b_f) && \text{forget gate: how much to keep} \\
# g_t &= \tanh(W_g x_t + U_g h_{t-1} + b_g) && \text{candidate: what to write} \\
# o_t &= \sigma(W_o x_t + U_o h_{t-1} + b_o) && \text{output gate: how much to show} \\
# c_t &= f_t \odot c_{t-1} + i_t \odot g_t && \text{the new memory} \\
# h_t &= o_t \odot \tanh(c_t) && \text{the new state}
# \end{aligned}$$
#
# Each of the first four lines has its own matrices $W$ and $U$ and its own bias $b$. The **candidate** (no
# relation of a word's candidate tags) is exactly the plain RNN's new state; everything else decides what to
# do with it. Despite its name, the forget gate *keeps* at 1 and forgets at 0. Tags are read from $h_t$ as
# before.
#
# ### Why gradients last
#
# In the plain RNN, each step back multiplies the gradient by a matrix and by the slope of $\tanh$. The fifth
# equation offers another route. Along it, a step back from $c_t$ to $c_{t-1}$ multiplies by $f_t$ and by
# nothing else, so $k$ steps multiply by
#
# $$f_t \odot f_{t-1} \odot \dots \odot f_{t-k+1}.$$
#
# A unit whose forget gate stays near 1 passes its gradient back almost whole. The gate is learned, so each
# unit can learn how long to remember.
#
# ## From scratch
#
# We replace lesson 7's `Rnn`, and nothing else. The four matrices $W$ are stacked into one, and likewise $U$
# and $b$, in torch's order $i, f, g, o$; `chunk` cuts the result into four again.
#
# One detail matters. With $b_f$ near zero, an untrained forget gate is near one half, and the gradient halves
# at each word before anything can be learned. So $b_f$ starts at 2, and the cell begins by keeping.


# %% tags=["blank", "reused"]
class Lstm(nn.Module):
    def __init__(self, d, m):
        super().__init__()
        self.size, self.W, self.U = m, nn.Linear(d, 4 * m), nn.Linear(m, 4 * m, bias=False)
        nn.init.constant_(self.W.bias[m : 2 * m], 2)

    def forward(self, x, mask):
        """Return the states h (position, sentence, m). On padding, both c and h are 0."""
        h = c = torch.zeros(x.shape[1], self.size)
        states = []
        for Wx, real in zip(self.W(x), mask[:, :, None]):
            i, f, g, o = (Wx + self.U(h)).chunk(4, dim=1)
            c = real * (f.sigmoid() * c + i.sigmoid() * g.tanh())
            h = o.sigmoid() * c.tanh()
            states.append(h)
        return torch.stack(states)


# %% tags=["check"]
torch.manual_seed(0)
toy, theirs = Lstm(2, 3), nn.LSTM(2, 3)
same = toy.W.weight, toy.U.weight, toy.W.bias, torch.zeros(12)
theirs.load_state_dict(dict(zip(theirs.state_dict(), same)))
x, mask = torch.randn(4, 2, 2), torch.arange(4)[:, None] >= torch.tensor([0, 2])
assert torch.allclose(toy(x, mask)[:, 0], theirs(x[:, 0])[0], atol=1e-6), "It differs from torch's nn.LSTM."
assert torch.allclose(toy(x, mask)[2:, 1], theirs(x[2:, 1])[0], atol=1e-6), "Padding must leave c at 0."

# %% [markdown]
# That equals torch's `nn.LSTM`.
#
# ## Experiment: the made-up language again
#
# We expect both cells to manage a short gap, and only the LSTM a long one. Luck plays a part, so each is
# trained from three random starts.

# %%
GAPS, CELLS = [1, 6, 12], {"rnn": lesson7.Rnn, "lstm": Lstm}
runs = {name: [[memory_test(CELLS[name], gap, seed) for seed in range(3)] for gap in GAPS] for name in CELLS}

# %% tags=["hide-input"]
accuracies = {name: np.array([[share for _, share in row] for row in rows]) for name, rows in runs.items()}
assert min(accuracies["rnn"][0].mean(), accuracies["lstm"][0].mean()) > 0.8
assert (
    accuracies["lstm"][-1].max() > 0.95 and accuracies["lstm"][-1].mean() > accuracies["rnn"][-1].mean() + 0.1
)

fig, ax = display.figure(height=3.2)
for name, shift, fill in zip(runs, [-0.22, 0.08], ["white", display.colour("lstm")]):
    places = np.arange(len(GAPS))[:, None] + shift + np.linspace(0, 0.14, 3)
    style = {"marker": display.marker(name), "facecolor": fill, "edgecolor": display.colour(name)}
    ax.scatter(places, 100 * accuracies[name], label=name, **style)
ax.axhline(50, color="#888888", linestyle="--", label="no memory", zorder=0.6)
ax.set(xticks=range(len(GAPS)), xticklabels=GAPS, xlabel="Words between the clue and the verb")
ax.set(ylabel="Accuracy on the verb,\nnew sentences (%)", ylim=(40, 105))
ax.legend(loc="center left")
display.show(
    fig,
    alt="One dot per training run, at three gaps. Both cells learn the shortest gap. At the longest, the "
    "LSTM's runs score higher than the RNN's.",
)

# %% [markdown]
# Each dot is one run. At the longest gap the LSTM learns the rule from the same training. That is a fact
# about *learning*: the last exercise of lesson 7 built a plain cell that remembers for ever, but a fading
# gradient has trouble finding it. Here are the opening sentences under the best run of each.

# %% tags=["hide-input"]
show_pair({CELLS[name].__name__: max(rows[-1], key=lambda run: run[1])[0] for name, rows in runs.items()})

# %% [markdown]
# ## Real text
#
# Now the same cell on the real corpus, beside the library's. These networks read forwards only, so compare
# them with `rnn`.

# %%
torch.manual_seed(0)
ours = lesson7.on_dev(lesson7.train(lesson7.Network(Lstm(lesson7.D, 48))))
lstm = study.train(pt.make_tagger("lstm"), corpus)
rnn, birnn = study.cached("rnn", corpus), study.cached("birnn", corpus)
display.score_table({"ours": ours, "lstm": lstm, "rnn": rnn}, corpus.dev)

# %% tags=["hide-cell"]
dev = pt.evaluate(lstm, corpus.dev)
assert dev.accuracy - 0.025 < ours.accuracy < dev.accuracy
assert abs(dev.accuracy - pt.evaluate(rnn, corpus.dev).accuracy) < 0.008

# %% [markdown]
# Ours trails the library's for the reasons of lesson 7: it is smaller, trains for less long, and has a
# simpler encoder. The surprise is how close `lstm` is to `rnn`. Let us see whether its memory is in use.
#
# ## Look inside: gates along a sentence
#
# We draw the three gates of twelve of the library's units: the six that keep most, on average, and the six
# that keep least.

# %% tags=["hide-cell"]
words = ["The", "can", ",", "which", "we", "opened", "today", ",", "has", "a", "new", "lid", "."]
W, U, b_input, b_state = (weights.detach().cpu() for weights in lstm.network_.context.cells[0].parameters())
xs, copied = torch.tensor(lstm.word_vectors(words)), Lstm(W.shape[1], U.shape[1]).requires_grad_(False)
copied.load_state_dict({"W.weight": W, "W.bias": b_input + b_state, "U.weight": U})
hs = copied(xs[:, None], torch.ones(len(words), 1))[:, 0]
assert np.allclose(hs, lstm.states(words), atol=0.02)  # Our layer is the library's.
before = torch.cat([torch.zeros_like(hs[:1]), hs[:-1]])
inside = dict(zip("ifgo", np.split((copied.W(xs) + copied.U(before)).sigmoid().numpy(), 4, axis=1)))

# %% tags=["hide-input"]
by_keeping = np.argsort(-inside["f"].mean(axis=0))
shown = [*by_keeping[:6], *by_keeping[-6:]]
assert inside["f"][:, shown[:6]].mean() > inside["f"][:, shown[6:]].mean() + 0.3

fig, axes = display.figure(width=8.5, height=3.8, ncols=3, sharey=True)
for ax, gate, title in zip(axes, "fio", ["Forget gate (1 keeps)", "Input gate", "Output gate"]):
    image = ax.imshow(inside[gate][:, shown], vmin=0, vmax=1, aspect="auto")
    ax.axvline(5.5, color="white", linewidth=3)
    ax.set(title=title, xticks=[2.5, 8.5], xticklabels=["keep most", "keep least"], xlabel="Units")
    ax.grid(False)
axes[0].set(yticks=range(len(words)), yticklabels=words, ylabel="Word, read downwards")
fig.colorbar(image, ax=axes, label="Gate value")
display.show(
    fig,
    alt="Heat maps of three gates for twelve units along a sentence. Some units' forget gates stay high and "
    "others' stay low, and all three gates change from word to word.",
)

# %% [markdown]
# The units have divided the work. Some keep most of their memory from word to word, while others wipe it and
# so describe only the latest word. The gates also change down each column: what is kept depends on the word.
#
# ## Look inside: how far does a gradient travel?
#
# We ask how much the state at the 30th word of a dev sentence depends on each earlier word's vector. This
# time torch does the walk back for us. Each curve is scaled to start at 1.

# %% tags=["hide-input"]
long_ones = [[word for word, _ in sentence[:30]] for sentence in corpus.dev if len(sentence) >= 30]


def reach(tagger):
    xs = torch.tensor(
        np.stack([tagger.word_vectors(words) for words in long_ones], axis=1), requires_grad=True
    )
    states, _ = copy.deepcopy(tagger.network_.context.cells[0]).cpu()(xs)
    states[-1].sum().backward()
    norms = np.median(np.linalg.norm(xs.grad.double(), axis=2), axis=1)[::-1]
    return norms / norms[0]


reaches = {"rnn": reach(rnn), "lstm": reach(lstm)}
assert reaches["lstm"][20] > 100 * reaches["rnn"][20] and reaches["lstm"][20] < 0.1

# %% tags=["hide-input"]
fig, ax = display.figure()
for (name, norms), style in zip(reaches.items(), ["--", "-"]):
    ax.semilogy(norms, color=display.colour(name), linestyle=style)
ax.set(xlabel="Words back from the last", ylabel="Relative gradient norm (median, dev)", xlim=(0, 33))
display.label_ends(ax, {name: (29, norms[-1]) for name, norms in reaches.items()})
display.show(
    fig,
    alt="Gradient norm against distance on a logarithmic scale. The plain RNN's line falls steeply; the "
    "LSTM's falls far more slowly.",
)

# %% [markdown]
# The LSTM's gradient fades too, but twenty words back it is over a hundred times the RNN's.
#
# ## The test score
#
# The 95% interval is made as in the last lesson.

# %% tags=["hide-input"]
gain = paired(*(pt.evaluate(tagger, corpus.test) for tagger in (lstm, rnn)), corpus.documents.get("test"))
assert abs(gain.difference) < 0.007
print(
    f"lstm minus rnn: {100 * gain.difference:+.2f} points ({100 * gain.low:+.2f} to {100 * gain.high:+.2f})"
)
assert pt.evaluate(lstm, corpus.test).accuracy < pt.evaluate(birnn, corpus.test).accuracy
display.score_table([rnn, lstm, birnn], corpus.test)

# %% tags=["nbval-check-output"]
study.check(lstm, corpus)

# %% [markdown]
# Textbooks present gates as a great advance, and on the made-up task they are one. On real tags the two cells
# are within a fraction of a point, and the plain cell reading both ways beats both. For tagging, the next
# word is worth more than a long memory.
#
# ## What is still wrong

# %%
display.confusions(dev, n=6)

# %%
display.examples(fixed_by(dev, pt.evaluate(birnn, corpus.dev)), corpus.dev, [lstm, birnn])

# %% [markdown]
# The BiRNN gets these right, with its poorer memory and its view of what follows. Nothing stops us from
# having both, and that is the next lesson.
#
# ## Takeaways
#
# - An LSTM adds to its memory instead of rewriting it, and gates decide what is kept, written and shown.
# - Gradients travel much further along that memory than through a plain cell.
# - Few tags depend on distant words, so a tagger gains little from it.
#
# ## Exercises
#
# 1. How many weights does the LSTM's cell have, for $d$ numbers per word and $m$ units? Compare it with the
#    plain cell.
# 2. In a copy of the trained tagger, force the forget gate to 0, so that the memory is wiped at every word.
#    How much accuracy goes? Can any context still get through?
# 3. Set the weights of a one-unit `nn.LSTM` so that its memory counts open brackets. Let $x_t$ be 1 for `(`,
#    −1 for `)` and 0 otherwise.

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Four blocks, each with an $m \times d$ matrix, an $m \times m$ matrix and a bias of $m$ numbers: four times
# the plain cell.

# %% tags=["solution"]
d, m = 7, 10
sizes = {name: sum(weights.numel() for weights in cell(d, m).parameters()) for name, cell in CELLS.items()}
assert sizes["lstm"] == 4 * sizes["rnn"] == 4 * (m * d + m * m + m)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# Accuracy falls, but context survives, because the gates and the candidate still read $h_{t-1}$. What is left
# is much like a plain RNN.

# %% tags=["solution"]
forgetful = copy.deepcopy(lstm)
units = lstm.hidden_size
forgetful.network_.context.cells[0].bias_ih_l0.data[units : 2 * units] = -100
assert 0.85 < pt.evaluate(forgetful, corpus.dev).accuracy < dev.accuracy
assert not np.allclose(forgetful.states(["a", "can"])[1], forgetful.states(["we", "can"])[1], atol=0.01)
display.score_table({"lstm": lstm, "forget gate shut": forgetful}, corpus.dev)

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# With $i_t = f_t = 1$ the memory is a running sum. Unlike a plain cell's state, it is not squeezed between −1
# and 1, so one unit can count as high as it needs.

# %% tags=["solution"]
counter = nn.LSTM(input_size=1, hidden_size=1).requires_grad_(False)
for weights in counter.parameters():
    weights.zero_()
counter.bias_ih_l0[:2] = 20  # The input and forget gates are always open.
counter.weight_ih_l0[2] = 20  # The candidate is 1, -1 or 0.
steps = torch.tensor([[1.0], [0], [1], [1], [-1], [0], [-1], [-1]])
memories = [counter(steps[: t + 1])[1][1].item() for t in range(len(steps))]
assert np.allclose(memories, steps.flatten().cumsum(dim=0), atol=1e-4)

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("bengio1994", "hochreiter1997", "gers2000")

# %% [markdown]
# # Gated recurrent units: doing with less
#
# The LSTM has three gates and two kinds of state, and four times the weights of a plain cell. The **gated
# recurrent unit** (GRU) keeps the idea and drops the separate memory and one gate. Is anything lost, and how
# much is saved?
#
# The library's code is in [`word_networks.py`](../postag_lib/taggers/neural/word_networks.py).

# %%
import copy
import time

import numpy as np
import pandas as pd
import torch
from torch import nn

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import paired
from postag_lib.study.notebooks.reuse import code_of
from postag_lib.taggers.neural.context import ResetBeforeGRU

lesson9 = code_of("09_lstm")  # What we wrote there, and in lesson 7.
lesson7, corpus = lesson9.lesson7, lesson9.corpus

# %% tags=["hide-input"]
nodes = {
    "old h": (0, 3.6, "$h_{t-1}$", "text"),
    "x": (0, -0.7, "$x_t$", "text"),
    "r": (2.2, 1, "$r_t$", "box"),
    "consult": (2.2, 2.2, r"$\odot$", "circle"),
    "n": (3.9, 2.2, "$n_t$", "box"),
    "z": (6.9, 1, "$z_t$", "box"),
    "rest": (5.4, 1, "$1 - z_t$", "text"),
    "write": (5.4, 2.2, r"$\odot$", "circle"),
    "keep": (6.9, 3.6, r"$\odot$", "circle"),
    "add": (8, 2.2, "$+$", "circle"),
    "h": (9.2, 2.2, "$h_t$", "text"),
    "reset": (2.95, 1, "reset", "note"),
    "update": (7.7, 1, "update", "note"),
    "candidate": (3.9, 2.68, "candidate", "note"),
}
arrows = [("old h", "keep"), ((2.2, 3.6), "consult"), ("r", "consult"), ("consult", "n"), ("n", "write")]
arrows += [("z", "rest"), ("rest", "write"), ("z", "keep"), ("write", "add"), ("keep", (8, 3.6), "add")]
arrows += [("add", "h"), ((1, 3.6), (1, 1), "r"), ((1, 1), (1, 0.1), (6.2, 0.1), "z")]
arrows += [("x", (nodes[name][0], -0.7), name) for name in "rnz"]
display.show(
    display.diagram(nodes, arrows),
    alt="The GRU's cell. The old state and the word feed the gates r and z. The candidate n reads the word, "
    "and the old state times r. The new state is the old one times z, plus the candidate times 1 minus z.",
)


# %% [markdown]
# This is one step of a GRU; lines that cross do not join. Where the LSTM had a memory along the top, the
# state itself now makes that journey.
#
# ## What the LSTM's memory costs
#
# Lesson 9 made up a language in which a verb's tag depends on a word twelve adverbs back. Here are the two
# cells on that task, from three random starts each, with their sizes. One is cheap, and the other remembers.
# Can a cell remember for less?


# %% tags=["hide-input"]
def trial(cell):
    runs = [lesson9.memory_test(cell, 12, seed) for seed in range(3)]
    weights = sum(each.numel() for each in runs[0][0].context.parameters())
    return {"weights in the cell": weights, "mean accuracy": np.mean([share for _, share in runs])}


trials = {"Rnn": trial(lesson7.Rnn), "Lstm": trial(lesson9.Lstm)}
assert trials["Lstm"]["mean accuracy"] > trials["Rnn"]["mean accuracy"] + 0.1
display.table(pd.DataFrame.from_dict(trials, "index"))


# %% [markdown]
# ## Two gates, one state
#
# As before, $x_t$ is the word's vector and $h_t$ the state; $\sigma$ is the sigmoid, which gives numbers
# between 0 and 1, and $\odot$ multiplies unit by unit. Each $W$ and $U$ is a learned matrix, and each $b$ a
# bias.
#
# $$\begin{aligned}
# r_t &= \sigma(W_r x_t + U_r h_{t-1} + b_r) && \text{reset gate: how much of the past to consult} \\
# z_t &= \sigma(W_z x_t + U_z h_{t-1} + b_z) && \text{update gate: how much of the past to keep} \\
# n_t &= \tanh\big(W_n x_t + b_n + U_n (r_t \odot h_{t-1}) + b'_n\big) && \text{candidate} \\
# h_t &= z_t \odot h_{t-1} + (1 - z_t) \odot n_t && \text{the new state}
# \end{aligned}$$
#
# The last line blends the old state with the candidate. The **update gate** does the work of two of the
# LSTM's: $z_t$ is the forget gate, and $1 - z_t$ the input gate, so a unit can write only as much as it
# forgets. With $z_t$ near 1 the state is copied, and the gradient passes back whole. There is no output gate:
# the whole state is always on show. The **reset gate** lets the candidate ignore the past without erasing it.
#
# ### Two versions
#
# The candidate above, and in the diagram, is that of the GRU's authors, Cho and others (2014): it resets the
# state *before* the recurrent matrix $U_n$. torch resets *after* it:
#
# $$n_t = \tanh\big(W_n x_t + b_n + r_t \odot (U_n h_{t-1} + b'_n)\big).$$
#
# Now no product with $h_{t-1}$ has to wait for a gate, so all three can be one multiplication, which is
# quicker. It also explains the second bias $b'_n$, which here cannot be merged with the first. The library
# offers both, as `reset="before"` and `reset="after"`, the default.
#
# ## From scratch
#
# Again only the cell changes. The blocks of weights are stacked in torch's order, $r, z, n$, and the two
# versions differ in one line. As with the LSTM's forget gate, we start the update gate's bias high, so that
# the cell begins by keeping.


# %% tags=["blank"]
class Gru(nn.Module):
    def __init__(self, d, m, reset="after"):
        super().__init__()
        self.size, self.reset, self.W = m, reset, nn.Linear(d, 3 * m)
        self.U_rz, self.U_n = nn.Linear(m, 2 * m, bias=False), nn.Linear(m, m)  # U_n holds b'.
        nn.init.constant_(self.W.bias[m : 2 * m], 2)

    def forward(self, x, mask):
        """Return the states (position, sentence, m), resetting "before" or "after". They are 0 on padding."""
        h, states = torch.zeros(x.shape[1], self.size), []
        for Wx, real in zip(self.W(x), mask[:, :, None]):
            W_rz_x, W_n_x = Wx.split(2 * self.size, dim=1)
            r, z = (W_rz_x + self.U_rz(h)).sigmoid().chunk(2, dim=1)
            past = self.U_n(r * h) if self.reset == "before" else r * self.U_n(h)
            h = real * (z * h + (1 - z) * torch.tanh(W_n_x + past))
            states.append(h)
        return torch.stack(states)


# %% tags=["check"]
torch.manual_seed(0)
x, mask = torch.randn(4, 2, 2), torch.arange(4)[:, None] < torch.tensor([4, 2])
for reset, theirs in ("after", nn.GRU(2, 3)), ("before", ResetBeforeGRU(2, 3)):
    toy = Gru(2, 3, reset)
    U, b_state = torch.cat([toy.U_rz.weight, toy.U_n.weight]), torch.cat([torch.zeros(6), toy.U_n.bias])
    theirs.load_state_dict(dict(zip(theirs.state_dict(), [toy.W.weight, U, toy.W.bias, b_state])))
    assert torch.allclose(toy(x, mask), theirs(x)[0] * mask[:, :, None], atol=1e-6), f"{reset!r} is wrong."

# %% [markdown]
# Our "after" equals torch's `nn.GRU`, and our "before" the library's. They are different functions, so
# weights trained for one must not be loaded into the other. Now the opening task.

# %% tags=["hide-input"]
trials["Gru"] = trial(Gru)
assert trials["Gru"]["mean accuracy"] > 0.8
assert trials["Gru"]["weights in the cell"] < 0.76 * trials["Lstm"]["weights in the cell"]
display.table(pd.DataFrame.from_dict(trials, "index"))

# %% [markdown]
# The GRU remembers too, with a quarter fewer weights.
#
# ## Real text
#
# In the library, `gru` reads forwards, and `bigru` both ways.

# %%
torch.manual_seed(0)
ours = lesson7.on_dev(lesson7.train(lesson7.Network(Gru(lesson7.D, 48))))
gru, bigru = (study.train(pt.make_tagger(name), corpus) for name in ("gru", "bigru"))
lstm, birnn, bilstm = (study.cached(name, corpus) for name in ("lstm", "birnn", "bilstm"))
display.score_table({"ours": ours, "gru": gru, "lstm": lstm, "bigru": bigru, "bilstm": bilstm}, corpus.dev)

# %% tags=["hide-cell"]
assert 0 < pt.evaluate(gru, corpus.dev).accuracy - ours.accuracy < 0.025

# %% [markdown]
# Ours reads forwards, and trails `gru` as our other networks trailed the library's: it is smaller, trains for
# less long, and has a simpler encoder.
#
# ## Look inside: how long does each unit remember?
#
# A unit that keeps a share $z$ of its state at each word holds on to it for about $1 / (1 - z)$ words. We
# average each unit's update gate in `gru` over a hundred dev sentences.

# %% tags=["hide-input"]
weights = gru.network_.context.cells[0].parameters()
W_z, U_z, b_z, b_state = (each.detach().cpu().chunk(3)[1].numpy() for each in weights)


def update_gates(words):
    before = np.vstack([np.zeros(len(b_z)), gru.states(words)[:-1]])
    return 1 / (1 + np.exp(-(gru.word_vectors(words) @ W_z.T + before @ U_z.T + b_z + b_state)))


kept = np.vstack([update_gates([word for word, _ in s]) for s in corpus.dev[:100]]).mean(axis=0)
spans = np.sort(1 / (1 - kept))
assert np.median(spans) < 3 and spans[-1] > 2 * np.median(spans)

fig, ax = display.figure(height=3.2)
ax.bar(range(1, len(spans) + 1), spans, color=display.colour("gru"))
ax.set(xlabel="Units, from the shortest memory to the longest", ylabel="Words remembered (dev)")
display.show(
    fig,
    alt="A bar for each GRU unit, showing how many words it remembers. Most bars are short, and a few at the "
    "right are several times as tall.",
)

# %% [markdown]
# Most units hold on for no more than two or three words, and a few for longer. Free to choose, the network
# has spent most of its state on the nearest words.
#
# ## Experiment: what does each cell cost?
#
# Three blocks of weights in place of four should save a quarter. We count the weights, and time one epoch on
# 20,000 tokens. The times come from whatever machine ran this notebook: compare them only with each other.

# %% tags=["hide-input"]
timed_text = study.subset(corpus, tokens=20_000).train


def cost(tagger):
    start = time.process_time()
    tagger.clone().set_params(epochs=1, batch_tokens=200).fit(timed_text)
    return {
        "processor seconds": time.process_time() - start,
        "weights in the cells": sum(weights.numel() for weights in tagger.network_.context.parameters()),
        "weights in all": tagger.n_parameters_,
        "dev accuracy": pt.evaluate(tagger, corpus.dev).accuracy,
    }


costs = pd.DataFrame.from_dict({t.name: cost(t) for t in (gru, lstm, birnn, bigru, bilstm)}, "index")
assert 4 * costs.loc["bigru", "weights in the cells"] == 3 * costs.loc["bilstm", "weights in the cells"]
assert costs.loc["bigru", "weights in all"] > 0.95 * costs.loc["bilstm", "weights in all"]
display.table(costs)

# %% tags=["hide-input"]
accuracy = costs["dev accuracy"]
assert accuracy[["birnn", "bigru", "bilstm"]].min() > accuracy[["gru", "lstm"]].max()
points = {
    name: (row["weights in the cells"] / 1000, 100 * row["dev accuracy"]) for name, row in costs.iterrows()
}
fig, ax = display.figure()
for name, point in points.items():
    ax.scatter(*point, color=display.colour(name), marker=display.marker(name), s=50)
ax.set(xlabel="Weights in the cells (thousands)", ylabel="Dev accuracy (%)", xlim=(0, None))
ax.margins(y=0.2)
display.label_points(ax, points)
display.show(
    fig,
    alt="Dev accuracy against the size of the cells for five networks. The three two-way networks lie "
    "above the two one-way networks, whatever their size.",
)

# %% [markdown]
# The GRU's cells are exactly a quarter smaller. The whole tagger shrinks far less, because most of its
# weights are word vectors, and the time spent on those is not saved either. For accuracy, the number of
# directions matters more than the cell.
#
# ## The test score

# %%
display.score_table([lstm, gru, bilstm, bigru], corpus.test)

# %% tags=["hide-input"]
rows = {}
for first, second in [(gru, lstm), (bigru, bilstm)]:
    gain = paired(
        pt.evaluate(first, corpus.test), pt.evaluate(second, corpus.test), corpus.documents.get("test")
    )
    assert abs(gain.difference) < 0.005
    rows[f"{first.name} minus {second.name}"] = gain.difference, gain.low, gain.high
columns = ["Difference", "95% interval from", "to"]
display.table(pd.DataFrame.from_dict(rows, "index", columns=columns), percent=columns)

# %% tags=["nbval-check-output"]
study.check([gru, bigru], corpus)

# %% [markdown]
# In one direction or in two, the GRU is within half a point of the LSTM. Training again from another random
# start moves each score a little as well, which these intervals do not include.
#
# ## What is still wrong

# %%
dev = pt.evaluate(bigru, corpus.dev)
display.confusions(dev, n=6)

# %% tags=["hide-input"]
shared = sorted(set(dev.mistakes()) & set(pt.evaluate(bilstm, corpus.dev).mistakes()))
assert len(shared) > len(dev.mistakes()) / 2
print(f"The BiLSTM makes {len(shared)} of the BiGRU's {len(dev.mistakes())} dev mistakes too.")
display.examples([m for m in shared if m.unknown and m.word.islower()], corpus.dev, [bigru, bilstm])

# %% [markdown]
# Most mistakes are common to both networks, so yet another cell is unlikely to mend them. The three above are
# words that training never had. What is missing is knowledge of words, and the next lesson gets it from text
# that nobody has tagged.
#
# ## Takeaways
#
# - A GRU blends its old state with a candidate, under an update gate and a reset gate. It has no separate
#   memory.
# - There are two GRUs, which reset before or after the recurrent matrix. Say which you use.
# - It tags about as well as the LSTM with cells a quarter smaller, a modest saving in a whole tagger.
#
# ## Exercises
#
# 1. Does the place of the reset gate matter to accuracy? Train our other version.
# 2. Which gate values turn a GRU into the cell of lesson 7? Force them, and compare with our `Rnn`, given the
#    candidate's weights.
# 3. For which $U_n$ and $b'_n$ do the two GRUs compute the same thing?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Hardly. The versions are different functions, but training finds good weights for either.

# %% tags=["solution"]
torch.manual_seed(0)
before = lesson7.on_dev(lesson7.train(lesson7.Network(Gru(lesson7.D, 48, reset="before"))))
assert abs(ours.accuracy - before.accuracy) < 0.008
display.score_table({"reset after": ours, "reset before": before}, corpus.dev)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# With $r_t = 1$ and $z_t = 0$, the new state is the candidate, and the candidate sees the whole past.

# %% tags=["solution"]
forced, plain = Gru(2, 3).requires_grad_(False), lesson7.Rnn(2, 3)
forced.W.bias[:3], forced.W.bias[3:6] = 50, -50
W, U, b = forced.W.weight[6:], forced.U_n.weight, forced.W.bias[6:] + forced.U_n.bias
plain.load_state_dict({"W.weight": W, "W.bias": b, "U.weight": U})
assert torch.allclose(forced(x, mask), plain(x, mask), atol=1e-6)

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# When $b'_n = 0$ and $U_n$ is diagonal, so that no unit reads another. In general, "before" chooses which old
# units may *speak*, and "after" chooses which new units may *listen*.

# %% tags=["solution"]
diagonal = Gru(2, 3, "after").requires_grad_(False)
diagonal.U_n.weight *= torch.eye(3)
diagonal.U_n.bias.zero_()
other = copy.deepcopy(diagonal)
other.reset = "before"
assert torch.allclose(diagonal(x, mask), other(x, mask), atol=1e-6)

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("cho2014", "chung2014")

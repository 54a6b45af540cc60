# %% [markdown]
# # Recurrent networks: state as memory
#
# The feed-forward tagger of the last lesson reads a window of five words, and nothing outside the window can
# sway it. A **recurrent neural network** (RNN) has no window: it reads the sentence a word at a time and
# keeps a running summary. How far back does that summary really reach?
#
# We build the whole tagger in **torch**, the library that most networks are written with, and lessons 8 to 11
# each change a few of its lines. The library's tagger is in
# [`word_networks.py`](../postag_lib/taggers/neural/word_networks.py).

# %% tags=["reused"]
from collections import Counter

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import fixed_by, score

torch.set_num_threads(1)  # On networks this small, threads only wait for each other.
corpus = pt.load_corpus("penn")  # Each of its sentences is a list of (word, tag) pairs.

# %% tags=["hide-input"]
nodes, arrows = {"h0": (0.3, 1.3, "$h_0$", "text")}, []
for t, (word, tag) in enumerate([("We", "PRP"), ("can", "MD"), ("open", "VB"), ("it", "PRP")], 1):
    at = 1.8 * t
    nodes[f"x{t}"], nodes[word] = (at, 0, f"$x_{t}$", "text"), (at, -0.4, word, "note")
    nodes[f"h{t}"] = at, 1.3, f"$h_{t}$", "box"
    nodes[f"p{t}"], nodes[f"tag{t}"] = (at, 2.6, f"$p_{t}$", "text"), (at, 3, tag, "note")
    for name, x, y in ("W", at + 0.25, 0.6), ("U", at - 0.85, 1.52), ("V", at + 0.25, 1.9):
        nodes[f"{name}{t}"] = x, y, f"${name}$", "text"
    arrows += [(f"x{t}", f"h{t}"), (f"h{t - 1}", f"h{t}"), (f"h{t}", f"p{t}")]
display.show(
    display.diagram(nodes, arrows),
    alt="An RNN unrolled over 'We can open it'. Each word x feeds a state h through W. Each state feeds the "
    "next through U, and its tag's probabilities p through V. The same three matrices appear at every word.",
)

# %% [markdown]
# Words enter at the bottom and tags leave at the top. Every path from an early word to a later tag runs
# through the middle row, the summary.
#
# ## Where the window fails
#
# The form of an English verb often depends on an earlier **auxiliary** verb. After *has* or *was* comes a
# past participle (`VBN`), and after *will*, as after *to*, a base form (`VB`). Here is a verb that `mlp` gets
# wrong, with such a cue just outside its window.

# %% tags=["hide-input"]
mlp = study.cached("mlp", corpus)
CUES = {"VBN": {"has", "have", "had", "is", "are", "was", "were", "be"}, "VB": {"to", "will", "would"}}


def cue_is_out_of_sight(mistake):
    before = [word for word, _ in corpus.dev[mistake.sentence][: mistake.position]]
    cues = CUES.get(mistake.gold, set())
    return bool(cues & set(before[-8:])) and not cues & set(before[-mlp.window :])


too_far = [mistake for mistake in pt.evaluate(mlp, corpus.dev).mistakes() if cue_is_out_of_sight(mistake)]
assert too_far
display.examples(too_far, corpus.dev, mlp, n=1)


# %% [markdown]
# A wider window would only move the edge. It would also need separate weights for every place in it, so that
# *has* three words back teaches nothing about *has* four words back.
#
# ## State as memory
#
# Writers on networks count the words with $t$, for *time*, so in lessons 7 to 11 $t$ is a position and not a
# tag. Let $x_t$ be the vector that stands for word $t$. The network keeps a second vector, the **hidden
# state** $h_t$, or just *state*, whose numbers are called **units**. (Unlike an HMM's state, it is not one of
# a fixed list.) It starts as $h_0 = 0$, and each word updates it by the **recurrence**
#
# $$h_t = \tanh(W x_t + U h_{t-1} + b).$$
#
# The matrix $W$ reads the word, the matrix $U$ reads the old state, and $b$ is a vector of biases. The
# function $\tanh$ squeezes each unit between −1 and 1. This one step is called a **cell**. The **output
# equation** then gives a probability for every tag:
#
# $$p_t = \operatorname{softmax}(V [h_t; x_t] + c).$$
#
# Here $[h_t; x_t]$ is the two vectors **concatenated**, or joined end to end. $V$ and $c$ turn them into one
# score per tag, and **softmax** exponentiates the scores and divides by their sum. Textbooks, and our
# diagram, pass only $h_t$. We pass the word as well, so that the state need not spend units on copying it.
#
# The weights are **shared**: every position uses the same $W$, $U$ and $V$, so one network fits a sentence of
# any length. Drawing one copy of the cell per word, as above, is called **unrolling**.

# %% [markdown]
# ## The whole tagger
#
# ### A vocabulary
#
# A network reads numbers. A table with one learned vector per word, an **embedding**, would have nothing to
# say about a word that training never saw. So we give each word five *parts*: itself in lower case, its shape
# (a digit? a capital? a hyphen?), and its last one, two and three letters. Each part has an embedding, and
# $x_t$ is their sum. This step, from words to vectors, is called the **encoder**.
#
# The **vocabulary** numbers the parts that training has at least twice. All others share number 0, "unknown".
# Since parts seen once count as unknown, training gets to practise on unknown words.


# %% tags=["reused"]
def parts(word):
    shape = any(map(str.isdigit, word)), word[0].isupper(), "-" in word
    return [word.lower(), shape, *((n, word[-n:].lower()) for n in (1, 2, 3))]


uses = Counter(part for sentence in corpus.train for word, _ in sentence for part in parts(word))
number = {part: i for i, part in enumerate((part for part in uses if uses[part] > 1), 1)}
TAGS = sorted({tag for sentence in corpus.train for _, tag in sentence})

# %%
{part: number.get(part, 0) for part in parts("blorfing")}


# %% [markdown]
# ### Padding and masks
#
# torch computes on **tensors**, its name for arrays, and is quick only when it handles a **batch** of many
# sentences at once. A tensor is rectangular, so short sentences are filled up with zeros, the **padding**. A
# **mask** says which places hold real words. In all our tensors, the first axis is the position and the
# second the sentence.


# %% tags=["reused"]
def padded(sentences):
    """Return the numbers of the parts (position, sentence, part), and the mask (position, sentence)."""
    rows = [torch.tensor([[number.get(part, 0) for part in parts(word)] for word in s]) for s in sentences]
    return pad_sequence(rows), pad_sequence([torch.ones(len(s), dtype=torch.bool) for s in sentences])


# %%
ids, mask = padded([["We", "can", "open", "it"], ["a", "can"]])
ids.shape, mask


# %% [markdown]
# ### The recurrence
#
# A piece of a network is an `nn.Module`. Its `__init__` makes the weights, and calling it runs its `forward`.
# `nn.Linear` is a matrix with a bias, both random at first. Here the words' vectors have $d$ numbers and the
# state has $m$. Each turn of the loop moves all the sentences on by one word. We also multiply the state by
# the mask, to make it zero on padding. That changes nothing yet, since padding comes after the words, but it
# will matter when lesson 8 reads backwards.


# %% tags=["blank", "reused"]
class Rnn(nn.Module):
    def __init__(self, d, m):
        super().__init__()
        self.size, self.W, self.U = m, nn.Linear(d, m), nn.Linear(m, m, bias=False)  # W holds b.

    def forward(self, x, mask):
        """Turn x (position, sentence, d) into states (position, sentence, m), which are 0 on padding."""
        h, states = torch.zeros(x.shape[1], self.size), []
        for Wx, real in zip(self.W(x), mask[:, :, None]):
            h = real * torch.tanh(Wx + self.U(h))
            states.append(h)
        return torch.stack(states)


# %% tags=["check"]
torch.manual_seed(0)
toy, theirs, x = Rnn(2, 3), nn.RNN(2, 3), torch.randn(4, 2, 2)
same = toy.W.weight, toy.U.weight, toy.W.bias, torch.zeros(3)
theirs.load_state_dict(dict(zip(theirs.state_dict(), same)))
assert torch.allclose(toy(x, mask)[mask], theirs(x)[0][mask], atol=1e-6), "It differs from torch's nn.RNN."
assert not toy(x, mask)[~mask].any(), "The state must be zero on padding."

# %% [markdown]
# The folded check shows that this equals torch's ready-made `nn.RNN`.
#
# ### The network
#
# Modules nest. The whole network looks up the parts and adds them, runs a *context* layer such as `Rnn`, and
# applies $V$. It returns the scores before the softmax, which are called **logits**. In training, **dropout**
# sets a random 30% of each $x_t$ to zero, so that the network cannot lean on any one number.
#
# An embedding has 48 numbers, which start random with a standard deviation of 0.1. torch's default is 1, and
# a rare word gets too few updates to outgrow that much noise.

# %% tags=["blank", "reused"]
D = 48  # The size of a word's vector.


class Network(nn.Module):
    def __init__(self, context):
        super().__init__()
        self.embed, self.dropout = nn.Embedding(len(number) + 1, D), nn.Dropout(0.3)
        nn.init.normal_(self.embed.weight, std=0.1)
        self.context, self.V = context, nn.Linear(context.size + D, len(TAGS))  # V holds c.

    def forward(self, ids, mask):
        """Return the logits V [h; x] + c, with the axes position, sentence and tag."""
        x = self.dropout(self.embed(ids).sum(dim=2))
        h = self.context(x, mask)
        return self.V(torch.cat([h, x], dim=2))


# %% tags=["check"]
untrained = Network(Rnn(D, 5)).eval()
logits = untrained(ids, mask)
assert logits.shape == (4, 2, len(TAGS)), "Give a score for each position, sentence and tag."
assert torch.allclose(logits[:2, 1:], untrained(*padded([["a", "can"]])), atol=1e-5), "Padding counts."
assert not torch.allclose(logits[1, 0], logits[1, 1]), "The two uses of can differ only in their states."
assert not torch.equal(logits, untrained.train()(ids, mask)), "Apply the dropout."


# %% [markdown]
# ### The loss and the training loop
#
# Training lowers the **loss**, the mean of $-\log p_t(\text{right tag})$ over a batch, also called the
# **cross-entropy**. Padding must not count, so we pick out the real words with the mask. To waste little time
# on padding, a batch holds 32 sentences of like length.


# %% tags=["reused"]
def batches_of(sentences):
    by_length = sorted(sentences, key=len)
    for start in range(0, len(by_length), 32):
        batch = by_length[start : start + 32]
        gold = pad_sequence([torch.tensor([TAGS.index(tag) for _, tag in s]) for s in batch])
        yield *padded([[word for word, _ in s] for s in batch]), gold


# %% [markdown]
# In lesson 6 we worked out the **gradient**, the slope of the loss along each weight, ourselves. torch
# records every operation, and `backward` works it out for us. Each batch then takes four steps:
#
# 1. Compute the loss.
# 2. Clear the old gradient, since torch adds to it, and find the new one.
# 3. **Clip** it: if its length, or **norm**, is above 1, shrink it to 1.
# 4. Let the **optimiser** move the weights against it. Ours is **Adam**, which divides each weight's step by
#    the usual size of its gradient, so that rare words learn as well as common ones.
#
# An **epoch** is one pass over the batches, in random order. The **learning rate** scales every step. We let
# it fall from 0.015 to zero, so that the weights settle.


# %% tags=["blank", "reused"]
def train(network, sentences=corpus.train, epochs=3, rate=0.015):
    """Train the network with Adam, at a rate that falls to zero, and return it."""
    batches = list(batches_of(sentences))
    optimiser = torch.optim.Adam(network.parameters(), lr=rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, total_iters=epochs * len(batches))
    network.train()  # Switches dropout on.
    for _ in range(epochs):
        for i in torch.randperm(len(batches)):
            ids, mask, gold = batches[i]
            loss = nn.functional.cross_entropy(network(ids, mask)[mask], gold[mask])
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
    return network


# %% tags=["check"]
two = [[("We", "PRP"), ("can", "MD"), ("open", "VB"), ("it", "PRP")], [("a", "DT"), ("can", "NN")]]
p = train(Network(Rnn(D, 16)), two, epochs=100).eval()(ids, mask).softmax(dim=2)
right = [TAGS.index(tag) for sentence in two for _, tag in sentence]
assert p.transpose(0, 1)[mask.T].argmax(dim=1).tolist() == right, "It should learn two sentences by heart."
assert p[~mask][:, 0].max() < 0.5, "It has learned to tag the padding. Leave that out of the loss."


# %% [markdown]
# ### Tagging
#
# There is no search: each word takes the tag with the highest logit. We switch dropout off, tell torch to
# record nothing, and cut the padding away.


# %% tags=["reused"]
@torch.no_grad()
def predict(network, sentences):
    best = network.eval()(*padded(sentences)).argmax(dim=2).T.tolist()
    return [[TAGS[t] for t in row[: len(s)]] for row, s in zip(best, sentences)]


def on_dev(network):
    return score(corpus.dev, predict(network, [[word for word, _ in s] for s in corpus.dev]), corpus.train)


# %% [markdown]
# That is all. We train it with 48 units, which takes a few seconds, and score it beside the library's.

# %%
torch.manual_seed(0)
network = train(Network(Rnn(D, 48)))
ours = on_dev(network)
rnn = study.train(pt.make_tagger("rnn"), corpus)
display.score_table({"ours": ours, "rnn": rnn}, corpus.dev)

# %% tags=["hide-cell"]
dev = pt.evaluate(rnn, corpus.dev)
assert dev.accuracy - 0.02 < ours.accuracy < dev.accuracy

# %% [markdown]
# The library's `rnn` has the same recurrence and the same output equation. It leads by being larger and
# training longer, and in two other ways, which all its recurrent taggers share.
#
# - Its encoder has more parts (first letters, and longer endings), and a **convolution** over the letters.
#   Each letter has a small vector. A *filter* scores every run of five letters and keeps the best score, so
#   it can learn to detect a pattern anywhere in the word.
# - It does more against **overfitting**, or learning the training text by heart. For instance, it keeps the
#   parts seen once, and hides rare parts at random instead.
#
# Here is the opening example again. One mistake, mended or not, proves little, so we also count its kind.

# %% tags=["hide-input"]
mended = [m for m in too_far if dev.predicted[m.sentence][m.position] == m.gold]
assert mended
print(f"The RNN mends {len(mended)} of the {len(too_far)} verbs whose cue was out of the window.")
display.examples(too_far, corpus.dev, [mlp, rnn], n=1)

# %% [markdown]
# And here is a running example that the HMM got right.

# %% tags=["hide-input"]
paint = [
    tuple(token.split("/")) for token in ["We/PRP", "need/VBP", "a/DT", "can/NN", "of/IN", "paint/NN", "./."]
]
assert rnn.vocabulary_["can"]["MD"] > 10 * rnn.vocabulary_["can"]["NN"]
assert rnn.tag_probabilities([word for word, _ in paint])[3]["MD"] > 0.2
print("The tags of “can” in training:", dict(rnn.vocabulary_["can"]))
display.tagged(paint, {"ours": predict(network, [[word for word, _ in paint]])[0], "rnn": rnn})


# %% [markdown]
# The networks take this *can* for a modal (`MD`), as it nearly always is in training. The HMM counted that a
# modal hardly ever follows a determiner. A network learns only what lowers its loss, and the word alone tags
# modals so well that it has little cause to learn that rule. Lesson 10 looks closer.
#
# ## Backpropagation through time
#
# What does `backward` do in a loop? To find how an early state affects a late mistake, the chain rule walks
# back along the unrolled network, which is called **backpropagation through time**. If $g_t$ is the gradient
# with respect to $h_t$, one step back is
#
# $$g_{t-1} = U^\top \big( (1 - h_t^2) \odot g_t \big),$$
#
# where $U^\top$ is $U$ with rows and columns swapped, $\odot$ multiplies unit by unit, and $1 - h_t^2$ is the
# slope of $\tanh$. A shared weight collects a share of gradient from every step; the folded cell checks the
# sum for $U$ against torch's.


# %%
def walk_back(states, U, g):
    """Return the gradient at each state, given the gradient g at the last."""
    gradients = []
    for h in states[::-1]:
        gradients.append(g)
        g = U.T @ ((1 - h**2) * g)
    return np.array(gradients[::-1])


# %% tags=["hide-cell"]
states = toy(x, mask)[:, 0]
states[-1].sum().backward()  # The sum of the last state stands in for a loss.
hs = states.detach().numpy()
gs = walk_back(hs, toy.U.weight.detach().numpy(), np.ones(3))
by_hand = sum(np.outer((1 - hs[t] ** 2) * gs[t], hs[t - 1]) for t in range(1, 4))
assert np.allclose(by_hand, toy.U.weight.grad, atol=1e-6)

# %% [markdown]
# ## Look inside: how far does a gradient travel?
#
# Each step back multiplies the gradient by $U^\top$ and by a slope of at most 1. A long product of factors
# below 1 **vanishes**, and one of factors above 1 **explodes**. We send a gradient of norm 1 back from the
# end of each long dev sentence, with the library's trained $U$ and with that $U$ made larger.

# %% tags=["hide-input"]
long_ones = [[word for word, _ in sentence[:30]] for sentence in corpus.dev if len(sentence) >= 30]
inputs = torch.tensor(np.stack([rnn.word_vectors(words) for words in long_ones], axis=1))
W, U, b_input, b_state = (weights.detach().cpu() for weights in rnn.network_.context.cells[0].parameters())


def states_with(U):
    layer = Rnn(inputs.shape[2], len(U))
    layer.load_state_dict({"W.weight": W, "W.bias": b_input + b_state, "U.weight": U})
    return layer(inputs, torch.ones(inputs.shape[:2])).detach().numpy().swapaxes(0, 1)


def reach(U):
    g = np.ones(len(U)) / np.sqrt(len(U))
    norms = [np.linalg.norm(walk_back(hs, U.numpy(), g), axis=1)[::-1] for hs in states_with(U)]
    return np.median(norms, axis=0)


assert np.allclose(states_with(U)[0], rnn.states(long_ones[0]), atol=0.02)  # Our layer is the library's.
trained, enlarged = reach(U), reach(10 * U)
assert trained[10] < 0.01 and enlarged[-1] > 10

# %% tags=["hide-input"]
fig, ax = display.figure()
ax.semilogy(trained, color=display.colour("rnn"))
ax.semilogy(enlarged, color=display.OKABE_ITO["black"], linestyle="--")
ax.set(xlabel="Words back from the last", ylabel="Gradient norm (median, dev)", xlim=(0, 37))
display.label_ends(ax, {"trained U": (29, trained[-1]), "10 times U": (29, enlarged[-1])})
display.show(
    fig,
    alt="Gradient norm against distance, on a logarithmic scale. With the trained matrix it falls in a "
    "straight line; with the enlarged matrix it rises.",
)


# %% [markdown]
# A straight line on this scale is a constant factor per word. Ten words back, less than a hundredth of the
# gradient is left: a mistake can barely teach the network to remember something so distant. Explosions have
# an easy cure, the clipping in our loop. Vanishing needs a new cell, which lesson 9 builds.
#
# ## Experiment: words alone, or words and their letters?
#
# Let the network see only the first part, the word itself. We expect known words to be little affected, and
# unknown words, which now all look alike, to suffer.


# %%
class WordsAlone(Network):
    def forward(self, ids, mask):
        return super().forward(ids[:, :, :1], mask)


words_alone = on_dev(train(WordsAlone(Rnn(D, 48))))
display.score_table({"words alone": words_alone, "with endings and shape": ours}, corpus.dev)

# %% tags=["hide-cell"]
assert ours.unknown_accuracy > words_alone.unknown_accuracy + 0.2
assert 0 < ours.known_accuracy - words_alone.known_accuracy < 0.07

# %% [markdown]
# Unknown words do suffer most. Known ones lose a few points too, since we treat words seen once as unknown,
# and the capital has gone with the shape.
#
# Nobody told the encoder what *-ing* means; it has learned to place a new word among words that behave like
# it. Here are the nearest training words to some invented ones, by the angle between the library's vectors.

# %% tags=["hide-input"]
known = list(rnn.vocabulary_)
invented = ["blorfing", "blorfed", "Blorfson", "73,219"]
table, queries = (rnn.word_vectors(words) for words in (known, invented))
similarity = queries @ (table / np.linalg.norm(table, axis=1, keepdims=True)).T
nearest = {word: [known[i] for i in np.argsort(-row)[:5]] for word, row in zip(invented, similarity)}
assert sum(word.endswith("ing") for word in nearest["blorfing"]) >= 3
display.table(pd.DataFrame(nearest), index=False)

# %% [markdown]
# ## The test score
#
# The settings are now frozen, so we may look at the test data.

# %%
display.score_table([mlp, rnn], corpus.test)

# %% tags=["hide-cell"]
assert pt.evaluate(rnn, corpus.test).accuracy < pt.evaluate(mlp, corpus.test).accuracy

# %% tags=["nbval-check-output"]
study.check(rnn, corpus)

# %% [markdown]
# Unlimited memory sounds better than a window, yet the RNN scores *below* `mlp`. Its mistakes say why.
#
# ## What is still wrong

# %%
display.confusions(dev, n=6)

# %% tags=["hide-input"]
lost = [m for m in fixed_by(dev, pt.evaluate(mlp, corpus.dev)) if m.gold in ("DT", "WDT", "RB", "JJ")]
assert lost
display.examples(lost, corpus.dev, [rnn, mlp])

# %% [markdown]
# These are determiners, adverbs or adjectives that `mlp` gets right and the RNN does not. Cover everything to
# the right of the marked word and try to tag it yourself: that is all that the RNN has seen. The next lesson
# lets it read on.
#
# ## Takeaways
#
# - An RNN carries a state from word to word, using the same weights at every step.
# - Any network tagger needs a vocabulary, padded batches with masks, a module, a loss and an optimiser.
# - In principle the state reaches back to the first word. In practice the gradient fades within a few words.
# - Word vectors built from letters are what rescue unknown words.
#
# ## Exercises
#
# 1. Train our network with a state of 2 units. Why does so tiny a state not ruin the tagger?
# 2. Write clipping to a norm of 1, and check it against torch's.
# 3. Choose weights for an RNN of one unit that is positive inside brackets and negative after they close,
#    however many words pass. Let $x_t$ be 1 for `(`, −1 for `)` and 0 for any other word.

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# The output equation sees $x_t$ directly, and the word alone settles most tags.

# %% tags=["solution"]
tiny = on_dev(train(Network(Rnn(D, 2))))
assert tiny.accuracy > 0.88
display.score_table({"2 units": tiny, "48 units": ours}, corpus.dev)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# Dividing all the numbers by one factor keeps the direction and limits only the size of the step.

# %% tags=["solution"]
(100 * toy(x, mask).sum()).backward()
raw = torch.cat([weights.grad.flatten() for weights in toy.parameters()])
clipped = raw / max(1, raw.norm())

nn.utils.clip_grad_norm_(toy.parameters(), 1)
assert torch.allclose(clipped, torch.cat([weights.grad.flatten() for weights in toy.parameters()]), atol=1e-6)

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# With $U = 3$ the unit holds itself near 1 or −1, and $W = 6$ is enough to flip it. So an RNN *can* remember
# for ever. But $\tanh$ is flat there, and the last line shows that no gradient gets back to the bracket. The
# difficulty lies in learning a long memory, not in having one.

# %% tags=["solution"]
latch = [0.0]
for bracket in [1] + [0] * 100 + [-1] + [0] * 100:
    latch.append(np.tanh(6 * bracket + 3 * latch[-1]))
inside, after = np.array(latch[1:102]), np.array(latch[102:])
assert (inside > 0.9).all() and (after < -0.9).all()
assert abs(walk_back(inside[:, None], np.array([[3]]), np.ones(1))[0, 0]) < 1e-100

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("elman1990", "werbos1990", "kingma2015")

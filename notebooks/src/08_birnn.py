# %% [markdown]
# # Bidirectional networks: reading both ways
#
# An RNN tags each word before it has read the next. But we are given the whole sentence, so there is no need
# to guess. How much does the rest of the sentence help, which tags need it, and how far ahead must one look?
#
# The library's code is in [`word_networks.py`](../postag_lib/taggers/neural/word_networks.py).

# %% tags=["reused"]
import copy
from collections import Counter

import numpy as np
import pandas as pd
import torch
from IPython.display import display as show
from torch import nn

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import fixed_by, paired
from postag_lib.study.notebooks.reuse import code_of

# %%
corpus = pt.load_corpus("penn")
lesson7 = code_of("07_rnn")  # What we wrote there: Rnn, Network, train and the rest.

# %% tags=["hide-input"]
nodes = {"f0": (0.3, 1.1, "$0$", "text"), "b5": (9.3, 2.2, "$0$", "text")}
arrows = []
for t, word in enumerate(["They", "have", "more", "money"], 1):
    at = 1.9 * t
    nodes[f"x{t}"], nodes[word] = (at, 0, f"$x_{t}$", "text"), (at, -0.4, word, "note")
    nodes[f"f{t}"] = at - 0.45, 1.1, rf"$\overrightarrow{{h}}_{t}$", "box"
    nodes[f"b{t}"] = at + 0.45, 2.2, rf"$\overleftarrow{{h}}_{t}$", "box"
    nodes[f"p{t}"] = at, 3.4, f"$p_{t}$", "text"
    arrows += [(f"x{t}", f"{way}{t}") for way in "fb"] + [(f"{way}{t}", f"p{t}") for way in "fb"]
    arrows += [(f"f{t - 1}", f"f{t}"), (f"b{t + 1}", f"b{t}")]
for name, x, y in ("W", 1.35, 0.4), ("W'", 2.35, 0.4), ("U", 2.8, 1.3), ("U'", 2.95, 2.42), ("V", 2.45, 2.95):
    nodes[name] = x, y, f"${name}$", "text"
display.show(
    display.diagram(nodes, arrows),
    alt="A bidirectional RNN over 'They have more money'. One row of states runs forwards, and a second runs "
    "backwards. Each word feeds both rows, and both feed its tag. No arrow joins the two rows.",
)

# %% [markdown]
# The lower row of states is the last lesson's network. The upper row is new, and runs the other way.

# %% [markdown]
# ## Where one direction fails
#
# These two sentences start with the same three words. In the first, *more* describes a noun, so it is a
# comparative adjective (`JJR`). In the second it modifies an adjective, so it is a comparative adverb
# (`RBR`).

# %% tags=["hide-input"]
rnn = study.cached("rnn", corpus)
money = [("They", "PRP"), ("have", "VBP"), ("more", "JJR"), ("money", "NN"), (".", ".")]
cars = [("They", "PRP"), ("have", "VBP"), ("more", "RBR"), ("expensive", "JJ"), ("cars", "NNS"), (".", ".")]
pair = [[word for word, _ in sentence] for sentence in (money, cars)]
show(display.tagged(money, rnn), display.tagged(cars, rnn))

# %% [markdown]
# The RNN gives *more* the same tag twice, and no training could change that. Its state at a word is computed
# from that word and earlier ones, so the two states are the same numbers.

# %% tags=["hide-cell"]
assert np.allclose(rnn.states(pair[0])[2], rnn.states(pair[1])[2], atol=1e-3)
assert len({tags[2] for tags in rnn.predict(pair)}) == 1

# %% [markdown]
# Real text sets the same trap. Here is a dev sentence with a mistake at *that*, a word whose tag depends on
# what comes next: a determiner (`DT`) in *that year*, the start of a clause (`IN`) in *said that prices
# rose*, and a relative pronoun (`WDT`) in *a plan that works*.

# %% tags=["hide-input"]
one_way = pt.evaluate(rnn, corpus.dev)
assert one_way.mistakes(word="that")
display.examples(one_way.mistakes(word="that"), corpus.dev, rnn, n=1)


# %% [markdown]
# ## Two passes
#
# A **bidirectional** RNN, or BiRNN, runs two separate cells over the word vectors $x_1, \dots, x_n$. The
# forward cell is that of the last lesson. The backward cell starts at the last word, and has weights of its
# own, marked here with a prime:
#
# $$\overrightarrow{h}_t = \tanh(W x_t + U \overrightarrow{h}_{t-1} + b)$$
#
# $$\overleftarrow{h}_t = \tanh(W' x_t + U' \overleftarrow{h}_{t+1} + b')$$
#
# Both start from zeros. The state $\overrightarrow{h}_t$ sums up words $1$ to $t$, and $\overleftarrow{h}_t$
# words $t$ to $n$. They meet only in the output equation, concatenated with the word's own vector:
#
# $$p_t = \operatorname{softmax}\big(V [\overrightarrow{h}_t; \overleftarrow{h}_t; x_t] + c\big).$$
#
# As before, $p_t$ holds the probability of each tag. Every tag now depends on every word, and the work is
# still proportional to the length of the sentence. The price is that tagging cannot start until the sentence
# has ended, which matters for live speech but not for text.
#
# Unlike the HMM and the CRF, this model has no scores for pairs of tags, and needs no Viterbi search. It
# picks each tag separately, from states that have already seen the context.
#
# ## From scratch
#
# The backward pass needs no new cell. Reverse the words, run an ordinary `Rnn`, and reverse its states, so
# that row $t$ belongs to word $t$ again.
#
# There is one trap. Reversing a batch puts a short sentence's padding *before* its words, where it could
# reach their states. But our mask holds the state at zero until the first real word, so that each sentence
# starts as if it were alone.


# %% tags=["blank", "reused"]
class BothWays(nn.Module):
    def __init__(self, forwards, backwards):
        super().__init__()
        self.size, self.forwards, self.backwards = forwards.size + backwards.size, forwards, backwards

    def forward(self, x, mask):
        """Return the forward states concatenated with the backward ones, in the order of the words."""
        from_the_right = self.backwards(x.flip(0), mask.flip(0)).flip(0)
        return torch.cat([self.forwards(x, mask), from_the_right], dim=2)


# %% tags=["check"]
torch.manual_seed(0)
toy, theirs = BothWays(lesson7.Rnn(2, 2), lesson7.Rnn(2, 2)), nn.RNN(2, 2, bidirectional=True)
ways = toy.forwards, toy.backwards
same = [weights for way in ways for weights in (way.W.weight, way.U.weight, way.W.bias, torch.zeros(2))]
theirs.load_state_dict(dict(zip(theirs.state_dict(), same)))
x, mask = torch.randn(4, 2, 2), torch.arange(4)[:, None] < torch.tensor([4, 2])
assert torch.allclose(toy(x, mask)[:, 0], theirs(x[:, 0])[0], atol=1e-6), "It differs from torch's."
assert torch.allclose(toy(x, mask)[:2, 1], theirs(x[:2, 1])[0], atol=1e-6), "Reverse the mask too."

# %% [markdown]
# That agrees with torch's `nn.RNN(bidirectional=True)`. To see it work, we give four made-up words to a tiny
# one, change the third, and see how far each number in the states moves.

# %% tags=["hide-input"]
changed = x.clone()
changed[2] += 1
moved = abs(toy(changed, mask) - toy(x, mask))[:, 0].detach().numpy()
assert not moved[:2, :2].any() and not moved[3:, 2:].any() and moved.any(axis=1).all()
units = ["forward 1", "forward 2", "backward 1", "backward 2"]
display.table(pd.DataFrame(moved, ["word 1", "word 2", "word 3 (changed)", "word 4"], units), digits=3)

# %% [markdown]
# The news travels down the forward columns and up the backward ones. Between them it reaches every word.
#
# The vocabulary, the `Network` and the training loop stay as they were. For a fair contest we share out the
# last lesson's 48 units, 24 each way.

# %%
torch.manual_seed(0)
Rnn, D = lesson7.Rnn, lesson7.D
contexts = {"ours, one way": Rnn(D, 48), "ours, both ways": BothWays(Rnn(D, 24), Rnn(D, 24))}
ours = {name: lesson7.on_dev(lesson7.train(lesson7.Network(context))) for name, context in contexts.items()}
birnn = study.train(pt.make_tagger("birnn"), corpus)
display.score_table({**ours, "rnn": rnn, "birnn": birnn}, corpus.dev)

# %% tags=["hide-cell"]
two_way = pt.evaluate(birnn, corpus.dev)
assert ours["ours, one way"].accuracy < ours["ours, both ways"].accuracy < two_way.accuracy
assert ours["ours, both ways"].accuracy > two_way.accuracy - 0.02

# %% [markdown]
# With no more units, and fewer weights, two directions win. The library's `birnn` leads ours for the same
# reasons as before: size, training time, a richer encoder and more care against overfitting. Here are the two
# sentences again.

# %% tags=["hide-input"]
assert [tags[2] for tags in birnn.predict(pair)] == ["JJR", "RBR"]
show(display.tagged(money, [rnn, birnn]), display.tagged(cars, [rnn, birnn]))

# %% [markdown]
# Both uses of *more* are now right.
#
# ## Look inside: which tags gain most?
#
# For each of the corpus's tags we count the dev tokens that the BiRNN mends, and those that it breaks: right
# under the RNN, and now wrong.

# %% tags=["hide-input"]
mended, broken = fixed_by(one_way, two_way), fixed_by(two_way, one_way)
counts = {"mended": Counter(m.gold for m in mended), "broken": Counter(m.gold for m in broken)}
gains = pd.DataFrame(counts).fillna(0)
gains = gains.loc[(gains["mended"] - gains["broken"]).nlargest(8).index[::-1]]
assert len(mended) > len(broken) and "RB" in gains.index and {"NN", "NNP", "JJ"} & set(gains.index)

fig, ax = display.figure()
tags = [display.plain(tag) for tag in gains.index]
ax.barh(tags, gains["mended"], color=display.colour("birnn"), label="mended")
ax.barh(tags, -gains["broken"], color="#888888", label="broken")
ax.xaxis.set_major_formatter(lambda count, _: f"{abs(count):.0f}")
ax.set(xlabel="Dev tokens broken (left) and mended (right)", ylabel="The corpus's tag")
ax.legend(loc="lower right")
display.show(
    fig,
    alt="Bars for the eight tags that gain most from the backward pass. For each, more tokens are mended "
    "than broken.",
)

# %% [markdown]
# The gains are where English puts the clue afterwards. The adverb (`RB`) in *as good as* starts out just like
# the preposition in *as a rule*. And whether a word is a noun, a name or an adjective often shows only in
# whether its phrase goes on. Some tokens break as well, since two networks never make quite the same
# mistakes.
#
# ## Experiment: how far ahead does it look?
#
# We tag each ambiguous word of the dev data (one that has several tags in training) with its sentence cut off
# a fixed number of words later. If gradients fade as fast as the last lesson found, the next word or two
# should give nearly all of the gain.

# %%
ambiguous = [
    ([word for word, _ in sentence], t, tag)
    for sentence in corpus.dev
    for t, (word, tag) in enumerate(sentence)
    if len(birnn.vocabulary_.get(word, ())) > 1
]


def accuracy_seeing(ahead):
    predicted = birnn.predict([words[: t + 1 + ahead] for words, t, _ in ambiguous])
    return np.mean([tags[t] == tag for tags, (_, t, tag) in zip(predicted, ambiguous)])


by_reach = pd.Series({ahead: accuracy_seeing(ahead) for ahead in (0, 1, 2, 3, 5, 8)})

# %% tags=["hide-cell"]
assert by_reach[1] > by_reach[0] + 0.01 and abs(by_reach[1] - two_way.ambiguous_accuracy) < 0.006

# %% tags=["hide-input"]
fig, ax = display.figure()
ax.plot(100 * by_reach, color=display.colour("birnn"), marker=display.marker("birnn"))
levels = {"birnn, whole sentence": two_way.ambiguous_accuracy, "rnn": one_way.ambiguous_accuracy}
for level in levels.values():
    ax.hlines(100 * level, 0, 8, color="#888888", linestyle="--")
ax.set(xlabel="Following words that the BiRNN may see", ylabel="Dev accuracy, ambiguous words (%)")
ax.set(xticks=by_reach.index, xlim=(-0.3, 10.8))
display.label_ends(ax, {label: (8, 100 * level) for label, level in levels.items()})
display.show(
    fig,
    alt="Accuracy on ambiguous words against the number of following words seen. It jumps with the first "
    "word and is nearly level after that.",
)

# %% [markdown]
# One word ahead is about as good as the whole sentence. That explains why the window of `mlp` did so well.
# The point at zero is a little unfair to the BiRNN: it has learned to rely on the next word, and takes the
# cut for the end of the sentence.
#
# ## The test score
#
# The 95% interval below says how much the difference could owe to the choice of text; one that excludes zero
# is unlikely to be luck.

# %% tags=["hide-input"]
test = [pt.evaluate(tagger, corpus.test) for tagger in (birnn, rnn)]
gain = paired(*test, corpus.documents.get("test"))
assert gain.low > 0
print(
    f"birnn minus rnn: {100 * gain.difference:+.2f} points ({100 * gain.low:+.2f} to {100 * gain.high:+.2f})"
)
display.score_table([study.cached("mlp", corpus), rnn, birnn], corpus.test)

# %% tags=["nbval-check-output"]
study.check(birnn, corpus)

# %% [markdown]
# ## What is still wrong

# %%
display.confusions(two_way, n=6)

# %% tags=["hide-input"]
late = [m for m in two_way.mistakes() if m.position >= 5]
verb_forms = [m for m in late if m.gold.startswith("VB") and m.predicted.startswith("VB")]
assert verb_forms
display.examples(verb_forms, corpus.dev, birnn)

# %% [markdown]
# In these the network sees a verb, but disagrees with the corpus on its form. (Judge for yourself: the corpus
# has slips too.) The clue, such as an auxiliary or the sentence's main verb, can be any distance away, and
# this cell forgets quickly in both directions. The next lesson gives it a better memory.
#
# ## Takeaways
#
# - A one-way network must tag equal beginnings equally, however they go on.
# - A second, backward pass removes that limit, and the gain is larger than luck would explain.
# - Nearly all of the gain comes from the very next word.
#
# ## Exercises
#
# 1. A BiRNN pays no heed to padding only because of the mask. Give ours a mask that is true everywhere. Which
#    states of a short sentence change?
# 2. Train our network with the backward pass alone. Does it make the same mistakes as the forward one?
# 3. In a copy of the trained BiRNN, cut the backward cell's memory by setting $U'$ to zero. Predict what
#    happens to the two sentences about *more*.

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Only the backward ones, which now read the padding first. The same sentence would get different tags in
# different batches. torch's own bidirectional layers have this fault unless the batch is *packed*, as lesson
# 10 shows.

# %% tags=["solution"]
shift = abs(toy(x, torch.ones_like(mask)) - toy(x, mask))[:2, 1].detach().numpy()
assert not shift[:, :2].any() and shift[:, 2:].all()
display.table(pd.DataFrame(shift, ["word 1", "word 2"], units), digits=3)


# %% [markdown] tags=["solution"]
# **Solution 2**
#
# Each direction gets many words right that the other gets wrong, which is why joining them pays.


# %% tags=["solution"]
class Backwards(Rnn):
    def forward(self, x, mask):
        return super().forward(x.flip(0), mask.flip(0)).flip(0)


wrong_backward = ~lesson7.on_dev(lesson7.train(lesson7.Network(Backwards(D, 48)))).correct
wrong_forward = ~ours["ours, one way"].correct
only_forward, only_backward = (wrong_forward & ~wrong_backward).sum(), (wrong_backward & ~wrong_forward).sum()
assert min(only_forward, only_backward) > 100
print(f"Wrong both ways: {(wrong_forward & wrong_backward).sum()}")
print(f"Only forwards: {only_forward}; only backwards: {only_backward}")

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# The backward state now depends on $x_t$ alone. Nothing flows from right to left, so *more* gets one tag in
# both sentences again, and accuracy falls.

# %% tags=["solution"]
cut = copy.deepcopy(birnn)
torch.nn.init.zeros_(cut.network_.context.cells[1].weight_hh_l0)
assert len({tags[2] for tags in cut.predict(pair)}) == 1
assert pt.evaluate(cut, corpus.dev).accuracy < two_way.accuracy
display.score_table({"birnn": birnn, "without backward memory": cut}, corpus.dev)

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("schuster1997")

# %% [markdown]
# # The bidirectional LSTM: both ways, with memory
#
# Reading both ways gave a network the next word, and gates gave it a memory. The **BiLSTM** has both. The CRF
# of lesson 5 needed a person to list what matters, such as "the word before is *the* and this one ends in
# *-ing*". Can a network that is handed only the pieces of each word do as well?
#
# The library's code is in [`word_networks.py`](../postag_lib/taggers/neural/word_networks.py).

# %% tags=["reused"]
from collections import Counter

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import fixed_by, paired
from postag_lib.study.notebooks.reuse import code_of

# %%
corpus = pt.load_corpus("penn")
lesson7, lesson8, lesson9 = map(code_of, ["07_rnn", "08_birnn", "09_lstm"])  # What we wrote there.

# %% tags=["hide-input"]
nodes = {"f0": (0.3, 2.2, "$0$", "text"), "b5": (9.3, 3.3, "$0$", "text")}
arrows = []
for t, word in enumerate(["a", "can", "of", "paint"], 1):
    at = 1.9 * t
    nodes[f"w{t}"], nodes[f"x{t}"] = (at, 0, word, "text"), (at, 1, f"$x_{t}$", "box")
    nodes[f"f{t}"] = at - 0.45, 2.2, rf"$\overrightarrow{{h}}_{t}$", "box"
    nodes[f"b{t}"] = at + 0.45, 3.3, rf"$\overleftarrow{{h}}_{t}$", "box"
    nodes[f"p{t}"] = at, 4.5, f"$p_{t}$", "text"
    arrows += [(f"x{t}", f"{way}{t}") for way in "fb"] + [(f"{way}{t}", f"p{t}") for way in "fb"]
    arrows += [(f"w{t}", f"x{t}"), (f"f{t - 1}", f"f{t}"), (f"b{t + 1}", f"b{t}")]
for y, name in (0, "words"), (1, "encoder"), (1.85, "LSTM"), (3.3, "LSTM′"), (4.5, "softmax"):
    nodes[name] = 0.4, y, name, "note"
display.show(
    display.diagram(nodes, arrows),
    alt="A BiLSTM over 'a can of paint'. An encoder turns each word into a vector x. One LSTM reads the "
    "vectors forwards and another backwards, and the two states at a word give its tag's probabilities p.",
)

# %% [markdown]
# It is the picture of lesson 8, with an LSTM in each row of states.

# %% [markdown]
# ## Where the one-way LSTM fails
#
# No memory helps with a clue that has not been read yet. Here is a word that the LSTM gets wrong, and that
# both the BiRNN and the CRF, which look ahead, get right.

# %% tags=["hide-input"]
lstm, birnn, crf = (study.cached(name, corpus) for name in ("lstm", "birnn", "crf"))
lstm_dev, birnn_dev, crf_dev = (pt.evaluate(tagger, corpus.dev) for tagger in (lstm, birnn, crf))
needs_lookahead = sorted(set(fixed_by(lstm_dev, birnn_dev)) & set(fixed_by(lstm_dev, crf_dev)))
assert needs_lookahead
display.examples(needs_lookahead, corpus.dev, [lstm, birnn, crf], n=1)


# %% [markdown]
# ## The whole model
#
# We have met every part, so here they are together. Word $w_t$ becomes a vector $x_t$:
#
# $$x_t = \Big[ \sum_{q \in \operatorname{parts}(w_t)} E_q \; ; \; \operatorname{conv}(w_t) \Big].$$
#
# The semicolon concatenates vectors. The library's encoder works at three levels:
#
# | Level | What it reads | What it is good for |
# |---|---|---|
# | Word | The word, as written and in lower case | Common words, and their quirks |
# | Sub-word | Its first and last few letters, and its shape | Rare and unknown words |
# | Character | Every run of neighbouring letters | Patterns anywhere in a word, and unseen endings |
#
# The first two levels are the word's *parts*, and $E_q$ is the learned vector of part $q$. The third is the
# convolution of lesson 7: if $e_j$ is the vector of letter $j$, and a run is $k$ letters long,
#
# $$\operatorname{conv}(w) = \max\Big(0, \; \max_j \big( F [e_j; \dots; e_{j+k-1}] + a \big)\Big),$$
#
# where each row of the matrix $F$ is a filter, $a$ is a bias, and the maxima are taken filter by filter. Two
# LSTMs with separate weights then read the vectors from opposite ends, and a softmax gives each tag's
# probability $p_t$:
#
# $$\overrightarrow{h}_t = \operatorname{LSTM}(x_1, \dots, x_t) \qquad
# \overleftarrow{h}_t = \operatorname{LSTM}'(x_n, \dots, x_t)$$
#
# $$p_t = \operatorname{softmax}\big(V [\overrightarrow{h}_t; \overleftarrow{h}_t; x_t] + c\big).$$
#
# This is what "no feature engineering" means, and what it does not. We still chose to offer affixes and
# shape. But we wrote no feature that joins a word to its neighbours, and gave the network no lexicon of
# possible tags.
#
# ## From scratch
#
# We have written all of it already: `BothWays(Lstm(D, 48), Lstm(D, 48))`. But in practice people use torch's
# own `nn.LSTM`, so let us learn how. It takes no mask, and its backward pass would read the padding first.
# The cure is to **pack** the batch, which drops the padding and records each sentence's length, and to pad
# the states again afterwards.


# %% tags=["blank", "reused"]
class BiLstm(nn.Module):
    def __init__(self, d, m):
        super().__init__()
        self.size, self.lstm = 2 * m, nn.LSTM(d, m, bidirectional=True)

    def forward(self, x, mask):
        """Return self.lstm's states (position, sentence, 2m), which padding has not touched."""
        packed = pack_padded_sequence(x, lengths=mask.sum(dim=0), enforce_sorted=False)
        states, _ = self.lstm(packed)
        return pad_packed_sequence(states)[0]


# %% tags=["check"]
torch.manual_seed(0)
toy, by_hand = BiLstm(2, 3), lesson8.BothWays(lesson9.Lstm(2, 3), lesson9.Lstm(2, 3))
ways = by_hand.forwards, by_hand.backwards
same = [weights for way in ways for weights in (way.W.weight, way.U.weight, way.W.bias, torch.zeros(12))]
toy.load_state_dict(dict(zip(toy.state_dict(), same)))
x, mask = torch.randn(4, 2, 2), torch.arange(4)[:, None] < torch.tensor([2, 4])
assert torch.allclose(toy(x, mask), by_hand(x, mask), atol=1e-6), "It differs from lessons 8 and 9 together."

# %% [markdown]
# The folded check shows that it equals our own two passes. The rest is lesson 7's, with its simpler encoder.

# %%
torch.manual_seed(0)
network = lesson7.train(lesson7.Network(BiLstm(lesson7.D, 48)))
ours = lesson7.on_dev(network)
bilstm = study.train(pt.make_tagger("bilstm"), corpus)
display.score_table({"ours": ours, "bilstm": bilstm, "crf": crf}, corpus.dev)

# %% tags=["hide-cell"]
dev = pt.evaluate(bilstm, corpus.dev)
assert dev.accuracy - 0.02 < ours.accuracy < dev.accuracy

# %% [markdown]
# The library's has twice the units, the fuller encoder above, and more epochs. Two devices let it train that
# long without overfitting. **Label smoothing** asks for a little less than certainty about the right tag. And
# an **auxiliary loss** makes each direction also guess the tag of the word that it will read next; those
# guesses are used only in training. Here is the opening sentence again.

# %% tags=["hide-input"]
still_wrong = set(needs_lookahead) & set(dev.mistakes())
assert len(still_wrong) < len(needs_lookahead) / 2
print(f"Of the {len(needs_lookahead)} such mistakes, the BiLSTM repeats {len(still_wrong)}.")
display.examples(needs_lookahead, corpus.dev, [lstm, bilstm], n=1)

# %% [markdown]
# ## Experiment: a can of paint
#
# In lesson 7 the noun *can* gave trouble. Is the context too weak, or the word too strong? To tell, we keep
# the frame *We need a ___ of paint .* and change the word. If the frame is understood, an invented word
# should come out as a noun.

# %% tags=["hide-input"]
rows = {}
for word in "blorf", "play", "can":
    p = bilstm.tag_probabilities(["We", "need", "a", word, "of", "paint", "."])[3]
    seen = Counter(bilstm.vocabulary_.get(word, {}))
    rows[word] = seen.total(), seen["NN"], p["NN"], p["MD"]
columns = ["Uses in training", "As NN", "P(NN) here", "P(MD) here"]
frame = pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("Word")
assert frame.loc[["blorf", "play"], "P(NN) here"].min() > max(0.6, frame.loc["can", "P(NN) here"])
assert frame.loc["can", "As NN"] < frame.loc["can", "Uses in training"] / 20
display.table(frame)

# %% [markdown]
# The frame is understood. It is the word that resists: in this small corpus of financial news, *can* is a
# modal verb (`MD`) almost without exception. The output equation *adds* the word's evidence to the context's,
# and nothing in training has shown which should give way. A corpus with more cans of paint would show it.

# %% [markdown]
# ## Look inside: invented words
#
# We put words that do not exist into one frame, *It was ___ .*, where a noun, an adjective, an adverb or a
# participle would all fit. The stem stays the same, so only the ending can decide.

# %% tags=["hide-input"]
ENDINGS = ["ness", "phoby", "ly", "able", "ing", "ed"]
STEMS = ["blorf", "zind", "quam", "trell", "snorv", "plim", "dwak", "fesh"]
rows = {}
for ending in ENDINGS:
    frames = [["It", "was", stem + ending, "."] for stem in STEMS]
    given = Counter(tags[2] for tags in bilstm.predict(frames))
    rows["-" + ending] = {
        "training words that end so": sum(word.endswith(ending) for word in bilstm.vocabulary_),
        "commonest tag": given.most_common(1)[0][0],
        "all tags given": ", ".join(f"{tag} ({count})" for tag, count in given.most_common()),
        "mean probability": np.mean([row[2] for row in bilstm.confidence(frames)]),
    }
invented = pd.DataFrame.from_dict(rows, "index")
display.table(invented)

# %% tags=["hide-cell"]
assert invented.loc[["-ness", "-ly", "-able"], "commonest tag"].tolist() == ["NN", "RB", "JJ"]
assert invented.loc["-phoby", "training words that end so"] == 0
assert invented.loc["-phoby", "mean probability"] < invented.loc["-ly", "mean probability"]

# %% [markdown]
# Words in *-ness* become nouns (`NN`), those in *-ly* adverbs (`RB`) and those in *-able* adjectives (`JJ`),
# with no rule written. A reader takes *-phoby* for a noun, by way of *phobia*. The network has met no word
# that ends so, can go only by the last letter or two, and is less sure. It learns the endings that its corpus
# shows it, and no others.
#
# ## Look inside: a map of the states
#
# Each token's two states together are a point in a space of too many dimensions to draw. **t-SNE** places
# such points on a page so that near neighbours stay near; its axes and long distances mean nothing. On the
# left we map some dev tokens of six tags. On the right we map every *that*.

# %% tags=["hide-input"]
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

SHOWN = {"NN": "blue", "JJ": "orange", "VBD": "green", "DT": "purple", "IN": "sky", "WDT": "red"}
tokens = pd.DataFrame([pair for sentence in corpus.dev for pair in sentence], columns=["word", "tag"])
states = np.vstack([bilstm.states([word for word, _ in sentence]) for sentence in corpus.dev])
tokens = tokens[tokens["tag"].isin(SHOWN)]
maps = {"Six tags": tokens.groupby("tag").head(60), "The word “that”": tokens[tokens["word"] == "that"]}

fig, axes = display.figure(7, 3.9, ncols=2)
for ax, (title, some) in zip(axes, maps.items()):
    points, tags = states[some.index], some["tag"].to_numpy()
    nearest = NearestNeighbors(n_neighbors=1).fit(points).kneighbors(return_distance=False)[:, 0]
    assert (tags == tags[nearest]).mean() > 0.7
    places = TSNE(perplexity=15, random_state=0, max_iter=500).fit_transform(points)
    for (tag, colour), marker in zip(SHOWN.items(), "osDv^P"):
        ax.scatter(*places[tags == tag].T, s=16, color=display.OKABE_ITO[colour], marker=marker, label=tag)
    ax.set(xticks=[], yticks=[], xlabel="t-SNE axis 1", ylabel="t-SNE axis 2", title=title)
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, markerscale=1.6)
display.show(
    fig,
    alt="Two maps of BiLSTM states on dev, marked by tag. On the left, tokens of one tag cluster together. "
    "On the right, the tokens of 'that' alone fall into regions for DT, IN and WDT.",
)

# %% [markdown]
# Tokens gather by tag. Every point on the right entered the network as the very same vector, yet most of them
# too sort themselves by tag. A state stands for a word *in its context*, which leaves the last layer an easy
# job.
#
# ## The test score

# %%
display.score_table([crf, lstm, birnn, bilstm], corpus.test)

# %% tags=["hide-input"]
test = {tagger.name: pt.evaluate(tagger, corpus.test) for tagger in (crf, lstm, birnn, bilstm)}
gains = {name: paired(test["bilstm"], test[name], corpus.documents.get("test")) for name in list(test)[:3]}
assert gains["lstm"].low > 0 and max(abs(gains[name].difference) for name in ("crf", "birnn")) < 0.005
rows = {f"bilstm minus {name}": (gain.difference, gain.low, gain.high) for name, gain in gains.items()}
columns = ["Difference", "95% interval from", "to"]
display.table(pd.DataFrame.from_dict(rows, "index", columns=columns), percent=columns)

# %% tags=["nbval-check-output"]
study.check(bilstm, corpus)

# %% [markdown]
# The BiLSTM clearly beats the one-way LSTM. It is within half a point of the CRF and of the BiRNN; where an
# interval spans zero, this test set cannot tell the two apart. So the network does about match the engineered
# features, but on this little text it does not leave them behind.
#
# ## What is still wrong

# %%
display.confusions(dev, n=6)

# %% tags=["hide-input"]
assert 1 - dev.unknown_accuracy > 3 * (1 - dev.known_accuracy)
display.examples([m for m in dev.mistakes(unknown=True) if m.word.islower()], corpus.dev, [bilstm, crf])


# %% [markdown]
# Unknown words, like these, go wrong several times as often as known ones. Spelling cannot say what a word
# means; lesson 12 brings in outside text for that. First, the next lesson asks whether the cell needs to be
# so large.
#
# ## Takeaways
#
# - A BiLSTM is an encoder of words, two LSTMs and a softmax, all trained together.
# - It learns endings and contexts for itself, but only those that its corpus shows.
# - On the Penn sample it is about level with the CRF, with no features of context written by hand.
#
# ## Exercises
#
# 1. Does packing matter? Take it out of our trained network. At which words of a sentence should the logits
#    change most?
# 2. Compute $\operatorname{conv}(w)$ for *paint* from the trained weights, and compare it with the end of the
#    word's vector. `read` gives the numbers of the letters, with blanks around.
# 3. Take each tag from whichever of the BiLSTM and the CRF is more confident. How good could a perfect
#    referee be?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# The last ones, where the backward pass arrives from the padding. Nothing crashes and nearly all tags stay
# right, so this fault is easy to miss.


# %% tags=["solution"]
class Unpacked(BiLstm):
    def forward(self, x, mask):
        return self.lstm(x)[0]


careless = lesson7.Network(Unpacked(lesson7.D, 48))
careless.load_state_dict(network.state_dict())
ids, mask = lesson7.padded([[word for word, _ in sentence] for sentence in corpus.dev])
with torch.no_grad():
    moved = abs(careless.eval()(ids, mask) - network.eval()(ids, mask)).mean(dim=2)
from_the_end = mask.sum(dim=0) - torch.arange(len(mask))[:, None]
shift = {place: moved[from_the_end == place].mean().item() for place in (1, 2, 5, 10)}
assert shift[1] > 2 * shift[10] and lesson7.on_dev(careless).accuracy > 0.85
display.table(pd.Series(shift, name="Mean change in a logit").rename_axis("Place from the end"), digits=3)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# The maximum forgets where a pattern was, which is why the blanks matter: they let a filter ask for the start
# or the end of the word.

# %% tags=["solution"]
encoder = bilstm.network_.encoder
layers = encoder.letters, encoder.convolution
letter_table, F, a = (weights.detach().cpu().numpy() for layer in layers for weights in layer.parameters())
e = letter_table[encoder.read(["paint"]).letters[0].tolist()]
k = F.shape[1] // e.shape[1]
conv = np.maximum(0, np.max([F @ e[j : j + k].ravel() + a for j in range(len(e) - k + 1)], axis=0))
assert np.allclose(conv, bilstm.word_vectors(["paint"])[0, -len(a) :], atol=0.02)

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# The two make different mistakes, so a perfect referee would beat both by a good margin. Confidence is a much
# weaker referee, since a tagger is often sure and wrong.

# %% tags=["solution"]
dev_words = [[word for word, _ in sentence] for sentence in corpus.dev]
network_sure, crf_sure = (np.concatenate(tagger.confidence(dev_words)) for tagger in (bilstm, crf))
joined = np.where(network_sure >= crf_sure, dev.correct, crf_dev.correct).mean()
perfect = (dev.correct | crf_dev.correct).mean()
assert min(dev.accuracy, crf_dev.accuracy) < joined < perfect - 0.003
rows = {"bilstm": dev.accuracy, "crf": crf_dev.accuracy, "more confident": joined, "perfect referee": perfect}
display.table(pd.Series(rows, name="dev accuracy"))

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("graves2005", "ling2015", "plank2016")
